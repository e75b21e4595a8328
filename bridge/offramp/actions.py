"""Action schemes: what an agent's output means, and how it becomes a placement."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from offramp.compiled import compiled
from offramp.errors import ActionError, SettingError
from offramp.masks import grid_mask, tier_mask
from offramp.placement import NONE_WRONG, checked_shares, one_each, refusal, refuse, whole_numbers
from offramp.placement import Placement as Placement
from offramp.placement import checked as checked
from offramp.placement import numbers as numbers
from offramp.placement import server_ids as server_ids
from offramp.scenario.keys import Scenario
from offramp.selectors import Selector
from offramp.splitting import GRID, split_servers
from offramp.spreading import spread
from offramp.state import CLOUD, DECLINE, Array, State, Tier


class ActionScheme(ABC):
    choices: int | None = None
    """How many actions there are to pick from, where they are a fixed list."""
    shape: tuple[int, ...] = ()
    """The shape of one action."""
    declinable = False
    """Whether `DECLINE` may stand in place of one of the `choices`."""
    first = 0
    """The lowest action that names anything: 1 where 0 would be a cloud that is not there."""

    def __init__(self, scenario: Scenario, selector: Selector) -> None:
        self.selector = selector

    @property
    def options(self) -> range | None:
        """The whole numbers that name something. None where actions are real numbers."""
        return None if self.choices is None else range(self.first, self.choices)

    def require_space(self) -> None:
        """Refuses a scheme that does not say what its actions look like."""
        if self.options is None and not self.shape:
            raise SettingError(
                "Say which actions the function takes: offramp.action_scheme(function, choices=N), "
                "or shape=(N,) for numbers from 0 to 1."
            )

    def from_space(self, state: State, members: Any) -> Any:
        """The actions for members of its space: the `options`, or numbers from 0 to 1."""
        return members

    def mask(self, state: State) -> Array | None:
        """Which of the `choices` can succeed: bool [envs, rows, choices]."""
        return None

    def read(self, state: State, actions: Any) -> Any:
        """The checked actions, which may be read again, or an `ActionError`."""
        shape = (*state.active.shape, *self.shape)
        if self.choices is None:
            return numbers(actions, shape, state)
        return whole_numbers(actions, shape, state, 0, self.choices - 1, self.declinable)

    @abstractmethod
    def place(self, state: State, actions: Any) -> Placement: ...


class TierScheme(ActionScheme):
    """Three-tier Eq. 17: cloud, edge or vehicle, and the own processor where there is one."""

    declinable = True

    def __init__(self, scenario: Scenario, selector: Selector) -> None:
        super().__init__(scenario, selector)
        self.choices: int = 4 if scenario.local else 3
        self.first = int(scenario.cloud is None)

    def mask(self, state: State) -> Array:
        return tier_mask(state, self.choices)

    def read(self, state: State, actions: Any) -> Array:
        tier = super().read(state, actions)
        if self.first:
            refuse((tier == Tier.CLOUD) & state.active, tier, "this scenario has no cloud")
        return tier

    def place(self, state: State, actions: Any) -> Placement:
        return Placement.whole(self.selector(state, self.read(state, actions)))


class ServerScheme(ActionScheme):
    """A server id for the whole task."""

    def __init__(self, scenario: Scenario, selector: Selector) -> None:
        super().__init__(scenario, selector)
        self.servers, self.first = scenario.servers, int(scenario.cloud is None)

    @property
    def options(self) -> range:
        return range(self.first, self.servers)

    def read(self, state: State, actions: Any) -> Array:
        server = server_ids(actions, state.active.shape, state)
        if self.first:
            refuse((server == CLOUD) & state.active, server, "this scenario has no cloud")
        return server

    def place(self, state: State, actions: Any) -> Placement:
        return Placement.whole(self.read(state, actions))


class _SplittingScheme(ActionScheme):
    def __init__(self, scenario: Scenario, selector: Selector) -> None:
        super().__init__(scenario, selector)
        if not scenario.divisible or not scenario.local:
            raise SettingError("Splitting needs a scenario with `divisible: true` and `local`.")


class SplitScheme(_SplittingScheme):
    """Partial Eq. 15 and 16: the shares that run locally, at the edge and on a helper."""

    shape = (3,)

    def from_space(self, state: State, members: Any) -> Array:
        """Its space holds weights, which need not add up to 1. All 0 means all local."""
        weights = numbers(members, (*state.active.shape, 3), state).astype(np.float64)
        if weights.min() < 0 or weights.max() > 1:
            raise ActionError("The weights of a split must be from 0 to 1.")
        weights[..., 0] += weights.sum(axis=2) == 0
        return weights / weights.sum(axis=2, keepdims=True)

    def read(self, state: State, actions: Any) -> Array:
        return checked_shares(actions, (*state.active.shape, 3), state, "Actions")

    def place(self, state: State, actions: Any) -> Placement:
        return Placement(split_servers(state, self.selector), self.read(state, actions))


class OffloadScheme(_SplittingScheme):
    """The share of the task that goes to the edge. The rest runs on the vehicle."""

    shape = (1,)

    def read(self, state: State, actions: Any) -> Array:
        return self._shares(state, actions)[..., 1:]

    def _shares(self, state: State, actions: Any) -> Array:
        sent = one_each(actions, state.active.shape, "Actions").astype(np.float64, "C")
        share = np.zeros((*sent.shape, 2))
        if (wrong := _keep_the_rest(sent, state.active, share)) != NONE_WRONG:
            raise refusal(sent, wrong, "the offloaded share must be from 0 to 1")
        return share

    def place(self, state: State, actions: Any) -> Placement:
        share = self._shares(state, actions)
        server = np.empty(share.shape, np.intp)
        server[..., 0] = state.own_server
        server[..., 1] = self.selector(state, state.constant(_all_edge, state.active.shape))
        return Placement(server, share)


def _all_edge(scenario: Scenario, shape: tuple[int, ...]) -> Array:
    return np.full(shape, Tier.EDGE.value)


@compiled
def _keep_the_rest(sent: Array, active: Array, share: Array) -> int:
    """Writes the local and the sent share of the active rows. Gives the first wrong row."""
    for row in range(active.size):
        if active.flat[row]:
            if not 0 <= sent.flat[row] <= 1:
                return row
            share.flat[2 * row], share.flat[2 * row + 1] = 1 - sent.flat[row], sent.flat[row]
    return NONE_WRONG


class SpreadScheme(_SplittingScheme):
    """The share that is sent, and how much of that goes to the first of two edge servers."""

    shape = (2,)

    def read(self, state: State, actions: Any) -> Array:
        fractions: Array = super().read(state, actions).astype(np.float64, "C")
        refuse((fractions < 0) | (fractions > 1), fractions, "both shares must be from 0 to 1")
        return fractions

    def place(self, state: State, actions: Any) -> Placement:
        return Placement(*spread(state, self.read(state, actions)))


class GridScheme(_SplittingScheme):
    """An index into the 66 splits of `splitting.GRID`."""

    choices = len(GRID)
    declinable = True

    def mask(self, state: State) -> Array:
        return grid_mask(state, self.selector)

    def place(self, state: State, actions: Any) -> Placement:
        chosen, server = self.read(state, actions), split_servers(state, self.selector)
        placement = Placement(server, GRID.take(chosen, axis=0, mode="clip"))
        declined = chosen == DECLINE
        return placement.declining(declined) if np.count_nonzero(declined) else placement


Placer = Callable[[State, Array], Placement | Array]
"""From the state and the actions to a placement, or to a server id for each whole task."""


def action_scheme(
    function: Placer,
    *,
    choices: int | None = None,
    shape: tuple[int, ...] = (),
    mask: Callable[[State], Array] | None = None,
) -> type[ActionScheme]:
    """Defines your own kind of action.

    Args:
        function: Takes the state and the actions. It returns a `Placement`, or server ids [envs,
            rows].
        choices: The number of choices, if an action is one whole number.
        shape: The shape of one action, if it consists of real numbers.
        mask: Takes the state, and returns which choices are open: bool [envs, rows, choices].

    Returns:
        A class to pass as `actions` to an environment or an `Interface`.
    """
    if choices is not None and (choices < 1 or shape):
        raise SettingError("An action scheme has either `choices`, at least 1, or a `shape`.")

    class FunctionScheme(ActionScheme):
        def mask(self, state: State) -> Array | None:
            if mask is not None:
                return np.asarray(mask(state), bool)
            return np.ones((*state.active.shape, choices), bool) if choices else None

        def place(self, state: State, actions: Any) -> Placement:
            placed = function(state, self.read(state, actions))
            return placed if isinstance(placed, Placement) else Placement.whole(np.asarray(placed))

    FunctionScheme.choices, FunctionScheme.shape = choices, tuple(shape)
    return FunctionScheme


SCHEMES: dict[str, type[ActionScheme]] = {
    "tier": TierScheme,
    "server": ServerScheme,
    "grid": GridScheme,
    "split": SplitScheme,
    "offload": OffloadScheme,
    "spread": SpreadScheme,
}
