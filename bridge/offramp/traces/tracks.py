"""Samples in order of vehicle and time: which steps between them are driven, and a window of them.

A step leads from a sample to the next. An array of steps is one shorter than the samples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offramp.state import Array

GAP_FACTOR = 1.5
"""On a fixed clock, a step that is this many times the usual one has missed a sample."""
GPS_GAP_FACTOR, GPS_GAP_S = 3, 600
"""Irregular samples are joined up to the longer of these."""
_OFF_THE_CLOCK = 0.05
"""With this share of steps that are no multiple of the usual one, samples are irregular."""
_SURGE_MPS2, _NOISE_M = 5, 10
_BRIEF_S = 1e-3


class Tracks(NamedTuple):
    vehicle: Array
    time_s: Array
    x: Array
    y: Array

    def among(self, rows: Array) -> Tracks:
        """By a mask or by indices."""
        whole = rows.dtype == bool and rows.all()
        return self if whole else Tracks(*(column[rows] for column in self))

    @property
    def is_step(self) -> Array:
        """Whether the next sample is of the same vehicle."""
        return self.vehicle[1:] == self.vehicle[:-1]

    def speeds(self) -> Array:
        """Of each step. NaN from one vehicle to the next."""
        speeds, spare = np.diff(self.x), np.diff(self.y)  # Traces are large, so work in place.
        np.hypot(speeds, spare, out=speeds)
        np.subtract(self.time_s[1:], self.time_s[:-1], out=spare)
        spare[~self.is_step] = np.nan
        return np.divide(speeds, spare, out=speeds)


def ranks(names: Sequence[str], tracks: Tracks) -> Array:
    """Each vehicle's place in the order of appearance, which the order of rows cannot change."""
    entry_s = np.full(len(names), np.inf)
    np.minimum.at(entry_s, tracks.vehicle, tracks.time_s)
    keys = list(zip(entry_s.tolist(), map(len, names), names, strict=True))
    order = np.argsort(sorted(range(len(names)), key=keys.__getitem__))
    return order.astype(np.min_scalar_type(len(names)))  # NumPy sorts small types by radix.


def jumps(tracks: Tracks, top_mps: float, sampled: bool) -> Array:
    """The steps that are too fast or, if `sampled`, far faster than the one before and after."""
    speed_mps = tracks.speeds()
    found = speed_mps > top_mps
    if sampled:
        beside_mps = np.append(np.nan, speed_mps)[:-1]
        np.fmax(beside_mps[:-1], speed_mps[1:], out=beside_mps[:-1])
        surge_mps = np.subtract(speed_mps, beside_mps, out=beside_mps)
        at = np.flatnonzero(surge_mps > 2 * np.sqrt(_SURGE_MPS2 * _NOISE_M))  # The least bound.
        step_s = tracks.time_s[at + 1] - tracks.time_s[at]
        found[at] |= surge_mps[at] > _SURGE_MPS2 * step_s + _NOISE_M / step_s
    return found


def outliers(tracks: Tracks, jump: Array, at_ends: bool) -> Array:
    """The samples between two jumps or, with `at_ends`, also between one and a track's end."""
    jump = np.pad(jump, 1)
    cut = jump | np.pad(~tracks.is_step, 1, constant_values=True) if at_ends else jump
    return cut[:-1] & cut[1:] & (jump[:-1] | jump[1:])


def _usual_steps_s(owner: Array, step_s: Array) -> Array:
    """For each step, the median of its vehicle's."""
    counts = np.bincount(owner)
    middle = counts.cumsum() - counts + (counts - 1) // 2
    return step_s[np.lexsort((step_s, owner))[middle[owner]]]


def pauses(tracks: Tracks, gap_s: float | None, irregular: bool | None) -> tuple[Array, str]:
    """The steps that take too long, and the limit in words. With None, the steps tell."""
    found = tracks.is_step
    owner, step_s = tracks.vehicle[1:][found], np.diff(tracks.time_s)[found]
    if gap_s is not None:
        limit_s, words = np.array(gap_s + 1e-6), f"{gap_s:g} s"
    elif len(step_s) == 0 or np.ptp(step_s) < 1e-6:
        limit_s, words = np.array(np.inf), "the usual time"
    else:
        usual_s = _usual_steps_s(owner, step_s)
        if irregular is None:
            ticks = step_s / usual_s
            off = np.count_nonzero(np.abs(ticks - np.maximum(1, ticks.round())) > 0.05)
            irregular = bool(off > _OFF_THE_CLOCK * len(ticks))
        factor, least_s = (GPS_GAP_FACTOR, GPS_GAP_S) if irregular else (GAP_FACTOR, 0)
        limit_s = np.maximum(factor * usual_s, least_s)
        words = f"{least_s} s and " * bool(least_s) + f"{factor:g} times the vehicle's median step"
    found[found.copy()] = step_s > limit_s
    return found, words


def is_inside(tracks: Tracks, box: Sequence[float]) -> Array:
    left, bottom, right, top = box
    return (left <= tracks.x) & (tracks.x <= right) & (bottom <= tracks.y) & (tracks.y <= top)


def within(tracks: Tracks, driven: Array, box: Sequence[float]) -> tuple[Tracks, Array]:
    """The parts in a rectangle, and their driven steps. Crossings of its border become samples."""
    left, bottom, right, top = box
    inside = is_inside(tracks, box)
    legs = np.flatnonzero(driven & ~(inside[:-1] & inside[1:]))
    enters, leaves = np.zeros(len(legs)), np.ones(len(legs))
    for axis, sides in ((tracks.x, (left, right)), (tracks.y, (bottom, top))):
        moved = axis[legs + 1] - axis[legs]
        with np.errstate(divide="ignore", invalid="ignore"):
            one, other = ((side - axis[legs]) / moved for side in sides)
        enters = np.fmax(enters, np.minimum(one, other))
        leaves = np.fmin(leaves, np.maximum(one, other))
    crosses = (leaves - enters) * (tracks.time_s[legs + 1] - tracks.time_s[legs]) > _BRIEF_S
    entering, leaving = crosses & ~inside[legs], crosses & ~inside[legs + 1]
    goes_on = np.append(driven, False)
    goes_on[legs[~crosses]] = False
    kept = np.flatnonzero(inside)
    row = np.concatenate([kept, legs[entering], legs[leaving]])
    share = np.concatenate([np.zeros(len(kept)), enters[entering], leaves[leaving]])
    goes_on = np.concatenate([goes_on[kept], entering[entering], ~leaving[leaving]])
    order = np.lexsort((share, row))
    row, share = row[order], share[order]
    following = np.minimum(row + 1, len(inside) - 1)
    columns = (column[row] + share * (column[following] - column[row]) for column in tracks[1:])
    return Tracks(tracks.vehicle[row], *columns), goes_on[order][:-1]
