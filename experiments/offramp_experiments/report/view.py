"""A result folder as the report sees it: experiment by experiment, in the order of its sweep."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from offramp import SettingError
from offramp.state import Array
from offramp_experiments.analysis.catalogue import ROW_KEY, Catalogue
from offramp_experiments.analysis.measures import REWARD, Measure
from offramp_experiments.analysis.old_summaries import labelled_summary
from offramp_experiments.analysis.results import ResultFolder, slug
from offramp_experiments.report.grid import Grid
from offramp_experiments.report.words import listed

_MOST_CHOICES = 60
TIMES = (
    Measure("decision_s", "Time per decision (µs)", 1e6),
    Measure("call_s", "Time per call (ms)", 1e3),
)
"""The measures of the table `timing`."""


def unknown(kind: str, name: object, choices: Sequence[str]) -> SettingError:
    texts = [repr(one) for one in choices]
    return SettingError(f"There is no {kind} {name!r}; choose from {listed(texts, _MOST_CHOICES)}.")


class StudyView:
    """Reads each table once, when it is first needed, and only the columns that are shown."""

    def __init__(self, folder: ResultFolder) -> None:
        self.folder = folder
        self.sweeps = folder.sweeps()
        self.manifest = folder.manifest()
        self.definition: dict[str, Any] = self.manifest["study"]
        self.catalogue = Catalogue.of(self.manifest)
        self.train_at: dict[str, Mapping[str, Any]] = {
            one["name"] or one["scenario"]: one.get("train_at") or {}
            for one in self.definition["experiments"]
        }
        self._tables: dict[str, pd.DataFrame] = {}
        self._parts: dict[str, Mapping[Any, Array]] = {}

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Explains the error that a table gives after a column was taken out of it."""
        try:
            yield
        except KeyError as column:
            path = self.folder.path
            raise SettingError(f"A table in {path} has lost its column {column}.") from None

    def _read(self, name: str) -> pd.DataFrame:
        if name == "summary":
            return labelled_summary(self.folder)
        curves = [one.column for one in (REWARD, *self.catalogue.headline)]
        columns = {
            "training": [*ROW_KEY, "seed", "episodes", *curves],
            "delays": [*ROW_KEY, "share", "service_s"],
            "road": [*ROW_KEY, "seed", "kind", "x_m", "y_m", "value"],
        }
        return self.folder.table(name, columns.get(name))

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name]

    def rows(self, name: str, experiment: str) -> pd.DataFrame:
        if name not in self._parts:
            self._parts[name] = self.table(name).groupby("experiment").indices  # type: ignore[assignment]
        return self.table(name).iloc[self._parts[name].get(experiment, [])]

    @cached_property
    def places(self) -> pd.DataFrame:
        """One row of the summary for each host and build that ran any."""
        summary = self.table("summary")
        return summary[summary["tasks"].notna()].drop_duplicates(["host", "build"])

    @cached_property
    def experiments(self) -> list[ExperimentView]:
        titles = self.table("summary")["experiment"].unique()
        return [ExperimentView(self, title, number) for number, title in enumerate(titles, 1)]

    def experiment(self, which: str | int | None) -> ExperimentView:
        """By its name or its number, from 1. The only one needs neither."""
        titles = [one.title for one in self.experiments]
        if which is None and len(titles) > 1:
            choices = listed([repr(one) for one in titles], _MOST_CHOICES)
            raise SettingError(f"The study has several experiments; give one of {choices}.")
        for one in self.experiments:
            if which in (None, one.title, one.number):
                return one
        raise unknown("experiment", which, titles)


@dataclass(frozen=True)
class ExperimentView:
    study: StudyView
    title: str
    number: int
    agents: tuple[str, ...] | None = None
    """Only these, in this order."""
    at: Mapping[str, Any] = field(default_factory=dict)
    """Only the settings with these values."""

    @property
    def stem(self) -> str:
        """What the names of its files begin with."""
        return f"{self.number}-{slug(self.title)}"

    @property
    def catalogue(self) -> Catalogue:
        return self.study.catalogue

    @property
    def train_at(self) -> Mapping[str, Any]:
        return self.study.train_at.get(self.title, {})

    def grid_of(self, rows: pd.DataFrame) -> Grid:
        """The summary's, unless a training took place where no agent was evaluated."""
        settings = rows["setting"].unique()
        return self.grid if self.grid.places.keys() >= set(settings) else self._grid(settings)

    def _grid(self, settings: Any) -> Grid:
        labels = self.study.definition.get("labels")
        return Grid.of(settings, self.study.sweeps.get(self.title), labels)

    @cached_property
    def grid(self) -> Grid:
        return self._grid(self.study.rows("summary", self.title)["setting"].unique())

    @cached_property
    def free(self) -> Grid:
        """The axes that `at` does not fix. Each has a column in the tables."""
        return self.grid.without(self.at)

    def narrowed(
        self, agents: str | Sequence[str] | None, at: Mapping[str, Any] | None
    ) -> ExperimentView:
        """Agents go by their labels or their full names."""
        if agents is None:
            return replace(self, at=at or {})
        rows = self.study.rows("summary", self.title)
        labels = dict(zip(rows["agent_name"], rows["agent"], strict=True))
        labels |= {one: one for one in rows["agent"]}
        wanted = [agents] if isinstance(agents, str) else list(agents)
        for one in wanted or [""]:
            if one not in labels:
                raise unknown("agent", one, list(rows["agent"].unique()))
        return replace(
            self, agents=tuple(dict.fromkeys(map(labels.__getitem__, wanted))), at=at or {}
        )

    def table(self, name: str) -> pd.DataFrame:
        """Its chosen rows, sorted by the sweep."""
        rows = self.study.rows(name, self.title)
        if self.agents and len(rows):
            rank = rows["agent"].map({one: at for at, one in enumerate(self.agents)})
            rows = rows.loc[rank.dropna().sort_values(kind="stable").index]
        if rows.empty or "setting" not in rows:
            return rows
        for key, value in self.at.items():
            axis = self.grid.axes[self.grid.axis_of(key)]
            step = axis.steps[axis.step_of(key, value)]
            if name not in ("training", "facts") or not self.train_at.keys() & step.changes.keys():
                grid = self.grid_of(rows)
                own = grid.axis_of(axis.keys[0])
                same = [at for at, one in enumerate(grid.axes[own].steps) if one == step]
                rows = rows[pd.Index(grid.steps(rows)[:, own]).isin(same)]
        return self.grid_of(rows).sort(rows)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.table("summary")

    @cached_property
    def ran(self) -> pd.DataFrame:
        """The summary's rows that have tasks."""
        return self.summary[self.summary["tasks"] > 0]

    @property
    def measures(self) -> dict[str, Measure]:
        """Every measure for which it has values, by column."""
        found = (
            self.catalogue.definition_of(str(column))
            for column in self.ran.dropna(axis=1, how="all")
        )
        own = (
            one for one in found if isinstance(one, Measure) and not one.column.endswith("_ci95")
        )
        return {one.column: one for one in own}

    def measures_named(self, columns: str | Sequence[str]) -> list[Measure]:
        """Each is shown even without the column that it usually stands beside."""
        known, columns = self.measures, [columns] if isinstance(columns, str) else columns
        for column in columns:
            if column not in known:
                raise unknown("measure", column, list(known))
        return [replace(known[column], beside="") for column in columns]
