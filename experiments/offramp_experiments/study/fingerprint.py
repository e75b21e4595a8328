"""All that a cell's results depend on, and how two such records differ."""

import hashlib
import json
import os
import platform
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from offramp import SettingError
from offramp.problem import Problem
from offramp.runtime.builds import Build
from offramp_agents.specs.files import files_in
from offramp_experiments.execution.cell_work import Setup
from offramp_experiments.report import words
from offramp_experiments.study.cells import Cell
from offramp_experiments.study.inputs import inputs_of

Fingerprint = dict[str, Any]
_LIBRARIES = ("offramp", "numpy", "torch", "py4j", "pandas")
_BY_PREFIX = {"sb3:": "stable_baselines3", "torchrl:": "torchrl"}
"""They count only for their own agents, so that installing one outdates nothing."""
_PACKAGES = ("offramp_java", "offramp", "offramp_agents", "offramp_experiments")
_CODE = (".py", ".java", ".safetensors")
_NOT_IN_CELLS = {"report", "commands", "benchmarks", "explain"}
_CONTENTS = {"files": "the contents of {}", "builds": "the contents of {}", "objects": "{}"}
_MOST_NAMED = 5


def digest_of(values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


@cache
def _content_digest(file: Path, *changes_with_content: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def file_digest(file: Path) -> str:
    status = file.stat()
    return _content_digest(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def build_digest(build: Build) -> str:
    """The same for a copy at another place."""
    return digest_of([file_digest(file) for entry in build.class_path for file in files_in(entry)])


def software() -> dict[str, Any]:
    """offramp's own code counts too, because a checkout changes under one version number."""
    folders = [Path(str(spec.origin)).parent for spec in map(find_spec, _PACKAGES) if spec]
    code = [
        file
        for folder in folders
        for file in files_in(folder)
        if file.suffix in _CODE and file.relative_to(folder).parts[0] not in _NOT_IN_CELLS
    ]
    installed = filter(find_spec, _BY_PREFIX.values())
    return {
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in (*_LIBRARIES, *installed)},
        "offramp_code": digest_of(list(map(file_digest, code))),
    }


class Fingerprints:
    """Of one run's cells. No label is in one, and nor is the place of the user's folder."""

    def __init__(self, setup: Setup, beside: Path) -> None:
        self.software = software()
        self._setup, self._beside = setup, beside
        self._build_digest = cache(build_digest)
        self._shared: dict[object, tuple[Fingerprint, str, Cell]] = {}

    def of(self, cell: Cell) -> Fingerprint:
        return self._of_all_seeds(cell)[0] | {"seed": cell.seed, "episodes": cell.episodes}

    def key(self, cell: Cell) -> str:
        """Equal for cells that have the same results."""
        return digest_of([self._of_all_seeds(cell)[1], cell.seed, cell.episodes])[:16]

    def _of_all_seeds(self, cell: Cell) -> tuple[Fingerprint, str, Cell]:
        trained_on = cell.trained_by and id(cell.trained_by.problem)
        alike = id(cell.problem), trained_on, cell.agent, bool(cell.episodes), cell.not_run
        if alike not in self._shared:  # The cell is kept, so that the ids stay its own.
            self._shared[alike] = (found := self._new(cell)), digest_of(found), cell
        return self._shared[alike]

    def _values(self, problem: Problem) -> Any:
        inside = json.dumps(f"{self._beside.resolve()}/", ensure_ascii=False)[:-1]
        return json.loads(problem.model_dump_json().replace(inside, '"'))

    def _new(self, cell: Cell) -> Fingerprint:
        settings = json.loads(json.dumps(dict(sorted(cell.agent.settings.items())), default=str))
        found: Fingerprint = {"agent": cell.agent.name, "settings": settings}
        found["scenario"] = self._values(cell.problem)
        if cell.not_run:
            return found | {"not_run": cell.not_run}
        setup, own = self._setup, cell.own_host()
        hosts = {"host": own or setup.host} if cell.episodes else {}
        if cell.trains:
            hosts["train_host"], found["device"] = own or setup.train_host, setup.device
        if cell.trained_by:
            found["trained_on"] = self._values(cell.trained_by.problem)
        inputs = inputs_of([cell, cell.trained_by or cell])
        files = {os.path.relpath(one, self._beside): one for one in sorted(inputs.files)}
        builds = sorted({host.build for host in hosts.values() if host.build}, key=str)
        unused = {name for key, name in _BY_PREFIX.items() if not cell.agent.text.startswith(key)}
        versions = self.software["versions"].items()
        return found | {
            **{name: str(host) for name, host in hosts.items()},
            **self.software,
            "versions": {name: one for name, one in versions if name not in unused},
            "files": {
                name: file_digest(file)
                for name, file in (*files.items(), *sorted(inputs.installed.items()))
            },
            "objects": cell.agent.object.parts if cell.agent.object else {},
            "builds": {str(build.home): self._build_digest(build) for build in builds},
        }


def _differences(old: Any, new: Any, key: str) -> Iterator[str]:
    lists = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    if lists and any(isinstance(one, Mapping) for one in new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for name in {**old, **new}:
            if key not in _CONTENTS:
                yield from _differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
            elif old.get(name) != new.get(name):
                yield _CONTENTS[key].format(name)
    elif old != new:
        shown = f" (was {json.dumps(old)}, is {json.dumps(new)})"
        yield key + (shown if len(shown) < 130 else "")


def changes_between(old: Fingerprint, new: Fingerprint) -> list[str]:
    return list(_differences(old, new, ""))


def listed(found: Sequence[str]) -> str:
    return words.listed(found, _MOST_NAMED, "; ")


def what_changed(old: Fingerprint, new: Fingerprint) -> str:
    """Empty if nothing did."""
    return listed(changes_between(old, new))


class InputWatch:
    """Tells whether the user's files and objects are still as they were at the start of the run."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._objects = {cell.agent.object for cell in cells if cell.agent.object}
        inputs = inputs_of(cells)
        files = [*(inputs.files - inputs.settings), *inputs.installed.values()]
        self._digests = {file: file_digest(file) for file in files}

    def check_objects(self) -> None:
        for one in self._objects:
            one.require_unchanged()

    def check(self) -> None:
        for file, digest in self._digests.items():
            if not file.is_file() or file_digest(file) != digest:
                raise SettingError(
                    f"{file} changed during the run. Undo that to resume, or start afresh."
                )
