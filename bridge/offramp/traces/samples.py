"""A trace's rows as they are read, in compact arrays."""

from array import array

from offramp.errors import SettingError


class TraceError(SettingError):
    """Whoever opened the file adds its name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f", line {line}: {cause}" if line else f": {cause}")


class Samples:
    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self.lines = array("i")
        self.vehicles = array("i")
        self.numbers = array("d")
        """Time, x and y of one row after another."""

    def add(self, line: int, vehicle: str, time_s: float, x_m: float, y_m: float) -> None:
        self.lines.append(line)
        self.vehicles.append(self.names.setdefault(vehicle, len(self.names)))
        self.numbers.extend((time_s, x_m, y_m))
