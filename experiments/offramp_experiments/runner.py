"""Runs a study: trains and evaluates each cell, then writes the tables and the report."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

from offramp import HostError, OfframpError, Scenario
from offramp.attach import Application
from offramp.hosts import HOW_TO_LINK, Host, find_host
from offramp_agents.protocol import close
from offramp_agents.stock import StockAgent
from offramp_agents.training import Training, evaluation_seed
from offramp_experiments import app_evaluation
from offramp_experiments.evaluation import evaluate
from offramp_experiments.measures import HEADLINE
from offramp_experiments.parameters import parameter_table
from offramp_experiments.pool import run_all
from offramp_experiments.report import write_report
from offramp_experiments.results import ResultFolder, Tables, slug
from offramp_experiments.stock_notes import stock_notes
from offramp_experiments.study import Cell, Study
from offramp_experiments.terminal import Progress, print_summary


@dataclass(frozen=True)
class Run:
    """What all cells of a run share."""

    folder: ResultFolder
    host: Host
    train_host: Host
    keep_tasks: bool
    threads: int | None


def _train(
    run: Run, number: int, cell: Cell, agent: Any, on_progress: Callable[[float], None]
) -> Tables:
    scenario: Any = cell.scenario
    training = Training(scenario, cell.seed, run.train_host, run.threads, on_progress)
    agent.train(training)
    checkpoint = run.folder.checkpoint(f"{number:03}-{slug(str(cell))}")
    agent.save(checkpoint)
    facts = getattr(agent, "facts", {})
    return {
        "training": pd.DataFrame(training.curve),
        "facts": pd.DataFrame({"fact": list(facts), "value": list(facts.values())}),
    }


def _evaluate(run: Run, cell: Cell, agent: Any) -> Tables:
    seeds = [evaluation_seed(cell.seed, episode) for episode in range(cell.episodes)]
    if isinstance(cell.scenario, Application):
        return app_evaluation.evaluate(agent, cell.scenario, seeds, run.keep_tasks)
    if not isinstance(agent, StockAgent):
        return evaluate(agent, cell.scenario, run.host, seeds, run.threads, run.keep_tasks)
    tables = evaluate(agent, cell.scenario, agent.host, seeds, run.threads, run.keep_tasks)
    del tables["road"]  # Its episodes pass in one step, so nobody has watched them.
    return tables


def _tables(run: Run, number: int, cell: Cell, on_progress: Callable[[float], None]) -> Tables:
    if cell.not_run:
        blank = ["tasks", "completed", "failed", *(measure.column for measure in HEADLINE)]
        row = {"episode": 0, **dict.fromkeys(blank, float("nan")), "learner": 0}
        return {"episodes": pd.DataFrame([row | {"note": f"not run: {cell.not_run}"}])}
    scenario: Any = cell.scenario
    agent = cell.agent.make(scenario)
    try:
        tables = _train(run, number, cell, agent, on_progress) if cell.agent.learns else {}
        tables |= _evaluate(run, cell, agent)
    except OfframpError as error:
        raise type(error)(f"{cell}: {error}") from None
    finally:
        close(agent)
    learner = hasattr(agent, "train") and not isinstance(agent, StockAgent)
    tables["episodes"]["learner"] = int(learner)
    return tables


def run_cell(run: Run, job: tuple[int, Cell], on_progress: Callable[[float], None]) -> Tables:
    number, cell = job
    tables = _tables(run, number, cell, on_progress)
    labels = {
        "experiment": cell.experiment,
        "scenario": cell.scenario_name,
        "host": "edgecloudsim" if cell.needs_edgecloudsim else run.host.name,
        "agent": cell.agent.text,
        "setting": cell.setting,
        "vehicles": cell.scenario.vehicles,
        "seed": cell.seed,
    }
    return run.folder.labelled(number, tables, labels)


def _for_hosts(cells: list[Cell], host: Host, train_host: Host) -> list[Cell]:
    """Marks the cells that these hosts cannot run. It is an error if that leaves none."""
    for cell in cells:
        if isinstance(cell.scenario, Scenario) and cell.scenario.timing == "stock":
            learning = cell.agent.learns and not cell.needs_edgecloudsim
            if not host.build or (learning and not train_host.build):
                raise HostError(
                    "timing=stock needs edgecloudsim as --host, and as --train-host to train."
                )
    if not host.build:
        reason = "It needs EdgeCloudSim, and --host is builtin."
        cells = [
            replace(cell, not_run=cell.not_run or reason) if cell.needs_edgecloudsim else cell
            for cell in cells
        ]
    if all(cell.not_run for cell in cells):
        raise HostError(f"{cells[0]} cannot run. {cells[0].not_run}")
    return cells


def run_study(
    study: Study,
    beside: Path,
    console: Console,
    *,
    out: Path | None = None,
    host: str | None = None,
    train_host: str = "builtin",
    jobs: int = 1,
    keep_tasks: bool = False,
) -> ResultFolder:
    ResultFolder.check_free(out)
    cells = study.cells(beside)
    hosts = find_host(host), find_host(train_host)
    cells = _for_hosts(cells, *hosts)
    notes = stock_notes(cells, study.episodes)
    study = study.model_copy(update={"notes": [*study.notes, *notes]})
    for one in hosts:
        one.extension_class_path()
    where = f"Evaluated on {hosts[0]}."
    if host is None and hosts[0].build is None:
        where += f" No EdgeCloudSim build is linked; to use one, {HOW_TO_LINK}."
    folder = ResultFolder.create(out, study, cells, *hosts)
    console.print(f"Study {study.name}: {len(cells)} cells. {where}")

    jobs = min(jobs, len(cells))
    run = Run(folder, *hosts, keep_tasks, threads=1 if jobs > 1 else None)
    weights = [10 if cell.agent.learns and not cell.not_run else 1 for cell in cells]
    with Progress(console, list(map(str, cells)), weights) as progress:
        results = run_all(partial(run_cell, run), list(enumerate(cells)), hosts, jobs, progress)
    folder.write([*results, {"parameters": parameter_table(cells)}])
    write_report(folder)
    print_summary(console, folder.table("summary"))
    for note in notes:
        console.print(f"\n{note}")
    console.print(f"\n{where}\nReport: {folder.path / 'report.html'}")
    return folder
