"""Helpers for the tests of traces and sites."""

import numpy as np

from offramp import load_scenario
from offramp.traces import Reading, load_trace


def saved(folder, content, name="my tracé.txt"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def loaded(folder, content, **reading):
    return load_trace(saved(folder, content), Reading(**reading))


def text_of(rows, header="time,vehicle,x,y"):
    lines = [header] * bool(header) + [",".join(map(str, row)) for row in rows]
    return "".join(f"{line}\n" for line in lines)


def columns(trace):
    return [getattr(trace, key).tolist() for key in ("first", "time_s", "x_m", "y_m", "leaves_s")]


def stays(trace):
    return list(zip(*(column.tolist() for column in trace.stays), strict=True))


def steps_m(trace):
    """The length of each step that is driven."""
    return np.hypot(np.diff(trace.x_m), np.diff(trace.y_m))[trace.continues[:-1]]


def on_trace(folder, content, road=(), **changes):
    """One vehicle for 3 s, under one RSU in the traffic."""
    road = {"trace": saved(folder, content), "sites": 1, "rsu_radius_m": 300, **dict(road)}
    small = {"vehicles": 1, "service_vehicles": 0, "slots": 6}
    return load_scenario("three-tier", small | changes | {"road": road})
