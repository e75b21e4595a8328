"""Finds users' agents, as `file.py:Name`, `module:Name` or an entry point, and constructs them."""

import hashlib
import inspect
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from offramp import SettingError
from offramp.errors import suggest
from offramp.problem import Problem
from offramp.settings import Settings, refuse_ambiguous

ENTRY_POINTS = "offramp.agents"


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


def load(target: str, beside: Path | None = None) -> Any:
    """The class, or the function `act(obs, info)`, that `target` names."""
    source, _, name = target.rpartition(":")
    if source.endswith(".py"):
        module = _import_file((beside or Path()) / Path(source).expanduser())
    else:
        if beside is not None:
            _search(beside.resolve())
        module = import_module(source)
    if not hasattr(module, name):
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise SettingError(f"{source} has no {name!r}; {suggest(name, public)}")
    kind = getattr(module, name)
    if not (inspect.isfunction(kind) or (inspect.isclass(kind) and hasattr(kind, "act"))):
        raise SettingError(f"{name} must be a class with `act(obs, info)`, or such a function")
    return kind


def trains(kind: Any) -> bool:
    """The `train` that torch's modules inherit only switches a mode."""
    return hasattr(kind, "train") and not kind.train.__module__.startswith("torch.")


def construct(kind: Any, problem: Problem, settings: Mapping[str, Any]) -> Any:
    """A class with a `Config` gets it filled in. Any other gets keywords, `scenario` if it asks."""
    if inspect.isfunction(kind):
        if settings:
            raise SettingError("a function takes no settings")
        return SimpleNamespace(act=kind)
    config = getattr(kind, "Config", None)
    if inspect.isclass(config) and issubclass(config, Settings):
        return kind(problem, config.parse(settings, "settings"))
    refuse_ambiguous(settings)
    signature = inspect.signature(kind)
    keywords = {**settings, "scenario": problem} if "scenario" in signature.parameters else settings
    try:
        signature.bind(**keywords)
    except TypeError as error:
        raise SettingError(f"{kind.__name__}{signature}: {error}") from None
    return kind(**keywords)
