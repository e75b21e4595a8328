"""One task's observation and actions as Gymnasium spaces. Every action in them is accepted."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space

from offramp.action_forms import OWN, DictActions
from offramp.actions import ActionScheme, ServerScheme
from offramp.controls import control_space
from offramp.envs.vector import Info
from offramp.masks import server_mask
from offramp.placement import whole_numbers
from offramp.problem import Environment
from offramp.state import DECLINE, Array, State

_MAY_EXCEED_ONE: dict[str | None, list[int]] = {
    "tiers": [6, 9, 12],
    "finishes": [6, 9, 12],
    "splits": [4, 6],
    "resources": [],
}
"""These observations run from 0 to 1, but for some rates, a trace's speed and the edge's wait."""


def observation_space(env: Environment, features: int) -> Box:
    """Nothing is known of a user's function, or of an application's observation."""
    if (name := env.observation_name) not in _MAY_EXCEED_ONE:
        return Box(-np.inf, np.inf, (features,), np.float32)
    high = np.ones(features, np.float32)
    high[_MAY_EXCEED_ONE[name]] = np.inf
    return Box(np.zeros_like(high), high)


class TaskActions:
    """A space of choices starts at 0, also where the scheme's first choice is 1."""

    def __init__(self, scheme: ActionScheme) -> None:
        self.keyed = scheme if isinstance(scheme, DictActions) else None
        """The scheme, if its actions are dicts."""
        self.own = self.keyed.scheme if self.keyed else scheme
        self._by_server = isinstance(self.own, ServerScheme)
        self._options = self.own.options
        self._from_space = scheme.from_space
        self.decode = self._shifted if self._options and self._options.start else scheme.from_space
        """From the state and members of the space [envs, rows, ...] to the scheme's actions."""

    def _shifted(self, state: State, members: Any) -> Any:
        assert self._options is not None
        given, last = members[OWN] if self.keyed else members, len(self._options) - 1
        declinable = self.own.declinable or self._by_server
        index = whole_numbers(given, state.active.shape, state, 0, last, declinable)
        own = np.where(index == DECLINE, DECLINE, index + self._options.start)
        return self._from_space(state, {**members, OWN: own} if self.keyed else own)

    def own_space(self) -> Space[Any]:
        """Without the controls of a dict."""
        self.own.require_space()
        if self._options is not None:
            return Discrete(len(self._options))
        return Box(0, 1, self.own.shape, np.float32)

    def space(self) -> Space[Any]:
        if self.keyed is None:
            return self.own_space()
        controls = control_space(self.keyed.scenario, self.keyed.controls, (1,))
        return Dict({OWN: self.own_space(), **controls})

    def mask(self, info: Info) -> Array | None:
        """int8 [envs, rows, members of the own space], as `Discrete.sample` takes it."""
        if self._options is None:
            return None
        mask = server_mask(info["state"]) if self._by_server else info["action_mask"]
        if mask is None:
            return None
        first = self._options.start
        return (mask[..., first:] if first else mask).astype(np.int8)

    def for_sampling(self, mask: Array) -> Any:
        """One task's mask, as the `sample` of its whole space takes it."""
        return mask if self.keyed is None else dict.fromkeys(self.keyed.keys) | {OWN: mask}
