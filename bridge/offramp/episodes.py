"""Plays an agent through numbered episodes, a batch at a time."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from offramp.envs.vector import VectorEnv
from offramp.interface import Interface
from offramp.problem import Environment, Player, Watcher
from offramp.runtime.batch import MAX_VMS, vms_of
from offramp.runtime.hosts import Host, find_host
from offramp.scenario.keys import Scenario
from offramp.state import Array, Ended

_TASKS_PER_BATCH = 1_500_000
_ENVS = {"builtin": 128, "edgecloudsim": 4}
"""Each EdgeCloudSim simulation has its own copy of the code, which the JVM must warm up."""
_STEPS_PER_JOIN = 4096
"""A step's few outcomes take far more memory by themselves than in a long list."""


def batch_size(episodes: int, most: int) -> int:
    """The fewest simulations that need no more batches than `most` would."""
    return ceil(episodes / ceil(episodes / max(1, most)))


def in_order(ended: Ended, first: int, episodes: int) -> Ended:
    """The tasks of the first `episodes` simulations, numbered from `first`, by episode and task."""
    order = np.lexsort((ended.task, ended.env))
    arrays = ended.among(order[ended.env[order] < episodes]).arrays
    return type(ended)(arrays | {"env": arrays["env"] + first})


def play_batches(
    env: Environment, agent: Player, seeds: Sequence[int], watch: Watcher | None
) -> Iterator[tuple[range, Ended]]:
    """Each batch's episodes, as indices in `seeds`, and their tasks."""
    for first in range(0, len(seeds), env.num_envs):
        wanted = seeds[first : first + env.num_envs]
        obs, info = env.reset(seed=np.resize(wanted, env.num_envs))
        joined: list[Ended] = []
        steps: list[Ended] = [info["outcomes"]] if "outcomes" in info else []
        while not info["state"].over.all():
            if len(steps) == _STEPS_PER_JOIN:
                joined.append(steps[0].joined(steps))
                steps = []
            if watch and first == 0:
                watch(info)
            obs, _, _, _, info = env.step(agent.act(obs, info))
            steps.append(info["outcomes"])
        ended = steps[0].joined(joined + steps)
        yield range(first, first + len(wanted)), in_order(ended, first, len(wanted))


def play_scenario(
    scenario: Scenario,
    agent: Player,
    seeds: Sequence[int],
    host: Host | None,
    threads: int | None,
    watch: Watcher | None,
) -> Iterator[Ended]:
    host = find_host(host or "builtin")
    per_task = agent.interface.completed(scenario).pace == "task"
    most = _ENVS[host.name] * (8 if per_task and host.build else 1)
    tasks = max(scenario.vehicles, round(scenario.tasks_per_slot)) * scenario.slots
    most = min(most, _TASKS_PER_BATCH // tasks, MAX_VMS[host.name] // vms_of(scenario))
    envs = batch_size(len(seeds), most)
    with VectorEnv(scenario, agent.interface, envs, host, autoreset=False, threads=threads) as env:
        for _, ended in play_batches(env, agent, seeds, watch):
            yield ended


def vehicles_on_road(scenario: Scenario, seeds: Sequence[int], host: Host | None) -> Array:
    """For each episode, the mean number of task vehicles on the road at the start of a slot."""
    with VectorEnv(scenario, Interface(), 1, find_host(host or "builtin"), threads=1) as env:
        return np.array([env.batch.mean_on_road(seed) for seed in seeds])
