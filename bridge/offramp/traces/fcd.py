"""Reads SUMO's floating-car data from XML. Persons and containers are passed over."""

import re
from array import array
from collections import Counter
from pathlib import Path
from xml.parsers import expat

import numpy as np

from offramp.tables.files import FileError, Lines, opened
from offramp.traces.samples import Samples
from offramp.traces.times import clock_s

PERSONS = "persons and containers"
_ROOT = "fcd-export"
_IN_DEGREES = re.compile(r'<fcd-output\.geo value="true"')


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.parser = expat.ParserCreate()
        self.parser.StartDoctypeDeclHandler = self._refuse_doctype
        self.parser.CommentHandler = self._comment
        self.parser.StartElementHandler = self._root
        self._time_s: float | None = None
        self._degrees: bool | None = None
        self._names: dict[str, int] = {}
        self._lines, self._vehicles, self._numbers = array("q"), array("i"), array("d")
        self._persons = 0

    def _error(self, cause: str) -> FileError:
        return FileError(self._path, cause, self.parser.CurrentLineNumber)

    def _refuse_doctype(self, *declaration: object) -> None:
        raise self._error("a DOCTYPE is refused, since entities are never resolved; remove it")

    def _comment(self, text: str) -> None:
        """SUMO lists its options in one."""
        if _IN_DEGREES.search(text):
            self._degrees = True

    def _root(self, name: str, attributes: dict[str, str]) -> None:
        if name != _ROOT:
            raise self._error(f"it holds <{name:.40}>, not the <{_ROOT}> of sumo --fcd-output")
        self.parser.StartElementHandler = self._element

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        try:
            if name == "vehicle":
                if self._time_s is None:
                    raise self._error("a <vehicle> comes before the first <timestep>")
                x, y = self._number(attributes, "x"), self._number(attributes, "y")
                self._numbers.extend((self._time_s, x, y))
                self._vehicles.append(self._names.setdefault(attributes["id"], len(self._names)))
                self._lines.append(self.parser.CurrentLineNumber)
            elif name == "timestep":
                clock = clock_s(attributes["time"])
                self._time_s = self._number(attributes, "time") if clock is None else clock
            elif name in ("person", "container"):
                self._persons += 1
        except KeyError as missing:
            raise self._error(f"<{name}> has no attribute {missing}") from None

    def _number(self, attributes: dict[str, str], key: str) -> float:
        try:
            return float(attributes[key])
        except ValueError:
            raise self._error(f"{key} is {attributes[key]!r:.40}, which is not a number") from None

    def samples(self) -> Samples:
        time_s, x, y = np.asarray(self._numbers).reshape(-1, 3).T
        return Samples(
            list(self._names),
            np.asarray(self._vehicles),
            time_s,
            x,
            y,
            Lines([self._path], np.asarray(self._lines)),
            "sumo",
            {"Format": "SUMO floating-car data, XML", "Times": "seconds"},
            Counter({PERSONS: self._persons}),
            self._degrees,
        )


def read_fcd(path: Path) -> Samples:
    reader = _Reader(path)
    with opened(path) as file:
        try:
            reader.parser.ParseFile(file)
        except expat.ExpatError as error:
            cause = f"the XML is damaged or cut short ({expat.ErrorString(error.code)})"
            raise FileError(path, cause, error.lineno) from None
        except FileError:
            raise
        except (LookupError, ValueError) as error:
            cause = f"its encoding cannot be read ({error}); save it as UTF-8"
            raise FileError(path, cause, 1) from None
    return reader.samples()
