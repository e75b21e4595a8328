"""A scheme's actions together with controls: as a dict of arrays, or as one flat array."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from offramp.actions import ActionScheme
from offramp.compiled import compiled
from offramp.controls import CONTROLS, usable_control
from offramp.errors import ActionError
from offramp.placement import NONE_WRONG, Placement, checked_controls, refusal, shaped
from offramp.scenario.keys import Scenario
from offramp.state import Array, State

OWN = "action"
"""The key of the scheme's own action, beside the controls' names."""


class _Form(ActionScheme):
    def __init__(self, scenario: Scenario, scheme: ActionScheme, controls: tuple[str, ...]) -> None:
        self.scenario, self.scheme, self.controls = scenario, scheme, controls

    def mask(self, state: State) -> Array | None:
        """That of the scheme's own choices."""
        return self.scheme.mask(state)

    def _place(self, state: State, own: Any, controls: Mapping[str, Array]) -> Placement:
        placed = self.scheme.place(state, own)
        return Placement(placed.server, placed.share, {**placed.controls, **controls})


class DictActions(_Form):
    """`{"action": ..., "power": ...}`: the scheme's own actions, and each control's values."""

    def __init__(self, scenario: Scenario, scheme: ActionScheme, controls: tuple[str, ...]) -> None:
        super().__init__(scenario, scheme, controls)
        self.keys = dict.fromkeys((OWN, *controls)).keys()

    def require_keys(self, actions: Any, what: str = "An action") -> None:
        if isinstance(actions, Mapping) and actions.keys() == self.keys:
            return
        wanted = f"{what} must be a dict with the keys {', '.join(self.keys)}"
        if not isinstance(actions, Mapping):
            raise ActionError(f"{wanted}, not {type(actions).__name__}.")
        for name in (name for name in actions if name not in self.keys):
            usable_control(name, self.scenario)
            raise ActionError(f"{wanted}; {name} is not among the `controls`.")
        raise ActionError(f"{wanted}; {min(self.keys - actions.keys())} is missing.")

    def _controls(self, state: State, actions: Any) -> dict[str, Array]:
        self.require_keys(actions)
        return checked_controls({name: actions[name] for name in self.controls}, state)

    def from_space(self, state: State, members: Any) -> Any:
        return {**members, OWN: self.scheme.from_space(state, members[OWN])}

    def read(self, state: State, actions: Any) -> dict[str, Array]:
        return self._controls(state, actions) | {OWN: self.scheme.read(state, actions[OWN])}

    def place(self, state: State, actions: Any) -> Placement:
        controls = self._controls(state, actions)
        return self._place(state, actions[OWN], controls)


_FIELD = np.dtype(
    [("start", "i8"), ("choices", "i8"), ("least", "f8"), ("by_ratio", "?")], align=True
)
"""One value in a flat action: where it starts, its number of choices or 0, and its range."""


class FlatActions(_Form):
    """Numbers from 0 to 1: first those of the scheme, then each control's.

    A choice has a number for each option, and the highest wins. A control's number runs from the
    least value of its space to 1: in equal steps, or for a weight in equal ratios.
    """

    def __init__(self, scenario: Scenario, scheme: ActionScheme, controls: tuple[str, ...]) -> None:
        super().__init__(scenario, scheme, controls)
        scheme.require_space()
        options = scheme.options
        own = [(OWN, len(options), options.start, False)] if options else []
        own = own or [(OWN, 0, 0, False)] * prod(scheme.shape)
        named = [
            (name, one.choices(scenario), 0, False)
            if (one := CONTROLS[name]).choices
            else (name, 0, one.least_in_space, one.is_weight)
            for name in controls
        ]
        self.columns: list[str] = []
        """The key that each number belongs to."""
        self._fields = np.empty(len(own) + len(named), _FIELD)
        for index, (name, choices, least, by_ratio) in enumerate([*own, *named]):
            self._fields[index] = len(self.columns), choices, least, by_ratio
            self.columns += [name] * max(1, choices)
        self.shape, self._own_fields = (len(self.columns),), len(own)

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Where each choice's numbers start and stop. All other numbers are fractions."""
        return [(start, start + count) for start, count, *_ in self._fields.tolist() if count]

    def open_numbers(self, mask: Array | None, rows: tuple[int, ...]) -> Array:
        """bool [envs, rows, n]: false for the options that the scheme's `mask` closes."""
        allowed = np.ones((*rows, *self.shape), bool)
        if mask is not None:
            allowed[..., : mask.shape[2] - self.scheme.first] = mask[..., self.scheme.first :]
        return allowed

    def _decoded(self, state: State, actions: Any) -> tuple[Array, Array]:
        """The checked numbers, and the value of each field: [fields, envs, rows]."""
        active = state.active
        given = shaped(actions, (*active.shape, *self.shape), "Actions").astype(np.float64, "C")
        table = np.empty((len(self._fields), *active.shape))
        if (wrong := _decode(given, active, self._fields, table)) != NONE_WRONG:
            row, column = divmod(wrong, len(self.columns))
            rule = f"number {column}, for {self.columns[column]}, must be from 0 to 1"
            raise refusal(given[..., column], row, rule)
        return given, table

    def read(self, state: State, actions: Any) -> Array:
        return self._decoded(state, actions)[0]

    def place(self, state: State, actions: Any) -> Placement:
        (given, table), count = self._decoded(state, actions), self._own_fields
        shape = self.scheme.shape
        own = given[..., :count].reshape(*given.shape[:2], *shape) if shape else table[0]
        controls = dict(zip(self.controls, table[count:], strict=False))
        return self._place(state, self.scheme.from_space(state, own), controls)


@compiled
def _decode(given: Array, active: Array, fields: Array, table: Array) -> int:
    """Fills `table`, and clears the idle rows of `given`. Gives the first wrong place in it."""
    envs, rows, columns = given.shape
    for env in range(envs):
        for row in range(rows):
            for column in range(columns):
                if not active[env, row]:
                    given[env, row, column] = 0
                elif not 0 <= given[env, row, column] <= 1:
                    return (env * rows + row) * columns + column
            for index in range(len(fields)):
                start, least = fields[index]["start"], fields[index]["least"]
                if fields[index]["choices"]:
                    best = start
                    for column in range(start, start + fields[index]["choices"]):
                        if given[env, row, column] > given[env, row, best]:
                            best = column
                    table[index, env, row] = least + best - start
                elif fields[index]["by_ratio"]:
                    table[index, env, row] = least ** (1 - given[env, row, start])
                else:
                    table[index, env, row] = 1 - (1 - least) * (1 - given[env, row, start])
    return NONE_WRONG


def in_form(
    scenario: Scenario, scheme: ActionScheme, controls: tuple[str, ...], flat: bool
) -> ActionScheme:
    """The scheme itself, unless there are controls or the actions are to be flat."""
    if flat:
        return FlatActions(scenario, scheme, controls)
    return DictActions(scenario, scheme, controls) if controls else scheme
