"""Means over tasks, intervals over seeds, and paired differences."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from offramp_experiments.measures import FAILED, HEADLINE, QOE

ROW = ["experiment", "scenario", "host", "agent", "setting", "vehicles"]


def _weight_of(column: str) -> str | None:
    """The count that a column is a mean over."""
    if column.startswith("app_qoe_"):
        return column.replace("app_qoe_", "app_tasks_", 1)
    if column == "service_time_s" or column.startswith("share_"):
        return "completed"
    return "tasks" if column in ("qoe", "failure_rate", "energy_j", "utility") else None


def _is_count(column: str) -> bool:
    return column in ("tasks", "completed", "failed") or column.startswith(
        ("failed_", "app_tasks_")
    )


def pooled(episodes: pd.DataFrame, by: pd.Series) -> pd.DataFrame:
    """Counts are summed, and means are taken over all tasks of each group."""
    counts = episodes[[name for name in episodes.columns if _is_count(name)]]
    totals = counts.groupby(by).sum(min_count=1)
    weights = {name: weight for name in episodes.columns if (weight := _weight_of(name))}
    means = list(weights)
    weighted = episodes[means].astype(float) * episodes[list(weights.values())].to_numpy(float)
    totals[means] = weighted.groupby(by).sum(min_count=1) / totals[list(weights.values())].to_numpy(
        float
    )
    return totals[[name for name in episodes.columns if name in totals]]


def samples(episodes: pd.DataFrame) -> pd.DataFrame:
    """What intervals are taken over: seeds, or the episodes of the only seed."""
    return pooled(episodes, episodes["seed" if episodes["seed"].nunique() > 1 else "episode"])


def half_widths(values: pd.DataFrame) -> pd.Series:
    """Student's 95% interval for each column's mean; NaN with fewer than two values."""
    return values.sem() * stdtrit(np.maximum(values.count() - 1, 1), 0.975)


def _by_row(episodes: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows for _, rows in episodes.groupby(ROW, sort=False, dropna=False)]


def _whole(rows: pd.DataFrame) -> pd.Series:
    return pooled(rows, pd.Series(0, rows.index)).iloc[0]


def summarise(episodes: pd.DataFrame) -> pd.DataFrame:
    """A row for each agent and setting."""
    summary: list[dict[Any, Any]] = []
    for rows in _by_row(episodes):
        first, whole = rows.iloc[0], _whole(rows)
        widths = half_widths(samples(rows)[[name for name in whole.index if _weight_of(name)]])
        ran = rows[rows["tasks"].notna()]
        summary.append(
            {
                **{name: first[name] for name in ROW},
                "seeds": ran["seed"].nunique(),
                "episodes": len(ran),
                **whole.to_dict(),
                **widths.add_suffix("_ci95").to_dict(),
                "note": first.get("note", ""),
            }
        )
    table = pd.DataFrame(summary).fillna({"note": ""})
    counts = [name for name in table.columns if _is_count(name)]
    return table.astype(dict.fromkeys(counts, "Int64"))


def paired(episodes: pd.DataFrame) -> pd.DataFrame:
    """Each agent minus the best baseline of its setting, on the same episodes.

    A baseline is an agent that does not learn. The best has the highest QoE or, where there is no
    QoE, the fewest failures.
    """
    columns = [measure.column for measure in HEADLINE]
    differences: list[dict[Any, Any]] = []
    for _, setting in episodes[episodes["tasks"] > 0].groupby(
        ["experiment", "setting"], sort=False
    ):
        agents = _by_row(setting)
        baselines = [rows for rows in agents if not rows["learner"].any()]
        if not baselines:
            continue
        measure = QOE if setting["qoe"].notna().any() else FAILED
        pick = max if measure.higher_is_better else min
        best = pick(baselines, key=lambda rows: _whole(rows)[measure.column])
        for rows in agents:
            if rows is not best:
                gaps = (samples(rows) - samples(best))[columns]
                differences.append(
                    {
                        **{name: rows.iloc[0][name] for name in ROW},
                        "baseline": best.iloc[0]["agent"],
                        **(_whole(rows) - _whole(best))[columns].to_dict(),
                        **half_widths(gaps).add_suffix("_ci95").to_dict(),
                    }
                )
    return pd.DataFrame(differences)
