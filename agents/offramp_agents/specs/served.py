"""The kinds of agent that another process serves."""

from typing import Any

from offramp.problem import Problem
from offramp_agents.protocol import Agent
from offramp_agents.specs.files import UserFiles
from offramp_agents.specs.guard import blaming
from offramp_agents.specs.kinds import AgentKind, Bundled, Checkpoint, guarded
from offramp_agents.specs.name import AgentName
from offramp_agents.specs.own_code import PluginFile


class Grpc(AgentKind):
    """`grpc://HOST:PORT`"""

    prefix = "grpc://"

    def fits(self) -> bool:
        return self.given.name.startswith(self.prefix)

    def make(self, problem: Problem) -> Agent:
        from offramp_agents.remote.client import connect

        address = self.given.name.removeprefix(self.prefix)
        with blaming(self.given.text):
            agent = connect(address, problem, self.given.settings)
            return guarded(self.given.text, agent, problem)


class Docker(AgentKind):
    """`docker:IMAGE`. The setting `agent` names what the container is to serve."""

    prefix = "docker:"

    def fits(self) -> bool:
        return self.given.name.startswith(self.prefix)

    def make(self, problem: Problem) -> Agent:
        from offramp_agents.remote.container import ContainerAgent

        image = self.given.name.removeprefix(self.prefix)
        with blaming(self.given.text):
            agent = ContainerAgent(image, problem, self.given.settings, self.given.beside)
            return guarded(self.given.text, agent, problem)

    def moved_settings(self, files: UserFiles) -> dict[str, Any]:
        """Any other name, such as a module's, is looked up in the image."""
        moved = super().moved_settings(files)
        if "agent" in (settings := self.given.settings):
            inner = AgentName(str(settings["agent"]), self.given.beside)
            for kind in (Bundled, Checkpoint, PluginFile):
                if (served := kind(inner, self.problem_kind)).fits():
                    return moved | {"agent": served.moved_name(files)}
        return moved
