"""Each public module here has `run() -> Iterable[Timing]`, and measures its own baseline."""

import json
import pkgutil
import platform
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path

import pandas as pd
from rich.console import Console

from offramp.errors import look_up
from offramp.runtime.cores import usable_cores
from offramp_experiments.execution.terminal import print_table


@dataclass(frozen=True)
class Timing:
    name: str
    per_s: float | None = None
    """Tasks or decisions a second; None if it was skipped."""
    baseline: "Timing | None" = None
    memory_mb: float | None = None
    note: str = ""
    seconds: float | None = None
    """In place of `per_s`, for a wait. Its ratio is of times, so lower is better."""

    @property
    def ratio(self) -> float | None:
        if self.per_s and self.baseline and self.baseline.per_s:
            return self.per_s / self.baseline.per_s
        if self.seconds and self.baseline and self.baseline.seconds:
            return self.seconds / self.baseline.seconds
        return None


def _measured(timing: Timing) -> str:
    if timing.seconds:
        return f"{timing.seconds:.3f} s"
    return f"{timing.per_s:,.0f}/s" if timing.per_s else "skipped"


def _row(timing: Timing) -> dict[str, str]:
    return {
        "What": timing.name,
        "Against": timing.baseline.name if timing.baseline and timing.ratio else "",
        "Note": timing.note,
        "Measured": _measured(timing),
        "Ratio": f"{timing.ratio:.2f}" if timing.ratio else "",
        "Memory (MB)": f"{timing.memory_mb:.0f}" if timing.memory_mb else "",
    }


def run_benchmarks(console: Console, names: list[str], json_file: Path | None) -> None:
    known = {one.name: one.name for one in pkgutil.iter_modules(__path__) if one.name[0] != "_"}
    machine = f"{platform.machine()}, {usable_cores()} cores"
    figures = []
    for name in [look_up("benchmark", name, known) for name in names or known]:
        console.print(f"Timing {name} on {machine}")
        timings = list(import_module(f"{__name__}.{name}").run())
        print_table(console, pd.DataFrame(map(_row, timings)), name, labels=3)
        figures += [{"benchmark": name, **asdict(one), "ratio": one.ratio} for one in timings]
    if json_file:
        json_file.write_text(json.dumps({"machine": machine, "timings": figures}, indent=1))
