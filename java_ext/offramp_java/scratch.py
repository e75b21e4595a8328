"""Folders that are locked while they are in use, so that those of a killed process can be found.

The system drops a lock when its process ends, however it ends.
"""

import os
import platform
import shutil
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

_ENDING = f".{zlib.crc32(os.fsencode(platform.node())):08x}"
"""Names the machine: others may share the temporary folder, but not see its locks."""


def _locked(folder: Path, *, wait: bool) -> int:
    """A descriptor that holds the folder's lock until it is closed."""
    import fcntl  # Without it, `offramp doctor` must still say that it needs a POSIX system.

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _remove(folder: Path, lock: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.close(lock)


def remove_abandoned() -> None:
    """Removes what ended processes of offramp have left in the system's temporary folder."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"offramp-*{_ENDING}"):
            with suppress(OSError):
                _remove(folder, _locked(folder, wait=False))


_remove_abandoned_once = cache(remove_abandoned)


def new_folder(prefix: str, inside: Path | None) -> tuple[Path, Callable[[], None]]:
    """An empty folder, and the function that removes it, which must be called once at most."""
    _remove_abandoned_once()
    while True:
        folder = Path(tempfile.mkdtemp(_ENDING, prefix, inside)).resolve()
        try:
            lock = _locked(folder, wait=True)
        except FileNotFoundError:  # Another process took it for abandoned, before it was locked.
            continue
        except OSError:  # This file system has no locks, so nobody takes it for abandoned.
            lock = os.open(folder, os.O_RDONLY)
        if folder.exists():
            break
        os.close(lock)
    return folder, lambda: _remove(folder, lock)
