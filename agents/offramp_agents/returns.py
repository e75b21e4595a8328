"""Rewards over time: sharing them in a team, scaling them, and estimating advantages."""

from typing import Any

import numpy as np

from offramp.state import Array


class RunningMoments:
    def __init__(self) -> None:
        self._count, self.mean, self._squares = 0, 0.0, 0.0

    def add(self, values: Array) -> None:
        mean, count = float(values.mean()), self._count + values.size
        shift = mean - self.mean
        self._squares += values.size * (float(values.var()) + shift**2 * self._count / count)
        self.mean += shift * values.size / count
        self._count = count

    @property
    def deviation(self) -> float:
        return (self._squares / self._count) ** 0.5 if self._squares > 1e-12 else 1.0

    def state_dict(self) -> dict[str, Any]:
        return {"count": self._count, "mean": self.mean, "squares": self._squares}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self._count, self.mean, self._squares = saved["count"], saved["mean"], saved["squares"]


class RewardScaler:
    """Divides rewards by the running deviation of their discounted sum, as after Eq. 20."""

    def __init__(self, discount: float) -> None:
        self._discount = discount
        self._moments = RunningMoments()
        self._sum: Array = np.zeros(1)

    def __call__(self, reward: Array, last: Array) -> Array:
        """For one step's rewards [envs, rows], where `last` [envs] marks episodes that end."""
        self._sum = self._discount * self._sum + reward
        self._moments.add(self._sum)
        self._sum[last] = 0
        return reward / self._moments.deviation

    def state_dict(self) -> dict[str, Any]:
        return {"moments": self._moments.state_dict(), "sum": self._sum}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self._moments.load_state_dict(saved["moments"])
        self._sum = saved["sum"]


def with_team(own: Array, everyone: Array, team: float) -> Array:
    """Three-tier Eq. 20 at `team` 1, and each vehicle's own reward [..., rows] at 0."""
    return (1 - team) * own + team * everyone.sum(axis=-1, keepdims=True)


def softened(reward: Array, knee: float) -> Array:
    """Nearly the same up to the size `knee`. Beyond, it grows only like a logarithm."""
    return knee * np.arcsinh(reward / knee)


def advantages(
    reward: Array, value: Array, live: Array, discount: float, gae_lambda: float
) -> Array:
    """Three-tier Eq. 24, over [steps, ...].

    `value` has one step more: episodes end by a time limit, so the last state's value counts.
    `live` is false for the steps after an episode's end.
    """
    result = (reward + discount * value[1:] - value[:-1]) * live
    for step in range(len(result) - 2, -1, -1):
        result[step] += discount * gae_lambda * result[step + 1]
    return result
