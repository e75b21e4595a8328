"""A study is experiments x settings x agents x seeds. Each combination is a cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from offramp import Scenario, load_scenario
from offramp.settings import Settings, find_yaml, read_yaml
from offramp_agents.registry import AgentSpec
from offramp_agents.training import EPISODES_PER_SEED, MAX_SEED

BUNDLED = Path(__file__).parent / "studies"
MAX_CELLS = 100_000


def _no_repeats(what: str, values: list[Any]) -> None:
    texts = [repr(value) for value in values]
    if len(set(texts)) < len(texts):
        raise ValueError(
            f"{what} {next(text for text in texts if texts.count(text) > 1)} is repeated"
        )


class Experiment(Settings):
    scenario: str
    agents: list[str] = Field(min_length=1)
    name: str | None = None
    """Its heading in the report; by default the scenario's name."""
    set: dict[str, Any] = Field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Every combination of these values is run."""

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


@dataclass(frozen=True)
class Cell:
    experiment: str
    scenario_name: str
    scenario: Scenario
    point: dict[str, Any]
    """The swept keys' values."""
    agent: AgentSpec
    seed: int
    episodes: int

    @property
    def setting(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.point.items())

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
            for point in one.points():
                scenario = load_scenario(one.scenario, one.set | point, beside)
                for text in one.agents:
                    agent = AgentSpec(text, beside)
                    close(agent.make(scenario))
                    cells += [
                        Cell(one.title, one.scenario, scenario, point, agent, seed, self.episodes)
                        for seed in self.seeds
                    ]
        return cells


def close(agent: object) -> None:
    if hasattr(agent, "close"):
        agent.close()


def load_study(name: str) -> tuple[Study, Path]:
    """A bundled study or a YAML file, and the folder that its paths are relative to."""
    path = find_yaml("study", name, BUNDLED)
    return Study.parse({"name": path.stem} | read_yaml(path), f"Study {name}"), path.parent
