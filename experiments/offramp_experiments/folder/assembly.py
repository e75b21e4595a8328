"""Puts stored cells together into a study's tables, some settings at a time to spare memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow

from offramp_experiments.analysis.catalogue import ROW_KEY, Catalogue
from offramp_experiments.analysis.distribution import SHARES, Distribution
from offramp_experiments.analysis.measures import PERCENTILES, Count, Mean
from offramp_experiments.analysis.results import append_csv
from offramp_experiments.analysis.statistics import Comparison
from offramp_experiments.folder.cell_checksums import require_undamaged
from offramp_experiments.folder.row_labels import RowLabels
from offramp_experiments.folder.store import TASKS, StoredCell
from offramp_experiments.folder.task_files import join_tasks
from offramp_experiments.report.caveats import how_trained
from offramp_experiments.study.cells import Cell

_ROWS_AT_A_TIME = 50_000
_FLAGS = ("episode_seed", "learner", "repeats")
_SHARES = np.array([one.share for one in PERCENTILES])


@dataclass(frozen=True)
class Assembly:
    cells: Sequence[Cell]
    """In the study's order: by experiment, setting, agent and seed."""
    stored: Sequence[StoredCell]
    trained_in: Sequence[StoredCell | None]
    labels: RowLabels
    catalogue: Catalogue
    digests: Mapping[str, str]
    """Of each metric that the tables get, by its name."""

    def write(self, folder: Path, keep_tasks: bool) -> None:
        """Into an empty folder. It only reads the stored cells."""
        for one in {one.folder for one in (*self.stored, *self.trained_in) if one}:
            require_undamaged(one)
        ours = dict.fromkeys(name for one in self.stored for name in one.record.columns)
        for numbers in self._chunks():
            for name, table in self._tables(numbers, list(ours)).items():
                if len(table):
                    append_csv(table, folder / f"{name}.csv")
        for name in ("training", "facts"):
            self._write_of_trainings(name, folder / f"{name}.csv")
        if len(road := self._joined("road", self._on_the_last_road())):
            append_csv(road, folder / "road.csv")
        if keep_tasks:
            by_task = (one.column for one in self.catalogue.own if isinstance(one, Mean))
            metrics = {name: self.digests[name] for name in by_task}
            join_tasks(folder / TASKS, self.stored, self.labels.of_cells, metrics)

    def _chunks(self) -> Iterator[list[int]]:
        """The cells' numbers. All that are compared with each other stay together."""
        chunk: list[int] = []
        rows, cells = 0, self.cells
        for _, there in groupby(range(len(cells)), lambda at: id(cells[at].point)):
            for number in there:
                chunk.append(number)
                rows += max(cells[number].episodes, 25)
            if rows >= _ROWS_AT_A_TIME:
                yield chunk
                chunk, rows = [], 0
        if chunk:
            yield chunk

    def _joined(self, name: str, numbers: list[int], of_training: bool = False) -> pd.DataFrame:
        """That table of these cells or their trainings, with the labels in front."""
        sources = self.trained_in if of_training else self.stored
        found = {at: one.table(name) for at in numbers if (one := sources[at]) and one.has(name)}
        if not found:
            return pd.DataFrame()
        labels = self.labels.of_trainings if of_training else self.labels.of_cells
        labels = labels.take(np.repeat(list(found), list(map(len, found.values()))))
        table = pyarrow.concat_tables(found.values(), promote_options="permissive").to_pandas()
        return pd.concat([labels, table.set_axis(labels.index)], axis=1)

    def _how_trained(self, number: int, learner: bool) -> str:
        cell, trained_in = self.cells[number], self.trained_in[number]
        facts = bool(trained_in and trained_in.has("facts"))
        name = "python:object" if cell.agent.object else cell.agent.text
        how = how_trained(name, trained=cell.trains, learner=learner, facts=facts)
        return "" if cell.not_run else how.value

    def _episodes(self, numbers: list[int], ours: list[str]) -> pd.DataFrame:
        """Its index is each episode's cell."""
        table = self._joined("episodes", numbers)
        own = table.reindex(columns=list(self.digests.values())).set_axis(self.digests, axis=1)
        table = pd.concat([table.reindex(columns=[*self.labels.of_cells, *ours]), own], axis=1)
        learns = table["learner"].groupby(level=0).any()
        first = self.labels.of_cells.loc[numbers].reset_index().groupby(ROW_KEY)["index"]
        row_of = pd.Series(first.transform("first").to_numpy(), numbers)
        trained = {at: self._how_trained(at, learns[at]) for at in row_of.unique()}
        whole = (name for name in ours if isinstance(self.catalogue.definition_of(name), Count))
        table = table.astype({name: "Int64" for name in (*whole, *_FLAGS) if name in table})
        return table.assign(training=row_of.map(trained))

    def _delays(self, numbers: list[int]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each row's quantiles, and the percentiles that `Comparison` takes."""
        quantiles, percentiles, cells = {}, [], self.cells
        for row, seeds in groupby(numbers, lambda at: _row_of(cells[at])):
            each = {
                at: Distribution(*(column.to_numpy() for column in self.stored[at].table("delays")))
                for at in seeds
                if self.stored[at].has("delays")
            }
            if each:
                together = Distribution.joined(list(each.values()))
                quantiles[min(each)] = together.quantiles(SHARES)
                for seed, one in (
                    *((cells[at].seed, one) for at, one in each.items()),
                    (-1, together),
                ):
                    percentiles.append((*row, seed, *one.quantiles(_SHARES)))
        labels = self.labels.of_cells.drop(columns="seed")
        delays = labels.take(np.repeat(list(quantiles), len(SHARES)).astype(int)).assign(
            share=np.tile(SHARES, len(quantiles)), service_s=np.ravel(list(quantiles.values()))
        )
        columns = [*ROW_KEY, "seed", *(one.column for one in PERCENTILES)]
        return delays, pd.DataFrame(percentiles, columns=columns)

    def _timing(self, numbers: list[int]) -> pd.DataFrame:
        if (table := self._joined("timing", numbers)).empty:
            return table
        sums = table.groupby(ROW_KEY, sort=False)[["decisions", "calls", "seconds"]].sum()
        sums = sums[sums["decisions"] > 0]
        seconds = sums.pop("seconds")
        sums = sums.assign(decision_s=seconds / sums["decisions"], call_s=seconds / sums["calls"])
        return self._labelled(sums.reset_index(), numbers)

    def _labelled(self, table: pd.DataFrame, numbers: list[int]) -> pd.DataFrame:
        """With all labels of its rows in front."""
        labels = self.labels.of_cells.loc[numbers].drop(columns="seed").drop_duplicates(ROW_KEY)
        rest = table.drop(columns=[name for name in labels if name not in ROW_KEY], errors="ignore")
        return labels.merge(rest, on=ROW_KEY) if len(table) else table

    def _tables(self, numbers: list[int], ours: list[str]) -> dict[str, pd.DataFrame]:
        episodes = self._episodes(numbers, ours)
        delays, percentiles = self._delays(numbers)
        comparison = Comparison(episodes, self.catalogue, percentiles if len(delays) else None)
        return {
            "episodes": episodes,
            "summary": self._labelled(comparison.summary(), numbers),
            "paired": self._labelled(comparison.paired(), numbers),
            "delays": delays,
            "timing": self._timing(numbers),
        }

    def _write_of_trainings(self, name: str, path: Path) -> None:
        """A training that serves a whole sweep stands once."""
        once = self.labels.of_trainings.drop_duplicates([*ROW_KEY, "seed"]).index
        numbers = [at for at in once if (one := self.trained_in[at]) and one.has(name)]
        sources = filter(None, (self.trained_in[at] for at in numbers))
        own = dict.fromkeys(column for one in sources for column in one.table(name).column_names)
        for first in range(0, len(numbers), 500):
            table = self._joined(name, numbers[first : first + 500], of_training=True)
            labels = table.iloc[:, : len(self.labels.of_trainings.columns)]
            rest = table.iloc[:, len(labels.columns) :].reindex(columns=list(own))
            append_csv(pd.concat([labels, rest], axis=1), path)

    def _on_the_last_road(self) -> list[int]:
        """Each experiment's cells of the first seed, at the last setting that was watched."""
        watched = self.labels.of_cells[[one.has("road") for one in self.stored]]
        by_experiment = watched.groupby("experiment")
        last = watched["setting"] == by_experiment["setting"].transform("last")
        return list(
            watched.index[last & (watched["seed"] == by_experiment["seed"].transform("first"))]
        )


def _row_of(cell: Cell) -> tuple[str, str, str]:
    return cell.experiment, cell.setting, cell.label
