"""One simulation as a PettingZoo parallel environment, whose agents are the task vehicles."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import compress
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box, Space
from pettingzoo import ParallelEnv as PettingZooEnv

from offramp.action_forms import OWN, FlatActions
from offramp.envs.vector import Info
from offramp.envs.view import METADATA, View, viewed
from offramp.errors import ActionError
from offramp.problem import Environment, Named
from offramp.state import Array


class _Part:
    """A vehicle's action, or one key of it where it is a dict."""

    def __init__(self, key: str, space: Any, checked_later: bool) -> None:
        self._key, self._space, self._checked_later = key, space, checked_later
        ends = (0, 1) if space.shape else (0, int(space.n) - 1)
        self._low, self._high = ends

    def as_rows(self, names: list[str], given: list[Any], active: Array) -> Array:
        """[1, rows, ...] from the values of the vehicles that are `active`."""
        if (array := self._valid(given)) is None:
            pairs = zip(names, given, strict=True)
            name, value = next(pair for pair in pairs if self._valid([pair[1]]) is None)
            raise ActionError(f"{name}: {self._key} {value!r:.60} is not in {self._space}.")
        if len(names) == active.size:
            return array[None]
        rows = np.zeros((*active.shape, *self._space.shape), array.dtype)
        rows[active] = array
        return rows

    def _valid(self, actions: list[Any]) -> Array | None:
        """The actions as an array if the space contains each, whatever its type of number."""
        shape = (len(actions), *self._space.shape)
        with suppress(ValueError):
            array = np.array(actions) if actions else np.zeros(shape)
            if array.dtype.kind in "iuf" and array.shape == shape:
                if self._checked_later:
                    return array
                inside = (array >= self._low) & (array <= self._high)
                if array.dtype.kind == "f" and not self._space.shape:
                    inside &= array == np.round(array)
                return array if np.count_nonzero(inside) == inside.size else None
        return None


class ParallelEnv(PettingZooEnv):  # type: ignore[misc]
    """A PettingZoo parallel environment, with an agent for each task vehicle.

    `parallel_env` opens one. `ParallelEnv(env)` wraps a `VectorEnv` of one simulation.

    Every vehicle stays to the episode's end, and its `info["active"]` says whether it has a task.
    If the pace is `task`, one vehicle is active and the others observe zeros.
    """

    metadata = METADATA | {"name": "offramp_v0"}

    def __init__(self, env: Environment, render_mode: str | None = None) -> None:
        self.view = view = View(env, render_mode)
        self.render_mode = render_mode
        assert env.scenario.vehicles is not None  # An open problem knows its size.
        self.possible_agents = [f"vehicle_{index}" for index in range(env.scenario.vehicles)]
        self.agents: list[str] = []
        self.action_spaces = {name: view.actions.space() for name in self.possible_agents}
        self.observation_spaces = {name: view.observation_space() for name in self.possible_agents}
        seen, vehicles = view.observation_space(), len(self.possible_agents)
        self.state_space = Box(np.tile(seen.low, vehicles), np.tile(seen.high, vehicles))
        space: Any = view.actions.space()
        parts = space.items() if view.actions.keyed else [(OWN, space)]
        # The vector environment checks the range of a control, and names it.
        flat = isinstance(env.scheme, FlatActions)
        self._parts = {key: _Part(key, part, flat or key != OWN) for key, part in parts}
        self._deciders: list[list[int]] = []
        """The vehicle in each row, for each step of the episode."""

    def __reduce__(self) -> tuple[Any, ...]:
        return self.view.pickled(type(self))

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Array], dict[str, Info]]:
        self.view.reset(seed)
        self.agents = list(self.possible_agents)
        self._deciders = []
        return self._seen()

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Takes an action for each active vehicle, and ignores those of the others."""
        self.view.expect_step()
        vehicles = self.view.state.vehicle[0].tolist()
        ended = bool(self.view.step(self._as_rows(actions, vehicles))[1][0, 0])
        self._deciders.append(vehicles)
        rewards = dict.fromkeys(self.agents, 0.0)
        steps, rows, values = (column.tolist() for column in self.view.info["credit"][1:])
        for step, row, value in zip(steps, rows, values, strict=True):
            rewards[self.agents[self._deciders[step][row]]] += value
        terminated, truncated = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, ended)
        if ended:
            self.agents = []
        observations, infos = self._seen()
        return observations, rewards, terminated, truncated, infos

    def _as_rows(self, actions: Mapping[str, Any], vehicles: list[int]) -> Any:
        if unknown := actions.keys() - self.action_spaces.keys():
            raise ActionError(f"There is no agent named {unknown.pop()!r}.")
        active = self.view.info["active"]
        names = [self.possible_agents[one] for one in compress(vehicles, active[0].tolist())]
        try:
            given = [actions[name] for name in names]
        except KeyError as error:
            raise ActionError(f"{error.args[0]} has a task and was given no action.") from None
        if (keyed := self.view.actions.keyed) is None:
            return self._parts[OWN].as_rows(names, given, active)
        for name, action in zip(names, given, strict=True):
            keyed.require_keys(action, f"The action of {name}")
        return {
            key: part.as_rows(names, [action[key] for action in given], active)
            for key, part in self._parts.items()
        }

    def _by_vehicle(self, rows: Array, fill: int = 0) -> Array:
        """[rows, ...] to [vehicles, ...]."""
        if len(rows) == len(self.possible_agents):
            return rows
        values = np.empty((len(self.possible_agents), *rows.shape[1:]), rows.dtype)
        values.fill(fill)
        values[self.view.state.vehicle[0, 0]] = rows[0]
        return values

    def _seen(self) -> tuple[dict[str, Array], dict[str, Info]]:
        names, masks = self.possible_agents, self.view.masks(0)
        active = self._by_vehicle(masks["active"])
        if "action_mask" in masks:
            each: Any = self._by_vehicle(masks["action_mask"], 1)
            if self.view.actions.keyed:
                each = map(self.view.actions.for_sampling, each)
            rows = zip(names, active, each, strict=False)
            infos = {name: {"active": one, "action_mask": mask} for name, one, mask in rows}
        else:
            infos = {name: {"active": one} for name, one in zip(names, active, strict=False)}
        return dict(zip(names, self._by_vehicle(self.view.obs[0]).copy(), strict=False)), infos

    def state(self) -> Array:
        """Gives the input of a central critic.

        Returns:
            All vehicles' observations, end to end in one array.
        """
        return self._by_vehicle(self.view.obs[0]).flatten()

    def render(self) -> Array | None:
        frames = self.view.render()
        return frames[0] if frames else None

    def close(self) -> None:
        self.view.env.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def parallel_env(
    scenario: Named = "three-tier",
    *,
    render_mode: str | None = None,
    **settings: Any,
) -> ParallelEnv:
    """Opens one simulation as a PettingZoo parallel environment.

    Args:
        scenario: A bundled name, a YAML file, a loaded scenario, or `app:NAME` for an EdgeCloudSim
            application.
        render_mode: With `rgb_array`, `render` returns a picture of the road.
        **settings: Those of `vector_env`.

    Returns:
        The environment. Its agents are named `vehicle_0`, `vehicle_1` and so on.
    """
    return viewed(ParallelEnv, scenario, 1, render_mode, settings)
