"""Which of an application's tasks count. Its episodes are tallied one at a time."""

import hashlib

import numpy as np

from offramp.attach.application import Application
from offramp.attach.layout import AppOutcomes, AppRecords, AppStatus
from offramp.errors import SimulatorError
from offramp.state import Array, Ended, Tier
from offramp.tally import EVERY, Logged, Tally


class _OneEpisode(Tally):
    """Sums pairwise, which keeps more digits over a million tasks."""

    def mean(self, values: Array, among: Array | slice = EVERY) -> Array:
        """Over the tasks that have a value."""
        values = values[among].astype(np.float64)
        with np.errstate(invalid="ignore"):
            mean = np.nansum(values) / np.count_nonzero(~np.isnan(values))
        return np.where(np.arange(self.episodes) == self.ended.env[0], mean, np.nan)

    def share_without(self, marked: Array) -> Array:
        return 1 - self.mean(marked)


def _workload(every: AppOutcomes) -> str:
    made = np.column_stack([every.created_s, every.vehicle, every.application])
    return "sha256:" + hashlib.sha256(made.tobytes()).hexdigest()[:16]


def tally_episode(application: Application, tasks: Ended, episodes: int) -> Tally:
    """`SimLogger` also counts a task of the warm-up if the first link rejects it. We do not."""
    every = AppRecords(tasks.arrays)
    warm_up_s = 60 * (application.warm_up_minutes or 0)
    ended = every.among(every.counted & (every.created_s >= warm_up_s))
    if not len(ended.task):
        raise SimulatorError("The application ended no task after its warm-up; raise `minutes`.")
    logged = (every.env[every.counted & one] for one in (every.completed, ~every.completed))
    return _OneEpisode(
        ended,
        episodes,
        service_s=ended.service_s,
        server=ended.target,
        tier_share=(ended.tier[:, None] == np.arange(len(Tier))).astype(np.float32),
        energy_j=np.full(len(ended.task), np.nan),
        statuses=[one.name.lower() for one in AppStatus if one != AppStatus.UNFINISHED],
        task_kinds=application.kinds(),
        has_qoe=application.qoe,
        has_deadlines=bool(ended.deadline_s.any()),
        logged=Logged(*(np.bincount(env, minlength=episodes) for env in logged)),
        labels={"workload": _workload(every)},
    )
