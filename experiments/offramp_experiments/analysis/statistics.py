"""Means over tasks, intervals over seeds, and paired differences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from offramp_experiments.analysis.measures import (
    HEADLINE,
    STORED,
    Count,
    Mean,
    OfTraffic,
    Ratio,
    definition_of,
    ranking,
)

ROW = ["experiment", "scenario", "host", "agent", "setting", "vehicles"]
_CARRIED = ("build", "training")
"""Texts that all episodes of a row share."""
_ROUNDING = 1e-13
"""Numbers that differ by less than this share of their size are the same sum in another order."""


def _is_count(column: str) -> bool:
    return isinstance(definition_of(column), Count)


def pooled(episodes: pd.DataFrame, by: pd.Series) -> pd.DataFrame:
    """Counts are summed, and means are taken over all tasks of each group."""
    defined = {name: definition_of(name) for name in episodes.columns}
    counts = episodes[[name for name, one in defined.items() if isinstance(one, Count)]]
    totals = counts.groupby(by).sum(min_count=1)
    weights = {name: one.over.column for name, one in defined.items() if isinstance(one, Mean)}
    means = list(weights)
    weighted = episodes[means].astype(float) * episodes[list(weights.values())].to_numpy(float)
    totals[means] = weighted.groupby(by).sum(min_count=1) / totals[list(weights.values())].to_numpy(
        float
    )
    for name in (name for name, one in defined.items() if isinstance(one, OfTraffic)):
        totals[name] = episodes[name].astype(float).groupby(by).mean()
    totals = totals[[name for name in episodes.columns if name in totals]]
    for one in STORED:
        if isinstance(one, Ratio) and one.part.column in totals:
            part, rest = totals[one.part.column], totals[one.rest.column]
            totals = totals.assign(**{one.column: part / (rest + part)})
    return totals


def samples(episodes: pd.DataFrame) -> pd.DataFrame:
    """What intervals are taken over: seeds, or the episodes of the only seed."""
    return pooled(episodes, episodes["seed" if episodes["seed"].nunique() > 1 else "episode"])


def half_widths(values: pd.DataFrame) -> pd.Series:
    """Student's 95% interval for each column's mean; NaN with fewer than two values."""
    error = values.sem()
    error = error.mask(error < _ROUNDING * values.abs().max(), 0)
    return error * stdtrit(np.maximum(values.count() - 1, 1), 0.975)


def _minus(own: Any, other: Any) -> Any:
    gap = own - other
    return gap.mask(gap.abs().lt(_ROUNDING * own.abs()), 0)


def _by_row(episodes: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows for _, rows in episodes.groupby(ROW, sort=False, dropna=False)]


def _whole(rows: pd.DataFrame) -> pd.Series:
    return pooled(rows, pd.Series(0, rows.index)).iloc[0]


def _labels(rows: pd.DataFrame) -> dict[str, Any]:
    carried = rows.reindex(columns=_CARRIED).iloc[0]
    return {name: rows.iloc[0][name] for name in ROW} | {
        name: "" if pd.isna(carried[name]) else carried[name] for name in _CARRIED
    }


def _repeats(rows: pd.DataFrame) -> bool:
    return not ("repeats" in rows and (rows["repeats"] == 0).any())


def _workloads(rows: pd.DataFrame) -> pd.Series:
    """By seed and episode. Where one is missing, all agents meet the same tasks by construction."""
    digests = rows.set_index(["seed", "episode"]).reindex(columns=["workload"])["workload"]
    return digests[digests.notna() & (digests != "")]


def _why_not_paired(rows: pd.DataFrame, other: pd.DataFrame) -> str:
    """Empty if both rows repeat and met the same tasks."""
    name = other.iloc[0]["agent"]
    if not _repeats(rows):
        return "the same seed gave other results on a second try"
    if rows is other:
        return ""
    if not _repeats(other):
        return f"{name} does not repeat its results"
    own, others = _workloads(rows).align(_workloads(other), join="inner")
    return (
        ""
        if (own.to_numpy() == others.to_numpy()).all()
        else f"the tasks were not those that {name} met"
    )


def _comparisons(
    episodes: pd.DataFrame,
) -> Iterator[tuple[list[pd.DataFrame], pd.DataFrame | None]]:
    """For each setting, the episodes of each agent, and those of the best baseline if it has one.

    A baseline is an agent that does not learn. The best is the first by `ranking`.
    """
    ran = episodes[episodes["tasks"] > 0]
    for _, setting in ran.groupby(["experiment", "setting"], sort=False):
        agents = _by_row(setting)
        baselines = [rows for rows in agents if not rows["learner"].any()]
        measure = ranking(setting)
        pick = max if measure.higher_is_better else min
        yield agents, pick(baselines, key=lambda rows: _whole(rows)[measure.column], default=None)


def _row_key(rows: pd.DataFrame) -> tuple[str, ...]:
    return tuple(rows.iloc[0][["experiment", "setting", "agent"]])


def summarise(episodes: pd.DataFrame) -> pd.DataFrame:
    """A row for each agent and setting."""
    not_paired = {
        _row_key(rows): _why_not_paired(rows, agents[0] if best is None else best)
        for agents, best in _comparisons(episodes)
        for rows in agents
    }
    summary: list[dict[Any, Any]] = []
    for rows in _by_row(episodes):
        whole = _whole(rows)
        widths = half_widths(samples(rows)[[name for name in whole.index if not _is_count(name)]])
        ran = rows[rows["tasks"].notna()]
        summary.append(
            {
                **_labels(rows),
                "seeds": ran["seed"].nunique(),
                "episodes": len(ran),
                **whole.to_dict(),
                **widths.add_suffix("_ci95").to_dict(),
                "repeats": int(_repeats(rows)),
                "not_paired": not_paired.get(_row_key(rows), ""),
                "note": rows.iloc[0].get("note", ""),
            }
        )
    table = pd.DataFrame(summary).fillna({"note": ""})
    counts = [name for name in table.columns if _is_count(name)]
    return table.astype(dict.fromkeys(counts, "Int64"))


def paired(episodes: pd.DataFrame) -> pd.DataFrame:
    """Each agent minus the best baseline of its setting, where both met the same tasks."""
    columns = [measure.column for measure in HEADLINE if measure.column in episodes]
    differences: list[dict[Any, Any]] = []
    for agents, best in _comparisons(episodes):
        for rows in agents:
            if best is None or rows is best or _why_not_paired(rows, best):
                continue
            gaps = _minus(samples(rows)[columns], samples(best)[columns])
            differences.append(
                {
                    **{name: rows.iloc[0][name] for name in ROW},
                    "baseline": best.iloc[0]["agent"],
                    **_minus(_whole(rows)[columns], _whole(best)[columns]).to_dict(),
                    **half_widths(gaps).add_suffix("_ci95").to_dict(),
                }
            )
    return pd.DataFrame(differences)
