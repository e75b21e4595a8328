"""Plays an agent through numbered episodes, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from typing import TypeVar

import numpy as np

from offramp.envs.vector import VectorEnv
from offramp.interface import Interface
from offramp.problem import Environment, Player, Watcher
from offramp.records import Records
from offramp.runtime.batch import MAX_VMS, vms_of
from offramp.runtime.hosts import Host, find_host
from offramp.scenario.keys import Scenario
from offramp.state import Array, Ended

Kind = TypeVar("Kind", bound=Ended)
_TASKS_PER_BATCH = 1_500_000
_ENVS = {"builtin": 128, "edgecloudsim": 4}
"""Each EdgeCloudSim simulation has its own copy of the code, which the JVM must warm up."""
_STEPS_PER_JOIN = 4096
"""A step's few outcomes take far more memory by themselves than in a long list."""
_TASKS_PER_JOIN = 65_536
"""While some steps are joined, their tasks are in memory twice."""


def batch_size(episodes: int, most: int) -> int:
    """The fewest simulations that need no more batches than `most` would."""
    return ceil(episodes / ceil(episodes / max(1, most)))


def _in_pieces(steps: Iterable[Ended]) -> Iterator[dict[str, Array]]:
    """The columns of some steps at a time."""
    waiting: list[Ended] = []
    tasks = 0
    for step in steps:
        if len(waiting) == _STEPS_PER_JOIN or tasks >= _TASKS_PER_JOIN:
            yield dict(step.joined(waiting).arrays)
            waiting, tasks = [], 0
        if (count := len(step.task)) or not waiting:
            waiting.append(step)
            tasks += count
    yield dict(waiting[0].joined(waiting).arrays)


def in_order(steps: Iterable[Ended], first: int, episodes: int) -> dict[str, Array]:
    """The tasks of the first `episodes` simulations, numbered from `first`, by episode and task.

    The columns are sorted one after another, so that only one is in memory twice.
    """
    pieces = list(_in_pieces(steps))
    env, task = (np.concatenate([piece[name] for piece in pieces]) for name in ("env", "task"))
    order = np.lexsort((task, env))
    order = order[env[order] < episodes]
    columns = {
        name: np.concatenate([piece.pop(name) for piece in pieces]).take(order, axis=0)
        for name in list(pieces[0])
    }
    columns["env"] += first
    return columns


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
    env: Environment, agent: Player, seeds: Sequence[int], watch: Watcher | None, kind: type[Kind]
) -> Iterator[tuple[range, Kind]]:
    """Each batch's episodes, as indices in `seeds`, and their tasks."""
    for first in range(0, len(seeds), env.num_envs):
        wanted = seeds[first : first + env.num_envs]
        steps = _steps(env, agent, np.resize(wanted, env.num_envs), None if first else watch)
        yield range(first, first + len(wanted)), kind(in_order(steps, first, len(wanted)))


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
        for _, ended in play_batches(env, agent, seeds, watch, Records):
            yield ended


def vehicles_on_road(scenario: Scenario, seeds: Sequence[int], host: Host | None) -> Array:
    """For each episode, the mean number of task vehicles on the road at the start of a slot."""
    with VectorEnv(scenario, Interface(), 1, find_host(host or "builtin"), threads=1) as env:
        return np.array([env.batch.mean_on_road(seed) for seed in seeds])
