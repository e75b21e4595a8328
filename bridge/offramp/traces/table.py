"""Reads a trace from tables: one with all the vehicles, or one for each."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from pyarrow import compute as pc

from offramp.state import Array
from offramp.tables.files import FileError
from offramp.tables.table import Table
from offramp.traces.columns import UNIT_IN_NAME, meanings
from offramp.traces.fcd import PERSONS
from offramp.traces.samples import Reading, Samples
from offramp.traces.times import is_in_numbers, read_times

_SUMOS_PERSON_TYPES = ("DEFAULT_PEDTYPE", "DEFAULT_CONTAINERTYPE")
_POINT = r"^POINT ?\((?P<first>\S+) (?P<second>\S+)\)$"
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def _with_points_spread(table: Table) -> Table:
    """A last column of POINT(a b) counts as two."""
    cells = table.columns[-1]
    if table.delimiter is None or not pc.match_substring_regex(cells[0], _POINT).as_py():
        return table
    both = [one.fill_null("") for one in pc.extract_regex(cells, _POINT).flatten()]
    return replace(table, names=[*table.names, ""], columns=[*table.columns[:-1], *both])


def _is_sumos(table: Table) -> bool:
    return "timestep_time" in table.names or {"time", "id", "lane", "edge"} <= set(table.names)


def _has_lane(table: Table) -> Array:
    lanes = [name for name in table.names if name.rpartition("_")[2] == "lane"]
    return ~table.is_empty(lanes[0]) if lanes else np.zeros(len(table), bool)


def _sumos_persons(table: Table, named_by: str) -> Array:
    """SUMO lists persons in the vehicles' columns, which it names after the first row's kind.

    Only vehicles have a lane, but in a mesoscopic run none has. Then only the type tells.
    """
    kind, has_lane = named_by.rpartition("_")[0], _has_lane(table)
    if (column := f"{kind}_type".lstrip("_")) not in table.names:
        return ~has_lane & has_lane.any()
    types, index = table.distinct(column)
    if has_lane.any():
        return ~has_lane & ~np.isin(index, index[has_lane])
    of_persons = [*_SUMOS_PERSON_TYPES, *types[: kind in ("person", "container")]]
    return np.isin(types, of_persons)[index]


def _used_rows(table: Table, columns: dict[str, int], dropped: Counter[str]) -> Table:
    """The columns under their meanings, without persons and without rows that have only a time."""
    used = table.selected(columns)
    if "vehicle" not in columns:
        return used
    nameless = used.is_empty("vehicle")
    for place in {"x", "y", "lon", "lat"} & columns.keys() if nameless.any() else ():
        used.require("vehicle", ~nameless | used.is_empty(place), "but the row has a place")
    if not _is_sumos(table):
        return used.among(~nameless)
    persons = _sumos_persons(table.among(~nameless), table.names[columns["vehicle"]])
    dropped[PERSONS] += int(persons.sum())
    return used.among(~nameless).among(~persons)


def _vehicles(table: Table) -> tuple[list[str], Array]:
    """Their names, and each row's index among them. Without a column, each file is a vehicle."""
    if "vehicle" not in table.names:
        folder = os.path.commonpath([path.parent for path in table.lines.paths])
        return [str(path.relative_to(folder)) for path in table.lines.paths], table.lines.files
    texts, index = table.distinct("vehicle")
    names: dict[str, int] = {}
    plain = (" ".join(unicodedata.normalize("NFKC", text).split()) for text in texts)
    same = [names.setdefault(name, len(names)) for name in plain]
    return list(names), np.array(same, np.int32)[index]


def _facts(table: Table, columns: dict[str, int]) -> dict[str, str]:
    form = f"text with {_DELIMITERS[table.delimiter]}" if table.delimiter else "Parquet"
    used = [
        f"{meaning} = {table.names[index] or f'column {index + 1}'}"
        for meaning, index in columns.items()
    ]
    return {
        "Format": f"{'SUMO floating-car data' if _is_sumos(table) else 'table'}, {form}",
        "Columns": ", ".join(used if "vehicle" in columns else ["vehicle = the file", *used]),
    }


def samples_in(name: Path, tables: Iterable[Table], reading: Reading, pattern: bool) -> Samples:
    """`name` is the file, or the pattern that gave the tables."""
    parts: list[Table] = []
    dropped: Counter[str] = Counter()
    for whole in (_with_points_spread(one) for one in tables if len(one)):
        own = meanings(whole, reading.columns, pattern)
        if not parts:
            columns, facts, sumo = own, _facts(whole, own), _is_sumos(whole)
            unit = reading.time_unit or UNIT_IN_NAME.get(whole.names[own["time"]])
            laneless = sumo and not _has_lane(whole).any()
            used_last = len(whole.names) - 1 in own.values()
        elif own.keys() != columns.keys():
            raise whole.header_error(f"its columns are not those of {parts[0].lines.paths[0]}")
        parts.append(_used_rows(whole, own, dropped))
    if not sum(map(len, parts)):
        raise FileError(name, "it holds no vehicle" + f", only {PERSONS}" * bool(dropped[PERSONS]))
    table = Table.joined(parts)
    if sumo or not is_in_numbers(table):
        reading.refuse(name, "its times need no unit", "time_unit")
    times = read_times(table, "s" if sumo else unit)
    degrees = "lon" in columns
    x, y = (table.numbers(axis) for axis in (("lon", "lat") if degrees else ("x", "y")))
    if not degrees:
        for axis, numbers in (("x", x), ("y", y)):
            table.require(axis, np.isfinite(numbers), "which is not a place")
    return Samples(
        *_vehicles(table),
        times.seconds,
        x,
        y,
        table.lines,
        "sumo" if sumo else "table",
        facts | {"Times": times.form},
        dropped,
        degrees if degrees or (reading.columns and not sumo) else None,
        times.assumed,
        may_be_cut=used_last and not table.ends_line,
        may_hold_persons=laneless and not reading.columns,
        unrounded=sumo and table.delimiter is None,
    )
