"""A study is experiments x settings x agents x seeds. Each combination is a cell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from offramp import SettingError
from offramp.problem import Problem, kind_of, points
from offramp.runtime.hosts import Host, NotLinkedError
from offramp.settings import refuse_ambiguous
from offramp_agents.protocol import close
from offramp_agents.specs.kinds import AgentKind
from offramp_agents.specs.objects import UserObject
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.study.definition import Experiment, Study
from offramp_experiments.study.sweep import OF_AGENT, Point


@dataclass(frozen=True)
class Cell:
    experiment: str
    problem_name: str
    problem: Problem
    agent: AgentSpec
    label: str
    point: Point = field(default_factory=Point)
    seed: int = 0
    episodes: int = 0
    """With none, it only trains."""
    trains: bool = False
    trained_by: Cell | None = None
    """The cell that trains its agent, if that is on another problem."""
    not_run: str = ""
    """The reason, where the classes that it needs are not at hand."""

    @property
    def agent_kind(self) -> AgentKind:
        return self.agent.on(self.problem.kind)

    @property
    def training(self) -> Cell:
        """Its training alone."""
        return replace(self.trained_by or self, seed=self.seed, episodes=0)

    @property
    def needs_edgecloudsim(self) -> bool:
        return self.problem.needs_edgecloudsim or self.agent_kind.is_stock

    def own_host(self) -> Host | None:
        """Applications and stock agents take a build that has their classes."""
        return self.agent_kind.own_host(self.problem)

    @property
    def setting(self) -> str:
        return self.point.setting

    def make_agent(self, checkpoint: Path | None = None) -> Any:
        """With the `checkpoint` of its own training, if given."""
        kind = self.agent_kind
        return kind.trained(self.problem, checkpoint) if checkpoint else kind.make(self.problem)

    def left_out(self, reason: str) -> Cell:
        return replace(self, not_run=self.not_run or reason, trains=False, trained_by=None)

    def __str__(self) -> str:
        parts = self.experiment, self.setting, self.label, f"seed {self.seed}"
        return " | ".join(filter(None, parts))


def spec_of(given: Any, beside: Path) -> AgentSpec:
    """Of an agent's name, or of a Python object."""
    if isinstance(given, str):
        return AgentSpec(given, beside)
    own = UserObject.of(given)
    return AgentSpec(own.name, beside, own)


def _of_problem(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not key.startswith(OF_AGENT)}


def _of_agent(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key[len(OF_AGENT) :]: own for key, own in values.items() if key.startswith(OF_AGENT)}


class Problems:
    """An experiment's problems. Points that differ only in agents' settings share one."""

    def __init__(self, experiment: Experiment, beside: Path, fixed: Mapping[str, Any]) -> None:
        """`fixed` takes the place of what the experiment sets or sweeps."""
        self._fixed = fixed
        axes = {
            axis.name: list({repr(one): one for one in map(self._free, axis.steps)}.values())
            for axis in experiment.swept.axes
        }
        axes = {name: steps for name, steps in axes.items() if any(steps)}
        source, title = experiment.scenario, f"Experiment {experiment.title}"
        loaded = kind_of(source).load_sweep(
            source, {**experiment.set, **fixed}, axes, beside, title
        )
        self._found = dict(zip(map(repr, points(axes)), map(_linked, loaded), strict=True))

    def _free(self, given: Any) -> dict[str, Any]:
        values = _of_problem(given.values if isinstance(given, Point) else given.changes)
        return {key: value for key, value in values.items() if key not in self._fixed}

    def at(self, point: Point) -> tuple[Problem, str]:
        """With the reason that it cannot run, if no linked build has its classes."""
        return self._found[repr(self._free(point))]


def _linked(problem: Problem) -> tuple[Problem, str]:
    try:
        return problem.linked(), ""
    except NotLinkedError as error:
        return problem, str(error)


def _checked(cell: Cell) -> Cell:
    """It is left out if no linked build has its agent's class."""
    try:
        close(cell.make_agent())
    except NotLinkedError as error:
        return cell.left_out(str(error))
    return replace(cell, trains=cell.agent_kind.learns)


def _trained_elsewhere(cell: Cell, problem: Problem, train_at: Mapping[str, Any]) -> Cell:
    """A stock policy is still tuned at each point, since that favours it."""
    if not cell.trains or cell.agent_kind.is_stock or problem == cell.problem:
        return cell
    cell.agent_kind.require_transfer(problem, cell.problem)
    point = Point.of(cell.point.values | dict(train_at))
    return replace(cell, trained_by=replace(cell, problem=problem, point=point))


def _unseeded(one: Experiment, specs: Sequence[AgentSpec], beside: Path) -> Iterator[Cell]:
    """A cell for each point and agent."""
    problems = Problems(one, beside, {})
    training = Problems(one, beside, one.train_at) if one.train_at else None
    untaken = set(_of_agent(dict.fromkeys(one.swept.keys)))
    for point in one.swept.points():
        (problem, missing), settings = problems.at(point), _of_agent(point.values)
        refuse_ambiguous(settings)
        for entrant, spec in zip(one.entrants, specs, strict=True):
            cell = Cell(one.title, one.scenario_name, problem, spec, entrant.label, point)
            if missing:
                untaken.clear()
                yield cell.left_out(missing)
                continue
            agent = spec.with_those_it_takes(settings, problem)
            untaken -= agent.settings.keys() - spec.settings.keys() if untaken else set()
            cell = _checked(replace(cell, agent=agent))
            yield (
                _trained_elsewhere(cell, training.at(point)[0], one.train_at) if training else cell
            )
        if untaken:
            raise SettingError(
                f"Experiment {one.title}: {OF_AGENT}{min(untaken)} changes no agent. None has such "
                "a setting, or each that has it fixes it after its name."
            )


def cells_of(study: Study, beside: Path) -> list[Cell]:
    """Checks every scenario and agent, so that a mistake stops the study before it starts."""
    cells = []
    for one in study.experiments:
        specs = [spec_of(entrant.given, beside) for entrant in one.entrants]
        for spec in specs:
            spec.on(kind_of(one.scenario).kind).refresh()
        given = one.episodes or ("episodes" in study.model_fields_set and study.episodes)
        for cell in _unseeded(one, specs, beside):
            episodes = given or cell.problem.usual_episodes
            cells += [replace(cell, seed=seed, episodes=episodes) for seed in study.seeds]
    return cells
