"""Records one episode for the report's picture of the road."""

from typing import Any

import numpy as np
import pandas as pd

from offramp import State
from offramp.envs.vector import Info
from offramp.state import Array
from offramp.traces import trace_of

_STREET_CELLS_ACROSS = 80


class RoadWatcher:
    """The first simulation's mean load at each RSU, and its vehicles with a task at half time."""

    def __init__(self) -> None:
        self._loads: list[Array] = []
        self._places: list[Array] = []

    def watch(self, info: Info) -> None:
        state: State = info["state"]
        if state.over[0]:
            return
        scenario = self._scenario = state.scenario
        load = getattr(state, self._shown())
        self._loads.append(load[0, 1 : 1 + scenario.road.rsus].copy())
        if state.slot[0] == scenario.slots // 2:
            self._places.append(np.stack([state.x_m[0], state.y_m[0]], axis=1)[state.active[0]])

    def _shown(self) -> str:
        shared = self._scenario.disciplines_of(self._scenario.edge) == {"shared"}
        return "load" if shared else "backlog_s"

    def _ground(self) -> dict[str, Any]:
        """Points on a trace's streets, or the middles of the loop's segments."""
        if trace := trace_of(self._scenario):
            x_m, y_m = trace.streets_m(_STREET_CELLS_ACROSS).T
            return {"kind": "street", "x_m": x_m, "y_m": y_m}
        road = self._scenario.road
        speeds = np.array(road.segment_speeds_kmh) * np.mean(road.speed_factor)
        return {
            "kind": "speed_kmh",
            "x_m": (np.arange(len(speeds)) + 0.5) * road.length_m / len(speeds),
            "value": speeds,
        }

    def table(self) -> pd.DataFrame:
        road = self._scenario.road
        kind = self._shown()
        x_m, y_m, radius_m = np.transpose(road.circles())
        rsus = {"kind": kind, "x_m": x_m, "y_m": y_m, "value": np.mean(self._loads, axis=0)}
        circles = [rsus | {"kind": "radius_m", "value": radius_m}] * road.covered_by_circles
        x_m, y_m = np.concatenate([np.empty((0, 2)), *self._places]).T
        vehicles = {"kind": "vehicle", "x_m": x_m, "y_m": y_m}
        parts = (rsus, *circles, self._ground(), vehicles)
        return pd.concat([pd.DataFrame(part) for part in parts])
