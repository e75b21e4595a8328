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
from offramp.envs.vector import Info
from offramp.envs.view import METADATA, View, viewed
from offramp.errors import ActionError, SettingError, SimulatorError, look_up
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
        seen, done, rows = self.observation_space(), self.actions.space(), self.env.rows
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
    """A Gymnasium environment, in which one agent decides for every vehicle.

    `gymnasium_env` opens one. `GymnasiumEnv(env)` wraps a `VectorEnv` of one simulation.
    """

    metadata = METADATA

    def __init__(self, env: Environment, render_mode: str | None = None) -> None:
        self.view = _Central(env, render_mode)
        self.render_mode = render_mode
        self.observation_space, self.action_space = self.view.spaces()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.view.pickled(type(self))

    def action_masks(self) -> Array:
        """Tells which choices are open, in the form that MaskablePPO asks for.

        Returns:
            A bool array, with the choices of all rows end to end.
        """
        return self.view.open_choices().ravel()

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


def _mode(named: str | AutoresetMode) -> AutoresetMode:
    modes = {mode.value: mode for mode in AutoresetMode}
    return look_up("autoreset_mode", str(getattr(named, "value", named)), modes)


class GymnasiumVectorEnv(gymnasium.vector.VectorEnv):
    """A Gymnasium vector environment. `GymnasiumVectorEnv(env)` wraps a `VectorEnv`.

    By default the step that ends an episode starts the next, and `info["final_obs"]` has the last
    observation. Under `NextStep` the following step starts it, and ignores its action. Under
    `Disabled` the caller does, with `reset(options={"reset_mask": truncated})`.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        env: Environment,
        render_mode: str | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.SAME_STEP,
    ) -> None:
        self.autoreset_mode = _mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.view = _Central(env, render_mode, batched=True)
        env.autoreset = self.autoreset_mode == AutoresetMode.SAME_STEP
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
        which = np.asarray((options or {}).get("reset_mask", self._everywhere))
        if which.dtype != bool or which.shape != (self.num_envs,) or not which.any():
            raise SettingError(
                f"reset_mask must be {self.num_envs} truth values, and mark at least one."
            )
        self.view.reset_some(which, seed)
        super().reset(seed=None if seed is None else int(np.ravel(seed)[0]))
        return self._seen()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        if not self.view.env.autoreset:
            return self._step_and_wait(actions)
        reward, ended = self.view.play(actions, self.action_space)
        obs, info = self._seen()
        for index in ended.nonzero()[0].tolist():
            last = self.view.info["final_obs"][self.view.shown][index]
            info = self._add_info(info, {"final_obs": last, "final_info": {}}, index)
        return obs, reward.astype(np.float64), np.zeros(self.num_envs, bool), ended, info

    def _step_and_wait(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        """A simulation that is over idles through the step, and earns nothing."""
        self.view.expect_step()
        over = self.view.state.over.copy()
        if (restarts := over.any()) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise SimulatorError(
                "An episode has ended. Call reset(options={'reset_mask': truncated}) first."
            )
        reward, ended = self.view.play(actions, self.action_space)
        if restarts:
            self.view.reset_some(over)
        obs, info = self._seen()
        return obs, reward.astype(np.float64), np.zeros_like(over), ended & ~over, info

    def action_masks(self) -> Array:
        """Tells which choices are open.

        Returns:
            A bool array [envs, choices], with each simulation's rows end to end.
        """
        return self.view.open_choices().reshape(self.num_envs, -1)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.view.pickled(partial(type(self), autoreset_mode=self.autoreset_mode))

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
    """Opens one simulation as a Gymnasium environment.

    Args:
        scenario: A bundled name, a YAML file, a loaded scenario, or `app:NAME` for an EdgeCloudSim
            application.
        render_mode: With `rgb_array`, `render` returns a picture of the road.
        **settings: Those of `vector_env`. Here the default is `pace="task"`, so each step places
            one task.

    Returns:
        The environment.
    """
    return viewed(GymnasiumEnv, scenario, 1, render_mode, _per_task(settings))


def gymnasium_vector_env(
    scenario: Named = "three-tier",
    num_envs: int = 1,
    *,
    render_mode: str | None = None,
    autoreset_mode: str | AutoresetMode = AutoresetMode.SAME_STEP,
    **settings: Any,
) -> gymnasium.vector.VectorEnv:
    """Opens a batch of simulations as a Gymnasium vector environment.

    Args:
        scenario: A bundled name, a YAML file, a loaded scenario, or `app:NAME` for an EdgeCloudSim
            application.
        num_envs: The number of simulations.
        render_mode: With `rgb_array`, `render` returns a picture of the road.
        autoreset_mode: When the next episode starts: `SameStep`, `NextStep` or `Disabled`.
        **settings: Those of `vector_env`. Here the default is `pace="task"`.

    Returns:
        A `GymnasiumVectorEnv`. A batch of applications can restart only as a whole, so an
        application gets Gymnasium's `SyncVectorEnv` instead.
    """
    mode = _mode(autoreset_mode)
    if not kind_of(scenario).restarts_singly:
        single = partial(gymnasium_env, scenario, render_mode=render_mode, **settings)
        return SyncVectorEnv([single] * num_envs, autoreset_mode=mode)
    view = partial(GymnasiumVectorEnv, autoreset_mode=mode)
    return viewed(view, scenario, num_envs, render_mode, _per_task(settings))


# `gymnasium.make` reads the render modes from the entry point, and adds "human" on top of them.
gymnasium_env.metadata = METADATA  # type: ignore[attr-defined]
