"""Reads ns-2 movement files, as BonnMotion, setdest and SUMO's traceExporter write them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import dist, inf
from pathlib import Path
from typing import NamedTuple

import numpy as np

from offramp.tables.files import FileError, Lines, opened
from offramp.traces.samples import Samples

_NUMBER = rb"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_NODE = rb"\$node_\(([^()\s]+)\)"
_END = rb"\s*(?:;?\s*#.*|;)?"
_SET = re.compile(rb"%s\s+set\s+([XYZ])_\s+%s%s" % (_NODE, _NUMBER, _END))
_SETDEST = re.compile(
    rb'\$ns_\s+at\s+%s\s+"\s*\\?%s\s+setdest\s+%s\s+%s\s+%s\s*"%s'
    % (_NUMBER, _NODE, _NUMBER, _NUMBER, _NUMBER, _END)
)
_SAME_TIME_S = 1e-3
"""An arrival this near to the next order is at that order, since files round their speeds."""

Point = tuple[float, float]
Waypoint = tuple[float, float, float, int]
"""Time, x, y and the line."""


class _Order(NamedTuple):
    time_s: float
    line: int
    goal: Point
    speed_mps: float


def is_ns2(path: Path) -> bool:
    with opened(path) as file:
        return b"$node_(" in file.read(2**16).replace(b"\0", b"")  # Also in UTF-16.


def _parse(path: Path, text: bytes) -> tuple[dict[bytes, Waypoint], dict[bytes, list[_Order]]]:
    """Each node's first place, and its orders in order of time."""
    axes: dict[bytes, dict[bytes, float]] = defaultdict(dict)
    orders: dict[bytes, list[_Order]] = defaultdict(list)
    named_at: dict[bytes, int] = {}
    for line, words in enumerate(map(bytes.strip, text.splitlines()), start=1):
        if found := _SETDEST.fullmatch(words):
            node = found[2]
            time_s, x_m, y_m, speed_mps = map(float, found.group(1, 3, 4, 5))
            if min(time_s, speed_mps) < 0:
                raise FileError(path, "a time or a speed is below 0", line)
            orders[node].append(_Order(time_s, line, (x_m, y_m), speed_mps))
        elif found := _SET.fullmatch(words):
            axes[node := found[1]][found[2]] = float(found[3])
        elif words and not words.startswith(b"#") and b"$god_" not in words:
            cause = f"{words.decode()!r:.60} is neither a node's first place nor a whole setdest"
            raise FileError(path, cause, line)
        else:
            continue
        named_at.setdefault(node, line)
    for node, line in named_at.items():
        if not {b"X", b"Y"} <= axes[node].keys():
            raise FileError(path, f"node {node.decode():.40} has no `set X_` and `set Y_`", line)
    starts = {one: (0.0, axes[one][b"X"], axes[one][b"Y"], at) for one, at in named_at.items()}
    return starts, {node: sorted(own) for node, own in orders.items()}


def _driven(start: Waypoint, orders: list[_Order]) -> Iterator[Waypoint]:
    """A node heads for its goal until it arrives, or until its next order. Times only rise."""
    yield start
    now_s, x_m, y_m, _ = start
    for order, next_s in zip(orders, [*(one.time_s for one in orders[1:]), inf], strict=False):
        if order.time_s > now_s:
            yield (now_s := order.time_s), x_m, y_m, order.line
        takes_s = dist((x_m, y_m), order.goal) / order.speed_mps if order.speed_mps else 0
        until_s = next_s if now_s + takes_s > next_s - _SAME_TIME_S else now_s + takes_s
        if takes_s and until_s > now_s:
            share = min(1, (until_s - now_s) / takes_s)
            x_m, y_m = x_m + share * (order.goal[0] - x_m), y_m + share * (order.goal[1] - y_m)
            yield (now_s := until_s), x_m, y_m, order.line


def _is_exported(starts: dict[bytes, Waypoint], orders: dict[bytes, list[_Order]]) -> bool:
    """SUMO's exporter writes samples as orders: step by step, each to where the node already is."""
    if not all(node in orders and orders[node][0].goal == starts[node][1:3] for node in starts):
        return False
    times_s = [time_s for _, time_s in sorted(one[1::-1] for own in orders.values() for one in own)]
    in_place = all(orders[node][0].line <= starts[node][3] + 3 for node in starts)
    return in_place and times_s == sorted(times_s)


def read_ns2(path: Path, text: bytes) -> Samples:
    starts, orders = _parse(path, text)
    if exported := _is_exported(starts, orders):
        tracks = [[(one.time_s, *one.goal, one.line) for one in orders[node]] for node in starts]
    else:
        tracks = [list(_driven(start, orders.get(node, []))) for node, start in starts.items()]
        end_s = max(track[-1][0] for track in tracks)
        for track in (one for one in tracks if one[-1][0] < end_s):  # A node never leaves.
            track.append((end_s, *track[-1][1:]))
    time_s, x_m, y_m, lines = np.array([one for track in tracks for one in track]).reshape(-1, 4).T
    return Samples(
        [node.decode() for node in starts],
        np.repeat(np.arange(len(tracks)), [len(track) for track in tracks]),
        time_s,
        x_m,
        y_m,
        Lines([path], lines.astype(int)),
        "sumo" if exported else "waypoints",
        {"Format": "ns-2 movements" + ", exported from SUMO" * exported, "Times": "seconds"},
        degrees=None if exported else False,
    )
