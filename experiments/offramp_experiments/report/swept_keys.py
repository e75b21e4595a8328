"""One swept key as people read it: a name, a unit, and a short text for each value."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import log10
from typing import Any, NamedTuple

from offramp import SettingError
from offramp.scenario.units import KINDS, in_own_units, kind_of
from offramp.settings import flattened
from offramp_experiments.report.words import tidy

_NAMES = {
    "radio.power_w": "Transmit power",
    "radio.noise_w": "Noise power",
    "radio.noise_w_per_hz": "Noise density",
    "radio.carrier_hz": "Carrier frequency",
    "road.length_m": "Road length",
    "slot_s": "Slot length",
    "late": "Late tasks",
}
_WORDS = {
    **{word: word.upper() for word in ("v2i", "v2v", "rsu", "wan", "man", "vm", "gae")},
    "rsus": "RSUs",
    "vms": "VMs",
    "qoe": "QoE",
    "gips": "speed",
    "input": "input size",
    "output": "output size",
    "objective": "weight of",
    "cycles_per_bit": "work",
}
_UNSAID = re.compile(r"^(agent|applications|radio|road)\.")
_UNIT_ENDING = re.compile(rf"_({'|'.join(end for end in KINDS if end != 'time')})$")
_NO_RANGE = re.compile(r"^agent\.|(weights|lanes_y_m|speeds_kmh|trace_origin)$")
"""Two numbers under these keys are a list."""
_MULTIPLES = {
    "Hz": {"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9},
    "bit/s": {"bit/s": 1, "kbit/s": 1e3, "Mbit/s": 1e6, "Gbit/s": 1e9},
    "s": {"µs": 1e-6, "ms": 1e-3, "s": 1},
    "W": {"mW": 1e-3, "W": 1},
    "J": {"mJ": 1e-3, "J": 1},
    "KB": {"KB": 1, "MB": 1e3},
}
_WRITTEN_UNIT = re.compile(r"[\d.]\s*([^\d\s.][^\d]*)$")
_LABEL_WITH_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]+)[)\]]")
Convert = Callable[[float], float]


class ShownKey(NamedTuple):
    name: str
    unit: str
    texts: list[str]
    amounts: list[tuple[float, ...] | None]
    """Each value's numbers in `unit`: one, the two of a range, or None for a name."""


def name_of(key: str) -> str:
    """Such as `V2I bandwidth` for `radio.v2i.bandwidth_hz`."""
    if key in _NAMES:
        return _NAMES[key]
    steps = (_UNIT_ENDING.sub("", step) for step in _UNSAID.sub("", key).split("."))
    words = (word for step in steps for word in _WORDS.get(step, step).split("_"))
    name = " ".join(_WORDS.get(word, word) for word in words).strip() or key
    return name[:1].upper() + name[1:]


def own_value(value: Any, key: str) -> Any:
    """With numbers in place of quantities. An agent's setting may only look like one."""
    with suppress(SettingError):
        return in_own_units(value, key)
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _entries(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _numbers(value: Any, key: str) -> tuple[float, ...] | None:
    entries = _entries(own_value(value, key))
    return tuple(entries) if entries and all(map(_is_number, entries)) else None


def _converter(unit: str, key: str, least: float) -> Convert | None:
    """From the key's own unit. None if `unit` is of another kind, or a level and `least` is 0."""
    zero, one = (own_value(f"{amount} {unit}", key) for amount in (0, 1))
    if not _is_number(one) or (zero and least <= 0):
        return None
    return (lambda own: round(10 * log10(own / zero), 9)) if zero else (lambda own: own / one)


def _written_units(values: Sequence[Any], key: str) -> Iterator[str]:
    """That of the largest quantity first."""
    texts = [one for value in values for one in _entries(value) if isinstance(one, str)]
    for text in sorted(texts, key=lambda text: _numbers(text, key) or (), reverse=True):
        if found := _WRITTEN_UNIT.search(text):
            yield found[1].strip()


def _unit(key: str, values: Sequence[Any], own: Sequence[float], asked: str) -> tuple[str, Convert]:
    """The label's unit, or one that the study wrote, or a multiple that keeps numbers short."""
    if not own or not (kind := kind_of(key)):
        return "", float
    for unit in dict.fromkeys(filter(None, (asked, *_written_units(values, key)))):
        if convert := _converter(unit, key, min(own)):
            return unit, convert
    multiples = _MULTIPLES.get(kind.units[0], {})
    fitting = [unit for unit, size in multiples.items() if size <= max(map(abs, own))]
    unit = fitting[-1] if fitting else kind.units[0]
    return unit, lambda own: own / multiples.get(unit, 1)


def _plain(value: Any) -> str:
    if isinstance(value, Mapping):
        parts = (shown_key(key, [own]) for key, own in flattened(value).items())
        return ", ".join(f"{one.name} {one.texts[0]} {one.unit}".strip() for one in parts) or "{}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value)) or "empty"
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    return tidy(value) if _is_number(value) else str(value)


def _text(amounts: tuple[float, ...], key: str, digits: int) -> str:
    texts = [tidy(one, 15 if float(one).is_integer() else digits) for one in amounts]
    if len(amounts) != 2 or _NO_RANGE.search(key) or amounts[0] > amounts[1]:
        return ", ".join(texts)
    return (" to " if amounts[0] < 0 else "\N{EN DASH}").join(dict.fromkeys(texts))


def shown_key(key: str, values: Sequence[Any], label: str | None = None) -> ShownKey:
    """A `label` that ends in a unit, as `Bandwidth (MHz)` does, gets its values in that unit."""
    numbers = [_numbers(value, key) for value in values]
    parts = _LABEL_WITH_UNIT.fullmatch(label or "")
    own = [one for each in numbers for one in each or ()]
    unit, convert = _unit(key, values, own, parts[2] if parts else "")
    amounts = [each and tuple(map(convert, each)) for each in numbers]
    for digits in (4, 8, 15):
        texts = [
            _text(each, key, digits) if each else _plain(value)
            for each, value in zip(amounts, values, strict=True)
        ]
        if len(set(texts)) >= len(set(amounts)):
            break
    name = parts[1] if parts and parts[2] == unit else label or name_of(key)
    return ShownKey(name, unit, texts, amounts)
