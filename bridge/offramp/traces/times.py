"""Turns a column of numbers, clock times or dates into seconds."""

import re
import warnings
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from offramp.scenario.road import TIME_UNITS_S
from offramp.state import Array

if TYPE_CHECKING:
    from offramp.tables.table import Table

_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_DATE = re.compile(r"\d[-/.]\d+[-/.]\d|[A-Za-z]{3}.*\d{4}|\d{8}T\d")
_YEAR_FIRST = re.compile(r"\d{4}")
_DAY_S = 86_400
_EPOCH_S = (6e8, 4.2e9)
"""From 1989 to 2103. No other unit puts such a number in these years."""


class Times(NamedTuple):
    seconds: Array
    form: str
    """In words."""
    assumed: bool = False
    """Whether nothing says that the numbers are seconds."""


def clock_s(text: str) -> float | None:
    """Of hours:minutes:seconds, with SUMO's days in front or without. None for other text."""
    if not (found := _CLOCK.fullmatch(text)):
        return None
    days, hours, minutes, seconds = map(float, found.groups("0"))
    return days * _DAY_S + hours * 3600 + minutes * 60 + seconds


def _from_numbers(table: Table, unit: str | None) -> Times:
    numbers = table.numbers("time")
    table.require("time", np.isfinite(numbers), "which is not a time")
    if unit:
        return Times(numbers * TIME_UNITS_S[unit], f"numbers in {unit}")
    for unit in ("s", "ms", "us", "ns"):
        if _EPOCH_S[0] < numbers[0] * TIME_UNITS_S[unit] < _EPOCH_S[1]:
            return Times(numbers * TIME_UNITS_S[unit], f"{unit} since 1970", assumed=unit == "s")
    return Times(numbers, "numbers, taken as seconds", assumed=True)


def _from_clocks(table: Table) -> Times:
    texts, index = table.distinct("time")
    seconds = np.array([clock_s(text.replace(",", ".")) for text in texts], float)
    table.require("time", np.isfinite(seconds)[index], "which is not a clock time like the first")
    late = _DAY_S - 3600 <= seconds.max() < _DAY_S
    if late and "date" not in table.names and np.diff(np.sort(seconds)).max(initial=0) > _DAY_S / 2:
        rule = "and others are just before midnight; add a column of dates"
        table.require("time", seconds[index] >= 3600, rule)
    return Times(seconds[index], "clock times")


def _date_formats(text: str) -> list[str]:
    """Those that can be meant. Dates with dots have the day first, and 01/02/2024 has two."""
    from pandas.tseries.api import guess_datetime_format

    plain, half_days = re.subn(r"(?i) [AP]M$", "", text)
    if _YEAR_FIRST.match(text) and not half_days and not text.endswith("UTC"):
        return ["ISO8601"]
    orders = [False] if _YEAR_FIRST.match(text) else [True] if "." in text[:3] else [False, True]
    with warnings.catch_warnings(action="ignore"):  # It warns where only one order fits.
        formats = sorted(
            {guess_datetime_format(plain, dayfirst=one) or "" for one in orders} - {""}
        )
    return [f"{one.replace('%H', '%I')} %p" if half_days else one for one in formats] or ["ISO8601"]


def _dates_s(table: Table, name: str) -> Array:
    """Seconds from the first row's date."""
    import pandas as pd

    texts, index = table.distinct(name)
    readings = []
    for form in _date_formats(texts[0]):
        dates = pd.to_datetime(texts, format=form, utc=True, errors="coerce")
        readings.append(np.asarray((dates - dates[:1].repeat(len(dates))).total_seconds()))
    best, *others = sorted(readings, key=lambda seconds: np.isnan(seconds).sum())
    example = "write dates as 2008-02-25 13:30:00"
    table.require(name, np.isfinite(best)[index], f"which is not a date like the others; {example}")
    for other in (one for one in others if np.isfinite(one).all()):
        table.require(name, (other == best)[index], f"with the day or the month first; {example}")
    return best[index]


def is_in_numbers(table: Table) -> bool:
    first = table.text("time")[0].as_py()
    return ":" not in first and not _DATE.search(first)


def read_times(table: Table, unit: str | None) -> Times:
    """From `time`, whose first row tells the form. A column `date` goes with clock times."""
    if is_in_numbers(table):
        return _from_numbers(table, unit)
    if _DATE.search(first := table.text("time")[0].as_py()):
        return Times(_dates_s(table, "time"), f"dates, such as {first}")
    if clock_s(first.replace(",", ".")) is None:
        raise table.lines.error(0, f"time is {first!r:.40}; write a clock time as 08:30:00")
    times = _from_clocks(table)
    if "date" in table.names:
        return Times(times.seconds + _dates_s(table, "date"), "dates and clock times")
    return times
