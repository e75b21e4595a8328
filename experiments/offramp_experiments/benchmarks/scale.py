"""The cost of a decision on a road ten times the size.

Rates are per second of processor time. Each case runs in a process of its own, and its memory is
the most seen in Python and the JVM together.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from offramp import Interface, Scenario, VectorEnv, load_scenario
from offramp.runtime.builds import linked_builds
from offramp_experiments.benchmarks import Timing
from offramp_java.owned import TemporaryFolder

_DECISIONS = {"builtin": 960_000, "edgecloudsim": 640_000}
_BLOCK_M = 700
_TRACE_S = 100


def _write_trace(path: Path, vehicles: int, blocks: tuple[int, int]) -> None:
    """Vehicles that drive to and fro in straight lines, with a sample each second."""
    random, size_m = np.random.default_rng(0), np.multiply(blocks, _BLOCK_M)
    start_m, speed_mps = (
        random.uniform(0, size_m, (vehicles, 2)),
        random.normal(0, 9, (vehicles, 2)),
    )
    xml = path.suffix == ".xml"
    row = '<vehicle id="{1}" x="{2:.2f}" y="{3:.2f}"/>\n' if xml else "{},{},{:.2f},{:.2f}\n"
    with path.open("w", encoding="utf-8") as file:
        file.write("<fcd-export>\n" if xml else "time,vehicle,x,y\n")
        for time_s in range(_TRACE_S):
            places_m = np.abs((start_m + speed_mps * time_s + size_m) % (2 * size_m) - size_m)
            rows = "".join(row.format(time_s, at, *xy) for at, xy in enumerate(places_m.tolist()))
            file.write(f'<timestep time="{time_s}">\n{rows}</timestep>\n' if xml else rows)
        file.write("</fcd-export>\n" if xml else "")


def _scenario(road: str, size: int, folder: Path) -> Scenario:
    """`size` times 200 task vehicles, 20 RSUs and 50 service vehicles, all equally dense."""
    changes: dict[str, Any] = {"vehicles": 200 * size, "service_vehicles": 50 * size}
    if road == "loop":
        changes["road"] = {"rsus": 20 * size, "length_m": 20_000 * size}
    else:
        blocks, path = {1: (5, 4), 10: (20, 10)}[size], folder / f"city-{size}.csv"
        _write_trace(path, 250 * size, blocks)
        places_m = (np.array(list(np.ndindex(blocks))) + 0.5) * _BLOCK_M
        sites = [{"x_m": x_m, "y_m": y_m} for x_m, y_m in places_m.tolist()]
        changes["road"] = {"trace": path, "sites": sites, "rsu_radius_m": 450}
    return load_scenario("three-tier", changes)


def _decide(scenario: Scenario, host: str) -> tuple[float, float]:
    """Whole episodes of random tiers, with their observations, SS, rewards and resets."""
    steps = _DECISIONS[host] // scenario.vehicles
    with VectorEnv(scenario, Interface(), 1, host) as env:
        processes = psutil.Process(), psutil.Process(env.batch.jvm.process.pid)
        (_, info), most_bytes = env.reset(seed=0), 0
        for _ in ("warm up", "measure"):
            started_s, decisions = sum(sum(one.cpu_times()[:2]) for one in processes), 0
            for step in range(steps):
                decisions += int(info["active"].sum())
                *_, info = env.step((info["state"].luck * 3).astype(int))
                if step % scenario.slots == scenario.slots - 2:
                    most_bytes = max(most_bytes, sum(one.memory_info().rss for one in processes))
        spent_s = sum(sum(one.cpu_times()[:2]) for one in processes) - started_s
        return decisions / spent_s, most_bytes / 1e6


def _load(path: Path) -> tuple[float, float]:
    started_s = time.process_time()
    rows = len(load_trace(path).time_s)
    spent_s = time.process_time() - started_s
    tracemalloc.start()  # It slows the load, so that is timed on its own.
    load_trace(path)
    return rows / spent_s, tracemalloc.get_traced_memory()[1] / 1e6


def _alone(
    name: str, smaller: Timing | None, measure: Callable[..., tuple[float, float]], *arguments: Any
) -> Timing:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        per_s, memory_mb = process.submit(measure, *arguments).result()
    return Timing(name, per_s, smaller, memory_mb)


def run() -> Iterator[Timing]:
    with TemporaryFolder("offramp-scale-") as scratch:
        for host, road in product(_DECISIONS, ("loop", "trace")):
            if host == "edgecloudsim" and not linked_builds():
                yield Timing(f"{host}, {road}", note="no build is linked")
                continue
            timing = None
            for size in (1, 10):
                scenario = _scenario(road, size, scratch)
                name = f"{host}, {road}, {scenario.vehicles:,} vehicles"
                yield (timing := _alone(name, timing, _decide, scenario, host))
        for suffix in ("csv", "xml"):
            timing = None
            for rows in (100_000, 1_000_000):
                path = scratch / f"rows.{suffix}"
                _write_trace(path, rows // _TRACE_S, (20, 10))
                yield (timing := _alone(f"load {rows:,} rows of {suffix}", timing, _load, path))
