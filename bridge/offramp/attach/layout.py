"""The arrays that Python shares with attached applications.

Axes as in `offramp.state`, with one row; `features` an observation; `steps` the decisions that the
JVM takes by itself in one call; `weights` a network's parameters.
"""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from offramp.records import Recorded
from offramp.state import Array, Block, Column, Ended


class AppStatus(IntEnum):
    COMPLETED = 0
    NO_LINK = 1
    """A link was saturated, or no WLAN was in range."""
    VM_FULL = 2
    HANDOVER = 3
    UNFINISHED = 4
    """Still in flight when the simulation stopped."""


class AppState(Block):
    """The task that waits in each simulation that is not over."""

    over = Column("bool", "envs")
    time_s = Column("float64", "envs")
    step = Column("int32", "envs")
    """Decisions taken in this episode."""
    task = Column("int32", "envs rows")
    vehicle = Column("int32", "envs rows")
    application = Column("int32", "envs rows")
    length_gi = Column("float64", "envs rows")
    input_bits = Column("float64", "envs rows")
    output_bits = Column("float64", "envs rows")
    deadline_s = Column("float64", "envs rows")
    """0 where the application sets none."""
    luck = Column("float64", "envs rows")
    """Uniform in [0, 1), from the episode's seed."""
    obs = Column("float32", "envs rows features")

    @property
    def active(self) -> Array:
        """Which rows have a task: [envs, rows]."""
        return ~self.over[:, None]


class AppOutcomes(Ended):
    """Those of an application."""

    target = Column("int32", "outcomes")
    """The index of its target; -1 if a stock policy chose one that is not listed."""
    tier = Column("int32", "outcomes")
    """Where it ran; -1 unless it completed."""
    counted = Column("bool", "outcomes")
    """Whether `SimLogger` counts it. It leaves out the warm-up and what is unfinished."""
    service_s = Column("float64", "outcomes")
    """NaN unless it completed."""

    @property
    def reward(self) -> Array:
        """The QoE or, without one, 1 / (1 + service time); 0 for a task that did not complete."""
        earned = np.where(np.isnan(self.qoe), 1 / (1 + self.service_s), self.qoe)
        return np.where(self.completed, earned, 0)


class AppRecords(AppOutcomes, Recorded):
    """With what `SimLogger` keeps of each task: its sizes and, if it completed, its transfers.

    `wait_s`, `queue_s` and `compute_s` are not in the log, and are NaN.
    """


class AppOrders(Block):
    seed = Column("int64", "envs")
    target = Column("int32", "envs")
    weights = Column("float32", "weights")


class Trajectory(Block):
    """The first `count` steps are the last call's decisions, by a network or a watched policy."""

    count = Column("int32", "envs")
    obs = Column("float32", "envs steps features")
    action = Column("int32", "envs steps")
    log_prob = Column("float32", "envs steps")


BLOCKS: Mapping[str, type[Block]] = {
    "state": AppState,
    "outcomes": AppOutcomes,
    "orders": AppOrders,
    "trajectory": Trajectory,
}
