"""Runs an agent on numbered episodes of any problem, and makes tables of what became of it."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any, Self

import numpy as np
import pandas as pd

from offramp.envs.vector import Info
from offramp.problem import Problem
from offramp.runtime.hosts import Host
from offramp.state import Array
from offramp.tally import Tally
from offramp_agents.protocol import Agent
from offramp_experiments.analysis.distribution import Distribution
from offramp_experiments.analysis.measures import computed
from offramp_experiments.execution.road_watcher import RoadWatcher
from offramp_experiments.execution.task_records import task_table
from offramp_experiments.study.metrics import Scores


class _Timed:
    """Times an agent's `act`. The first call does not count, since it may compile or connect."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.interface: Any = getattr(agent, "interface", None)
        self.totals = {"decisions": 0, "calls": 0, "seconds": 0.0}
        self._warm = False

    def act(self, obs: Array, info: Info) -> Any:
        state = info["state"]
        decisions = int(state.active[~state.over].sum())
        start = perf_counter()
        actions = self._agent.act(obs, info)
        if self._warm:
            self.totals["seconds"] += perf_counter() - start
            self.totals["decisions"] += decisions
            self.totals["calls"] += 1
        self._warm = True
        return actions


def episode_table(tally: Tally) -> pd.DataFrame:
    """A row for each of the tally's episodes."""
    return pd.DataFrame({**computed(tally), **tally.labels})


class _Episodes:
    """The table of episodes, filled a batch at a time. One with no tasks has no means."""

    def __init__(self, seeds: Sequence[int]) -> None:
        self._count = len(seeds)
        self.columns = {"episode": np.arange(self._count), "episode_seed": np.array(seeds)}

    def add(self, tally: Tally, scores: Mapping[str, Array]) -> Self:
        own = tally.count() > 0
        texts = {name: np.full(self._count, text, object) for name, text in tally.labels.items()}
        for name, values in {**computed(tally), **texts, **scores}.items():
            if name not in self.columns:
                blank = 0 if values.dtype.kind == "i" else np.nan
                self.columns[name] = np.full(self._count, blank, values.dtype)
            self.columns[name][own] = values[own]
        return self

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns)


def evaluate(
    agent: Agent,
    problem: Problem,
    seeds: Sequence[int],
    host: Host | None = None,
    threads: int | None = None,
    scores: Scores | None = None,
    keep_tasks: Callable[[pd.DataFrame], None] | None = None,
) -> dict[str, pd.DataFrame]:
    """The tables `episodes` and `delays`, and `road` and `timing` where those can be watched.

    `keep_tasks` is given the tasks' records, some episodes at a time.
    """
    orchestrated = host is not None and host.orchestrator is not None
    # Under an orchestrator many slots pass in one step, so nobody could watch them.
    watcher = RoadWatcher() if problem.has_road and not orchestrated else None
    timed = None if orchestrated or problem.decides_for(agent) else _Timed(agent)
    watch = watcher.watch if watcher else None
    episodes, delays = _Episodes(seeds), []
    for ended in problem.play(timed or agent, seeds, host, threads, watch):
        tally = problem.tally(ended, len(seeds))
        by_episode, by_task = scores.of(tally) if scores else ({}, {})
        episodes.add(tally, by_episode)
        delays.append(Distribution.of(tally.service_s[tally.completed]))
        if keep_tasks:
            keep_tasks(task_table(tally).assign(**by_task))
        del ended, tally, by_task  # Or they would take room while the next batch plays.
    repeats = problem.repeats(agent, seeds[0])
    if orchestrated:  # The user's Java may draw numbers that no seed fixes.
        (ended,) = problem.play(agent, seeds[:1], host, threads)
        again = _Episodes(seeds[:1]).add(problem.tally(ended, 1), {}).table()
        repeats = again.equals(episodes.table()[again.columns].head(1))
    episodes.columns |= problem.traffic(seeds, host)
    if repeats is not None:
        episodes.columns["repeats"] = np.full(len(seeds), int(repeats))
    tables = {
        "episodes": episodes.table(),
        "delays": pd.DataFrame(vars(Distribution.joined(delays))),
    }
    if watcher:
        tables["road"] = watcher.table()
    if timed:
        tables["timing"] = pd.DataFrame([timed.totals])
    return tables
