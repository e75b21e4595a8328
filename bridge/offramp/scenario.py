"""What a scenario can set. The bundled files in scenarios/ hold the values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from offramp.errors import SettingError
from offramp.settings import Settings, find_yaml, merged, read_yaml

BUNDLED = Path(__file__).parent / "scenarios"
BITS_PER_KB = 8000
MAX_EPISODE_S = 60_000
MAX_GIPS = 1_000_000
MAX_STOCK_TIMING_RSUS = 400


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("a range is [low, high]")
    return pair


def _above_zero(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[1] <= 0:
        raise ValueError("must be greater than 0")
    return pair


Amount = Annotated[float, Field(ge=0, le=1e15)]
Positive = Annotated[float, Field(gt=0, le=1e15)]
Share = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[float, Field(ge=0, le=100)]
Range = Annotated[tuple[Amount, Amount], BeforeValidator(_as_pair), AfterValidator(_ordered)]
PositiveRange = Annotated[Range, AfterValidator(_above_zero)]
ShareRange = Annotated[tuple[Share, Share], BeforeValidator(_as_pair), AfterValidator(_ordered)]


class Road(Settings):
    length_m: Positive
    """Length of the loop."""
    rsus: int = Field(ge=1, le=5000)
    """Roadside units, each at the middle of an equal stretch that it covers."""
    rsu_y_m: float
    """Their offset from the road's axis."""
    segment_speeds_kmh: tuple[Positive, ...] = Field(min_length=1)
    """Speeds on equal segments of the loop."""
    speed_factor: Range = (1, 1)
    """Each vehicle's multiple of those speeds."""
    lanes_y_m: tuple[float, ...] = Field(min_length=1)
    """Lane offsets, drawn evenly."""
    lane_width_m: Amount = 0
    """A vehicle keeps a uniform place across this width."""


class PathLoss(Settings):
    at_reference_db: float = Field(ge=-300, le=300)
    """Loss at the reference distance."""
    per_decade_db: float = Field(ge=0, le=100)
    """Further loss at each tenfold distance."""
    reference_m: Positive
    """Reference distance."""


class Channel(Settings):
    bandwidth_hz: Positive
    """Bandwidth of each receiver."""
    shared: bool
    """Whether simultaneous uploads divide it."""
    path_loss: PathLoss | None = None
    """Without it, distance does not change the rate."""


class Radio(Settings):
    power_w: Range
    """Each vehicle's transmit power."""
    noise_w: Positive
    """Noise power."""
    v2i: Channel
    v2v: Channel
    v2v_range_m: Positive
    """Range between vehicles."""


class Fibre(Settings):
    rate_bps: Positive
    """Rate of each flow."""
    latency_s: Amount
    """Propagation delay, one way."""
    power_w: Amount = 0
    """Power while a task is on the link."""


class Hardware(Settings):
    gips: PositiveRange
    """Speed of each single-core VM; a GHz counts as a GIPS."""
    vms: int = Field(1, ge=1, le=1000)
    """VMs in each server, taking tasks in turn."""
    power_w: Amount = 0
    """Power while computing."""

    @model_validator(mode="after")
    def _fits_cloudsim(self) -> Self:
        if self.gips[1] > MAX_GIPS:
            raise ValueError(f"gips is above the limit of {MAX_GIPS:,}")
        return self


class VmShares(Settings):
    cloud: Percent = 0
    """Share of a cloud VM that a whole task holds."""
    edge: Percent = 0
    """Share of an edge VM."""
    vehicle: Percent = 0
    """Share of a vehicle's VM."""


class Application(Settings):
    input_kb: Range
    """Upload size; a KB is 8,000 bits."""
    output_kb: Range = (0, 0)
    """Result size."""
    length_gi: PositiveRange
    """Billions of instructions."""
    deadline_s: PositiveRange
    """Longest service time that is on time."""
    sensitivity: Share = 0
    """QoE lost at once by being late."""
    vm_share_pct: VmShares = VmShares()
    tier_weights: tuple[Share, Share, Share] = (1 / 3, 1 / 3, 1 / 3)
    """The shaped reward's weights for cloud, edge and vehicle."""
    no_link_penalty: Amount = 0
    """The shaped reward's price for choosing a vehicle with none in range."""


class Collaboration(Settings):
    threshold: Share
    """Least mobility, compute and battery score of a collaborator."""
    battery_low: Share
    """Charge that scores 0."""
    battery_high: Share
    """Charge that scores 1."""
    idle_vehicles: bool
    """Whether task vehicles with no task in a slot may collaborate."""
    exclusive: bool
    """Whether a collaborator serves one requester a slot."""


class Battery(Settings):
    start: ShareRange = (1, 1)
    """Each vehicle's charge at the start."""
    capacity_j: Positive | None = None
    """Energy for computing and sending. Without it, the charge is constant."""


class Utility(Settings):
    qoe_weight: Share
    """Weight of QoE against energy."""
    reference_j: Positive
    """Energy is counted in this unit."""


class Selection(Settings):
    threshold: Share = 0.7
    """Edge load above which SS looks for another edge server."""
    edge_weights: tuple[Share, Share] = (0.7, 0.3)
    """SS's weights for load and distance at the edge."""
    vehicle_weights: tuple[Share, Share] = (0.5, 0.5)
    """SS's weights for load and distance among vehicles."""
    edge_distance_m: Positive = 1000
    """Distance that halves an edge server's distance score."""
    candidates: int = Field(16, ge=1, le=256)
    """A task is offered at most this many edge servers, and as many vehicles: the nearest."""


class Scenario(Settings):
    format: Literal[1] = 1
    """Version of the file format."""
    vehicles: int = Field(ge=1, le=20_000)
    """Vehicles that make tasks."""
    service_vehicles: int = Field(ge=0, le=20_000)
    """Vehicles that only compute for others."""
    task_probability: float = Field(gt=0, le=1)
    """Chance that a vehicle has a task in a slot."""
    slots: int = Field(ge=1, le=1_000_000)
    """Slots in an episode."""
    slot_s: float = Field(ge=1e-6)
    """Length of a slot."""
    arrivals: Literal["together", "staggered"] = "together"
    """A slot's tasks all arrive at its start, or one by one, evenly across it."""
    divisible: bool
    """Whether a task may be split into up to three parts."""
    discipline: Literal["shared", "reserved"]
    """Processors are shared by the tasks that have arrived, or reserved in decision order."""
    timing: Literal["exact", "stock"] = "exact"
    """`stock` keeps CloudSim's rounding and delays, and needs the edgecloudsim host."""
    road: Road
    radio: Radio
    man: Fibre
    wan: Fibre
    cloud: Hardware | None
    edge: Hardware
    service: Hardware | None
    local: Hardware | None
    applications: dict[str, Application] = Field(min_length=1, max_length=1000)
    collaboration: Collaboration | None = None
    battery: Battery = Battery()
    utility: Utility | None = None
    selection: Selection = Selection()

    @field_validator("applications", mode="before")
    @classmethod
    def _null_removes_an_application(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {name: kind for name, kind in value.items() if kind is not None}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        helping = self.collaboration
        conflicts = {
            f"slots x slot_s is above the limit of {MAX_EPISODE_S:,} s": (
                self.slots * self.slot_s > MAX_EPISODE_S
            ),
            "service_vehicles needs a `service` section": self.service_vehicles
            and not self.service,
            "a vehicle has one VM": any(own.vms > 1 for own in (self.service, self.local) if own),
            "discipline `reserved` needs radios that are not shared": (
                self.discipline == "reserved" and (self.radio.v2i.shared or self.radio.v2v.shared)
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
        }
        for message, conflict in conflicts.items():
            if conflict:
                raise ValueError(message)
        return self

    @property
    def parts(self) -> int:
        return 3 if self.divisible else 1

    @property
    def servers(self) -> int:
        """The cloud's place, edge servers, then task vehicles with a processor, then the others."""
        return 1 + self.road.rsus + (self.vehicles if self.local else 0) + self.service_vehicles

    @property
    def helpers(self) -> int:
        """Vehicles that may compute for others."""
        idle_help = self.collaboration is not None and self.collaboration.idle_vehicles
        return self.service_vehicles + (self.vehicles if idle_help else 0)


def extended_values(
    kind: str, path: Path, bundled: Path, extended_by: tuple[Path, ...] = ()
) -> dict[str, Any]:
    """A file's values, laid over those of the file that it `extends`."""
    if path.resolve() in extended_by:
        raise SettingError(f"{path} extends itself.")
    values = read_yaml(path)
    if "extends" not in values:
        return merged({}, values)
    base = find_yaml(kind, str(values.pop("extends")), bundled, path.parent)
    return merged(extended_values(kind, base, bundled, (*extended_by, path.resolve())), values)


def load_scenario(
    source: str | Path | Scenario, changes: Mapping[str, Any] | None = None, beside: Path = Path()
) -> Scenario:
    """A bundled scenario or a YAML file, with `changes` under plain or dotted keys."""
    if isinstance(source, Scenario):
        return Scenario.parse(merged(source.model_dump(), changes or {}), "scenario")
    values = extended_values("scenario", find_yaml("scenario", source, BUNDLED, beside), BUNDLED)
    return Scenario.parse(merged(values, changes or {}), f"Scenario {source}")
