"""The columns that say which cell a table's row comes from."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from offramp.runtime.hosts import Host
from offramp_experiments.analysis.catalogue import is_taken
from offramp_experiments.study.cells import Cell
from offramp_experiments.study.sweep import Point, number_of


def hosts_of(cells: Sequence[Cell], usual: Host) -> list[Host | None]:
    """What evaluates each cell."""
    found: dict[object, Host] = {}
    for cell in cells:
        if not cell.not_run and (key := (id(cell.problem), cell.agent)) not in found:
            found[key] = cell.own_host() or usual
    return [found.get((id(cell.problem), cell.agent)) for cell in cells]


def _swept(point: Point) -> dict[str, tuple[float | None, str]]:
    """Each key's value as a number, if it is one, and as text. A label takes the place of both."""
    found = {}
    for step in point.steps:
        for place, (key, value) in enumerate(step.changes.items()):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            labelled = step.label is not None and place == 0
            found[key] = (None, str(step.label)) if labelled else (number_of(key, value), text)
    return found


class RowLabels:
    """`of_cells` has a row for each cell, and `of_trainings` one for where that cell trained."""

    def __init__(self, cells: Sequence[Cell], usual: Host, metrics: Sequence[str]) -> None:
        trainings = [cell.trained_by or cell for cell in cells]
        points = {id(cell.point): cell.point for cell in (*cells, *trainings)}
        self._swept = {key: _swept(point) for key, point in points.items()}
        keys = dict.fromkeys(key for cell in cells for key in self._swept[id(cell.point)])
        self._columns = {
            key: f"sweep.{key}" if is_taken(key) or key in metrics else key
            for key in keys
            if key != "vehicles"  # Every table has that column.
        }
        values = (one for swept in self._swept.values() for one in swept.items())
        self._texts = {key for key, (number, _) in values if number is None}
        self.text_columns = [name for key, name in self._columns.items() if key in self._texts]
        self.hosts = hosts_of(cells, usual)
        self.evaluated_on = list(dict.fromkeys(str(one) for one in self.hosts if one))
        self.of_cells = self._table(cells, cells, usual)
        self.of_trainings = self._table(trainings, cells, usual)

    def _table(self, places: Sequence[Cell], cells: Sequence[Cell], usual: Host) -> pd.DataFrame:
        table: dict[str, Any] = {
            "experiment": [cell.experiment for cell in cells],
            "scenario": [cell.problem_name for cell in cells],
            "host": [
                host.name if host else "edgecloudsim" if cell.needs_edgecloudsim else usual.name
                for cell, host in zip(cells, self.hosts, strict=True)
            ],
            "build": [str(host.build.home) if host and host.build else "" for host in self.hosts],
            "agent": [cell.label for cell in cells],
            "agent_name": [cell.agent.text for cell in cells],
            "setting": [place.setting for place in places],
            "vehicles": pd.array([place.problem.vehicles for place in places], "Int64"),
        }
        for key, name in self._columns.items():
            found = (self._swept[id(place.point)].get(key, (None, "")) for place in places)
            numbers, texts = zip(*found, strict=True)
            table[name] = list(texts) if key in self._texts else pd.to_numeric(list(numbers))
        return pd.DataFrame(table | {"seed": [cell.seed for cell in cells]})
