"""Asks for a step through the mapped file, which is quicker than a call while the JVM watches.

A request has a number, and Java runs each number once. So whenever no answer comes in time, the
same request can be made as a Py4J call. `Watcher.java` decides when a core is free for watching.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property

from offramp.runtime.cores import change_core
from offramp.state import Array, Block, Column

PATIENCE_NS = 400_000
"""How long the JVM watches after a step, and the longest step that it watches for. 0 is never."""
UNANSWERED = -1


class Word(IntEnum):
    """The places in `Doorbell.words`, as in `MappedBatch.java`."""

    WATCHED = 0
    """Not 0 while the JVM watches `REQUEST`."""
    REQUEST = 1
    TAKEN = 2
    """The latest request that the watcher has begun."""
    ANSWERED = 3
    RESULT = 4
    """That of the `ANSWERED` request, or `UNANSWERED` if it failed."""


class Doorbell(Block):
    words = Column("int64", "words")

    def __init__(self, arrays: Array, patience_ns: int) -> None:
        super().__init__(arrays)
        self._patience_ns = patience_ns
        self._watched = self.words[Word.WATCHED :].data

    @property
    def watched(self) -> bool:
        """Only a hint, since the watcher may leave at any moment."""
        return self._watched[0] != 0

    @cached_property
    def _ring(self) -> Callable[[Array, int, int], int]:
        from offramp.runtime.ringing import ring  # Where nobody watches, Numba is not needed.

        return ring

    def ring(self, request: int) -> int:
        """The request's result, or `UNANSWERED`. It waits for at most a few times the patience."""
        result = self._ring(self.words, request, self._patience_ns)
        if result == UNANSWERED and not self.watched:
            change_core()  # Linux may keep the watcher on this core for good, beside an idle one.
        return result
