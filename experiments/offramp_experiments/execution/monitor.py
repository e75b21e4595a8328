"""Follows a run's jobs, wherever they run: shows their progress, and stores what they finish."""

from collections.abc import Callable, Sequence

from rich.console import Console

from offramp_experiments.analysis.results import cell_name
from offramp_experiments.execution.cell_work import Job, Report
from offramp_experiments.execution.terminal import Progress
from offramp_experiments.folder.plan import Plan, Work
from offramp_experiments.folder.workspace import Workspace
from offramp_experiments.study.fingerprint import InputWatch


def _weight(work: Work) -> int:
    return 10 if work.record.training else 1


class Monitor:
    """`jobs` are those of the present round, the heaviest first."""

    def __init__(
        self, workspace: Workspace, plan: Plan, console: Console, tensorboard: bool
    ) -> None:
        self.console = console
        self.jobs: Sequence[Job] = ()
        self._workspace, self._plan = workspace, plan
        self._watch = InputWatch(list(plan.distinct.values()))
        self._curves = workspace.path / "tensorboard" if tensorboard else None
        if self._curves:
            console.print(f"Curves: tensorboard --logdir {self._curves}")

    def _job(self, number: int, work: Work) -> Job:
        return Job(
            number,
            work.cell,
            work.record,
            self._plan.fingerprints.of(work.cell),
            self._workspace.attempt(work.record.key),
            self._workspace.store.snapshot(work.record.training),
            work.trained_in.checkpoint() if work.trained_in else None,
        )

    def run(self, workers: Callable[[Monitor], None]) -> None:
        """Does all that the plan lacks. `workers` must finish all of `jobs`."""
        plan, store = self._plan, self._workspace.store
        done = sum(bool(plan.stored(store, key)) for key in plan.distinct)
        while work := sorted(plan.next_round(store), key=_weight, reverse=True):
            first = not self.jobs
            self.jobs = [self._job(number, one) for number, one in enumerate(work)]
            if first and ((begun := sum(job.snapshot.exists() for job in self.jobs)) or done):
                self.console.print(f"Kept: {done} finished cells, and {begun} trainings under way.")
            texts = {job.number: str(job.cell) for job in self.jobs}
            self._progress = Progress(self.console, texts, dict(enumerate(map(_weight, work))))
            with self._progress:
                workers(self)

    def hear(self, report: Report) -> None:
        self._watch.check()
        self._progress.advance(report.job, report.share)
        if report.point and self._curves:
            from offramp_experiments.execution.live_curves import add_point  # It needs an extra.

            job = self.jobs[report.job]
            name = cell_name(job.cell, job.record.training)
            add_point(self._curves / name, report.place, report.point)

    def finish(self, job: Job) -> None:
        self._watch.check()
        self._watch.check_objects()
        self._plan.note(self._workspace.store.add(job.folder))
        self._progress.finish(job.number)
