"""Where the traffic is, and how RSUs cover it."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from offramp.errors import SettingError
from offramp.scenario.road import Circle
from offramp.state import Array
from offramp.traces.trace import Trace

FAR_M = 2000
"""RSUs whose circles all stay this far from the traffic are in other coordinates."""
_CELLS_PER_RADIUS = 4
_ONCE_MORE = 0.01
"""What traffic is worth to a further RSU, each time that one covers it."""
_MOST_CHECKED = 20_000


def _dwell_s(trace: Trace) -> Array:
    """The time on the road that each sample stands for. A lone sample counts a little."""
    half_s = np.diff(trace.time_s) * trace.continues[:-1] / 2
    return np.append(half_s, 0) + np.append(0, half_s) + 1e-6


def _busy_places(trace: Trace, cell_m: float) -> tuple[Array, Array]:
    """The middle [cells, 2] of the traffic in each visited cell, and its time there."""
    cell, dwell_s = np.unique(trace.cells(cell_m), return_inverse=True)[1], _dwell_s(trace)
    total_s = np.bincount(cell, dwell_s)
    places_m = [np.bincount(cell, dwell_s * axis) / total_s for axis in (trace.x_m, trace.y_m)]
    return np.stack(places_m, axis=1), total_s


def placed(trace: Trace, count: int, radius_m: float) -> Array:
    """[count, 2]: each RSU in turn goes where it covers the most time that is not covered yet."""
    from scipy.spatial import KDTree

    places_m, worth = _busy_places(trace, radius_m / _CELLS_PER_RADIUS)
    if count > len(worth):
        raise SettingError(
            f"road.sites is {count}, but the traffic has room for {len(worth)} RSUs of this radius."
        )
    tree = KDTree(places_m)
    near = tree.sparse_distance_matrix(tree, radius_m, output_type="coo_matrix").tocsr()
    near.data[:] = 1  # It holds each cell's distance of 0 from itself too.
    gain, chosen = near @ worth, []
    for _ in range(count):
        chosen.append(best := int(gain.argmax()))
        covered = near[best].indices
        gain -= near[covered].T @ (worth[covered] * (1 - _ONCE_MORE))
        worth[covered] *= _ONCE_MORE
        gain[best] = -np.inf
    return places_m[chosen].round(1)


def covered_share(circles: Sequence[Circle], trace: Trace) -> float:
    """Of the time that vehicles are on the road."""
    from scipy.spatial import KDTree

    places_m, total_s = _busy_places(trace, min(one.radius_m for one in circles) / 20)
    table, covered = np.array(circles), np.zeros(len(total_s), bool)
    for cells in KDTree(places_m).query_ball_point(table[:, :2], table[:, 2]):
        covered[cells] = True
    return float(total_s[covered].sum() / total_s.sum())


def _nearest_m(circle: Circle, trace: Trace, samples: Array) -> float:
    """From the circle's edge to the steps that start at these samples. Negative if inside."""
    ends = samples + (trace.leaves_s[samples] > trace.time_s[samples])
    start, end = (trace.x_m[at] + 1j * trace.y_m[at] for at in (samples, ends))
    to_rsu, step = complex(circle.x_m, circle.y_m) - start, end - start
    along = ((to_rsu * step.conj()).real / np.maximum(np.abs(step) ** 2, 1e-12)).clip(0, 1)
    return float(np.abs(to_rsu - along * step).min()) - circle.radius_m


def require_traffic_near(circles: Sequence[Circle], trace: Trace, path: Path) -> None:
    """Refuses RSUs that are all far from the traffic, and warns if they are only near."""
    count, least_m = len(trace.time_s), np.inf
    samples = np.arange(0, count, 1 + count // _MOST_CHECKED)
    for circle in circles:
        if (least_m := min(least_m, _nearest_m(circle, trace, samples))) <= 0:
            return
    where = "x from {0:g} to {2:g} m and y from {1:g} to {3:g} m".format(*trace.bounds_m)
    if least_m > FAR_M:
        raise SettingError(
            f"Every RSU in road.sites is at least {least_m / 1000:,.1f} km from the traffic in "
            f"{path}, which has {where}. Are they in other coordinates, or are two axes swapped?"
        )
    warnings.warn(f"No RSU in road.sites covers {path}, which has {where}.", stacklevel=1)
