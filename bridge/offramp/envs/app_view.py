"""An attached application, with as much of `VectorEnv` as the standard environments need."""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from offramp import user_functions
from offramp.actions import ActionScheme, Placement
from offramp.attach import PREFIX, AppEnv, Application, AppOutcomes, AppState, load_application
from offramp.envs.vector import Info
from offramp.errors import SettingError
from offramp.rewards import Credit
from offramp.settings import merged
from offramp.state import Array, State

_FIRST_LATER_SEED = 2**61
"""Above the seeds of evaluation and of training's first episodes."""


def is_application(scenario: object) -> bool:
    return isinstance(scenario, Application) or str(scenario).startswith(PREFIX)


class TargetScheme(ActionScheme):
    """The index of one of the application's targets."""

    def __init__(self, application: Application) -> None:
        self.choices = len(application.targets)

    def read(self, state: State, actions: Any) -> Array:
        rows = SimpleNamespace(active=~state.over[:, None])  # All that the checks read.
        return super().read(cast(State, rows), actions)

    def place(self, state: State, actions: Any) -> Placement:
        raise SettingError("An application places its tasks itself.")


class AttachedEnv:
    """One simulation. `observation` and `reward` are functions of `AppState` and `AppOutcomes`."""

    num_envs = rows = 1
    autoreset = False

    def __init__(
        self,
        source: str | Path | Application,
        *,
        observation: Callable[[AppState], Array] | None = None,
        reward: Callable[[AppOutcomes], Array] | None = None,
        host: str = "edgecloudsim",
        pace: str = "task",
        **settings: Any,
    ) -> None:
        if (host, pace) != ("edgecloudsim", "task") or settings.keys() & {"actions", "selector"}:
            raise SettingError(
                "An application runs on EdgeCloudSim and takes a target for each task."
            )
        if not all(one is None or callable(one) for one in (observation, reward)):
            raise SettingError("An application's observation and reward can only be functions.")
        if isinstance(source, Application):
            application = Application.parse(merged(source.model_dump(), settings), "application")
        else:
            application = load_application(source, settings)
        self._observation, self._reward = observation, reward
        self._env = AppEnv(application)
        self.scenario: Any = self._env.application
        self.scheme = TargetScheme(self.scenario)

    def reset(self, *, seed: Any) -> tuple[Array, Info]:
        """With no seed, the next episode's is drawn from the last that was given."""
        if seed is None:
            seen = self._env.reset(seed=int(self._seeds.integers(_FIRST_LATER_SEED, 2**62)))
        else:
            seen = self._env.reset(seed=seed)
            self._seeds: np.random.Generator = np.random.default_rng(seed)
        return self._observed(*seen)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        obs, _, terminated, truncated, info = self._env.step(self.scheme.read(self._state, actions))
        ended = info["outcomes"]
        values = ended.reward
        if self._reward is not None:
            values = user_functions.finite(
                "reward", self._reward, self._reward(ended), values.shape
            )
        decided = ended.step >= 0
        step = ended.step[decided]
        info["credit"] = Credit(ended.env[decided], step, np.zeros_like(step), values[decided])
        obs, info = self._observed(obs, info)
        return obs, np.full((1, 1), values[decided].sum()), terminated, truncated, info

    def _observed(self, obs: Array, info: Info) -> tuple[Array, Info]:
        self._state: State = info["state"]
        if self._observation is not None:
            values = self._observation(info["state"])
            obs = user_functions.features(self._observation, values, obs.shape[:2])
        return obs, info

    def close(self) -> None:
        self._env.close()
