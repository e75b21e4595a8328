"""What a decision can set besides servers and shares: `Placement(server, share, power=...)`.

The checks, the arrays that Java reads, the gRPC message and the Gymnasium space all follow from
`CONTROLS`. A new control is an entry there, a constant in Java's `Control`, and its effect.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from offramp.errors import ActionError
from offramp.scenario.keys import Scenario

if TYPE_CHECKING:
    from gymnasium.spaces import Dict


@dataclass(frozen=True)
class Control:
    """A number for each task: more than `above`, and at most `at_most`."""

    above: float
    at_most: float
    default: float
    usable: Callable[[Scenario], bool]
    needs: str
    """What `usable` asks for, as it ends the sentence "This control needs ..."."""


CONTROLS = {
    # The fraction of the vehicle's `radio.power_w` with which it uploads the task.
    "power": Control(
        above=0,
        at_most=1,
        default=1,
        usable=lambda scenario: scenario.radio.power_w[1] > 0,
        needs="a `radio.power_w` above 0",
    ),
}


def usable_control(name: str, scenario: Scenario) -> Control:
    """The control of that name, or an `ActionError` if the scenario cannot use it."""
    if name not in CONTROLS:
        raise ActionError(f"There is no control {name!r:.60}; choose from {', '.join(CONTROLS)}.")
    control = CONTROLS[name]
    if not control.usable(scenario):
        raise ActionError(f"The control {name} needs {control.needs}.")
    return control


def control_space(scenario: Scenario, names: Iterable[str], shape: tuple[int, ...] = ()) -> "Dict":
    """The values of the named controls, each of that `shape`, which is one task's by default."""
    from gymnasium.spaces import Box, Dict, Space  # Slow to import, and seldom needed.

    boxes: dict[str, Space[object]] = {}
    for name in names:
        control = usable_control(name, scenario)
        least = np.nextafter(np.float32(control.above), np.float32(np.inf))
        boxes[name] = Box(float(least), control.at_most, shape, np.float32)
    return Dict(boxes)
