"""Credit for a decision: how its own task fared, and how the tasks around it did."""

import numpy as np

from offramp.state import Array


def around(advantage: Array, group: Array, tick: Array, decay: float) -> Array:
    """For each task, the others' advantages in its group, times `decay` for every tick apart.

    Earlier tasks fade faster, because a decision cannot touch those that have ended.
    """
    ticks = int(tick.max()) + 1
    cell = tick * (int(group.max()) + 1) + group
    sums = np.bincount(cell, advantage, ticks * (int(group.max()) + 1)).reshape(ticks, -1)
    earlier, later = sums.copy(), sums.copy()
    for index in range(1, ticks):
        earlier[index] += decay**3 * earlier[index - 1]
        later[-1 - index] += decay * later[-index]
    return (earlier + later - sums).ravel()[cell] - advantage


def above_peers(reward: Array, peers: Array) -> Array:
    """Each reward minus the mean of those with the same number in `peers`."""
    return reward - (np.bincount(peers, reward) / np.maximum(np.bincount(peers), 1))[peers]


def crowding(used: Array, lost: Array, group: Array) -> Array:
    """What its group's tasks lost on average, charged to each task by the capacity it `used`."""
    return used * (lost - above_peers(lost, group))
