"""An agent or a function that the user hands over as a Python object, as from a notebook."""

import hashlib
import json
import pickle
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import ModuleType
from typing import Any

import cloudpickle

from offramp import SettingError
from offramp_agents.specs.digests import Digests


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


@dataclass(frozen=True)
class UserObject:
    """It goes to other processes by value, so they run the very code that was digested."""

    name: str
    digest: str
    parts: dict[str, str] = field(compare=False)
    """A digest for the object, and for each global name that it uses."""
    value: Any = field(compare=False)
    modules: tuple[ModuleType, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, value: Any) -> "UserObject":
        name = name_of(value)
        try:
            found = Digests(name, value)
        except RecursionError:
            raise SettingError(f"{name} uses data that is nested too deeply to compare.") from None
        digest = hashlib.sha256(json.dumps(list(found.parts.values())).encode()).hexdigest()
        return cls(full_name_of(value), digest, found.parts, value, tuple(found.modules))

    @cached_property
    def _pickled(self) -> bytes:
        already = cloudpickle.list_registry_pickle_by_value()
        modules = [one for one in self.modules if one.__name__ not in already]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(self.value)
        except Exception as error:
            raise SettingError(
                f"{self.name} cannot be sent to another process: {error}. Pass jobs=1, or make "
                "what cannot be pickled inside its methods."
            ) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (self.name, self.digest, self.parts, self._pickled)

    def __deepcopy__(self, memo: Any) -> "UserObject":
        return self


def _arrived(name: str, digest: str, parts: dict[str, str], pickled: bytes) -> UserObject:
    return UserObject(name, digest, parts, pickle.loads(pickled))
