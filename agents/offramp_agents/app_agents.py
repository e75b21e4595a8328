"""From an agent's name to an agent for an attached application."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offramp.attach import Application
from offramp.attach.batch import check_policy
from offramp.errors import SettingError, suggest
from offramp_agents.checkpoint import DESCRIPTION
from offramp_agents.link_budget import LinkBudget
from offramp_agents.registry import AgentSpec
from offramp_agents.stock import PREFIX

APP_AGENTS = {
    "link-budget": "keeps its own traffic within the rate of each link to the cloud",
    "ppo": "PPO on each task's outcome, with the network in the JVM",
}


@dataclass(frozen=True)
class OwnPolicy:
    """The application decides, as it would without offramp."""

    policy: str


class AppAgentSpec(AgentSpec):
    @property
    def learns(self) -> bool:
        return self.name == "ppo"

    def make(self, scenario: Any) -> Any:
        try:
            return self._make(scenario)
        except SettingError as error:
            raise SettingError(f"Agent {self.text}: {error}") from None

    def _make(self, application: Application) -> Any:
        folder = self.beside / Path(self.name).expanduser()
        if self.name == "link-budget":
            return LinkBudget(application, LinkBudget.Config.parse(self.settings, "settings"))
        if self.name == "ppo":
            from offramp_agents.app_ppo import Ppo

            return Ppo(application, Ppo.Config.parse(self.settings, "settings"))
        stock = self.name.startswith(PREFIX)
        if not stock and not (folder / DESCRIPTION).is_file():
            known = [*APP_AGENTS, *(PREFIX + policy for policy in application.policies or ())]
            raise SettingError(f"an application has no such agent; {suggest(self.name, known)}")
        if self.settings:
            raise SettingError("it takes no settings")
        if stock:
            check_policy(application, self.name.removeprefix(PREFIX))
            return OwnPolicy(self.name.removeprefix(PREFIX))
        from offramp_agents.app_ppo import Ppo

        return Ppo.restored(application, folder)
