"""The result folder: how its tables and its study.json are written and read."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow
from pyarrow import csv as arrow_csv

from offramp.errors import SettingError
from offramp.runtime.storage import replacing, write_whole
from offramp_experiments.analysis.catalogue import TEXTS, Catalogue
from offramp_experiments.analysis.measures import Measure
from offramp_experiments.study.sweep import Sweep

if TYPE_CHECKING:
    from offramp_experiments.study.cells import Cell

FORMAT = 1
MANIFEST, UNFINISHED = "study.json", ".unfinished"
PAGE = "report.html"
_FORMULA = r"^([=+\-@\t\r'])"
"""Text that a spreadsheet would evaluate gets an apostrophe in front."""


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", text).strip("-.")[:100] or "unnamed"


def cell_name(cell: Cell, training_key: str) -> str:
    """For the folder of a training's checkpoint or curve."""
    where = slug(f"{cell.experiment} {cell.setting} {cell.agent.text}")
    return f"{where}-seed-{cell.seed}-{training_key}"


def cells_in(manifest: Mapping[str, Any]) -> list[Any]:
    """Empty for a folder of the first release, which kept only its tables."""
    return cells if isinstance(cells := manifest.get("cells"), list) else []


def append_csv(table: pd.DataFrame, path: Path) -> None:
    """A new file gets the header first."""
    texts = {
        name: column.fillna("").astype(str).str.replace(_FORMULA, r"'\1", regex=True)
        for name, column in table.select_dtypes(exclude=["number", "bool"]).items()
    }
    # Python's writer leaves a carriage return unquoted, and readers would start a row there.
    breaks = any("\r" in text for text in chain(table.columns, *map(pd.unique, texts.values())))
    table.assign(**{str(name): column for name, column in texts.items()}).to_csv(
        path,
        mode="a",
        header=not path.exists(),
        index=False,
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if breaks else csv.QUOTE_MINIMAL,
    )


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as partial:
        append_csv(table, partial)


@lru_cache(maxsize=1)
def _parsed(content: bytes) -> Any:
    return json.loads(content)


def _read_csv(path: Path, texts: set[str], wanted: Iterable[str] | None) -> pyarrow.Table:
    parsing = arrow_csv.ParseOptions(newlines_in_values=True)
    with path.open(encoding="utf-8-sig", newline="") as opened:
        header = next(csv.reader(opened), [])
    kept = header if wanted is None else [name for name in header if name in set(wanted)]
    types = {name: pyarrow.string() if name in texts else pyarrow.float64() for name in kept}
    converting = arrow_csv.ConvertOptions(column_types=types, include_columns=kept or header[:1])
    return arrow_csv.open_csv(path, None, parsing, converting).read_all().select(kept)


def _tidied(read: pyarrow.Table, texts: set[str], catalogue: Catalogue) -> pd.DataFrame:
    """Without empty rows and the apostrophes, and with whole numbers as such."""
    table: pd.DataFrame = read.to_pandas(self_destruct=True, split_blocks=True)
    words = [name for name in table.columns if name in texts]
    if words and (unnamed := (table[words] == "").all(axis=1)).any():
        empty = table[unnamed].drop(columns=words).isna().all(axis=1)
        table = table.drop(index=empty.index[empty]).reset_index(drop=True)
    if "agent" in table and (table["agent"] == "").any():
        raise ValueError("a row has no agent")
    tidy = {}
    for name, column in table.items():
        if name in texts:
            column = column.str.removeprefix("'")
        elif not isinstance(catalogue.definition_of(str(name).removesuffix("_ci95")), Measure):
            whole = ((column % 1 == 0) & (column.abs() < 2**53)).all()
            column = column.astype(int) if whole else column
        tidy[name] = column
    return pd.DataFrame(tidy, copy=False)


@dataclass(frozen=True)
class ResultFolder:
    path: Path

    def write_manifest(self, manifest: Mapping[str, Any]) -> None:
        write_whole(self.path / MANIFEST, json.dumps(manifest, indent=1).encode())

    def manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = dict(_parsed((self.path / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            if (self.path / UNFINISHED).is_dir():
                raise self._unfinished() from None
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

    def _unfinished(self) -> SettingError:
        return SettingError(
            f"{self.path} has no summary.csv; its study did not finish. Repeat its command."
        )

    def table(self, name: str, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """With all columns, or those of `columns` that it has.

        It is empty, but for a column of experiments, if the study made no such table.
        """
        path = self.path / f"{name}.csv"
        if not path.is_file():
            if name == "summary":
                raise self._unfinished()
            return pd.DataFrame({"experiment": []})
        manifest = self.manifest() if (self.path / MANIFEST).is_file() else {"study": {}}
        texts = TEXTS | set(manifest.get("text_columns", ()))
        try:
            read = _read_csv(path, texts, None if columns is None else list(columns))
            return _tidied(read, texts, Catalogue.of(manifest))
        except (ValueError, csv.Error) as error:
            raise SettingError(
                f"{path} is no longer as offramp wrote it: {error!s:.200}. Keep its header, its "
                "commas and its decimal points, or edit a copy."
            ) from None
