"""From an agent's name, as users type it, to the agent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from offramp.errors import SettingError, look_up, suggest
from offramp.interface import Wiring
from offramp.scenario import Scenario
from offramp.settings import parse_assignments
from offramp_agents.checkpoint import DESCRIPTION, read_checkpoint
from offramp_agents.protocol import Agent
from offramp_agents.recipes import AGENTS

# Learners are imported when they are asked for, because torch takes a second to load.
_CLASSES = {
    "mappo": "mappo:Mappo",
    "dqn": "dqn:Dqn",
    "tier": "tier_rules:TierRule",
    "split": "split_rules:SplitRule",
    "greedy": "greedy:Greedy",
}


def _construct(algorithm: str, scenario: Scenario, config: Mapping[str, Any]) -> Any:
    module, name = look_up("algorithm", algorithm, _CLASSES).split(":")
    kind = getattr(import_module(f"offramp_agents.{module}"), name)
    return kind(scenario, kind.Config.parse(config, "settings"))


@dataclass(frozen=True)
class AgentSpec:
    """`NAME`, or `NAME,KEY=VALUE,...`, with a bundled name or a checkpoint folder."""

    text: str
    beside: Path = Path()
    """What a relative folder is relative to."""

    @property
    def _fields(self) -> list[str]:
        return [part.strip() for part in re.split(r",(?=\s*\w+\s*=)", self.text)]

    @property
    def name(self) -> str:
        return self._fields[0]

    @property
    def learns(self) -> bool:
        """Whether it must be trained before it can act."""
        return self.name in AGENTS and AGENTS[self.name].learns

    def make(self, scenario: Scenario) -> Agent:
        folder = self.beside / Path(self.name).expanduser()
        if self.name not in AGENTS and not (folder / DESCRIPTION).is_file():
            if self.name and folder.is_dir():
                raise SettingError(f"{folder} is not a checkpoint: it has no {DESCRIPTION}.")
            raise SettingError(f"Unknown agent {self.name!r}; {suggest(self.name, AGENTS)}")
        try:
            changes = parse_assignments(self._fields[1:])
            if recipe := AGENTS.get(self.name):
                agent = _construct(recipe.algorithm, scenario, {**recipe.config, **changes})
            else:
                description, weights = read_checkpoint(folder)
                agent = _construct(description.algorithm, scenario, description.config | changes)
                agent.restore(description, weights)
            Wiring(agent.interface, scenario)
        except SettingError as error:
            raise SettingError(f"Agent {self.text}: {error}") from None
        return agent
