"""The folder of a run that has not finished: finding it again, and holding it."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from rich.console import Console

from offramp.errors import SettingError, StorageError
from offramp.runtime.forks import ending_forks
from offramp.runtime.storage import PARTIAL, write_whole, writing
from offramp_experiments.analysis.results import MANIFEST, UNFINISHED, slug
from offramp_experiments.folder.store import Store
from offramp_experiments.study.fingerprint import Fingerprint, what_changed

_DISCARDED, _LOCK = ".discarded", ".lock"
_FINGERPRINT = f"{UNFINISHED}/fingerprint.json"
_RESULTS = Path("results")


class Workspace:
    """Whatever is written goes into an `attempt` first, and from there to its place in one step."""

    def __init__(self, path: Path, store: Store) -> None:
        self.path, self.store = path, store
        inside = path.absolute() / UNFINISHED
        for left in inside.glob("attempts-*"):
            shutil.rmtree(left, ignore_errors=True)
        for folder in (path, inside, store.path):
            for left in folder.glob(f".*{PARTIAL}"):
                left.unlink(missing_ok=True)
        with writing(store.path):
            store.path.mkdir(exist_ok=True)
            self._attempts = Path(tempfile.mkdtemp(prefix="attempts-", dir=inside))

    def attempt(self, name: str) -> Path:
        """It does not exist yet."""
        return self._attempts / name


def is_unfinished(path: Path) -> bool:
    return (path / _FINGERPRINT).is_file()


def _tidy(path: Path) -> None:
    """Removes what a finished run no longer needs."""
    if not is_unfinished(path):
        shutil.rmtree(path / _DISCARDED, ignore_errors=True)
        (path / _LOCK).unlink(missing_ok=True)


def begun_as(path: Path) -> Fingerprint:
    try:
        return json.loads((path / _FINGERPRINT).read_bytes())
    except ValueError as error:
        raise StorageError(f"{path / _FINGERPRINT} is damaged: {error}") from None


def require_empty(path: Path) -> None:
    if path.exists() and (
        not path.is_dir() or {one.name for one in path.iterdir()} - {UNFINISHED, _LOCK}
    ):
        raise SettingError(
            f"{path} already exists, and offramp overwrites nothing. Choose another --out."
        )


def _only_the_same(path: Path, fingerprint: Fingerprint) -> Store:
    """Admits a run to a new folder, or to one where this very run was stopped."""
    if not is_unfinished(path):
        require_empty(path)
    elif changes := what_changed(begun_as(path), fingerprint):
        raise SettingError(
            f"{path} already exists, with the results of another run. Changed since: {changes}. "
            "Undo that, or choose another --out."
        )
    return Store(path / UNFINISHED / "cells")


def _under_results(name: str, fingerprint: Fingerprint, console: Console) -> Path:
    """The latest unfinished folder of this very run, or else a new one."""
    others = []
    for path in sorted(_RESULTS.glob("*"), reverse=True):
        with suppress(OSError, StorageError):
            if begun_as(path) == fingerprint:
                return path
            if re.fullmatch(rf"{re.escape(slug(name))}-\d{{8}}-[\d-]+", path.name):
                others.append(
                    f"Not resuming {path}, since the run has changed. Name it as --out to see how."
                )
    if others:
        console.print(others[0])
    stem = f"{slug(name)}-{datetime.now():%Y%m%d-%H%M%S}"
    with writing(_RESULTS):
        _RESULTS.mkdir(exist_ok=True)
        for attempt in count(1):
            path = _RESULTS / (stem if attempt == 1 else f"{stem}-{attempt}")
            with suppress(FileExistsError):
                path.mkdir()
                break
    return path


@contextmanager
def claimed(
    out: Path | None,
    name: str,
    fingerprint: Fingerprint,
    console: Console,
    admit: Callable[[Path, Fingerprint], Store] = _only_the_same,
) -> Iterator[Workspace]:
    """The run's folder, for this process alone. It is finished if the block ends well.

    `admit` refuses a folder that the run may not write, and else opens its store of cells.
    """
    path = out or _under_results(name, fingerprint, console)
    if not ((path / MANIFEST).is_file() or is_unfinished(path)):
        require_empty(path)
    with ExitStack() as held:
        with writing(path):
            path.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(path / _LOCK, timeout=0))
            except Timeout:
                raise StorageError(
                    f"Another run is writing {path}. Wait for it, or choose another --out."
                ) from None
        held.callback(_tidy, path)
        store = admit(path, fingerprint)
        if is_unfinished(path):
            console.print(f"Resuming {path}.")
        with writing(path):
            (path / UNFINISHED).mkdir(exist_ok=True)
        write_whole(path / _FINGERPRINT, json.dumps(fingerprint).encode())
        workspace = Workspace(path, store)
        try:
            with ending_forks():
                yield workspace
        except BaseException as error:
            if not isinstance(error, SettingError):
                console.print(f"Stopped. Repeat the command to resume from what {path} holds.")
            raise
        shutil.rmtree(path / _DISCARDED, ignore_errors=True)
        (path / UNFINISHED).rename(path / _DISCARDED)
