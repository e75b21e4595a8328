"""Cleaning up that only the process which made a thing does, and never a forked child of it."""

import os
import weakref
from collections.abc import Callable
from pathlib import Path

from offramp_java.scratch import new_folder


def only_in_this_process(clean_up: Callable[[], object]) -> Callable[[], None]:
    """Gives a function that calls `clean_up` here, and does nothing in a forked child."""
    owner = os.getpid()

    def if_owner() -> None:
        if os.getpid() == owner:
            clean_up()

    return if_owner


class TemporaryFolder:
    """Like `tempfile.TemporaryDirectory`, but a forked child never removes it.

    It goes at `cleanup()`, at the end of a `with` block, with this object, or when Python ends.
    If the process is killed, the next one that makes such a folder removes it.
    """

    def __init__(self, prefix: str = "offramp-", inside: Path | None = None) -> None:
        self.path, remove = new_folder(prefix, inside)
        self.cleanup = weakref.finalize(self, only_in_this_process(remove))

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *exception: object) -> None:
        self.cleanup()
