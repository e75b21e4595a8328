"""candidate-ppo on our scenarios."""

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
from offramp_agents.candidate.drawn import drawn_scenario
from offramp_agents.candidate.experience import experience, picker_for
from offramp_agents.candidate.menus import family_of, menu_for
from offramp_agents.candidate.scorer import Decisions, Round, ScorerConfig, train_scorer
from offramp_agents.learning.checkpoint import Description, save_network
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training

_DRAWN_A_ROUND = 8
_LEAST_SPREAD = 0.3
"""A scenario's advantages are divided by their spread plus this, so a quiet road counts less."""
_DEFAULTS = {
    "shared": {"rounds": 96, "loads": (0.5, 2.6), "harm": 1, "harm_s": 1.5, "rent": 0.8},
    "reserved": {"rounds": 48, "loads": (0.3, 2), "harm": 1, "harm_s": 0.01, "rent": 0},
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
    """The QoE that the reward takes off a task that was placed, and was then late or failed."""
    rent: float = Field(ge=0)
    """The share of an episode's lost QoE that tasks pay for, by the work that they were given."""
    delay: float = Field(0.008, ge=0, lt=1)
    """With no objective or utility, a completed task earns 1 - this x its delay / its deadline."""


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
        self.config = CandidateConfig.parse(_DEFAULTS[family_of(scenario)] | settings, "settings")
        self._menu = menu_for(scenario)
        self.interface = self._menu.interface

    def _adopt(self, network: Stack) -> None:
        self.network, self._picker = network, picker_for(self._menu, network)

    def act(self, obs: Array, info: Info) -> Placement:
        return self._menu.place(info["state"], self._picker)

    def train(self, training: Training) -> None:
        own = self.scenario
        if self.config.drawn and (own.edge_reserved or own.objective or not own.utility):
            raise SettingError("`drawn` needs a scenario that is scored by QoE, like three-tier")
        self.seed = training.seed
        play = partial(self._round, training)
        with Jvm.lease(find_host(training.host)):  # Or each round would start one.
            self._adopt(train_scorer([*self._menu.readings][-1], self.config, training, play))

    def _round(self, training: Training, network: Stack, load: float, seed: int) -> Round:
        """Only its own scenario's tasks enter the learning curve."""
        config, tasks = self.config, self.config.tasks
        scenario = _at_load(self.scenario, load, config.slots)
        own = experience(scenario, config, network, training, tasks * (1 - config.drawn), seed)
        if not config.drawn:
            return own
        played, episodes = [own], own.episodes
        for _ in range(_DRAWN_A_ROUND):
            scenario, credit = _like_its_own(drawn_scenario(seed + episodes), self.scenario, config)
            share = tasks * config.drawn / _DRAWN_A_ROUND
            played.append(experience(scenario, credit, network, training, share, seed + episodes))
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
        self.seed = description.seed
        self._adopt(Stack.holding(1, description.widths, weights))
