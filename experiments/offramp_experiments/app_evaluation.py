"""Runs an agent on episodes of an attached application, and counts as `SimLogger` does."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from offramp import SimulatorError, Tier
from offramp.attach import AppBatch, AppEnv, Application, AppOutcomes, AppStatus
from offramp_agents.app_agents import OwnPolicy
from offramp_experiments.evaluation import TIERS

_MOST_ENVS = 8
_VEHICLE_MINUTES_PER_BATCH = 350_000
"""An application makes all its tasks at the start, and keeps them in memory."""
_STEPS_PER_JOIN = 4096


def _checked(ended: AppOutcomes, batch: AppBatch, env: int) -> pd.DataFrame:
    """One simulation's counted tasks."""
    tasks = pd.DataFrame(ended.arrays)[ended.counted & (ended.env == env)]
    logged = batch.logged_totals(env)
    if len(tasks) != logged["completedTask"] + logged["failedTask"] or tasks.empty:
        raise SimulatorError(
            f"The application ended {len(tasks):,} tasks after its warm-up, and SimLogger counts "
            f"{logged['completedTask'] + logged['failedTask']:,.0f}. Both must be equal and above "
            "0: does it run long enough, log its tasks, and reach its stop event?"
        )
    return tasks.sort_values("task")


def _in_jvm(application: Application, seeds: Sequence[int], **who: Any) -> Iterator[pd.DataFrame]:
    with AppBatch(application, **who) as batch:
        for seed in seeds:
            batch.start([seed])
            steps = []
            while not batch.over:
                steps.append(batch.step())
            yield _checked(AppOutcomes.joined(steps), batch, 0)


def _in_python(
    agent: Any, application: Application, seeds: Sequence[int]
) -> Iterator[pd.DataFrame]:
    size = (application.vehicles or 1) * (application.minutes or 1)
    most = int(np.clip(_VEHICLE_MINUTES_PER_BATCH / size, 1, _MOST_ENVS))
    for wanted in np.array_split(np.array(seeds), -(-len(seeds) // most)):
        with AppEnv(application, len(wanted)) as env:
            obs, info = env.reset(seed=wanted.tolist())
            joined, steps = [], [info["outcomes"]]
            while info["active"].any():
                if len(steps) == _STEPS_PER_JOIN:
                    joined.append(AppOutcomes.joined(steps))
                    steps = []
                obs, _, _, _, info = env.step(agent.act(obs, info))
                steps.append(info["outcomes"])
            ended = AppOutcomes.joined(joined + steps)
            yield from (_checked(ended, env.batch, index) for index in range(len(wanted)))


def play(agent: Any, application: Application, seeds: Sequence[int]) -> Iterator[pd.DataFrame]:
    """The counted tasks of each episode. An agent with `layers()` is evaluated in the JVM."""
    if isinstance(agent, OwnPolicy):
        return _in_jvm(application, seeds, policy=agent.policy)
    if hasattr(agent, "layers"):
        drawn = getattr(agent, "drawn", False)
        return _in_jvm(application, seeds, network=agent.layers(), drawn=drawn)
    return _in_python(agent, application, seeds)


def episode_row(tasks: pd.DataFrame, application: Application) -> dict[str, float]:
    completed = tasks[tasks["status"] == AppStatus.COMPLETED]
    row = {
        "tasks": len(tasks),
        "completed": len(completed),
        "failed": len(tasks) - len(completed),
        "failure_rate": 1 - len(completed) / len(tasks),
        "qoe": tasks["qoe"].mean(),
        "service_time_s": completed["service_s"].mean(),
        "energy_j": np.nan,
        "utility": np.nan,
    }
    for cause in (AppStatus.NO_LINK, AppStatus.VM_FULL, AppStatus.HANDOVER):
        row[f"failed_{cause.name.lower()}"] = (tasks["status"] == cause).sum()
    row["failed_in_warm_up"] = (tasks["created_s"] < 60 * (application.warm_up_minutes or 0)).sum()
    for tier in Tier:
        row[f"share_{TIERS[tier]}"] = (completed["tier"] == tier).mean()
    for index, kind in enumerate(application.kinds() if application.qoe else ()):
        qoe = tasks["qoe"][tasks["application"] == index]
        row |= {f"app_tasks_{kind}": len(qoe), f"app_qoe_{kind}": qoe.mean()}
    return row


def _task_table(tasks: pd.DataFrame, application: Application, episode: int) -> pd.DataFrame:
    """With the columns of a scenario's tasks. `server` holds the index of the target."""
    return pd.DataFrame(
        {
            "episode": np.int32(episode),
            **{name: tasks[name] for name in ("task", "vehicle")},
            "application": tasks["application"].map(dict(enumerate(application.kinds()))),
            **{name: tasks[name] for name in ("created_s", "finished_s", "deadline_s")},
            "status": tasks["status"].map({one.value: one.name.lower() for one in AppStatus}),
            "server": tasks["target"],
            "qoe": tasks["qoe"],
            "energy_j": np.nan,
            **{f"share_{TIERS[one]}": (tasks["tier"] == one).astype("float32") for one in Tier},
        }
    )


def evaluate(
    agent: Any, application: Application, seeds: Sequence[int], keep_tasks: bool = False
) -> dict[str, pd.DataFrame]:
    """The table `episodes` and, if asked for, `tasks`."""
    rows, kept = [], []
    for episode, tasks in enumerate(play(agent, application, seeds)):
        rows.append(
            {"episode": episode, "episode_seed": seeds[episode]} | episode_row(tasks, application)
        )
        if keep_tasks:
            kept.append(_task_table(tasks, application, episode))
    return {"episodes": pd.DataFrame(rows)} | ({"tasks": pd.concat(kept)} if keep_tasks else {})
