"""One simulation as a PettingZoo parallel environment, whose agents are the task vehicles."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Space
from pettingzoo import ParallelEnv as PettingZooEnv

from offramp.errors import ActionError
from offramp.layout import Array
from offramp.spaces import unbounded
from offramp.vector import Info
from offramp.view import METADATA, Named, Source, View, viewed


class ParallelEnv(PettingZooEnv):  # type: ignore[misc]
    """Every vehicle stays to the episode's end; `info["active"]` says whether it has a task.

    At the pace of a task a step, one vehicle is active and the others observe zeros.
    """

    metadata = METADATA | {"name": "offramp_v0"}

    def __init__(self, env: Source, render_mode: str | None = None) -> None:
        self.view = view = View(env, render_mode)
        self.render_mode = render_mode
        self.possible_agents = [f"vehicle_{index}" for index in range(env.scenario.vehicles)]
        self.agents: list[str] = []
        self.action_spaces = {name: view.actions.space() for name in self.possible_agents}
        self.observation_spaces = {name: unbounded(view.features) for name in self.possible_agents}
        self.state_space = unbounded(len(self.possible_agents) * view.features)
        self._deciders: list[Array] = []
        """The vehicle in each row, for each step of the episode."""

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
        vehicles = self.view.state.vehicle[0]
        ended = bool(self.view.step(self._as_rows(actions))[1][0])
        self._deciders.append(vehicles)
        rewards = dict.fromkeys(self.agents, 0.0)
        for _, step, row, value in zip(*self.view.info["credit"], strict=True):
            rewards[self.agents[self._deciders[step][row]]] += float(value)
        terminated, truncated = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, ended)
        if ended:
            self.agents = []
        observations, infos = self._seen()
        return observations, rewards, terminated, truncated, infos

    def _as_rows(self, actions: Mapping[str, Any]) -> Array:
        if unknown := actions.keys() - self.action_spaces.keys():
            raise ActionError(f"There is no agent named {unknown.pop()!r}.")
        state, shape = self.view.state, self.view.env.scheme.shape
        active = self.view.info["active"]
        rows = np.zeros((*active.shape, *shape))
        for row in np.flatnonzero(active[0]):
            name = self.possible_agents[state.vehicle[0, row]]
            if name not in actions:
                raise ActionError(f"{name} has a task and was given no action.")
            action, space = np.asarray(actions[name]), self.action_spaces[name]
            if (
                action.dtype.kind not in "iuf"
                or action.shape != shape
                or not _within(space, action)
            ):
                raise ActionError(f"{name}: action {actions[name]!r:.60} is not in {space}.")
            rows[0, row] = action
        return rows

    def _by_vehicle(self, rows: Array, fill: int = 0) -> Array:
        """[1, rows, ...] to [vehicles, ...]."""
        values = np.full((len(self.possible_agents), *rows.shape[2:]), fill, rows.dtype)
        values[self.view.state.vehicle[0]] = rows[0]
        return values

    def _seen(self) -> tuple[dict[str, Array], dict[str, Info]]:
        masks = {
            key: self._by_vehicle(rows, fill=key == "action_mask")
            for key, rows in self.view.masks().items()
        }
        infos = {
            name: {key: values[index] for key, values in masks.items()}
            for index, name in enumerate(self.possible_agents)
        }
        return dict(zip(self.possible_agents, self._by_vehicle(self.view.obs), strict=True)), infos

    def state(self) -> Array:
        """All vehicles' observations end to end, for a central critic."""
        return self._by_vehicle(self.view.obs).ravel()

    def render(self) -> Array | None:
        frames = self.view.render()
        return frames[0] if frames else None

    def close(self) -> None:
        self.view.env.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _within(space: Any, action: Array) -> bool:
    """`space.contains`, whatever the number's type."""
    if space.shape:
        return bool(((action >= space.low) & (action <= space.high)).all())
    return bool(space.start <= action < space.start + space.n and action == int(action))


def parallel_env(
    scenario: Named = "three-tier",
    *,
    render_mode: str | None = None,
    **settings: Any,
) -> ParallelEnv:
    """`settings` are those of `vector_env`."""
    return viewed(ParallelEnv, scenario, 1, render_mode, settings)
