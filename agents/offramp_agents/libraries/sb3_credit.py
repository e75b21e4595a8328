"""Gives each decision its own task's reward, although the task ends many steps later.

Stable-Baselines3 stores a reward with the action of the same step. So a step pays the predicted
reward, and the realised one replaces it in the algorithm's buffer once the task has ended.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from offramp import GymnasiumVectorEnv, VectorEnv
from offramp.envs.vector import Info
from offramp.rewards import REWARDS
from offramp.state import Array


class PayingPredictions(VectorWrapper):
    """At the pace of a task a step."""

    def __init__(self, batch: VectorEnv) -> None:
        super().__init__(env := GymnasiumVectorEnv(batch))
        self.view, self._scheme = env.view, batch.scheme
        self._predicted: Any = REWARDS["predicted"](batch.scenario)

    def step(self, actions: Any) -> tuple[Any, Array, Any, Any, Info]:
        state = self.view.state
        placement = self._scheme.place(state, self.view.actions.decode(state, actions[:, None]))
        predicted = self._predicted.function(state, placement)[:, 0]
        obs, _, terminated, truncated, info = self.env.step(actions)
        return obs, predicted, terminated, truncated, info


class RealisedRewards(BaseCallback):
    """Corrects the buffer before each update. `shown` maps rewards as the wrappers do."""

    def __init__(self, env: PayingPredictions, shown: Callable[[Array], Array]) -> None:
        super().__init__()
        self._view, self._shown = env.view, shown
        self._began = np.zeros(env.num_envs, np.int64)
        """The step of the training at which each simulation's episode began."""
        self._paid: list[Array] = []
        self._ended: list[tuple[Array, Array, Array]] = []

    def _on_step(self) -> bool:
        credit = self._view.info["credit"]
        self._ended.append((self._began[credit.env] + credit.step, credit.env, credit.value))
        self._paid.append(self.locals["rewards"].copy())
        self._began[self.locals["dones"]] = self.n_calls
        return True

    def _on_rollout_end(self) -> None:
        step, env, value = map(np.concatenate, zip(*self._ended, strict=True))
        model: Any = self.model
        on_policy = isinstance(model, OnPolicyAlgorithm)
        buffer = model.rollout_buffer if on_policy else model.replay_buffer
        held = step >= self.n_calls - buffer.buffer_size
        place, value = (step[held] % buffer.buffer_size, env[held]), self._shown(value[held])
        if on_policy:
            # These are scaled, and an episode's last one includes the last observation's value.
            scaled = model.get_vec_normalize_env().normalize_reward(value)
            buffer.rewards[place] += scaled - np.stack(self._paid)[place]
            buffer.compute_returns_and_advantage(self.locals["values"], self.locals["dones"])
        else:
            buffer.rewards[place] = value
        self._paid, self._ended = [], []
