"""From an agent's name, as users type it, to the agent."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from offramp.errors import SettingError
from offramp.problem import Problem, ProblemKind
from offramp_agents.specs import kinds, own_code, served
from offramp_agents.specs.files import UserFiles
from offramp_agents.specs.name import AgentName

_KINDS: tuple[type[kinds.AgentKind], ...] = (
    own_code.PythonObject,
    kinds.StockOrchestrator,
    kinds.StockPolicy,
    kinds.Bundled,
    kinds.Checkpoint,
    served.Grpc,
    served.Docker,
    own_code.PluginFile,
    own_code.Plugin,
    kinds.Unknown,
)
"""A name is of the first kind that it fits."""


class AgentSpec(AgentName):
    def on(self, problem_kind: ProblemKind) -> kinds.AgentKind:
        """What the name means there."""
        readings = (kind(self, problem_kind) for kind in _KINDS)
        return next(one for one in readings if one.fits())

    def make(self, problem: Problem) -> Any:
        return self.on(problem.kind).make(problem)

    def moved(self, problem_kind: ProblemKind, files: UserFiles) -> Self:
        """Notes the files that it needs, and gives the spec that finds their copies."""
        kind = self.on(problem_kind)
        text = self.text_with(kind.moved_name(files), kind.moved_settings(files))
        return replace(self, text=text, beside=files.moved(self.beside.resolve()))

    def with_those_it_takes(self, settings: Mapping[str, Any], problem: Problem) -> Self:
        """With each of these settings that it knows, and that its own text does not fix."""
        kind = self.on(problem.kind)
        taken = {
            key: value
            for key, value in settings.items()
            if key not in self.settings and kind.takes(key, problem)
        }
        return replace(self, text=self.text_with(self.name, taken)) if taken else self

    @property
    def learns(self) -> bool:
        """Whether it must be trained before it acts on a scenario. An unknown name is an error."""
        return self.on("scenario").learns

    def refuse_stock(self) -> None:
        """For a caller that relies on `act` alone."""
        if self.on("scenario").is_stock:
            raise SettingError(f"{self.name} decides inside the JVM: use `compare` or `run`.")

    def require_trained(self) -> None:
        self.refuse_stock()
        if self.learns:
            raise SettingError(f"{self.name} is untrained: give the checkpoint of `offramp train`.")
