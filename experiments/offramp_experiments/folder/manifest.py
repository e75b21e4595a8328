"""What study.json says of a finished study."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from offramp_agents.specs.objects import UserObject
from offramp_experiments.analysis.results import FORMAT
from offramp_experiments.execution.cell_work import Setup
from offramp_experiments.folder.plan import Plan
from offramp_experiments.folder.row_labels import RowLabels
from offramp_experiments.folder.store import StoredCell
from offramp_experiments.study.cells import Cell
from offramp_experiments.study.definition import Study


def judged_metrics(
    study: Study,
    metrics: Mapping[str, UserObject],
    cells: Sequence[Cell],
    stored: Sequence[StoredCell],
) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Those that worked in every cell, and a sentence for each of the others."""
    working, failures = {}, []
    for name, function in metrics.items():
        digest = function.digest
        failed = [
            f"{cell}: {one.record.failures[digest]}"
            for cell, one in zip(cells, stored, strict=True)
            if digest in one.record.failures
        ]
        per = {one.record.metrics.get(digest) for one in stored} - {"", None}
        if len(per) > 1:
            failed.append("some cells: it gave a number for each task, and in others a single one")
        if failed:
            failures.append(f"The metric {name} is left out, because it failed at {failed[0]}.")
        else:
            own = study.metrics[name].model_dump()
            working[name] = own | {"per": next(iter(per), "task"), "digest": digest}
    return working, failures


def manifest_of(
    study: Study, setup: Setup, plan: Plan, labels: RowLabels, beside: Path, out: Path
) -> dict[str, Any]:
    """Without what only the stored cells can tell."""
    problems = {(cell.experiment, cell.setting): cell.problem for cell in plan.cells}
    prints = [plan.fingerprints.of(cell) for cell in plan.distinct.values()]
    return {
        "format": FORMAT,
        "study": study.model_dump(mode="json"),
        "beside": os.path.relpath(beside.resolve(), out.resolve()),
        "host": str(setup.host),
        "train_host": str(setup.train_host),
        "evaluated_on": labels.evaluated_on,
        "tasks": setup.keep_tasks,
        "device": setup.device,
        **plan.fingerprints.software,
        **{
            kind: {name: digest for one in prints for name, digest in one.get(kind, {}).items()}
            for kind in ("files", "builds")
        },
        "text_columns": labels.text_columns,
        "scenarios": [
            {"experiment": experiment, "setting": setting, "values": one.model_dump(mode="json")}
            for (experiment, setting), one in problems.items()
        ],
    }
