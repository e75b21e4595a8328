"""An agent or a function that the user hands over as a Python object, as from a notebook."""

import hashlib
import json
import pickle
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from inspect import signature
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from offramp import SettingError
from offramp_agents.specs.digests import Digests
from offramp_agents.specs.plugins import refresh

_UNTRACKED = {"class_tracker_id": None}


def name_of(value: Any) -> str:
    if isinstance(value, partial):
        plain = str, int, float, tuple, list, type(None)
        shown = (
            f"{key}={own if isinstance(own, plain) else name_of(own)}"
            for key, own in value.keywords.items()
        )
        return f"{name_of(value.func)}({', '.join(shown)})"
    return str(getattr(value, "__name__", type(value).__name__))


def full_name_of(value: Any) -> str:
    """As `module:Name`, which no bundled agent's name can be mistaken for."""
    source = value.func if isinstance(value, partial) else value
    return f"{getattr(source, '__module__', None) or 'python'}:{name_of(value)}"


class _Apart(pickle.Unpickler):
    """Makes classes anew. In the user's own process, cloudpickle would refill the originals."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if not (module.startswith("cloudpickle") and name.startswith("_make_skeleton")):
            return found
        names = signature(found).parameters
        return lambda *given: found(**dict(zip(names, given, strict=True)) | _UNTRACKED)


def _code_in(file: str, make: Any, arguments: tuple[Any, ...]) -> CodeType:
    return make(*arguments).replace(co_filename=file)


class _WithFileNames(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle leaves them out, and an error could then not name the user's line."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return _code_in, (value.co_filename, *self.dispatch_table[CodeType](value))
        return super().reducer_override(value)


def _pickled(value: Any, modules: Iterable[ModuleType]) -> bytes:
    """With the code of those modules, and not only their names."""
    already = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as registered:
        for module in (one for one in modules if one.__name__ not in already):
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        _WithFileNames(file := BytesIO()).dump(value)
        return file.getvalue()


@dataclass(frozen=True)
class UserObject:
    """Each use gets a copy of it as it was digested, in this process and in any other."""

    name: str
    digest: str
    parts: dict[str, str] = field(compare=False)
    """A digest for the object, and for each global name that it uses."""
    value: Any = field(compare=False)
    pickled: bytes = field(default=b"", compare=False, repr=False)
    refusal: str = field(default="", compare=False)
    """Why it cannot be pickled, if it cannot."""

    @classmethod
    def of(cls, value: Any) -> UserObject:
        name = name_of(value)
        try:
            found = Digests(name, value)
            for module in sorted(found.imported):
                refresh(f"{module}:", Path())
        except Exception as error:
            raise SettingError(
                f"offramp cannot tell whether {name} has changed: {type(error).__name__}: "
                f"{error!s:.200}. Make its data inside its methods, or name it as file.py:Name."
            ) from error
        digest = hashlib.sha256(json.dumps(list(found.parts.values())).encode()).hexdigest()
        made = partial(cls, full_name_of(value), digest, found.parts, value)
        try:
            return made(_pickled(value, found.modules))
        except Exception as error:
            return made(refusal=str(error) or type(error).__name__)

    @cached_property
    def importable(self) -> bool:
        """Whether its `name` finds it again in another program."""
        with suppress(ImportError, AttributeError, ValueError):
            return not self.name.startswith("__main__:") and resolve_name(self.name) is self.value
        return False

    def fresh(self) -> Any:
        """With its own copy of every global that it uses; or itself, if it cannot be copied."""
        return self.value if self.refusal else _Apart(BytesIO(self.pickled)).load()

    def require_unchanged(self) -> None:
        """One that cannot be copied would carry its changes from one cell into the next."""
        if self.refusal and (now := Digests(name_of(self.value), self.value).parts) != self.parts:
            changed = ", ".join(name for name in now if now[name] != self.parts.get(name))
            raise SettingError(
                f"{changed} changed during the run, and {self.name} cannot be copied for each "
                f"cell: {self.refusal}. Make what cannot be pickled inside its methods."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        if self.refusal:
            raise SettingError(
                f"{self.name} cannot be sent to another process: {self.refusal}. Pass jobs=1, or "
                "make what cannot be pickled inside its methods."
            )
        return _arrived, (self.name, self.digest, self.parts, self.pickled)


def _arrived(name: str, digest: str, parts: dict[str, str], pickled: bytes) -> UserObject:
    return UserObject(name, digest, parts, _Apart(BytesIO(pickled)).load(), pickled)
