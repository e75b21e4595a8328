"""Runs a study: does the cells that are not stored yet, then writes the tables and the report."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Console

from offramp import HostError
from offramp.runtime.cores import usable_cores
from offramp.runtime.hosts import HOW_TO_LINK, Host, find_host
from offramp.runtime.storage import SNAPSHOT_EVERY_S, writing
from offramp_agents.learning.devices import require_device
from offramp_experiments.analysis.parameters import parameter_table
from offramp_experiments.analysis.results import (
    FORMAT,
    MANIFEST,
    ResultFolder,
    StoredCell,
    cell_name,
)
from offramp_experiments.commands.extras import require_extra
from offramp_experiments.execution.cell_work import Setup
from offramp_experiments.execution.monitor import Monitor
from offramp_experiments.execution.pool import run_locally
from offramp_experiments.execution.terminal import print_summary
from offramp_experiments.execution.workspace import claimed, is_unfinished, tidy
from offramp_experiments.report.notes import notes_on
from offramp_experiments.report.page import write_report
from offramp_experiments.study.definition import Cell, Study
from offramp_experiments.study.fingerprint import Fingerprint, fingerprint, require_same

_MOST_DEFAULT_JOBS = 8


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
        cells = [
            replace(cell, not_run=cell.not_run or reason) if cell.needs_edgecloudsim else cell
            for cell in cells
        ]
    if all(cell.not_run for cell in cells):
        raise HostError(f"{cells[0]} cannot run. {cells[0].not_run}")
    return cells


def _hosts_of(cells: Sequence[Cell], usual: Host) -> list[Host | None]:
    """What evaluates each cell."""
    found: dict[object, Host] = {}
    for cell in cells:
        if not cell.not_run and (key := (id(cell.problem), cell.agent)) not in found:
            found[key] = cell.own_host() or usual
    return [found.get((id(cell.problem), cell.agent)) for cell in cells]


def _labels(cell: Cell, usual: Host, host: Host | None) -> dict[str, object]:
    return {
        "experiment": cell.experiment,
        "scenario": cell.problem_name,
        "host": "edgecloudsim" if cell.needs_edgecloudsim else usual.name,
        "build": str(host.build.home) if host and host.build else "",
        "agent": cell.agent.text,
        "setting": cell.setting,
        "vehicles": cell.problem.vehicles,
        "seed": cell.seed,
    }


def _first_alike(cells: Sequence[Cell]) -> list[int]:
    """For each cell, the number of the first that has the same results."""
    first: dict[str, int] = {}
    return [first.setdefault(cell.work, number) for number, cell in enumerate(cells)]


@contextmanager
def _workers(
    setup: Setup, ray: str | None, jobs: int | None
) -> Iterator[Callable[[Monitor], None]]:
    """What runs a monitor's jobs."""
    if ray is None:
        require_device(setup.device)
        processes = jobs or min(usable_cores(), _MOST_DEFAULT_JOBS)
        yield partial(run_locally, setup, processes=processes)
        return
    require_extra("ray")
    from offramp_experiments.execution import cluster

    with cluster.connected(ray, setup.device, jobs) as workers:
        yield partial(cluster.run_on_cluster, setup, workers=workers)


def _finished_before(out: Path, manifest: Fingerprint) -> bool:
    """It is an error if `out` holds another finished study."""
    if is_unfinished(out) or not (out / MANIFEST).is_file():
        return False
    if "cells" not in (stored := ResultFolder(out).manifest()):
        return False  # It has no fingerprint, so `claimed` refuses it.
    require_same(out, stored, manifest)
    tidy(out)
    return True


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
    ray: str | None = None,
    device: str = "cpu",
    tensorboard: bool = False,
    snapshot_every_s: float = SNAPSHOT_EVERY_S,
) -> ResultFolder:
    """With `jobs` None, there is one for each core."""
    if tensorboard:
        require_extra("tensorboard")
    cells = study.cells(beside)
    setup = Setup(find_host(host), find_host(train_host), keep_tasks, device, snapshot_every_s)
    cells = _for_hosts(cells, *setup.hosts)
    notes = notes_on(cells)
    study = study.model_copy(update={"notes": [*study.notes, *notes]})
    for one in setup.hosts:
        one.extension_class_path()
    hosts = _hosts_of(cells, setup.host)
    evaluated_on = list(dict.fromkeys(str(one) for one in hosts if one))
    where = f"Evaluated on {' and on '.join(evaluated_on)}."
    if host is None and setup.host.build is None:
        where += f" No EdgeCloudSim build is linked; to use one, {HOW_TO_LINK}."
    manifest = {"format": FORMAT, "study": study.model_dump(mode="json")}
    manifest |= fingerprint(cells, setup, beside) | {"evaluated_on": evaluated_on}

    if out is not None and _finished_before(out, manifest):
        folder = ResultFolder(out)
        console.print(f"{out} already holds this study, finished.")
        print_summary(console, folder.table("summary"))
    else:
        with (
            _workers(setup, ray, jobs) as run,
            claimed(out, study.name, manifest, console) as workspace,
        ):
            folder = ResultFolder(workspace.path)
            folder.write_manifest(manifest)
            alike = _first_alike(cells)
            distinct = {number: cells[number] for number in alike}
            repeats = f", of which {len(distinct)} differ" if len(distinct) < len(cells) else ""
            console.print(f"Study {study.name}: {len(cells)} cells{repeats}. {where}")
            monitor = Monitor(workspace, distinct, console, tensorboard)
            with monitor.progress:
                run(monitor)
            stored = [
                StoredCell(
                    cell_name(number, cell),
                    _labels(cell, setup.host, hosts[number]),
                    workspace.stored(at),
                )
                for number, (cell, at) in enumerate(zip(cells, alike, strict=True))
            ]
            folder.write(stored, parameter_table(cells))
            print_summary(console, folder.table("summary"))  # The figures take seconds.
            with writing(folder.path):
                write_report(folder)
    for note in notes:
        console.print(f"\n{note}")
    console.print(f"\n{where}\nReport: {folder.path / 'report.html'}")
    return folder
