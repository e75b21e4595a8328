"""The result folder: what it holds, and how its tables are written and read."""

import csv
import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
import pyarrow
from pyarrow import parquet

from offramp.errors import SettingError
from offramp.runtime.storage import replacing, write_whole, writing
from offramp_experiments.analysis.catalogue import Catalogue
from offramp_experiments.analysis.statistics import paired, summarise
from offramp_experiments.execution.cell_checksums import require_undamaged, write_checksums
from offramp_experiments.report.caveats import how_trained
from offramp_experiments.study.sweep import Sweep

if TYPE_CHECKING:
    from offramp_experiments.study.definition import Cell

FORMAT = 1
MANIFEST = "study.json"
CHECKPOINT = "checkpoint"
"""Its name in a stored cell."""
Tables = dict[str, pd.DataFrame]
_TEXT_COLUMNS = ["experiment", "scenario", "host", "agent", "setting", "baseline", "note"]
_TEXT_COLUMNS += [
    "kind",
    "fact",
    "key",
    "text",
    "source",
    "build",
    "workload",
    "training",
    "not_paired",
    "agent_name",
]
_FORMULA = r"^([=+\-@\t\r'])"
"""Text that a spreadsheet would evaluate gets an apostrophe in front."""


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", text).strip("-.")[:100] or "unnamed"


def cell_name(number: int, cell: "Cell") -> str:
    return f"{number:03}-{slug(str(cell))}"


def write_csv(table: pd.DataFrame, path: Path) -> None:
    texts = {
        name: table[name].fillna("").astype(str).str.replace(_FORMULA, r"'\1", regex=True)
        for name in _TEXT_COLUMNS
        if name in table
    }
    # Python's writer leaves a carriage return unquoted, and readers would start a row there.
    breaks = any("\r" in text for column in (table.columns, *texts.values()) for text in column)
    with replacing(path) as partial:
        table.assign(**texts).to_csv(
            partial,
            index=False,
            lineterminator="\n",
            quoting=csv.QUOTE_ALL if breaks else csv.QUOTE_MINIMAL,
        )


def write_cell_tables(folder: Path, tables: Tables) -> None:
    """As Parquet, which keeps every bit and every type until the study is put together.

    It completes the cell: any checkpoint must be in the folder already.
    """
    with writing(folder):
        folder.mkdir(exist_ok=True)
        for name, table in tables.items():
            if len(table) or name == "tasks":
                table.to_parquet(folder / f"{name}.parquet", index=False)
        write_checksums(folder)


def copy_checkpoint(cell_folder: Path, target: Path) -> None:
    require_undamaged(cell_folder)
    with writing(target):
        source = cell_folder / CHECKPOINT
        target.mkdir(parents=True, exist_ok=True)
        for one in sorted(source.rglob("*")):
            if one.is_dir():
                (target / one.relative_to(source)).mkdir(exist_ok=True)
            else:
                shutil.copyfile(one, target / one.relative_to(source))


class StoredCell(NamedTuple):
    name: str
    labels: Mapping[str, Any]
    folder: Path

    def has(self, table: str) -> bool:
        return (self.folder / f"{table}.parquet").is_file()

    def table(self, name: str) -> pd.DataFrame:
        """With the labels in front."""
        table = pd.read_parquet(self.folder / f"{name}.parquet")
        return table.assign(**self.labels)[[*self.labels, *table.columns]]

    def episodes(self) -> pd.DataFrame:
        """With how the agent came to be."""
        table = self.table("episodes")
        training = how_trained(
            self.labels["agent"],
            trained=(self.folder / CHECKPOINT).is_dir(),
            learner=bool(table["learner"].any()),
            facts=self.has("facts"),
        )
        return table.assign(training=training.value if table["tasks"].notna().any() else "")


@dataclass(frozen=True)
class ResultFolder:
    path: Path

    def write_manifest(self, manifest: Mapping[str, Any]) -> None:
        write_whole(self.path / MANIFEST, json.dumps(manifest, indent=1).encode())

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

    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.manifest())

    def sweeps(self) -> dict[str, Sweep]:
        """By the experiment's name."""
        study = self.manifest()["study"]
        return {
            one["name"] or one["scenario"]: Sweep.of(one["sweep"], study.get("labels", {}))
            for one in study["experiments"]
        }

    def subfolder(self, name: str) -> Path:
        (self.path / name).mkdir(parents=True, exist_ok=True)
        return self.path / name

    def write(self, cells: Sequence[StoredCell], parameters: pd.DataFrame) -> None:
        """Only reads the stored cells, so it can be repeated after any failure."""
        for one in cells:
            require_undamaged(one.folder)
        tables = {"episodes": pd.concat([one.episodes() for one in cells], ignore_index=True)}
        for name in ("training", "facts", "road"):
            if parts := [one.table(name) for one in cells if one.has(name)]:
                tables[name] = pd.concat(parts, ignore_index=True)
        tables |= {"parameters": parameters, "paired": paired(tables["episodes"])}
        self._write_tasks([one for one in cells if one.has("tasks")])
        for one in cells:
            if (one.folder / CHECKPOINT).is_dir():
                copy_checkpoint(one.folder, self.path / "checkpoints" / one.name)
        for name, table in (tables | {"summary": summarise(tables["episodes"])}).items():
            if len(table):
                write_csv(table, self.path / f"{name}.csv")

    def _write_tasks(self, cells: Sequence[StoredCell]) -> None:
        """A cell at a time, to spare memory. A cell with no tasks does not know their types."""
        if not cells:
            return
        largest = max(cells, key=lambda one: (one.folder / "tasks.parquet").stat().st_size)
        schema = pyarrow.Schema.from_pandas(largest.table("tasks"), preserve_index=False)
        with (
            replacing(self.path / "tasks.parquet") as partial,
            parquet.ParquetWriter(partial, schema) as writer,
        ):
            for one in cells:
                tasks = pyarrow.Table.from_pandas(one.table("tasks"), preserve_index=False)
                writer.write_table(tasks.cast(schema))

    def table(self, name: str) -> pd.DataFrame:
        """Empty, but for a column of experiments, if the study made no such table."""
        path = self.path / f"{name}.csv"
        if not path.is_file():
            if name == "summary":
                raise SettingError(
                    f"{self.path} has no summary.csv; its study did not finish. Repeat its command."
                )
            return pd.DataFrame({"experiment": []})
        try:
            table = pd.read_csv(path, dtype=str, keep_default_na=False)
            table = table[(table != "").any(axis=1)]
            if "agent" in table and (table["agent"] == "").any():
                raise ValueError("a row has no agent")
            for column in table.columns:
                if column in _TEXT_COLUMNS:
                    table[column] = table[column].str.removeprefix("'")
                else:
                    table[column] = table[column].replace("", "nan").astype(float)
        except ValueError as error:
            raise SettingError(
                f"{path} is no longer as offramp wrote it: {error}. Keep its header, its commas "
                "and its decimal points, or edit a copy."
            ) from None
        return table
