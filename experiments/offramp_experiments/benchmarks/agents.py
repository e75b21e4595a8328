"""Decisions a second for each scenario's agents, on one simulation and on a batch.

Each rate includes the simulation, and its ratio is to the tasks a second of stock sample_app5.
`headline` has three-tier's greedy and candidate-ppo.
"""

from collections.abc import Iterator

from offramp import load_scenario
from offramp.runtime.builds import linked_builds
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._sample_app5 import stock_rate
from offramp_experiments.benchmarks.vector import time_agent

_AGENTS = {
    "three-tier": ["deadline-greedy", "randomss"],
    "partial": ["grid", "equal-finish", PRETRAINED],
    "combined": ["equal-finish", PRETRAINED],
    "city": ["edge", "greedy"],
    "highway": ["myopic"],
}
_SEARCHING = ("local-search", PRETRAINED)
"""Too slow to time on a batch, from which they gain nothing."""
_SLOTS = 40


def time_named(stock: Timing, host: str, envs: int, name: str, agent: str) -> Timing:
    scenario = load_scenario(name, {"slots": _SLOTS})
    label = f"{host}, {envs} x {name} with {scenario.vehicles} vehicles, {agent}"
    return time_agent(label, AgentSpec(agent).make(scenario), scenario, host, envs, stock)


def run() -> Iterator[Timing]:
    yield (stock := stock_rate())
    with Jvm.lease(find_host("builtin")):
        for name, agents in _AGENTS.items():
            yield from [
                time_named(stock, "builtin", envs, name, one) for one in agents for envs in (1, 100)
            ]
        yield from [time_named(stock, "builtin", 1, "highway", one) for one in _SEARCHING]
    if not linked_builds():
        yield Timing("edgecloudsim", note="no build is linked")
        return
    with Jvm.lease(find_host("edgecloudsim")):
        yield from [
            time_named(stock, "edgecloudsim", 4, name, one[0]) for name, one in _AGENTS.items()
        ]
