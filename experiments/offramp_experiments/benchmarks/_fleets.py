"""A task's processor time with 2,000 and 10,000 vehicles, against 200 on a road as dense.

Ratios are of times, so lower is better. The cases share a JVM, so each one's memory is an upper
bound.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from offramp import Scenario, SettingError, load_scenario
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._cost import task_cost
from offramp_experiments.benchmarks._large import loop_of

_VEHICLES = (200, 2000, 10_000)
_SLOTS = 20
_MOST_S = 1.0


@dataclass(frozen=True)
class Case:
    name: str
    agent: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    interface: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the agent's own."""

    def __str__(self) -> str:
        settings = (f"{key}={value}" for key, value in {**self.changes, **self.interface}.items())
        return ", ".join([self.name, self.agent, *settings])

    def scenario(self, vehicles: int) -> Scenario:
        helpers = vehicles // 4 if load_scenario(self.name).service_vehicles else 0
        sizes = loop_of(vehicles) | {"service_vehicles": helpers, "slots": _SLOTS}
        return load_scenario(self.name, {**sizes, **self.changes})


def _at_each_size(case: Case) -> Iterator[Timing]:
    small = None
    for vehicles in _VEHICLES:
        name = f"{case}, {vehicles:,} vehicles"
        try:
            scenario = case.scenario(vehicles)
        except SettingError as refusal:
            yield Timing(name, note=str(refusal))
            continue
        yield (
            cost := task_cost(
                name, small, scenario, case.agent, "builtin", _MOST_S, **case.interface
            )
        )
        small = small or cost


def costs(cases: Iterable[Case]) -> Iterator[Timing]:
    with Jvm.lease(find_host("builtin")):
        for case in cases:
            yield from _at_each_size(case)
