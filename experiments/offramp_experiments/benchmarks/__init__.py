"""Each public module here has `run() -> Iterable[Timing]`, and measures its own baseline."""

import json
import pkgutil
import platform
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path

import pandas as pd
from rich.console import Console

from offramp.errors import SettingError, look_up
from offramp.runtime.cores import usable_cores
from offramp_experiments.execution.terminal import print_table


@dataclass(frozen=True)
class Timing:
    name: str
    per_s: float | None = None
    """Tasks or decisions a second; None if it was skipped."""
    baseline: Timing | None = None
    memory_mb: float | None = None
    note: str = ""
    seconds: float | None = None
    """In place of `per_s`, for a wait or a cost. Its ratio is of times, so lower is better."""

    @property
    def ratio(self) -> float | None:
        if self.per_s and self.baseline and self.baseline.per_s:
            return self.per_s / self.baseline.per_s
        if self.seconds and self.baseline and self.baseline.seconds:
            return self.seconds / self.baseline.seconds
        return None


_baselines: dict[Callable[[], Timing], Timing] = {}


def once_a_round(measure: Callable[[], Timing]) -> Callable[[], Timing]:
    """For a baseline that takes long: the benchmarks of one round share its measurement."""

    def shared() -> Timing:
        if measure not in _baselines:
            _baselines[measure] = measure()
        return _baselines[measure]

    return shared


def _middle(rounds: Sequence[Timing]) -> Timing:
    """The round with the median ratio or, where there is none, the median figure."""
    ranked = sorted(rounds, key=lambda one: one.ratio or one.per_s or one.seconds or 0)
    return ranked[len(ranked) // 2]


def _ratios(rounds: Sequence[Timing]) -> list[float]:
    return [one.ratio for one in rounds if one.ratio]


def _measured(timing: Timing) -> str:
    if timing.seconds:
        seconds = timing.seconds
        return f"{seconds:.3f} s" if seconds >= 0.01 else f"{seconds * 1e6:,.2f} us"
    return f"{timing.per_s:,.0f}/s" if timing.per_s else "skipped"


def _row(rounds: Sequence[Timing]) -> dict[str, str]:
    timing, ratios = _middle(rounds), _ratios(rounds)
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    return {
        "What": timing.name,
        "Against": timing.baseline.name if timing.baseline and timing.ratio else "",
        "Note": timing.note,
        "Measured": _measured(timing),
        "Ratio": f"{timing.ratio:.2f}{spread}" if timing.ratio else "",
        "Memory (MB)": f"{timing.memory_mb:.0f}" if timing.memory_mb else "",
    }


def _figures(name: str, rounds: Sequence[Timing]) -> dict[str, object]:
    timing = _middle(rounds)
    return {"benchmark": name, **asdict(timing), "ratio": timing.ratio, "ratios": _ratios(rounds)}


def run_benchmarks(
    console: Console, names: list[str], json_file: Path | None, rounds: int = 1
) -> None:
    """Each round runs every benchmark against baselines of its own. A row shows its median."""
    if rounds < 1 or rounds % 2 == 0:
        raise SettingError(f"--rounds must be 1, 3, 5 or another odd number, not {rounds}.")
    known = {one.name: one.name for one in pkgutil.iter_modules(__path__) if one.name[0] != "_"}
    runs: dict[str, list[list[Timing]]] = {
        look_up("benchmark", name, known): [] for name in names or known
    }
    machine = f"{platform.machine()}, {usable_cores()} cores"
    figures = []
    for number in range(1, rounds + 1):
        _baselines.clear()
        which = f", round {number} of {rounds}" if rounds > 1 else ""
        for name, timings in runs.items():
            console.print(f"Timing {name} on {machine}{which}")
            timings.append(list(import_module(f"{__name__}.{name}").run()))
            if number == rounds:
                rows = list(zip(*timings, strict=True))
                print_table(console, pd.DataFrame(map(_row, rows)), name, labels=3)
                figures += [_figures(name, row) for row in rows]
    if json_file:
        json_file.write_text(json.dumps({"machine": machine, "timings": figures}, indent=1))
