"""Copies of the arrays in the mapped file, which stay valid when Java writes the next step's."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from offramp.state import Array, Block, Listing

_FEW = 64
"""For lists up to this length, slicing the columns would take as long as copying them."""


class Snapshots:
    """Read-only copies of one block.

    Looking up many columns at once costs a third of looking up each when it is read. So a new
    snapshot comes with the columns that were read from the ones before it.
    """

    def __init__(self, block: Array) -> None:
        self._dtype, self._bytes = block.dtype, block.reshape(1).view(np.uint8).data
        # A column of no fixed length is empty in the file, and comes from elsewhere.
        self._fixed = {name for name in block.dtype.names or () if block[name].size}
        self.forget_reads()

    def forget_reads(self) -> None:
        self._latest: dict[str, Any] = {}
        self._attributes = 0
        self._names: Sequence[str] = ()
        self._look_up: Callable[[Any], Sequence[Array]] | None = None

    def take(self) -> Array:
        """A record with the block's columns as its fields."""
        return np.ndarray((), self._dtype, self._bytes.tobytes())

    def prefetch(self, block: Block, record: Array) -> None:
        """Gives a block that was just made from `record` the columns that it is likely to need."""
        if len(self._latest) != self._attributes:
            self._names = [name for name in self._latest if name in self._fixed]
            self._look_up = itemgetter(*self._names) if len(self._names) > 1 else None
        attributes = self._latest = vars(block)
        if self._look_up:
            attributes.update(zip(self._names, self._look_up(record)))  # noqa: B905
        self._attributes = len(attributes)


class Heads[Listed: Listing]:
    """Copies of the first entries of a listing."""

    def __init__(self, listing: Listed) -> None:
        self._kind = type(listing)
        self._columns = {name: listing.arrays[name] for name in listing.names}
        self._short: dict[int, dict[str, Array]] = {}
        self._none = self._copies(0)

    def _copies(self, count: int) -> dict[str, Array]:
        if (heads := self._short.get(count)) is None:
            heads = {name: column[:count] for name, column in self._columns.items()}
            if count <= _FEW:
                self._short[count] = heads
        return {name: head.copy() for name, head in heads.items()}

    def take(self, count: int) -> Listed:
        arrays = self._copies(count) if count else self._none.copy()
        listing = self._kind(arrays)
        vars(listing).update(arrays)
        return listing

    def take_pages(self, count: int, turn_page: Callable[[], object]) -> Listed:
        """More entries than the listing holds. `turn_page` fills it with the next ones."""
        arrays = {
            name: np.empty((count, *column.shape[1:]), column.dtype)
            for name, column in self._columns.items()
        }
        room = len(next(iter(self._columns.values())))
        for first in range(0, count, room):
            if first:
                turn_page()
            for name, column in self._columns.items():
                arrays[name][first : first + room] = column[: count - first]
        return self._kind(arrays)
