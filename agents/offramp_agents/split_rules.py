"""Baselines that compute a three-way split from predicted finishing times."""

from dataclasses import replace
from typing import Literal

import numpy as np

from offramp import Interface, Scenario, State
from offramp.compiled import compiled
from offramp.envs.vector import Info
from offramp.errors import look_up
from offramp.prediction import Branch, delay_s, keeps_limits, share_by
from offramp.selectors import SELECTORS
from offramp.settings import Settings
from offramp.splitting import GRID, Branches, branch_in, branches, split_servers
from offramp.state import Array, Discipline

_MENUS = {"grid": GRID, "local-mec": GRID[GRID[:, 2] == 0], "full": np.eye(3)}

ThreeWay = tuple[Branch, Branch, Branch]
"""A task's branches on its own vehicle, at the edge and on a helper."""
Split = tuple[float, float, float]


@compiled
def outcome_of(ways: ThreeWay, split: Split) -> tuple[float, bool]:
    """The task's delay, and whether every limit holds."""
    latest_s, feasible = 0.0, True
    for part in range(3):
        latest_s = max(latest_s, delay_s(ways[part], split[part]))
        feasible &= keeps_limits(ways[part], split[part])
    return latest_s, feasible


@compiled
def shares_by(ways: ThreeWay, time_s: float) -> Split:
    """The largest share that each branch finishes by then, which is at most the whole task."""
    return (
        min(share_by(ways[0], time_s), 1.0),
        min(share_by(ways[1], time_s), 1.0),
        min(share_by(ways[2], time_s), 1.0),
    )


@compiled
def _hopeless(ways: ThreeWay) -> Split:
    """For a task with no feasible split: all local or, if its vehicle would refuse, the edge."""
    return (1.0, 0.0, 0.0) if ways[0].room >= 1 else (0.0, 1.0, 0.0)


@compiled
def equal_finish_of(ways: ThreeWay) -> Split:
    """One task's split with the earliest common finish, by bisection."""
    early_s, late_s = 0.0, outcome_of(ways, (1.0, 1.0, 1.0))[0]
    for _ in range(44):
        middle_s = (early_s + late_s) / 2
        local, edge, helper = shares_by(ways, middle_s)
        if local + edge + helper >= 1:
            late_s = middle_s
        else:
            early_s = middle_s
    local, edge, helper = shares_by(ways, late_s)
    total = local + edge + helper
    if total < 1 - 1e-12:
        return _hopeless(ways)
    return local / total, edge / total, helper / total


@compiled
def _fastest_of(ways: ThreeWay, menu: Array) -> Split:
    best, best_s = _hopeless(ways), np.inf
    for index in range(len(menu)):
        split = menu[index, 0], menu[index, 1], menu[index, 2]
        latest_s, feasible = outcome_of(ways, split)
        if feasible and latest_s < best_s:
            best, best_s = split, latest_s
    return best


@compiled
def _split_each(table: Array, menu: Array, any_shares: bool) -> Array:
    share = np.empty(table.shape[1])
    for at in range(0, len(share), 3):
        ways = branch_in(table, at), branch_in(table, at + 1), branch_in(table, at + 2)
        split = equal_finish_of(ways) if any_shares else _fastest_of(ways, menu)
        share[at], share[at + 1], share[at + 2] = split
    return share


def _splits(way: Branches, menu: Array, any_shares: bool) -> Array:
    table, menu = way.table(), np.ascontiguousarray(menu, np.float64)
    if table.shape[-1] != 3 or menu.shape[1:] != (3,):
        raise ValueError("A split has three branches: local, edge and helper.")
    return _split_each(table.reshape(len(table), -1), menu, any_shares).reshape(table.shape[1:])


def fastest_split(way: Branches, menu: Array) -> Array:
    """For each task, the quickest of the splits [n, 3] that keeps every limit: [..., 3]."""
    return _splits(way, menu, any_shares=False)


def equal_finish(way: Branches) -> Array:
    """For each task, the split with the earliest common finish: [..., 3]."""
    return _splits(way, GRID, any_shares=True)


class SplitRule:
    class Config(Settings):
        splits: Literal["grid", "local-mec", "full", "any"]
        """Every split in tenths, those with no helper, whole tasks, or any real shares."""
        order: Literal["turns", "deadline"] = "turns"
        selector: str | None = None
        """By default `fastest` on reserved processors and `ss-live` on others."""

    def __init__(self, scenario: Scenario, config: Config) -> None:
        self.config = config
        self._reserved = scenario.all_reserved
        selector = config.selector or ("fastest" if self._reserved else "ss-live")
        self._selector = look_up("selector", selector, SELECTORS)
        self.interface = Interface(
            actions="split", observation="none", order=config.order, selector=selector
        )

    def act(self, obs: Array, info: Info) -> Array:
        state: State = info["state"]
        server = split_servers(state, self._selector)
        way = branches(state, server)
        if not self._reserved:  # Only a reservation is refused for being late.
            unlimited = (way.limit_s > 0) & (
                state.at(state.discipline, server) != Discipline.RESERVED
            )
            way = replace(way, limit_s=np.where(unlimited, np.inf, way.limit_s))
        if self.config.splits == "any":
            return equal_finish(way)
        return fastest_split(way, _MENUS[self.config.splits])
