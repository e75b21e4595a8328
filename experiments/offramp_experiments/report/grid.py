"""An experiment's settings as people read them: sorted axes, with names, units and ticks."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from offramp import SettingError
from offramp.settings import flattened
from offramp.state import Array
from offramp_experiments.report.swept_keys import ShownKey, name_of, own_value, shown_key
from offramp_experiments.report.words import distinct, listed
from offramp_experiments.study.sweep import Axis, Step, Sweep

_MOST_KEYS_IN_A_NAME = 3
_MOST_CHOICES = 20
_KEY = re.compile(r"(?:^| )([^\s=]+)=")
Labels = Mapping[str, str]


@dataclass(frozen=True)
class ShownAxis:
    keys: tuple[str, ...]
    name: str
    unit: str
    steps: tuple[Step, ...]
    """Sorted, as are `ticks` and `numbers`."""
    ticks: tuple[str, ...]
    numbers: tuple[float, ...] | None
    """Where the steps lie, if each is a number of its own."""
    ordered: bool
    """Whether each step is more of something than the last, so that a line may join them."""

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def value(self, step: int) -> str:
        tick = self.ticks[step]
        return f"{tick} {self.unit}".strip() if tick[-1:].isdigit() else tick

    def step_of(self, key: str, wanted: Any) -> int:
        """By its value in any unit, or else by its label or its tick."""
        key = key if key in self.keys else self.keys[0]
        own = own_value(wanted, key)
        for number, step in enumerate(self.steps):
            if own_value(step.changes[key], key) == own:
                return number
        if wanted in self.ticks:
            return self.ticks.index(wanted)
        choices = [repr(step.label or step.changes[key]) for step in self.steps]
        raise SettingError(
            f"{key} was never {wanted!r}; choose from {listed(choices, _MOST_CHOICES)}."
        )


def _columns(axis: Axis) -> dict[str, list[Any]]:
    """Each key's values. Sections that differ in a few keys are read as a sweep of those."""
    flat = [flattened(step.changes) for step in axis.steps]
    if all(one.keys() == flat[0].keys() for one in flat):
        columns = {key: [one[key] for one in flat] for key in flat[0]}
        moving = {
            key: values
            for key, values in columns.items()
            if key in axis.keys or any(value != values[0] for value in values)
        }
        if 0 < len(moving) <= max(_MOST_KEYS_IN_A_NAME, len(axis.keys)):
            return moving
    return {key: [step.changes[key] for step in axis.steps] for key in axis.keys}


def _together(parts: Sequence[ShownKey], label: str | None) -> ShownKey:
    """Keys that move together lie where the first does."""
    if len({(one.unit, *one.texts) for one in parts}) == 1:
        name = parts[0].name if label else " and ".join(one.name for one in parts)
        return parts[0]._replace(name=name)
    names = (f"{one.name} ({one.unit})" if one.unit else one.name for one in parts)
    each = (
        [f"{text} {one.unit}".strip() if label else text for text in one.texts] for one in parts
    )
    texts = [" / ".join(step) for step in zip(*each, strict=True)]
    return ShownKey(label or " / ".join(names), "", texts, parts[0].amounts)


def _shown(axis: Axis, labels: Labels) -> ShownAxis:
    columns = _columns(axis)
    of_one_key = len(axis.keys) > 1 and axis.label in map(labels.get, axis.keys)
    label = None if of_one_key else axis.label
    parts = [shown_key(key, values, label or labels.get(key)) for key, values in columns.items()]
    name, unit, texts, amounts = _together(parts, label)
    named = any(step.label is not None for step in axis.steps)
    if named:
        name, unit = axis.label or " and ".join(map(name_of, axis.keys)), ""
        texts = [step.label or text for step, text in zip(axis.steps, texts, strict=True)]
    values = next(iter(columns.values()))
    order = sorted(
        range(len(texts)), key=lambda at: (not amounts[at], amounts[at] or (), values[at] is True)
    )
    ordered = all(amounts) and len(set(amounts)) == len(amounts)
    numbers = tuple(each[0] for at in order if (each := amounts[at]) and len(set(each)) == 1)
    spaced = ordered and not named and len(set(numbers)) == len(order)
    steps, ticks = tuple(axis.steps[at] for at in order), distinct(texts[at] for at in order)
    return ShownAxis(
        axis.keys, name, unit, steps, tuple(ticks), numbers if spaced else None, ordered
    )


def _literal(text: str) -> Any:
    with suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(text)
    return text


def _read(settings: Sequence[str], sweep: Sweep, labels: Labels) -> tuple[Sweep, list[list[Step]]]:
    """From the settings' own text, for those that the sweep lacks, such as a `train_at`."""
    split = [_KEY.split(setting)[1:] for setting in settings]
    points = [dict(zip(parts[::2], parts[1::2], strict=True)) for parts in split]
    keys = dict.fromkeys(key for point in points for key in point)
    known = [axis for axis in sweep.axes if keys.keys() >= set(axis.keys)]
    taken = {key for axis in known for key in axis.keys}
    axes, columns = [], []
    for axis in (*known, *(Axis((key,), (), labels.get(key)) for key in keys if key not in taken)):
        steps = {tuple(map(str, step.changes.values())): step for step in axis.steps}
        found = [tuple(point.get(key, "None") for key in axis.keys) for point in points]
        for texts in found:
            if texts not in steps:
                steps[texts] = Step(dict(zip(axis.keys, map(_literal, texts), strict=True)))
        axes.append(replace(axis, steps=tuple(steps.values())))
        columns.append([steps[texts] for texts in found])
    return Sweep(tuple(axes)), [[one[at] for one in columns] for at in range(len(settings))]


@dataclass(frozen=True)
class Grid:
    axes: tuple[ShownAxis, ...]
    places: Mapping[str, tuple[int, ...]]
    """For each setting, its step on each axis."""

    @classmethod
    def of(
        cls, settings: Iterable[str], sweep: Sweep | None = None, labels: Labels | None = None
    ) -> Self:
        settings, sweep, labels = list(settings), sweep or Sweep(), labels or {}
        points: dict[str, Sequence[Step]] = {one.setting: one.steps for one in sweep.points()}
        if not points.keys() >= set(settings):
            sweep, steps = _read(settings, sweep, labels)
            points = dict(zip(settings, steps, strict=True))
        axes = [_shown(axis, labels) for axis in sweep.axes]
        names = Counter(axis.name for axis in axes)
        axes = [
            replace(one, name=", ".join(one.keys)) if names[one.name] > 1 else one for one in axes
        ]
        number = {id(step): at for axis in axes for at, step in enumerate(axis.steps)}
        places = {one: tuple(number[id(step)] for step in points[one]) for one in settings}
        return cls(tuple(axes), places)

    def without(self, keys: Iterable[str]) -> Grid:
        gone = set(map(self.axis_of, keys))
        kept = [at for at in range(len(self.axes)) if at not in gone]
        places = {one: tuple(place[at] for at in kept) for one, place in self.places.items()}
        return Grid(tuple(self.axes[at] for at in kept), places)

    def steps(self, rows: pd.DataFrame) -> Array:
        """[rows, axes]."""
        codes, settings = pd.factorize(rows["setting"])
        places = np.array([self.places[one] for one in settings], int)
        return places.reshape(len(settings), len(self.axes))[codes]

    def sort(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows of one setting keep their order."""
        return rows.iloc[np.lexsort(self.steps(rows).T[::-1])] if self.axes else rows

    def varying(self, rows: pd.DataFrame) -> list[int]:
        """The axes on which these rows differ."""
        steps = self.steps(rows)
        return [int(axis) for axis in np.flatnonzero((steps != steps[:1]).any(axis=0))]

    def title(self, setting: str, axes: Iterable[int] | None = None, named: bool = True) -> str:
        """Such as `Vehicles: 20, V2I bandwidth: 5 MHz`, or `20, 5 MHz` if not `named`."""
        chosen, place = range(len(self.axes)) if axes is None else axes, self.places[setting]
        parts = ((self.axes[at].name, self.axes[at].value(place[at])) for at in chosen)
        return ", ".join(f"{name}: {value}" if named else value for name, value in parts)

    def titles(
        self, rows: pd.DataFrame, axes: Sequence[int] | None = None, named: bool = True
    ) -> pd.Series:
        titles = {one: self.title(one, axes, named) for one in rows["setting"].unique()}
        return rows["setting"].map(titles).astype(str)

    def axis_of(self, key: str) -> int:
        """By one of its keys, or by its name."""
        for number, axis in enumerate(self.axes):
            if key in (*axis.keys, ", ".join(axis.keys), axis.name, axis.heading):
                return number
        keys = [one for axis in self.axes for one in axis.keys]
        choices = f"choose from {', '.join(keys)}" if keys else "it sweeps nothing"
        raise SettingError(f"The experiment does not sweep {key!r}; {choices}.")
