"""Decisions a second in training, against peers with the same network, batch and updates."""

import time
from collections.abc import Iterator
from typing import Any

from offramp import Scenario, load_scenario
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._clock import memory_mb
from offramp_experiments.benchmarks._peers import official_mappo, sb3_dqn

_MAPPO = "mappo,shared=true,critic_hidden=[64,64],epochs=4,episodes=256"


def _pair(jvm: Jvm, name: str, scenario: Scenario, text: str, peer: Any) -> Iterator[Timing]:
    agent: Any = AgentSpec(text).make(scenario)
    yield (theirs := peer(scenario, agent.config))
    for _ in ("warm up", "measure"):
        training, started = Training(scenario), time.perf_counter()
        agent.train(training)
    tasks = scenario.slots * scenario.vehicles * scenario.task_probability
    per_s = training.curve[-1]["episodes"] * tasks / (time.perf_counter() - started)
    yield Timing(name, per_s, theirs, memory_mb(jvm), "simulation included")


def run() -> Iterator[Timing]:
    partial = load_scenario("partial")
    with Jvm.lease(find_host("builtin")) as jvm:
        for vehicles, envs in ((20, 32), (20, 128), (7, 32)):
            scenario = load_scenario("three-tier", {"vehicles": vehicles})
            name, text = f"mappo, {envs} x {vehicles} vehicles", f"{_MAPPO},envs={envs}"
            yield from _pair(jvm, name, scenario, text, official_mappo)
        yield from _pair(jvm, "ddqn", partial, "ddqn,dueling=false,episodes=256", sb3_dqn)
        alone = "ddqn,dueling=false,episodes=3,envs=1,batch=32"
        yield from _pair(jvm, "ddqn, one simulation, batches of 32", partial, alone, sb3_dqn)
