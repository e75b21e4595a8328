"""Each paper's claims, judged on the rows of a study that bear on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from offramp import load_scenario
from offramp.settings import flattened
from offramp_experiments.measures import ENERGY, FAILED, QOE, SERVICE_TIME, Measure

_POWER, _PROBABILITY, _DEADLINE = (
    "radio.power_w",
    "task_probability",
    "applications.task.deadline_s",
)
_VARIED = {"three-tier": {"vehicles", _POWER}, "partial": {_PROBABILITY, _DEADLINE}}
"""What each paper varies. A scenario that differs in anything else says nothing of its claims."""

Finding = tuple[str, bool] | None


@dataclass(frozen=True)
class _Evidence:
    """One paper's rows, with their varied values; `changed` names those off their default."""

    summary: pd.DataFrame

    def table(self, measure: Measure, agents: Sequence[str], by: str) -> pd.DataFrame:
        """[values of `by`, agents], where all those agents ran and nothing else was changed."""
        rows = self.summary[self.summary["changed"].isin(["", by])]
        rows = rows[rows["agent"].isin(agents)].drop_duplicates(["agent", by])
        if measure.column not in rows:
            return pd.DataFrame()
        table = rows.pivot(index=by, columns="agent", values=measure.column)
        return table.reindex(columns=list(agents)).dropna()


def _series(measure: Measure, values: pd.Series) -> str:
    return ", ".join(measure.text(value) for value in values)


def _where(table: pd.DataFrame) -> str:
    values = ", ".join(f"{at:g}" for at in table.index)
    return f"at {str(table.index.name).rpartition('.')[2]} {values}"


def _bound(agent: str, measure: Measure, limit: float, evidence: _Evidence) -> Finding:
    table = evidence.table(measure, [agent], "vehicles")
    table = table[(table.index >= 5) & (table.index <= 20)]
    if table.empty:
        return None
    holds = table[agent] > limit if measure.higher_is_better else table[agent] < limit
    return f"{measure.label}: {_series(measure, table[agent])} {_where(table)}", bool(holds.all())


def _full_qoe(evidence: _Evidence) -> Finding:
    table = evidence.table(QOE, ["madrlss"], "vehicles")
    if 5 not in table.index:
        return None
    qoe = table["madrlss"][5]
    return f"{QOE.label}: {QOE.text(qoe)}", bool(round(100 * qoe) == 100)


def _ahead(
    agent: str, rivals: Sequence[str], measure: Measure, by: str, evidence: _Evidence
) -> Finding:
    table = evidence.table(measure, [agent, *rivals], by)
    if table.empty:
        return None
    sign = 1 if measure.higher_is_better else -1
    best = sign * (sign * table[list(rivals)]).max(axis=1)
    against = rivals[0] if len(rivals) == 1 else "the best rival"
    text = f"{measure.label}: {_series(measure, table[agent])} against {_series(measure, best)}"
    return f"{text} for {against}, {_where(table)}", bool((sign * (table[agent] - best) > 0).all())


def _trend(agent: str, measure: Measure, by: str, rising: bool, evidence: _Evidence) -> Finding:
    table = evidence.table(measure, [agent], by)
    table = table[table.index > 0]
    if len(table) < 2:
        return None
    values = table[agent]
    holds = values.is_monotonic_increasing if rising else values.is_monotonic_decreasing
    return f"{measure.label}: {_series(measure, values)} {_where(table)}", holds


def _tight_deadlines(evidence: _Evidence) -> Finding:
    table = evidence.table(FAILED, ["ddqn", "local-mec", "full"], _DEADLINE)
    table = table[(table.index > 0) & (table.index <= 0.5)]
    if table.empty:
        return None
    gain = table[["local-mec", "full"]].min(axis=1) - table["ddqn"]
    return f"Points gained: {_series(FAILED, gain)} {_where(table)}", bool(gain.mean() >= 0.015)


def _discounts(evidence: _Evidence) -> Finding:
    agents = ["ddqn,discount=0.4", "ddqn,discount=0.9", "ddqn,discount=0.99"]
    table = evidence.table(_REWARD, agents, _PROBABILITY)
    if table.empty:
        return None
    low, middle, high = rewards = table.iloc[0]
    return f"{_REWARD.label}: {_series(_REWARD, rewards)} for 0.4, 0.9, 0.99", bool(
        middle > max(low, high)
    )


_REWARD = Measure("final_reward", "Reward per task in the last tenth of training", 1, 3, True)
_HELPED = Measure("share_vehicle", "Work on collaborators (%)", 100, 1, True)
_BENCHMARKS = ("mad3qnss", "madrl-default", "randomss")
_SCHEMES = ("local", "local-mec", "full")


def _application_qoe(name: str) -> Measure:
    return Measure(f"app_qoe_{name}", QOE.label, 100, 1, True)


_CLAIMS: dict[str, dict[str, Callable[[_Evidence], Finding]]] = {
    "three-tier": {
        "MADRLSS keeps QoE above 82% from 5 to 20 vehicles.": partial(_bound, "madrlss", QOE, 0.82),
        "It keeps failures under 11%.": partial(_bound, "madrlss", FAILED, 0.11),
        "Its QoE is 100% at 5 vehicles.": _full_qoe,
        "It has a higher QoE than its three benchmarks.": partial(
            _ahead, "madrlss", _BENCHMARKS, QOE, "vehicles"
        ),
        "It has fewer failures than they do.": partial(
            _ahead, "madrlss", _BENCHMARKS, FAILED, "vehicles"
        ),
        "It serves navigation best.": partial(
            _ahead, "madrlss", _BENCHMARKS, _application_qoe("navigation"), "vehicles"
        ),
        "It serves risk assessment best.": partial(
            _ahead, "madrlss", _BENCHMARKS, _application_qoe("risk_assessment"), "vehicles"
        ),
        "SS does better than the default selection.": partial(
            _ahead, "madrlss", ["madrl-default"], QOE, "vehicles"
        ),
        "RandomSS spends less energy than it does.": partial(
            _ahead, "randomss", ["madrlss"], ENERGY, "vehicles"
        ),
        "Its service time rises with the number of vehicles.": partial(
            _trend, "madrlss", SERVICE_TIME, "vehicles", True
        ),
        "Its reward rises with the transmit power.": partial(
            _trend, "madrlss", _REWARD, _POWER, True
        ),
        "Not claimed: it beats the simple rule greedy.": partial(
            _ahead, "madrlss", ["greedy"], QOE, "vehicles"
        ),
    },
    "partial": {
        "DDQN's splits fail less than local, local + MEC and full offloading.": partial(
            _ahead, "ddqn", _SCHEMES, FAILED, _PROBABILITY
        ),
        "They have the lowest delay.": partial(
            _ahead, "ddqn", _SCHEMES, SERVICE_TIME, _PROBABILITY
        ),
        "With tight deadlines they fail about 2 points (1.5 or more) less.": _tight_deadlines,
        "Failures rise with the task probability.": partial(
            _trend, "ddqn", FAILED, _PROBABILITY, True
        ),
        "Collaborators' share falls with the task probability.": partial(
            _trend, "ddqn", _HELPED, _PROBABILITY, False
        ),
        "Failures fall as deadlines loosen.": partial(_trend, "ddqn", FAILED, _DEADLINE, False),
        "A discount of 0.9 ends higher than 0.4 and 0.99.": _discounts,
        "Not claimed: DDQN beats the simple rule deadline-first.": partial(
            _ahead, "ddqn", ["deadline-first"], FAILED, _PROBABILITY
        ),
    },
}


def _varied_values(paper: str, manifest: dict[str, Any]) -> pd.DataFrame:
    """A row for each experiment and setting that is the paper's scenario."""
    default = flattened(load_scenario(paper).model_dump(mode="json"))
    rows = []
    for entry in manifest["scenarios"]:
        values = flattened(entry["values"])
        changed = {key for key in values if values[key] != default.get(key)} - {"timing"}
        if changed <= _VARIED[paper]:
            row = {key: values[key] for key in _VARIED[paper]}
            for key in {
                _POWER,
                _DEADLINE,
            } & row.keys():  # A range counts as 0, a constant as itself.
                low, high = row[key]
                row[key] = low if low == high else 0
            rows.append(
                [
                    entry["experiment"],
                    entry["setting"],
                    " ".join(sorted(changed)),
                    *map(row.get, sorted(row)),
                ]
            )
    return pd.DataFrame(rows, columns=["experiment", "setting", "changed", *sorted(_VARIED[paper])])


def _with_final_reward(summary: pd.DataFrame, training: pd.DataFrame) -> pd.DataFrame:
    if training.empty:
        return summary
    keys = ["experiment", "setting", "agent"]
    late = training["episodes"] >= 0.9 * training.groupby(keys)["episodes"].transform("max")
    rewards = training[late].groupby(keys)["reward"].mean().rename(_REWARD.column)
    return summary.join(rewards, on=keys)


def judge(
    summary: pd.DataFrame, training: pd.DataFrame, manifest: dict[str, Any]
) -> list[list[str]]:
    """Rows of paper, claim, measurement and verdict, for the papers that the study touches."""
    summary = _with_final_reward(summary, training).drop(columns="vehicles")
    rows = []
    for paper, claims in _CLAIMS.items():
        if (settings := _varied_values(paper, manifest)).empty:
            continue
        evidence = _Evidence(summary.merge(settings, on=["experiment", "setting"]))
        findings = {claim: find(evidence) for claim, find in claims.items()}
        for claim, finding in findings.items() if any(findings.values()) else ():
            text, verdict = finding or ("", None)
            rows.append(
                [
                    paper,
                    claim,
                    text,
                    {True: "holds", False: "does not hold", None: "not measured"}[verdict],
                ]
            )
    return rows
