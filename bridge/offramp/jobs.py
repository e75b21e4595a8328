"""The state's arrays of jobs, whose lengths change from step to step."""

from enum import IntEnum

import numpy as np

from offramp.scenario.keys import Scenario
from offramp.state import Array

PADDED = ("job_work_gi", "job_arrival_s", "job_share")
"""In the order of the first columns of `State.job_list`."""


class JobFact(IntEnum):
    """The columns of `State.job_list`. Only a scenario with an `objective` has more than six."""

    WORK_GI = 0
    """What is left. A part at a lower `frequency` counts as that much longer."""
    ARRIVAL_S = 1
    SHARE = 2
    TASK = 3
    VEHICLE = 4
    DUE_S = 5
    """The time until its deadline; negative once that has passed."""
    WEIGHT = 6
    """Its `compute` weight."""
    RECEIVER = 7
    """The server whose radio it is sent to; -1 for a local part."""
    UNSENT_BITS = 8
    """Like the next four, it is 0 unless the part is on a radio whose rates change."""
    POWER_W = 9
    SIGNAL_W = 10
    """The power that reaches its receiver."""
    BANDWIDTH = 11
    CHANNEL = 12


def facts_per_job(scenario: Scenario) -> int:
    return len(JobFact) if scenario.objective else JobFact.DUE_S + 1


class WithJobs:
    """A state's arrays by name. A padded one can be large, so it is made only when it is read."""

    def __init__(self, others: Array, job_list: Array) -> None:
        job_list.flags.writeable = False
        self._others, self._list = others, job_list

    def __getitem__(self, name: str) -> Array:
        if name == "job_list":
            return self._list
        if name not in PADDED:
            return self._others[name]
        count = self._others["job_count"]
        listed = np.arange(count.max(initial=1)) < count[..., None]
        padded = np.zeros(listed.shape)
        padded[listed] = self._list[:, PADDED.index(name)]
        padded.flags.writeable = False
        return padded
