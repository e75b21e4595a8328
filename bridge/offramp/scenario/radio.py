"""A scenario's radios: their loss laws, their noise, and how uploads share them."""

from math import log10
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from offramp.scenario.quantities import Positive, Range
from offramp.settings import OTHER, TEXT, TEXT_OR_OTHER, Settings, one_of

MAX_CHANNELS = 256
USUAL_SHADOWING_M = 50
LawName = Literal["tr36885-v2i", "tr37885-highway", "tr37885-urban", "tr37885-nlos"]


class PathLoss(Settings):
    at_reference_db: float = Field(ge=-300, le=300)
    """Loss at the reference distance."""
    per_decade_db: float = Field(ge=0, le=100)
    """Further loss at each tenfold distance."""
    reference_m: Positive
    """Reference distance."""
    distance: Literal["decision", "mean"] = "decision"
    """The distance at the decision, or its mean until the deadline or the end of the link."""


class NamedLaw(NamedTuple):
    at_reference_db: float
    per_decade_db: float
    reference_m: float
    per_carrier_decade_db: float
    """Further loss at each tenfold carrier frequency, from 1 GHz."""
    shadowing_db: float
    shadowing_m: float


LAWS: dict[LawName, NamedLaw] = {
    "tr36885-v2i": NamedLaw(128.1, 37.6, 1000, 0, 8, 50),
    "tr37885-highway": NamedLaw(32.4, 20, 1, 20, 3, 10),
    "tr37885-urban": NamedLaw(38.77, 16.7, 1, 18.2, 3, 10),
    "tr37885-nlos": NamedLaw(36.85, 30, 1, 18.9, 4, 13),
}


class Channel(Settings):
    bandwidth_hz: Positive
    """Bandwidth of each receiver."""
    shared: bool = True
    """Whether a new upload divides the bandwidth with those that are under way at its start."""
    path_loss: (
        Annotated[Annotated[PathLoss, OTHER] | Annotated[LawName, TEXT], TEXT_OR_OTHER] | None
    ) = None
    """A law's name, or its numbers. Without it, distance does not change the rate."""
    shadowing_db: (
        Annotated[
            Annotated[float, Field(ge=0, le=30), OTHER] | Annotated[Literal["law"], TEXT],
            TEXT_OR_OTHER,
        ]
        | None
    ) = "law"
    """Deviation of log-normal shadowing. `law` means that of a named law, and none otherwise."""
    shadowing_m: Positive | None = None
    """Distance over which shadowing's correlation falls to 1/e. Null means a named law's, or 50."""
    fading: Literal["none", "rayleigh"] = "none"
    """Rayleigh fading multiplies the received power by a new draw for each task and receiver."""

    @property
    def named_law(self) -> NamedLaw | None:
        return LAWS[self.path_loss] if isinstance(self.path_loss, str) else None

    @property
    def needs_carrier(self) -> bool:
        return bool(self.named_law and self.named_law.per_carrier_decade_db)

    @property
    def deviation_db(self) -> float:
        """Of its shadowing; 0 if it has none."""
        if isinstance(self.shadowing_db, str):
            return self.named_law.shadowing_db if self.named_law else 0.0
        return self.shadowing_db or 0.0

    def law(self, carrier_hz: float | None) -> PathLoss | None:
        """Its path loss as numbers."""
        if not isinstance(self.path_loss, str):
            return self.path_loss
        named = LAWS[self.path_loss]
        carrier_db = named.per_carrier_decade_db * log10((carrier_hz or 1e9) / 1e9)
        return PathLoss(
            at_reference_db=named.at_reference_db + carrier_db,
            per_decade_db=named.per_decade_db,
            reference_m=named.reference_m,
        )

    def in_numbers(self, carrier_hz: float | None) -> dict[str, Any]:
        """Its values, with all that a law's name stands for."""
        usual_m = self.named_law.shadowing_m if self.named_law else USUAL_SHADOWING_M
        law = self.law(carrier_hz)
        return self.model_dump() | {
            "path_loss": law and law.model_dump(),
            "shadowing_db": self.deviation_db,
            "shadowing_m": self.shadowing_m or usual_m,
        }

    @property
    def solo_hz(self) -> float:
        """The bandwidth of an upload that is alone on the air."""
        return self.bandwidth_hz

    @property
    def divided(self) -> bool:
        """Whether uploads to one receiver slow each other."""
        return self.shared


class RoadsideChannel(Channel):
    sharing: Literal["fixed", "live", "queue", "channels"] = "fixed"
    """How uploads share an RSU: at fixed rates, at changing rates, in turn, or on channels."""
    channels: int = Field(1, ge=1, le=MAX_CHANNELS)
    """Number of equal channels under `sharing: channels`. Every RSU uses them all."""

    @property
    def solo_hz(self) -> float:
        return self.bandwidth_hz / (self.channels if self.sharing == "channels" else 1)

    @property
    def divided(self) -> bool:
        return self.shared or self.sharing != "fixed"


class Radio(Settings):
    power_w: Range
    """Each vehicle's transmit power."""
    noise_w: Positive | None = None
    """Noise power. It replaces `noise_w_per_hz`."""
    noise_w_per_hz: Positive | None = None
    """Noise power in each hertz that an upload has. It replaces `noise_w`."""
    carrier_hz: float | None = Field(None, ge=1e8, le=1e12)
    """Carrier frequency, for the `tr37885` laws."""
    v2i: RoadsideChannel
    """From a vehicle to its RSU."""
    v2v: Channel
    """Between vehicles."""
    v2v_range_m: Positive
    """Greatest distance at which two vehicles can communicate."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        one_of(self, "noise_w", "noise_w_per_hz")
        for name, channel in (("v2i", self.v2i), ("v2v", self.v2v)):
            if channel.needs_carrier and not self.carrier_hz:
                raise ValueError(f"{name}.path_loss {channel.path_loss} needs radio.carrier_hz")
        return self

    def noise_in(self, bandwidth_hz: float) -> float:
        """The noise power of an upload that has that bandwidth."""
        return self.noise_w or (self.noise_w_per_hz or 0) * bandwidth_hz
