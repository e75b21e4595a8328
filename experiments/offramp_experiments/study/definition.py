"""A study is experiments x settings x agents x seeds. Each combination is a cell."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from offramp import Scenario, load_scenario
from offramp.attach import Application, load_application
from offramp.problem import APP_PREFIX
from offramp.runtime.hosts import NotLinkedError
from offramp.scenario.keys import resolve_scenario
from offramp.scenario.needless_keys import refuse_needless
from offramp.scenario.sweeps import needless_in_sweep
from offramp.settings import Settings, find_yaml, merged, read_yaml
from offramp.traces import trace_of
from offramp_agents.learning.training import EPISODES_PER_SEED, MAX_SEED
from offramp_agents.protocol import close
from offramp_agents.rules import stock
from offramp_agents.specs.app_agents import AppAgentSpec
from offramp_agents.specs.registry import AgentSpec

BUNDLED = Path(__file__).parent / "bundled"
MAX_CELLS = 100_000
APP_EPISODES = 3
"""The default for an application, whose one episode can hold a million tasks."""


def _no_repeats(what: str, values: list[Any]) -> None:
    texts = [repr(value) for value in values]
    if len(set(texts)) < len(texts):
        raise ValueError(
            f"{what} {next(text for text in texts if texts.count(text) > 1)} is repeated"
        )


class Experiment(Settings):
    scenario: str
    """A scenario, or `app:NAME` for an EdgeCloudSim application."""
    agents: list[str] = Field(min_length=1)
    name: str | None = None
    """Its heading in the report; by default the scenario's name."""
    set: dict[str, Any] = Field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Every combination of these values is run."""
    episodes: int | None = Field(None, ge=1, le=EPISODES_PER_SEED)
    """In place of the study's."""

    @property
    def title(self) -> str:
        return self.name or self.scenario

    @model_validator(mode="after")
    def _nothing_twice(self) -> Self:
        _no_repeats("agent", self.agents)
        _no_repeats("key", [*self.set, *self.sweep])
        for key, values in self.sweep.items():
            _no_repeats(key, values)
        return self

    def points(self) -> Iterator[dict[str, Any]]:
        for values in product(*self.sweep.values()):
            yield dict(zip(self.sweep, values, strict=True))

    @property
    def attached(self) -> bool:
        return self.scenario.startswith(APP_PREFIX)

    def load(self, point: dict[str, Any], beside: Path) -> tuple[Scenario | Application, str]:
        """Its scenario at this point, and why that cannot run, if it cannot."""
        if not self.attached:
            return load_scenario(self.scenario, self.set | point, beside), ""
        application = load_application(self.scenario, self.set | point, beside)
        try:
            return application.linked(), ""
        except NotLinkedError as error:
            return application, str(error)

    def load_points(self, beside: Path) -> list[tuple[Scenario | Application, str]]:
        """`load` for each of its points. A key needs to have an effect at only one of them."""
        if self.attached or not self.sweep:
            return [self.load(point, beside) for point in self.points()]
        resolved = [
            resolve_scenario(self.scenario, self.set | point, beside) for point in self.points()
        ]
        refuse_needless(needless_in_sweep(self.sweep, resolved), f"Experiment {self.title}")
        return [(one.scenario, "") for one in resolved]

    def spec(self, agent: str, beside: Path) -> AgentSpec:
        plain = AgentSpec(agent, beside)
        if plain.name.startswith(stock.PREFIX):
            return (AppAgentSpec if self.attached else stock.StockSpec)(agent, beside)
        return AppAgentSpec(agent, beside) if self.attached and not plain.is_outside else plain


@dataclass(frozen=True)
class Cell:
    experiment: str
    scenario_name: str
    scenario: Scenario | Application
    point: dict[str, Any]
    """The swept keys' values."""
    agent: AgentSpec
    seed: int
    episodes: int
    not_run: str = ""
    """The reason, where the classes that it needs are not at hand."""

    @property
    def needs_edgecloudsim(self) -> bool:
        return isinstance(self.scenario, Application) or isinstance(self.agent, stock.StockSpec)

    @property
    def setting(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.point.items())

    @property
    def work(self) -> str:
        """Equal for cells that differ only in their labels, and so have the same results."""
        parts = self.scenario.model_dump_json(), self.agent.text, self.seed, self.episodes
        return hashlib.sha256(repr((*parts, self.not_run)).encode()).hexdigest()

    def make_agent(self) -> Any:
        return self.agent.make(self.scenario)

    def __str__(self) -> str:
        parts = self.experiment, self.setting, self.agent.text, f"seed {self.seed}"
        return " | ".join(filter(None, parts))


class Study(Settings):
    format: Literal[1] = 1
    name: str
    experiments: list[Experiment] = Field(min_length=1)
    seeds: list[Annotated[int, Field(ge=0, le=MAX_SEED)]] = Field([0], min_length=1)
    """Each trains every learner anew, and has evaluation episodes of its own."""
    episodes: int = Field(100, ge=1, le=EPISODES_PER_SEED)
    """Evaluation episodes for each seed."""
    notes: list[str] = Field(default_factory=list)
    """Paragraphs for the top of the report."""

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        _no_repeats("seed", self.seeds)
        _no_repeats("experiment name", [one.title for one in self.experiments])
        cells = sum(
            len(one.agents) * prod(map(len, one.sweep.values())) for one in self.experiments
        )
        if cells * len(self.seeds) > MAX_CELLS:
            raise ValueError(f"it has more than the limit of {MAX_CELLS:,} cells")
        return self

    def cells(self, beside: Path) -> list[Cell]:
        """Checks every scenario and agent, so that a mistake stops the study before it starts."""
        cells = []
        for one in self.experiments:
            unset = one.attached and "episodes" not in self.model_fields_set
            episodes = one.episodes or (APP_EPISODES if unset else self.episodes)
            loaded = one.load_points(beside)
            for point, (scenario, missing) in zip(one.points(), loaded, strict=True):
                if isinstance(scenario, Scenario):
                    trace_of(scenario)
                for text in one.agents:
                    agent = one.spec(text, beside)
                    not_run = missing or _check(agent, scenario)
                    cells += [
                        Cell(
                            one.title, one.scenario, scenario, point, agent, seed, episodes, not_run
                        )
                        for seed in self.seeds
                    ]
        return cells


def _check(agent: AgentSpec, scenario: Any) -> str:
    """Why the agent cannot run, if no linked build has its class."""
    try:
        close(agent.make(scenario))
    except NotLinkedError as error:
        return str(error)
    return ""


def load_study(name: str) -> tuple[Study, Path]:
    """A bundled study or a YAML file, and the folder that its paths are relative to."""
    path = find_yaml("study", name, BUNDLED)
    return Study.parse(merged({"name": path.stem}, read_yaml(path)), f"Study {name}"), path.parent
