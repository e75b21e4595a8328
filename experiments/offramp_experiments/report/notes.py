"""What a reader must know about a study's problems and its stock rows."""

from collections.abc import Sequence

from offramp_experiments.study.cells import Cell


def notes_on(cells: Sequence[Cell]) -> list[str]:
    ran = {id(cell.problem): cell for cell in cells if not cell.not_run}
    by_problem = {key: cell.problem.notes(cell.problem_name) for key, cell in ran.items()}
    notes = []
    for cell in cells:
        if cell.not_run:
            notes.append(f"Some rows were not run. {cell.not_run}")
            continue
        notes += by_problem[id(cell.problem)]
        if cell.needs_edgecloudsim:
            notes += cell.agent_kind.notes
    return list(dict.fromkeys(notes))
