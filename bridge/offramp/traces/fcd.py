"""Reads SUMO's floating-car data. Persons and containers are passed over."""

from typing import BinaryIO
from xml.parsers import expat

from offramp.traces.samples import Samples, TraceError

_ROOT = "fcd-export"


class _Reader:
    def __init__(self) -> None:
        self.samples = Samples()
        self.parser = expat.ParserCreate()
        self.parser.StartDoctypeDeclHandler = self._refuse_doctype
        self.parser.StartElementHandler = self._root
        self._time_s: float | None = None

    def _error(self, cause: str) -> TraceError:
        return TraceError(cause, self.parser.CurrentLineNumber)

    def _refuse_doctype(self, *declaration: object) -> None:
        raise self._error("a DOCTYPE is refused, since entities are never resolved; remove it")

    def _root(self, name: str, attributes: dict[str, str]) -> None:
        if name != _ROOT:
            raise self._error(f"it holds <{name:.40}>, not the <{_ROOT}> of sumo --fcd-output")
        self.parser.StartElementHandler = self._element

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        try:
            if name == "vehicle":
                if self._time_s is None:
                    raise self._error("a <vehicle> comes before the first <timestep>")
                x_m, y_m = self._number(attributes, "x"), self._number(attributes, "y")
                line = self.parser.CurrentLineNumber
                self.samples.add(line, attributes["id"], self._time_s, x_m, y_m)
            elif name == "timestep":
                self._time_s = self._number(attributes, "time")
        except KeyError as missing:
            raise self._error(f"<{name}> has no attribute {missing}") from None

    def _number(self, attributes: dict[str, str], key: str) -> float:
        try:
            return float(attributes[key])
        except ValueError:
            unit = "seconds" if key == "time" else "metres"
            raise self._error(f"{key} is {attributes[key]!r:.40}, not a number of {unit}") from None


def read_fcd(file: BinaryIO) -> Samples:
    reader = _Reader()
    try:
        reader.parser.ParseFile(file)
    except expat.ExpatError as error:
        cause = f"the XML is damaged or cut short ({expat.ErrorString(error.code)})"
        raise TraceError(cause, error.lineno) from None
    except TraceError:
        raise
    except (LookupError, ValueError) as error:
        raise TraceError(f"its encoding cannot be read ({error}); save it as UTF-8", 1) from None
    return reader.samples
