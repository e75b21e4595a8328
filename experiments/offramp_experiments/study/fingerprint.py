"""All that a run's results depend on, and how two such records differ."""

import hashlib
import json
import os
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from offramp import SettingError
from offramp.runtime.builds import Build
from offramp_agents.specs.files import files_in
from offramp_experiments.execution.cell_work import Setup
from offramp_experiments.study.definition import Cell
from offramp_experiments.study.inputs import inputs_of

Fingerprint = dict[str, Any]
_LIBRARIES = ("offramp", "numpy", "torch", "py4j", "pandas")
_IF_INSTALLED = ("stable_baselines3", "torchrl")
_PACKAGES = ("offramp_java", "offramp", "offramp_agents", "offramp_experiments")
_CODE = (".py", ".java", ".safetensors")
_MOST_NAMED = 5


def _digest_of(texts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()


@cache
def _content_digest(file: Path, *changes_with_content: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def file_digest(file: Path) -> str:
    status = file.stat()
    return _content_digest(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def build_digest(build: Build) -> str:
    """The same for a copy at another place."""
    return _digest_of(file_digest(file) for entry in build.class_path for file in files_in(entry))


def software() -> dict[str, Any]:
    """offramp's own code counts too, because a checkout changes under one version number."""
    folders = [Path(str(spec.origin)).parent for spec in map(find_spec, _PACKAGES) if spec]
    code = [file for one in folders for file in files_in(one) if file.suffix in _CODE]
    return {
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in (*_LIBRARIES, *filter(find_spec, _IF_INSTALLED))},
        "offramp_code": _digest_of(map(file_digest, code)),
    }


def fingerprint(cells: Sequence[Cell], setup: Setup, beside: Path) -> Fingerprint:
    """As it is once stored in JSON."""
    inputs = inputs_of(cells)
    problems = {(cell.experiment, cell.setting): cell.problem for cell in cells}
    builds = inputs.builds | {host.build for host in setup.hosts if host.build}
    return {
        "host": str(setup.host),
        "train_host": str(setup.train_host),
        "tasks": setup.keep_tasks,
        "device": setup.device,
        **software(),
        "scenarios": [
            {"experiment": experiment, "setting": setting, "values": one.model_dump(mode="json")}
            for (experiment, setting), one in problems.items()
        ],
        "files": {os.path.relpath(one, beside): file_digest(one) for one in sorted(inputs.files)}
        | {name: file_digest(file) for name, file in sorted(inputs.installed.items())},
        "builds": {str(build.home): build_digest(build) for build in sorted(builds, key=str)},
        "cells": _digest_of(f"{cell} {cell.work}" for cell in cells),
    }


def _differences(old: Any, new: Any, key: str) -> Iterator[str]:
    lists = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    if lists and any(isinstance(one, Mapping) for one in new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for name in {**old, **new}:
            if key not in ("files", "builds"):
                yield from _differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
            elif old.get(name) != new.get(name):
                yield f"the contents of {name}"
    elif old != new:
        shown = f" (was {json.dumps(old)}, is {json.dumps(new)})"
        yield key + (shown if len(shown) < 130 else "")


def what_changed(old: Fingerprint, new: Fingerprint) -> str:
    """Empty if nothing did."""
    found = list(_differences(old, new, ""))
    found = [one for one in found if one != "cells"] or found  # Most changes change the cells.
    more = f"; and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
    return "; ".join(found[:_MOST_NAMED]) + more


def require_same(folder: Path, old: Fingerprint, new: Fingerprint) -> None:
    if changes := what_changed(old, new):
        raise SettingError(
            f"{folder} already exists, with the results of another run. Changed since: {changes}. "
            "Undo that, or choose another --out."
        )


class InputWatch:
    """Tells whether the user's files are still as they were at the start of the run."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        inputs = inputs_of(cells)
        files = [*(inputs.files - inputs.settings), *inputs.installed.values()]
        self._digests = {file: file_digest(file) for file in files}

    def check(self) -> None:
        for file, digest in self._digests.items():
            if not file.is_file() or file_digest(file) != digest:
                raise SettingError(
                    f"{file} changed during the run. Undo that to resume, or start afresh."
                )
