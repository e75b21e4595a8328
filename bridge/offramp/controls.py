"""What a decision can set besides servers and shares: `Placement(server, share, power=...)`.

The checks, the arrays that Java reads, the gRPC message and the Gymnasium space all follow from
`CONTROLS`. A new control is an entry there, a constant in Java's `Control`, and its effect.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from offramp.errors import ActionError, SettingError
from offramp.scenario.keys import Scenario

if TYPE_CHECKING:
    from gymnasium.spaces import Dict

LARGEST_WEIGHT = 1e15
_LEAST_WEIGHT_IN_SPACE = 1e-6
"""Weights must lie far apart to serve several tasks nearly one after another."""
ALL = "all"


@dataclass(frozen=True)
class Control:
    """A value for each task: a number above 0 and up to `at_most`, or else one of `choices`."""

    usable: Callable[[Scenario], bool]
    needs: str
    """What `usable` asks for, as it ends the sentence "This control needs ..."."""
    at_most: float = 1
    least_in_space: float = 0.01
    """An action space runs from this to 1. Values near 0 would stall a task for hours."""
    choices: Callable[[Scenario], int] | None = None
    """For an index from 0: how many there are."""

    @property
    def is_weight(self) -> bool:
        """Whether only its ratio to other tasks' values matters."""
        return self.at_most == LARGEST_WEIGHT

    @property
    def default(self) -> float:
        """What Java reads where a decision sets other controls only. It picks an index itself."""
        return -1 if self.choices else 1


CONTROLS = {
    # The fraction of the vehicle's `radio.power_w` with which it uploads the task.
    "power": Control(lambda scenario: scenario.radio.power_w[1] > 0, "a `radio.power_w` above 0"),
    # The fraction of its own processor's speed at which the vehicle runs its part.
    "frequency": Control(
        lambda scenario: scenario.local is not None, "a `local` processor", least_in_space=0.1
    ),
    # The upload's weight in the bandwidth of its RSU.
    "bandwidth": Control(
        lambda scenario: scenario.radio.v2i.sharing == "live",
        "`radio.v2i.sharing: live`",
        at_most=LARGEST_WEIGHT,
        least_in_space=_LEAST_WEIGHT_IN_SPACE,
    ),
    # The task's weight on the shared processors of others.
    "compute": Control(
        lambda scenario: "shared" in scenario.others_disciplines and not scenario.stock_timing,
        "a server with `discipline: shared`, and `timing: exact`",
        at_most=LARGEST_WEIGHT,
        least_in_space=_LEAST_WEIGHT_IN_SPACE,
    ),
    # The channel of the upload. Unset, it is the vehicle's index mod their number.
    "channel": Control(
        lambda scenario: scenario.radio.v2i.sharing == "channels",
        "`radio.v2i.sharing: channels`",
        choices=lambda scenario: scenario.radio.v2i.channels,
    ),
}


def usable_controls(scenario: Scenario) -> tuple[str, ...]:
    return tuple(name for name, control in CONTROLS.items() if control.usable(scenario))


def usable_control(name: str, scenario: Scenario) -> Control:
    """The control of that name, or an `ActionError` if the scenario cannot use it."""
    if name not in CONTROLS:
        raise ActionError(f"There is no control {name!r:.60}; choose from {', '.join(CONTROLS)}.")
    control = CONTROLS[name]
    if not control.usable(scenario):
        raise ActionError(f"The control {name} needs {control.needs}.")
    return control


def named_controls(names: str | Iterable[str], scenario: Scenario) -> tuple[str, ...]:
    """Those that a user has named, in the order of `CONTROLS`. `all` means every usable one."""
    asked = [names] if isinstance(names, str) else list(names)
    for name in asked:
        if name != ALL:
            try:
                usable_control(name, scenario)
            except ActionError as error:
                raise SettingError(str(error)) from None
    return tuple(name for name in usable_controls(scenario) if name in asked or ALL in asked)


def control_space(scenario: Scenario, names: Iterable[str], shape: tuple[int, ...] = ()) -> Dict:
    """The values of the named controls, each of that `shape`, which is one task's by default."""
    from gymnasium.spaces import Box, Dict, Discrete, Space  # Slow to import, and seldom needed.

    spaces: dict[str, Space[object]] = {}
    for name in names:
        control = usable_control(name, scenario)
        if control.choices:
            spaces[name] = Discrete(control.choices(scenario))
        else:
            spaces[name] = Box(control.least_in_space, 1, shape, np.float32)
    return Dict(spaces)
