"""The cost of a decision on a road ten times the size.

Rates are per second of processor time. Each case runs in a process of its own, and its memory is
the most seen in Python and the JVM together.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import psutil

from offramp import Interface, Scenario, VectorEnv, load_scenario
from offramp.runtime.builds import linked_builds
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._clock import memory_mb, processor_s
from offramp_experiments.benchmarks._large import BLOCK_M, alone, loop_of, write_trace
from offramp_java.owned import TemporaryFolder

_DECISIONS = {"builtin": 960_000, "edgecloudsim": 640_000}


def _scenario(road: str, size: int, folder: Path) -> Scenario:
    """`size` times 200 task vehicles, 20 RSUs and 50 service vehicles, all equally dense."""
    changes = loop_of(200 * size) | {"service_vehicles": 50 * size}
    if road == "trace":
        blocks, path = {1: (5, 4), 10: (20, 10)}[size], folder / f"city-{size}.csv"
        write_trace(path, 250 * size, blocks)
        places_m = (np.array(list(np.ndindex(blocks))) + 0.5) * BLOCK_M
        sites = [{"x_m": x_m, "y_m": y_m} for x_m, y_m in places_m.tolist()]
        changes["road"] = {"trace": path, "sites": sites, "rsu_radius_m": 450}
    return load_scenario("three-tier", changes)


def _decide(scenario: Scenario, host: str) -> tuple[float, float]:
    """Whole episodes of random tiers, with their observations, SS, rewards and resets."""
    steps = _DECISIONS[host] // scenario.vehicles
    with VectorEnv(scenario, Interface(), 1, host) as env:
        java = psutil.Process(env.batch.jvm.process.pid)
        (_, info), most_mb = env.reset(seed=0), 0.0
        for _ in ("warm up", "measure"):
            started_s, decisions = processor_s(java), 0
            for step in range(steps):
                decisions += int(info["active"].sum())
                *_, info = env.step((info["state"].luck * 3).astype(int))
                if step % scenario.slots == scenario.slots - 2:
                    most_mb = max(most_mb, memory_mb(env.batch.jvm))
        spent_s = processor_s(java) - started_s
        return decisions / spent_s, most_mb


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
                yield (timing := alone(name, timing, _decide, scenario, host))
