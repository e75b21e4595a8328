"""What the benchmarks of large inputs share: large roads, and a process for each case."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from offramp_experiments.benchmarks import Timing

BLOCK_M = 700
TRACE_S = 100
_FORMS = {
    ".csv": ("time,vehicle,x,y\n", "{0},{1},{2:.2f},{3:.2f}\n"),
    ".gps": ("time,vehicle,lon,lat\n", "2020-01-01 08:{4:02}:{5:02},{1},{2:.6f},{3:.6f}\n"),
    ".xml": ("<fcd-export>\n", '<vehicle id="{1}" x="{2:.2f}" y="{3:.2f}"/>\n'),
}


def loop_of(vehicles: int) -> dict[str, Any]:
    """The changes for a loop that has an RSU and a kilometre for every ten task vehicles."""
    return {"vehicles": vehicles, "road": {"rsus": vehicles // 10, "length_m": 100 * vehicles}}


def write_trace(path: Path, vehicles: int, blocks: tuple[int, int]) -> None:
    """Vehicles that drive to and fro in straight lines, with a sample each second."""
    random, size_m = np.random.default_rng(0), np.multiply(blocks, BLOCK_M)
    start_m = random.uniform(0, size_m, (vehicles, 2))
    speed_mps = random.normal(0, 9, (vehicles, 2))
    (head, row), xml = _FORMS[path.suffix], path.suffix == ".xml"
    with path.open("w", encoding="utf-8") as file:
        file.write(head)
        for time_s in range(TRACE_S):
            places = np.abs((start_m + speed_mps * time_s + size_m) % (2 * size_m) - size_m)
            places = 40 + places / 1e5 if path.suffix == ".gps" else places
            clock = divmod(time_s, 60)
            rows = "".join(
                row.format(time_s, at, *xy, *clock) for at, xy in enumerate(places.tolist())
            )
            file.write(f'<timestep time="{time_s}">\n{rows}</timestep>\n' if xml else rows)
        file.write("</fcd-export>\n" if xml else "")


def alone(
    name: str, smaller: Timing | None, measure: Callable[..., tuple[float, float]], *arguments: Any
) -> Timing:
    """`measure` gives a rate and megabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        per_s, memory_mb = process.submit(measure, *arguments).result()
    return Timing(name, per_s, smaller, memory_mb)
