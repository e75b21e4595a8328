"""What an agent is. Bundled agents and users' own follow the same protocol."""

from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from offramp import Interface
from offramp.layout import Array
from offramp.vector import Info
from offramp_agents.training import Training


class Agent(Protocol):
    interface: Interface

    def act(self, obs: Array, info: Info) -> Any:
        """The actions for a batch, as `VectorEnv.step` takes them."""


@runtime_checkable
class Learner(Agent, Protocol):
    def train(self, training: Training) -> None: ...

    def save(self, folder: Path) -> None:
        """Writes into an existing, empty folder."""
