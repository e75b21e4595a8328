"""Action schemes: what an agent's output means, and how it becomes a placement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from offramp.compiled import compiled
from offramp.controls import usable_control
from offramp.errors import ActionError, SettingError
from offramp.masks import grid_mask, tier_mask
from offramp.scenario.keys import Scenario
from offramp.selectors import Selector
from offramp.splitting import GRID, split_servers
from offramp.state import CLOUD, DECLINE, NOBODY, Array, State, Tier

_NONE = -1
"""A compiled check gives the first wrong row, counted through the batch, or this."""


@dataclass(frozen=True, init=False)
class Placement:
    """The server and the share of each part: [envs, rows, parts]. It is also an action.

    Controls are optional, and each is [envs, rows]: `Placement(server, share, power=fraction)`.
    `offramp.controls` declares them.
    """

    server: Array
    share: Array
    controls: Mapping[str, Array]
    """Those that are set, by name."""

    def __init__(
        self,
        server: Array,
        share: Array,
        controls: Mapping[str, Array] | None = None,
        **named: Array,
    ) -> None:
        controls = {**controls, **named} if controls else named
        self.__dict__.update(server=server, share=share, controls=controls)

    @classmethod
    def whole(cls, server: Array, **controls: Array) -> "Placement":
        """Each task on one server: [envs, rows]."""
        server = server[..., None]
        share = np.empty(server.shape)
        share.fill(1)  # Three times as quick as `np.ones`, and this runs in every step.
        return cls(server, share, controls)

    def declining(self, declined: Array) -> "Placement":
        """The same placement, but the tasks that `declined` marks [envs, rows] are not run."""
        server = np.where(declined[..., None], DECLINE, self.server)
        return Placement(server, self.share, self.controls)


def _refusal(actions: Array, wrong_row: int, rule: str) -> ActionError:
    env, row = divmod(wrong_row, actions.shape[1])
    return ActionError(f"Action {actions[env, row]} at [{env}, {row}]: {rule}.")


def _refuse(wrong: Array, actions: Array, rule: str) -> None:
    if np.count_nonzero(wrong):
        env, row = np.argwhere(wrong)[0][:2]
        raise _refusal(actions, env * wrong.shape[1] + row, rule)


def _shaped(actions: Any, shape: tuple[int, ...], what: str) -> Array:
    try:
        array = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ActionError(f"{what} must be an array of shape {shape}: {error}") from None
    if array.shape != shape or array.dtype.kind not in "iuf":
        raise ActionError(
            f"{what} must be numbers of shape {shape}, not {array.dtype} of shape {array.shape}."
        )
    return array


def numbers(actions: Any, shape: tuple[int, ...], state: State, what: str = "Actions") -> Array:
    """The finite numbers of that shape, with 0 in the rows that have no task."""
    array = _shaped(actions, shape, what)
    array = np.where(state.active if array.ndim == 2 else state.active[..., None], array, 0)
    if array.dtype.kind == "f":
        _refuse(~np.isfinite(array), array, "not a finite number")
    return array


def _whole_numbers(
    actions: Any, shape: tuple[int, ...], state: State, low: int, high: int, declinable: bool
) -> Array:
    """Like `numbers`, as integers from `low` to `high`."""
    given = _shaped(actions, shape, "Actions").astype(np.float64, "C")
    whole = np.zeros(shape, np.int64)
    if (wrong := _read_whole_numbers(given, state.active, low, high, declinable, whole)) != _NONE:
        rule = f"must be a whole number from {low} to {high}"
        raise _refusal(numbers(actions, shape, state), wrong, rule)
    return whole


@compiled
def _read_whole_numbers(
    given: Array, active: Array, low: int, high: int, declinable: bool, whole: Array
) -> int:
    """Copies the active rows to `whole`, up to the first wrong row, which it gives."""
    each = given.size // active.size
    for row in range(active.size):
        if active.flat[row]:
            for at in range(row * each, (row + 1) * each):
                value = given.flat[at]
                allowed = low <= value <= high or (declinable and value == DECLINE)
                if not allowed or value != int(value):
                    return row
                whole.flat[at] = int(value)
    return _NONE


def server_ids(server: Any, shape: tuple[int, ...], state: State) -> Array:
    """The checked ids, with each RSU that has no server replaced by the one that it relays to."""
    last = state.scenario.servers - 1
    ids = _whole_numbers(server, shape, state, NOBODY, last, declinable=True)
    computing = state.constant(_computing_servers)
    return ids if computing is None else computing[ids]


def _computing_servers(scenario: Scenario) -> Array | None:
    """By server id, with the negative ones at the end. None if no RSU relays."""
    road = scenario.road
    if road.served_rsus == road.rsus:
        return None
    computing = np.append(np.arange(scenario.servers), [DECLINE, NOBODY])
    computing[1 : 1 + road.rsus] = np.add(road.relays(), 1)
    return computing


def _shares(given: Any, shape: tuple[int, ...], state: State, what: str) -> Array:
    share = _shaped(given, shape, what).astype(np.float64, "C")
    if (wrong := _normalise_shares(share, state.active)) != _NONE:
        shown = numbers(given, shape, state, what).astype(np.float64)
        raise _refusal(shown, wrong, "shares must be at least 0 and add up to 1")
    return share


@compiled
def _normalise_shares(share: Array, active: Array) -> int:
    """Makes each row add up to 1, or to 0 if it has no task. Gives the first wrong row."""
    envs, rows, parts = share.shape
    for env in range(envs):
        for row in range(rows):
            total, negative = 0.0, False
            for part in range(parts):
                if not active[env, row]:
                    share[env, row, part] = 0
                total += share[env, row, part]
                negative |= share[env, row, part] < 0
            if not active[env, row]:
                continue
            if negative or not abs(total - 1) <= 1e-5:
                return env * rows + row
            # Within rounding they stay as they are, so that a second check changes nothing.
            if abs(total - 1) > 1e-15:
                for part in range(parts):
                    share[env, row, part] /= total
    return _NONE


@compiled
def _first_repeated_server(server: Array, share: Array) -> int:
    """The first row that sends two parts to one server."""
    envs, rows, parts = share.shape
    for env in range(envs):
        for row in range(rows):
            for later in range(1, parts):
                for part in range(later):
                    sent = share[env, row, part] > 0 and share[env, row, later] > 0
                    if sent and server[env, row, part] == server[env, row, later] >= CLOUD:
                        return env * rows + row
    return _NONE


@compiled
def _first_out_of_range(values: Array, active: Array, most: float, index: bool, idle: float) -> int:
    """The first row that is no index up to `most`, or no number above 0. Others become `idle`."""
    for row in range(active.size):
        value = values.flat[row]
        if not active.flat[row]:
            values.flat[row] = idle
        elif not (0 <= value <= most and value == int(value) if index else 0 < value <= most):
            return row
    return _NONE


def _checked_controls(controls: Mapping[str, Any], state: State) -> dict[str, Array]:
    known = {}
    for name, given in controls.items():
        control = usable_control(name, state.scenario)
        values = _shaped(given, state.active.shape, f"The values of {name}").astype(np.float64, "C")
        index = control.choices is not None
        most = float(control.choices(state.scenario) - 1 if control.choices else control.at_most)
        wrong = _first_out_of_range(values, state.active, most, index, float(control.default))
        if wrong != _NONE:
            rule = "a whole number from 0 to" if index else "above 0 and at most"
            raise _refusal(values, wrong, f"{name} must be {rule} {most:g}")
        known[name] = values
    return known


def checked(placement: Placement, state: State) -> Placement:
    """A placement from outside, once it is known to name real servers and whole tasks."""
    scenario, axes = state.scenario, np.shape(placement.share)
    parts = axes[2] if len(axes) == 3 else 1
    if parts > scenario.parts:
        raise ActionError(f"A task of this scenario has at most {scenario.parts} part(s).")
    shape = (*state.active.shape, parts)
    share = _shares(placement.share, shape, state, "Shares")
    server = server_ids(placement.server, shape, state)
    if scenario.cloud is None:
        _refuse((server == CLOUD) & (share > 0), server, "this scenario has no cloud")
    if parts > 1 and (wrong := _first_repeated_server(server, share)) != _NONE:
        raise _refusal(server, wrong, "two parts name one server")
    return Placement(server, share, _checked_controls(placement.controls, state))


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

    def mask(self, state: State) -> Array | None:
        """Which of the `choices` can succeed: bool [envs, rows, choices]."""
        return None

    def read(self, state: State, actions: Any) -> Array:
        """The actions as an array, or an `ActionError`."""
        shape = (*state.active.shape, *self.shape)
        if self.choices is None:
            return numbers(actions, shape, state)
        return _whole_numbers(actions, shape, state, 0, self.choices - 1, self.declinable)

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
            _refuse((tier == Tier.CLOUD) & state.active, tier, "this scenario has no cloud")
        return tier

    def place(self, state: State, actions: Any) -> Placement:
        return Placement.whole(self.selector(state, self.read(state, actions)))


class ServerScheme(ActionScheme):
    """A server id for the whole task."""

    def __init__(self, scenario: Scenario, selector: Selector) -> None:
        super().__init__(scenario, selector)
        self.servers, self.first = scenario.servers, int(scenario.cloud is None)

    def read(self, state: State, actions: Any) -> Array:
        server = server_ids(actions, state.active.shape, state)
        if self.first:
            _refuse((server == CLOUD) & state.active, server, "this scenario has no cloud")
        return server

    def place(self, state: State, actions: Any) -> Placement:
        return Placement.whole(self.read(state, actions))


class _ThreeWayScheme(ActionScheme):
    def __init__(self, scenario: Scenario, selector: Selector) -> None:
        super().__init__(scenario, selector)
        if not scenario.divisible or not scenario.local:
            raise SettingError("Splitting needs a scenario with `divisible: true` and `local`.")


class SplitScheme(_ThreeWayScheme):
    """Partial Eq. 15 and 16: the shares that run locally, at the edge and on a helper."""

    shape = (3,)

    def read(self, state: State, actions: Any) -> Array:
        return _shares(actions, (*state.active.shape, 3), state, "Actions")

    def place(self, state: State, actions: Any) -> Placement:
        return Placement(split_servers(state, self.selector), self.read(state, actions))


class GridScheme(_ThreeWayScheme):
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
    """A scheme whose actions are one of `choices`, or else real numbers of that `shape`."""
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
}
