"""A study is experiments x settings x agents x seeds. Each combination is a cell."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from offramp.problem import Problem, kind_of, points
from offramp.runtime.hosts import Host, NotLinkedError
from offramp.scenario.keys import Scenario
from offramp.settings import Settings, find_yaml, merged, read_yaml
from offramp_agents.learning.training import EPISODES_PER_SEED, MAX_SEED
from offramp_agents.protocol import close
from offramp_agents.specs.kinds import AgentKind
from offramp_agents.specs.registry import AgentSpec

BUNDLED = Path(__file__).parent / "bundled"
MAX_CELLS = 100_000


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

    def problems(self, beside: Path) -> Sequence[Problem]:
        """One for each point of its sweep."""
        title = f"Experiment {self.title}"
        return kind_of(self.scenario).load_sweep(self.scenario, self.set, self.sweep, beside, title)


@dataclass(frozen=True)
class Cell:
    experiment: str
    problem_name: str
    problem: Problem
    point: dict[str, Any]
    """The swept keys' values."""
    agent: AgentSpec
    seed: int
    episodes: int
    not_run: str = ""
    """The reason, where the classes that it needs are not at hand."""

    @property
    def agent_kind(self) -> AgentKind:
        return self.agent.on(self.problem.kind)

    @property
    def trains(self) -> bool:
        return not self.not_run and self.agent_kind.learns

    @property
    def needs_edgecloudsim(self) -> bool:
        return self.problem.needs_edgecloudsim or self.agent_kind.is_stock

    def own_host(self) -> Host | None:
        """Applications and stock agents take a build that has their classes."""
        return self.agent_kind.own_host(self.problem)

    @property
    def setting(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.point.items())

    @property
    def work(self) -> str:
        """Equal for cells that differ only in their labels, and so have the same results."""
        parts = self.problem.model_dump_json(), self.agent.text, self.seed, self.episodes
        return hashlib.sha256(repr((*parts, self.not_run)).encode()).hexdigest()

    def make_agent(self) -> Any:
        return self.agent.make(self.problem)

    def __str__(self) -> str:
        parts = self.experiment, self.setting, self.agent.text, f"seed {self.seed}"
        return " | ".join(filter(None, parts))


class Study(Settings):
    format: Literal[1] = 1
    name: str
    experiments: list[Experiment] = Field(min_length=1)
    seeds: list[Annotated[int, Field(ge=0, le=MAX_SEED)]] = Field([0], min_length=1)
    """Each trains every learner anew, and has evaluation episodes of its own."""
    episodes: int = Field(Scenario.usual_episodes, ge=1, le=EPISODES_PER_SEED)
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
            for point, loaded in zip(points(one.sweep), one.problems(beside), strict=True):
                problem, missing = _linked(loaded)
                given = "episodes" in self.model_fields_set
                episodes = one.episodes or (self.episodes if given else problem.usual_episodes)
                for agent in (AgentSpec(text, beside) for text in one.agents):
                    not_run = missing or _check(agent, problem)
                    cells += [
                        Cell(
                            one.title, one.scenario, problem, point, agent, seed, episodes, not_run
                        )
                        for seed in self.seeds
                    ]
        return cells


def _linked(problem: Problem) -> tuple[Problem, str]:
    """With the reason that it cannot run, if no linked build has its classes."""
    try:
        return problem.linked(), ""
    except NotLinkedError as error:
        return problem, str(error)


def _check(agent: AgentSpec, problem: Problem) -> str:
    """Why the agent cannot run, if no linked build has its class."""
    try:
        close(agent.make(problem))
    except NotLinkedError as error:
        return str(error)
    return ""


def load_study(name: str) -> tuple[Study, Path]:
    """A bundled study or a YAML file, and the folder that its paths are relative to."""
    path = find_yaml("study", name, BUNDLED)
    return Study.parse(merged({"name": path.stem}, read_yaml(path)), f"Study {name}"), path.parent
