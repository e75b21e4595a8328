"""The errors that offramp raises on purpose. Each message is meant for the user."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches


class OfframpError(Exception):
    """The base class of the errors that offramp raises on purpose."""


class SettingError(OfframpError, ValueError):
    """A name, a value or a file is wrong."""


class ActionError(OfframpError, ValueError):
    """An action was refused. The environment has not moved."""


class HostError(OfframpError):
    """A JDK or an EdgeCloudSim build is missing or does not fit."""


class SimulatorError(OfframpError):
    """The JVM failed, died or hung."""


class StorageError(OfframpError):
    """Results could not be written or read back, or another run is writing them."""


def suggest(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = get_close_matches(name, known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}."


def look_up[T](kind: str, name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise SettingError(f"Unknown {kind} {name!r}; {suggest(name, known)}")
    return known[name]
