"""Decisions a second through the vector environment, with a torch network and SS in the loop."""

import time
from collections.abc import Iterator

import psutil
import torch

from offramp import VectorEnv, load_scenario
from offramp.builds import linked_builds
from offramp.hosts import find_host
from offramp.jvm import Jvm
from offramp_agents.mappo import Mappo, MappoConfig
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._sample_app5 import stock_rate

_SECONDS = 3
_CASES = {
    "builtin": [
        (256, 20, "ss"),
        (256, 20, "ss-live"),
        (64, 20, "ss"),
        (1, 20, "ss"),
        (48, 70, "ss"),
    ],
    "edgecloudsim": [(16, 20, "ss")],
}


def _rate(host: str, envs: int, vehicles: int, selector: str, stock: Timing) -> Timing:
    scenario = load_scenario("three-tier", {"vehicles": vehicles})
    agent = Mappo(scenario, MappoConfig(selector=selector, sample=True))
    with VectorEnv(scenario, agent.interface, envs, host) as env:
        obs, info = env.reset(seed=0)
        agent.prepare(obs, 3, torch.Generator().manual_seed(0))
        for _ in ("warm up", "measure"):
            started, steps = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - started) < _SECONDS or steps % scenario.slots:
                obs, _, _, _, info = env.step(agent.act(obs, info))
                steps += 1
        processes = psutil.Process(), psutil.Process(env.batch.jvm.process.pid)
        memory_mb = sum(process.memory_info().rss for process in processes) / 1e6
    name = f"{host}, {envs} x {vehicles} vehicles, {selector}"
    return Timing(name, steps * envs * vehicles / elapsed, stock, memory_mb)


def run() -> Iterator[Timing]:
    stock = stock_rate()
    yield stock
    for host, cases in _CASES.items():
        if host == "edgecloudsim" and not linked_builds():
            yield Timing(host, note="no build is linked")
            continue
        with Jvm.lease(find_host(host)):
            yield from [_rate(host, *case, stock) for case in cases]
