"""A state whose arrays come from another program.

Compiled loops do not check their indices, so each array is checked when it is first read.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from offramp.errors import SettingError
from offramp.jobs import facts_per_job
from offramp.state import CLOUD, NOBODY, Array, State, Tier, radio_sizes

if TYPE_CHECKING:
    from offramp.scenario.keys import Scenario

_COLUMNS = {column.name: column for column in State.columns()}
_MAY_BE_EMPTY = ("jobs", "listed", "cells", "listeners", "channels")


class ReceivedArrays:
    """The arrays for a `State`, by name. One that no simulation could have written is refused."""

    def __init__(self, arrays: Mapping[str, Array], scenario: Scenario) -> None:
        self._arrays, self._kinds = arrays, len(scenario.applications)
        self._sizes = {"servers": scenario.servers, "tiers": len(Tier), **radio_sizes(scenario)}
        self._sizes["job_facts"] = facts_per_job(scenario)
        self._rsus = scenario.road.rsus

    def __getitem__(self, name: str) -> Array:
        array, column = self._arrays[name], _COLUMNS[name]
        axes = column.axes.split()
        if array.dtype != column.type or array.ndim != len(axes):
            raise SettingError(f"state.{name} must be {column.type} [{', '.join(axes)}].")
        if name == "job_list":
            self._sizes["listed"] = int(self["job_count"].sum())
        for axis, size in zip(axes, array.shape, strict=True):
            if size != self._sizes.setdefault(axis, size) or not (size or axis in _MAY_BE_EMPTY):
                raise SettingError(f"state.{name} has the wrong length along `{axis}`: {size}.")
        if limits := self._limits(name):
            low, end = limits
            if not low <= array.min() <= array.max() < end:
                raise SettingError(f"state.{name} must be from {low} to below {end}.")
        return array

    def _limits(self, name: str) -> tuple[int, int] | None:
        """Of a column that loops use as an index or as a count."""
        match name:
            case "rsu" | "rsu_server":
                return NOBODY, 1 + self._rsus
            case "own_server" | "helper_server":
                return NOBODY, self._sizes["servers"]
            case "edge_server":
                return CLOUD, self._sizes["servers"]
            case "helper_count":
                return 0, self["helper_server"].shape[2] + 1
            case "application":
                return 0, self._kinds
            case "server_tier":
                return 0, len(Tier)
            case "luck" | "selector_luck":
                return 0, 1
            case "slot" | "job_count":
                return 0, 2**31
        return None
