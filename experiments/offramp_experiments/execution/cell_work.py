"""Trains and evaluates one cell, into a folder that then holds its tables and its checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from safetensors import SafetensorError

from offramp.errors import OfframpError, StorageError
from offramp.runtime.hosts import Host
from offramp.runtime.storage import writing
from offramp_agents.learning.training import Training, evaluation_seed
from offramp_agents.protocol import Agent, Learner, close
from offramp_experiments.analysis.measures import HEADLINE
from offramp_experiments.analysis.results import CHECKPOINT, Tables, write_cell_tables
from offramp_experiments.execution.evaluation import evaluate
from offramp_experiments.study.definition import Cell


@dataclass(frozen=True)
class Setup:
    """What all cells of a run share."""

    host: Host
    train_host: Host
    keep_tasks: bool
    device: str
    snapshot_every_s: float
    threads: int | None = None

    @property
    def hosts(self) -> tuple[Host, Host]:
        return self.host, self.train_host


@dataclass(frozen=True)
class Job:
    number: int
    cell: Cell
    folder: Path
    """Does not exist yet."""
    snapshot: Path


class Report(NamedTuple):
    """How far a training is, with any new point of its curve and that point's place in it."""

    job: int
    share: float
    place: int = 0
    point: dict[str, float] | None = None


Listener = Callable[[Report], None]


def train(setup: Setup, job: Job, agent: Learner, listener: Listener) -> Tables:
    """Also writes the checkpoint."""
    told = 0

    def on_progress(share: float) -> None:
        nonlocal told
        listener(Report(job.number, share))
        for point in training.curve[told:]:
            listener(Report(job.number, share, told, point))
            told += 1

    training = Training(
        job.cell.problem,
        job.cell.seed,
        setup.train_host,
        setup.threads,
        on_progress,
        device=setup.device,
        snapshot_file=job.snapshot,
        snapshot_every_s=setup.snapshot_every_s,
    )
    agent.train(training)
    on_progress(1)
    with writing(checkpoint := job.folder / CHECKPOINT):
        checkpoint.mkdir(parents=True)
        try:
            agent.save(checkpoint)
        except SafetensorError as error:
            raise StorageError(f"Could not write {checkpoint}: {error}.") from None
    facts = getattr(agent, "facts", {})
    return {
        "training": pd.DataFrame(training.curve),
        "facts": pd.DataFrame({"fact": list(facts), "value": np.array(list(facts.values()))}),
    }


def _evaluate(setup: Setup, cell: Cell, agent: Agent) -> Tables:
    seeds = [evaluation_seed(cell.seed, episode) for episode in range(cell.episodes)]
    host = cell.agent_kind.host_of(agent, setup.host)
    tables = evaluate(agent, cell.problem, seeds, host, setup.threads, setup.keep_tasks)
    tables["episodes"]["learner"] = int(hasattr(agent, "train") and host.orchestrator is None)
    return tables


def _tables(setup: Setup, job: Job, listener: Listener) -> Tables:
    cell = job.cell
    if cell.not_run:
        blank = ["tasks", "completed", "failed", *(measure.column for measure in HEADLINE)]
        row = {"episode": 0, **dict.fromkeys(blank, float("nan")), "learner": 0}
        return {"episodes": pd.DataFrame([row | {"note": f"not run: {cell.not_run}"}])}
    agent = cell.make_agent()
    try:
        tables = train(setup, job, agent, listener) if cell.trains else {}
        return tables | _evaluate(setup, cell, agent)
    except OfframpError as error:
        raise type(error)(f"{cell}: {error}") from None
    finally:
        close(agent)


def run_cell(setup: Setup, job: Job, listener: Listener) -> None:
    write_cell_tables(job.folder, _tables(setup, job, listener))
