"""A scenario's tasks: their kinds, a table of them, and what each costs."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from offramp.scenario.quantities import (
    BITS_PER_KB,
    Amount,
    Percent,
    Positive,
    PositiveRange,
    Range,
    Share,
)
from offramp.settings import OTHER, TEXT, TEXT_OR_OTHER, Settings, one_of


class VmShares(Settings):
    cloud: Percent = 0
    """Share of a cloud VM that a whole task holds."""
    edge: Percent = 0
    """Share of an edge VM."""
    vehicle: Percent = 0
    """Share of a vehicle's VM."""


class TaskKind(Settings):
    input_kb: Range
    """Upload size; a KB is 8,000 bits."""
    output_kb: Range = (0, 0)
    """Result size."""
    length_gi: PositiveRange | None = None
    """Billions of instructions. It replaces `cycles_per_bit`."""
    cycles_per_bit: PositiveRange | None = None
    """A task's length is its input times this. It replaces `length_gi`."""
    deadline_s: PositiveRange
    """Longest service time that is on time."""
    interval_s: Positive | None = None
    """Mean time between a vehicle's periodic or Poisson tasks. Null follows `task_probability`."""
    sensitivity: Share = 0
    """The part of its QoE that a task loses as soon as it is late."""
    vm_share_pct: VmShares = VmShares()
    """The share of a VM that a task holds. A VM rejects a task that would take it past 100%."""
    tier_weights: tuple[Share, Share, Share] = (1 / 3, 1 / 3, 1 / 3)
    """The shaped reward's weights for cloud, edge and vehicle."""
    no_link_penalty: Amount = 0
    """The shaped reward's penalty for choosing the vehicle tier with no vehicle in range."""

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        one_of(self, "length_gi", "cycles_per_bit")
        if self.cycles_per_bit and not self.input_kb[1]:
            raise ValueError("cycles_per_bit needs an input_kb above 0")
        return self

    @property
    def lengths_gi(self) -> tuple[float, float]:
        """The shortest and the longest task, whichever key gives them."""
        if self.length_gi:
            return self.length_gi
        (low_kb, high_kb), (fewest, most) = self.input_kb, self.cycles_per_bit or (0, 0)
        return low_kb * BITS_PER_KB * fewest / 1e9, high_kb * BITS_PER_KB * most / 1e9

    @property
    def mean_length_gi(self) -> float:
        if self.length_gi:
            return sum(self.length_gi) / 2
        return sum(self.input_kb) * BITS_PER_KB * sum(self.cycles_per_bit or ()) / 4e9


class TaskRow(Settings):
    time: Amount
    """When the task is made, from the start of the episode."""
    vehicle: int = Field(ge=0, le=10**9)
    """The index of its vehicle, from 0."""
    input_kb: Amount
    """Upload size."""
    length_gi: Positive
    """Billions of instructions."""
    deadline_s: Positive
    """Longest service time that is on time."""
    output_kb: Amount = 0
    """Result size."""
    application: str | int | None = None
    """The name or the index of its application. Null means the one that its vehicle runs."""


Workload = Annotated[
    Annotated[tuple[TaskRow, ...], Field(min_length=1), OTHER] | Annotated[Path, TEXT],
    TEXT_OR_OTHER,
]


class Objective(Settings):
    delay: Amount = 0
    """Cost of each second of service time."""
    vehicle_energy: Amount = 0
    """Cost of each joule that the task's own vehicle spends."""
    server_energy: Amount = 0
    """Cost of each joule that servers, fibres and other vehicles spend."""
    late: Amount = 0
    """Cost of completing after the deadline."""
    failed: Amount = 0
    """Cost of failing."""

    @model_validator(mode="after")
    def _weighs_something(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("every weight is 0; write `objective: null` to have none")
        return self
