"""Turns quantities such as `23 dBm` into numbers in the unit that their key's name ends in."""

import re
from collections.abc import Mapping
from functools import cache
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from offramp.errors import SettingError
from offramp.scenario.yaml_text import HOW_TO_WRITE_NUMBERS, POINT_OR_THOUSANDS

if TYPE_CHECKING:
    from pint import UnitRegistry

# Pint's own list takes Mb for a megabarn, and gives bits and cycles no dimension to check.
_DEFINITIONS = """
nano- = 1e-9 = n-
micro- = 1e-6 = u- = \N{MICRO SIGN}- = \N{GREEK SMALL LETTER MU}-
milli- = 1e-3 = m-
kilo- = 1e3 = k- = K-
mega- = 1e6 = M-
giga- = 1e9 = G-
tera- = 1e12 = T-
kibi- = 2**10 = Ki-
mebi- = 2**20 = Mi-
second = [time] = s = sec
minute = 60 * second = min
hour = 3600 * second = h
metre = [length] = m = meter
kph = kilometre / hour = _ = kmh
mph = 1609.344 * metre / hour
joule = [energy] = J
watt = joule / second = W
watt_hour = watt * hour = Wh
dBm = 1e-3 watt; logbase: 10; logfactor: 10
dBW = watt; logbase: 10; logfactor: 10
decibel = [level] = dB
bit = [information] = b
byte = 8 * bit = B
bps = bit / second
cycle = [cycles]
hertz = cycle / second = Hz
instruction = [instructions] = I
IPS = instruction / second
percent = [share] = %
"""
_NUMBER = r"[-+]?[\d.][\d.,]*(?:[eE][-+]?\d+)?"
_UNIT = r"(?:[^\W\d_]{1,20}|%)"
_QUANTITY = re.compile(rf"({_NUMBER})\s*({_UNIT})(?:\s*/\s*({_UNIT}))?")
_LEVELS, _LOUDEST_DB = ("dBm", "dBW"), 1000
_NEVER_IN_FRACTIONS = ("bit", "byte", "bps", "hertz", "cycle", "instruction", "IPS")
"""So that `mbps` or `mHz` is refused, and not read as a billionth of what was meant."""


class Kind(NamedTuple):
    units: tuple[str, ...]
    """The key's own unit, and then others that give the same number."""
    example: str


KINDS = {
    "w_per_hz": Kind(("W/Hz",), "-174 dBm/Hz"),
    "cycles_per_bit": Kind(("cycles/bit", "I/bit"), "1000 cycles/bit"),
    "m": Kind(("m",), "2 km"),
    "s": Kind(("s",), "300 ms"),
    "time": Kind(("s",), "300 ms"),
    "w": Kind(("W",), "23 dBm"),
    "j": Kind(("J",), "5 Wh"),
    "hz": Kind(("Hz",), "10 MHz"),
    "db": Kind(("dB",), "8 dB"),
    "kb": Kind(("KB",), "0.2 Mbit"),
    "gi": Kind(("GI", "Gcycle"), "500 Mcycles"),
    "kmh": Kind(("km/h",), "20 m/s"),
    "bps": Kind(("bit/s",), "50 Mbit/s"),
    "pct": Kind(("%",), "20 %"),
    "gips": Kind(("GIPS", "GHz"), "2 GHz"),
}
"""By the end of a key's name."""


def kind_of(key: str) -> Kind | None:
    """Of a dotted key. A list's entries have the kind of the list, and so do a VM's shares."""
    *above, name = [step for step in key.split(".") if not step.isdigit()] or [""]
    name = above[-1] if above[-1:] == ["vm_share_pct"] else name
    return next((kind for end, kind in KINDS.items() if f"_{name}".endswith(f"_{end}")), None)


@cache
def _registry() -> UnitRegistry[Any]:
    from pint import UnitRegistry  # Slow to import, and most files have no units.

    return UnitRegistry(_DEFINITIONS.splitlines())


def _converted(number: float, unit: str, per: str | None, kind: Kind) -> float | None:
    """None for a unit that is unknown or of another kind."""
    from pint import PintError

    units = _registry()
    for prefix, name, _ in (
        one for part in (unit, per) for one in units.parse_unit_name(part or "")
    ):
        if prefix in ("nano", "micro", "milli") and name in _NEVER_IN_FRACTIONS:
            return None
    if unit in _LEVELS and abs(number) > _LOUDEST_DB:
        return None
    try:
        quantity = units.Quantity(number, unit)
        quantity = quantity.to("W") if unit in _LEVELS else quantity
        quantity = quantity / units.Unit(per) if per else quantity
        fitting = (own for own in kind.units if quantity.is_compatible_with(own))
        # Rounded, so that -100 dBm is the 1e-13 that one would type.
        return next((float(f"{quantity.m_as(own):.13g}") for own in fitting), None)
    except PintError, ValueError, OverflowError:
        return None


def _number(text: str, key: str, kind: Kind) -> Any:
    """A text that is no quantity stays as it is, for its key to judge."""
    tidy = text.strip().replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if not (found := _QUANTITY.fullmatch(tidy)):
        return text
    digits, unit, per = found.groups()
    if "," in digits or digits.count(".") > 1 or POINT_OR_THOUSANDS.fullmatch(digits):
        raise SettingError(f"{key}: {text!r:.60} is ambiguous; {HOW_TO_WRITE_NUMBERS}.")
    number = _converted(float(digits), unit, per, kind) if digits.strip("+-.") else None
    if number is None or not isfinite(number):
        raise SettingError(
            f"{key}: {text!r:.60} cannot be converted to {kind.units[0]}. Write a plain number in "
            f"that unit, or a quantity such as {kind.example}. Capitals matter in units."
        )
    return number


def in_own_units(values: Any, key: str = "") -> Any:
    """The same settings, with a number in place of each quantity."""
    if isinstance(values, Mapping):
        inside = f"{key}." if key else ""
        return {name: in_own_units(own, f"{inside}{name}") for name, own in values.items()}
    if isinstance(values, list | tuple):
        return [in_own_units(own, f"{key}.{index}") for index, own in enumerate(values)]
    if isinstance(values, str) and (kind := kind_of(key)):
        return _number(values, key, kind)
    return values
