"""How evenly an episode's delay is spread over its tasks and its vehicles."""

import numpy as np

from offramp.state import Array
from offramp.tally import EVERY, Tally


def percentile_by_episode(tally: Tally, share: float) -> Array:
    """[episodes]: the quantile of the completed tasks' service times; NaN where there are none."""
    counts = tally.count(tally.completed)
    ends, times_s = np.cumsum(counts), tally.service_s[tally.completed]  # They are in order.
    own = np.flatnonzero(counts)
    for episode in own:
        times_s[ends[episode] - counts[episode] : ends[episode]].sort()
    first, rank = ends[own] - counts[own], share * (counts[own] - 1)
    below, above = (times_s[first + rounded(rank).astype(int)] for rounded in (np.floor, np.ceil))
    found = np.full(tally.episodes, np.nan)
    found[own] = below + (above - below) * (rank % 1)
    return found


def jain_over_vehicles(tally: Tally, values: Array, among: Array | slice = EVERY) -> Array:
    """[episodes]: (sum x)^2 / (n sum x^2), where x is the mean of each vehicle with such tasks."""
    env, vehicle = tally.ended.env[among].astype(np.int64), tally.ended.vehicle[among]
    fleet = int(vehicle.max(initial=0)) + 1
    first = int(env.min(initial=tally.episodes))
    owner = (env - first) * fleet + vehicle
    tasks = np.bincount(owner)
    present = np.flatnonzero(tasks)
    mean = np.bincount(owner, values[among])[present] / tasks[present]
    count, total, squares = (
        np.bincount(first + present // fleet, weights, tally.episodes)
        for weights in (None, mean, mean**2)
    )
    with np.errstate(invalid="ignore"):
        index = np.minimum(total**2 / (count * squares), 1)
    return np.where((count > 0) & (squares == 0), 1, index)
