"""An application as an environment: a task from each simulation of a batch at every step."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from offramp.attach.application import Application, load_application
from offramp.attach.batch import AppBatch
from offramp.attach.layout import AppState
from offramp.envs.vector import MAX_SEED, Info
from offramp.errors import ActionError, SettingError, SimulatorError
from offramp.state import Array


class AppEnv:
    """Shaped like `VectorEnv` at the pace of a task a step: arrays have the axes [envs, 1].

    An action is the index of a target. A finished simulation idles until `reset`. The reward is
    that of the tasks that ended in the step; `info["outcomes"]` names the decision behind each.
    """

    def __init__(self, application: Application, num_envs: int = 1) -> None:
        self.batch = AppBatch(application, num_envs)
        self.application = self.batch.application
        self.num_envs = num_envs
        self._mask = np.broadcast_to(True, (num_envs, 1, len(application.targets)))
        self._never = np.broadcast_to(False, (num_envs, 1))
        self._state: AppState | None = None

    def reset(self, *, seed: int | Sequence[int] = 0) -> tuple[Array, Info]:
        """Simulation i gets `seed + i`, or `seed[i]`."""
        seeds = np.asarray(seed) + (0 if np.ndim(seed) else np.arange(self.num_envs))
        fitting = seeds.dtype.kind in "iu" and seeds.shape == (self.num_envs,)
        if not fitting or seeds.min() < 0 or seeds.max() > MAX_SEED:
            raise SettingError(f"Give a seed from 0 to 2**62, or {self.num_envs}: {seed!r:.60}.")
        self.batch.start(seeds)
        return self._advance()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        if self._state is None:
            raise SimulatorError("Call reset() before step(), and again after an interrupted step.")
        self.batch.orders.target[:] = self._checked(actions, self._state.over)
        obs, info = self._advance()
        ended = info["outcomes"]
        reward = np.bincount(ended.env, ended.reward, self.num_envs).astype(np.float32)
        return obs, reward[:, None], self._never, info["state"].over[:, None].copy(), info

    def _checked(self, actions: Any, over: Array) -> Array:
        targets, names = np.asarray(actions).ravel(), self.application.targets
        if targets.dtype.kind not in "iu" or len(targets) != self.num_envs:
            raise ActionError(
                f"Actions must be whole numbers of shape [{self.num_envs}, 1], not "
                f"{targets.dtype} of shape {list(np.shape(actions))}."
            )
        if np.count_nonzero(illegal := ((targets < 0) | (targets >= len(names))) & ~over):
            legal = ", ".join(f"{index} ({name})" for index, name in enumerate(names))
            raise ActionError(f"Illegal target {targets[illegal][0]}; choose from {legal}.")
        return targets

    def _advance(self) -> tuple[Array, Info]:
        self._state = None
        outcomes = self.batch.step()
        state = self._state = self.batch.state()
        active = ~state.over[:, None]
        info = {"state": state, "active": active, "action_mask": self._mask, "outcomes": outcomes}
        return state.obs.copy(), info

    def close(self) -> None:
        self.batch.__exit__()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def app_env(application: str | Path, num_envs: int = 1, **settings: Any) -> AppEnv:
    """Opens `num_envs` simulations. `settings` are keys of the application's description."""
    return AppEnv(load_application(application, settings), num_envs)
