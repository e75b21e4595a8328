"""A task's processor time with 2,000 and 10,000 vehicles, against 200 on a road as dense.

Ratios are of times, so lower is better. The cases share a JVM, so each one's memory is an upper
bound.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from offramp import Scenario, SettingError, load_scenario
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._cost import task_cost
from offramp_experiments.benchmarks._large import loop_of

_VEHICLES = (200, 2000, 10_000)
_CASES: list[tuple[str, str, Mapping[str, Any]]] = [
    ("three-tier", "randomss", {}),
    ("three-tier", "greedy", {}),
    ("three-tier", PRETRAINED, {}),
    ("combined", "equal-finish", {}),
    ("three-tier", "randomss", {"arrivals": "poisson", "slotted": True}),
    ("three-tier", "randomss", {"arrivals": "poisson"}),
    ("highway", "edge", {"radio.v2i.sharing": "live"}),
    ("highway", "edge", {"radio.v2i.sharing": "queue"}),
    ("highway", "myopic", {}),
    ("highway", "edge", {"radio.v2i.sharing": "channels"}),
]
_SLOTS = 20
_MOST_S = 1.0


def _scenario(name: str, changes: Mapping[str, Any], vehicles: int) -> Scenario:
    helpers = vehicles // 4 if load_scenario(name).service_vehicles else 0
    sizes = loop_of(vehicles) | {"service_vehicles": helpers, "slots": _SLOTS}
    return load_scenario(name, {**sizes, **changes})


def run() -> Iterator[Timing]:
    with Jvm.lease(find_host("builtin")):
        for name, agent, changes in _CASES:
            case = ", ".join([name, agent, *(f"{key}={value}" for key, value in changes.items())])
            small = None
            for vehicles in _VEHICLES:
                label = f"{case}, {vehicles:,} vehicles"
                try:
                    scenario = _scenario(name, changes, vehicles)
                except SettingError as refusal:
                    yield Timing(label, note=str(refusal))
                    continue
                yield (cost := task_cost(label, small, scenario, agent, most_s=_MOST_S))
                small = small or cost
