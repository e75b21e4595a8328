"""A scenario's road: where its traffic comes from, and where its roadside units stand."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from offramp.errors import SettingError
from offramp.scenario.quantities import MAX_VMS, Amount, Coordinate, Cores, Gips, Positive, Range
from offramp.settings import Settings, merged

MAX_RSUS = 5000
LOOP_KEYS = (
    "length_m",
    "segment_speeds_kmh",
    "speed_factor",
    "lanes_y_m",
    "lane_width_m",
    "two_way",
)
TRACE_KEYS = (
    "trace_columns",
    "trace_time_unit",
    "trace_area",
    "trace_origin",
    "trace_start_s",
    "trace_gap_s",
    "trace_top_speed_kmh",
    "trace_shuffle",
)
TIME_UNITS_S = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "d": 86_400}
TOP_SPEED_KMH = 300
SKIPPED = "-"
SERVER_KEYS = ("gips", "vms", "cores", "power_w")
_CITY_IN_FIRST_RELEASE = ("offramp", "scenarios", "city.fcd.xml.gz")
"""Files that `offramp scenario city` wrote then name the bundled trace by this path."""


def _names_each_once(columns: tuple[str, ...]) -> tuple[str, ...]:
    named = [name for name in columns if name != SKIPPED]
    needed = set(named) - {"vehicle", "date"}
    if len(set(named)) < len(named) or needed not in ({"time", "x", "y"}, {"time", "lon", "lat"}):
        raise ValueError("it needs time, and either x and y or lon and lat, each once")
    return columns


def _is_a_rectangle(area: tuple[float, ...]) -> tuple[float, ...]:
    if area[0] >= area[2] or area[1] >= area[3]:
        raise ValueError("it is [west, south, east, north], so the first two are the smaller")
    return area


def _also_a_file_or_a_number(schema: dict[str, Any]) -> None:
    """`load_scenario` turns both into the list."""
    number = {"type": "integer", "minimum": 1, "maximum": MAX_RSUS}
    schema["anyOf"][1:1] = [{"type": "string", "format": "path"}, number]


Columns = Annotated[
    tuple[Literal["vehicle", "time", "date", "x", "y", "lon", "lat", "-"], ...],
    AfterValidator(_names_each_once),
]
Rectangle = Annotated[
    tuple[Coordinate, Coordinate, Coordinate, Coordinate], AfterValidator(_is_a_rectangle)
]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Latitude = Annotated[float, Field(ge=-90, le=90)]


class Site(Settings):
    x_m: Coordinate
    """The RSU's x."""
    y_m: Coordinate | None = None
    """The RSU's y. Null means `road.rsu_y_m`."""
    radius_m: Positive | None = None
    """Radius of its coverage. Null means `road.rsu_radius_m`."""
    gips: Gips | None = None
    """Speed of each core. Null means `edge.gips`."""
    vms: int | None = Field(None, ge=0, le=MAX_VMS)
    """VMs in its server. Null means `edge.vms`. With 0, it relays to the nearest that has some."""
    cores: Cores | None = None
    """Cores in each VM. Null means `edge.cores`."""
    power_w: Amount | None = None
    """Power of a core while it computes. Null means `edge.power_w` or `edge.kappa`."""

    def own_hardware(self) -> dict[str, Any]:
        """The keys of `edge` that it replaces."""
        own = {key: value for key in SERVER_KEYS if (value := getattr(self, key)) is not None}
        return own | ({"kappa": None} if "power_w" in own else {})


class Circle(NamedTuple):
    x_m: float
    y_m: float
    radius_m: float


def _gives_only_sites(road: Mapping[str, Any]) -> bool:
    """Whether it lists sites and leaves their number out, or empty."""
    return road.get("sites") not in (None, {}) and road.get("rsus", {}) == {}


class Road(Settings):
    length_m: Positive = 10_000
    """Length of the loop."""
    segment_speeds_kmh: tuple[Positive, ...] = Field((50,), min_length=1)
    """Speeds on equal segments of the loop."""
    speed_factor: Range = (1, 1)
    """A factor, drawn for each vehicle, that multiplies the segments' speeds."""
    lanes_y_m: tuple[Coordinate, ...] = Field((0,), min_length=1)
    """Each lane's offset from the road's axis. Each vehicle gets a lane at random."""
    lane_width_m: Amount = 0
    """Width of a lane. Each vehicle keeps one random place across it."""
    two_way: bool = False
    """Whether the lanes at negative y run the other way."""
    trace: Path | None = None
    """Recorded traffic in place of the loop: a file, or a pattern such as `cabs/*.txt`."""
    trace_columns: Columns | None = None
    """A table's columns in order: vehicle, time, date, x, y, lon, lat, or - to skip one."""
    trace_time_unit: Literal["s", "ms", "us", "ns", "min", "h", "d"] | None = None
    """The unit of a table's times, if they are numbers. Null means the header's, or seconds."""
    trace_area: Rectangle | None = None
    """Keeps only [west, south, east, north], in the trace's own degrees or metres."""
    trace_origin: tuple[Longitude, Latitude] | None = None
    """The [lon, lat] of x = y = 0 for a trace in degrees. Null means the traffic's middle."""
    trace_start_s: Range | None = None
    """Time in the trace at which episodes start. Null keeps training and evaluation apart."""
    trace_gap_s: Positive | None = None
    """A vehicle is off the road between samples further apart than this. Null infers it."""
    trace_top_speed_kmh: Positive = TOP_SPEED_KMH
    """A vehicle that would be faster between two samples is off the road between them."""
    trace_shuffle: bool = True
    """Whether each episode draws its vehicles and their roles, or takes them as they appear."""
    rsus: int = Field(ge=1, le=MAX_RSUS)
    """Roadside units, each at the middle of an equal stretch of the loop. `sites` replaces it."""
    rsu_y_m: Coordinate = 0
    """The RSUs' offset from the road's axis."""
    rsu_radius_m: Positive | None = None
    """Radius of each RSU's coverage. With null, an evenly spaced RSU covers its whole stretch."""
    sites: tuple[Site, ...] | None = Field(
        None, min_length=1, max_length=MAX_RSUS, json_schema_extra=_also_a_file_or_a_number
    )
    """RSUs with their own places and servers: a list, a table, or a number to place."""

    @model_validator(mode="before")
    @classmethod
    def _sites_give_the_count(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not _gives_only_sites(values):
            return values
        sites = values["sites"]
        count = len(sites) if isinstance(sites, list | tuple) else 1
        return values | {"rsus": max(1, min(count, MAX_RSUS))}  # `sites` reports its own limits.

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.sites is None:
            if self.trace:
                raise ValueError("a trace needs `sites`: a list, a table or a number of RSUs")
            return self
        if self.rsus != len(self.sites):
            raise ValueError(f"rsus is {self.rsus}, but `sites` lists {len(self.sites)}")
        if not self.served_rsus:
            raise ValueError("every one of `sites` has vms: 0, so there is no server to relay to")
        for index, site in enumerate(self.sites):
            if site.radius_m is None and self.rsu_radius_m is None:
                raise ValueError(f"sites.{index} needs a radius_m, or set rsu_radius_m for all")
            if self.is_beyond_the_loop(site.x_m):
                raise ValueError(f"sites.{index}.x_m is not on the loop of {self.length_m:g} m")
        return self

    def is_beyond_the_loop(self, x_m: float) -> bool:
        return self.trace is None and not 0 <= x_m <= self.length_m

    @property
    def covered_by_circles(self) -> bool:
        """If so, there can be gaps and overlaps. If not, each RSU has its stretch of the loop."""
        return self.sites is not None or self.rsu_radius_m is not None

    @property
    def unused_keys(self) -> tuple[str, ...]:
        return LOOP_KEYS if self.trace else TRACE_KEYS

    @property
    def served_rsus(self) -> int:
        """How many have a server."""
        return sum(site.vms != 0 for site in self.sites) if self.sites else self.rsus

    def relays(self) -> list[int]:
        """For each RSU, the one whose server it uses: itself, or else the nearest that has one."""
        if self.sites is None or self.served_rsus == self.rsus:
            return list(range(self.rsus))
        import numpy as np

        x_m, y_m, _ = np.array(self.circles()).T
        served = np.flatnonzero([site.vms != 0 for site in self.sites])

        def nearest(rsu: int) -> int:
            dx_m = np.abs(x_m[served] - x_m[rsu])
            dx_m = dx_m if self.trace else np.minimum(dx_m, self.length_m - dx_m)
            return int(served[np.hypot(dx_m, y_m[served] - y_m[rsu]).argmin()])

        return [nearest(rsu) if site.vms == 0 else rsu for rsu, site in enumerate(self.sites)]

    def circles(self) -> list[Circle]:
        """Each RSU's place and radius."""
        stretch_m = self.length_m / self.rsus
        radius_m = self.rsu_radius_m or stretch_m / 2
        if self.sites is None:
            return [
                Circle((rsu + 0.5) * stretch_m, self.rsu_y_m, radius_m) for rsu in range(self.rsus)
            ]
        return [
            Circle(one.x_m, self.rsu_y_m if one.y_m is None else one.y_m, one.radius_m or radius_m)
            for one in self.sites
        ]


def anchored(trace: Path, folder: Path, key: str = "road.trace") -> Path:
    """The absolute path of a file that was named in that folder."""
    try:
        if trace.parts[-3:] == _CITY_IN_FIRST_RELEASE and not os.path.exists(folder / trace):
            return Path(__file__).resolve().with_name("bundled") / trace.name
        return (folder / trace.expanduser()).resolve()
    except (ValueError, RuntimeError) as error:
        raise SettingError(f"{key}: {str(trace)!a} is no path here: {error}") from None


def laid_over(base: Mapping[str, Any], changes: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A scenario's values with changes that were written in that folder."""
    values, changed = merged(base, changes), merged({}, changes).get("road")
    if isinstance(changed, dict):
        if isinstance(trace := changed.get("trace"), str | Path):
            values["road"]["trace"] = anchored(Path(trace), folder)
        if isinstance(sites := changed.get("sites"), str | Path):
            values["road"]["sites"] = anchored(Path(sites), folder, "road.sites")
        if _gives_only_sites(changed):
            values["road"].pop("rsus", None)
    return values
