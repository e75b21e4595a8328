"""Gymnasium environments, in which one agent decides for every vehicle.

At the pace of a task a step, it sees and places one task. At the pace of a slot, observations and
actions have a row for each vehicle, and the reward is their sum.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Space
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import batch_space

from offramp.action_forms import OWN
from offramp.envs.spaces import unbounded
from offramp.envs.vector import Info
from offramp.envs.view import METADATA, View, viewed
from offramp.errors import ActionError, SettingError
from offramp.problem import Environment, Named, kind_of
from offramp.state import Array


class _Central(View):
    """Leaves out the axis of simulations unless `batched`, and that of rows if there is one."""

    def __init__(self, env: Environment, render_mode: str | None, *, batched: bool = False) -> None:
        super().__init__(env, render_mode, batched=batched)
        self._envs = slice(None) if batched else 0
        self.shown = self._envs, 0 if env.rows == 1 else slice(None)
        """The index that takes what the user sees from an array [envs, rows, ...]."""
        self._rows = env.num_envs, env.rows
        self._action_shape = (*self._rows, *self.actions.own.shape)
        self._one_task = not batched and env.rows == 1

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        """One simulation's observations and actions."""
        seen, done, rows = unbounded(self.features), self.actions.space(), self.env.rows
        return (seen, done) if rows == 1 else (batch_space(seen, rows), batch_space(done, rows))

    def seen(self) -> tuple[Array, Info]:
        masks = self.masks(self.shown)
        if self.actions.keyed and self._one_task and "action_mask" in masks:
            masks["action_mask"] = self.actions.for_sampling(masks["action_mask"])
        return self.obs[self.shown], masks

    def play(self, actions: Any, space: Any) -> tuple[Array, Array]:
        """Each simulation's reward, and whether its episode has ended."""
        if keyed := self.actions.keyed:
            keyed.require_keys(actions)
            rows: Any = {
                key: _fitting(actions[key], space[key], f"The value of {key}").reshape(
                    self._action_shape if key == OWN else self._rows
                )
                for key in keyed.keys
            }
        else:
            rows = _fitting(actions, space, "An action").reshape(self._action_shape)
        reward, ended = self.step(rows)
        if self.env.rows > 1:
            reward = reward.sum(axis=1, dtype=np.float64, keepdims=True)
        return reward[self._envs, 0], ended[self._envs, 0]


def _fitting(actions: Any, space: Space[Any], what: str) -> Array:
    try:
        array = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ActionError(f"{what} must have shape {space.shape}: {error}") from None
    if array.shape != space.shape:
        raise ActionError(f"{what} must have shape {space.shape}, not {array.shape}.")
    return array


class GymnasiumEnv(gymnasium.Env[Array, Any]):
    metadata = METADATA

    def __init__(self, env: Environment, render_mode: str | None = None) -> None:
        self.view = _Central(env, render_mode)
        self.render_mode = render_mode
        self.observation_space, self.action_space = self.view.spaces()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        self.view.reset(seed)
        super().reset(seed=seed)
        return self.view.seen()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        reward, ended = self.view.play(action, self.action_space)
        obs, info = self.view.seen()
        return obs, float(reward), False, bool(ended), info

    def render(self) -> Any:
        frames = self.view.render()
        return frames[0] if frames else None

    def close(self) -> None:
        self.view.env.close()


class GymnasiumVectorEnv(gymnasium.vector.VectorEnv):
    """The step that ends an episode starts the next, and `info["final_obs"]` has its last."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(self, env: Environment, render_mode: str | None = None) -> None:
        self.view = _Central(env, render_mode, batched=True)
        self.render_mode = render_mode
        self.num_envs = env.num_envs
        self.single_observation_space, self.single_action_space = self.view.spaces()
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)
        self.action_space = batch_space(self.single_action_space, env.num_envs)
        self._everywhere = np.ones(env.num_envs, bool)

    def _seen(self) -> tuple[Array, Info]:
        obs, info = self.view.seen()
        return obs, info | {f"_{key}": self._everywhere.copy() for key in info}

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        if options and "reset_mask" in options:
            raise SettingError("reset_mask is not offered: simulations restart by themselves.")
        self.view.reset(seed)
        super().reset(seed=None if seed is None else int(np.ravel(seed)[0]))
        return self._seen()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        reward, ended = self.view.play(actions, self.action_space)
        obs, info = self._seen()
        for index in ended.nonzero()[0].tolist():
            last = self.view.info["final_obs"][self.view.shown][index]
            info = self._add_info(info, {"final_obs": last, "final_info": {}}, index)
        return obs, reward.astype(np.float64), np.zeros(self.num_envs, bool), ended, info

    def render(self) -> Any:
        return self.view.render()

    def close_extras(self, **options: Any) -> None:
        self.view.env.close()


def _per_task(settings: dict[str, Any]) -> dict[str, Any]:
    paced = getattr(settings.get("interface"), "pace", None) is not None
    return settings if paced else {"pace": "task"} | settings


def gymnasium_env(
    scenario: Named = "three-tier", *, render_mode: str | None = None, **settings: Any
) -> GymnasiumEnv:
    """`settings` are those of `vector_env`, with `pace="task"` as the default."""
    return viewed(GymnasiumEnv, scenario, 1, render_mode, _per_task(settings))


def gymnasium_vector_env(
    scenario: Named = "three-tier",
    num_envs: int = 1,
    *,
    render_mode: str | None = None,
    **settings: Any,
) -> gymnasium.vector.VectorEnv:
    """A batch of applications restarts only as a whole, so they get an environment each."""
    if not kind_of(scenario).restarts_singly:
        single = partial(gymnasium_env, scenario, render_mode=render_mode, **settings)
        return SyncVectorEnv([single] * num_envs, autoreset_mode=AutoresetMode.SAME_STEP)
    return viewed(GymnasiumVectorEnv, scenario, num_envs, render_mode, _per_task(settings))


# `gymnasium.make` reads the render modes from the entry point, and adds "human" on top of them.
gymnasium_env.metadata = METADATA  # type: ignore[attr-defined]
