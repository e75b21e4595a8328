"""Reads and checks a scenario's `workload`: its table of tasks."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from offramp.errors import SettingError, suggest
from offramp.scenario.keys import Scenario
from offramp.scenario.link_rates import refuse_hopeless_links
from offramp.scenario.tasks import TaskKind, TaskRow
from offramp.state import Array, TaskTable

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 10_000_000
_LARGEST = 1e15
_SIZES = ("input_kb", "output_kb", "length_gi", "deadline_s")


def _read(path: Path) -> "pd.DataFrame":
    """The cells as text, indexed by their lines."""
    import pandas as pd

    try:
        rows = pd.read_csv(path, dtype=str, skip_blank_lines=False, nrows=MAX_ROWS + 1)
    except ValueError as error:
        raise SettingError(f"{path}: {error}") from None
    if len(rows) > MAX_ROWS:
        raise SettingError(f"{path} has more than the limit of {MAX_ROWS:,} rows.")
    rows.index += 2
    return rows.dropna(how="all")


def _check_columns(rows: "pd.DataFrame", source: str) -> None:
    for name in rows:
        if name not in TaskRow.model_fields:
            advice = suggest(str(name), TaskRow.model_fields)
            raise SettingError(f"{source}: unknown column {name!r:.40}; {advice}")
    for name, field in TaskRow.model_fields.items():
        if field.is_required() and name not in rows:
            raise SettingError(f"{source}: the column {name} is missing.")
    if rows.empty:
        raise SettingError(f"{source} lists no task.")


def _checked(
    rows: "pd.DataFrame",
    where: Callable[[Any], str],
    vehicles: int,
    names: tuple[str, ...],
    end_s: float,
) -> TaskTable:
    import pandas as pd

    def require(name: str, fits: Array, rule: str) -> None:
        for at in np.flatnonzero(~fits)[:1]:
            cell = rows[name].iloc[at]
            shown = "empty" if pd.isna(cell) else f"{cell:.40}" if isinstance(cell, str) else cell
            raise SettingError(f"{where(rows.index[at])}: {name} is {shown}, but {rule}.")

    rows = rows.reindex(columns=list(TaskRow.model_fields)).fillna({"output_kb": 0})
    columns = {}
    for name in ("time", "vehicle", *_SIZES):
        values = columns[name] = pd.to_numeric(rows[name], errors="coerce").to_numpy(float)
        require(name, (values >= 0) & (values <= _LARGEST), "it must be a number from 0 to 1e15")
    for name in ("length_gi", "deadline_s"):
        require(name, columns[name] > 0, "it must be above 0")
    vehicle = columns["vehicle"]
    rule = f"it must be a whole number below `vehicles`, which is {vehicles}"
    require("vehicle", (vehicle % 1 == 0) & (vehicle < vehicles), rule)
    rule = f"the episode ends at {end_s:g} s; raise `slots`"
    require("time", columns["time"] < end_s - 1e-9, rule)
    indices = {str(index): index for index in range(len(names))}
    named = (
        rows["application"]
        .astype("string")
        .map(indices | {name: index for index, name in enumerate(names)})
    )
    unnamed = rows["application"].isna().to_numpy()
    rule = f"the applications are {', '.join(names):.200}"
    require("application", unnamed | named.notna().to_numpy(), rule)
    columns["application"] = np.where(unnamed, vehicle % len(names), named.to_numpy(float))
    order = np.argsort(columns["time"], kind="stable")
    return TaskTable(
        {one.name: columns[one.name][order].astype(one.type) for one in TaskTable.columns()}
    )


@lru_cache(maxsize=1)  # A study opens one batch after another on the same table.
def _remembered(workload: Path | tuple[TaskRow, ...], version: object, *limits: Any) -> TaskTable:
    import pandas as pd

    if isinstance(workload, Path):
        _check_columns(rows := _read(workload), str(workload))
        return _checked(rows, lambda line: f"{workload}, line {line}", *limits)
    rows = pd.DataFrame([row.model_dump() for row in workload], dtype=object)
    return _checked(rows, lambda index: f"workload.{index}", *limits)


def table_of(scenario: Scenario) -> TaskTable:
    """The tasks of a scenario that has a `workload`, in order of time and then of their rows."""
    version: object = None
    assert scenario.workload is not None
    if isinstance(path := scenario.workload, Path):
        if not path.is_file():
            raise SettingError(f"workload: there is no file {path}.")
        version = path.stat().st_ctime_ns, path.stat().st_size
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
