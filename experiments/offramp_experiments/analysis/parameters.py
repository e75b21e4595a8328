"""Each experiment's parameters, with their sources."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from offramp import load_scenario
from offramp.problem import Problem
from offramp.scenario.sources import source_of, sources
from offramp.settings import flattened

if TYPE_CHECKING:
    from offramp_experiments.study.cells import Cell


def _used_values(problem: Problem) -> dict[str, Any]:
    """Under dotted keys, with a key for each of a road's sites."""
    values = problem.used_values()
    if sites := values.get("road", {}).get("sites"):
        values["road"]["sites"] = {
            index: ", ".join(f"{key} {_text(own)}" for key, own in site.items() if own is not None)
            for index, site in enumerate(sites)
        }
    if isinstance(rows := values.get("workload"), tuple):
        values["workload"] = f"{len(rows):,} tasks"
    return flattened(values)


def _text(value: Any) -> str:
    if isinstance(value, Path):
        return value.name
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_text, value)) + "]"
    return f"{value:.10g}" if isinstance(value, float) else "none" if value is None else str(value)


def parameter_table(cells: Sequence[Cell]) -> pd.DataFrame:
    experiments: dict[str, dict[str, Cell]] = {}
    for cell in cells:
        experiments.setdefault(cell.experiment, {})[cell.setting] = cell
    rows = []
    for experiment, by_setting in experiments.items():
        name = next(iter(by_setting.values())).problem_name
        known = sources(name)
        original = _used_values(load_scenario(name)) if known else {}
        used = [_used_values(cell.problem) for cell in by_setting.values()]
        for key in dict.fromkeys(key for values in used for key in values if key != "format"):
            values = list(dict.fromkeys(one.get(key) for one in used))
            unchanged = key in original and values == [original[key]]
            source = source_of(key, known) if unchanged else "this study"
            rows.append((experiment, key, "; ".join(map(_text, values)), source))
    return pd.DataFrame(rows, columns=["experiment", "key", "text", "source"])
