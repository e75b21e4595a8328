"""A list of choices in place of numbers, for algorithms that can only choose."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from offramp import Placement, Scenario, SettingError, State
from offramp.action_forms import FlatActions
from offramp.actions import SCHEMES, ActionScheme
from offramp.controls import CONTROLS
from offramp.selectors import Selector
from offramp.state import Array

MAX_CHOICES = 4096


def in_levels(
    actions: str, controls: Sequence[str], share_levels: int, control_levels: int
) -> type[ActionScheme]:
    """A scheme with a choice for each combination of the named scheme's action and the controls.

    A share runs from 0 to 1 in equal steps. A control does too, but leaves out its lowest value.
    """

    class Levels(ActionScheme):
        def __init__(self, scenario: Scenario, selector: Selector) -> None:
            super().__init__(scenario, selector)
            self._own = own = SCHEMES[actions](scenario, selector)
            self._flat = FlatActions(scenario, own, tuple(controls))
            shares = np.linspace(0, 1, share_levels)[:, None]
            parts = [np.eye(len(own.options)) if own.options else shares]
            for name in controls:
                count = CONTROLS[name].choices
                levels = np.linspace(0, 1, control_levels + 1)[1:, None]
                parts.append(np.eye(count(scenario)) if count else levels)
            self.choices = prod(map(len, parts))
            if self.choices > MAX_CHOICES:
                raise SettingError(
                    f"that makes {self.choices:,} choices, and the limit is {MAX_CHOICES:,}: "
                    "name fewer `controls`, or lower `control_levels`"
                )
            self._table = np.array([np.concatenate(row) for row in product(*parts)])
            """The flat action of each choice."""

        def mask(self, state: State) -> Array:
            mask, options = self._own.mask(state), self._own.options
            if mask is None or options is None:
                return np.ones((*state.active.shape, len(self._table)), bool)
            return mask[..., options.start :].repeat(len(self._table) // len(options), axis=2)

        def place(self, state: State, actions: Any) -> Placement:
            chosen = self.read(state, actions)
            return self._flat.place(state, self._table[chosen])

    return Levels
