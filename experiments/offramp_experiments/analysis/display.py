"""Measures as tables of text, for the terminal and the report."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from offramp_experiments.analysis.measures import SHOWN, Measure, modelled
from offramp_experiments.report.grid import Grid

NOTE = "Note"
Column = tuple[str, Sequence[str]]


class TextTable(NamedTuple):
    cells: pd.DataFrame
    labels: int
    """So many columns at the front hold names, and the others numbers or a note."""
    swept: int = 0
    """So many of those are the sweep's axes."""

    @classmethod
    def of(cls, columns: Sequence[Column], labels: int, swept: int = 0) -> TextTable:
        """Users name columns too, so two may have the same heading."""
        cells = pd.DataFrame(dict(enumerate(texts for _, texts in columns)), dtype=object)
        return cls(cells.set_axis([name for name, _ in columns], axis=1), labels, swept)

    @property
    def columns(self) -> list[Column]:
        return [(str(name), list(texts)) for name, texts in self.cells.items()]

    def is_text(self, column: int) -> bool:
        return column < self.labels or self.cells.columns[column] == NOTE

    def starts(self) -> list[bool]:
        """For each row, whether it begins the rows of another setting, where those are several."""
        settings = list(map(tuple, self.cells.iloc[:, : self.swept].to_numpy()))
        grouped = len(set(settings)) < len(settings)
        return [grouped and at > 0 and one != settings[at - 1] for at, one in enumerate(settings)]


def swept_columns(rows: pd.DataFrame, grid: Grid) -> list[Column]:
    each = zip(grid.axes, grid.steps(rows).T, strict=True)
    return [(axis.heading, [axis.ticks[step] for step in steps]) for axis, steps in each]


def display_table(
    rows: pd.DataFrame,
    measures: Sequence[Measure],
    labels: Sequence[str],
    grid: Grid | None = None,
    sign: str = "",
) -> TextTable:
    """A column for each swept axis, then `labels` and `measures`, without the empty ones."""
    columns = swept_columns(rows, grid or Grid.of(rows["setting"].unique()))
    swept = len(columns)
    columns += [
        (name.capitalize(), list(rows[name])) for name in labels if (rows[name] != "").any()
    ]
    count = len(columns)
    for measure in modelled(rows, measures):
        pairs = rows.reindex(columns=[measure.column, measure.interval]).astype(float).to_numpy()
        columns.append(
            (measure.label, [measure.text(mean, half, sign) for mean, half in pairs.tolist()])
        )
    if "note" in rows and (rows["note"] != "").any():
        columns.append((NOTE, list(rows["note"])))
    return TextTable.of(columns, count, swept)


def has_several_builds(study: pd.DataFrame) -> bool:
    """Of a whole study's summary. The built-in engine counts as one."""
    return len(study.loc[study["tasks"].notna(), ["host", "build"]].drop_duplicates()) > 1


def summary_table(
    rows: pd.DataFrame,
    study: pd.DataFrame,
    measures: Sequence[Measure] = SHOWN,
    grid: Grid | None = None,
) -> TextTable:
    """Some `rows` of the summary `study`, with their builds if it ran on several, or two hosts."""
    labels = ["agent", "host", *["build"] * has_several_builds(study)]
    return display_table(rows, measures, labels, grid)


def paddings(column: Iterable[str]) -> list[int]:
    """The spaces after each text that bring the ± signs of a right-aligned column in line."""
    widths = [len(text.partition(" ± ")[2]) for text in column]
    most = max(widths, default=0)
    return [most - width if width else 0 for width in widths]
