"""One task's actions as a Gymnasium space, every member of which the environment accepts."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space

from offramp.action_forms import OWN, DictActions
from offramp.actions import ActionScheme, ServerScheme
from offramp.controls import control_space
from offramp.envs.vector import Info
from offramp.masks import server_mask
from offramp.state import Array


def unbounded(*shape: int) -> Box:
    return Box(-np.inf, np.inf, shape, np.float32)


class TaskActions:
    def __init__(self, scheme: ActionScheme) -> None:
        self.keyed = scheme if isinstance(scheme, DictActions) else None
        """The scheme, if its actions are dicts."""
        self.own = self.keyed.scheme if self.keyed else scheme
        self.decode = scheme.from_space
        self._by_server = isinstance(self.own, ServerScheme)
        self._options = self.own.options

    def own_space(self) -> Space[Any]:
        """Without the controls of a dict."""
        self.own.require_space()
        if self._options is not None:
            return Discrete(len(self._options), start=self._options.start)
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
