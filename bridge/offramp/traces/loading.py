"""Loads a trace, and remembers the last one: a study opens one batch after another on it."""

from pathlib import Path
from typing import TYPE_CHECKING

from offramp.errors import SettingError
from offramp.scenario.patterns import matching
from offramp.tables.files import version_of
from offramp.traces.cleaning import cleaned
from offramp.traces.coverage import require_traffic_near
from offramp.traces.files import read_samples
from offramp.traces.samples import Reading
from offramp.traces.stretches import stretches_of
from offramp.traces.trace import Trace

if TYPE_CHECKING:
    from offramp.scenario.keys import Scenario

_AS_IT_IS = Reading()
_last: dict[object, Trace] = {}


def _files(path: Path) -> list[Path]:
    if not (paths := matching(path)) or not paths[0].is_file():
        advice = f" For the files in that folder, write {path / '*.txt'}." * path.is_dir()
        raise SettingError(f"road.trace: there is no file {path}.{advice}")
    return paths


def load_trace(path: Path, reading: Reading = _AS_IT_IS) -> Trace:
    """From a file, or from those that match a pattern with * or ?."""
    return cleaned(path, read_samples(path, _files(path), reading), reading)


def remembered(path: Path, reading: Reading) -> Trace:
    """`load_trace`, unless these files were the last to be read, and have not changed."""
    version = version_of(_files(path))
    if (trace := _last.get((version, reading))) is None:
        _last.clear()
        trace = load_trace(path, reading)
        for same in (reading, reading._replace(origin=trace.origin)):
            _last[version, same] = trace
    return trace


def trace_of(scenario: Scenario) -> Trace | None:
    """The scenario's trace, if it has one, once it is known to hold such an episode."""
    if (path := scenario.road.trace) is None:
        return None
    trace = remembered(path, Reading.of(scenario.road))
    stretches_of(scenario, trace)
    require_traffic_near(scenario.road.circles(), trace, path)
    return trace
