"""Catches one decision while an episode is played: what the agent was given, and its answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from offramp import Interface, Placement
from offramp.envs.vector import Info
from offramp.problem import Player
from offramp.state import Array


class Moment(NamedTuple):
    """A step's state, and the place of one simulation in it."""

    state: Any
    env: int


@dataclass(frozen=True)
class Decision:
    moment: Moment
    row: int
    observation: Array
    mask: Array | None
    action: Array | Mapping[str, Array] | None
    """None if the agent answered with a `Placement`."""

    def of_task(self, column: str) -> Any:
        """The task's entry in a column of the state that has a row for each task."""
        return getattr(self.moment.state, column)[self.moment.env, self.row]


def _of_row(actions: Any, shape: tuple[int, ...], env: int, row: int) -> Array:
    """An application also takes its targets with no axis of rows."""
    array = np.asarray(actions)
    return np.array((array if array.shape[:2] == shape else array.reshape(shape))[env, row])


def _action(actions: Any, shape: tuple[int, ...], env: int, row: int) -> Any:
    if isinstance(actions, Placement):
        return None
    if isinstance(actions, Mapping):
        return {name: _of_row(values, shape, env, row) for name, values in actions.items()}
    return _of_row(actions, shape, env, row)


class Witness:
    """Plays as the agent does. `episode` counts through the simulations of all batches."""

    def __init__(self, agent: Player, episode: int, task: int) -> None:
        self._agent, self._episode, self._task = agent, episode, task
        self._batches = 0
        self.start: Moment | None = None
        """The episode's first step."""
        self.decision: Decision | None = None

    @property
    def interface(self) -> Interface:
        return self._agent.interface

    def act(self, obs: Array, info: Info) -> Any:
        state, active = info["state"], info["active"]
        self._batches += "credit" not in info  # Only a reset gives none.
        batch, env = divmod(self._episode, len(active))
        if batch != self._batches - 1 or state.over[env]:
            return self._agent.act(obs, info)
        self.start = self.start or Moment(state, env)
        rows = np.flatnonzero(active[env] & (state.task[env] == self._task))
        if not len(rows):
            return self._agent.act(obs, info)
        row, mask = int(rows[0]), info["action_mask"]
        seen = obs[env, row].copy(), None if mask is None else mask[env, row].copy()
        actions = self._agent.act(obs, info)
        action = _action(actions, active.shape, env, row)
        self.decision = Decision(Moment(state, env), row, *seen, action)
        return actions
