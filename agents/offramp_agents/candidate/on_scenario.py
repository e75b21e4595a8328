"""candidate-ppo on our scenarios."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from offramp import Placement, Scenario, SettingError, load_scenario
from offramp.envs.vector import Info
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp.scenario.keys import MAX_VEHICLES
from offramp.state import Array
from offramp.traces import trace_of
from offramp.traces.stretches import most_vehicles
from offramp_agents.candidate.crowd import means_of
from offramp_agents.candidate.drawn import drawn_highway, drawn_scenario
from offramp_agents.candidate.experience import experience, picker_for
from offramp_agents.candidate.menu import Menu
from offramp_agents.candidate.menus import family_of, menu_for
from offramp_agents.candidate.plan_menu import PlanMenu
from offramp_agents.candidate.scorer import Decisions, Round, ScorerConfig, train_scorer
from offramp_agents.candidate.server_features import READS_TURN
from offramp_agents.learning.checkpoint import Description, save_network
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.rules.local_search.agent import SWEEPS

_DRAWN_A_ROUND = 8
_LEAST_SPREAD = 0.3
"""A scenario's advantages are divided by their spread plus this, so a quiet road counts less."""
_TRAINING_SWEEPS = 1
"""More would make training slower, and change little of what there is to learn."""
_DEFAULTS: dict[str, dict[str, Any]] = {
    "shared": {
        "rounds": 160,
        "imitation": 3,
        "tasks": 100_000,
        "loads": (0.5, 2.6),
        "batch": 4096,
        "epochs": 2,
        "entropy": 0.03,
        "harm_s": 1.5,
        "rent": 1.5,
        "waste": 0.3,
        "energy": 0.15,
    },
    "plans": {
        "rounds": 40,
        "imitation": 8,
        "tasks": 12_000,
        "slots": 8,
        "loads": (0.8, 2.6),
        "batch": 1024,
        "learning_rate": 2e-3,
        "harm_s": 1,
    },
    "reserved": {"rounds": 48, "loads": (0.3, 2), "harm_s": 0.01},
}


class CandidateConfig(ScorerConfig):
    tasks: int = Field(60_000, ge=100, le=10**7)
    """In a round, about."""
    slots: int = Field(24, ge=1)
    """In a training episode."""
    drawn: float = Field(0, ge=0, lt=1)
    """The share of a round's tasks that come from scenarios drawn at random."""
    energy: float = Field(0.3, ge=0)
    """The reward's weight on energy, as a multiple of the scenario's."""
    waste: float = Field(0, ge=0)
    """A task that was placed is charged this share of the QoE that it then lost."""
    rent: float = Field(0, ge=0)
    """The share of an episode's lost QoE that tasks pay for, by the work that they were given."""
    delay: float = Field(0.008, ge=0, lt=1)
    """With no objective or utility, a completed task earns 1 - this x its delay / its deadline."""
    sweeps: int = Field(SWEEPS, ge=0, le=1000)
    """Under an objective: those of `local-search`, which makes the plans that it picks from."""


def _plays_plans(scenario: Scenario) -> bool:
    return scenario.objective is not None and not scenario.edge_reserved


def _menu_to_learn(scenario: Scenario, sweeps: int) -> Menu:
    return PlanMenu(scenario, sweeps) if _plays_plans(scenario) else menu_for(scenario)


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


def _like_its_own(
    drawn: Scenario, own: Scenario, config: CandidateConfig
) -> tuple[Scenario, CandidateConfig]:
    """Its episodes, and the reach of a decision's harm, last as many mean deadlines as in `own`."""
    longer = means_of(drawn).deadline_s / means_of(own).deadline_s
    slots = min(max(round(longer * config.slots * own.slot_s / drawn.slot_s), 8), drawn.slots)
    credit = config.model_copy(update={"harm_s": config.harm_s * longer})
    return drawn.model_copy(update={"slots": slots}), credit


class CandidatePpo:
    network: Stack

    def __init__(self, scenario: Scenario, **settings: Any) -> None:
        self.scenario, self.seed = scenario, 0
        defaults = _DEFAULTS["plans" if _plays_plans(scenario) else family_of(scenario)]
        self.config = CandidateConfig.parse({"harm": 1} | defaults | settings, "settings")
        self.interface = menu_for(scenario).interface

    def _adopt(self, network: Stack) -> None:
        """Weights that were trained on whole servers pick from those, also under an objective."""
        self._menu = _menu_to_learn(self.scenario, self.config.sweeps)
        if network.widths[0] not in self._menu.readings:
            self._menu = menu_for(self.scenario)
        self.network, self._picker = network, picker_for(self._menu, network)
        self.interface = self._menu.interface
        if network.widths[0] == READS_TURN:
            self.interface = replace(self.interface, pace=None)

    def act(self, obs: Array, info: Info) -> Placement:
        return self._menu.place(info["state"], self._picker)

    def train(self, training: Training) -> None:
        own = self.scenario
        if self.config.drawn and (own.edge_reserved or not (own.objective or own.utility)):
            raise SettingError("`drawn` needs a scenario like three-tier or highway")
        self.seed = training.seed
        play, inputs = partial(self._round, training), [*_menu_to_learn(own, 0).readings][-1]
        with Jvm.lease(find_host(training.host)):  # Or each round would start one.
            self._adopt(train_scorer(inputs, self.config, training, play))

    def _round(self, training: Training, network: Stack, load: float, seed: int) -> Round:
        """Only its own scenario's tasks enter the learning curve."""
        config, tasks = self.config, self.config.tasks

        def play(scenario: Scenario, credit: CandidateConfig, share: float, first: int) -> Round:
            menu = _menu_to_learn(scenario, min(config.sweeps, _TRAINING_SWEEPS))
            return experience(scenario, menu, credit, network, training, share, first)

        scenario = _at_load(self.scenario, load, config.slots)
        own = play(scenario, config, tasks * (1 - config.drawn), seed)
        if not config.drawn:
            return own
        played, episodes = [own], own.episodes
        draw = drawn_highway if self.scenario.objective else drawn_scenario
        for _ in range(_DRAWN_A_ROUND):
            scenario, credit = _like_its_own(draw(seed + episodes), self.scenario, config)
            share = tasks * config.drawn / _DRAWN_A_ROUND
            played.append(play(scenario, credit, share, seed + episodes))
            episodes += played[-1].episodes
        played = [one for one in played if len(one.advantage)]
        advantages = [one.advantage / (one.advantage.std() + _LEAST_SPREAD) for one in played]
        decisions = Decisions.joined([one.decisions for one in played])
        return Round(decisions, np.concatenate(advantages), episodes, own.reward, own.ended)

    def save(self, folder: Path) -> None:
        network, config = self.network, self.config
        save_network(folder, network, "candidate-ppo", config, self.seed, scenario=self.scenario)

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        assert description.scenario is not None
        if (family := family_of(description.scenario)) != family_of(self.scenario):
            raise SettingError(f"it was trained on {family} processors; train it on this scenario")
        if description.widths[0] in PlanMenu.readings and not _plays_plans(self.scenario):
            raise SettingError("it was trained under an `objective`, and needs one to act")
        self.seed = description.seed
        self._adopt(Stack.holding(1, description.widths, weights))
