"""Finds users' agents, as `file.py:Name`, `module:Name` or an entry point, and constructs them."""

import hashlib
import inspect
import sys
from annotationlib import Format
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.metadata import entry_points
from importlib.util import cache_from_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, cast

import psutil

from offramp import SettingError
from offramp.errors import suggest
from offramp.problem import Problem
from offramp.settings import Settings, refuse_ambiguous
from offramp_agents.specs.sources import is_users, root_of, source_files

ENTRY_POINTS = "offramp.agents"
_EDITED: dict[str, dict[str, tuple[int, int]]] = {}
"""For each imported module, the time and size of its source files at the latest `refresh`."""


def installed() -> dict[str, str]:
    """Each entry point's `module:Name`."""
    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


def _search(folder: Path) -> None:
    """Last, so that a user's file never hides a library."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise SettingError(f"there is no file {path}")
    path = path.resolve()
    name = f"offramp_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    if name not in sys.modules:
        _search(path.parent)
        spec = spec_from_file_location(name, path)
        assert spec is not None
        assert spec.loader is not None
        sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _module(source: str, beside: Path | None) -> ModuleType:
    if source.endswith(".py"):
        return _import_file((beside or Path()) / Path(source).expanduser())
    if beside is not None:
        _search(beside.resolve())
    return import_module(source)


def refresh(target: str, beside: Path) -> None:
    """Forgets the user's modules behind `target` if they were edited since their import.

    A notebook's process outlives many edits, and results are stored under the files' digests.
    """
    source, before = target.rpartition(":")[0], dict(sys.modules)
    module = _module(source, beside)
    if not is_users(module.__name__, module.__file__):
        return
    file = Path(str(module.__file__)).resolve()
    name = file.stem if source.endswith(".py") else source
    files = source_files(root_of(name, file), name.split("."))
    edited = {str(one): (one.stat().st_mtime_ns, one.stat().st_size) for one in files}
    loaded = {key for key, one in before.items() if _file_of(one) in edited and key != "__main__"}
    if module.__name__ in _EDITED:
        stale = _EDITED[module.__name__] != edited
    else:
        started_ns = (psutil.Process().create_time() - 1) * 1e9
        stale = any(edited[_file_of(before[key])][0] > started_ns for key in loaded)
    _EDITED[module.__name__] = edited
    if stale:
        for one in files:  # Python would trust it after an edit within the same second.
            with suppress(OSError):
                Path(cache_from_source(str(one))).unlink()
        for key, imported in dict(sys.modules).items():
            if _file_of(imported) in edited and key != "__main__":
                del sys.modules[key]
        invalidate_caches()


def _file_of(module: ModuleType) -> str:
    """Some libraries' modules import more when they are asked for an attribute."""
    return str(getattr(module, "__dict__", {}).get("__file__"))


def member(target: str, beside: Path | None = None) -> Any:
    """What `file.py:name` or `module:name` names."""
    source, _, name = target.rpartition(":")
    module = _module(source, beside)
    if not hasattr(module, name):
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise SettingError(f"{source} has no {name!r}; {suggest(name, public)}")
    return getattr(module, name)


def load(target: str, beside: Path | None = None) -> Any:
    """The class, or the function `act(obs, info)`, that `target` names."""
    kind = member(target, beside)
    if not (inspect.isfunction(kind) or (inspect.isclass(kind) and hasattr(kind, "act"))):
        name = target.rpartition(":")[2]
        raise SettingError(f"{name} must be a class with `act(obs, info)`, or such a function")
    return kind


def trains(kind: Any) -> bool:
    """The `train` that torch's modules inherit only switches a mode."""
    return hasattr(kind, "train") and not kind.train.__module__.startswith("torch.")


def _config_of(kind: Any) -> type[Settings] | None:
    config = getattr(kind, "Config", None)
    return config if inspect.isclass(config) and issubclass(config, Settings) else None


def signature_of(function: Any) -> inspect.Signature:
    """Its annotations may name classes that are imported only for a type checker."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def takes(kind: Any, key: str) -> bool:
    """Whether `construct` accepts this setting."""
    if not inspect.isclass(kind):
        return False
    if config := _config_of(kind):
        return key in config.model_fields
    known = signature_of(kind).parameters
    return key in known or any(one.kind is one.VAR_KEYWORD for one in known.values())


def construct(kind: Any, problem: Problem, settings: Mapping[str, Any]) -> Any:
    """A class with a `Config` gets it filled in. Any other gets keywords, `scenario` if it asks."""
    if not inspect.isclass(kind):
        if settings:
            raise SettingError("a function takes no settings")
        return kind if hasattr(kind, "act") else SimpleNamespace(act=kind)
    if config := _config_of(kind):
        return cast(Any, kind)(problem, config.parse(settings, "settings"))
    refuse_ambiguous(settings)
    signature = signature_of(kind)
    keywords = {**settings, "scenario": problem} if "scenario" in signature.parameters else settings
    try:
        signature.bind(**keywords)
    except TypeError as error:
        raise SettingError(f"{kind.__name__}{signature}: {error}") from None
    return cast(Any, kind)(**keywords)
