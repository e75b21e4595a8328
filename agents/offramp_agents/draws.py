"""Many random numbers from a task's one, so that no batch or host changes what an agent draws."""

import numpy as np

from offramp.compiled import compiled
from offramp.state import Array

_STEPS = 2.0**53


@compiled
def uniforms(luck: Array, count: int) -> Array:
    """Makes several repeatable random numbers for each task.

    Args:
        luck: `state.luck` [envs, rows]. Each value seeds a SplitMix64 sequence.
        count: How many numbers each task gets.

    Returns:
        Numbers in [0, 1): [envs, rows, count].
    """
    envs, rows = luck.shape
    drawn = np.empty((envs, rows, count))
    for env in range(envs):
        for row in range(rows):
            seed = np.uint64(luck[env, row] * _STEPS)
            for index in range(count):
                seed += np.uint64(0x9E3779B97F4A7C15)
                bits = (seed ^ (seed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                drawn[env, row, index] = (
                    (bits ^ (bits >> np.uint64(31))) >> np.uint64(11)
                ) / _STEPS
    return drawn
