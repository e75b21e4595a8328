"""A class for each kind of agent name: how its agent is made, and what that needs."""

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
from offramp_agents.protocol import close
from offramp_agents.rules import stock
from offramp_agents.specs import plugins
from offramp_agents.specs.files import UserFiles
from offramp_agents.specs.guard import Guarded, blaming
from offramp_agents.specs.name import AgentName
from offramp_agents.specs.recipes import AGENTS, class_for, recipes_for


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

    @property
    def reloads(self) -> bool:
        """Whether `trained` can make it again from what its training saved."""
        return False

    def trained(self, problem: Problem, folder: Path) -> Any:
        """As `make`, with the checkpoint of its own training."""
        raise TypeError(f"{self.given.text} does not reload.")

    def require_transfer(self, trained_on: Problem, problem: Problem) -> None:
        """Refuses, before any training, a learner that could not go from one to the other."""
        if not self.reloads:
            raise SettingError(
                f"Agent {self.given.text}: it needs `save(folder)` and `load(folder)`, to be "
                "trained at one setting and tested at others."
            )

    def takes(self, key: str, problem: Problem) -> bool:
        """Whether it is known to have this setting."""
        return False

    def refresh(self) -> None:  # noqa: B027
        """Takes up any edit to its source that was made since this process imported it."""

    def own_host(self, problem: Problem) -> Host | None:
        """The host that it must run on. None if the user may choose."""
        return problem.own_host()

    def host_of(self, agent: Any, chosen: Host) -> Host:
        """The host to play the agent that `make` gave on, after any training."""
        return chosen

    @property
    def _settings(self) -> dict[str, Any]:
        return self.given.settings

    def moved_name(self, files: UserFiles) -> str:
        """Notes the files that the name stands for, and names their copies."""
        return self.given.name

    def moved_settings(self, files: UserFiles) -> dict[str, Any]:
        """Notes the files that settings name, and gives those settings for their copies."""
        if (folder := self._settings.get("checkpoint")) is None:
            return {}
        return {"checkpoint": str(files.place(self.given.path(folder)))}


def _construct(algorithm: str, problem: Problem, config: Mapping[str, Any]) -> Any:
    kind = resolve_name(f"offramp_agents.{class_for(algorithm, problem.kind, config)}")
    agent = plugins.construct(kind, problem, config)
    problem.wiring(getattr(agent, "interface", Interface()))
    return agent


def _restored(folder: Path, problem: Problem, settings: Mapping[str, Any]) -> Any:
    description, weights = read_checkpoint(folder, problem.kind)
    if description.algorithm == OWN_CLASS:
        raise SettingError(f"its own class must load it: file.py:Name,checkpoint={folder}")
    agent = _construct(description.algorithm, problem, {**description.config, **settings})
    agent.restore(description, weights)
    return agent


def _has_setting(agent: Any, key: str) -> bool:
    """Of a bundled agent."""
    config = getattr(agent, "Config", None) or type(getattr(agent, "config", None))
    handed_on = agent.library_settings() if hasattr(agent, "library_settings") else ()
    return key in getattr(config, "model_fields", ()) or key in handed_on


def require_shared_network(agent: Any, trained_on: Problem, problem: Problem) -> None:
    one_for_all = getattr(getattr(agent, "config", None), "shared", True)
    if not one_for_all and trained_on.vehicles != problem.vehicles:
        raise SettingError(
            f"it would train a network for each of {trained_on.vehicles} vehicles, and be tested "
            f"with {problem.vehicles}; give it the setting shared=true"
        )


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

    @property
    def reloads(self) -> bool:
        return self.learns

    def trained(self, problem: Problem, folder: Path) -> Any:
        with blaming(self.given.text):
            return _restored(folder, problem, {})

    def require_transfer(self, trained_on: Problem, problem: Problem) -> None:
        agent = self.make(trained_on)
        with blaming(self.given.text):
            require_shared_network(agent, trained_on, problem)

    def takes(self, key: str, problem: Problem) -> bool:
        return _has_setting(self.make(problem), key)


class Checkpoint(AgentKind):
    """A folder that `offramp train` wrote, or the bundled weights."""

    def fits(self) -> bool:
        name = self.given.name
        return name == PRETRAINED or (self.given.path(name) / DESCRIPTION).is_file()

    def _folder(self, problem: Problem) -> Path:
        name = self.given.name
        return BUNDLED / problem.most_like() if name == PRETRAINED else self.given.path(name)

    def make(self, problem: Problem) -> Any:
        with blaming(self.given.text):
            return _restored(self._folder(problem), problem, self.given.settings)

    def takes(self, key: str, problem: Problem) -> bool:
        """Only the settings that still change how trained weights act."""
        return key in ("selector", "order") and _has_setting(self.make(problem), key)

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

    def takes(self, key: str, problem: Problem) -> bool:
        return key in stock.StockConfig.model_fields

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


def guarded(text: str, agent: Any, problem: Problem, guard: type[Guarded] = Guarded) -> Guarded:
    try:
        return guard(text, agent, problem)
    except BaseException:
        close(agent)
        raise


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
