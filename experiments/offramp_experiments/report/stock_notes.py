"""What a reader must know about a study's stock rows."""

from collections.abc import Sequence

from offramp_experiments.study.definition import Cell


def stock_notes(cells: Sequence[Cell]) -> list[str]:
    notes = []
    for cell in cells:
        if cell.not_run:
            notes.append(f"Some rows were not run. {cell.not_run}")
        elif cell.needs_edgecloudsim:
            notes += [*cell.problem.notes(cell.problem_name), *cell.agent_kind.notes]
    return list(dict.fromkeys(notes))
