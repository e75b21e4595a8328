"""Runs an agent on episodes of an attached application, and counts its tasks."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from offramp import SimulatorError, Tier
from offramp.attach import AppBatch, AppEnv, Application, AppOutcomes, AppStatus
from offramp_agents.specs.app_agents import OwnPolicy
from offramp_experiments.execution.evaluation import TIERS, is_late

_MOST_ENVS = 8
_VEHICLE_MINUTES_PER_BATCH = 350_000
"""An application makes all its tasks at the start, and keeps them in memory."""
_STEPS_PER_JOIN = 4096
_REPEAT_MINUTES = 3
"""Of the two short runs that show whether an application repeats."""


def _checked(ended: AppOutcomes, batch: AppBatch, env: int) -> pd.DataFrame:
    """One simulation's tasks, once those that are `counted` agree with `SimLogger`."""
    tasks = pd.DataFrame(ended.arrays)[ended.env == env]
    logged, counted = batch.logged_totals(env), tasks["counted"].sum()
    if counted != logged["completedTask"] + logged["failedTask"] or not counted:
        raise SimulatorError(
            f"The application ended {counted:,} tasks after its warm-up, and SimLogger counts "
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
    """All tasks of each episode. An agent with `layers()` is evaluated in the JVM."""
    if isinstance(agent, OwnPolicy):
        return _in_jvm(application, seeds, policy=agent.policy)
    if hasattr(agent, "layers"):
        drawn = getattr(agent, "drawn", False)
        return _in_jvm(application, seeds, network=agent.layers(), drawn=drawn)
    return _in_python(agent, application, seeds)


def repeats(agent: Any, application: Application, seed: int) -> bool:
    """Whether the application starts an episode alike twice, with its policy or random targets."""
    minutes = min(application.minutes or _REPEAT_MINUTES, _REPEAT_MINUTES)
    short = application.model_copy(update={"minutes": minutes, "warm_up_minutes": 0})
    shape = len(application.targets), len(application.features)
    who: dict[str, Any] = {"network": [(np.zeros(shape), np.zeros(shape[0]))], "drawn": True}
    if isinstance(agent, OwnPolicy):
        who = {"policy": agent.policy}
    with AppBatch(short, **who) as batch:
        runs = []
        for _ in range(2):
            batch.start([seed])
            runs.append(pd.DataFrame(batch.step().arrays))
    return runs[0].equals(runs[1])


def scored(tasks: pd.DataFrame, application: Application) -> pd.DataFrame:
    """`SimLogger` also counts a task of the warm-up if the first link rejects it."""
    warm_up_s = 60 * (application.warm_up_minutes or 0)
    kept = tasks[tasks["counted"] & (tasks["created_s"] >= warm_up_s)]
    if kept.empty:
        raise SimulatorError("The application ended no task after its warm-up; raise `minutes`.")
    return kept


def _workload(tasks: pd.DataFrame) -> str:
    made = tasks[["created_s", "vehicle", "application"]].to_numpy(float)
    return "sha256:" + hashlib.sha256(made.tobytes()).hexdigest()[:16]


def episode_row(every: pd.DataFrame, application: Application) -> dict[str, Any]:
    tasks, logged = scored(every, application), every[every["counted"]]
    completed = tasks[tasks["status"] == AppStatus.COMPLETED]
    due = completed[completed["deadline_s"] > 0]
    late = is_late(due["service_s"].to_numpy(), due["deadline_s"].to_numpy()).sum()
    late = late if tasks["deadline_s"].any() else np.nan
    row: dict[str, Any] = {
        "tasks": len(tasks),
        "completed": len(completed),
        "failed": len(tasks) - len(completed),
        "failure_rate": 1 - len(completed) / len(tasks),
        "late": late,
        "late_rate": late / len(tasks),
        "qoe": tasks["qoe"].mean(),
        "service_time_s": completed["service_s"].mean(),
        "energy_j": np.nan,
        "utility": np.nan,
    }
    for cause in (AppStatus.NO_LINK, AppStatus.VM_FULL, AppStatus.HANDOVER):
        row[f"failed_{cause.name.lower()}"] = (tasks["status"] == cause).sum()
    row["logged_completed"] = (logged["status"] == AppStatus.COMPLETED).sum()
    row["logged_failed"] = len(logged) - row["logged_completed"]
    row["failed_in_warm_up"] = row["logged_failed"] - row["failed"]
    for tier in Tier:
        row[f"share_{TIERS[tier]}"] = (completed["tier"] == tier).mean()
    for index, kind in enumerate(application.kinds() if application.qoe else ()):
        qoe = tasks["qoe"][tasks["application"] == index]
        row |= {f"app_tasks_{kind}": len(qoe), f"app_qoe_{kind}": qoe.mean()}
    return row | {"workload": _workload(every)}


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
            kept.append(_task_table(scored(tasks, application), application, episode))
    episodes = pd.DataFrame(rows).assign(repeats=int(repeats(agent, application, seeds[0])))
    return {"episodes": episodes} | ({"tasks": pd.concat(kept)} if keep_tasks else {})
