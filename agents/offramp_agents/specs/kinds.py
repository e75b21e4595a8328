"""A class for each kind of agent name: how its agent is made, and what that needs."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, cast

from offramp.attach import OwnPolicy
from offramp.errors import SettingError, look_up, suggest
from offramp.interface import Interface
from offramp.problem import Problem, ProblemKind
from offramp.runtime.hosts import Host
from offramp.scenario.keys import Scenario
from offramp_agents.learning.checkpoint import (
    BUNDLED,
    DESCRIPTION,
    OWN_CLASS,
    PRETRAINED,
    read_checkpoint,
)
from offramp_agents.protocol import Agent, close
from offramp_agents.rules import stock
from offramp_agents.specs import plugins
from offramp_agents.specs.files import UserFiles
from offramp_agents.specs.guard import Guarded, GuardedLearner, blaming
from offramp_agents.specs.name import AgentName
from offramp_agents.specs.recipes import AGENTS, class_for, recipes_for
from offramp_agents.specs.sources import source_files


@dataclass(frozen=True)
class AgentKind(ABC):
    """One reading of a name, for one kind of problem."""

    given: AgentName
    problem_kind: ProblemKind
    is_stock: ClassVar[bool] = False
    """Whether a class of the linked EdgeCloudSim build decides, inside the JVM."""
    notes: ClassVar[tuple[str, ...]] = ()
    """What a reader of its results must know."""

    @abstractmethod
    def fits(self) -> bool:
        """Whether the name is of this kind."""

    @abstractmethod
    def make(self, problem: Problem) -> Any:
        """An `Agent`, or one that the problem `decides_for`."""

    @property
    def learns(self) -> bool:
        """Whether a study trains it first."""
        return False

    def own_host(self, problem: Problem) -> Host | None:
        """The host that it must run on. None if the user may choose."""
        return problem.own_host()

    def host_of(self, agent: Any, chosen: Host) -> Host:
        """The host to play the agent that `make` gave on, after any training."""
        return chosen

    def moved_name(self, files: UserFiles) -> str:
        """Notes the files that the name stands for, and names their copies."""
        return self.given.name

    def moved_settings(self, files: UserFiles) -> dict[str, Any]:
        """Notes the files that settings name, and gives those settings for their copies."""
        if (folder := self.given.settings.get("checkpoint")) is None:
            return {}
        return {"checkpoint": str(files.place(self.given.path(folder)))}


def _construct(algorithm: str, problem: Problem, config: Mapping[str, Any]) -> Any:
    kind = resolve_name(f"offramp_agents.{class_for(algorithm, problem.kind, config)}")
    agent = plugins.construct(kind, problem, config)
    problem.wiring(getattr(agent, "interface", Interface()))
    return agent


class Bundled(AgentKind):
    """A name of `offramp list`."""

    def fits(self) -> bool:
        return self.given.name in recipes_for(self.problem_kind)

    @property
    def learns(self) -> bool:
        return AGENTS[self.given.name].learns

    def make(self, problem: Problem) -> Any:
        recipe = AGENTS[self.given.name]
        with blaming(self.given.text):
            return _construct(recipe.algorithm, problem, {**recipe.config, **self.given.settings})


class Checkpoint(AgentKind):
    """A folder that `offramp train` wrote, or the bundled weights."""

    def fits(self) -> bool:
        name = self.given.name
        return name == PRETRAINED or (self.given.path(name) / DESCRIPTION).is_file()

    def make(self, problem: Problem) -> Any:
        name = self.given.name
        with blaming(self.given.text):
            folder = BUNDLED / problem.most_like() if name == PRETRAINED else self.given.path(name)
            description, weights = read_checkpoint(folder, problem.kind)
            if description.algorithm == OWN_CLASS:
                raise SettingError(f"its own class must load it: file.py:Name,checkpoint={name}")
            config = description.config | self.given.settings
            agent = _construct(description.algorithm, problem, config)
            agent.restore(description, weights)
        return agent

    def moved_name(self, files: UserFiles) -> str:
        if self.given.name == PRETRAINED:
            return PRETRAINED
        folder = self.given.path(self.given.name).resolve()
        return str(files.place(folder, [folder / DESCRIPTION, *folder.glob("*.safetensors")]))


class _Stock(AgentKind):
    is_stock = True
    made_for: ClassVar[ProblemKind]

    def fits(self) -> bool:
        return self.problem_kind == self.made_for and self.given.name.startswith(stock.PREFIX)

    @property
    def _policy(self) -> str:
        return self.given.name.removeprefix(stock.PREFIX)


class StockOrchestrator(_Stock):
    """`stock:POLICY` or `stock:package.Class` on a scenario. Its training tunes its settings."""

    made_for = "scenario"
    notes = (stock.NOTE,)

    @property
    def learns(self) -> bool:
        return True

    def make(self, problem: Problem) -> stock.StockAgent:
        try:
            class_name, config = stock.configured(self._policy, self.given.settings)
            class_path = [str(self.given.path(entry)) for entry in config.class_path]
            settings = config.model_copy(update={"class_path": class_path})
            return stock.StockAgent(cast(Scenario, problem), class_name, settings)
        except SettingError as error:
            raise SettingError(f"Agent {self.given.text}: {error}") from None

    def own_host(self, problem: Problem) -> Host:
        return self.make(problem).host

    def host_of(self, agent: stock.StockAgent, chosen: Host) -> Host:
        return agent.host

    def moved_settings(self, files: UserFiles) -> dict[str, Any]:
        entries = stock.configured(self._policy, self.given.settings)[1].class_path
        moved = [str(files.place(self.given.path(entry))) for entry in entries]
        return {"class_path": moved} if moved else {}


class StockPolicy(_Stock):
    """`stock:POLICY` on an application: one of its own."""

    made_for = "application"

    def make(self, problem: Problem) -> OwnPolicy:
        with blaming(self.given.text):
            if self.given.settings:
                raise SettingError("it takes no settings")
            look_up("stock policy", self._policy, dict.fromkeys(problem.stock_policies()))
        return OwnPolicy(self._policy)


def _guarded(text: str, agent: Any, problem: Problem, guard: type[Guarded] = Guarded) -> Agent:
    try:
        return guard(text, agent, problem)
    except BaseException:
        close(agent)
        raise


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
            return _guarded(self.given.text, agent, problem)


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
            return _guarded(self.given.text, agent, problem)

    def moved_settings(self, files: UserFiles) -> dict[str, Any]:
        """Any other name, such as a module's, is looked up in the image."""
        moved = super().moved_settings(files)
        if "agent" in (settings := self.given.settings):
            inner = AgentName(str(settings["agent"]), self.given.beside)
            for kind in (Bundled, Checkpoint, PluginFile):
                if (served := kind(inner, self.problem_kind)).fits():
                    return moved | {"agent": served.moved_name(files)}
        return moved


class Plugin(AgentKind):
    """`module:Name`, or the name of an entry point."""

    def fits(self) -> bool:
        package, colon, _ = self._target.partition(":")
        ours = {name.partition(":")[0] for name in (PRETRAINED, *AGENTS) if ":" in name}
        return bool(colon) and package not in ours

    @property
    def _target(self) -> str:
        name = self.given.name
        return name if ":" in name else plugins.installed().get(name, "")

    def _load(self) -> Any:
        with blaming(self.given.text):
            return plugins.load(self._target, self.given.beside)

    @property
    def learns(self) -> bool:
        return plugins.trains(self._load()) and "checkpoint" not in self.given.settings

    def make(self, problem: Problem) -> Agent:
        kind = self._load()
        guard = GuardedLearner if plugins.trains(kind) else Guarded
        with blaming(self.given.text):
            return _guarded(self.given.text, self._construct(kind, problem), problem, guard)

    def _construct(self, kind: Any, problem: Problem) -> Any:
        settings = self.given.settings
        if "checkpoint" not in settings:
            return plugins.construct(kind, problem, settings)
        folder = self.given.path(settings.pop("checkpoint"))
        if not hasattr(kind, "load"):
            raise SettingError("it needs a method `load(folder)` to take a checkpoint")
        if not folder.is_dir():
            raise SettingError(f"there is no folder {folder}")
        agent = plugins.construct(kind, problem, settings)
        agent.load(folder)
        return agent

    def moved_name(self, files: UserFiles) -> str:
        self._load()
        source = self._target.rpartition(":")[0]
        module, file = source.split("."), Path(sys.modules[source].__file__ or "").absolute()
        root = file.parents[len(module) - (file.stem != "__init__")]
        if root.resolve() == self.given.beside.resolve():
            files.files.update(source_files(root.resolve(), module))
        else:
            for one in source_files(root, module, package=module[0]):
                files.installed[str(one.relative_to(root))] = one
        return self.given.name

    def moved_settings(self, files: UserFiles) -> dict[str, Any]:
        moved = super().moved_settings(files)
        for key, value in self.given.settings.items():
            if key not in moved and isinstance(value, str) and os.path.isfile(value):
                moved[key] = str(files.place(Path(value)))
                files.settings.add(Path(value).resolve())
        return moved


class PluginFile(Plugin):
    """`file.py:Name`"""

    def fits(self) -> bool:
        return self.given.name.rpartition(":")[0].endswith(".py")

    def moved_name(self, files: UserFiles) -> str:
        source, _, member = self.given.name.rpartition(":")
        file = self.given.path(source).resolve()
        return f"{files.place(file, source_files(file.parent, [file.stem]))}:{member}"


class Unknown(AgentKind):
    """Any other name. Asking for its agent says what is wrong with it."""

    def fits(self) -> bool:
        return True

    @property
    def learns(self) -> bool:
        raise self._refusal([])

    def make(self, problem: Problem) -> Any:
        raise self._refusal([stock.PREFIX + policy for policy in problem.stock_policies()])

    def _refusal(self, also_known: list[str]) -> SettingError:
        name = self.given.name
        if name.endswith(".py"):
            return SettingError(f"Name the agent in the file, as in {name}:MyAgent.")
        if name and (folder := self.given.path(name)).is_dir():
            return SettingError(
                f"{folder} is not a checkpoint: it has no {DESCRIPTION}. What an agent of your own "
                "has saved is loaded with file.py:Name,checkpoint=FOLDER."
            )
        known = [*recipes_for(self.problem_kind), PRETRAINED, *also_known, *plugins.installed()]
        what = f"{name} acts on no {self.problem_kind}" if name in AGENTS else None
        return SettingError(f"{what or f'Unknown agent {name!r}'}; {suggest(name, known)}")
