"""A task's processor time in Python and the JVM together, with an agent in the loop."""

import time
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np
import psutil

from offramp import Scenario, VectorEnv
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._clock import memory_mb, processor_s, when_warm

_LEAST_S = 0.4
_LONGEST_WARM_UP_S = 10


def task_cost(
    name: str,
    baseline: Timing | None,
    scenario: Scenario,
    agent: str,
    host: str = "builtin",
    most_s: float = inf,
    **interface: Any,
) -> Timing:
    """On one simulation and one thread, as in a study's cell.

    It is over whole episodes and their resets, unless the first takes longer than `most_s`.
    `interface` changes the agent's own.
    """
    player = AgentSpec(agent).make(scenario)
    with VectorEnv(scenario, replace(player.interface, **interface), 1, host, threads=1) as env:
        java = psutil.Process(env.batch.jvm.process.pid)

        def cost_s(least_s: float, longest_s: float) -> float:
            obs, info = env.reset(seed=0)
            tasks, began_s, spent_s = 0, time.perf_counter(), processor_s(java)
            while True:
                tasks += int(np.count_nonzero(info["active"]))
                obs, _, _, truncated, info = env.step(player.act(obs, info))
                if time.perf_counter() - began_s >= (least_s if truncated[0, 0] else longest_s):
                    return (processor_s(java) - spent_s) / tasks

        cost_s(0, 0)  # Loads the compiled loops.
        # Compiling would burden the first and smallest case most, which the others are set against.
        spells = 1 if baseline else 2
        seconds = when_warm(
            lambda: cost_s(_LEAST_S, most_s), env.batch.jvm, spells, _LONGEST_WARM_UP_S
        )
        return Timing(name, None, baseline, memory_mb(env.batch.jvm), seconds=seconds)
