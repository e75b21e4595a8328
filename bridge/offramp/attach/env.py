"""An application as an environment: a task from each simulation of a batch at every step."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from offramp import user_functions
from offramp.actions import ActionScheme, Placement
from offramp.attach.application import Application, load_application
from offramp.attach.batch import AppBatch
from offramp.attach.layout import AppOutcomes, AppState
from offramp.envs.vector import MAX_SEED, Info
from offramp.errors import ActionError, SettingError, SimulatorError
from offramp.rewards import Credit
from offramp.state import Array, State

_FIRST_LATER_SEED = 2**61
"""Above the seeds of evaluation and of training's first episodes."""


class TargetScheme(ActionScheme):
    """The index of one of the application's targets."""

    def __init__(self, application: Application) -> None:
        self.choices = len(application.targets)

    def place(self, state: State, actions: Any) -> Placement:
        raise SettingError("An application places its tasks itself.")


class TargetWiring(NamedTuple):
    scheme: TargetScheme

    def observe(self, state: AppState) -> Array:
        return state.obs.copy()


class AppEnv:
    """A batch of simulations of an application. Each step decides one task in each of them.

    It is used like `VectorEnv`, and its arrays have the axes [envs, 1]. An action is the index of a
    target. A finished simulation idles until `reset`. The reward is that of the tasks that ended in
    the step, and `info["outcomes"]` names the decision behind each.

    `AppEnv(application, num_envs, observation=..., reward=...)` takes functions that replace the
    application's own. With `record`, the outcomes are `AppRecords`.
    """

    rows = 1
    autoreset = False
    observation_name: str | None = None

    def __init__(
        self,
        application: Application,
        num_envs: int = 1,
        *,
        observation: Callable[[AppState], Array] | None = None,
        reward: Callable[[AppOutcomes], Array] | None = None,
        record: bool = False,
    ) -> None:
        if not all(one is None or callable(one) for one in (observation, reward)):
            raise SettingError("An application's observation and reward can only be functions.")
        self._observation, self._reward, self.record = observation, reward, record
        self.batch = AppBatch(application, num_envs, record=record)
        self.scenario = self.application = self.batch.application
        self.scheme = TargetScheme(self.application)
        self.num_envs = num_envs
        self._mask = np.broadcast_to(True, (num_envs, 1, len(application.targets)))
        self._never = np.broadcast_to(False, (num_envs, 1))
        self._later_seeds = np.random.default_rng()
        self._state: AppState | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment with the same arguments."""
        functions: dict[str, Any] = {"observation": self._observation, "reward": self._reward}
        return partial(AppEnv, **functions, record=self.record), (self.application, self.num_envs)

    def reset(self, *, seed: int | Sequence[int] | Array | None = 0) -> tuple[Array, Info]:
        """Starts a new episode in every simulation.

        Args:
            seed: Simulation i gets `seed + i`, or `seed[i]` from a list. With None, new seeds are
                drawn from the last one.

        Returns:
            `(obs, info)`.
        """
        if seed is None:
            seeds = self._later_seeds.integers(_FIRST_LATER_SEED, MAX_SEED, self.num_envs)
        else:
            seeds = np.asarray(seed) + (0 if np.ndim(seed) else np.arange(self.num_envs))
            fitting = seeds.dtype.kind in "iu" and seeds.shape == (self.num_envs,)
            if not fitting or seeds.min() < 0 or seeds.max() > MAX_SEED:
                raise SettingError(
                    f"Give a seed from 0 to 2**62, or {self.num_envs}: {seed!r:.60}."
                )
            self._later_seeds = np.random.default_rng(seed)
        self.batch.start(seeds)
        return self._advance()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        """Sends each simulation's task to a target, and simulates until the next task.

        Args:
            actions: The targets' indices [envs, 1].

        Returns:
            `(obs, reward, terminated, truncated, info)`.
        """
        if self._state is None:
            raise SimulatorError("Call reset() before step(), and again after an interrupted step.")
        self.batch.orders.target[:] = self._checked(actions, self._state.over)
        obs, info = self._advance()
        credit = info["credit"] = self._credit(info["outcomes"])
        reward = np.bincount(credit.env, credit.value, self.num_envs).astype(np.float32)
        return obs, reward[:, None], self._never, info["state"].over[:, None].copy(), info

    def _checked(self, actions: Any, over: Array) -> Array:
        targets, names = np.asarray(actions).ravel(), self.application.targets
        if targets.dtype.kind == "f" and np.isin(targets, range(len(names))).all():
            targets = targets.astype(np.intp)
        if targets.dtype.kind not in "iu" or len(targets) != self.num_envs:
            raise ActionError(
                f"Actions must be whole numbers of shape [{self.num_envs}, 1], not "
                f"{targets.dtype} of shape {list(np.shape(actions))}."
            )
        if np.count_nonzero(illegal := ((targets < 0) | (targets >= len(names))) & ~over):
            legal = ", ".join(f"{index} ({name})" for index, name in enumerate(names))
            raise ActionError(f"Illegal target {targets[illegal][0]}; choose from {legal}.")
        return targets

    def _credit(self, ended: AppOutcomes) -> Credit:
        """A task for which the application never asked earns nothing."""
        if self._reward is None:
            values = ended.reward
        else:
            values = self._reward(ended)
            values = user_functions.finite("reward", self._reward, values, ended.task.shape)
        asked = ended.step >= 0
        step = ended.step[asked]
        return Credit(ended.env[asked], step, np.zeros(len(step), np.int32), values[asked])

    def _advance(self) -> tuple[Array, Info]:
        self._state = None
        outcomes = self.batch.step()
        state = self._state = self.batch.state()
        active = state.active
        info = {"state": state, "active": active, "action_mask": self._mask, "outcomes": outcomes}
        if self._observation is None:
            return state.obs.copy(), info
        values = self._observation(state)
        return user_functions.features(self._observation, values, active.shape), info

    def close(self) -> None:
        """Frees its simulations. A `with` block does this at its end."""
        self.batch.__exit__()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def app_env(
    application: str | Path, num_envs: int = 1, *, record: bool = False, **settings: Any
) -> AppEnv:
    """Opens a batch of simulations of an EdgeCloudSim application. It needs a linked build.

    Args:
        application: A bundled name such as `sample_app1`, or the YAML file that describes yours.
        num_envs: The number of simulations.
        record: Whether `info["outcomes"]` has each task's full record.
        **settings: Keys of the application's description, such as `minutes=10`.

    Returns:
        The environment.
    """
    return AppEnv(load_application(application, settings), num_envs, record=record)
