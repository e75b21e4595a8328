"""Writes files and folders so that each is either whole or absent, whatever stops the program."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from offramp.errors import StorageError
from offramp.runtime.forks import ending_forks

SNAPSHOT_EVERY_S = 60.0
"""How often a training stores its state, by default."""
PARTIAL = ".partial"
"""The ending of a file that is still being written."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Names the place in an error such as a full disk."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise StorageError(f"Could not write {path}: {cause}.") from None


def _flush(file: Path) -> None:
    with file.open("rb") as opened:
        os.fsync(opened.fileno())


def publish(source: Path, target: Path) -> None:
    """Renames a file or a folder, once all of it is on the disk."""
    with writing(target):
        for file in (source, *source.rglob("*")):
            if file.is_file():
                _flush(file)
        source.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` unless the block fails."""
    partial = path.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        with writing(path), ending_forks():
            yield partial
        publish(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)
