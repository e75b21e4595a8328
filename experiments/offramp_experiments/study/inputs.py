"""The user's files and builds that a cell depends on, and the same cell with them elsewhere."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from offramp.runtime.builds import Build
from offramp_agents.specs.files import UserFiles
from offramp_experiments.study.cells import Cell


@dataclass
class Inputs(UserFiles):
    """`visit` notes what a cell needs, and gives the cell as it is with `files` under `root`."""

    homes: Mapping[Build, Build] = field(default_factory=dict)
    """The builds to use in place of the user's."""
    builds: set[Build] = field(default_factory=set)

    def visit(self, cell: Cell) -> Cell:
        if cell.not_run:
            return cell
        if (host := cell.own_host()) and host.build:
            self.builds.add(host.build)
        problem = cell.problem.with_files({one: self.place(one) for one in cell.problem.files()})
        agent = cell.agent.moved(problem.kind, self)
        return replace(cell, problem=problem.with_builds(self.homes), agent=agent)


def inputs_of(cells: Iterable[Cell]) -> Inputs:
    inputs = Inputs()
    for cell in {(id(cell.problem), cell.agent): cell for cell in cells}.values():
        inputs.visit(cell)
    return inputs
