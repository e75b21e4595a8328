"""Runs an agent on numbered episodes and counts what became of every task."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
import pandas as pd

from offramp import Outcomes, Scenario, Status, Tier, VectorEnv
from offramp.hosts import Host
from offramp.layout import Array
from offramp_agents.protocol import Agent

CAUSES = [status.name.lower() for status in Status if status != Status.COMPLETED]
TIERS = [tier.name.lower() for tier in Tier]
_TASKS_PER_BATCH = 1_500_000
_ENVS = {"builtin": 128, "edgecloudsim": 4}
"""Each EdgeCloudSim simulation has its own copy of the code, which the JVM must warm up."""


def play(
    agent: Agent, scenario: Scenario, host: Host, seeds: Sequence[int], threads: int | None = None
) -> Iterator[Outcomes]:
    """Every task of the episodes with these seeds, in batches. `env` is the index in `seeds`."""
    per_task = agent.interface.completed(scenario).pace == "task"
    most = _ENVS[host.name] * (8 if per_task and host.build else 1)
    most = max(1, min(most, _TASKS_PER_BATCH // (scenario.vehicles * scenario.slots)))
    envs = ceil(len(seeds) / ceil(len(seeds) / most))
    with VectorEnv(scenario, agent.interface, envs, host, autoreset=False, threads=threads) as env:
        for first in range(0, len(seeds), envs):
            wanted = seeds[first : first + envs]
            obs, info = env.reset(seed=np.resize(wanted, envs))
            steps = []
            while not info["state"].over.all():
                obs, _, _, _, info = env.step(agent.act(obs, info))
                steps.append(info["outcomes"])
            ended = Outcomes.joined(steps)
            order = np.lexsort((ended.task, ended.env))
            order = order[ended.env[order] < len(wanted)]
            arrays = {name: array[order] for name, array in ended.arrays.items()}
            yield Outcomes(arrays | {"env": arrays["env"] + first})


def episode_table(ended: Outcomes, scenario: Scenario, episodes: int) -> pd.DataFrame:
    """Sums for each episode, from which `measures` makes means."""
    completed = ended.status == Status.COMPLETED

    def total(values: Array, among: Array | slice = slice(None)) -> Array:
        return np.bincount(ended.env[among], values[among], episodes)

    def count(among: Array) -> Array:
        return np.bincount(ended.env[among], minlength=episodes)

    sums = {
        "tasks": np.bincount(ended.env, minlength=episodes),
        "completed": count(completed),
        "service_time_s": total(ended.finished_s - ended.created_s, completed),
        "qoe": total(ended.qoe),
        "energy_j": total(ended.energy_j),
    }
    for cause in CAUSES:
        sums[f"failed_{cause}"] = count(ended.status == Status[cause.upper()])
    for index, tier in enumerate(TIERS):
        sums[f"share_{tier}"] = total(ended.tier_share[:, index], completed)
    for index, application in enumerate(scenario.applications):
        sums[f"tasks_{application}"] = count(ended.application == index)
        sums[f"qoe_{application}"] = total(ended.qoe, ended.application == index)
    return pd.DataFrame(sums)


def task_table(ended: Outcomes, scenario: Scenario) -> pd.DataFrame:
    statuses = pd.Index([status.name.lower() for status in Status])
    applications = pd.Index(list(scenario.applications))
    return pd.DataFrame(
        {
            "episode": ended.env,
            "task": ended.task,
            "vehicle": ended.vehicle,
            "application": applications[ended.application],
            "created_s": ended.created_s,
            "finished_s": ended.finished_s,
            "deadline_s": ended.deadline_s,
            "status": statuses[ended.status],
            "server": ended.server,
            "qoe": ended.qoe,
            "energy_j": ended.energy_j,
            **{f"share_{tier}": ended.tier_share[:, index] for index, tier in enumerate(TIERS)},
        }
    )
