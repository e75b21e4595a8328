"""Keeps folders of compiled classes, each with a checksum that shows any damage."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from offramp_java.owned import TemporaryFolder

_CHECKSUM = "classes.sha256"
_PATIENCE_S = 120
_uncached: list[TemporaryFolder] = []
"""Holds the classes that the cache could not take, until this process ends."""


def checksum(folder: Path) -> bytes:
    """Of the names and the contents of all class files in a folder that can be read."""
    files = (
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
        if name.endswith(".class")
    )
    digest = hashlib.sha256()
    for file in sorted(filter(os.path.isfile, files)):
        with suppress(OSError), open(file, "rb") as opened:
            digest.update(os.fsencode(file.removeprefix(str(folder))) + b"\0" + opened.read())
    return digest.hexdigest().encode()


def _is_whole(classes: Path) -> bool:
    try:
        return (classes / _CHECKSUM).read_bytes() == checksum(classes)
    except OSError:
        return False


def _cache_folder() -> Path:
    try:
        return user_cache_path("offramp")
    except RuntimeError:  # The user has no home, so this is one more cache that cannot be made.
        return Path(os.devnull)


def _find(name: str, cache: Path) -> Path | None:
    places = cache, *(folder.path for folder in _uncached)
    return next(filter(_is_whole, (place / name for place in places)), None)


def _store(classes: Path, target: Path) -> None:
    """Whatever lies at `target` makes room, unless it is whole: a JVM may be reading that."""
    with TemporaryFolder("storing-", target.parent) as beside:
        shutil.copytree(classes, beside / "new")
        if not _is_whole(target):
            with suppress(FileNotFoundError):
                target.rename(beside / "damaged")
            (beside / "new").rename(target)


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The folder of classes with this name. If it is absent or damaged, `build` writes it anew."""
    cache = _cache_folder()
    if found := _find(name, cache):
        return found
    with ExitStack() as held:
        with suppress(OSError):  # The lock only saves others from building the same meanwhile.
            cache.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(cache / "javac.lock", timeout=_PATIENCE_S))
        if found := _find(name, cache):
            return found
        folder = TemporaryFolder("offramp-classes-")
        with ExitStack() as unless_kept:
            classes = unless_kept.enter_context(folder) / name
            build(classes)
            (classes / _CHECKSUM).write_bytes(checksum(classes))
            with suppress(OSError):
                _store(classes, cache / name)
                return cache / name
            unless_kept.pop_all()
        _uncached.append(folder)
        return classes
