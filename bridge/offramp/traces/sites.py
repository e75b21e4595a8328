"""Makes the list of `road.sites` from a table of them, or from their number."""

from pathlib import Path
from typing import Any

import numpy as np

from offramp.errors import SettingError
from offramp.scenario.road import MAX_RSUS, SERVER_KEYS, Road, Site
from offramp.state import Array
from offramp.tables.files import FileError, check_size
from offramp.tables.reader import read_table
from offramp.tables.table import Table
from offramp.traces import projection
from offramp.traces.columns import LATITUDES, LONGITUDES
from offramp.traces.coverage import placed
from offramp.traces.loading import remembered
from offramp.traces.samples import Reading
from offramp.traces.trace import Trace

MAX_ROWS = 1_000_000
"""Before `road.trace_area` is cut out."""
_STRAY_M = 100_000
"""No site of a table may be further from the traffic."""
_COLUMNS = (
    {key: key for key in Site.model_fields}
    | {"x": "x_m", "y": "y_m", "radius": "radius_m"}
    | dict.fromkeys(LONGITUDES, "lon")
    | dict.fromkeys(LATITUDES, "lat")
)


def _table_in(path: Path) -> Table:
    if not path.is_file():
        raise SettingError(f"road.sites: there is no file {path}.")
    check_size(path, [path], MAX_ROWS)
    whole = read_table(path, _COLUMNS)
    keys = {_COLUMNS.get(name) for name in whole.names}
    if not ({"lon", "lat"} <= keys or "x_m" in keys):
        raise whole.header_error("it needs a header with the columns x and y, or lon and lat")
    if not len(whole):
        raise FileError(path, "it lists no site")
    return whole.by_key(_COLUMNS)


def _places(table: Table, *axes: str) -> list[Array]:
    found = [table.numbers(axis) for axis in axes]
    for axis, numbers in zip(axes, found, strict=True):
        table.require(axis, np.isfinite(numbers), "which is not a place")
    return found


def _from_degrees(table: Table, road: Road, trace: Trace | None) -> tuple[Array, Array]:
    """A loop runs from west to east through the middle of the sites."""
    lon, lat = _places(table, "lon", "lat")
    table.require("lat", np.abs(lat) <= 90, "which is beyond 90; are lon and lat swapped?")
    table.require("lon", np.abs(lon) <= 180, "which is beyond 180")
    if trace is None:
        x_m, y_m = projection.projected(lon, lat, projection.middle_of(lon, lat))
        table.require("lon", np.hypot(x_m, y_m) < _STRAY_M, "which is far from the other sites")
        return x_m + (road.length_m - x_m.min() - x_m.max()) / 2, y_m - np.median(y_m)
    if trace.origin is None:
        raise table.header_error(
            "the sites are in degrees, and the trace is in metres; give the sites as x and y, or "
            "run SUMO with --fcd-output.geo"
        )
    return projection.projected(lon, lat, trace.origin)


def _beyond_m(x_m: Array, y_m: Array, box_m: tuple[float, ...]) -> Array:
    left, bottom, right, top = box_m
    return np.hypot(x_m - x_m.clip(left, right), y_m - y_m.clip(bottom, top))


def _near_the_traffic(table: Table, x_m: Array, y_m: Array, road: Road, trace: Trace) -> Array:
    """The sites in `road.trace_area`. Without one, every site must be in the same region."""
    near = _beyond_m(x_m, y_m, trace.bounds_m) <= _STRAY_M
    if area := road.trace_area:
        box_m = projection.area_m(area, trace.origin) if trace.origin else area
        if (inside := _beyond_m(x_m, y_m, box_m) == 0).any():
            return inside
        if near.any():
            raise FileError(table.lines.paths[0], "no site is within road.trace_area")
    if not near.all():
        cause = f"this site is over {_STRAY_M / 1000:g} km from the traffic"
        if trace.origin:
            cause += f", which is around longitude and latitude {trace.origin}"
        advice = (
            "are the two swapped, here or in the trace?" if trace.origin else "is it in metres?"
        )
        if near.any():
            advice = "remove it, or keep only the sites in a road.trace_area"
        raise table.lines.error(int(near.argmin()), f"{cause}; {advice}")
    return near


def _listed(path: Path, road: Road, trace: Trace | None) -> list[dict[str, Any]]:
    table = _table_in(path)
    if "x_m" in table.names:
        (x_m,), y_m = _places(table, "x_m"), np.full(len(table), road.rsu_y_m)
        y_m = _places(table, "y_m")[0] if "y_m" in table.names else y_m
        if (
            len(table) > 1
            and max(np.abs(x_m).max(), np.abs(y_m).max()) <= 180
            and (0 < max(np.ptp(x_m), np.ptp(y_m)) < 2)
        ):
            raise table.header_error("x and y look like degrees; name the columns lon and lat")
    else:
        x_m, y_m = (axis.round(2) for axis in _from_degrees(table, road, trace))
    if trace:
        kept = _near_the_traffic(table, x_m, y_m, road, trace)
        table, x_m, y_m = table.among(kept), x_m[kept], y_m[kept]
    elif not (on_loop := (x_m >= 0) & (x_m <= road.length_m)).all():
        cause = f"the site is not on the loop of {road.length_m:g} m; raise road.length_m"
        raise table.lines.error(int(on_loop.argmin()), cause)
    if len(table) > MAX_RSUS:
        advice = "; road.trace_area can cut out a part" * bool(trace)
        raise FileError(path, f"it has more than the limit of {MAX_RSUS:,} sites{advice}")
    sites = [{"x_m": x} for x in x_m.tolist()]
    if {"y_m", "lat"} & set(table.names):
        sites = [site | {"y_m": y} for site, y in zip(sites, y_m.tolist(), strict=True)]
    for key in (key for key in ("radius_m", *SERVER_KEYS) if key in table.names):
        numbers = table.numbers(key)
        for row in np.flatnonzero(~table.is_empty(key)).tolist():
            sites[row][key] = float(numbers[row])
    for row, site in enumerate(sites):
        Site.parse(site, table.lines.where(row))
        if "radius_m" not in site and road.rsu_radius_m is None:
            raise table.lines.error(row, "the site has no radius_m; set road.rsu_radius_m for all")
        if site.get("vms") == 0:  # A relay has no server to describe.
            sites[row] = {key: site[key] for key in site if key == "vms" or key not in SERVER_KEYS}
    return sites


def road_with(sites: Path | int, road: Road) -> dict[str, Any]:
    """The keys of `road` that list these sites, and that keep the origin of their metres."""
    trace = remembered(road.trace, Reading.of(road)) if road.trace else None
    if isinstance(sites, Path):
        listed = _listed(sites, road, trace)
    elif trace is None:
        raise SettingError("A number of road.sites needs a road.trace. On the loop, set road.rsus.")
    elif road.rsu_radius_m is None:
        raise SettingError("A number of road.sites needs a road.rsu_radius_m.")
    else:
        listed = [{"x_m": x, "y_m": y} for x, y in placed(trace, sites, road.rsu_radius_m).tolist()]
    return {"sites": listed} | ({"trace_origin": trace.origin} if trace and trace.origin else {})
