"""What a scenario can set. The bundled files in bundled/ hold the values."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, cast

from pydantic import Field, field_validator, model_validator

from offramp.errors import SettingError
from offramp.problem import Environment, Named, Player, Problem, Sweep, Watcher, Wired, points
from offramp.scenario import patterns
from offramp.scenario.inheritance import (
    extended_values,
    own_and_inherited,
    with_scenario_changes,
    with_scenario_file,
)
from offramp.scenario.link_rates import refuse_hopeless_links
from offramp.scenario.needless_keys import (
    Value,
    needless_alone,
    needless_over,
    read_values,
    refuse_needless,
    removed_changes,
    written_at,
)
from offramp.scenario.quantities import (
    Amount,
    Coordinate,
    Cores,
    Gips,
    Positive,
    Share,
    ShareRange,
    Vms,
)
from offramp.scenario.radio import Radio
from offramp.scenario.road import MAX_RSUS, Road
from offramp.scenario.sweeps import needless_in_sweep
from offramp.scenario.tasks import Objective, TaskKind, Workload
from offramp.settings import Settings, find_yaml, one_of

if TYPE_CHECKING:
    from offramp.interface import Interface
    from offramp.records import Recorded
    from offramp.runtime.hosts import Host
    from offramp.state import Array, Block, Ended
    from offramp.tally import Tally

BUNDLED = Path(__file__).parent / "bundled"
MAX_PARTS = 3
"""Of one task. The model has the same `Task.MAX_PARTS`."""
MAX_VEHICLES = 20_000
MAX_EPISODE_S = 60_000
MAX_EDGE_CORES = 1_000_000
MAX_ARRIVALS_PER_SLOT = 2_000_000
MAX_ARRIVAL_PROCESSES = 1_000_000
MAX_STOCK_TIMING_RSUS = 400
MAX_INTERFERING_LINKS = 2_000_000


class Fibre(Settings):
    rate_bps: Positive
    """Rate of each transfer. Transfers do not slow each other."""
    latency_s: Amount
    """Propagation delay, one way."""
    power_w: Amount = 0
    """Power while a task is on the link."""


class Hardware(Settings):
    gips: Gips
    """Speed of each core; a GHz counts as a GIPS."""
    vms: Vms = 1
    """VMs in each server, taking tasks in turn."""
    cores: Cores = 1
    """Cores in each VM. A task runs on one."""
    power_w: Amount = 0
    """Power of a core while it computes. It replaces `kappa`."""
    kappa: float | None = Field(None, gt=0, le=1e-15)
    """Computing costs kappa x f^2 joules a cycle, with f in Hz. It replaces `power_w`."""
    discipline: Literal["shared", "fifo", "edf"] | None = None
    """How these processors order their work. Null means the scenario's `discipline`."""

    @model_validator(mode="after")
    def _has_one_law_of_energy(self) -> Self:
        if self.kappa:
            one_of(self, "power_w", "kappa")
        return self

    @property
    def spends_energy(self) -> bool:
        return bool(self.power_w or self.kappa)


class Collaboration(Settings):
    threshold: Share
    """A collaborator's scores for mobility, speed and battery must all reach this."""
    battery_low: Share
    """Charge at or below which the battery score is 0."""
    battery_high: Share
    """Charge at or above which the battery score is 1."""
    idle_vehicles: bool
    """Whether task vehicles with no task in a slot may collaborate."""
    exclusive: bool
    """Whether a collaborator serves only one other vehicle in a slot."""


class Battery(Settings):
    start: ShareRange = (1, 1)
    """Each vehicle's charge at the start."""
    capacity_j: Positive | None = None
    """Energy for computing and sending. Without it, the charge is constant."""


class Utility(Settings):
    qoe_weight: Share
    """Weight of QoE against energy."""
    reference_j: Positive
    """The utility divides a task's energy by this."""


class Selection(Settings):
    threshold: Share = 0.7
    """Edge load above which the selector `ss` looks for another edge server."""
    edge_weights: tuple[Share, Share] = (0.7, 0.3)
    """The weights of load and distance when `ss` scores edge servers."""
    vehicle_weights: tuple[Share, Share] = (0.5, 0.5)
    """The weights of load and distance when `ss` scores vehicles."""
    edge_distance_m: Positive = 1000
    """Distance that halves an edge server's distance score."""
    candidates: int = Field(16, ge=1, le=256)
    """A task is offered at most this many edge servers, and as many vehicles: the nearest."""


class Scenario(Problem):
    """A checked scenario: the road, the servers, the radios and the tasks."""

    kind = "scenario"
    usual_episodes = 100
    needs_edgecloudsim = False
    has_road = takes_placements = restarts_singly = True

    format: Literal[1] = 1
    """Version of the file format."""
    vehicles: int = Field(ge=1, le=MAX_VEHICLES)
    """Vehicles that make tasks."""
    service_vehicles: int = Field(ge=0, le=MAX_VEHICLES)
    """Vehicles that only compute for others."""
    parked_vehicles: int = Field(0, ge=0, le=MAX_VEHICLES)
    """How many of the service vehicles stand still, at random places on the road."""
    parked_at_m: tuple[tuple[Coordinate, Coordinate], ...] = ()
    """Fixed places [x, y] for the first parked vehicles."""
    task_probability: float = Field(gt=0, le=1)
    """Chance that a vehicle has a task in a slot."""
    slots: int = Field(ge=1, le=1_000_000)
    """Slots in an episode."""
    slot_s: float = Field(ge=1e-6)
    """Length of a slot."""
    arrivals: Literal["together", "staggered", "periodic", "poisson"] = "together"
    """When tasks come: at a slot's start, evenly across it, at fixed intervals, or at random."""
    slotted: bool = False
    """Whether periodic or Poisson tasks arrive at the start of the slot that they fall in."""
    application_mix: Literal["one", "all"] = "one"
    """With `one`, vehicle m runs application m mod their number. With `all`, it runs each."""
    divisible: bool
    """Whether a task may be split into up to three parts."""
    discipline: Literal["shared", "reserved", "fifo", "edf"]
    """Whether tasks share a processor, book it in advance, or queue by arrival or by deadline."""
    late: Literal["finish", "drop"] = "finish"
    """Whether a task that misses its deadline runs to its end, or is dropped and fails."""
    timing: Literal["exact", "stock"] = "exact"
    """`stock` keeps CloudSim's rounding and delays, and needs the edgecloudsim host."""
    road: Road
    """The traffic and the roadside units."""
    radio: Radio
    """Uploads from vehicles."""
    man: Fibre
    """The network between RSUs."""
    wan: Fibre
    """The link to the cloud."""
    cloud: Hardware | None
    """The cloud's server."""
    edge: Hardware
    """Each RSU's server, unless its site says otherwise."""
    service: Hardware | None
    """Each service vehicle's processor."""
    local: Hardware | None
    """Each task vehicle's own processor."""
    applications: dict[str, TaskKind] = Field(min_length=1, max_length=1000)
    """Kinds of task, by name. Null removes one."""
    workload: Workload | None = None
    """A table of tasks in place of drawn ones: a CSV file, or a list of its rows."""
    collaboration: Collaboration | None = None
    """The test that a vehicle must pass to compute for another."""
    battery: Battery = Battery()
    """Vehicles' batteries."""
    utility: Utility | None = None
    """How the utility weighs QoE against energy. Without this section, QoE is not modelled."""
    objective: Objective | None = None
    """The weights of each task's cost. With it, the best agent has the lowest mean cost."""
    selection: Selection = Selection()
    """How selectors pick a server."""

    @field_validator("applications", mode="before")
    @classmethod
    def _null_removes_an_application(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {name: kind for name, kind in value.items() if kind is not None}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        helping, timed = self.collaboration, self.arrivals in ("periodic", "poisson")
        drawn, v2i = self.workload is None, self.radio.v2i
        conflicts = {
            f"slots x slot_s is above the limit of {MAX_EPISODE_S:,} s": (
                self.slots * self.slot_s > MAX_EPISODE_S
            ),
            "service_vehicles needs a `service` section": self.service_vehicles
            and not self.service,
            "a vehicle has one VM": any(own.vms > 1 for own in (self.service, self.local) if own),
            "discipline `reserved` needs radios that are not shared: set radio.v2i.shared to "
            "false and sharing to fixed, or give edge and cloud another discipline": (
                "reserved" in self.disciplines_of(self.edge, self.cloud) and v2i.divided
            ),
            "discipline `reserved` needs radios that are not shared: set radio.v2v.shared to "
            "false, or give the vehicles' processors another discipline": (
                "reserved" in self.disciplines_of(*self._helper_hardware) and self.radio.v2v.shared
            ),
            "timing `stock` has no `edf`, since CloudSim has no such scheduler": (
                self.timing == "stock" and "edf" in self.disciplines
            ),
            f"under `channels`, vehicles x RSUs is limited to {MAX_INTERFERING_LINKS:,}": (
                v2i.sharing == "channels" and self.vehicles * self.road.rsus > MAX_INTERFERING_LINKS
            ),
            "collaboration.idle_vehicles needs a `local` section": (
                helping and helping.idle_vehicles and not self.local
            ),
            "collaboration.battery_low must be below battery_high": (
                helping and helping.battery_low >= helping.battery_high
            ),
            f"timing `stock` is limited to {MAX_STOCK_TIMING_RSUS} RSUs": (
                self.timing == "stock" and self.road.rsus > MAX_STOCK_TIMING_RSUS
            ),
            "parked_vehicles are among the service_vehicles, so there cannot be more": (
                self.parked_vehicles > self.service_vehicles
            ),
            "parked_at_m lists more places than there are parked_vehicles": (
                len(self.parked_at_m) > self.parked_vehicles
            ),
            "parked_at_m has an x that is not on the loop": any(
                self.road.is_beyond_the_loop(x_m) for x_m, _ in self.parked_at_m
            ),
            f"the edge has more than the limit of {MAX_EDGE_CORES:,} cores": (
                sum(one.vms * one.cores for one in self.edge_servers()) > MAX_EDGE_CORES
            ),
            "interval_s needs `arrivals: periodic` or `arrivals: poisson`": (
                not timed and any(kind.interval_s for kind in self.applications.values())
            ),
            f"interval_s gives over the limit of {MAX_ARRIVALS_PER_SLOT:,} tasks a slot": (
                drawn and self.tasks_per_slot > MAX_ARRIVALS_PER_SLOT
            ),
            f"vehicles x applications is above the limit of {MAX_ARRIVAL_PROCESSES:,}": (
                timed and self.vehicles * self._applications_each > MAX_ARRIVAL_PROCESSES
            ),
        }
        for message, conflict in conflicts.items():
            if conflict:
                raise ValueError(message)
        return self

    def files(self) -> list[Path]:
        """The files that it refers to. They are read when simulations are opened."""
        traces = patterns.matching(self.road.trace) if self.road.trace else []
        return [file for file in (*traces, self.workload) if isinstance(file, Path)]

    def with_files(self, mapping: Mapping[Path, Path]) -> Self:
        moved: dict[str, Any] = {}
        if self.road.trace:
            trace = patterns.moved(self.road.trace, mapping)
            moved["road"] = self.road.model_copy(update={"trace": trace})
        if isinstance(self.workload, Path) and self.workload in mapping:
            moved["workload"] = mapping[self.workload]
        return self.model_copy(update=moved)

    def edge_servers(self) -> list[Hardware]:
        """Each RSU's server. One that relays has no VMs."""
        if self.road.sites is None:
            return [self.edge] * self.road.rsus
        return [self.edge.model_copy(update=site.own_hardware()) for site in self.road.sites]

    @property
    def _helper_hardware(self) -> list[Hardware | None]:
        idle_help = self.collaboration is not None and self.collaboration.idle_vehicles
        return [self.service if self.service_vehicles else None, self.local if idle_help else None]

    def disciplines_of(self, *kinds: Hardware | None) -> set[str]:
        return {kind.discipline or self.discipline for kind in kinds if kind}

    @property
    def others_disciplines(self) -> set[str]:
        """Those of the processors to which a vehicle can send a task."""
        return self.disciplines_of(self.cloud, self.edge, *self._helper_hardware)

    @property
    def disciplines(self) -> set[str]:
        """Those of all its processors."""
        return self.others_disciplines | self.disciplines_of(self.local)

    @property
    def all_reserved(self) -> bool:
        """Whether every processor is booked at the decision."""
        return self.disciplines == {"reserved"}

    @property
    def edge_reserved(self) -> bool:
        return self.disciplines_of(self.edge) == {"reserved"}

    @property
    def _applications_each(self) -> int:
        return len(self.applications) if self.application_mix == "all" else 1

    def intervals_s(self) -> list[float]:
        """For each application, the mean time between the tasks of a vehicle that runs it."""
        usual_s = self._applications_each * self.slot_s / self.task_probability
        return [kind.interval_s or usual_s for kind in self.applications.values()]

    @property
    def tasks_per_slot(self) -> float:
        """On average, with every vehicle on the road and the applications spread evenly."""
        if self.workload is not None:
            from offramp.workload import table_of

            return len(table_of(self).time) / self.slots
        each = self._applications_each / len(self.applications)
        return self.vehicles * each * sum(self.slot_s / gap_s for gap_s in self.intervals_s())

    @property
    def parts(self) -> int:
        return MAX_PARTS if self.divisible else 1

    @property
    def servers(self) -> int:
        """The cloud's place, edge servers, then task vehicles with a processor, then the others."""
        return 1 + self.road.rsus + (self.vehicles if self.local else 0) + self.service_vehicles

    @property
    def helpers(self) -> int:
        """Vehicles that may compute for others."""
        return self.service_vehicles + (self.vehicles if self._helper_hardware[1] else 0)

    @classmethod
    def load(cls, source: Named, changes: Mapping[str, Any], beside: Path = Path()) -> Scenario:
        return load_scenario(source, changes, beside)

    @classmethod
    def load_sweep(
        cls, source: Named, changes: Mapping[str, Any], sweep: Sweep, beside: Path, title: str
    ) -> list[Scenario]:
        """A key needs to have an effect at only one of the points."""
        if not sweep:
            return [cls.load(source, changes, beside)]
        found = [resolve_scenario(source, {**changes, **one}, beside) for one in points(sweep)]
        refuse_needless(needless_in_sweep(sweep, found), title)
        return [one.scenario for one in found]

    def linked(self) -> Self:
        from offramp.traces import trace_of
        from offramp.workload import task_kinds

        trace_of(self)
        task_kinds(self)
        return self

    @property
    def stock_timing(self) -> bool:
        return self.timing == "stock"

    def require_fit(self, host: Host) -> None:
        from offramp.runtime.batch import require_fit

        require_fit(self, host)

    def most_like(self) -> str:
        if self.edge_reserved:
            return "partial"
        return "highway" if self.objective else "three-tier"

    def used_values(self) -> dict[str, Any]:
        return self.model_dump(exclude={"road": set(self.road.unused_keys)})

    def notes(self, name: str) -> list[str]:
        from offramp.traces import trace_of
        from offramp.traces.stretches import described

        return [f"{name}: {described(self, trace)}"] if (trace := trace_of(self)) else []

    def completed(self, interface: Interface) -> Interface:
        return interface.completed(self)

    def wiring(self, interface: Interface) -> Wired:
        from offramp.interface import Wiring

        return Wiring(interface, self)

    def info_arrays(self) -> dict[str, list[str]]:
        from offramp.rewards import Credit
        from offramp.state import Outcomes, State

        state = [column.name for column in State.columns()]
        return {"state": state, "outcomes": Outcomes.names, "credit": list(Credit._fields)}

    def info_block(self, key: str, arrays: Mapping[str, Array]) -> Block:
        from offramp.received import ReceivedArrays
        from offramp.state import Outcomes, State

        return State(ReceivedArrays(arrays, self), self) if key == "state" else Outcomes(arrays)

    @classmethod
    def open(cls, source: Named, num_envs: int, settings: Mapping[str, Any]) -> Environment:
        from offramp.envs.vector import vector_env

        return vector_env(cast("str | Path | Scenario", source), num_envs, **settings)

    def play(
        self,
        agent: Player,
        seeds: Sequence[int],
        host: Host | None = None,
        threads: int | None = None,
        watch: Watcher | None = None,
    ) -> Iterator[Recorded]:
        from offramp.episodes import play_scenario

        return play_scenario(self, agent, seeds, host, threads, watch)

    def traffic(self, seeds: Sequence[int], host: Host | None = None) -> dict[str, Array]:
        from offramp.episodes import vehicles_on_road

        return {"vehicles_on_road": vehicles_on_road(self, seeds, host)} if self.road.trace else {}

    def tally(self, ended: Ended, episodes: int) -> Tally:
        from offramp.tally import Tally

        return Tally.of_scenario(self, ended, episodes)


class Resolved(NamedTuple):
    scenario: Scenario
    needless: dict[str, str]
    """The keys that were set to no effect, each with the reason."""


@cache
def bundled_scenarios() -> list[Scenario]:
    return [
        Scenario.parse(extended_values("scenario", file, BUNDLED, with_scenario_file), file.stem)
        for file in sorted(BUNDLED.glob("*.yaml"))
    ]


def _needless_in_file(
    scenario: Scenario, values: Mapping[str, Any], inherited: Mapping[str, Any]
) -> list[Value]:
    """A file's values that are read neither in the file as it stands nor after the changes."""
    found = (
        needless_over(scenario, inherited)
        if inherited
        else needless_alone(scenario, bundled_scenarios())
    )
    read: dict[str, Any] = {}
    with suppress(SettingError):  # A file may be whole only with the changes.
        read = read_values(Scenario.parse(values, "")) if found else {}
    return [
        one for one in found if one.key not in read and one.repeats(written_at(values, one.key))
    ]


def resolve_scenario(source: Named, changes: Mapping[str, Any], beside: Path) -> Resolved:
    """`load_scenario` for one point of a sweep, where another point may read a needless key."""
    if isinstance(source, Problem):
        return _changed(source.model_dump(), changes, beside, "scenario")
    path, name = find_yaml("scenario", source, BUNDLED, beside), f"Scenario {source}"
    own, inherited = own_and_inherited("scenario", path, BUNDLED, with_scenario_file)
    values = with_scenario_file(inherited, own, path)
    scenario, needless = _changed(values, changes, beside, name)
    in_file = _needless_in_file(scenario, values, inherited)
    return Resolved(scenario, {one.key: one.unread for one in in_file} | needless)


def _with_listed_sites(values: dict[str, Any], name: str) -> dict[str, Any]:
    """A table or a number of sites becomes their list, so a stored scenario needs no file."""
    road = values.get("road")
    if not isinstance(road, dict) or not isinstance(sites := road.get("sites"), Path | int):
        return values
    if not isinstance(sites, Path) and (isinstance(sites, bool) or not 1 <= sites <= MAX_RSUS):
        raise SettingError(f"{name}: a number of road.sites is from 1 to {MAX_RSUS:,}.")
    from offramp.traces.sites import road_with

    with_any_site = road | {"sites": [{"x_m": 0, "radius_m": 1}], "rsus": 1}
    checked = Scenario.parse(values | {"road": with_any_site}, name)
    return values | {"road": road | road_with(sites, checked.road)}


def _changed(
    base: Mapping[str, Any], changes: Mapping[str, Any], beside: Path, name: str
) -> Resolved:
    values = with_scenario_changes(base, changes, beside, name)
    scenario = Scenario.parse(_with_listed_sites(values, name), name)
    if scenario.workload is None:  # A table's sizes are checked when it is read.
        refuse_hopeless_links(scenario, scenario.applications.values(), name)
    needless = {one.key: one.unread for one in needless_over(scenario, base)}
    return Resolved(scenario, needless | removed_changes(changes, values))


def load_scenario(
    source: Named, changes: Mapping[str, Any] | None = None, beside: Path = Path()
) -> Scenario:
    """Reads a scenario and checks it.

    A key that is set to no effect raises `SettingError`, and so does a link that is too slow for
    any task.

    Args:
        source: A bundled name, a YAML file, or a scenario that is already loaded.
        changes: New values, under plain or dotted keys, as in `{"edge.gips": 60}`.
        beside: The folder that paths in `source` and `changes` are relative to. Paths in a file are
            relative to that file.

    Returns:
        The scenario. Its keys are attributes, as in `scenario.edge.gips`.
    """
    if isinstance(source, Problem) and not changes:
        return Scenario.parse(source.model_dump(), "scenario")
    scenario, needless = resolve_scenario(source, changes or {}, beside)
    refuse_needless(needless, "scenario" if isinstance(source, Problem) else f"Scenario {source}")
    return scenario
