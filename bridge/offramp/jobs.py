"""The state's arrays of jobs, whose lengths change from step to step."""

import numpy as np

from offramp.state import Array

PADDED = ("job_work_gi", "job_arrival_s", "job_share")
"""In the order of the columns of `State.job_list`."""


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
