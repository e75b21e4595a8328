"""A result folder that a study grows in: what it may change there, and how the change is made."""

import json
import shutil
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.console import Console

from offramp.runtime.storage import publish, writing
from offramp_experiments.analysis.results import MANIFEST, PAGE, ResultFolder, cell_name, cells_in
from offramp_experiments.folder.plan import HOW_TO_UPDATE, Entry, OutdatedError, Plan
from offramp_experiments.folder.store import TASKS, Store
from offramp_experiments.folder.workspace import (
    Workspace,
    begun_as,
    is_unfinished,
    require_empty,
)
from offramp_experiments.study.cells import Cell
from offramp_experiments.study.fingerprint import Fingerprint, digest_of, listed

CELLS, CHECKPOINTS, REPLACED = "cells", "checkpoints", "replaced"
_TABLES = ("summary", "episodes", "paired", "delays", "timing", "training", "facts", "road")
_FILES = (*(f"{name}.csv" for name in (*_TABLES, "parameters")), TASKS)
_REPORT = (PAGE, "figures", "tables")


def manifest_in(path: Path | None) -> dict[str, Any]:
    """Empty unless a study has finished there."""
    if path is None or not (path / MANIFEST).is_file():
        return {}
    if not (path / "summary.csv").is_file() and not (path / CELLS).is_dir():
        require_empty(path)
    return ResultFolder(path).manifest()


class Growth:
    """No stored cell is ever changed. Tables that lose or change a result are kept as they were."""

    def __init__(self, plan: Plan, update: bool, console: Console) -> None:
        self._plan, self._update, self._console = plan, update, console
        self._earlier: dict[str, Any] = {}
        """The folder's study.json before this run."""
        self._was_stopped = False
        self._differing: list[Cell] = []

    @property
    def _entries(self) -> list[Entry]:
        return cells_in(self._earlier)

    @property
    def _has_no_cells(self) -> bool:
        """Whether an offramp that kept only the tables wrote the folder."""
        return bool(self._earlier) and not self._entries

    def admit(self, path: Path, fingerprint: Fingerprint) -> Store:
        """For `claimed`."""
        begun = begun_as(path).get("cells") if is_unfinished(path) else []
        if not isinstance(begun, list):  # It is `offramp train`'s, or an earlier version's.
            raise OutdatedError(f"{path} already exists, for another run. Choose another --out.")
        self._earlier, store = manifest_in(path), Store(path / CELLS)
        self._was_stopped = is_unfinished(path)
        if not self._update:
            if self._has_no_cells:
                raise OutdatedError(
                    f"{path} already exists, and an earlier version of offramp wrote it, so all "
                    f"its cells are outdated: {HOW_TO_UPDATE}"
                )
            stored = [one for one in begun if store.versions(one["key"])]
            self._plan.require_current(path, store, [*stored, *self._entries])
        return store

    def require_repeated(self, store: Store) -> None:
        """After the cells have run."""
        self._differing = self._plan.played_otherwise(store, self._entries)
        if self._differing and not self._update:
            agents = list(dict.fromkeys(cell.label for cell in self._differing))
            raise OutdatedError(
                f"{listed(agents)} gave other results when the same episodes were played again, "
                "for the tasks or for a metric. The tables are unchanged. `offramp check` tests "
                "why an agent does not repeat; --update takes the new results."
            )

    def checkpoint_names(self, workspace: Workspace) -> list[str | None]:
        """Each cell's folder under checkpoints/, which is written once and keeps its name."""
        folder, plan = workspace.path / CHECKPOINTS, self._plan
        known = {one.name.rpartition("-")[2]: one.name for one in folder.glob("*-seed-*")}
        names: list[str | None] = []
        for cell, key in zip(plan.cells, plan.keys, strict=True):
            if holder := plan.trained_in(workspace.store, key):
                training = holder.record.training
                if training not in known:
                    known[training] = cell_name(cell.training, training)
                    holder.copy_checkpoint(copy := workspace.attempt(known[training]))
                    with writing(folder):
                        folder.mkdir(exist_ok=True)
                    publish(copy, folder / known[training])
            names.append(known[training] if holder else None)
        return names

    def holds(self, path: Path, manifest: Mapping[str, Any]) -> bool:
        """Whether the folder has the tables and the report of this very study already."""
        whole = all((path / name).is_file() for name in ("summary.csv", PAGE))
        return whole and not self._was_stopped and self._earlier == json.loads(json.dumps(manifest))

    def _loses_results(self, manifest: Mapping[str, Any]) -> bool:
        def metrics(one: Mapping[str, Any]) -> set[str]:
            return {metric["digest"] for metric in one.get("metrics", {}).values()}

        gone = {entry["key"] for entry in self._entries} - {"", *self._plan.keys}
        changed = gone or self._differing or metrics(self._earlier) - metrics(manifest)
        return bool(changed or self._has_no_cells)

    def _outdated_checkpoints(self, path: Path) -> Iterable[Path]:
        if self._has_no_cells:
            return list((path / CHECKPOINTS).glob("[0-9][0-9][0-9]*"))
        names = {old["checkpoint"] for _, old in self._plan.outdated(self._entries)}
        return [path / CHECKPOINTS / name for name in names if name]

    def _keep(self, workspace: Workspace, manifest: Mapping[str, Any]) -> None:
        """It can be repeated after a stop, since study.json is the last file to be replaced."""
        path = workspace.path
        written = datetime.fromtimestamp((path / MANIFEST).stat().st_mtime)
        kept = path / REPLACED / f"{written:%Y%m%d-%H%M%S}-{digest_of(self._earlier)[:6]}"
        current = {entry["checkpoint"] for entry in manifest["cells"]}
        with writing(kept):
            if not kept.exists():
                (copy := workspace.attempt(REPLACED)).mkdir()
                for source in (path / name for name in (MANIFEST, *_FILES, *_REPORT)):
                    if source.exists():
                        (shutil.copytree if source.is_dir() else shutil.copyfile)(
                            source, copy / source.name
                        )
                kept.parent.mkdir(exist_ok=True)
                publish(copy, kept)
            for one in self._outdated_checkpoints(path):
                if one.exists() and one.name not in current:
                    (kept / CHECKPOINTS).mkdir(exist_ok=True)
                    one.replace(kept / CHECKPOINTS / one.name)
        self._console.print(f"The earlier tables are kept in {kept}.")

    def replace_tables(self, workspace: Workspace, new: Path, manifest: Mapping[str, Any]) -> None:
        """With those in the folder `new`."""
        if self._loses_results(manifest):
            self._keep(workspace, manifest)
        for name in _FILES:
            if (new / name).exists():
                publish(new / name, workspace.path / name)
            else:
                (workspace.path / name).unlink(missing_ok=True)
        ResultFolder(workspace.path).write_manifest(manifest)
