"""The one decorator that compiles offramp's loops with Numba and keeps their machine code.

Numba's own cache does not serve here. It writes beside the source, fails where it can write
nowhere, lets two processes give one file name to different code, and misses a change in a function
or constant of another file. Here each compilation is one file in the user's cache folder, named by
a digest of all that went into it.
"""

import hashlib
import inspect
import os
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumType
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast, overload

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.runtime.nrt import rtsys
from numba.extending import is_jitted
from platformdirs import user_cache_path

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
"""Their versions stand for their code."""


@overload
def compiled[Function: Callable[..., Any]](function: Function, /, **options: Any) -> Function: ...
@overload
def compiled[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, **options: Any) -> Any:
    """Compiles a function at its first call: `@compiled`, or `@compiled(inline="always")`.

    The options are those of `numba.njit`. Division by zero gives infinity or NaN, as in NumPy.
    """

    def decorate(plain: Any) -> Any:
        dispatcher = numba.njit(**{"error_model": "numpy", **options})(plain)
        if is_jitted(dispatcher):  # NUMBA_DISABLE_JIT=1 leaves it as it is.
            cast(Any, dispatcher)._cache = _Cache(dispatcher)
        return dispatcher

    return decorate if function is None else decorate(function)


class _Cache(caching.NullCache):
    """Keeps one function's compilations. Whatever it cannot read or write is compiled again."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            stored = self._file(sig, target_context.codegen()).read_bytes()
        except OSError, RuntimeError:  # The second: the user has no home.
            return None
        checksum, content = stored[:32], stored[32:]
        if checksum != hashlib.sha256(content).digest():
            return None
        # Stored code needs only the symbols of these two. Numba's whole compiler takes 0.3 s more.
        rtsys.initialize(target_context)
        import_module("numba.cpython.hashing")
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(content))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        content = serialize.dumps(cres._reduce())
        with suppress(OSError, RuntimeError):
            file = self._file(sig, cres.codegen)
            file.parent.mkdir(parents=True, exist_ok=True)
            partial = file.with_name(f".{secrets.token_hex(8)}")
            try:
                partial.write_bytes(hashlib.sha256(content).digest() + content)
                os.replace(partial, file)
            finally:
                partial.unlink(missing_ok=True)

    def _file(self, signature: Any, codegen: Any) -> Path:
        tools = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        checks = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
        facts = _facts((tools, checks, signature, self._dispatcher), set())
        digest = hashlib.sha256("\0".join(facts).encode()).hexdigest()[:32]
        return user_cache_path("offramp") / "loops" / f"{self._dispatcher.__name__}-{digest}"


def _facts(value: Any, seen: set[int]) -> Iterator[str]:
    """All that machine code takes from a value, in words that are the same in every process."""
    parts: Any = ()
    function = inspect.unwrap(value) if callable(value) else None  # Also behind an `intrinsic`.
    if isinstance(function, FunctionType) and function.__module__.split(".")[0] not in _LIBRARIES:
        yield f"{function.__module__}.{function.__qualname__}"
        if id(value) not in seen:
            seen.add(id(value))
            options = sorted(getattr(value, "targetoptions", {}).items())
            parts = options, function.__defaults__, function.__code__, _used_by(function)
    elif isinstance(value, CodeType):
        yield value.co_code.hex()
        parts = value.co_names, value.co_varnames, value.co_consts
    elif isinstance(value, tuple | list):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        parts = value
    elif isinstance(value, numba.types.BaseTuple):
        yield f"{value} {getattr(value, 'fields', '')}"
        parts = value
    elif isinstance(value, frozenset):
        parts = sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, EnumType):
        yield repr(dict(value.__members__))
    elif isinstance(value, type | ModuleType) or hasattr(value, "__qualname__"):
        yield f"{value.__name__} {getattr(value, '_fields', '')}"
    else:
        yield repr(value)
    for part in parts:
        yield from _facts(part, seen)


def _used_by(function: Any) -> list[Any]:
    """The functions and constants that a function names, also as `module.name`."""
    names = _names(function.__code__)
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    used += [function.__globals__[name] for name in names if name in function.__globals__]
    modules = {np}
    for value in used:  # Grows on the way, for `package.module.name`.
        if isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            used += [vars(value)[name] for name in names if name in vars(value)]
    return used


def _names(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]
