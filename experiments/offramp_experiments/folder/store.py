"""The cells that a folder keeps. Each is stored once, in one step, and is never changed."""

import json
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
from pyarrow import feather

from offramp.runtime.storage import publish, writing
from offramp_experiments.folder.cell_checksums import (
    damaged,
    require_undamaged,
    write_checksums,
)

CHECKPOINT, TASKS = "checkpoint", "tasks.parquet"
"""Their names in a stored cell."""
_RECORD, _FINGERPRINT = "cell.json", "fingerprint.json"
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Record:
    """What a stored cell holds."""

    key: str
    """The digest of its fingerprint."""
    training: str = ""
    """The key of its training alone, if it holds that training's checkpoint and curve."""
    reloads: bool = False
    """Whether that checkpoint gives the trained agent again."""
    tasks: bool = False
    columns: list[str] = field(default_factory=list)
    """Of its episodes, without the metrics."""
    metrics: dict[str, str] = field(default_factory=dict)
    """For each metric's digest, whether its values are per `task` or per `episode`."""
    failures: dict[str, str] = field(default_factory=dict)
    """For each metric's digest, what went wrong."""


def write_cell(
    folder: Path, tables: Tables, record: Record, fingerprint: Mapping[str, Any]
) -> None:
    """Tables go into Arrow files, which keep every bit and are quick to read in thousands.

    It completes the cell: any checkpoint and tasks must be in the folder already.
    """
    with writing(folder):
        folder.mkdir(exist_ok=True)
        for name, table in tables.items():
            if len(table):
                columns = {
                    key: pyarrow.array(own.values, from_pandas=True) for key, own in table.items()
                }
                feather.write_feather(pyarrow.table(columns), folder / f"{name}.arrow")
        (folder / _RECORD).write_text(json.dumps(asdict(record)))
        (folder / _FINGERPRINT).write_text(json.dumps(fingerprint))
        write_checksums(folder)


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError) as error:
        raise damaged(folder, error) from None


@dataclass(frozen=True)
class StoredCell:
    folder: Path
    record: Record

    @classmethod
    def at(cls, folder: Path) -> StoredCell:
        with _reading(folder):
            return cls(folder, Record(**json.loads((folder / _RECORD).read_bytes())))

    def fingerprint(self) -> dict[str, Any]:
        with _reading(self.folder):
            return json.loads((self.folder / _FINGERPRINT).read_bytes())

    def has(self, table: str) -> bool:
        return (self.folder / f"{table}.arrow").is_file()

    def table(self, name: str) -> pyarrow.Table:
        with _reading(self.folder):
            content = (self.folder / f"{name}.arrow").read_bytes()
            return feather.read_table(pyarrow.BufferReader(content), use_threads=False)

    def checkpoint(self) -> Path:
        require_undamaged(self.folder)
        return self.folder / CHECKPOINT

    def copy_checkpoint(self, target: Path) -> None:
        source = self.checkpoint()
        with writing(target):
            target.mkdir(parents=True, exist_ok=True)
            for one in sorted(source.rglob("*")):
                if one.is_dir():
                    (target / one.relative_to(source)).mkdir(exist_ok=True)
                else:
                    shutil.copyfile(one, target / one.relative_to(source))


class Store:
    """A cell that is played again, for its tasks or a further metric, is stored beside itself."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.named: dict[str, StoredCell] = {}
        self._versions: dict[str, list[StoredCell]] = {}
        self._trainings: dict[str, StoredCell] = {}
        names = (one.name.partition("-") for one in self.path.glob("[0-9a-f]*-*") if one.is_dir())
        for key, _, number in sorted(names, key=lambda parts: parts[2].zfill(9)):
            self._note(StoredCell.at(self.path / f"{key}-{number}"))

    def _note(self, cell: StoredCell) -> None:
        self.named[cell.folder.name] = cell
        self._versions.setdefault(cell.record.key, []).append(cell)
        if cell.record.training:
            self._trainings.setdefault(cell.record.training, cell)

    def versions(self, key: str) -> list[StoredCell]:
        """The oldest first."""
        return self._versions.get(key, [])

    def find(self, key: str, metrics: Collection[str], tasks: bool) -> StoredCell | None:
        """The latest that has all that is asked for."""
        fitting = (
            one
            for one in reversed(self.versions(key))
            if one.record.metrics.keys() >= set(metrics) and one.record.tasks >= tasks
        )
        return next(fitting, None)

    def training(self, key: str) -> StoredCell | None:
        return self._trainings.get(key)

    def snapshot(self, training: str) -> Path:
        return self.path / f"snapshot-{training}.safetensors"

    def add(self, attempt: Path) -> StoredCell:
        record = StoredCell.at(attempt).record
        number = 1
        while (folder := self.path / f"{record.key}-{number}").exists():
            number += 1
        publish(attempt, folder)
        self.snapshot(record.training).unlink(missing_ok=True)
        self._note(cell := StoredCell(folder, record))
        return cell
