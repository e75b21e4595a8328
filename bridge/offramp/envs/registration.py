"""Registers the environments with Gymnasium, whether it is imported before offramp or after."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_NAMES = {"ThreeTier": "three-tier", "Partial": "partial", "Combined": "combined"}


def _register(gymnasium: ModuleType) -> None:
    for name, scenario in _NAMES.items():
        gymnasium.register(
            f"offramp/{name}-v0",
            entry_point="offramp:gymnasium_env",
            vector_entry_point="offramp:gymnasium_vector_env",
            kwargs={"scenario": scenario},
        )


class _AfterImport:
    """Gymnasium has no plug-in hook, and importing it here would load NumPy for every command."""

    _asking = False

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._asking:
            return None
        self._asking = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._asking = False
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register(module)

            spec.loader.exec_module = execute_and_register
        return spec


def register_with_gymnasium() -> None:
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _AfterImport())
