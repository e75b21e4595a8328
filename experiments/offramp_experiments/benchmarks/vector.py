"""Decisions a second through the vector environment, with MAPPO's actors and SS in the loop."""

from collections.abc import Iterator

import numpy as np
import torch

from offramp import Scenario, VectorEnv, load_scenario
from offramp.runtime.builds import linked_builds
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.training import Training
from offramp_agents.mappo import Mappo, MappoConfig
from offramp_agents.protocol import Agent
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._clock import Watching, memory_mb, warm_rate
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
_TRAINING_EPISODES = 640


def time_agent(
    name: str, agent: Agent, scenario: Scenario, host: str, envs: int, stock: Timing
) -> Timing:
    """Over whole episodes, their resets included."""
    with VectorEnv(scenario, agent.interface, envs, host) as env:
        (obs, info), watching = env.reset(seed=0), Watching(env.batch.doorbell)

        def episode() -> int:
            nonlocal obs, info
            tasks, ended = 0, False
            while not ended:
                tasks += int(np.count_nonzero(info["active"]))
                obs, _, _, truncated, info = env.step(agent.act(obs, info))
                ended = truncated[0, 0]
            watching.look()
            return tasks

        jvm = env.batch.jvm
        per_s = warm_rate(episode, jvm)
        return Timing(name, per_s, stock, memory_mb(jvm), str(watching) if envs == 1 else "")


def _timed(stock: Timing, host: str, envs: int, vehicles: int, selector: str) -> Timing:
    scenario = load_scenario("three-tier", {"vehicles": vehicles})
    agent = Mappo(scenario, MappoConfig(selector=selector, sample=True))
    agent.prepare(np.zeros((1, vehicles, 13), np.float32), 3, torch.Generator().manual_seed(0))
    name = f"{host}, {envs} x {vehicles} vehicles, {selector}"
    return time_agent(name, agent, scenario, host, envs, stock)


def time_trained(stock: Timing) -> Timing:
    """The other rows draw among the tiers about evenly; this one acts as a study's agent does."""
    scenario = load_scenario("three-tier", {"vehicles": 20})
    agent = Mappo(scenario, MappoConfig(selector="ss-live", episodes=_TRAINING_EPISODES))
    agent.train(Training(scenario))
    name = "builtin, 1 x 20 vehicles, ss-live, trained"
    return time_agent(name, agent, scenario, "builtin", 1, stock)


def run() -> Iterator[Timing]:
    yield (stock := stock_rate())
    for host, cases in _CASES.items():
        if host == "edgecloudsim" and not linked_builds():
            yield Timing(host, note="no build is linked")
            continue
        with Jvm.lease(find_host(host)):
            yield from [_timed(stock, host, *case) for case in cases]
