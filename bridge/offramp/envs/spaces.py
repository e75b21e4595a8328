"""One task's actions as a Gymnasium space, every member of which the environment accepts."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from offramp.actions import ServerScheme, SplitScheme, TierScheme, numbers
from offramp.envs.vector import Info
from offramp.errors import ActionError, SettingError
from offramp.masks import server_mask
from offramp.problem import Environment
from offramp.state import Array, State


def unbounded(*shape: int) -> Box:
    return Box(-np.inf, np.inf, shape, np.float32)


class TaskActions:
    def __init__(self, env: Environment) -> None:
        self._scheme = scheme = env.scheme
        # Tier 0 and server 0 are the cloud. Where there is none, the space starts at 1.
        self.first = int(isinstance(scheme, TierScheme | ServerScheme) and not env.scenario.cloud)
        self._choices = env.scenario.servers if isinstance(scheme, ServerScheme) else scheme.choices

    def space(self) -> Space[Any]:
        if self._choices is not None:
            return Discrete(self._choices - self.first, start=self.first)
        if not self._scheme.shape:
            raise SettingError(
                "Say which actions the function takes: offramp.action_scheme(function, choices=N), "
                "or shape=(N,) for numbers from 0 to 1."
            )
        return Box(0, 1, self._scheme.shape, np.float32)

    def mask(self, info: Info) -> Array | None:
        """int8 [envs, rows, members of the space], as `Discrete.sample` takes it."""
        by_server = isinstance(self._scheme, ServerScheme)
        mask = server_mask(info["state"]) if by_server else info["action_mask"]
        return None if mask is None else mask[..., self.first :].astype(np.int8)

    def decode(self, state: State, actions: Any) -> Any:
        """Splits are given as weights, which need not add up to 1. All 0 means all local."""
        if not isinstance(self._scheme, SplitScheme):
            return actions
        weights = numbers(actions, (*state.active.shape, 3), state).astype(np.float64)
        if weights.min() < 0 or weights.max() > 1:
            raise ActionError("The weights of a split must be from 0 to 1.")
        weights[..., 0] += weights.sum(axis=2) == 0
        return weights / weights.sum(axis=2, keepdims=True)
