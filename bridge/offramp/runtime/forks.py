"""Keeps a child that users' code forks from going on with, or cleaning up, its parent's work."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn


@contextmanager
def ending_forks() -> Iterator[None]:
    """A child that is forked inside this block ends where the block does, however it leaves."""
    owner, error = os.getpid(), None
    try:
        yield
    except BaseException as raised:
        if os.getpid() == owner:
            raise
        error = raised
    if os.getpid() != owner:
        _end(error)


def _end(error: BaseException | None) -> NoReturn:
    """With the status and the message that Python would give, but none of its exit handlers."""
    status = 1
    try:
        code = error.code if isinstance(error, SystemExit) else error
        if code is None or isinstance(code, int):
            status = (code or 0) % 256
        elif code is error:
            traceback.print_exception(error)
        else:
            print(code, file=sys.stderr)
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
    finally:
        os._exit(status)
