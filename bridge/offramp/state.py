"""The one definition of the arrays that Python and Java share.

Axes: `envs` simulations; `rows` deciding vehicles (all task vehicles, or one at the pace of a task
a step); `edges` and `helpers` a row's candidate servers; `servers` every server; `jobs` the work at
a server, as long as the busiest needs; `listed` all jobs of the batch; `parts` the parts of a task;
`tiers` the four of `Tier`; `outcomes` tasks that ended.

Two axes run over server ids up to the last RSU's, so `State.rsu` indexes them: `cells`, which is
empty under `sharing: fixed`, and `listeners`, which like `channels` is empty unless the sharing is
by channels.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from offramp.controls import CONTROLS
from offramp.scenario.keys import Scenario

Array = NDArray[Any]
CLOUD = 0
"""The cloud's server id."""
NOBODY = -1
"""In place of a server id: no vehicle is in range, or no RSU."""
DECLINE = -2
"""In place of a server id, a tier or a split's index: the task is not run, and fails."""


class Tier(IntEnum):
    """A kind of place where a task can run. `VEHICLE` is another vehicle, and `LOCAL` the own."""

    CLOUD = 0
    EDGE = 1
    VEHICLE = 2
    LOCAL = 3


class Discipline(IntEnum):
    """How a processor orders its work."""

    SHARED = 0
    RESERVED = 1
    FIFO = 2
    EDF = 3


class Status(IntEnum):
    """How a task ended: it completed, on time or late, or it failed for one of these causes."""

    COMPLETED = 0
    NO_LINK = 1
    VM_FULL = 2
    HANDOVER = 3
    V2V_LOST = 4
    DEADLINE = 5
    BATTERY_EMPTY = 6
    OFF_ROAD = 7
    DECLINED = 8


@dataclass
class Column:
    """Declares an array of a block, and reads it from an instance."""

    type: str
    axes: str
    name: str = ""

    def __set_name__(self, owner: object, name: str) -> None:
        self.name = name

    def __get__(self, block: Block, owner: object = None) -> Array:
        array = block.__dict__[self.name] = block.arrays[self.name]
        return array


class Block:
    """Arrays by name, from a NumPy record or a dict."""

    def __init__(self, arrays: Any) -> None:
        self.arrays = arrays

    @classmethod
    def columns(cls) -> Iterator[Column]:
        values = (value for kind in reversed(cls.__mro__) for value in vars(kind).values())
        return (value for value in values if isinstance(value, Column))

    @classmethod
    def dtype(cls, sizes: Mapping[str, int]) -> np.dtype[np.void]:
        fields = [
            (column.name, column.type, tuple(sizes[axis] for axis in column.axes.split()))
            for column in cls.columns()
        ]
        return np.dtype(fields, align=True)


class State(Block):
    """The facts at a decision: `info["state"]`. Each step makes a new, read-only one.

    The axis `envs` runs over the simulations, `rows` over the deciding vehicles, and `servers` over
    all server ids. `edges` and `helpers` run over the servers that a row is offered, and `jobs`
    over the work at a server. `cells` and `listeners` run over the server ids up to the last RSU's,
    and are empty for radios that do not need them.
    """

    time_s = Column("float64", "envs")
    """The simulated time since the start of the episode."""
    slot = Column("int32", "envs")
    """The present slot, from 0."""
    step = Column("int32", "envs")
    """Steps taken in this episode."""
    over = Column("bool", "envs")
    """Whether the episode has ended."""
    tier_completed = Column("int32", "envs tiers")
    """The parts that have completed in each tier, so far in this episode."""
    tier_failed = Column("int32", "envs tiers")
    """The parts that have failed there."""
    tier_uploading = Column("int32", "envs tiers")
    """The parts that are being uploaded for each tier."""

    active = Column("bool", "envs rows")
    """Whether the row has a task. Other rows' actions are ignored."""
    on_road = Column("bool", "envs rows")
    """A vehicle off the road has no task and no RSU, and its place and speed are 0."""
    task = Column("int32", "envs rows")
    """Ids rise with time, and then with turns, which start at vehicle (slot mod vehicles)."""
    vehicle = Column("int32", "envs rows")
    """The index of the row's vehicle."""
    application = Column("int32", "envs rows")
    """The index of the task's application."""
    input_bits = Column("float64", "envs rows")
    """The size of the task's upload."""
    output_bits = Column("float64", "envs rows")
    """The size of its result."""
    length_gi = Column("float64", "envs rows")
    """Its work, in billions of instructions."""
    deadline_s = Column("float64", "envs rows")
    """The longest service time that is on time."""
    luck = Column("float64", "envs rows")
    """Uniform in [0, 1), from the episode's seed. An agent that draws with it is repeatable."""
    selector_luck = Column("float64", "envs rows")
    """Another such number, for a selector that draws."""
    x_m = Column("float32", "envs rows")
    """The vehicle's place."""
    y_m = Column("float32", "envs rows")
    """The other coordinate of that place."""
    speed_mps = Column("float32", "envs rows")
    """The vehicle's speed."""
    power_w = Column("float64", "envs rows")
    """Its full transmit power."""
    own_server = Column("int32", "envs rows")
    """The id of the vehicle's own processor; -1 where task vehicles have none."""
    rsu = Column("int32", "envs rows")
    """The covering RSU's server; -1 in a gap, where `v2i_rate_bps` and `dwell_s` are 0."""
    rsu_server = Column("int32", "envs rows")
    """The same, but for an RSU that has no server, the one that it relays to."""
    v2i_gain = Column("float64", "envs rows")
    """The share of the sent power that reaches that RSU, with this task's shadowing and fading."""
    v2i_rate_bps = Column("float64", "envs rows")
    """At full power and that gain, when alone on the air. `helper_rate_bps` is alike."""
    dwell_s = Column("float64", "envs rows")
    """Time left in that RSU's coverage at the present velocity."""
    unsent_bits = Column("float64", "envs rows")
    """What the vehicle must still send before a new upload can start; 0 under `sharing: fixed`."""
    rsu_gain = Column("float64", "envs rows listeners")
    """The task's gain to every RSU, at which it would interfere."""

    cell_bits = Column("float64", "envs cells")
    """What is left of the uploads to an RSU, whether they are under way or wait."""
    cell_weight = Column("float64", "envs cells")
    """The summed `bandwidth` weights of those under way."""
    interference_w = Column("float64", "envs listeners channels")
    """The power that an RSU receives from all uploads under way, which a new one would meet."""

    edge_server = Column("int32", "envs rows edges")
    """The ids of the edge servers that the task is offered."""
    edge_distance_m = Column("float32", "envs rows edges")
    """The distance to each of them."""
    helper_count = Column("int32", "envs rows")
    """The number of helpers that the task is offered."""
    helper_server = Column("int32", "envs rows helpers")
    """Vehicles that are in range and would serve, then -1."""
    helper_distance_m = Column("float32", "envs rows helpers")
    """The distance to each helper."""
    helper_rate_bps = Column("float64", "envs rows helpers")
    """The upload rate to each helper."""
    helper_contact_s = Column("float64", "envs rows helpers")
    """The time for which each helper will stay in range."""

    server_tier = Column("int32", "envs servers")
    """The server's kind: `Tier.CLOUD`, `Tier.EDGE` or `Tier.VEHICLE`."""
    discipline = Column("int32", "envs servers")
    """How it orders its work: a `Discipline`."""
    gips = Column("float64", "envs servers")
    """The speed of each of the server's cores."""
    vms = Column("int32", "envs servers")
    """0 for a cloud that is not there, and for an RSU that relays."""
    cores = Column("int32", "envs servers")
    """In each VM."""
    compute_w = Column("float64", "envs servers")
    """The power that a part draws while it runs at full speed."""
    server_present = Column("bool", "envs servers")
    """False for a server with no VMs, and for a vehicle that is off the road."""
    server_x_m = Column("float32", "envs servers")
    """The server's place."""
    server_y_m = Column("float32", "envs servers")
    """The other coordinate of that place."""
    load = Column("float64", "envs servers")
    """From 0 to 1: `held_share`, plus the backlog of the tasks that hold none over the slot."""
    held_share = Column("float64", "envs servers")
    """The VM shares that running tasks hold, averaged over the VMs; 0 on reserved processors."""
    backlog_s = Column("float64", "envs servers")
    """What is left of the running or reserved work, over the speed of all cores of all VMs."""
    wait_s = Column("float64", "envs servers")
    """Reserved: the next task's exact wait. Others: the backlog of the tasks that hold no share."""
    last_slot_picks = Column("int32", "envs servers")
    """Parts sent to the server in the previous slot."""
    picks = Column("int32", "envs servers")
    """Parts sent to the server by earlier steps of this slot."""
    uploads = Column("int32", "envs servers")
    """Unfinished uploads on the server's radio."""
    covered = Column("int32", "envs servers")
    """Task vehicles in an edge server's coverage."""
    battery = Column("float32", "envs servers")
    """The charge, from 0 to 1. It is 0 only when empty, and the vehicle then computes nothing."""

    job_count = Column("int32", "envs servers")
    """Parts that run at the server or are on their way. The interface's `jobs` lists them."""
    job_work_gi = Column("float64", "envs servers jobs")
    """What is left of each. Like the next two, it is 0 beyond the server's `job_count`."""
    job_arrival_s = Column("float64", "envs servers jobs")
    """From now; 0 if it is running, or was placed in this instant."""
    job_share = Column("float64", "envs servers jobs")
    """The share of a VM that each job holds."""
    job_list = Column("float64", "listed job_facts")
    """A row for each job, by simulation and server. `offramp.jobs.JobFact` names its columns."""

    def __init__(
        self, arrays: Any, scenario: Scenario, constants: dict[Any, Any] | None = None
    ) -> None:
        self.arrays, self.scenario = arrays, scenario
        self._constants = {} if constants is None else constants

    def constant[T](self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(scenario, *arguments)`, which an environment computes only once."""
        key = function, arguments
        if key not in self._constants:
            self._constants[key] = function(self.scenario, *arguments)
        return self._constants[key]

    def at(self, per_server: Array, server: Array) -> Array:
        """Looks up a value of some servers, as in `state.at(state.load, state.rsu)`.

        Args:
            per_server: Values [envs, servers].
            server: Server ids [envs, ...]. The id -1 gets an arbitrary value.

        Returns:
            The values, in the shape of `server`.
        """
        envs, servers = per_server.shape
        if envs > 1:
            server = server + self.constant(_first_cells, envs, servers, server.ndim)
        return per_server.take(server)

    def per_application(self, key: str) -> Array:
        """Looks up a setting of each row's application.

        Args:
            key: A key of an application in the scenario, such as `sensitivity`.

        Returns:
            Its values [envs, rows, ...].
        """
        return self.constant(_by_application, key).take(self.application, axis=0)


def radio_sizes(scenario: Scenario) -> dict[str, int]:
    """The lengths of the axes that only some radios have."""
    v2i, ids = scenario.radio.v2i, 1 + scenario.road.rsus
    interfering = v2i.sharing == "channels"
    return {
        "cells": 0 if v2i.sharing == "fixed" else ids,
        "listeners": ids if interfering else 0,
        "channels": v2i.channels if interfering else 0,
    }


def _first_cells(scenario: Scenario, envs: int, servers: int, axes: int) -> Array:
    return np.arange(0, envs * servers, servers).reshape(envs, *[1] * (axes - 1))


def _by_application(scenario: Scenario, key: str) -> Array:
    return np.array([getattr(kind, key) for kind in scenario.applications.values()])


class Listing(Block):
    """A block whose arrays all run along one list."""

    names: ClassVar[list[str]]

    def __init_subclass__(cls) -> None:
        cls.names = [column.name for column in cls.columns()]

    def among(self, wanted: Array) -> Self:
        return type(self)({name: self.arrays[name][wanted] for name in self.names})

    @classmethod
    def joined(cls, several: list[Self]) -> Self:
        if len(several) == 1:
            return several[0]
        return cls(
            {name: np.concatenate([one.arrays[name] for one in several]) for name in cls.names}
        )


class Ended(Listing):
    """The tasks that ended in a step, over the whole batch."""

    env = Column("int32", "outcomes")
    """The simulation that the task belongs to."""
    step = Column("int32", "outcomes")
    """The step of its episode at which the task was decided; -1 if an application never asked."""
    task = Column("int32", "outcomes")
    """Its id in its episode."""
    vehicle = Column("int32", "outcomes")
    """The vehicle that made it."""
    application = Column("int32", "outcomes")
    """The index of its application."""
    status = Column("int32", "outcomes")
    """How it ended: a `Status`."""
    created_s = Column("float64", "outcomes")
    """When it was made."""
    finished_s = Column("float64", "outcomes")
    """When it completed or failed."""
    deadline_s = Column("float64", "outcomes")
    """The longest service time that is on time."""
    qoe = Column("float64", "outcomes")
    """Its quality of experience, from 0 to 1; NaN where that is not modelled."""

    @property
    def completed(self) -> Array:
        """Whether each task completed, on time or not."""
        return self.status == Status.COMPLETED

    @cached_property
    def service_s(self) -> Array:
        """From its creation to its end, whether it completed or failed."""
        return self.finished_s - self.created_s


class Outcomes(Ended):
    """The tasks that ended in a step, over the whole batch: `info["outcomes"]`."""

    server = Column("int32", "outcomes")
    """Where its largest part was sent; -1 for nowhere."""
    tier_share = Column("float32", "outcomes tiers")
    """Its fraction in each `Tier`; all 0 for a declined task."""
    energy_j = Column("float64", "outcomes")
    """All the energy that was spent on it."""
    vehicle_energy_j = Column("float64", "outcomes")
    """The part of `energy_j` that the task's own vehicle spent."""
    server_energy_j = Column("float64", "outcomes")
    """The rest of `energy_j`."""
    cost = Column("float64", "outcomes")
    """Its cost under the scenario's objective; NaN where there is none."""


class Orders(Block):
    """What Python writes and Java reads."""

    restart = Column("bool", "envs")
    seed = Column("int64", "envs")
    episode = Column("int64", "envs")
    server = Column("int32", "envs rows parts")
    share = Column("float64", "envs rows parts")
    priority = Column("float64", "envs rows")
    controlled = Column("bool", "envs")
    """Whether the step sets any control. If not, Java reads none of their arrays."""

    @classmethod
    def columns(cls) -> Iterator[Column]:
        yield from super().columns()
        yield from (Column("float64", "envs rows", name) for name in CONTROLS)

    def set_controls(self, values: Mapping[str, Array]) -> None:
        """Those that `values` does not name get their defaults."""
        self.controlled[:] = bool(values)
        for name, control in CONTROLS.items():
            self.arrays[name][:] = values.get(name, control.default)


class JobPage(Block):
    """As much of `State.job_list` as the file holds at a time, end to end."""

    facts = Column("float64", "envs page_jobs job_facts")
    listed = Column("int32", "")
    """The length of the whole list."""


class TraceArrays(Block):
    """A scenario's trace, which Python writes once for the whole batch: see `traces.Trace`."""

    first = Column("int32", "tracks")
    time_s = Column("float64", "samples")
    x_m = Column("float64", "samples")
    y_m = Column("float64", "samples")
    leaves_s = Column("float64", "samples")


class TaskTable(Block):
    """A scenario's `workload`, which Python writes once for the whole batch."""

    time = Column("float64", "table_rows")
    vehicle = Column("int32", "table_rows")
    application = Column("int32", "table_rows")
    input_kb = Column("float64", "table_rows")
    output_kb = Column("float64", "table_rows")
    length_gi = Column("float64", "table_rows")
    deadline_s = Column("float64", "table_rows")


BLOCKS: Mapping[str, type[Block]] = {
    "state": State,
    "outcomes": Outcomes,
    "orders": Orders,
    "job_page": JobPage,
}


def file_dtype(
    sizes: Mapping[str, int], blocks: Mapping[str, type[Block]] = BLOCKS
) -> np.dtype[np.void]:
    return np.dtype([(name, block.dtype(sizes)) for name, block in blocks.items()], align=True)


def describe(dtype: Any, start: int = 0) -> dict[str, Any]:
    """Where each array lies, for Java to look up by name."""
    if dtype.fields is None:
        return {"type": dtype.base.name, "offset": start, "bytes": dtype.itemsize}
    return {name: describe(inner, start + at) for name, (inner, at) in dtype.fields.items()}
