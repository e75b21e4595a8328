"""Plays an evaluation again, up to the episode of the task that is to be explained."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from offramp import Interface, SettingError
from offramp.attach.deciders import decider_of
from offramp.envs.vector import Info
from offramp.problem import Player, Problem, ProblemKind
from offramp.records import Recorded
from offramp.runtime.hosts import Host
from offramp.state import Array
from offramp.tally import Tally
from offramp_agents.protocol import Agent
from offramp_experiments.execution.evaluation import episode_table
from offramp_experiments.execution.task_records import task_table
from offramp_experiments.explain.account import Account, Case
from offramp_experiments.explain.explanation import Explanation
from offramp_experiments.explain.on_application import ApplicationAccount
from offramp_experiments.explain.on_scenario import ScenarioAccount
from offramp_experiments.explain.witness import Decision, Witness

_ACCOUNTS: Mapping[ProblemKind, Callable[[Any, Agent, Case], Account]] = {
    "scenario": ScenarioAccount,
    "application": ApplicationAccount,
}


def _require_whole(value: object, what: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise SettingError(f"The {what} must be a whole number, not {value!r:.60}.")


def _played(
    player: Player, problem: Problem, seeds: Sequence[int], episode: int, host: Host | None
) -> Recorded:
    """The episode's tasks. Earlier batches are played too, since an agent may remember them."""
    for ended in problem.play(player, seeds, host):
        if len(ended.env) and ended.env[-1] >= episode:
            if (own := ended.env == episode).any():
                return ended.among(own)
            break
    raise SettingError(f"Episode {episode} has no tasks.")


def _require_task(task: int, episode: int, every: Recorded, tally: Tally) -> None:
    if task in (counted := tally.ended.task):
        return
    span = f"from {counted.min()} to {counted.max()}"
    if task in every.task:
        raise SettingError(
            f"Task {task} of episode {episode} does not count, because it belongs to the warm-up "
            f"or was in flight at the stop. The tasks that count lie {span}."
        )
    raise SettingError(f"Episode {episode} has no task {task}. Its tasks run {span}.")


class _Follower:
    """Chooses the targets that an earlier run chose."""

    interface = Interface()

    def __init__(self, tasks: Recorded) -> None:
        asked = tasks.step >= 0
        self._targets = np.zeros(tasks.step.max() + 1, int)
        self._targets[tasks.step[asked]] = tasks.arrays["target"][asked]

    def act(self, obs: Array, info: Info) -> Array:
        return self._targets.take(info["state"].step, mode="clip")


def _followed(problem: Problem, seed: int, every: Recorded, own: Recorded) -> Decision | None:
    """A network in the JVM keeps no observations, so its choices are made again from Python."""
    witness = Witness(_Follower(every), 0, own.task.item())
    with closing(problem.open(problem, 1, {})) as env:
        obs, info = env.reset(seed=[seed])
        for _ in range(own.step.item() + 1):
            obs, *_, info = env.step(witness.act(obs, info))
    if (decision := witness.decision) is None:
        return None
    state = decision.moment.state
    same = (state.time_s.item(), state.vehicle.item()) == (own.created_s.item(), own.vehicle.item())
    return decision if same else None


def explain_task(
    agent: Agent,
    problem: Problem,
    seeds: Sequence[int],
    episode: int,
    task: int,
    host: Host | None = None,
) -> Explanation:
    """What happened to one task when `evaluate` played this agent on these seeds.

    `episode` is an index into `seeds`, and `task` is the task's id in that episode. The agent must
    be as it was before that evaluation. An episode or a task that is not there is a `SettingError`.
    """
    _require_whole(episode, "episode")
    _require_whole(task, "task")
    if not 0 <= episode < len(seeds):
        raise SettingError(f"There is no episode {episode}. They run from 0 to {len(seeds) - 1}.")
    witness, unasked = Witness(agent, episode, task), problem.decides_for(agent)
    every = _played(agent if unasked else witness, problem, seeds, episode, host)
    tally = problem.tally(every, len(seeds))
    _require_task(task, episode, every, tally)
    own = problem.tally(every.among(every.task == task), len(seeds))
    orchestrated = host is not None and host.orchestrator is not None
    decision = None if orchestrated else witness.decision
    if unasked and "network" in decider_of(agent):
        decision = _followed(problem, seeds[episode], every, own.ended)
    record = task_table(own).iloc[0]
    by_java = unasked or orchestrated
    case = Case(record, own.late.item(), seeds[episode], decision, witness.start, by_java)
    account = _ACCOUNTS[problem.kind](problem, agent, case)
    totals = episode_table(tally).iloc[episode]
    return Explanation(account.text(), record, totals, account.timeline())
