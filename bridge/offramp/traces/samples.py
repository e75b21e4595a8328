"""What the reader of each format is given, and what it gives back."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from offramp.scenario.road import TOP_SPEED_KMH, Road
from offramp.state import Array
from offramp.tables.files import FileError, Lines


class Reading(NamedTuple):
    """The keys `road.trace_*` that say how a file is read."""

    columns: tuple[str, ...] | None = None
    time_unit: str | None = None
    origin: tuple[float, float] | None = None
    area: tuple[float, float, float, float] | None = None
    gap_s: float | None = None
    top_speed_kmh: float = TOP_SPEED_KMH

    @classmethod
    def of(cls, road: Road) -> Reading:
        return cls(*(getattr(road, f"trace_{key}") for key in cls._fields))

    def refuse(self, path: Path, reason: str, *keys: str) -> None:
        """For the keys that a file turns out not to need."""
        for key in keys:
            if getattr(self, key) is not None:
                raise FileError(path, f"{reason}, so remove road.trace_{key} or set it to null")


@dataclass
class Samples:
    """A trace's rows, in the order of its files."""

    names: list[str]
    vehicle: Array
    """Each row's index in `names`."""
    time_s: Array
    x: Array
    y: Array
    lines: Lines
    source: Literal["sumo", "waypoints", "table"]
    """SUMO samples on a fixed clock, and waypoints are joined however far apart they are."""
    facts: dict[str, str]
    """What was understood, for `offramp trace`."""
    dropped: Counter[str] = field(default_factory=Counter)
    """How many rows were left out, by the reason."""
    degrees: bool | None = None
    """Whether x and y are longitude and latitude. None if the file does not say."""
    seconds_assumed: bool = False
    may_be_cut: bool = False
    """Whether the file ends in a number that is used, with no line end."""
    may_hold_persons: bool = False
    """Whether SUMO wrote it as a table without lanes."""
    unrounded: bool = False
    """Whether SUMO wrote it as Parquet, which has more decimals than its text files."""
