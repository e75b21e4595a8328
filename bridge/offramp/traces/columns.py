"""What each column of a table of places means: by its name, or by `road.trace_columns`."""

from offramp.scenario.road import SKIPPED, TIME_UNITS_S
from offramp.tables.table import Table

_UNITS = {unit: unit for unit in TIME_UNITS_S} | {"sec": "s", "seconds": "s", "milliseconds": "ms"}
_TIMES = (
    *("time", "t", "timestep", "timestep_time", "timestamp", "time_stamp", "ts", "epoch"),
    *("datetime", "date_time", "gps_time", "unix_time", "utc", "time_utc"),
)
UNIT_IN_NAME = {f"{name}_{end}": unit for name in _TIMES for end, unit in _UNITS.items()}
_VEHICLES = ("vehicle", "veh", "car", "taxi", "cab", "bus", "node", "device", "driver", "track")
LONGITUDES = ("lon", "long", "lng", "longitude", "lon_deg", "longitude_deg")
LATITUDES = ("lat", "latitude", "lat_deg", "latitude_deg")
_NAMES = {
    "vehicle": (
        ("vehicle",),
        ("vehicle_id", "vehicleid", "veh", "veh_id"),
        tuple(f"{name}{end}" for name in _VEHICLES for end in ("", "_id", "id")),
        ("id",),
        ("person_id", "container_id"),
    ),
    "time": (("time",), ("time_s",), (*_TIMES, *UNIT_IN_NAME), ("date",)),
    "date": (("date",),),
    "x": (("x",), ("x_m", "vehicle_x"), ("person_x", "container_x")),
    "y": (("y",), ("y_m", "vehicle_y"), ("person_y", "container_y")),
    "lon": (LONGITUDES,),
    "lat": (LATITUDES,),
}
"""For each meaning, groups of names. An earlier group wins, and two of one group are in doubt."""
KNOWN = {name for groups in _NAMES.values() for group in groups for name in group}
_SETTLE = "list the columns in order, as in road.trace_columns: [vehicle, time, lon, lat]"


def _by_name(table: Table, meaning: str) -> int | None:
    for group in _NAMES[meaning]:
        match table.find(group):
            case [index]:
                return index
            case [one, other, *_]:
                both = f"{table.names[one]} and {table.names[other]}"
                raise table.header_error(f"both {both} could be the {meaning}; {_SETTLE}")
    return None


def _by_header(table: Table, one_of_many: bool) -> dict[str, int]:
    if not any(table.names):
        raise table.lines.error(0, f"there is no header; {_SETTLE}, with - for one to skip")
    found = {one: index for one in _NAMES if (index := _by_name(table, one)) is not None}
    in_metres = {"x", "y"} <= found.keys() or not {"lon", "lat"} & found.keys()
    needed = ["time", *(("x", "y") if in_metres else ("lon", "lat"))]
    if "vehicle" in found or (not one_of_many and len(table.names) > len(found)):
        needed.insert(0, "vehicle")  # Otherwise, the file is one vehicle's.
    if missing := [one for one in needed if one not in found]:
        raise table.header_error(f"no column is named {' or '.join(missing)}; {_SETTLE}")
    if found.get("date", found["time"]) != found["time"]:
        needed.append("date")
    return {one: found[one] for one in needed}


def meanings(table: Table, listed: tuple[str, ...] | None, one_of_many: bool) -> dict[str, int]:
    """The column of each meaning. `one_of_many` says that a pattern gave the file."""
    if listed is None:
        return _by_header(table, one_of_many)
    if len(listed) > len(table.names):
        cause = f"road.trace_columns lists {len(listed)} columns, and it has {len(table.names)}"
        raise table.lines.error(0, cause)
    return {meaning: index for index, meaning in enumerate(listed) if meaning != SKIPPED}
