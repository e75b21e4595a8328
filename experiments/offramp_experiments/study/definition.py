"""A study as a file or a call states it: experiments, their sweeps and agents, and the seeds."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import Field, field_serializer, field_validator, model_validator

from offramp.errors import look_up, suggest
from offramp.problem import APP_PREFIX, Problem
from offramp.scenario.keys import Scenario
from offramp.settings import Settings, find_yaml, read_yaml
from offramp_agents.learning.training import EPISODES_PER_SEED, MAX_SEED
from offramp_agents.specs.objects import full_name_of, name_of
from offramp_experiments.analysis.catalogue import require_free, require_ranking
from offramp_experiments.study.sweep import OF_AGENT, Sweep

BUNDLED = Path(__file__).parent / "bundled"
MAX_CELLS = 100_000
Style = Literal["report", "ieee"]


def require_style(style: str) -> str:
    return look_up("style", style, {name: name for name in get_args(Style)})


def _no_repeats(what: str, values: Iterable[Any], advice: str = "") -> None:
    if twice := [text for text, count in Counter(map(repr, values)).items() if count > 1]:
        raise ValueError(f"{what} {twice[0]} is repeated{advice}")


def _require_label(label: Any) -> None:
    if not isinstance(label, str):
        raise ValueError(f"the label {label!r} is not text; put it in quotes")
    if not label.strip():
        raise ValueError("a label is empty")


def _named(given: Any, in_full: bool = False) -> str:
    return given if isinstance(given, str) else (full_name_of if in_full else name_of)(given)


class Entrant(NamedTuple):
    """An agent of an experiment."""

    label: str
    given: Any
    """Its name with any settings, or a Python object."""


class Experiment(Settings):
    scenario: Any
    """A scenario, or `app:NAME` for an EdgeCloudSim application. In Python, also a loaded one."""
    agents: list[Any] = Field(min_length=1)
    """Each is an agent, or `{label: agent}`."""
    name: str | None = None
    """Its heading in the report; by default the scenario's name."""
    set: dict[str, Any] = Field(default_factory=dict)
    sweep: dict[str, Any] = Field(default_factory=dict)
    """Every combination of these values is run."""
    train_at: dict[str, Any] = Field(default_factory=dict)
    """Learners train with these values, and are tested at each point of the sweep."""
    episodes: int | None = Field(None, ge=1, le=EPISODES_PER_SEED)
    """In place of the study's."""

    @property
    def scenario_name(self) -> str:
        if isinstance(self.scenario, Problem):
            return "scenario" if self.scenario.kind == "scenario" else f"{APP_PREFIX}application"
        return str(self.scenario)

    @property
    def title(self) -> str:
        return self.name or self.scenario_name

    @property
    def entrants(self) -> list[Entrant]:
        return [
            Entrant(*next(iter(one.items())))
            if isinstance(one, Mapping)
            else Entrant(_named(one), one)
            for one in self.agents
        ]

    @property
    def swept(self) -> Sweep:
        return Sweep.of(self.sweep, {})

    @field_validator("scenario")
    @classmethod
    def _names_a_problem(cls, scenario: Any) -> Any:
        if not isinstance(scenario, str | Problem):
            raise ValueError("must be a scenario's name or file")
        return scenario

    @field_validator("agents", mode="before")
    @classmethod
    def _one_label_an_entry(cls, agents: Any) -> Any:
        if not isinstance(agents, Mapping | list):
            raise ValueError("must be a list of agents, or `label: agent` lines")
        entries: list[Any] = []
        for one in agents if isinstance(agents, list) else [agents]:
            labelled = isinstance(one, Mapping)
            for label, given in one.items() if labelled else [(_named(one), one)]:
                _require_label(label)
                if isinstance(given, Mapping | list | int | float | None):
                    raise ValueError(
                        f"{label if labelled else given} names no agent. One with settings needs "
                        'quotes inside brackets or braces, as in "mappo,episodes=500"'
                    )
                entries.append({label: given} if labelled else given)
        return entries

    @field_validator("sweep")
    @classmethod
    def _values_are_listed(cls, sweep: dict[str, Any]) -> dict[str, Any]:
        for key, values in sweep.items():
            if not (values and isinstance(values, list | Mapping)):
                raise ValueError(f"{key} needs a list of at least 1 value, or `label: value` lines")
            for label in values if isinstance(values, Mapping) else ():
                _require_label(label)
            _no_repeats(key, values.values() if isinstance(values, Mapping) else values)
        return sweep

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        _no_repeats("agent", (one.label for one in self.entrants), "; give each its own label")
        _no_repeats("key", [*self.set, *self.swept.keys])
        if own := [key for key in (*self.set, *self.train_at) if key.startswith(OF_AGENT)]:
            raise ValueError(f"{own[0]} can only be swept; else write it after the agent's name")
        for axis in self.swept.axes:
            keys = [key for key in axis.keys if not key.startswith(OF_AGENT)]
            if 0 < sum(key in self.train_at for key in keys) < len(keys):
                raise ValueError(f"{axis.name} move together, so train_at needs all or none")
        return self

    @field_serializer("scenario")
    def _scenario_by_name(self, scenario: Any) -> str:
        return self.scenario_name

    @field_serializer("agents")
    def _agents_by_name(self, agents: list[Any]) -> list[Any]:
        names = ((label, _named(given, in_full=True)) for label, given in self.entrants)
        return [name if label == name else {label: name} for label, name in names]


class Metric(Settings):
    function: Any
    """`file.py:name` or `module:name`. In Python, also the function itself."""
    label: str | None = None
    higher_is_better: bool = False

    @model_validator(mode="before")
    @classmethod
    def _a_function_is_enough(cls, given: Any) -> Any:
        return given if isinstance(given, Mapping) else {"function": given}

    @field_validator("function")
    @classmethod
    def _can_be_called(cls, function: Any) -> Any:
        if not (callable(function) or (isinstance(function, str) and ":" in function)):
            raise ValueError("must be a function of the outcomes, named as in file.py:my_cost")
        return function

    @field_serializer("function")
    def _by_name(self, function: Any) -> str:
        return _named(function, in_full=True)


class Study(Settings):
    format: Literal[1] = 1
    name: str
    experiments: list[Experiment] = Field(min_length=1)
    seeds: list[Annotated[int, Field(ge=0, le=MAX_SEED)]] = Field([0], min_length=1)
    """Each trains every learner anew, and has evaluation episodes of its own."""
    episodes: int = Field(Scenario.usual_episodes, ge=1, le=EPISODES_PER_SEED)
    """Evaluation episodes for each seed."""
    metrics: dict[str, Metric] = Field(default_factory=dict)
    """The study's own measures, by their columns' names."""
    rank_by: str | None = None
    """The column that says which agent is best. By default the cost, or QoE, or the failures."""
    labels: dict[str, str] = Field(default_factory=dict)
    """Names for swept keys."""
    style: Style = "report"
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

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        for name in self.metrics:
            require_free(name)
        if self.rank_by is not None:
            require_ranking(self.rank_by, self.metrics)
        axes = [axis for one in self.experiments for axis in one.swept.axes]
        swept = dict.fromkeys(name for axis in axes for name in (axis.name, *axis.keys))
        for key, label in self.labels.items():
            _require_label(label)
            if ", ".join(map(str.strip, key.split(","))) not in swept:
                hint = suggest(key, swept) if swept else "this study sweeps nothing."
                raise ValueError(
                    f"labels: {key!r} is no swept key; {hint} Agents get labels under `agents`."
                )
        return self


def load_study(name: str) -> tuple[Study, Path]:
    """A bundled study or a YAML file, and the folder that its paths are relative to."""
    path = find_yaml("study", name, BUNDLED)
    values = read_yaml(path)
    if values.get("name", {}) == {}:
        values["name"] = path.stem
    return Study.parse(values, f"Study {name}"), path.parent
