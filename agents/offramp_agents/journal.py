"""Brings simulations back to the middle of their episodes, by giving them the same actions."""

from collections import deque
from typing import Any

import numpy as np

from offramp import VectorEnv
from offramp.envs.vector import Info
from offramp.state import Array


class Journal:
    """Steps an environment that resets itself, and keeps the actions of its current episodes.

    The actions are discrete. Make it right after the environment's seeded `reset`.
    """

    def __init__(self, env: VectorEnv) -> None:
        self._env = env
        self._actions: deque[Array] = deque()
        self._episode = np.zeros(env.num_envs, np.int64)
        self._steps = np.zeros(env.num_envs, np.int64)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        result = self._env.step(actions)
        self._actions.append(np.array(actions))
        self._steps += 1
        if (ended := result[3][:, 0]).any():
            self._episode += ended
            self._steps[ended] = 0
            for _ in range(len(self._actions) - self._steps.max()):
                self._actions.popleft()
        return result

    def state_dict(self) -> dict[str, Any]:
        return {"actions": np.array(self._actions), "episode": self._episode, "steps": self._steps}

    def replay(self, saved: dict[str, Any]) -> tuple[Array, Info]:
        """The observation and info at the step where `state_dict` gave `saved`."""
        env, self._actions = self._env, deque(saved["actions"])
        self._episode, self._steps = saved["episode"], saved["steps"]
        obs, info = env.restart(self._episode)
        # All step together, so one with fewer steps to replay passes the time, then starts again.
        for left, actions in zip(range(len(self._actions), 0, -1), self._actions, strict=True):
            waiting = (self._steps < left)[:, None]
            actions = np.where(waiting, info["action_mask"].argmax(axis=2), actions)
            obs, *_, info = VectorEnv.step(env, actions)  # Not counted in the learning curve again.
            if (starting := self._steps == left - 1).any():
                obs, info = env.restart(self._episode, starting)
        return obs, info
