"""The kinds of agent that are the user's own Python code."""

import os
import sys
from contextlib import closing
from functools import partial
from inspect import isclass
from pathlib import Path
from typing import Any

from offramp.errors import SettingError
from offramp.problem import Problem
from offramp_agents.learning.checkpoint import (
    PRETRAINED,
)
from offramp_agents.protocol import Agent
from offramp_agents.specs import plugins
from offramp_agents.specs.files import UserFiles
from offramp_agents.specs.guard import Guarded, GuardedLearner, blaming
from offramp_agents.specs.kinds import AgentKind, guarded, require_shared_network
from offramp_agents.specs.recipes import AGENTS
from offramp_agents.specs.sources import root_of, source_files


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
        return plugins.trains(self._load()) and "checkpoint" not in self._settings

    def make(self, problem: Problem) -> Guarded:
        return self._made(problem, {})

    def _to_construct(self) -> tuple[Any, dict[str, Any]]:
        return self._load(), self._settings

    def _made(self, problem: Problem, more: dict[str, Any]) -> Guarded:
        kind, settings = self._to_construct()
        guard = GuardedLearner if plugins.trains(kind) else Guarded
        with blaming(self.given.text):
            agent = self._construct(kind, problem, settings | more)
            return guarded(self.given.text, agent, problem, guard)

    @property
    def reloads(self) -> bool:
        return all(hasattr(self._load(), name) for name in ("save", "load"))

    def trained(self, problem: Problem, folder: Path) -> Agent:
        return self._made(problem, {"checkpoint": folder.absolute()})

    def require_transfer(self, trained_on: Problem, problem: Problem) -> None:
        super().require_transfer(trained_on, problem)
        with closing(self.make(trained_on)) as made, blaming(self.given.text):
            require_shared_network(made.agent, trained_on, problem)

    def takes(self, key: str, problem: Problem) -> bool:
        return plugins.takes(self._load(), key)

    def refresh(self) -> None:
        with blaming(self.given.text):
            plugins.refresh(self._target, self.given.beside)

    def _construct(self, kind: Any, problem: Problem, settings: dict[str, Any]) -> Any:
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
        root = root_of(source, file)
        if root.resolve() == self.given.beside.resolve():
            files.files.update(source_files(root.resolve(), module))
        else:
            for one in source_files(root, module, package=module[0]):
                files.installed[str(one.relative_to(root))] = one
        return self.given.name

    def moved_settings(self, files: UserFiles) -> dict[str, Any]:
        moved = super().moved_settings(files)
        for key, value in self._settings.items():
            if key not in moved and isinstance(value, str | Path) and os.path.isfile(value):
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


class PythonObject(Plugin):
    """A class, a `functools.partial` of one, an agent or a function, given in Python."""

    def fits(self) -> bool:
        return self.given.object is not None

    def _split(self, fresh: bool = False) -> tuple[Any, dict[str, Any]]:
        assert self.given.object is not None
        with blaming(self.given.text):
            value = self.given.object.fresh() if fresh else self.given.object.value
        if isinstance(value, partial) and isclass(value.func):
            if value.args:
                raise SettingError(f"Agent {self.given.text}: give its settings by keyword")
            return value.func, value.keywords
        return value, {}

    def _load(self) -> Any:
        kind = self._split()[0]
        if not hasattr(kind, "act") and (isclass(kind) or not _is_called_like_act(kind)):
            raise SettingError(
                f"Agent {self.given.text}: an agent is a name, a class or an object with "
                "`act(obs, info)`, or such a function. For settings, use functools.partial."
            )
        return kind

    @property
    def _settings(self) -> dict[str, Any]:
        return self._split()[1] | self.given.settings

    def _to_construct(self) -> tuple[Any, dict[str, Any]]:
        self._load()
        kind, keywords = self._split(fresh=True)
        return kind, keywords | self.given.settings

    def takes(self, key: str, problem: Problem) -> bool:
        return key not in self._settings and super().takes(key, problem)

    def refresh(self) -> None:
        """Its code is digested and sent as it is in memory."""

    def moved_name(self, files: UserFiles) -> str:
        return self.given.name


def _is_called_like_act(function: Any) -> bool:
    try:
        plugins.signature_of(function).bind("obs", "info")
    except TypeError, ValueError:
        return False
    return True
