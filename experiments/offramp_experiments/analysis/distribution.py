"""The service times of any number of tasks in little room, so that cells can be put together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from offramp.state import Array

_BIN_WIDTH = np.log(1.001)
_SHORTEST_S = 1e-12
SHARES = np.concatenate([np.arange(0, 99) / 100, np.arange(990, 1001) / 1000])
"""At which a result folder gives each row's quantiles."""


@dataclass(frozen=True)
class Distribution:
    """Times that lie within 0.1% of each other are kept as their number and their mean."""

    count: Array
    mean_s: Array
    """Rising."""

    @classmethod
    def of(cls, times_s: Array, count: Array | None = None) -> Self:
        """Each time stands for `count` tasks, or else for one."""
        bins = (np.log(np.maximum(times_s, _SHORTEST_S) / _SHORTEST_S) / _BIN_WIDTH).astype(int)
        bins -= bins.min(initial=np.iinfo(int).max)
        counts = np.bincount(bins, count)
        sums = np.bincount(bins, times_s if count is None else times_s * count)
        return cls(counts[counts > 0].astype(np.int64), sums[counts > 0] / counts[counts > 0])

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        if len(several) == 1:
            return several[0]
        means, counts = zip(*((one.mean_s, one.count) for one in several), strict=True)
        return cls.of(np.concatenate(means), np.concatenate(counts))

    def quantiles(self, shares: Array) -> Array:
        """As `np.quantile` of all the times, within 0.1%. NaN if there are none."""
        if not len(self.count):
            return np.full(len(shares), np.nan)
        ends = np.cumsum(self.count)
        rank = shares * (ends[-1] - 1)
        below, above = (
            self.mean_s[np.searchsorted(ends, one, side="right")]
            for one in (np.floor(rank), np.ceil(rank))
        )
        return below + (above - below) * (rank % 1)
