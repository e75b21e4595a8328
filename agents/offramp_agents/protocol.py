"""What an agent is. Bundled agents and users' own follow the same protocol."""

from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from offramp import Interface, OfframpError
from offramp.envs.vector import Info
from offramp.state import Array
from offramp_agents.learning.training import Training


class AgentError(OfframpError):
    """An agent's own code failed, or its service did. The environment has not moved."""


class Agent(Protocol):
    @property
    def interface(self) -> Interface: ...

    def act(self, obs: Array, info: Info) -> Any:
        """The actions for a batch, as `VectorEnv.step` takes them."""


@runtime_checkable
class Learner(Agent, Protocol):
    def train(self, training: Training) -> None: ...

    def save(self, folder: Path) -> None:
        """Writes into an existing, empty folder."""


def close(agent: object) -> None:
    """An agent that holds a process, a file or a connection has `close`."""
    if hasattr(agent, "close"):
        agent.close()
