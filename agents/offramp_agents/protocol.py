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
    """What offramp asks of an agent. Your class need not inherit from it, and needs only `act`."""

    @property
    def interface(self) -> Interface:
        """What it observes and decides. Without one, it gets the defaults of the scenario."""

    def act(self, obs: Array, info: Info) -> Any:
        """Decides for a whole batch of simulations.

        Args:
            obs: The observations: float32 [envs, rows, features].
            info: Has `state`, `active` and `action_mask`. After a step it also has `outcomes` and
                `credit`.

        Returns:
            The actions, as `VectorEnv.step` takes them.
        """


@runtime_checkable
class Learner(Agent, Protocol):
    """An agent with `train`. A study trains it before it evaluates it."""

    def train(self, training: Training) -> None:
        """Learns, and keeps the result in the agent.

        Args:
            training: Opens the environments, and has the seeds to use.
        """

    def save(self, folder: Path) -> None:
        """Writes a checkpoint. A method `load(folder)` reads it again. Both are optional.

        Args:
            folder: An existing, empty folder.
        """


def close(agent: object) -> None:
    """An agent that holds a process, a file or a connection has `close`."""
    if hasattr(agent, "close"):
        agent.close()
