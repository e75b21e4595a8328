"""Runs an agent on numbered episodes of any problem, and makes tables of what became of it."""

from collections.abc import Iterable, Sequence

import pandas as pd

from offramp.problem import Problem
from offramp.runtime.hosts import Host
from offramp.tally import Tally
from offramp_agents.protocol import Agent
from offramp_experiments.analysis.measures import computed
from offramp_experiments.execution.road_watcher import RoadWatcher
from offramp_experiments.execution.task_records import task_table


def episode_table(tally: Tally) -> pd.DataFrame:
    """A row for each of the tally's episodes."""
    return pd.DataFrame({**computed(tally), **tally.labels})


def _with_tasks(tally: Tally) -> pd.DataFrame:
    return episode_table(tally)[tally.count() > 0]


def _joined(batches: Iterable[pd.DataFrame], seeds: Sequence[int]) -> pd.DataFrame:
    """An episode that is in no batch had no tasks: it counts 0, and has no means."""
    table = pd.concat(batches)
    counts = [name for name in table.columns if table[name].dtype.kind == "i"]
    table = table.reindex(range(len(seeds)))
    table[counts] = table[counts].fillna(0).astype(int)
    table.insert(0, "episode_seed", list(seeds))
    return table.reset_index(names="episode")


def evaluate(
    agent: Agent,
    problem: Problem,
    seeds: Sequence[int],
    host: Host | None = None,
    threads: int | None = None,
    keep_tasks: bool = False,
) -> dict[str, pd.DataFrame]:
    """The table `episodes`, `road` where the road can be watched and, if asked for, `tasks`."""
    orchestrated = host is not None and host.orchestrator is not None
    # Under an orchestrator many slots pass in one step, so nobody could watch them.
    watcher = RoadWatcher() if problem.has_road and not orchestrated else None
    batches, tasks = [], []
    for ended in problem.play(agent, seeds, host, threads, watcher.watch if watcher else None):
        tally = problem.tally(ended, len(seeds))
        batches.append(_with_tasks(tally))
        if keep_tasks:
            tasks.append(task_table(tally))
    tables = {"episodes": (episodes := _joined(batches, seeds))}
    repeats = problem.repeats(agent, seeds[0])
    if orchestrated:  # The user's Java may draw numbers that no seed fixes.
        (ended,) = problem.play(agent, seeds[:1], host, threads)
        again = _joined([_with_tasks(problem.tally(ended, 1))], seeds[:1])
        repeats = again.equals(episodes.head(1))
    for name, values in problem.traffic(seeds, host).items():
        episodes[name] = values
    if repeats is not None:
        episodes["repeats"] = int(repeats)
    if watcher:
        tables["road"] = watcher.table()
    return tables | ({"tasks": pd.concat(tasks)} if keep_tasks else {})
