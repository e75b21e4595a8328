"""Runs a study: trains and evaluates each cell, then writes the tables and the report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
from rich.console import Console

from offramp import HostError, OfframpError
from offramp.hosts import HOW_TO_LINK, Host, find_host
from offramp_agents.protocol import Agent, Learner
from offramp_agents.training import Training, evaluation_seed
from offramp_experiments.evaluation import evaluate
from offramp_experiments.parameters import parameter_table
from offramp_experiments.pool import run_all
from offramp_experiments.report import write_report
from offramp_experiments.results import ResultFolder, Tables, slug
from offramp_experiments.study import Cell, Study, close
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
    run: Run, number: int, cell: Cell, agent: Agent, on_progress: Callable[[float], None]
) -> Tables:
    assert isinstance(agent, Learner)
    training = Training(cell.scenario, cell.seed, run.train_host, run.threads, on_progress)
    agent.train(training)
    checkpoint = run.folder.checkpoint(f"{number:03}-{slug(str(cell))}")
    agent.save(checkpoint)
    facts = getattr(agent, "facts", {})
    return {
        "training": pd.DataFrame(training.curve),
        "facts": pd.DataFrame({"fact": list(facts), "value": list(facts.values())}),
    }


def run_cell(run: Run, job: tuple[int, Cell], on_progress: Callable[[float], None]) -> Tables:
    number, cell = job
    seeds = [evaluation_seed(cell.seed, episode) for episode in range(cell.episodes)]
    agent = cell.agent.make(cell.scenario)
    try:
        tables = _train(run, number, cell, agent, on_progress) if cell.agent.learns else {}
        tables |= evaluate(agent, cell.scenario, run.host, seeds, run.threads, run.keep_tasks)
    except OfframpError as error:
        raise type(error)(f"{cell}: {error}") from None
    finally:
        close(agent)
    tables["episodes"]["learner"] = int(isinstance(agent, Learner))
    labels = {
        "experiment": cell.experiment,
        "scenario": cell.scenario_name,
        "host": run.host.name,
        "agent": cell.agent.text,
        "setting": cell.setting,
        "vehicles": cell.scenario.vehicles,
        "seed": cell.seed,
    }
    return run.folder.labelled(number, tables, labels)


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
    if any(cell.scenario.timing == "stock" for cell in cells):
        learning = any(cell.agent.learns and cell.scenario.timing == "stock" for cell in cells)
        if not hosts[0].build or (learning and not hosts[1].build):
            raise HostError(
                "timing=stock needs edgecloudsim as --host, and as --train-host to train."
            )
    for one in hosts:
        one.extension_class_path()
    where = f"Evaluated on {hosts[0]}."
    if host is None and hosts[0].build is None:
        where += f" No EdgeCloudSim build is linked; to use one, {HOW_TO_LINK}."
    folder = ResultFolder.create(out, study, cells, *hosts)
    console.print(f"Study {study.name}: {len(cells)} cells. {where}")

    jobs = min(jobs, len(cells))
    run = Run(folder, *hosts, keep_tasks, threads=1 if jobs > 1 else None)
    weights = [10 if cell.agent.learns else 1 for cell in cells]
    with Progress(console, list(map(str, cells)), weights) as progress:
        results = run_all(partial(run_cell, run), list(enumerate(cells)), hosts, jobs, progress)
    folder.write([*results, {"parameters": parameter_table(cells)}])
    write_report(folder)
    print_summary(console, folder.table("summary"))
    console.print(f"\n{where}\nReport: {folder.path / 'report.html'}")
    return folder
