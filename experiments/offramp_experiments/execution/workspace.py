"""The folder of a run that has not finished: finding it again, holding it, and storing cells."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from rich.console import Console

from offramp.errors import SettingError, StorageError
from offramp.runtime.forks import ending_forks
from offramp.runtime.storage import PARTIAL, publish, write_whole, writing
from offramp_experiments.analysis.results import slug
from offramp_experiments.study.fingerprint import Fingerprint, require_same, what_changed

_UNFINISHED, _DISCARDED, _LOCK = ".unfinished", ".discarded", ".lock"
_FINGERPRINT = f"{_UNFINISHED}/fingerprint.json"
_RESULTS = Path("results")


class Workspace:
    """A cell is written into `attempt`, and `store` moves it to `stored` in one step."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._inside = path.absolute() / _UNFINISHED
        for left in self._inside.glob("attempts-*"):
            shutil.rmtree(left, ignore_errors=True)
        for left in (*path.glob(f".*{PARTIAL}"), *self._inside.glob(f".*{PARTIAL}")):
            left.unlink(missing_ok=True)
        self._attempts = Path(tempfile.mkdtemp(prefix="attempts-", dir=self._inside))

    def attempt(self, number: int) -> Path:
        return self._attempts / str(number)

    def snapshot(self, number: int) -> Path:
        return self._inside / f"snapshot-{number}.safetensors"

    def stored(self, number: int) -> Path:
        return self._inside / f"cell-{number}"

    def store(self, number: int) -> None:
        publish(self.attempt(number), self.stored(number))
        self.snapshot(number).unlink(missing_ok=True)


def is_unfinished(path: Path) -> bool:
    return (path / _FINGERPRINT).is_file()


def tidy(path: Path) -> None:
    """Removes what a finished run no longer needs."""
    shutil.rmtree(path / _DISCARDED, ignore_errors=True)
    (path / _LOCK).unlink(missing_ok=True)


def _begun_as(path: Path) -> Fingerprint:
    try:
        return json.loads((path / _FINGERPRINT).read_bytes())
    except ValueError as error:
        raise StorageError(f"{path / _FINGERPRINT} is damaged: {error}") from None


def _check(path: Path, fingerprint: Fingerprint) -> None:
    if is_unfinished(path):
        require_same(path, _begun_as(path), fingerprint)
    elif path.exists() and (
        not path.is_dir() or {one.name for one in path.iterdir()} - {_UNFINISHED, _LOCK}
    ):
        raise SettingError(
            f"{path} already exists, and offramp overwrites nothing. Choose another --out."
        )


def _under_results(name: str, fingerprint: Fingerprint, console: Console) -> Path:
    """The latest unfinished folder of this very run, or else a new one."""
    others = []
    for path in sorted(_RESULTS.glob("*"), reverse=True):
        with suppress(OSError, StorageError):
            if not (changes := what_changed(_begun_as(path), fingerprint)):
                return path
            if re.fullmatch(rf"{re.escape(slug(name))}-\d{{8}}-[\d-]+", path.name):
                others.append(f"Not resuming {path}. Changed since: {changes}.")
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
    out: Path | None, name: str, fingerprint: Fingerprint, console: Console
) -> Iterator[Workspace]:
    """The run's folder, for this process alone. It is finished if the block ends well."""
    path = out or _under_results(name, fingerprint, console)
    _check(path, fingerprint)
    with ExitStack() as held:
        with writing(path):
            path.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(path / _LOCK, timeout=0))
            except Timeout:
                raise StorageError(
                    f"Another run is writing {path}. Wait for it, or choose another --out."
                ) from None
            _check(path, fingerprint)
            if is_unfinished(path):
                console.print(f"Resuming {path}.")
            else:
                (path / _UNFINISHED).mkdir(exist_ok=True)
                write_whole(path / _FINGERPRINT, json.dumps(fingerprint).encode())
            workspace = Workspace(path)
        try:
            with ending_forks():
                yield workspace
        except BaseException:
            console.print(f"Stopped. Repeat the command to resume from what {path} holds.")
            raise
        (path / _UNFINISHED).rename(path / _DISCARDED)
    tidy(path)
