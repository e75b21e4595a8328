"""Runs a study: does the cells that are not stored yet, then writes the tables and the report."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console

from offramp import HostError
from offramp.runtime.hosts import HOW_TO_LINK, Host, find_host
from offramp.runtime.storage import SNAPSHOT_EVERY_S, writing
from offramp_agents.learning.devices import require_device
from offramp_agents.specs.objects import UserObject
from offramp_experiments.analysis.catalogue import Catalogue
from offramp_experiments.analysis.parameters import parameter_table
from offramp_experiments.analysis.results import PAGE, ResultFolder, append_csv
from offramp_experiments.commands.extras import require_extra
from offramp_experiments.execution.cell_work import Setup
from offramp_experiments.execution.monitor import Monitor
from offramp_experiments.execution.pool import run_locally
from offramp_experiments.execution.terminal import print_summary
from offramp_experiments.folder.assembly import Assembly
from offramp_experiments.folder.growth import Growth, manifest_in
from offramp_experiments.folder.manifest import judged_metrics, manifest_of
from offramp_experiments.folder.plan import Plan
from offramp_experiments.folder.row_labels import RowLabels
from offramp_experiments.folder.workspace import Workspace, claimed
from offramp_experiments.report.notes import notes_on
from offramp_experiments.report.page import write_report
from offramp_experiments.study.cells import Cell, cells_of
from offramp_experiments.study.definition import Study, require_style
from offramp_experiments.study.metrics import MetricError, load_metrics


def _for_hosts(cells: list[Cell], host: Host, train_host: Host) -> list[Cell]:
    """Marks the cells that these hosts cannot run. It is an error if that leaves none."""
    for cell in cells:
        if cell.problem.stock_timing:
            learning = cell.trains and not cell.needs_edgecloudsim
            if not host.build or (learning and not train_host.build):
                raise HostError(
                    "timing=stock needs edgecloudsim as --host, and as --train-host to train."
                )
    for problem in {id(cell.problem): cell.problem for cell in cells}.values():
        problem.require_fit(host)
    if not host.build:
        reason = "It needs EdgeCloudSim, and --host is builtin."
        cells = [cell.left_out(reason) if cell.needs_edgecloudsim else cell for cell in cells]
    if all(cell.not_run for cell in cells):
        raise HostError(f"{cells[0]} cannot run. {cells[0].not_run}")
    return cells


@contextmanager
def _workers(
    setup: Setup, ray: str | None, jobs: int | None
) -> Iterator[Callable[[Monitor], None]]:
    """What runs a monitor's jobs."""
    if ray is None:
        require_device(setup.device)
        yield partial(run_locally, setup, processes=jobs)
        return
    require_extra("ray")
    from offramp_experiments.execution import cluster

    with cluster.connected(ray, setup.device, jobs) as workers:
        yield partial(cluster.run_on_cluster, setup, workers=workers)


def _write_tables(
    workspace: Workspace,
    growth: Growth,
    plan: Plan,
    labels: RowLabels,
    manifest: dict[str, Any],
) -> None:
    store, metrics = workspace.store, manifest["metrics"]
    assembly = Assembly(
        plan.cells,
        plan.all_stored(store),
        [plan.trained_in(store, key) for key in plan.keys],
        labels,
        Catalogue.of(manifest),
        {name: one["digest"] for name, one in metrics.items()},
    )
    with writing(workspace.path):
        (new := workspace.attempt("tables")).mkdir()
        assembly.write(new, manifest["tasks"])
        append_csv(parameter_table(plan.cells), new / "parameters.csv")
    growth.replace_tables(workspace, new, manifest)


def _as_stored(
    study: Study,
    metrics: Mapping[str, UserObject],
    workspace: Workspace,
    growth: Growth,
    plan: Plan,
) -> tuple[dict[str, Any], list[str]]:
    """The manifest's `metrics` and `cells`, and what to say of any metric that failed."""
    stored = plan.all_stored(workspace.store)
    working, failures = judged_metrics(study, metrics, plan.cells, stored)
    places = zip(plan.entries, stored, growth.checkpoint_names(workspace), strict=True)
    cells = [
        {**entry, "stored": one.folder.name, "checkpoint": name} for entry, one, name in places
    ]
    return {"metrics": working, "cells": cells}, failures


def run_study(
    study: Study,
    beside: Path,
    console: Console,
    *,
    out: Path | None = None,
    host: str | None = None,
    train_host: str = "builtin",
    jobs: int | None = 1,
    keep_tasks: bool = False,
    update: bool = False,
    style: str | None = None,
    ray: str | None = None,
    device: str = "cpu",
    tensorboard: bool = False,
    snapshot_every_s: float = SNAPSHOT_EVERY_S,
) -> ResultFolder:
    """With `jobs` None, there is one for each core. A `style` takes the place of the study's."""
    if tensorboard:
        require_extra("tensorboard")
    if style is not None:
        study = study.model_copy(update={"style": require_style(style)})
    cells, metrics = cells_of(study, beside), load_metrics(study.metrics, beside)
    keep_tasks = keep_tasks or manifest_in(out).get("tasks", False)
    hosts = find_host(host), find_host(train_host)
    setup = Setup(*hosts, keep_tasks, device, snapshot_every_s, metrics=tuple(metrics.values()))
    cells = _for_hosts(cells, *hosts)
    for one in hosts:
        one.extension_class_path()
    plan, labels = Plan(cells, setup, beside), RowLabels(cells, setup.host, list(metrics))
    growth, notes = Growth(plan, update, console), notes_on(cells)
    where = f"Evaluated on {' and on '.join(labels.evaluated_on)}."
    if host is None and setup.host.build is None:
        where += f" No EdgeCloudSim build is linked; to use one, {HOW_TO_LINK}."

    with (
        _workers(setup, ray, jobs) as workers,
        claimed(out, study.name, {"cells": plan.entries}, console, growth.admit) as workspace,
    ):
        folder, distinct = ResultFolder(workspace.path), len(plan.distinct)
        repeats = f", of which {distinct} differ" if distinct < len(cells) else ""
        console.print(f"Study {study.name}: {len(cells)} cells{repeats}. {where}")
        Monitor(workspace, plan, console, tensorboard).run(workers)
        growth.require_repeated(workspace.store)
        found, failures = _as_stored(study, metrics, workspace, growth, plan)
        study = study.model_copy(update={"notes": [*study.notes, *notes, *failures]})
        manifest = manifest_of(study, setup, plan, labels, beside, folder.path) | found
        if unchanged := growth.holds(workspace.path, manifest):
            console.print(f"{folder.path} already holds this study, finished.")
        else:
            _write_tables(workspace, growth, plan, labels, manifest)
        print_summary(console, folder)  # The figures take seconds.
        if not unchanged:
            with writing(folder.path):
                write_report(folder)
    for note in notes:
        console.print(f"\n{note}")
    console.print(f"\n{where}\nReport: {folder.path / PAGE}")
    if failures:
        raise MetricError(
            f"{' '.join(failures)} All else is in {folder.path}. Mend it and run the study again "
            "with that folder, which keeps the cells."
        )
    return folder
