"""Decisions a second through the vector environment, with a torch network and SS in the loop."""

from collections.abc import Iterator

import torch

from offramp import Scenario, VectorEnv, load_scenario
from offramp.runtime.builds import linked_builds
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.mappo import Mappo, MappoConfig
from offramp_agents.protocol import Agent
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._clock import memory_mb, warm_rate
from offramp_experiments.benchmarks._sample_app5 import stock_rate

_CASES = {
    "builtin": [
        (256, 20, "ss"),
        (256, 20, "ss-live"),
        (64, 20, "ss"),
        (1, 20, "ss"),
        (48, 70, "ss"),
    ],
    "edgecloudsim": [(16, 20, "ss"), (6, 55, "ss")],
}


def time_agent(
    name: str, agent: Agent, scenario: Scenario, host: str, envs: int, stock: Timing
) -> Timing:
    """Over whole episodes, their resets included."""
    with VectorEnv(scenario, agent.interface, envs, host) as env:
        obs, info = env.reset(seed=0)
        if isinstance(agent, Mappo):
            agent.prepare(obs, info["action_mask"].shape[2], torch.Generator().manual_seed(0))

        def episode() -> int:
            nonlocal obs, info
            tasks, ended = 0, False
            while not ended:
                tasks += int(info["active"].sum())
                obs, _, _, truncated, info = env.step(agent.act(obs, info))
                ended = truncated[0, 0]
            return tasks

        jvm = env.batch.jvm
        return Timing(name, warm_rate(episode, jvm), stock, memory_mb(jvm))


def _timed(stock: Timing, host: str, envs: int, vehicles: int, selector: str) -> Timing:
    scenario = load_scenario("three-tier", {"vehicles": vehicles})
    agent = Mappo(scenario, MappoConfig(selector=selector, sample=True))
    name = f"{host}, {envs} x {vehicles} vehicles, {selector}"
    return time_agent(name, agent, scenario, host, envs, stock)


def run() -> Iterator[Timing]:
    yield (stock := stock_rate())
    for host, cases in _CASES.items():
        if host == "edgecloudsim" and not linked_builds():
            yield Timing(host, note="no build is linked")
            continue
        with Jvm.lease(find_host(host)):
            yield from [_timed(stock, host, *case) for case in cases]
