"""Follows a run's jobs, wherever they run: shows their progress, and stores what they finish."""

from collections.abc import Mapping, Sequence

from rich.console import Console

from offramp_experiments.analysis.results import cell_name
from offramp_experiments.execution.cell_work import Job, Report
from offramp_experiments.execution.terminal import Progress
from offramp_experiments.execution.workspace import Workspace
from offramp_experiments.study.definition import Cell
from offramp_experiments.study.fingerprint import InputWatch


class Monitor:
    """`jobs` are those of the numbered `cells` that are not stored yet, the heaviest first."""

    def __init__(
        self, workspace: Workspace, cells: Mapping[int, Cell], console: Console, tensorboard: bool
    ) -> None:
        self.console = console
        self._workspace = workspace
        self._watch = InputWatch(list(cells.values()))
        weights = {number: 10 if cell.trains else 1 for number, cell in cells.items()}
        done = {number for number in cells if workspace.stored(number).is_dir()}
        self.jobs: Sequence[Job] = [
            Job(number, cells[number], workspace.attempt(number), workspace.snapshot(number))
            for number in sorted(cells, key=lambda number: -weights[number])
            if number not in done
        ]
        if (begun := sum(job.snapshot.exists() for job in self.jobs)) or done:
            console.print(f"Kept: {len(done)} finished cells, and {begun} trainings under way.")
        self._names = {number: cell_name(number, cell) for number, cell in cells.items()}
        texts = {number: str(cell) for number, cell in cells.items()}
        self.progress = Progress(console, texts, weights, done)
        self._curves = workspace.path / "tensorboard" if tensorboard else None
        if self._curves:
            console.print(f"Curves: tensorboard --logdir {self._curves}")

    def hear(self, report: Report) -> None:
        self._watch.check()
        self.progress.advance(report.job, report.share)
        if report.point and self._curves:
            from offramp_experiments.execution.live_curves import add_point  # It needs an extra.

            add_point(self._curves / self._names[report.job], report.place, report.point)

    def finish(self, job: Job) -> None:
        self._watch.check()
        self._workspace.store(job.number)
        self.progress.finish(job.number)
