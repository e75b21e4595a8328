"""A training episode of an attached application: each finished task with its decision."""

from typing import NamedTuple

import numpy as np

from offramp import SimulatorError
from offramp.attach import AppBatch, Application, AppRecords, AppStatus
from offramp.attach.application import FORECASTS
from offramp.attach.deciders import Decider
from offramp.state import Array


class Episode(NamedTuple):
    """Each array runs over the tasks in `ended`."""

    application: Application
    ended: AppRecords
    obs: Array
    """With the forecasts."""
    log_prob: Array

    def forecast(self, name: str) -> Array:
        """One of `FORECASTS`, for every target: [tasks, targets]."""
        first = len(self.application.features) + FORECASTS.index(name)
        return self.obs[:, first :: len(FORECASTS)]

    def chosen(self, name: str) -> Array:
        """One of `FORECASTS`, for the target that each task went to."""
        return np.take_along_axis(self.forecast(name), self.ended.target[:, None], axis=1)[:, 0]


def shortened(application: Application, load: float, minutes: float) -> Application:
    """With `load` times the fleet and no warm-up. Smaller fleets play longer than `minutes`."""
    changes = {
        "vehicles": max(1, round((application.vehicles or 1) * load)),
        "minutes": minutes / min(1, max(load, 0.01)) ** 0.75,
        "warm_up_minutes": 0,
    }
    return application.model_copy(update=changes)


def play_episode(application: Application, decider: Decider, seed: int) -> Episode:
    """The decider is a stock policy, or a drawn network that reads the forecasts."""
    outcomes, seen, log_probs = [], [], []
    with AppBatch(application, **decider, watched=True, record=True) as batch:
        batch.start([seed])
        while not batch.over:
            outcomes.append(batch.step())
            made = batch.trajectory
            seen.append(made.obs[0, : made.count[0]].copy())
            log_probs.append(made.log_prob[0, : made.count[0]].copy())
    ended = AppRecords.joined([AppRecords(one.arrays) for one in outcomes])
    ended = ended.among((ended.step >= 0) & (ended.status != AppStatus.UNFINISHED))
    if not len(ended.step):
        raise SimulatorError("A training episode finished no task; raise `minutes`.")
    obs, log_prob = (np.concatenate(column)[ended.step] for column in (seen, log_probs))
    return Episode(application, ended, obs, log_prob)
