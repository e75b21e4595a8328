"""Progress and tables for the terminal."""

import time
from collections.abc import Mapping
from typing import Self

import pandas as pd
from rich import box, progress
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from offramp_experiments.analysis.display import paddings, summary_table
from offramp_experiments.report.caveats import interval_notes, pairing_notes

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
    for index, name in enumerate(frame.columns):
        table.add_column(str(name), justify="left" if index < labels or name == "Note" else "right")
    columns = [list(map(str, column)) for _, column in frame.items()]
    cells = [
        [Padding(text, (0, pad, 0, 0)) for text, pad in zip(texts, paddings(texts), strict=True)]
        for texts in columns
    ]
    for row in zip(*cells, strict=True):
        table.add_row(*row)
    wide = Console(width=1000, markup=False, emoji=False, highlight=False, color_system=None)
    with wide.capture() as captured:
        wide.print(table)
    lines = [line.rstrip() for line in captured.get().splitlines() if line.strip()]
    console.print("\n".join(["", title, *lines]))


def print_summary(console: Console, summary: pd.DataFrame) -> None:
    for experiment, rows in summary.groupby("experiment", sort=False):
        shown, labels = summary_table(rows, summary)
        print_table(console, shown, f"{experiment} (means, with 95% intervals)", labels)
        for text, agents in interval_notes(rows).items():
            console.print(f" {agents}: {text}", markup=False)
        for text in pairing_notes(rows):
            console.print(f" {text}", markup=False)
