"""One task's actions as a Gymnasium space, every member of which the environment accepts."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from offramp.actions import ActionScheme, ServerScheme, SplitScheme, numbers
from offramp.envs.vector import Info
from offramp.errors import ActionError, SettingError
from offramp.masks import server_mask
from offramp.state import Array, State


def unbounded(*shape: int) -> Box:
    return Box(-np.inf, np.inf, shape, np.float32)


class TaskActions:
    def __init__(self, scheme: ActionScheme) -> None:
        self._scheme, self._first = scheme, scheme.first
        self._by_server = isinstance(scheme, ServerScheme)
        self._by_weights = isinstance(scheme, SplitScheme)
        self._choices = scheme.servers if isinstance(scheme, ServerScheme) else scheme.choices

    def space(self) -> Space[Any]:
        if self._choices is not None:
            return Discrete(self._choices - self._first, start=self._first)
        if not self._scheme.shape:
            raise SettingError(
                "Say which actions the function takes: offramp.action_scheme(function, choices=N), "
                "or shape=(N,) for numbers from 0 to 1."
            )
        return Box(0, 1, self._scheme.shape, np.float32)

    def mask(self, info: Info) -> Array | None:
        """int8 [envs, rows, members of the space], as `Discrete.sample` takes it."""
        mask = server_mask(info["state"]) if self._by_server else info["action_mask"]
        if mask is None:
            return None
        return (mask[..., self._first :] if self._first else mask).astype(np.int8)

    def decode(self, state: State, actions: Any) -> Any:
        """Splits are given as weights, which need not add up to 1. All 0 means all local."""
        if not self._by_weights:
            return actions
        weights = numbers(actions, (*state.active.shape, 3), state).astype(np.float64)
        if weights.min() < 0 or weights.max() > 1:
            raise ActionError("The weights of a split must be from 0 to 1.")
        weights[..., 0] += weights.sum(axis=2) == 0
        return weights / weights.sum(axis=2, keepdims=True)
