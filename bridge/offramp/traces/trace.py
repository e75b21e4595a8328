"""Checks and sorts a trace's samples, and finds each vehicle's stays on the road."""

import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from offramp.errors import SettingError
from offramp.scenario.keys import Scenario
from offramp.scenario.quantities import MAX_COORDINATE_M
from offramp.scenario.road import Circle
from offramp.state import Array
from offramp.traces.files import read_samples
from offramp.traces.samples import Samples, TraceError

GAP_FACTOR = 1.5
_MAX_TIME_S = 1e10
_DEGREES_PER_S = 0.01
"""No vehicle moves this many degrees a second, and no traffic so few metres."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Samples by vehicle, in order of appearance, and then by time, which starts at 0."""

    first: Array
    """Each vehicle's first sample, and then the number of samples."""
    time_s: Array
    x_m: Array
    y_m: Array
    leaves_s: Array
    """The end of the stay on the road that the sample is part of."""

    @property
    def vehicles(self) -> int:
        return len(self.first) - 1

    @cached_property
    def duration_s(self) -> float:
        return float(self.time_s.max())

    @cached_property
    def bounds_m(self) -> tuple[float, ...]:
        """Left, bottom, right and top."""
        return tuple(float(end(axis)) for end in (np.min, np.max) for axis in (self.x_m, self.y_m))

    def streets_m(self, across: int) -> Array:
        """[points, 2]: a sample from each visited cell of a grid with this many cells across."""
        left_m, bottom_m, right_m, top_m = self.bounds_m
        cell_m = max(right_m - left_m, top_m - bottom_m, 1) / across
        cells = (self.x_m - left_m) // cell_m * (across + 1) + (self.y_m - bottom_m) // cell_m
        _, kept = np.unique(cells, return_index=True)
        return np.stack([self.x_m[kept], self.y_m[kept]], axis=1)


def _check_numbers(numbers: Array, lines: Array) -> None:
    limits = (_MAX_TIME_S, MAX_COORDINATE_M, MAX_COORDINATE_M)
    wrong = ~(np.abs(numbers) <= limits)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        key, unit = (("time", "seconds"), ("x", "metres"), ("y", "metres"))[column]
        cause = f"{key} is {numbers[row, column]:g}, not a number of {unit}"
        raise TraceError(f"{cause} within the limit of {limits[column]:,.0f}", lines[row])


def _ranks(names: list[str], vehicle: Array, time_s: Array) -> Array:
    """Each vehicle's place in the order of appearance, which the order of rows cannot change."""
    entry_s = np.full(len(names), np.inf)
    np.minimum.at(entry_s, vehicle, time_s)
    keys = list(zip(entry_s.tolist(), map(len, names), names, strict=True))
    return np.argsort(sorted(range(len(names)), key=keys.__getitem__)).astype(np.int32)


def _sorted(samples: Samples) -> tuple[Array, Array]:
    """Vehicles [samples] and numbers [samples, 3], without the rows that repeat another."""
    lines, read = np.asarray(samples.lines), np.asarray(samples.vehicles)
    numbers, names = np.asarray(samples.numbers).reshape(-1, 3), list(samples.names)
    _check_numbers(numbers, lines)
    vehicle = _ranks(names, read, numbers[:, 0])[read]
    order = np.lexsort((numbers[:, 0], vehicle))
    again = np.flatnonzero((np.diff(vehicle[order]) == 0) & (np.diff(numbers[order, 0]) == 0))
    for at in again[(numbers[order[again]] != numbers[order[again + 1]]).any(axis=1)][:1]:
        earlier, later = order[at : at + 2]
        cause = f"vehicle {names[read[later]]!r:.40} is somewhere else at the same time"
        raise TraceError(f"{cause} on line {lines[earlier]}", lines[later])
    order = np.delete(order, again)
    return vehicle[order], numbers[order]


def _stays_on(vehicle: Array, time_s: Array, gap_s: float | None) -> Array:
    """Whether the vehicle is on the road from each sample but the last to the next."""
    stays = np.diff(vehicle) == 0
    owner, step_s = vehicle[1:][stays], np.diff(time_s)[stays]
    if gap_s is None:
        counts = np.bincount(owner)
        middle = counts.cumsum() - counts + (counts - 1) // 2
        median_s = step_s[np.lexsort((step_s, owner))[middle[owner]]]
        stays[stays.copy()] = step_s <= GAP_FACTOR * median_s
    else:
        stays[stays.copy()] = step_s <= gap_s + 1e-6
    return stays


def _refuse_degrees(time_s: Array, x: Array, y: Array, stays: Array) -> None:
    smaller, larger = sorted((np.abs(x).max(), np.abs(y).max()))
    if smaller > 90 or larger > 180:
        return
    speed = np.hypot(np.diff(x), np.diff(y))[stays] / np.diff(time_s)[stays]
    moving = speed[speed > 0]
    if np.median(moving) < _DEGREES_PER_S if len(moving) else 0 < max(np.ptp(x), np.ptp(y)) < 1:
        raise TraceError(
            f"x and y look like degrees ({x[0]:g}, {y[0]:g}); project them to metres, or run "
            "SUMO without --fcd-output.geo"
        )


def _trace_from(samples: Samples, gap_s: float | None) -> Trace:
    if not samples.lines:
        raise TraceError("it holds no vehicle")
    vehicle, numbers = _sorted(samples)
    time_s, x_m, y_m = numbers.T
    time_s -= time_s.min()
    stays = _stays_on(vehicle, time_s, gap_s)
    _refuse_degrees(time_s, x_m, y_m, stays)
    ends = np.flatnonzero(np.append(~stays, True))
    leaves_s = np.repeat(time_s[ends], np.diff(ends, prepend=-1))
    first = np.append(0, np.bincount(vehicle).cumsum())
    return Trace(first, time_s, x_m, y_m, leaves_s)


def load_trace(path: Path, gap_s: float | None = None) -> Trace:
    """A vehicle is off the road between samples more than `gap_s` apart."""
    try:
        return _trace_from(read_samples(path), gap_s)
    except TraceError as error:
        raise SettingError(f"{path}{error}.") from None


@lru_cache(maxsize=1)  # A study opens one batch after another on the same trace.
def _remembered(path: Path, gap_s: float | None, version: tuple[int, int]) -> Trace:
    return load_trace(path, gap_s)


def _reaches_bounds(circles: list[Circle], trace: Trace) -> bool:
    table = np.array(circles)
    outside_m = table[:, :2] - table[:, :2].clip(trace.bounds_m[:2], trace.bounds_m[2:])
    return bool((np.hypot(*outside_m.T) <= table[:, 2]).any())


def trace_of(scenario: Scenario) -> Trace | None:
    """The scenario's trace, if it has one, once it is known to hold such an episode."""
    road, path = scenario.road, scenario.road.trace
    if path is None:
        return None
    if not path.is_file():
        raise SettingError(f"road.trace: there is no file {path}.")
    status = path.stat()
    trace = _remembered(path, road.trace_gap_s, (status.st_ctime_ns, status.st_size))
    moving = scenario.vehicles + scenario.service_vehicles - scenario.parked_vehicles
    if trace.vehicles < moving:
        raise SettingError(
            f"{path} has {trace.vehicles:,} vehicles, and the scenario needs {moving:,} that move; "
            "lower vehicles or service_vehicles."
        )
    last_slot_s = (road.trace_start_s or (0, 0))[1] + (scenario.slots - 1) * scenario.slot_s
    if last_slot_s > trace.duration_s + 1e-6:
        raise SettingError(
            f"{path} lasts {trace.duration_s:g} s, and the last slot would start at "
            f"{last_slot_s:g} s; lower slots{' or road.trace_start_s' * bool(road.trace_start_s)}."
        )
    if not _reaches_bounds(road.circles(), trace):
        where = "x from {0:g} to {2:g} m and y from {1:g} to {3:g} m".format(*trace.bounds_m)
        warnings.warn(f"No RSU in road.sites covers {path}, which has {where}.", stacklevel=1)
    return trace
