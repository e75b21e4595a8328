"""From an agent's name to an agent for an attached application."""

from pkgutil import resolve_name
from typing import Any

from offramp.attach import Application, OwnPolicy
from offramp.attach.batch import check_policy
from offramp.errors import SettingError, suggest
from offramp.runtime.builds import build_at
from offramp_agents.learning.checkpoint import PRETRAINED, AppDescription, read_checkpoint
from offramp_agents.rules.stock import PREFIX
from offramp_agents.specs import plugins
from offramp_agents.specs.recipes import APP_AGENTS
from offramp_agents.specs.registry import AgentSpec

_CLASSES = {
    "link-budget": "rules.link_budget:LinkBudget",
    "ppo": "learning.app_ppo:AppPpo",
    "candidate-ppo": "candidate.on_application:AppCandidatePpo",
}


def _construct(algorithm: str, application: Application, config: dict[str, Any]) -> Any:
    kind = resolve_name(f"offramp_agents.{_CLASSES[algorithm]}")
    return plugins.construct(kind, application, config)


def _most_like(application: Application) -> str:
    """EdgeCloudSim 4.0 swaps a task's input and output sizes, so it has weights of its own."""
    old = application.build and build_at(application.build).cloudsim == "cloudsim-4.0"
    return "sample_app5-v4" if old else "sample_app5"


class AppAgentSpec(AgentSpec):
    @property
    def learns(self) -> bool:
        return self.name in APP_AGENTS and APP_AGENTS[self.name].learns

    def make(self, scenario: Any) -> Any:
        try:
            return self._make(scenario)
        except SettingError as error:
            raise SettingError(f"Agent {self.text}: {error}") from None

    def _make(self, application: Application) -> Any:
        if self.name in APP_AGENTS:
            return _construct(self.name, application, self.settings)
        stock = self.name.startswith(PREFIX)
        if not stock and not self._is_checkpoint:
            policies = [PREFIX + policy for policy in application.policies or ()]
            known = [*APP_AGENTS, PRETRAINED, *policies]
            raise SettingError(f"an application has no such agent; {suggest(self.name, known)}")
        if self.settings:
            raise SettingError("it takes no settings")
        if stock:
            check_policy(application, self.name.removeprefix(PREFIX))
            return OwnPolicy(self.name.removeprefix(PREFIX))
        description, weights = read_checkpoint(
            self._checkpoint(_most_like(application)), AppDescription
        )
        agent = _construct(description.algorithm, application, description.config)
        agent.restore(description, weights)
        return agent
