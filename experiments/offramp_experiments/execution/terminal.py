"""Progress and tables for the terminal."""

import time
from collections.abc import Mapping
from typing import Self

import pandas as pd
from rich import box, progress
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from offramp_experiments.analysis.display import NOTE, paddings
from offramp_experiments.analysis.results import ResultFolder
from offramp_experiments.report.tables import notes_under, summary_of
from offramp_experiments.report.view import StudyView
from offramp_experiments.report.words import one_line

_MOST_ROWS = 200
_QUIET_S = 15


class Progress:
    """A bar on a terminal. A log gets a line for each finished job, and one after each silence."""

    def __init__(
        self,
        console: Console,
        names: Mapping[int, str],
        weights: Mapping[int, float],
    ) -> None:
        self._weights = weights
        self._console = console
        self._names = names
        self._shares = dict.fromkeys(names, 0.0)
        self._finished = 0
        self._spoke = time.monotonic()
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task(
            "starting",
            total=sum(weights.values()),
        )

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def advance(self, index: int, share: float) -> None:
        gained = (share - self._shares[index]) * self._weights[index]
        self._shares[index] = share
        self._bar.update(self._task, advance=gained, description=self._names[index])
        if (
            not self._console.is_terminal
            and share < 1
            and time.monotonic() > self._spoke + _QUIET_S
        ):
            self._say(f"training {self._names[index]}: {share:.0%}")

    def finish(self, index: int) -> None:
        self.advance(index, 1)
        self._finished += 1
        self._say(f"[{self._finished}/{len(self._names)}] {self._names[index]}")

    def _say(self, line: str) -> None:
        self._spoke = time.monotonic()
        self._console.print(line)


def print_table(console: Console, frame: pd.DataFrame, title: str = "", labels: int = 1) -> None:
    """The first `labels` columns are text. Nothing is cut to fit the window."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, name in enumerate(map(one_line, map(str, frame.columns))):
        table.add_column(name, justify="left" if index < labels or name == NOTE else "right")
    columns = [[one_line(str(cell)) for cell in column] for _, column in frame.items()]
    cells = [
        [Padding(text, (0, pad, 0, 0)) for text, pad in zip(texts, paddings(texts), strict=True)]
        for texts in columns
    ]
    for row in zip(*cells, strict=True):
        table.add_row(*row)
    wide = Console(
        force_jupyter=False,
        width=100_000,
        markup=False,
        emoji=False,
        highlight=False,
        color_system=None,
    )
    with wide.capture() as captured:
        wide.print(table)
    lines = [line.rstrip() for line in captured.get().splitlines() if line.strip()]
    _print_text(console, "", title, *lines)


def _print_text(console: Console, *lines: str) -> None:
    console.print("\n".join(map(one_line, lines)), markup=False, emoji=False, highlight=False)


def print_summary(console: Console, folder: ResultFolder) -> None:
    """Each experiment's means, and what their intervals cover."""
    study = StudyView(folder)
    with study.reading():
        for view in study.experiments:
            cells, labels, _ = summary_of(view).text
            title = f"{view.title} (means, with 95% intervals)"
            print_table(console, cells.head(_MOST_ROWS), title, labels)
            notes = notes_under(view)
            if len(cells) > _MOST_ROWS:
                cut = f"These are the first {_MOST_ROWS} of {len(cells):,} rows."
                notes.insert(0, f"{cut} summary.csv has all.")
            if notes:
                _print_text(console, *(f" {note}" for note in notes))
