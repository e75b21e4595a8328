"""candidate-ppo on our scenarios."""

from functools import partial
from math import exp
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from offramp import (
    Outcomes,
    Placement,
    Scenario,
    SettingError,
    State,
    Status,
    VectorEnv,
    load_scenario,
)
from offramp.envs.vector import Info
from offramp.rewards import utility
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp.scenario.keys import MAX_VEHICLES
from offramp.state import Array
from offramp.traces import trace_of
from offramp.traces.stretches import most_vehicles
from offramp_agents.candidate.credit import above_peers, around, crowding
from offramp_agents.candidate.menu import SHORTLIST, Draws, Menu, Picker
from offramp_agents.candidate.menus import family_of, menu_for
from offramp_agents.candidate.scorer import Decisions, Round, ScorerConfig, train_scorer
from offramp_agents.learning.checkpoint import Description, save_network
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training

_TWINS = 4
"""Simulations that meet the same tasks. A task's mean reward over them is its baseline."""
_MOST_EPISODES = 128
_DEFAULTS = {
    "shared": {"rounds": 96, "loads": (0.5, 2.6), "harm": 1, "harm_s": 1.5, "rent": 0.8},
    "reserved": {"rounds": 48, "loads": (0.3, 2), "harm": 1, "harm_s": 0.01, "rent": 0},
}


class CandidateConfig(ScorerConfig):
    tasks: int = Field(60_000, ge=100, le=10**7)
    """In a round, about."""
    slots: int = Field(24, ge=1)
    """In a training episode."""
    energy: float = Field(0.3, ge=0)
    """The reward's weight on energy, as a multiple of the scenario's."""
    rent: float = Field(ge=0)
    """The share of an episode's lost QoE that tasks pay for, by the work that they were given."""
    delay: float = Field(0.008, ge=0, lt=1)
    """With no objective or utility, a completed task earns 1 - this x its delay / its deadline."""


class _Explorer:
    """Draws candidates by their scores, and remembers each decision."""

    def __init__(self, menu: Menu, network: Stack, random: np.random.Generator) -> None:
        self._menu, self._random = menu, random
        self._picker = Picker.scoring(network.frozen())
        self.decisions: list[Decisions] = []
        self.tasks: list[tuple[Array, Array, Array]] = []
        """The simulation, id and length of each decision's task."""

    def place(self, state: State) -> Placement:
        envs, rows = state.active.shape
        draws = Draws.blank(self._random.gumbel(size=(rows, envs, SHORTLIST)), self._menu.features)
        placement = self._menu.place(state, self._picker._replace(draws=draws))
        made = np.nonzero((draws.row >= 0) & ~state.over)
        columns = draws.features, draws.allowed, draws.advice, draws.chosen, draws.log_prob
        self.decisions.append(Decisions(*(column[made] for column in columns)))
        task = made[1], draws.row[made]
        self.tasks.append((task[0], state.task[task], state.length_gi[task]))
        return placement


def _places(ended: Outcomes, env: Array, task: Array) -> Array:
    """Where these tasks stand among the outcomes."""
    place = np.zeros((ended.env.max(initial=0) + 1, ended.task.max(initial=0) + 1), np.intp)
    place[ended.env, ended.task] = np.arange(len(ended.task))
    return place[env, task]


def _dear(cost: Array) -> float:
    """A cost that few tasks reach."""
    return float(np.quantile(cost, 0.999)) or 1.0


def _at_load(scenario: Scenario, load: float, slots: int) -> Scenario:
    """Busier or quieter: by the chance of a task where it rules and is below 1, or by fleet.

    A table of tasks names its vehicles and times, so it stays as it is.
    """
    if scenario.workload is not None:
        return scenario
    most, slots = MAX_VEHICLES, min(slots, scenario.slots)
    if trace := trace_of(scenario):
        most = min(most, most_vehicles(scenario, trace, slots))
    changes: dict[str, Any] = {"vehicles": min(max(1, round(scenario.vehicles * load)), most)}
    if scenario.task_probability < 1 and not any(
        kind.interval_s for kind in scenario.applications.values()
    ):
        changes = {"task_probability": min(1, scenario.task_probability * load)}
    return load_scenario(scenario, changes | {"slots": slots})


class CandidatePpo:
    network: Stack

    def __init__(self, scenario: Scenario, **settings: Any) -> None:
        self.scenario, self.seed = scenario, 0
        self.config = CandidateConfig.parse(_DEFAULTS[family_of(scenario)] | settings, "settings")
        self._menu = menu_for(scenario)
        self.interface = self._menu.interface

    def _adopt(self, network: Stack) -> None:
        self.network, self._picker = network, Picker.scoring(network.frozen())

    def act(self, obs: Array, info: Info) -> Placement:
        return self._menu.place(info["state"], self._picker)

    def train(self, training: Training) -> None:
        self.seed = training.seed
        play = partial(self._round, training)
        with Jvm.lease(find_host(training.host)):  # Or each round would start one.
            self._adopt(train_scorer(self._menu.features, self.config, training, play))

    def _round(self, training: Training, network: Stack, load: float, seed: int) -> Round:
        scenario = _at_load(self.scenario, load, self.config.slots)
        tasks = round(scenario.tasks_per_slot * scenario.slots, 6)
        episodes = min(max(1, int(self.config.tasks / _TWINS / tasks)), _MOST_EPISODES)
        explorer, steps = _Explorer(self._menu, network, np.random.default_rng(seed)), []
        envs, host, threads = episodes * _TWINS, training.host, training.threads
        with VectorEnv(
            scenario, self.interface, envs, host, autoreset=False, threads=threads
        ) as env:
            info = env.reset(seed=seed + np.arange(envs) // _TWINS)[1]
            while not info["state"].over.all():
                info = env.step(explorer.place(info["state"]))[4]
                steps.append(info["outcomes"])
        ended = Outcomes.joined(steps)
        reward = self._reward(ended)
        *decided, decided_gi = map(np.concatenate, zip(*explorer.tasks, strict=True))
        place = _places(ended, *decided)
        length_gi = np.zeros(len(reward))
        length_gi[place] = decided_gi
        advantage = self._advantage(ended, reward, length_gi)[place] if len(place) else reward[:0]
        return Round(Decisions.joined(explorer.decisions), advantage, episodes, reward, ended)

    def _reward(self, ended: Outcomes) -> Array:
        if self.scenario.objective:
            return -ended.cost
        if weights := self.scenario.utility:
            return utility(ended.qoe, self.config.energy * ended.energy_j, weights)
        lateness = np.minimum((ended.finished_s - ended.created_s) / ended.deadline_s, 1)
        return (ended.status == Status.COMPLETED) * (1 - self.config.delay * lateness)

    def _advantage(self, ended: Outcomes, reward: Array, length_gi: Array) -> Array:
        config, slot_s = self.config, self.scenario.slot_s
        twins = ended.env // _TWINS * (int(ended.task.max()) + 1) + ended.task
        completed = ended.status == Status.COMPLETED
        served = ended.qoe if self.scenario.utility else completed
        if self.scenario.objective:  # In a unit of its own, and without its long tail.
            reward = served = 1 - np.minimum(ended.cost / _dear(ended.cost), 1)
        surprise = above_peers(reward, twins)
        slot = (ended.created_s / slot_s + 1e-6).astype(np.intp)
        others = around(surprise, ended.env, slot, exp(-slot_s / config.harm_s))
        rent = crowding(completed * length_gi / length_gi.mean(), 1 - served, ended.env)
        return surprise + config.harm * others - config.rent * above_peers(rent, twins)

    def save(self, folder: Path) -> None:
        network, config = self.network, self.config
        save_network(folder, network, "candidate-ppo", config, self.seed, scenario=self.scenario)

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        assert description.scenario is not None
        if (family := family_of(description.scenario)) != family_of(self.scenario):
            raise SettingError(f"it was trained on {family} processors; train it on this scenario")
        self.seed = description.seed
        self._adopt(Stack.holding(1, description.widths, weights))
