"""The measures of one study: ours, its own metrics, and the one that ranks its agents."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, Self

import pandas as pd

from offramp.errors import suggest
from offramp_experiments.analysis.measures import (
    COST,
    FAILED,
    HEADLINE,
    QOE,
    SHOWN,
    STORED,
    TASKS,
    Definition,
    Mean,
    Measure,
    OfEpisode,
    definition_of,
    from_elsewhere,
    modelled,
)

LABELS = ("experiment", "scenario", "host", "build", "agent", "agent_name", "setting", "vehicles")
"""The columns that say which row of the summary a table's row belongs to."""
ROW_KEY = ["experiment", "setting", "agent"]
"""The fewest of them that do."""
TEXTS = {*LABELS, "baseline", "note", "workload", "training", "not_paired"} - {"vehicles"}
TEXTS |= {"kind", "fact", "key", "text", "source"}
"""The columns of all tables that hold text."""
_TAKEN = {*TEXTS, *LABELS, "seed", "seeds", "episode", "episodes", "episode_seed", "learner"}
_TAKEN |= {"repeats", "reward", "row", "sample"}


def is_taken(column: str) -> bool:
    """Whether offramp's own tables have a use for this name."""
    return column in _TAKEN or column.endswith("_ci95") or definition_of(column) is not None


def require_free(name: str) -> None:
    """For an own metric's name."""
    if not re.fullmatch(r"\w[^\x00-\x1f]{0,99}", name):
        raise ValueError(
            f"metrics: {name!r:.60} must start with a letter or a digit, and be one line of at "
            "most 100 characters. Its `label` may be any text"
        )
    if is_taken(name):
        raise ValueError(f"metrics: offramp has a column {name!r} already; try 'my_{name}'")


def require_ranking(column: str, own: Collection[str]) -> None:
    if column not in own and not isinstance(definition_of(column), Measure):
        known = [*own, *(one.column for one in STORED if isinstance(one, Measure))]
        raise ValueError(f"rank_by: {column!r} is no measure; {suggest(column, known)}")


def _own_measure(name: str, metric: Mapping[str, Any]) -> Mean | OfEpisode:
    named = name, metric.get("label") or name, 1, metric.get("higher_is_better", False), -inf
    if metric.get("per") == "episode":
        return OfEpisode(*named, compute=from_elsewhere)
    return Mean(*named, compute=from_elsewhere, over=TASKS)


@dataclass(frozen=True)
class Catalogue:
    own: tuple[Mean | OfEpisode, ...] = ()
    rank_by: str | None = None

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> Self:
        """As a result folder's study.json describes it."""
        own = (_own_measure(name, one) for name, one in manifest.get("metrics", {}).items())
        return cls(tuple(own), manifest["study"].get("rank_by"))

    def definition_of(self, column: str) -> Definition | None:
        return definition_of(column, [*self.own, *STORED])

    def _led(self, measures: tuple[Measure, ...]) -> tuple[Measure, ...]:
        return tuple(dict.fromkeys((*self._chosen, *self.own, *measures)))

    @property
    def _chosen(self) -> list[Measure]:
        found = self.definition_of(self.rank_by or "")
        return [found] if isinstance(found, Measure) else []

    @property
    def shown(self) -> tuple[Measure, ...]:
        """The columns of the summary that people read, where the problem models them."""
        return self._led(SHOWN)

    @property
    def headline(self) -> tuple[Measure, ...]:
        """Those that also have a panel, and a column in the table of paired differences."""
        return self._led(HEADLINE)

    @property
    def rankings(self) -> list[Measure]:
        """The first of these that a problem models says which agent is best."""
        return [*self._chosen, COST, QOE, FAILED]

    def ranking(self, rows: pd.DataFrame) -> Measure:
        return next(iter(modelled(rows, self.rankings)), FAILED)
