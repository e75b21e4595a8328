"""Checks on what users' own functions return, so that a mistake is named where it is made."""

from typing import Any

import numpy as np

from offramp.actions import ActionScheme, Placement, checked, server_ids
from offramp.errors import ActionError, SettingError
from offramp.observations import Observation
from offramp.rewards import AtDecision, Reward
from offramp.selectors import Selector
from offramp.state import DECLINE, NOBODY, Array, Outcomes, State, Tier


def finite(what: str, function: Any, values: Any, shape: tuple[int, ...]) -> Array:
    array = np.asarray(values)
    who = f"The {what} {getattr(function, '__name__', function)}"
    if array.shape != shape or array.dtype.kind not in "biuf":
        raise SettingError(
            f"{who} must give numbers of shape {shape}, not {array.dtype} of shape {array.shape}."
        )
    if not np.isfinite(array).all():
        raise SettingError(f"{who} gave a value that is not finite.")
    return array


def features(function: Any, values: Any, rows: tuple[int, ...]) -> Array:
    shape = (*rows, np.shape(values)[2] if np.ndim(values) == 3 else 1)
    return finite("observation", function, values, shape).astype(np.float32)


def checked_observation(function: Observation) -> Observation:
    return lambda state: features(function, function(state), state.active.shape)


def checked_reward(reward: Reward) -> Reward:
    if isinstance(reward, AtDecision):
        function = reward.function

        def at_decision(state: State, placement: Placement) -> Array:
            values = np.asarray(function(state, placement))
            if values.shape == state.active.shape:
                values = np.where(state.active, values, 0)
            return finite("reward", function, values, state.active.shape)

        return AtDecision(at_decision)

    def at_end(outcomes: Outcomes) -> Array:
        return finite("reward", reward, reward(outcomes), outcomes.task.shape)

    return at_end


def checked_selector(function: Selector) -> Selector:
    def select(state: State, tier: Array) -> Array:
        declined = tier == DECLINE  # The function sees only real tiers.
        try:
            chosen = function(state, np.where(declined, Tier.CLOUD.value, tier))
            server = server_ids(chosen, state.active.shape, state)
        except ActionError as error:
            raise ActionError(f"The selector's servers were refused. {error}") from None
        return np.where(declined, DECLINE, np.where(state.active, server, NOBODY))

    return select


def checked_scheme(scheme: type[ActionScheme]) -> type[ActionScheme]:
    class CheckedScheme(scheme):  # type: ignore[valid-type,misc]
        def place(self, state: State, actions: Any) -> Placement:
            return checked(super().place(state, actions), state)

    return CheckedScheme
