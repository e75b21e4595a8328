"""Each paper's claims, judged on the rows of a study that bear on them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import pandas as pd

from offramp import load_scenario
from offramp.settings import flattened
from offramp_experiments.analysis.catalogue import ROW_KEY
from offramp_experiments.analysis.estimates import Estimate, Verdict, all_of, lead, weighted_sum
from offramp_experiments.analysis.measures import (
    ENERGY,
    FAILED,
    QOE,
    REWARD,
    SERVICE_TIME,
    Measure,
    qoe_of,
    share_on,
)
from offramp_experiments.analysis.statistics import samples
from offramp_experiments.report.words import listed

_POWER, _PROBABILITY, _DEADLINE = (
    "radio.power_w",
    "task_probability",
    "applications.task.deadline_s",
)
_VARIED = {"three-tier": {"vehicles", _POWER}, "partial": {_PROBABILITY, _DEADLINE}}
"""What each paper varies. A scenario that differs in anything else says nothing of its claims."""

_SUBJECTS = {"three-tier": "madrlss", "partial": "ddqn"}
"""The agent that all of a paper's claims are about."""
_ROUNDS_TO_FULL = 0.995
_TIGHT_GAIN = 0.015
_MOST_NAMED = 12

Finding = tuple[str, Verdict] | None
Table = dict[float, list[Estimate]]
Key = tuple[str, str, str]
Reader = Callable[[list[str]], pd.DataFrame]
"""Gives those of some columns that a table has."""


class _Rows:
    """A table whose rows of one agent and setting are found without a search."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table
        self._places = {} if table.empty else table.groupby(ROW_KEY).indices

    def of(self, key: Key) -> pd.DataFrame:
        return self._table.iloc[self._places.get(key, [])]


class _Evidence:
    """One paper's rows, with their varied values; `changed` names those off their default."""

    def __init__(self, summary: pd.DataFrame, training: pd.DataFrame, episodes: Reader) -> None:
        self._summary, self._training, self._read = summary, training, episodes
        self._samples: dict[Key, pd.DataFrame | None] = {}

    @cached_property
    def _curves(self) -> _Rows:
        return _Rows(self._training)

    @cached_property
    def _episodes(self) -> _Rows:
        """Read only if a claim bears on some row."""
        columns = [column for one in _JUDGED_BY for column in (one.column, one.over.column)]
        return _Rows(self._read([*ROW_KEY, "seed", "episode", *dict.fromkeys(columns)]))

    def _estimate(self, measure: Measure, row: dict[Any, Any]) -> Estimate | None:
        key = row["experiment"], row["setting"], row["agent"]
        if measure is _REWARD:
            if (curves := self._curves.of(key)).empty:
                return None
            last = curves[curves["episodes"] >= 0.9 * curves["episodes"].max()]
            return Estimate.over(last.groupby("seed")["reward"].mean())
        if pd.isna(row.get(measure.column)):
            return None
        if key not in self._samples:
            episodes = self._episodes.of(key)
            self._samples[key] = None if episodes.empty else samples(episodes)
        own = None if (found := self._samples[key]) is None else found[measure.column]
        return Estimate(row[measure.column], row[measure.interval], own)

    def table(self, measure: Measure, agents: Sequence[str], by: str) -> Table:
        """The agents' estimates by the value of `by`, where all ran and nothing else changed."""
        rows = self._summary[self._summary["changed"].isin(["", by])]
        rows = rows[rows["agent_name"].isin(agents)].drop_duplicates(["agent_name", by])
        rows = rows[rows.groupby(by)["agent_name"].transform("size") == len(agents)]
        found: dict[float, dict[str, Estimate | None]] = {}
        for row in rows.sort_values(by).to_dict("records"):
            found.setdefault(row[by], {})[row["agent_name"]] = self._estimate(measure, row)
        ran = {
            at: [one for agent in agents if (one := there[agent])] for at, there in found.items()
        }
        return {at: there for at, there in ran.items() if len(there) == len(agents)}


def _series(measure: Measure, values: Iterable[Estimate], sign: str = "") -> str:
    return listed([measure.text(one.mean, one.half_width, sign) for one in values], _MOST_NAMED)


def _where(by: str, values: Iterable[float]) -> str:
    return f"at {by.rpartition('.')[2]} {listed([f'{at:g}' for at in values], _MOST_NAMED)}"


def _bound(agent: str, measure: Measure, limit: float, evidence: _Evidence) -> Finding:
    table = evidence.table(measure, [agent], "vehicles")
    if not (values := {at: own for at, (own,) in table.items() if 5 <= at <= 20}):
        return None
    leads = [lead(own, Estimate(limit, 0), measure.higher_is_better) for own in values.values()]
    text = f"{measure.label}: {_series(measure, values.values())} {_where('vehicles', values)}"
    return text, all_of(one.above(0) for one in leads)


def _full_qoe(evidence: _Evidence) -> Finding:
    if 5 not in (table := evidence.table(QOE, ["madrlss"], "vehicles")):
        return None
    text = f"{QOE.label}: {_series(QOE, table[5])}, where {QOE.text(_ROUNDS_TO_FULL)} would do"
    return text, table[5][0].above(_ROUNDS_TO_FULL, or_equal=True)


def _deciding(leads: Sequence[Estimate]) -> Estimate:
    """The smallest of the leads that give the verdict on all of them."""
    verdict = all_of(one.above(0) for one in leads)
    return min((one for one in leads if one.above(0) == verdict), key=lambda one: one.mean)


def _ahead(
    agent: str, rivals: Sequence[str], measure: Measure, by: str, evidence: _Evidence
) -> Finding:
    if not (table := evidence.table(measure, [agent, *rivals], by)):
        return None
    leads = [
        [lead(own, other, measure.higher_is_better) for other in others]
        for own, *others in table.values()
    ]
    least = [_deciding(there) for there in leads]
    against = rivals[0] if len(rivals) == 1 else "the hardest rival"
    text = f"{measure.label}, lead over {against}: {_series(measure, least, '+')}"
    return f"{text} {_where(by, table)}", all_of(one.above(0) for one in least)


def _trend(agent: str, measure: Measure, by: str, rising: bool, evidence: _Evidence) -> Finding:
    """No step may go the wrong way, and the last value must lie beyond the first."""
    table = {at: own for at, (own,) in evidence.table(measure, [agent], by).items() if at > 0}
    if len(values := list(table.values())) < 2:
        return None
    steps = [lead(after, before, rising) for before, after in pairwise(values)]
    verdicts = [step.above(0, or_equal=True) for step in steps]
    text = f"{measure.label}: {_series(measure, values)} {_where(by, table)}"
    text += f"; steps {'up' if rising else 'down'}: {_series(measure, steps, '+')}"
    return text, all_of([*verdicts, lead(values[-1], values[0], rising).above(0)])


def _tight_deadlines(evidence: _Evidence) -> Finding:
    table = evidence.table(FAILED, ["ddqn", "local-mec", "full"], _DEADLINE)
    if not (table := {at: there for at, there in table.items() if 0 < at <= 0.5}):
        return None
    gains = [
        weighted_sum([(1 / len(table), lead(there[rival], there[0])) for there in table.values()])
        for rival in (1, 2)
    ]
    text = f"Mean points gained on local-mec and on full: {_series(FAILED, gains, '+')}"
    verdict = all_of(gain.above(_TIGHT_GAIN, or_equal=True) for gain in gains)
    return f"{text} {_where(_DEADLINE, table)}", verdict


def _discounts(evidence: _Evidence) -> Finding:
    rivals = ["ddqn,discount=0.4", "ddqn,discount=0.99"]
    return _ahead("ddqn,discount=0.9", rivals, _REWARD, _PROBABILITY, evidence)


_REWARD = replace(REWARD, label="Reward per task in the last tenth of training")
_HELPED = replace(share_on("vehicle"), label="Work on collaborators (%)")
_JUDGED_BY = (
    QOE,
    FAILED,
    ENERGY,
    SERVICE_TIME,
    _HELPED,
    *map(qoe_of, ("navigation", "risk_assessment")),
)
_BENCHMARKS = ("mad3qnss", "madrl-default", "randomss")
_SCHEMES = ("local", "local-mec", "full")


def _application_qoe(name: str) -> Measure:
    return replace(qoe_of(name), label=QOE.label)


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


def _varied_values(paper: str, entries: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """A row for each experiment and setting that is the paper's scenario."""
    default = flattened(load_scenario(paper).model_dump(mode="json"))
    rows = []
    for entry in entries:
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


def _as_in_the_papers(manifest: dict[str, Any]) -> list[dict[str, Any]]:
    """The scenarios of experiments that train each learner where they evaluate it."""
    others = {
        one["name"] or one["scenario"]
        for one in manifest.get("study", {}).get("experiments", ())
        if one.get("train_at")
    }
    return [entry for entry in manifest["scenarios"] if entry["experiment"] not in others]


def judge(
    summary: pd.DataFrame, training: pd.DataFrame, manifest: dict[str, Any], episodes: Reader
) -> list[list[str]]:
    """Rows of paper, claim, measurement and verdict, for the papers that the study touches.

    Agents go by their full names, so that a label neither hides one nor passes for one.
    """
    rows = []
    summary = summary.assign(agent_name=summary.get("agent_name", summary["agent"]))
    for paper, claims in _CLAIMS.items():
        if not summary["agent_name"].str.startswith(_SUBJECTS[paper]).any():
            continue
        if (settings := _varied_values(paper, _as_in_the_papers(manifest))).empty:
            continue
        own = summary.drop(columns=["changed", *_VARIED[paper]], errors="ignore")
        evidence = _Evidence(own.merge(settings, on=["experiment", "setting"]), training, episodes)
        findings = {claim: find(evidence) for claim, find in claims.items()}
        if any(findings.values()):
            rows += [
                [paper, claim, *map(str, finding or ("", "not measured"))]
                for claim, finding in findings.items()
            ]
    return rows
