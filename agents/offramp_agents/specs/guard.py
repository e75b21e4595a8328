"""Wraps an agent from outside, so that whatever goes wrong in it carries its name."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from offramp import Interface, OfframpError, SettingError
from offramp.actions import Placement, checked
from offramp.envs.vector import Info
from offramp.problem import Problem
from offramp.runtime.forks import ending_forks
from offramp.state import Array
from offramp_agents.learning.training import Training
from offramp_agents.protocol import AgentError, close
from offramp_agents.specs.sources import OURS

_NOT_THE_USERS = (
    "<",
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib")),
    *(str(Path(str(spec.origin)).parent) for spec in map(find_spec, OURS) if spec),
)


def _where(error: BaseException) -> str:
    """The innermost line of the user's own code."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_NOT_THE_USERS)]
    return f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""


def described(error: BaseException) -> str:
    """For a message about the user's code."""
    if isinstance(error, OfframpError):
        return str(error)
    return f"{type(error).__name__}: {error}{_where(error)}"


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        with ending_forks():
            yield
    except OfframpError as error:
        raise type(error)(f"Agent {name}: {error}") from None
    except (Exception, SystemExit) as error:
        raise AgentError(f"Agent {name}: {described(error)}") from error


class Guarded:
    def __init__(self, name: str, agent: Any, problem: Problem) -> None:
        self.agent = agent
        self._name, self._problem = name, problem
        self._wire()

    def _wire(self) -> None:
        self.interface: Interface = getattr(self.agent, "interface", Interface())
        if not isinstance(self.interface, Interface):
            raise SettingError("its `interface` must be an offramp.Interface")
        self._scheme = self._problem.wiring(self.interface).scheme

    def act(self, obs: Array, info: Info) -> Any:
        with blaming(self._name):
            actions = self.agent.act(obs, info)
            if isinstance(actions, Placement) and self._problem.takes_placements:
                return checked(actions, info["state"])
            return self._scheme.read(info["state"], actions)

    def close(self) -> None:
        with blaming(self._name):
            close(self.agent)


class GuardedLearner(Guarded):
    @property
    def facts(self) -> dict[str, float]:
        return getattr(self.agent, "facts", {})

    def train(self, training: Training) -> None:
        with blaming(self._name):
            self.agent.train(training)
            self._wire()

    def save(self, folder: Path) -> None:
        if hasattr(self.agent, "save"):
            with blaming(self._name):
                self.agent.save(folder)
