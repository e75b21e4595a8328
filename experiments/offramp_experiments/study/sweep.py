"""A sweep's axes. Each moves one key, or several together, through its values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from offramp.scenario.units import in_own_units

OF_AGENT = "agent."
"""A swept key that starts so is a setting of the agents."""
Values = Sequence[Any] | Mapping[str, Any]
"""As a study lists them: plain, or each under its label."""


def number_of(key: str, value: Any) -> float | None:
    """A key's value in that key's own unit, if it is one number."""
    value = value if key.startswith(OF_AGENT) else in_own_units(value, key)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


@dataclass(frozen=True)
class Step:
    changes: dict[str, Any]
    """Each key of the axis with its value, as it was written."""
    label: str | None = None


@dataclass(frozen=True)
class Axis:
    keys: tuple[str, ...]
    steps: tuple[Step, ...]
    label: str | None = None
    """The study's own name for it."""

    @property
    def name(self) -> str:
        return ", ".join(self.keys)


def axis_of(name: str, values: Values, labels: Mapping[str, str]) -> Axis:
    """`name` is one key, or several with commas between them."""
    keys = tuple(key.strip() for key in name.split(","))
    labelled = values.items() if isinstance(values, Mapping) else [(None, one) for one in values]
    steps = []
    for label, value in labelled:
        if len(keys) > 1 and not (isinstance(value, list | tuple) and len(value) == len(keys)):
            raise ValueError(
                f"{name} moves {len(keys)} keys together, so each of its values is a list of "
                f"{len(keys)}, and not {value!r:.60}"
            )
        changes = dict(zip(keys, value if len(keys) > 1 else [value], strict=True))
        steps.append(Step(changes, label))
    names = (name, ", ".join(keys), *keys)
    return Axis(keys, tuple(steps), next((labels[one] for one in names if one in labels), None))


@dataclass(frozen=True)
class Point:
    """One step of each axis."""

    steps: tuple[Step, ...] = ()

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Point:
        return cls(tuple(Step({key: value}) for key, value in values.items()))

    @property
    def values(self) -> dict[str, Any]:
        return {key: value for step in self.steps for key, value in step.changes.items()}

    @property
    def setting(self) -> str:
        """What the tables call it. No label changes that."""
        return " ".join(f"{key}={value}" for key, value in self.values.items())


@dataclass(frozen=True)
class Sweep:
    axes: tuple[Axis, ...] = ()

    @classmethod
    def of(cls, swept: Mapping[str, Values], labels: Mapping[str, str]) -> Sweep:
        return cls(tuple(axis_of(name, values, labels) for name, values in swept.items()))

    @property
    def keys(self) -> list[str]:
        return [key for axis in self.axes for key in axis.keys]

    def points(self) -> Iterator[Point]:
        """Every combination, with the last axis moving fastest. With no axes there is one point."""
        return map(Point, product(*(axis.steps for axis in self.axes)))
