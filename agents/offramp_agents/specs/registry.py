"""From an agent's name, as users type it, to the agent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offramp.errors import SettingError, look_up, suggest
from offramp.interface import Wiring
from offramp.scenario.keys import Scenario
from offramp.settings import parse_assignments
from offramp_agents.learning.checkpoint import (
    BUNDLED,
    DESCRIPTION,
    OWN_CLASS,
    PRETRAINED,
    Description,
    read_checkpoint,
)
from offramp_agents.protocol import Agent, close
from offramp_agents.specs import plugins
from offramp_agents.specs.guard import Guarded, GuardedLearner, blaming
from offramp_agents.specs.recipes import AGENTS

# Learners are imported when they are asked for, because torch takes a second to load.
_CLASSES = {
    "mappo": "mappo:Mappo",
    "dqn": "dqn:Dqn",
    "candidate-ppo": "candidate.on_scenario:CandidatePpo",
    "tier": "rules.tier_rules:TierRule",
    "split": "split_rules:SplitRule",
    "greedy": "rules.greedy:Greedy",
    "deadline-greedy": "rules.deadline_greedy:DeadlineGreedy",
}
_DECOUPLED = "decoupled.learner:DecoupledMappo"
_GRPC, _DOCKER, _STOCK = "grpc://", "docker:", "stock:"


def _construct(algorithm: str, scenario: Scenario, config: Mapping[str, Any]) -> Any:
    target = look_up("algorithm", algorithm, _CLASSES)
    if algorithm == "mappo" and "decoupled" in config:
        target = _DECOUPLED
    return plugins.construct(plugins.load(f"offramp_agents.{target}"), scenario, config)


def _most_like(scenario: Scenario) -> str:
    """The bundled scenario whose pretrained weights fit."""
    if scenario.discipline == "reserved":
        return "partial"
    return "combined" if scenario.divisible and scenario.local else "three-tier"


@dataclass(frozen=True)
class AgentSpec:
    """`NAME`, or `NAME,KEY=VALUE,...`.

    The name is a bundled agent's, a checkpoint folder, `grpc://HOST:PORT`, `docker:IMAGE`,
    `file.py:Name`, `module:Name` or an entry point's, and is tried in that order.
    """

    text: str
    beside: Path = Path()
    """What a relative path is relative to."""

    @property
    def _fields(self) -> list[str]:
        return [part.strip() for part in re.split(r",(?=\s*\w+\s*=)", self.text)]

    @property
    def name(self) -> str:
        return self._fields[0]

    @property
    def settings(self) -> dict[str, Any]:
        return parse_assignments(self._fields[1:])

    def _path(self, name: object) -> Path:
        return self.beside / Path(str(name)).expanduser()

    @property
    def _is_checkpoint(self) -> bool:
        return self.name == PRETRAINED or (self._path(self.name) / DESCRIPTION).is_file()

    def _checkpoint(self, bundled: str) -> Path:
        return BUNDLED / bundled if self.name == PRETRAINED else self._path(self.name)

    @property
    def _is_ours(self) -> bool:
        return self.name in AGENTS or self._is_checkpoint

    @property
    def is_remote(self) -> bool:
        return self.name.startswith((_GRPC, _DOCKER))

    @property
    def is_outside(self) -> bool:
        """Whether it is a plug-in or a served agent."""
        if self._is_ours or self.name.startswith(_STOCK):
            return False
        return ":" in self.name or self.name in plugins.installed()

    def _plugin(self) -> Any:
        if self.name.startswith(_STOCK):
            raise SettingError(f"{self.name} decides inside the JVM: use `compare` or `run`.")
        known = {} if ":" in self.name else plugins.installed()
        target = known.get(self.name, self.name)
        if ":" in target and target.partition(":")[0] != PRETRAINED.partition(":")[0]:
            with blaming(self.text):
                return plugins.load(target, self.beside)
        if self.name.endswith(".py"):
            raise SettingError(f"Name the agent in the file, as in {self.name}:MyAgent.")
        if self.name and (folder := self._path(self.name)).is_dir():
            raise SettingError(
                f"{folder} is not a checkpoint: it has no {DESCRIPTION}. What an agent of your own "
                "has saved is loaded with file.py:Name,checkpoint=FOLDER."
            )
        raise SettingError(
            f"Unknown agent {self.name!r}; {suggest(self.name, [*AGENTS, PRETRAINED, *known])}"
        )

    @property
    def learns(self) -> bool:
        """Whether it must be trained before it can act. An unknown name is an error."""
        if self._is_ours or self.is_remote:
            return self.name in AGENTS and AGENTS[self.name].learns
        return plugins.trains(self._plugin()) and "checkpoint" not in self.settings

    def require_trained(self) -> None:
        if self.learns:
            raise SettingError(f"{self.name} is untrained: give the checkpoint of `offramp train`.")

    def make(self, scenario: Any) -> Agent:
        kind = None if self._is_ours or self.is_remote else self._plugin()
        with blaming(self.text):
            if self._is_ours:
                if not isinstance(scenario, Scenario):
                    raise SettingError("on an application, only your own agents can be served")
                return self._make_ours(scenario)
            agent = self._make_plugin(kind, scenario) if kind else self._connect(scenario)
            try:
                guard = GuardedLearner if plugins.trains(kind) else Guarded
                return guard(self.text, agent, scenario)
            except BaseException:
                close(agent)
                raise

    def _make_ours(self, scenario: Scenario) -> Agent:
        if recipe := AGENTS.get(self.name):
            agent = _construct(recipe.algorithm, scenario, {**recipe.config, **self.settings})
        else:
            description, weights = read_checkpoint(
                self._checkpoint(_most_like(scenario)), Description
            )
            if description.algorithm == OWN_CLASS:
                raise SettingError(
                    f"its own class must load it: file.py:Name,checkpoint={self.name}"
                )
            agent = _construct(description.algorithm, scenario, description.config | self.settings)
            agent.restore(description, weights)
        Wiring(agent.interface, scenario)
        return agent

    def _make_plugin(self, kind: Any, scenario: Scenario) -> Any:
        settings = self.settings
        if "checkpoint" not in settings:
            return plugins.construct(kind, scenario, settings)
        folder = self._path(settings.pop("checkpoint"))
        if not hasattr(kind, "load"):
            raise SettingError("it needs a method `load(folder)` to take a checkpoint")
        if not folder.is_dir():
            raise SettingError(f"there is no folder {folder}")
        agent = plugins.construct(kind, scenario, settings)
        agent.load(folder)
        return agent

    def _connect(self, scenario: Scenario) -> Agent:
        if self.name.startswith(_GRPC):
            from offramp_agents.remote.client import connect

            return connect(self.name.removeprefix(_GRPC), scenario, self.settings)
        from offramp_agents.remote.container import ContainerAgent

        return ContainerAgent(self.name.removeprefix(_DOCKER), scenario, self.settings, self.beside)
