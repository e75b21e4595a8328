"""Digests of a user's classes, functions and data as they are in memory.

A pickle will not do: it holds line numbers, a notebook's temporary file names and addresses, which
differ in the next process though the code is the same.
"""

import dis
import hashlib
import inspect
import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from offramp_agents.specs.sources import is_users, root_of, source_files

_PLAIN = (str, bytes, int, float, bool, complex, type(None), type(...))


def _codes(code: CodeType) -> Iterator[CodeType]:
    """The code and that of all functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _operands(code: CodeType, *operations: str) -> list[str]:
    steps = (step for one in _codes(code) for step in dis.get_instructions(one))
    return sorted({step.argval for step in steps if step.opname in operations})


def _imported(code: CodeType) -> Iterator[tuple[str, list[Path]]]:
    """The user's modules that it imports when it runs, each with all its files."""
    for name in _operands(code, "IMPORT_NAME"):
        with suppress(ImportError, ValueError):
            spec = find_spec(top := name.partition(".")[0])
            if spec and spec.origin and is_users(top, spec.origin):
                yield name, source_files(root_of(top, Path(spec.origin)), name.split("."))


def _plain_array(tensor: Any) -> Any:
    """A torch tensor's pickle has its address. One that is not initialised yet has no values."""
    if "Uninitialized" in type(tensor).__name__:
        return None
    dense = tensor.detach().cpu().to_dense()
    return (dense if dense.is_complex() else dense.double()).numpy()


def _members(kind: type) -> dict[str, Any]:
    """Without what Python, dataclasses and pydantic keep in a class for themselves."""
    own = {
        name: value
        for name, value in vars(kind).items()
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
    }
    own.pop("__annotate_func__", None)  # It holds the class's namespace, with its line number.
    fields = vars(kind).get("__pydantic_fields__", {})
    return own | {name: (field.default, field.default_factory) for name, field in fields.items()}


class Digests:
    """`parts` has a digest for the value, and for each of the user's global names that it uses."""

    def __init__(self, name: str, value: Any) -> None:
        self.modules: set[ModuleType] = set()
        """The user's modules that it comes from."""
        self.imported: set[str] = set()
        """The names of the user's modules that its functions import when they run."""
        self.parts: dict[str, str] = {}
        self._open: list[int] = []
        self._known: dict[object, bytes] = {}
        self._globals: set[tuple[int, str]] = set()
        self._pending = [(name, value)]
        while self._pending:
            name, value = self._pending.pop(0)
            self.parts[name] = self._of(self.parts.get(name), value)

    def _is_users(self, module_name: str | None) -> bool:
        module = sys.modules.get(module_name or "")
        if module is None or module_name == "__main__":
            return True
        if own := is_users(module.__name__, getattr(module, "__file__", None)):
            self.modules.add(module)
        return own

    def _use(self, space: Mapping[str, Any], names: list[str]) -> None:
        """Each of these global names that exists becomes a part, once."""
        for name in names:
            if (
                name in space
                and not name.startswith("__")
                and (id(space), name) not in self._globals
            ):
                self._globals.add((id(space), name))
                self._pending.append((name, space[name]))

    def _of(self, *values: Any) -> str:
        digest = hashlib.sha256()
        for value in values:
            if id(value) in self._open:
                digest.update(b"again %d" % self._open[::-1].index(id(value)))
                continue
            self._open.append(id(value))
            digest.update(self._content(value) + b"\0")
            self._open.pop()
        return digest.hexdigest()

    def _content(self, value: Any) -> bytes:
        if type(value) in _PLAIN or isinstance(value, np.generic | np.dtype | Path):
            return repr(value).encode(errors="backslashreplace")
        if isinstance(value, FunctionType | type):
            if value not in self._known:
                self._known[value] = self._of(*self._pieces(value)).encode()
            return self._known[value]
        if inspect.ismodule(value):
            if value.__name__ != "__main__" and self._is_users(value.__name__):
                self._use(vars(value), sorted(vars(value)))
            return value.__name__.encode()
        if type(value).__module__.startswith("torch") and hasattr(value, "detach"):
            value = _plain_array(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return f"{value.dtype}{value.shape}".encode() + hashlib.sha256(value.tobytes()).digest()
        return self._of(*self._pieces(value)).encode()

    def _pieces(self, value: Any) -> list[Any]:
        if isinstance(value, FunctionType | type) and not self._is_users(value.__module__):
            held = self._held(value) if isinstance(value, FunctionType) else []
            return [value.__module__, value.__qualname__, *held]
        if isinstance(value, type):
            return [value.__name__, value.__bases__, _members(value)]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars
            return [value.co_code, value.co_exceptiontable, value.co_consts, names]
        if isinstance(value, cached_property):
            return [value.func]
        if type(value) in (list, tuple):
            return [type(value).__name__, *value]
        if type(value) is dict:
            return ["dict", *value.items()]
        if isinstance(value, Set):
            return ["set", *sorted(map(self._of, value))]
        if is_jitted(value):
            return [value.py_func]
        return self._state(value)

    def _held(self, function: FunctionType) -> list[Any]:
        """What a function has taken along from the place where it was made."""
        held = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It is still empty.
                held.append(cell.cell_contents)
        return held

    def _function(self, function: FunctionType) -> list[Any]:
        code = function.__code__
        self._use(function.__globals__, _operands(code, "LOAD_GLOBAL", "LOAD_NAME"))
        imported = dict(_imported(code))
        self.imported.update(imported)
        sources = [file.read_bytes() for files in imported.values() for file in files]
        defaults = function.__defaults__, function.__kwdefaults__
        return [code, defaults, vars(function), self._held(function), sources]

    def _state(self, value: Any) -> list[Any]:
        """What a copy of it would be made from. An open file or a lock counts only by its type."""
        reduce = cloudpickle.Pickler.dispatch_table.get(type(value))
        try:
            reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:
            return [type(value)]
        if isinstance(reduced, str):  # It stands for a global, such as a cached function.
            return [reduced, getattr(value, "__wrapped__", None)]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]
