"""Each experiment's parameters, with the source that the bundled scenario's comments give."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from offramp import load_scenario
from offramp.scenario import BUNDLED
from offramp.settings import flattened

if TYPE_CHECKING:
    from offramp_experiments.study import Cell

_LINE = re.compile(r"(?P<indent> *)(?P<key>\w+):(?P<value>[^#]*)(# (?P<source>.*))?")


def sources(name: str) -> dict[str, str]:
    """By dotted key. A section's source holds for all its keys."""
    found: dict[str, str] = {}
    path: list[str] = []
    for line in (BUNDLED / f"{name}.yaml").read_text(encoding="utf-8").splitlines():
        if not (match := _LINE.fullmatch(line)):
            continue
        path[len(match["indent"]) // 2 :] = [match["key"]]
        if path == ["extends"]:
            found |= sources(match["value"].strip())
        elif match["source"]:
            found[".".join(path)] = match["source"]
    return found


def _source_of(key: str, known: dict[str, str]) -> str:
    while key and key not in known:
        key = key.rpartition(".")[0]
    return known.get(key, "default")


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_text, value)) + "]"
    return f"{value:.10g}" if isinstance(value, float) else "none" if value is None else str(value)


def parameter_table(cells: Sequence["Cell"]) -> pd.DataFrame:
    experiments: dict[str, dict[str, Cell]] = {}
    for cell in cells:
        experiments.setdefault(cell.experiment, {})[cell.setting] = cell
    rows = []
    for experiment, by_setting in experiments.items():
        name = next(iter(by_setting.values())).scenario_name
        bundled = name in {file.stem for file in BUNDLED.glob("*.yaml")}
        known = sources(name) if bundled else {}
        original = flattened(load_scenario(name).model_dump()) if bundled else {}
        used = [flattened(cell.scenario.model_dump()) for cell in by_setting.values()]
        for key in dict.fromkeys(key for values in used for key in values if key != "format"):
            values = list(dict.fromkeys(one.get(key) for one in used))
            unchanged = key in original and values == [original[key]]
            source = _source_of(key, known) if unchanged else "this study"
            rows.append((experiment, key, "; ".join(map(_text, values)), source))
    return pd.DataFrame(rows, columns=["experiment", "key", "text", "source"])
