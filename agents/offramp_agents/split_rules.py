"""Baselines that compute a three-way split from predicted finishing times."""

from dataclasses import replace
from typing import Literal

import numpy as np

from offramp import Interface, Scenario, State
from offramp.envs.vector import Info
from offramp.errors import look_up
from offramp.selectors import SELECTORS
from offramp.settings import Settings
from offramp.splitting import GRID, Branches, branches, split_servers
from offramp.state import Array

_MENUS = {"grid": GRID, "local-mec": GRID[GRID[:, 2] == 0], "full": np.eye(3)}


def _hopeless(way: Branches) -> Array:
    """For a task with no feasible split: all local or, if its vehicle would refuse, the edge."""
    if way.room is None:
        return GRID[0]
    return np.where(way.room[..., :1] >= 1, [1.0, 0, 0], [0, 1.0, 0])


def fastest_split(way: Branches, menu: Array) -> Array:
    """The quickest of the splits [n, 3] that keeps every limit."""
    delay_s, feasible = way.outcome(menu.reshape(len(menu), *[1] * (way.wait_s.ndim - 1), 3))
    quickest = menu[np.where(feasible, delay_s, np.inf).argmin(axis=0)]
    return np.where(np.expand_dims(feasible.any(axis=0), -1), quickest, _hopeless(way))


def equal_finish(way: Branches) -> Array:
    """The split with the earliest common finish, by bisection."""
    early_s = np.zeros((*way.wait_s.shape[:-1], 1))
    late_s = way.delay_s(np.ones(3)).max(axis=-1, keepdims=True)
    for _ in range(44):
        middle_s = (early_s + late_s) / 2
        enough = way.share_by(middle_s).sum(axis=-1, keepdims=True) >= 1
        early_s, late_s = np.where(enough, early_s, middle_s), np.where(enough, middle_s, late_s)
    share = np.minimum(way.share_by(late_s), 1)
    total = share.sum(axis=-1, keepdims=True)
    return np.where(total >= 1 - 1e-12, share / np.maximum(total, 1e-300), _hopeless(way))


class SplitRule:
    class Config(Settings):
        splits: Literal["grid", "local-mec", "full", "any"]
        """Every split in tenths, those with no helper, whole tasks, or any real shares."""
        order: Literal["turns", "deadline"] = "turns"
        selector: str | None = None
        """By default `fastest` on reserved processors and `ss-live` on shared ones."""

    def __init__(self, scenario: Scenario, config: Config) -> None:
        self.config = config
        self._reserved = scenario.discipline == "reserved"
        selector = config.selector or ("fastest" if self._reserved else "ss-live")
        self._selector = look_up("selector", selector, SELECTORS)
        self.interface = Interface(
            actions="split", observation="none", order=config.order, selector=selector
        )

    def act(self, obs: Array, info: Info) -> Array:
        state: State = info["state"]
        way = branches(state, split_servers(state, self._selector))
        if not self._reserved:  # Late is not failed there, so the deadline limits nothing.
            way = replace(way, limit_s=np.where(way.limit_s > 0, np.inf, 0))
        if self.config.splits == "any":
            return equal_finish(way)
        return fastest_split(way, _MENUS[self.config.splits])
