"""Finds a radio or a fibre that is too slow for any task, as a value in the wrong unit makes it."""

from collections.abc import Iterable, Iterator
from math import log, log1p, log10
from typing import TYPE_CHECKING, NamedTuple

from offramp.errors import SettingError
from offramp.scenario.quantities import BITS_PER_KB
from offramp.scenario.unread_keys import may_have_helpers

if TYPE_CHECKING:
    from offramp.scenario.keys import Scenario
    from offramp.scenario.radio import Channel, Radio
    from offramp.scenario.tasks import TaskKind

NEAR_M = 25
"""A radio is judged at this distance, or at a quarter of its range if that is less."""
SOUND_BPS, SOUND_S = 1e6, 1
"""A link with this rate that needs no more than this time is sound, however tight the deadline."""
SOUND_FIBRE_BPS = 1e5
"""A fibre with this rate may be slow on purpose, since tasks can run elsewhere."""
_RADIO_UNITS = "power_w and noise_w are in W (-100 dBm is 1e-13), and bandwidth_hz is in Hz"
_LAW_UNITS = "; a path_loss law for km needs reference_m: 1000"


class _Link(NamedTuple):
    key: str
    rate_bps: float
    where: str
    units: str


def solo_rate_bps(radio: Radio, channel: Channel, power_w: float, distance_m: float) -> float:
    """The rate of Java's `Channel.soloRateBps`, for use before there is a JVM."""
    loss_db = 0.0
    if law := channel.law(radio.carrier_hz):
        decades = log10(max(1, distance_m)) - log10(law.reference_m)
        loss_db = law.at_reference_db + law.per_decade_db * decades
    gain = 10 ** min(-loss_db / 10, 300)
    return channel.solo_hz * log1p(power_w * gain / radio.noise_in(channel.solo_hz)) / log(2)


def _radio(scenario: Scenario, name: str, range_m: float) -> _Link:
    radio, near_m = scenario.radio, max(1, min(NEAR_M, range_m / 4))
    channel: Channel = getattr(radio, name)
    rate_bps = solo_rate_bps(radio, channel, radio.power_w[1], near_m)
    if channel.path_loss:
        return _Link(f"radio.{name}", rate_bps, f" at {near_m:g} m", _RADIO_UNITS + _LAW_UNITS)
    return _Link(f"radio.{name}", rate_bps, "", _RADIO_UNITS)


def _links(scenario: Scenario) -> Iterator[_Link]:
    """Those that a task can use, and that may be in the wrong unit."""
    yield _radio(scenario, "v2i", min(circle.radius_m for circle in scenario.road.circles()))
    if may_have_helpers(scenario):
        yield _radio(scenario, "v2v", scenario.radio.v2v_range_m)
    for key, used in (("man", scenario.road.rsus > 1), ("wan", scenario.cloud)):
        if used and (rate_bps := getattr(scenario, key).rate_bps) < SOUND_FIBRE_BPS:
            yield _Link(key, rate_bps, "", "rate_bps is in bit/s (50 Mbit/s is 50e6)")


def _small_upload_bits(kind: TaskKind, divisible: bool) -> float:
    """The smallest input, but a tenth of the largest at least; a tenth of that if tasks divide."""
    low_kb, high_kb = kind.input_kb
    return max(low_kb, high_kb / 10) * BITS_PER_KB / (10 if divisible else 1)


def _carries(rate_bps: float, bits: float, deadline_s: float) -> bool:
    allowed_s = max(deadline_s, SOUND_S) if rate_bps >= SOUND_BPS else deadline_s
    return rate_bps > 0 and bits <= rate_bps * allowed_s


def refuse_hopeless_links(scenario: Scenario, kinds: Iterable[TaskKind], source: str) -> None:
    """Raises if, on some link, no application's small upload meets its longest deadline."""
    uploads = [(_small_upload_bits(kind, scenario.divisible), kind.deadline_s[1]) for kind in kinds]
    for link in _links(scenario):
        if not any(_carries(link.rate_bps, *upload) for upload in uploads):
            bits, deadline_s = min(uploads, key=lambda upload: upload[0] / upload[1])
            raise SettingError(
                f"{source}: no upload over {link.key} could meet its deadline. Its rate"
                f"{link.where} is {link.rate_bps:.3g} bit/s, and even {bits / BITS_PER_KB:g} KB in "
                f"{deadline_s:g} s need {bits / deadline_s:.3g} bit/s. Check the units: input_kb "
                f"is in KB, {link.units}."
            )
