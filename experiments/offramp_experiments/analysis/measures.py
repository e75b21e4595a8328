"""Each measure, defined once: how it is computed, weighted, named and drawn.

To add one, write `_stored(Mean(...))` below. Every table and figure of a study then has it.
A study's own metrics join these in its `Catalogue`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, nan

import numpy as np
import pandas as pd

from offramp.rewards import utility
from offramp.state import Array, Tier
from offramp.tally import Tally
from offramp_experiments.analysis.spread import jain_over_vehicles, percentile_by_episode

Compute = Callable[[Tally], Array | None]
"""Gives a value for each episode, or None where the problem has no such column."""
_SIGNIFICANT = 3
_MOST_DIGITS = 12
_CAUSE_LABELS = {
    "vm_full": "VM full",
    "handover": "Left the RSU",
    "v2v_lost": "V2V lost",
    "off_road": "Left the road",
}
"""Any other cause is labelled with its own name."""


def significant(value: float, sign: str = "", digits: int = _SIGNIFICANT) -> str:
    """With that many significant digits, or with all that stand before the point."""
    if value == 0:
        return "0"
    if abs(float(f"{value:.{digits}g}")) >= 10 ** (digits - 1):
        return f"{value:{sign}.0f}"
    return f"{value:{sign}#.{digits}g}"


@dataclass(frozen=True)
class Measure:
    """How a column is named and drawn."""

    column: str
    label: str
    scale: float = 1
    """From the stored value to the shown one."""
    higher_is_better: bool = False
    low: float = 0
    high: float = inf
    """No stored value can lie outside `low` and `high`."""
    meaning: str = ""
    """A sentence for the caption, where the label does not say it all."""
    beside: str = ""
    """If given, tables and figures show it only where they show that column."""
    apart: bool = False
    """Whether it belongs to the table of delays, and not to the summary that people read."""

    @property
    def interval(self) -> str:
        """The column with half the width of its 95% interval."""
        return f"{self.column}_ci95"

    @property
    def shown_range(self) -> tuple[float, float]:
        return self.low * self.scale, self.high * self.scale

    def text(self, value: float, half_width: float = nan, sign: str = "") -> str:
        """A value just under the top of the range gets the digits that show it: 99.96, not 100.

        One that differs from the top only by a rounding error counts as the top.
        """
        if pd.isna(value):
            return ""
        shown, top, digits = value * self.scale, self.high * self.scale, _SIGNIFICANT
        if abs(shown) < top:
            tried = range(_SIGNIFICANT, _MOST_DIGITS + 1)
            below = (one for one in tried if float(significant(abs(shown), "", one)) < top)
            digits = next(below, _SIGNIFICANT)
        mean = significant(shown, sign, digits)
        return mean if pd.isna(half_width) else f"{mean} ± {significant(half_width * self.scale)}"


def percentage(column: str, name: str, higher_is_better: bool = False) -> Measure:
    return Measure(column, f"{name} (%)", 100, higher_is_better, high=1)


@dataclass(frozen=True)
class Count:
    """A number of tasks. Episodes are pooled by adding up."""

    column: str
    compute: Compute


@dataclass(frozen=True, kw_only=True)
class Mean(Measure):
    """A mean over some of an episode's tasks."""

    compute: Compute
    over: Count
    """Those tasks. Episodes are pooled with this count as their weight."""


@dataclass(frozen=True, kw_only=True)
class Ratio(Measure):
    """One count's share of itself and another, taken after pooling."""

    part: Count
    rest: Count


@dataclass(frozen=True, kw_only=True)
class OfEpisode(Measure):
    """A number for a whole episode. Episodes are pooled with equal weights."""

    compute: Compute


@dataclass(frozen=True, kw_only=True)
class Percentile(Measure):
    """The service time that a share of the completed tasks stay within.

    Episodes' percentiles cannot be pooled, so those of seeds and rows come from `distribution`.
    """

    share: float

    def compute(self, tally: Tally) -> Array:
        return percentile_by_episode(tally, self.share)


@dataclass(frozen=True)
class Family:
    """Columns that exist once for each cause, tier or kind of task, and end in its name."""

    names: Callable[[Tally], Iterable[str]]
    members: tuple[Callable[[str], Count | Mean], ...]


Definition = Count | Mean | Ratio | OfEpisode | Percentile | Family
STORED: list[Definition] = []
"""In the order of the result tables' columns."""


def _stored[Defined: Definition](definition: Defined) -> Defined:
    STORED.append(definition)
    return definition


def from_elsewhere(tally: Tally) -> None:
    """For a column that the evaluation adds by itself: the traffic's, or an own metric's."""


def _count_late(tally: Tally) -> Array:
    return tally.count(tally.late) if tally.has_deadlines else np.full(tally.episodes, nan)


def _late_rate(tally: Tally) -> Array:
    return tally.mean(tally.late) if tally.has_deadlines else np.full(tally.episodes, nan)


def _utility(tally: Tally) -> Array:
    if tally.utility is None:
        return np.full(tally.episodes, nan)
    return utility(tally.mean(tally.ended.qoe), tally.mean(tally.energy_j), tally.utility)


def _energy(tally: Tally) -> Array:
    return tally.mean(tally.energy_j) if tally.has_energy else np.full(tally.episodes, nan)


def _part_of_energy(column: str, label: str) -> Mean:
    def compute(tally: Tally) -> Array | None:
        each_j = getattr(tally, column)
        return tally.mean(each_j) if each_j is not None and tally.has_energy else None

    return Mean(column, label, beside="cost", compute=compute, over=TASKS)


def _phase(column: str, name: str) -> Mean:
    def compute(tally: Tally) -> Array | None:
        each_s = tally.phases.get(column)
        return None if each_s is None else tally.mean(each_s, tally.completed)

    return _stored(Mean(column, f"{name} (ms)", 1000, apart=True, compute=compute, over=COMPLETED))


def _percentile(rank: int) -> Percentile:
    label = f"{rank}th percentile (ms)"
    return _stored(Percentile(f"service_p{rank}_s", label, 1000, apart=True, share=rank / 100))


def _fairness(column: str, label: str, of_what: str, compute: Compute) -> OfEpisode:
    meaning = f"{label} is Jain's index over the vehicles' {of_what}: 1 if all are equal."
    return _stored(OfEpisode(column, label, 1, True, 0, 1, meaning, apart=True, compute=compute))


def _failed_in_warm_up(tally: Tally) -> Array | None:
    return tally.logged.failed - tally.count(~tally.completed) if tally.logged else None


def failed_by(cause: str) -> Count:
    return Count(
        f"failed_{cause}",
        lambda tally: tally.count(tally.ended.status == tally.statuses.index(cause)),
    )


def share_on(tier: str) -> Mean:
    return Mean(
        f"share_{tier}",
        f"Work on {tier} (%)",
        100,
        high=1,
        compute=lambda tally: tally.mean(tally.tier_share[:, Tier[tier.upper()]], tally.completed),
        over=COMPLETED,
    )


def _of_kind(tally: Tally, kind: str) -> Array:
    return tally.ended.application == tally.task_kinds.index(kind)


def tasks_of(kind: str) -> Count:
    return Count(f"app_tasks_{kind}", lambda tally: tally.count(_of_kind(tally, kind)))


def qoe_of(kind: str) -> Mean:
    return replace(
        QOE,
        column=f"app_qoe_{kind}",
        label=f"QoE of {kind} (%)",
        compute=lambda tally: tally.mean(tally.ended.qoe, _of_kind(tally, kind)),
        over=tasks_of(kind),
    )


_LOGGED_COMPLETED = Count(
    "logged_completed", lambda tally: tally.logged.completed if tally.logged else None
)
_LOGGED_FAILED = Count("logged_failed", lambda tally: tally.logged.failed if tally.logged else None)

TASKS = _stored(Count("tasks", lambda tally: tally.count()))
COMPLETED = _stored(Count("completed", lambda tally: tally.count(tally.completed)))
_stored(Count("failed", lambda tally: tally.count(~tally.completed)))
_stored(Count("late", _count_late))
FAILED = _stored(
    Mean(
        "failure_rate",
        "Failed (%)",
        100,
        high=1,
        compute=lambda tally: tally.share_without(tally.completed),
        over=TASKS,
    )
)
_stored(
    Ratio(
        "logged_failure_rate",
        "Failed by SimLogger (%)",
        100,
        high=1,
        meaning="SimLogger also counts the tasks that the first link rejects in the warm-up.",
        part=_LOGGED_FAILED,
        rest=_LOGGED_COMPLETED,
    )
)
LATE = _stored(
    Mean(
        "late_rate",
        "Late (%)",
        100,
        high=1,
        meaning="Late tasks completed after their deadline, and do not count as failed.",
        compute=_late_rate,
        over=TASKS,
    )
)
QOE = _stored(
    Mean(
        "qoe",
        "QoE (%)",
        100,
        higher_is_better=True,
        high=1,
        compute=lambda tally: tally.mean(tally.ended.qoe),
        over=TASKS,
    )
)
SERVICE_TIME = _stored(
    Mean(
        "service_time_s",
        "Service time (ms)",
        1000,
        meaning="Service time is over completed tasks.",
        compute=lambda tally: tally.mean(tally.service_s, tally.completed),
        over=COMPLETED,
    )
)
ENERGY = _stored(Mean("energy_j", "Energy (J)", compute=_energy, over=TASKS))
_stored(_part_of_energy("vehicle_energy_j", "Vehicle energy (J)"))
_SERVER_ENERGY = _stored(_part_of_energy("server_energy_j", "Server energy (J)"))
COST = _stored(
    Mean(
        "cost",
        "Cost",
        meaning="Cost is the scenario's objective for each task; lower is better.",
        compute=lambda tally: None if tally.cost is None else tally.mean(tally.cost),
        over=TASKS,
    )
)
UTILITY = _stored(
    Mean(
        "utility", "Utility", higher_is_better=True, low=-inf, high=1, compute=_utility, over=TASKS
    )
)
_stored(
    OfEpisode(
        "vehicles_on_road",
        "On the road",
        meaning="On the road is the mean number of task vehicles that the trace has on the road.",
        compute=from_elsewhere,
    )
)
_stored(Family(lambda tally: tally.statuses[1:], (failed_by,)))
_stored(_LOGGED_COMPLETED)
_stored(_LOGGED_FAILED)
_stored(Count("failed_in_warm_up", _failed_in_warm_up))
_stored(Family(lambda tally: (tier.name.lower() for tier in Tier), (share_on,)))
_stored(Family(lambda tally: tally.task_kinds if tally.has_qoe else (), (tasks_of, qoe_of)))
PHASES = (
    _phase("wait_s", "Wait"),
    _phase("upload_s", "Upload"),
    _phase("backhaul_s", "Backhaul"),
    _phase("queue_s", "Queue"),
    _phase("compute_s", "Compute"),
    _phase("return_s", "Return"),
)
"""They add up to the service time."""
PERCENTILES = _percentile(95), _percentile(99)
FAIRNESS = (
    _fairness(
        "fairness",
        "Fairness of delay",
        "mean service times",
        lambda tally: jain_over_vehicles(tally, tally.service_s, tally.completed),
    ),
    _fairness(
        "fairness_in_time",
        "Fairness of success",
        "shares of tasks that completed in time",
        lambda tally: jain_over_vehicles(tally, tally.completed & ~tally.late),
    ),
)

_PLACED = (COST, QOE, _SERVER_ENERGY)
"""The first two lead the tables. The third follows from the other energies, and is only stored."""
_MEASURES = [one for one in STORED if isinstance(one, Measure)]
SHOWN = (COST, QOE, *(one for one in _MEASURES if one not in _PLACED and not one.apart))
"""The columns of the summary that people read, where the problem models them."""
HEADLINE = tuple(one for one in SHOWN if isinstance(one, Mean))
"""Those that also have a panel and a paired difference."""
REWARD = Measure("reward", "Reward per task", higher_is_better=True, low=-inf)
"""Of learning curves."""


def _columns_for(
    tally: Tally, definitions: Iterable[Definition]
) -> Iterator[Count | Mean | OfEpisode | Percentile]:
    for one in definitions:
        if isinstance(one, Family):
            yield from (member(name) for name in one.names(tally) for member in one.members)
        elif not isinstance(one, Ratio):
            yield one


def computed(tally: Tally, definitions: Iterable[Definition] = STORED) -> dict[str, Array]:
    """Each column's value in each episode."""
    values = {one.column: one.compute(tally) for one in _columns_for(tally, definitions)}
    return {column: one for column, one in values.items() if one is not None}


def definition_of(column: str, definitions: Sequence[Definition] = STORED) -> Definition | None:
    """What a stored column holds. None for a label."""
    for one in definitions:
        if not isinstance(one, Family) and one.column == column:
            return one
    for member in (each for one in definitions if isinstance(one, Family) for each in one.members):
        if column.startswith(prefix := member("").column):
            return member(column.removeprefix(prefix))
    return None


def names_in(summary: pd.DataFrame, member: Callable[[str], Count | Mean]) -> list[str]:
    """The causes, tiers or kinds of task for which the table has this member of a family."""
    others = {one.column for one in STORED if not isinstance(one, Family)}
    others |= {f"{column}_ci95" for column in summary.columns}
    prefix = member("").column
    columns = (column for column in summary.columns if column not in others)
    return [column.removeprefix(prefix) for column in columns if column.startswith(prefix)]


def modelled(rows: pd.DataFrame, measures: Sequence[Measure] = HEADLINE) -> list[Measure]:
    def has(column: str) -> bool:
        return column in rows and bool(rows[column].notna().any())

    return [one for one in measures if has(one.column) and has(one.beside or one.column)]


def cause_shares(summary: pd.DataFrame) -> pd.DataFrame:
    """[rows, causes' labels]: each cause that the table counts, as a share of all tasks."""
    counts = {}
    for cause in names_in(summary, failed_by):
        label = _CAUSE_LABELS.get(cause, cause.replace("_", " ").capitalize())
        counts[label] = summary[failed_by(cause).column]
    return pd.DataFrame(counts, summary.index).fillna(0).div(summary["tasks"], axis=0)
