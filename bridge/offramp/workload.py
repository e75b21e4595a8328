"""Reads and checks a scenario's `workload`: its table of tasks."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from offramp.errors import SettingError
from offramp.scenario.keys import Scenario
from offramp.scenario.link_rates import refuse_hopeless_links
from offramp.scenario.tasks import TaskKind, TaskRow
from offramp.state import Array, TaskTable
from offramp.tables.files import FileError, check_size, version_of

MAX_ROWS = 10_000_000
_LARGEST = 1e15
_SIZES = ("input_kb", "output_kb", "length_gi", "deadline_s")
_NUMBERS = ("time", "vehicle", *_SIZES)
_COLUMNS = {name: name for name in TaskRow.model_fields} | {"time_s": "time"}


class _Rows(NamedTuple):
    """The tasks as they were written, in a file or in the scenario."""

    numbers: dict[str, Array]
    applications: list[str]
    """The different texts in that column. An empty one names no application."""
    application: Array
    """Each row's index among them."""
    require: Callable[[str, Array, str], None]
    """Takes a column, the rows that fit, and the rule. It refuses the first that does not."""


def _in_file(path: Path) -> _Rows:
    from offramp.tables.reader import read_table

    check_size(path, [path], MAX_ROWS)
    required = [key for key, field in TaskRow.model_fields.items() if field.is_required()]
    table = read_table(path, _COLUMNS).by_key(_COLUMNS, required)
    found = table.names
    if not len(table):
        raise FileError(path, "it lists no task")
    numbers = {name: table.numbers(name) for name in _NUMBERS if name in found}
    given = ~table.is_empty("output_kb") if "output_kb" in found else np.zeros(len(table), bool)
    numbers["output_kb"] = np.where(given, numbers.get("output_kb", 0), 0.0)
    unnamed = [""], np.zeros(len(table), int)
    applications = table.distinct("application") if "application" in found else unnamed
    return _Rows(numbers, *applications, table.require)


def _in_scenario(rows: tuple[TaskRow, ...]) -> _Rows:
    def require(name: str, fits: Array, rule: str) -> None:
        for at in np.flatnonzero(~fits)[:1]:
            raise SettingError(f"workload.{at}: {name} is {getattr(rows[at], name)!r:.40}, {rule}.")

    numbers = {name: np.array([getattr(row, name) for row in rows], float) for name in _NUMBERS}
    applications = ["" if row.application is None else str(row.application) for row in rows]
    return _Rows(numbers, applications, np.arange(len(rows)), require)


def _applications(rows: _Rows, names: tuple[str, ...]) -> Array:
    """Each task's, as an index. A name that is a number counts as a name."""
    known = {f"{index}{end}": index for index in range(len(names)) for end in ("", ".0")}
    known |= {name: index for index, name in enumerate(names)} | {"": len(names)}
    named = np.array([known.get(text, -1) for text in rows.applications])[rows.application]
    rows.require("application", named >= 0, f"but the applications are {', '.join(names):.200}")
    return np.where(named < len(names), named, rows.numbers["vehicle"] % len(names))


def _checked(rows: _Rows, vehicles: int, names: tuple[str, ...], end_s: float) -> TaskTable:
    columns, require = rows.numbers, rows.require
    for name, values in columns.items():
        require(name, (values >= 0) & (values <= _LARGEST), "but it must be from 0 to 1e15")
    for name in ("length_gi", "deadline_s"):
        require(name, columns[name] > 0, "but it must be above 0")
    vehicle = columns["vehicle"]
    rule = f"but it must be a whole number below `vehicles`, which is {vehicles}"
    require("vehicle", (vehicle % 1 == 0) & (vehicle < vehicles), rule)
    rule = f"but the episode ends at {end_s:g} s; raise `slots`"
    require("time", columns["time"] < end_s - 1e-9, rule)
    columns = columns | {"application": _applications(rows, names)}
    order = np.argsort(columns["time"], kind="stable")
    return TaskTable(
        {one.name: columns[one.name][order].astype(one.type) for one in TaskTable.columns()}
    )


@lru_cache(maxsize=1)  # A study opens one batch after another on the same table.
def _remembered(workload: Path | tuple[TaskRow, ...], version: object, *limits: Any) -> TaskTable:
    rows = _in_file(workload) if isinstance(workload, Path) else _in_scenario(workload)
    return _checked(rows, *limits)


def table_of(scenario: Scenario) -> TaskTable:
    """The tasks of a scenario that has a `workload`, in order of time and then of their rows."""
    version: object = None
    assert scenario.workload is not None
    if isinstance(path := scenario.workload, Path):
        if not path.is_file():
            raise SettingError(f"workload: there is no file {path}.")
        version = version_of([path])
    limits = scenario.vehicles, tuple(scenario.applications), scenario.slots * scenario.slot_s
    return _remembered(scenario.workload, version, *limits)


def task_kinds(scenario: Scenario) -> list[TaskKind]:
    """The applications. With a `workload`, their ranges and intervals are those of its rows."""
    kinds = list(scenario.applications.values())
    if scenario.workload is None:
        return kinds
    table = table_of(scenario)
    for index, kind in enumerate(kinds):
        own = table.application == index
        own = own if own.any() else ~own
        ranges = {
            name: (float(table.arrays[name][own].min()), float(table.arrays[name][own].max()))
            for name in _SIZES
        }
        senders = len(np.unique(table.vehicle[own]))
        interval_s = senders * scenario.slots * scenario.slot_s / int(own.sum())
        kinds[index] = kind.model_copy(
            update=ranges | {"cycles_per_bit": None, "interval_s": interval_s}
        )
    refuse_hopeless_links(scenario, kinds, "workload")
    return kinds
