"""Reads a CSV file with the columns time, vehicle, x and y, in any order and among others."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from typing import BinaryIO, NamedTuple

from offramp.traces.samples import Samples, TraceError

_COLUMNS = {
    "time": ("time", "time_s", "t", "t_s", "timestep", "timestep_time", "timestamp"),
    "vehicle": ("vehicle", "vehicle_id", "vehicleid", "veh", "veh_id", "id"),
    "x": ("x", "x_m", "vehicle_x"),
    "y": ("y", "y_m", "vehicle_y"),
}
_DEGREES = {"lat", "latitude", "lon", "lng", "longitude"}
_USUAL_MARK = {",": ".", ";": ",", "\t": ".", "|": "."}
"""The decimal mark that goes with each delimiter."""
_HEADER_LINES = 20
_MAY_BE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")


class _Header(NamedTuple):
    line: int
    delimiter: str
    width: int
    columns: list[int]


def _names(text: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    return ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]


def _column(names: list[str], key: str, line: int) -> int:
    name = next(name for name in _COLUMNS[key] if name in names)
    if names.count(name) > 1:
        raise TraceError(f"the column {name} is there twice", line)
    return names.index(name)


def _find_header(lines: Iterator[str]) -> _Header:
    """Passes over any titles above it."""
    missing, best = list(_COLUMNS), None
    for line, text in enumerate(islice(lines, _HEADER_LINES), start=1):
        for delimiter in _USUAL_MARK:
            names = _names(text, delimiter)
            absent = [key for key, known in _COLUMNS.items() if not set(known) & set(names)]
            if not absent:
                columns = [_column(names, key, line) for key in _COLUMNS]
                return _Header(line, delimiter, len(names), columns)
            if len(_DEGREES & set(names)) > 1:
                raise TraceError("positions are in degrees; project them to x, y in metres", line)
            if len(absent) < len(missing):
                missing, best = absent, line
    raise TraceError(
        f"no column is named {' or '.join(missing)}; the header needs time, vehicle, x and y, "
        "in seconds and metres",
        best,
    )


class _Numbers:
    """Reads decimal points or decimal commas, whichever the file starts with."""

    def __init__(self) -> None:
        self.mark = ""
        self.doubt: tuple[str, int] | None = None
        """The first number with the mark, while it could part thousands in all of them."""

    def read(self, key: str, text: str, line: int) -> float:
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            unit = "seconds" if key == "time" else "metres"
            raise TraceError(f"{key} is {text!r:.40}, not a plain number of {unit}", line) from None
        if mark := "," if "," in text else "." if "." in text else "":
            if not self.mark:
                self.mark, self.doubt = mark, (text, line)
            if mark != self.mark:
                cause = f"{key} is {text!r:.40}, but earlier numbers have {self.mark!r}"
                raise TraceError(f"{cause}; use one decimal mark and no thousands separator", line)
            if self.doubt and not _MAY_BE_THOUSANDS.fullmatch(text):
                self.doubt = None
        return number


def _read_rows(lines: Iterator[str], header: _Header) -> Samples:
    samples, numbers, pick = Samples(), _Numbers(), itemgetter(*header.columns)
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    try:
        for row in rows:
            line = header.line + rows.line_num
            if len(row) != header.width:
                if "".join(row[header.width :]).strip():
                    cause = f"{len(row)} values stand under {header.width} column names"
                    raise TraceError(cause, line)
                row += [""] * (header.width - len(row))
            time, vehicle, x, y = pick(row)
            if vehicle := " ".join(vehicle.split()):
                time_s = numbers.read("time", time, line)
                x_m, y_m = numbers.read("x", x, line), numbers.read("y", y, line)
                samples.add(line, vehicle, time_s, x_m, y_m)
            elif (x + y).strip():  # SUMO gives a step with no vehicle a row with only its time.
                raise TraceError("the vehicle is missing", line)
    except csv.Error as error:
        raise TraceError(f"{error}; is a quote left open?", header.line + rows.line_num) from None
    if numbers.doubt and numbers.mark != _USUAL_MARK[header.delimiter]:
        text, line = numbers.doubt
        raise TraceError(f"{text!r} may have a thousands separator; save numbers without", line)
    return samples


def read_table(file: BinaryIO) -> Samples:
    with io.TextIOWrapper(file, encoding="utf-8-sig", newline="") as lines:
        try:
            return _read_rows(lines, _find_header(lines))
        except UnicodeDecodeError:
            raise TraceError("it is not UTF-8 text; save it as CSV UTF-8") from None
        except csv.Error as error:
            raise TraceError(f"it has no header row ({error})") from None
