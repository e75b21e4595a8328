"""A placement, and the checks that it and every other action must pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from offramp.compiled import compiled
from offramp.controls import usable_control
from offramp.errors import ActionError
from offramp.scenario.keys import Scenario
from offramp.state import CLOUD, DECLINE, NOBODY, Array, State

NONE_WRONG = -1
"""A compiled check gives the first wrong row, counted through the batch, or this."""


@dataclass(frozen=True, init=False)
class Placement:
    """Where each task runs. `step` takes it in place of any other form of action.

    A task has up to three parts, each with a server and a share. Controls are optional keywords,
    and each is an array [envs, rows]: `Placement(server, share, power=fraction)`.
    `offramp.controls` declares them.
    """

    server: Array
    """The id of each part's server: [envs, rows, parts]."""
    share: Array
    """Each part's fraction of its task: [envs, rows, parts]. A task's shares add up to 1."""
    controls: Mapping[str, Array]
    """The controls that are set, by name."""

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
    def whole(cls, server: Array, **controls: Array) -> Placement:
        """Puts each task on one server, without splitting it.

        Args:
            server: Server ids [envs, rows].
            **controls: Arrays [envs, rows] by name, such as `power`.

        Returns:
            A placement with one part for each task.
        """
        server = server[..., None]
        share = np.empty(server.shape)
        share.fill(1)  # Three times as quick as `np.ones`, and this runs in every step.
        return cls(server, share, controls)

    def declining(self, declined: Array) -> Placement:
        """Gives up on some tasks, which then fail at once and use nothing.

        Args:
            declined: A mask [envs, rows] of those tasks.

        Returns:
            A new placement, which is the same for all other tasks.
        """
        server = np.where(declined[..., None], DECLINE, self.server)
        return Placement(server, self.share, self.controls)


def refusal(actions: Array, wrong_row: int, rule: str) -> ActionError:
    env, row = divmod(wrong_row, actions.shape[1])
    return ActionError(f"Action {actions[env, row]} at [{env}, {row}]: {rule}.")


def refuse(wrong: Array, actions: Array, rule: str) -> None:
    if np.count_nonzero(wrong):
        env, row = np.argwhere(wrong)[0][:2]
        raise refusal(actions, env * wrong.shape[1] + row, rule)


def _as_array(actions: Any, shape: tuple[int, ...], what: str) -> Array:
    try:
        return np.asarray(actions)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ActionError(f"{what} must be an array of shape {shape}: {error}") from None


def shaped(actions: Any, shape: tuple[int, ...], what: str) -> Array:
    array = actions if type(actions) is np.ndarray else _as_array(actions, shape, what)
    if array.shape != shape or array.dtype.kind not in "iuf":
        raise ActionError(
            f"{what} must be numbers of shape {shape}, not {array.dtype} of shape {array.shape}."
        )
    return array


def one_each(values: Any, shape: tuple[int, ...], what: str) -> Array:
    """A number for each row, given as [envs, rows] or, as spaces have it, [envs, rows, 1]."""
    array = _as_array(values, shape, what)
    return shaped(array[..., 0] if array.shape == (*shape, 1) else array, shape, what)


def numbers(actions: Any, shape: tuple[int, ...], state: State, what: str = "Actions") -> Array:
    """The finite numbers of that shape, with 0 in the rows that have no task."""
    array = shaped(actions, shape, what)
    array = np.where(state.active if array.ndim == 2 else state.active[..., None], array, 0)
    if array.dtype.kind == "f":
        refuse(~np.isfinite(array), array, "not a finite number")
    return array


def whole_numbers(
    actions: Any, shape: tuple[int, ...], state: State, low: int, high: int, declinable: bool
) -> Array:
    """Like `numbers`, as integers from `low` to `high`."""
    given = shaped(actions, shape, "Actions").astype(np.float64, "C")
    whole = np.zeros(shape, np.int64)
    if (
        wrong := _read_whole_numbers(given, state.active, low, high, declinable, whole)
    ) != NONE_WRONG:
        rule = f"must be a whole number from {low} to {high}"
        raise refusal(numbers(actions, shape, state), wrong, rule)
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
    return NONE_WRONG


def server_ids(server: Any, shape: tuple[int, ...], state: State) -> Array:
    """The checked ids, with each RSU that has no server replaced by the one that it relays to."""
    last = state.scenario.servers - 1
    return past_relays(whole_numbers(server, shape, state, NOBODY, last, declinable=True), state)


def past_relays(server: Array, state: State) -> Array:
    """Replaces each RSU that has no server by the one that it relays to. Other ids stay."""
    if (computing := state.constant(_computing_servers)) is None:
        return server
    is_rsu = (server > CLOUD) & (server < len(computing))
    return np.where(is_rsu, computing.take(server, mode="clip"), server)


def _computing_servers(scenario: Scenario) -> Array | None:
    """By server id, up to the last RSU's. None if no RSU relays."""
    road = scenario.road
    return None if road.served_rsus == road.rsus else np.append(CLOUD, np.add(road.relays(), 1))


def checked_shares(given: Any, shape: tuple[int, ...], state: State, what: str) -> Array:
    share = shaped(given, shape, what).astype(np.float64, "C")
    if (wrong := _normalise_shares(share, state.active)) != NONE_WRONG:
        shown = numbers(given, shape, state, what).astype(np.float64)
        raise refusal(shown, wrong, "shares must be at least 0 and add up to 1")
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
    return NONE_WRONG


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
    return NONE_WRONG


@compiled
def _first_out_of_range(table: Array, active: Array, limits: Array) -> int:
    """The first wrong place in `table` [controls, envs, rows]. Idle rows get the defaults."""
    for control in range(len(table)):
        most, is_index, default = limits[control]
        for row in range(active.size):
            at = control * active.size + row
            value = table.flat[at]
            if not active.flat[row]:
                table.flat[at] = default
            elif not (0 <= value == int(value) if is_index else value > 0) or value > most:
                return at
    return NONE_WRONG


def _limits(scenario: Scenario, names: tuple[str, ...]) -> Array:
    """For each control: its largest value, whether it is an index, and its default."""
    return np.array(
        [
            (
                one.choices(scenario) - 1 if one.choices else one.at_most,
                bool(one.choices),
                one.default,
            )
            for one in (usable_control(name, scenario) for name in names)
        ],
        np.float64,
    )


def checked_controls(controls: Mapping[str, Any], state: State) -> dict[str, Array]:
    """Each control's values as float64 [envs, rows], or an `ActionError` that names it."""
    if not (names := tuple(controls)):
        return {}
    limits, active = state.constant(_limits, names), state.active
    table = np.empty((len(names), *active.shape))
    for index, name in enumerate(names):
        table[index] = one_each(controls[name], active.shape, f"The values of {name}")
    if (wrong := _first_out_of_range(table, active, limits)) != NONE_WRONG:
        index, row = divmod(wrong, active.size)
        most, is_index, _ = limits[index]
        rule = "a whole number from 0 to" if is_index else "above 0 and at most"
        raise refusal(table[index], row, f"{names[index]} must be {rule} {most:g}")
    return dict(zip(names, table, strict=False))


def checked(placement: Placement, state: State) -> Placement:
    """A placement from outside, once it is known to name real servers and whole tasks."""
    scenario, axes = state.scenario, np.shape(placement.share)
    parts = axes[2] if len(axes) == 3 else 1
    if parts > scenario.parts:
        raise ActionError(f"A task of this scenario has at most {scenario.parts} part(s).")
    shape = (*state.active.shape, parts)
    share = checked_shares(placement.share, shape, state, "Shares")
    server = server_ids(placement.server, shape, state)
    if scenario.cloud is None:
        refuse((server == CLOUD) & (share > 0), server, "this scenario has no cloud")
    if parts > 1 and (wrong := _first_repeated_server(server, share)) != NONE_WRONG:
        raise refusal(server, wrong, "two parts name one server")
    return Placement(server, share, checked_controls(placement.controls, state))
