"""A trace as the simulation replays it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from offramp.state import Array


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
    origin: tuple[float, float] | None
    """The longitude and latitude of x = y = 0, if the file is in degrees."""
    facts: Mapping[str, str]
    """What was understood of the file."""
    dropped: Mapping[str, int]
    """How many rows were left out, by the reason."""
    gaps: Mapping[str, int]
    """How often a vehicle is off the road between two of its samples, by the reason."""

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

    @property
    def continues(self) -> Array:
        """Whether the vehicle stays on the road from each sample to the next."""
        return self.leaves_s > self.time_s

    @cached_property
    def stays(self) -> tuple[Array, Array, Array]:
        """The vehicle, the start and the end of each stay on the road, in the samples' order."""
        starts = np.flatnonzero(np.append(True, ~self.continues[:-1]))
        vehicle = np.searchsorted(self.first, starts, "right") - 1
        return vehicle, self.time_s[starts], self.leaves_s[starts]

    def cells(self, cell_m: float) -> Array:
        """The number of each sample's cell, in a square grid."""
        left_m, bottom_m, _, top_m = self.bounds_m
        column, row = (
            np.floor((self.x_m - left_m) / cell_m),
            np.floor((self.y_m - bottom_m) / cell_m),
        )
        return column * ((top_m - bottom_m) // cell_m + 2) + row

    def streets_m(self, across: int) -> Array:
        """[points, 2]: a sample from each visited cell of a grid with this many cells across."""
        left_m, bottom_m, right_m, top_m = self.bounds_m
        cells = self.cells(max(right_m - left_m, top_m - bottom_m, 1) / across)
        _, kept = np.unique(cells, return_index=True)
        return np.stack([self.x_m[kept], self.y_m[kept]], axis=1)
