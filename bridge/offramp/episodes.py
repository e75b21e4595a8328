"""Plays an agent through numbered episodes, a batch at a time."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from offramp.envs.vector import VectorEnv
from offramp.interface import Interface
from offramp.ordering import Columns, in_order
from offramp.problem import Environment, Player, Watcher
from offramp.records import Records
from offramp.runtime.batch import MAX_VMS, vms_of
from offramp.runtime.hosts import Host, find_host
from offramp.scenario.keys import Scenario
from offramp.state import Array, Ended

_TASKS_PER_BATCH = 1_500_000
_TASKS_AT_A_TIME = 150_000
"""A batch is handed on in groups of episodes, so that its tasks are in memory only once."""
_ENVS = {"builtin": 128, "edgecloudsim": 4}
"""Each EdgeCloudSim simulation has its own copy of the code, which the JVM must warm up."""


def batch_size(episodes: int, most: int) -> int:
    """The fewest simulations that need no more batches than `most` would."""
    return ceil(episodes / ceil(episodes / max(1, most)))


def _steps(env: Environment, agent: Player, seeds: Array, watch: Watcher | None) -> Iterator[Ended]:
    """What ends in each step of one batch."""
    obs, info = env.reset(seed=seeds)
    if "outcomes" in info:
        yield info["outcomes"]
    while not info["state"].over.all():
        if watch:
            watch(info)
        obs, _, _, _, info = env.step(agent.act(obs, info))
        yield info["outcomes"]


def play_batches(
    env: Environment, agent: Player, seeds: Sequence[int], watch: Watcher | None, most_tasks: int
) -> Iterator[tuple[range, Columns]]:
    """Groups of the simulations of one batch after another, as `in_order` gives them."""
    for first in range(0, len(seeds), env.num_envs):
        wanted = seeds[first : first + env.num_envs]
        steps = _steps(env, agent, np.resize(wanted, env.num_envs), None if first else watch)
        yield from in_order(steps, range(first, first + len(wanted)), most_tasks)


def play_scenario(
    scenario: Scenario,
    agent: Player,
    seeds: Sequence[int],
    host: Host | None,
    threads: int | None,
    watch: Watcher | None,
) -> Iterator[Records]:
    host = find_host(host or "builtin")
    per_task = agent.interface.completed(scenario).pace == "task"
    most = _ENVS[host.name] * (8 if per_task and host.build else 1)
    tasks = max(scenario.vehicles, round(scenario.tasks_per_slot)) * scenario.slots
    most = min(most, _TASKS_PER_BATCH // tasks, MAX_VMS[host.name] // vms_of(scenario))
    envs = batch_size(len(seeds), most)
    with VectorEnv(
        scenario, agent.interface, envs, host, autoreset=False, record=True, threads=threads
    ) as env:
        for _, columns in play_batches(env, agent, seeds, watch, _TASKS_AT_A_TIME):
            yield Records(columns)


def vehicles_on_road(scenario: Scenario, seeds: Sequence[int], host: Host | None) -> Array:
    """For each episode, the mean number of task vehicles on the road at the start of a slot."""
    with VectorEnv(scenario, Interface(), 1, find_host(host or "builtin"), threads=1) as env:
        return np.array([env.batch.mean_on_road(seed) for seed in seeds])
