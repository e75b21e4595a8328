"""Runs an agent on numbered episodes and counts what became of every task."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil

import numpy as np
import pandas as pd

from offramp import Outcomes, Scenario, State, Status, Tier, VectorEnv
from offramp.rewards import utility
from offramp.runtime.batch import MAX_VMS, vms_of
from offramp.runtime.hosts import Host
from offramp.state import Array
from offramp_agents.protocol import Agent
from offramp_experiments.execution.road import RoadWatcher

CAUSES = [status.name.lower() for status in Status if status != Status.COMPLETED]
TIERS = [tier.name.lower() for tier in Tier]
_DEADLINE_SLACK_S = 1e-9
"""The model's `Clock.SLACK_S`."""
_TASKS_PER_BATCH = 1_500_000
_ENVS = {"builtin": 128, "edgecloudsim": 4}
"""Each EdgeCloudSim simulation has its own copy of the code, which the JVM must warm up."""


def play(
    agent: Agent,
    scenario: Scenario,
    host: Host,
    seeds: Sequence[int],
    threads: int | None = None,
    watch: Callable[[State], None] = lambda state: None,
) -> Iterator[Outcomes]:
    """Every task of the episodes with these seeds, in batches. `env` is the index in `seeds`.

    `watch` sees each decision's state in the first batch.
    """
    per_task = agent.interface.completed(scenario).pace == "task"
    most = _ENVS[host.name] * (8 if per_task and host.build else 1)
    tasks = max(scenario.vehicles, round(scenario.tasks_per_slot)) * scenario.slots
    most = max(1, min(most, _TASKS_PER_BATCH // tasks, MAX_VMS[host.name] // vms_of(scenario)))
    envs = ceil(len(seeds) / ceil(len(seeds) / most))
    with VectorEnv(scenario, agent.interface, envs, host, autoreset=False, threads=threads) as env:
        for first in range(0, len(seeds), envs):
            wanted = seeds[first : first + envs]
            obs, info = env.reset(seed=np.resize(wanted, envs))
            steps = []
            while not info["state"].over.all():
                if first == 0:
                    watch(info["state"])
                obs, _, _, _, info = env.step(agent.act(obs, info))
                steps.append(info["outcomes"])
            ended = Outcomes.joined(steps)
            order = np.lexsort((ended.task, ended.env))
            order = order[ended.env[order] < len(wanted)]
            arrays = ended.among(order).arrays
            yield Outcomes(arrays | {"env": arrays["env"] + first})


def is_late(service_s: Array, deadline_s: Array) -> Array:
    """Whether each service time missed its deadline, as the model's QoE judges it."""
    return service_s > deadline_s + _DEADLINE_SLACK_S


def episode_table(ended: Outcomes, scenario: Scenario, episodes: int) -> pd.DataFrame:
    """Counts and means for episodes 0 to `episodes`. A mean over no tasks is NaN."""
    completed = ended.status == Status.COMPLETED
    service_s = ended.finished_s - ended.created_s
    late = completed & is_late(service_s, ended.deadline_s)
    every = slice(None)

    def count(among: Array | slice) -> Array:
        return np.bincount(ended.env[among], minlength=episodes)

    def mean(values: Array, among: Array | slice = every) -> Array:
        with np.errstate(invalid="ignore"):
            return np.bincount(ended.env[among], values[among], episodes) / count(among)

    table = {
        "tasks": count(every),
        "completed": count(completed),
        "failed": count(~completed),
        "late": count(late),
        "failure_rate": mean(~completed),
        "late_rate": mean(late),
        "qoe": mean(ended.qoe),
        "service_time_s": mean(service_s, completed),
        "energy_j": mean(ended.energy_j),
    }
    weights = scenario.utility
    table["utility"] = (
        utility(table["qoe"], table["energy_j"], weights) if weights else table["qoe"]
    )
    for cause in CAUSES:
        table[f"failed_{cause}"] = count(ended.status == Status[cause.upper()])
    for index, tier in enumerate(TIERS):
        table[f"share_{tier}"] = mean(ended.tier_share[:, index], completed)
    for index, application in enumerate(scenario.applications if weights else ()):
        table[f"app_tasks_{application}"] = count(ended.application == index)
        table[f"app_qoe_{application}"] = mean(ended.qoe, ended.application == index)
    return pd.DataFrame(table)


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


def evaluate(
    agent: Agent,
    scenario: Scenario,
    host: Host,
    seeds: Sequence[int],
    threads: int | None = None,
    keep_tasks: bool = False,
) -> dict[str, pd.DataFrame]:
    """The tables `episodes`, `road` and, if asked for, `tasks`."""
    road = RoadWatcher()
    episodes, tasks = [], []
    for ended in play(agent, scenario, host, seeds, threads, road.watch):
        table = episode_table(ended, scenario, len(seeds))
        episodes.append(table[table["tasks"] > 0])
        if keep_tasks:
            tasks.append(task_table(ended, scenario))
    table = pd.concat(episodes).reindex(range(len(seeds)))
    counts = [name for name in table.columns if episodes[0][name].dtype.kind == "i"]
    table[counts] = table[counts].fillna(0).astype(int)
    table.insert(0, "episode_seed", list(seeds))
    tables = {"episodes": table.reset_index(names="episode"), "road": road.table()}
    return tables | ({"tasks": pd.concat(tasks)} if keep_tasks else {})
