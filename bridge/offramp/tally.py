"""The tasks that count in some episodes, in the same terms for every kind of problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from offramp.records import Recorded, Records
from offramp.scenario.keys import Scenario, Utility
from offramp.state import Array, Ended, Status

EVERY = slice(None)
PHASES = ("wait_s", "upload_s", "backhaul_s", "queue_s", "compute_s", "return_s")
"""The times that a task's service time is made of, in their order. See `Recorded`."""
_DEADLINE_SLACK_S = 1e-9
"""The model's `Clock.SLACK_S`."""


def is_late(service_s: Array, deadline_s: Array) -> Array:
    """Whether each service time missed its deadline, as the model's QoE judges it."""
    return service_s > deadline_s + _DEADLINE_SLACK_S


class Logged(NamedTuple):
    """What EdgeCloudSim's `SimLogger` counts in each episode: [episodes]."""

    completed: Array
    failed: Array


@dataclass
class Tally:
    """Arrays are [tasks] unless they say otherwise. `count` and `mean` give [episodes]."""

    ended: Recorded
    """`env` is each task's episode."""
    episodes: int
    service_s: Array
    server: Array
    """Where each task was sent. For an application, the index of the target."""
    tier_share: Array
    """[tasks, tiers]"""
    energy_j: Array
    statuses: Sequence[str]
    """The names that `ended.status` counts through: `completed`, then the causes of failure."""
    task_kinds: Sequence[str]
    """The names that `ended.application` counts through."""
    has_qoe: bool
    has_deadlines: bool = True
    utility: Utility | None = None
    vehicle_energy_j: Array | None = None
    server_energy_j: Array | None = None
    cost: Array | None = None
    has_energy: bool = True
    """False where no processor has a power, so that a mean would count only the sending."""
    logged: Logged | None = None
    """Only an application has a `SimLogger` that counts otherwise than we do."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Texts that hold for all these episodes."""
    phases: Mapping[str, Array] = field(default_factory=dict)
    """All of `PHASES`, which add up to `service_s`, or nothing where the problem cannot tell."""

    @classmethod
    def of_scenario(cls, scenario: Scenario, tasks: Ended, episodes: int) -> Self:
        ended = Records(tasks.arrays)
        processors = scenario.cloud, scenario.service, scenario.local, *scenario.edge_servers()
        powered = any(one.spends_energy for one in processors if one)
        return cls(
            ended,
            episodes,
            service_s=ended.service_s,
            server=ended.server,
            tier_share=ended.tier_share,
            energy_j=ended.energy_j,
            statuses=[status.name.lower() for status in Status],
            task_kinds=list(scenario.applications),
            has_qoe=scenario.utility is not None,
            utility=scenario.utility,
            vehicle_energy_j=ended.vehicle_energy_j,
            server_energy_j=ended.server_energy_j,
            cost=ended.cost if scenario.objective else None,
            has_energy=bool(scenario.utility or scenario.objective or powered),
            phases={name: ended.arrays[name] for name in PHASES if name in ended.arrays},
        )

    @cached_property
    def completed(self) -> Array:
        return self.ended.completed

    @cached_property
    def late(self) -> Array:
        """Completed, but after its deadline. A deadline of 0 is none."""
        deadline_s = self.ended.deadline_s
        return self.completed & (deadline_s > 0) & is_late(self.service_s, deadline_s)

    def count(self, among: Array | slice = EVERY) -> Array:
        return np.bincount(self.ended.env[among], minlength=self.episodes)

    def mean(self, values: Array, among: Array | slice = EVERY) -> Array:
        """NaN for an episode that has no such task."""
        sums = np.bincount(self.ended.env[among], values[among], self.episodes)
        with np.errstate(invalid="ignore"):
            return sums / self.count(among)

    def share_without(self, marked: Array) -> Array:
        """The share of each episode's tasks that are not marked."""
        return self.mean(~marked)
