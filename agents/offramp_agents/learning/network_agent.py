"""What the learners share: a policy network for each vehicle or for all, and its checkpoint."""

from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import torch
from pydantic import Field, model_validator

from offramp import Interface, Scenario, SettingError
from offramp.envs.vector import Info
from offramp.resource_observation import feature_count
from offramp.rewards import REWARDS
from offramp.settings import Settings
from offramp.state import Array
from offramp_agents.learning.checkpoint import (
    OWN_CLASS,
    Description,
    read_checkpoint,
    save_network,
)
from offramp_agents.learning.networks import Stack, one_thread
from offramp_agents.learning.training import Training

Widths = tuple[Annotated[int, Field(ge=1, le=4096)], ...]
_NAMED = ("selector", "reward", "observation", "actions")
_FORMER_KEYS = {
    "smoothing": "gae_lambda",
    "memory": "buffer_size",
    "explore_for": "exploration_fraction",
}
"""As checkpoints and study files may have them."""


class LearnerConfig(Settings):
    @model_validator(mode="before")
    @classmethod
    def _former_keys_still_open(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        kept = dict(values)
        for former, key in _FORMER_KEYS.items():
            if former in kept and key in cls.model_fields:
                kept.setdefault(key, kept.pop(former))
        return kept


class NetworkConfig(LearnerConfig):
    selector: str | None = None
    reward: str | None = None
    observation: str | None = None
    actions: Literal["tier", "grid", "split", "offload", "spread"] | None = None
    order: Literal["turns", "deadline"] = "turns"
    shared: bool = False
    """One network for all vehicles, which then serves any fleet size, or one for each."""
    hidden: Widths = Field((64, 64), max_length=8)
    episodes: int = Field(ge=1, le=10**8)
    """The training budget."""
    envs: int = Field(ge=1, le=4096)
    """Simulations that train side by side."""
    learning_rate: float = Field(gt=0)
    """At the start; it falls linearly to 0."""
    discount: float = Field(ge=0, lt=1)
    team: float = Field(ge=0, le=1)
    """A vehicle's weight on the others' rewards, against 1 on its own."""
    scale_rewards: bool = False


def _require_fitting_reward(name: str | None, scenario: Scenario) -> None:
    if name in REWARDS:
        try:
            REWARDS[name](scenario)
        except SettingError as error:
            usual = Interface().completed(scenario).reward
            raise SettingError(f"{error} Here, set reward={usual}.") from None


class NetworkAgent(ABC):
    algorithm: ClassVar[str]
    in_place_of_offload: ClassVar[str] = "grid"
    """Its actions where the scenario's default is `offload`."""
    network: Stack
    device = "cpu"
    """Where new networks are made. A trained one is always on the CPU."""

    def __init__(self, scenario: Scenario, config: NetworkConfig) -> None:
        self.scenario = scenario
        self.config = config
        _require_fitting_reward(config.reward, scenario)
        self.interface = self._plain_interface(scenario)
        self.seed = 0

    def _plain_interface(self, scenario: Scenario) -> Interface:
        """What its settings ask for there."""
        asked = {key: getattr(self.config, key) for key in (*_NAMED, "order")}
        interface = Interface(**asked).completed(scenario)
        if interface.actions == "offload" and not self.config.actions:
            return replace(interface, actions=self.in_place_of_offload)
        return interface

    @abstractmethod
    def _train(self, training: Training, generator: torch.Generator) -> None: ...

    @abstractmethod
    def act(self, obs: Array, info: Info) -> Array: ...

    def _policy_network(
        self, obs: Array, outputs: int, output_gain: float, generator: torch.Generator
    ) -> Stack:
        """A fresh one, for observations shaped like `obs` [envs, rows, features]."""
        _, rows, features = obs.shape
        widths = (features, *self.config.hidden, outputs)
        return Stack(1 if self.config.shared else rows, widths, output_gain, generator, self.device)

    def train(self, training: Training) -> None:
        self.seed, self.device = training.seed, training.device
        with one_thread():
            self._train(training, torch.Generator().manual_seed(training.seed))
            self.network = self.network.on_cpu()

    def save(self, folder: Path) -> None:
        parts = {key: getattr(self.interface, key) for key in _NAMED}
        named = {key: value for key, value in parts.items() if isinstance(value, str)}
        config = self.config.model_copy(update=named)
        # A subclass that sees or acts in its own way cannot be rebuilt from the folder alone.
        plain = replace(self._plain_interface(self.scenario), reward=self.interface.reward)
        algorithm = self.algorithm if self.interface == plain else OWN_CLASS
        save_network(folder, self.network, algorithm, config, self.seed, scenario=self.scenario)

    def load(self, folder: Path) -> None:
        self.restore(*read_checkpoint(folder, self.scenario.kind))

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        trained, now = description.scenario, self.scenario
        assert trained is not None
        if description.copies not in (1, now.vehicles):
            raise SettingError(
                f"it has a network for each of {description.copies} vehicles, and the scenario has "
                f"{now.vehicles}; train with shared=true to change the fleet size"
            )
        then = Interface(actions=self.config.actions).completed(trained)
        if (then.pace, bool(trained.local)) != (Interface().completed(now).pace, bool(now.local)):
            raise SettingError("it was trained on a scenario with other actions")
        if "observation" not in description.config and self.interface.observation == "resources":
            self.interface = replace(self.interface, observation=then.observation)  # An older one.
        seen = self.interface.observation
        if seen == "resources" and description.widths[0] != feature_count(now):
            raise SettingError("it was trained with other channels, or differs in having a cloud")
        self.seed = description.seed
        self.network = Stack.holding(description.copies, description.widths, weights)
