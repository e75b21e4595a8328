"""Plays an application's episodes, and checks them against its `SimLogger`."""

from collections.abc import Iterator, Sequence

import numpy as np

from offramp.attach.application import Application
from offramp.attach.batch import AppBatch
from offramp.attach.deciders import Decider, decider_of
from offramp.attach.env import AppEnv
from offramp.attach.layout import AppOutcomes, AppRecords
from offramp.episodes import batch_size, play_batches
from offramp.errors import SimulatorError
from offramp.ordering import in_order
from offramp.problem import Player, Watcher

_MOST_ENVS = 8
_VEHICLE_MINUTES_PER_BATCH = 350_000
"""An application makes all its tasks at the start, and keeps them in memory."""
_REPEAT_MINUTES = 3
"""Of the two short runs that show whether an application repeats."""


def _checked(ended: AppRecords, batch: AppBatch, env: int) -> AppRecords:
    """One simulation's tasks, once those that are `counted` agree with `SimLogger`."""
    totals, counted = batch.logged_totals(env), ended.counted.sum()
    if counted != (logged := totals["completedTask"] + totals["failedTask"]) or not counted:
        raise SimulatorError(
            f"The application ended {counted:,} tasks after its warm-up, and SimLogger counts "
            f"{logged:,.0f}. Both must be equal and above 0: does it run long enough, log its "
            "tasks, and reach its stop event?"
        )
    return ended


def _steps(batch: AppBatch, seed: int) -> Iterator[AppOutcomes]:
    batch.start([seed])
    while not batch.over:
        yield batch.step()


def _in_jvm(
    application: Application, decider: Decider, seeds: Sequence[int]
) -> Iterator[AppRecords]:
    with AppBatch(application, **decider, record=True) as batch:
        for episode, seed in enumerate(seeds):
            [(_, columns)] = in_order(_steps(batch, seed), range(episode, episode + 1))
            yield _checked(AppRecords(columns), batch, 0)


def _in_python(
    application: Application, agent: Player, seeds: Sequence[int], watch: Watcher | None
) -> Iterator[AppRecords]:
    size = (application.vehicles or 1) * (application.minutes or 1)
    most = min(int(_VEHICLE_MINUTES_PER_BATCH / size), _MOST_ENVS)
    with AppEnv(application, batch_size(len(seeds), most), record=True) as env:
        for (index,), columns in play_batches(env, agent, seeds, watch, most_tasks=0):
            yield _checked(AppRecords(columns), env.batch, index)


def play_application(
    application: Application, agent: Player, seeds: Sequence[int], watch: Watcher | None
) -> Iterator[AppRecords]:
    """An episode at a time."""
    if decider := decider_of(agent):
        return _in_jvm(application, decider, seeds)
    return _in_python(application, agent, seeds, watch)


def starts_alike(application: Application, agent: Player, seed: int) -> bool:
    """Whether an episode starts alike twice, with the stock policy or else with random targets."""
    minutes = min(application.minutes or _REPEAT_MINUTES, _REPEAT_MINUTES)
    short = application.model_copy(update={"minutes": minutes, "warm_up_minutes": 0})
    if "policy" not in (decider := decider_of(agent)):
        shape = len(application.targets), len(application.features)
        decider = Decider(network=[(np.zeros(shape), np.zeros(shape[0]))], drawn=True)
    with AppBatch(short, **decider) as batch:
        runs = []
        for _ in range(2):
            batch.start([seed])
            runs.append(batch.step().arrays)
    return all(np.array_equal(runs[0][name], runs[1][name], equal_nan=True) for name in runs[0])
