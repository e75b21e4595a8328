"""The result folder: what it holds, and how its tables are written and read."""

import json
import platform
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from pyarrow import parquet  # type: ignore[import-untyped]

from offramp import SettingError
from offramp.hosts import Host
from offramp_experiments.statistics import paired, summarise

if TYPE_CHECKING:
    from offramp_experiments.study import Cell, Study

FORMAT = 1
MANIFEST = "study.json"
Tables = dict[str, pd.DataFrame]
_TEXT_COLUMNS = ["experiment", "scenario", "host", "agent", "setting", "baseline", "note"]
_TEXT_COLUMNS += ["kind", "fact", "key", "text", "source"]
_FORMULA = r"^([=+\-@\t\r'])"
"""Text that a spreadsheet would evaluate gets an apostrophe in front."""


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", text).strip("-.")[:100] or "unnamed"


def check_free(path: Path | None) -> None:
    if path is not None and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise SettingError(
            f"{path} already exists, and offramp overwrites nothing. Choose another --out."
        )


def new_folder(path: Path | None, name: str) -> Path:
    """`path` if it is new or empty; with no path, a new folder under results/."""
    check_free(path)
    if path is not None:
        path.mkdir(parents=True, exist_ok=True)
        return path
    Path("results").mkdir(exist_ok=True)
    stem = f"results/{slug(name)}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in count(1):
        path = Path(stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            path.mkdir()
        except FileExistsError:
            continue
        return path
    raise AssertionError


def write_csv(table: pd.DataFrame, path: Path) -> None:
    texts = {
        name: table[name].fillna("").astype(str).str.replace(_FORMULA, r"'\1", regex=True)
        for name in _TEXT_COLUMNS
        if name in table
    }
    table.assign(**texts).to_csv(path, index=False, lineterminator="\n")


@dataclass(frozen=True)
class ResultFolder:
    path: Path

    check_free = staticmethod(check_free)

    @classmethod
    def create(
        cls,
        path: Path | None,
        study: "Study",
        cells: Sequence["Cell"],
        host: Host,
        train_host: Host,
    ) -> "ResultFolder":
        scenarios = {(cell.experiment, cell.setting): cell.scenario for cell in cells}
        libraries = ("offramp", "numpy", "torch", "py4j", "pandas")
        manifest = {
            "format": FORMAT,
            "study": study.model_dump(mode="json"),
            "host": str(host),
            "train_host": str(train_host),
            "versions": {"python": platform.python_version()}
            | {name: version(name) for name in libraries},
            "scenarios": [
                {
                    "experiment": experiment,
                    "setting": setting,
                    "values": values.model_dump(mode="json"),
                }
                for (experiment, setting), values in scenarios.items()
            ],
        }
        folder = cls(new_folder(path, study.name))
        with (folder.path / MANIFEST).open("x", encoding="utf-8") as file:
            json.dump(manifest, file, indent=1)
        return folder

    def manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads((self.path / MANIFEST).read_bytes())
        except (OSError, ValueError) as error:
            raise SettingError(f"{self.path} is not a result folder: {error}") from None
        if manifest.get("format") != FORMAT:
            raise SettingError(
                f"{self.path} has format {manifest.get('format')}; this offramp reads {FORMAT}."
            )
        return manifest

    def subfolder(self, name: str) -> Path:
        (self.path / name).mkdir(parents=True, exist_ok=True)
        return self.path / name

    def checkpoint(self, name: str) -> Path:
        return self.subfolder(f"checkpoints/{name}")

    def labelled(self, number: int, tables: Tables, labels: Mapping[str, Any]) -> Tables:
        """A cell's tables with its labels in front. Its tasks go to disk, to spare memory."""
        tables = {
            name: table.assign(**labels)[[*labels, *table.columns]]
            for name, table in tables.items()
            if len(table) or name == "tasks"
        }
        if "tasks" in tables:
            tables.pop("tasks").to_parquet(self.subfolder("tasks") / f"{number:06}", index=False)
        return tables

    def write(self, results: Sequence[Tables]) -> None:
        tables = {
            name: pd.concat([one[name] for one in results if name in one], ignore_index=True)
            for name in dict.fromkeys(name for one in results for name in one)
        }
        tables |= {"summary": summarise(tables["episodes"]), "paired": paired(tables["episodes"])}
        for name, table in tables.items():
            if len(table):
                write_csv(table, self.path / f"{name}.csv")
        if parts := sorted(self.path.glob("tasks/*")):
            schema = max(parts, key=lambda part: parquet.read_metadata(part).num_rows)
            with parquet.ParquetWriter(
                self.path / "tasks.parquet", parquet.read_schema(schema)
            ) as writer:
                for part in parts:
                    writer.write_table(parquet.read_table(part).cast(writer.schema))
            shutil.rmtree(self.path / "tasks")

    def table(self, name: str) -> pd.DataFrame:
        """Empty, but for a column of experiments, if the study made no such table."""
        path = self.path / f"{name}.csv"
        if not path.is_file():
            if name == "summary":
                raise SettingError(f"{self.path} has no summary.csv; its study did not finish.")
            return pd.DataFrame({"experiment": []})
        try:
            table = pd.read_csv(path, dtype=str, keep_default_na=False)
            for column in table.columns:
                if column in _TEXT_COLUMNS:
                    table[column] = table[column].str.removeprefix("'")
                else:
                    table[column] = table[column].replace("", "nan").astype(float)
        except ValueError as error:
            raise SettingError(f"{path} is no longer as offramp wrote it: {error}") from None
        return table
