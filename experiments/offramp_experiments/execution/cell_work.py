"""Trains and evaluates one cell, into a folder that then holds its tables and its checkpoint."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from safetensors import SafetensorError

from offramp.errors import ActionError, OfframpError, SettingError, StorageError
from offramp.runtime.hosts import Host
from offramp.runtime.storage import writing
from offramp_agents.learning.global_seeds import globally_seeded
from offramp_agents.learning.training import Training, evaluation_seed
from offramp_agents.protocol import Agent, AgentError, Learner, close
from offramp_agents.specs.guard import Guarded
from offramp_agents.specs.objects import UserObject
from offramp_experiments.analysis.measures import HEADLINE
from offramp_experiments.execution.evaluation import evaluate
from offramp_experiments.folder.store import CHECKPOINT, TASKS, Record, Tables, write_cell
from offramp_experiments.folder.task_files import task_writer
from offramp_experiments.study.cells import Cell
from offramp_experiments.study.metrics import Scores


@dataclass(frozen=True)
class Setup:
    """What all cells of a run share."""

    host: Host
    train_host: Host
    keep_tasks: bool
    device: str
    snapshot_every_s: float
    threads: int | None = None
    metrics: tuple[UserObject, ...] = ()
    tries_load: bool = True
    """Whether to find out if a checkpoint could take the place of its training."""

    @property
    def hosts(self) -> tuple[Host, Host]:
        return self.host, self.train_host


@dataclass(frozen=True)
class Job:
    number: int
    cell: Cell
    record: Record
    """So far only its keys. It trains if the record names a training."""
    fingerprint: dict[str, Any]
    folder: Path
    """Does not exist yet."""
    snapshot: Path
    checkpoint: Path | None = None
    """Of the cell's training, if that is stored already."""


class Report(NamedTuple):
    """How far a training is, with any new point of its curve and that point's place in it."""

    job: int
    share: float
    place: int = 0
    point: dict[str, float] | None = None


Listener = Callable[[Report], None]


def _train(setup: Setup, job: Job, agent: Learner, listener: Listener) -> Tables:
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
    (on_progress if training.curve else training.progress)(1)  # Every learner leaves a curve.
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


@contextmanager
def made(cell: Cell, checkpoint: Path | None) -> Iterator[Any]:
    """The cell's agent. Inside the block, the global generators follow from the cell's seed."""
    with globally_seeded(cell.seed):
        agent = cell.make_agent(checkpoint)
        try:
            yield agent
        finally:
            close(agent)


def episode_seeds(cell: Cell) -> list[int]:
    return [evaluation_seed(cell.seed, episode) for episode in range(cell.episodes)]


def _evaluate(setup: Setup, job: Job, agent: Agent, scores: Scores) -> Tables:
    cell = job.cell
    host = cell.agent_kind.host_of(agent, setup.host)
    with ExitStack() as opened:
        opened.enter_context(globally_seeded(cell.seed))  # As if no training had come before.
        keep = opened.enter_context(task_writer(job.folder / TASKS)) if setup.keep_tasks else None
        tables = evaluate(
            agent, cell.problem, episode_seeds(cell), host, setup.threads, scores, keep
        )
    tables["episodes"]["learner"] = int(hasattr(agent, "train") and host.orchestrator is None)
    return tables


def _first_episode(setup: Setup, cell: Cell, agent: Agent) -> pd.DataFrame:
    with globally_seeded(cell.seed):
        seeds, host = [evaluation_seed(cell.seed, 0)], cell.own_host() or setup.train_host
        return evaluate(agent, cell.problem, seeds, host, setup.threads)["episodes"]


def _reloads(setup: Setup, job: Job, agent: Agent) -> bool:
    """A user's own `load` is trusted only if an episode goes as it does with the trained agent."""
    cell = job.cell
    if not (cell.agent_kind.reloads and isinstance(agent, Guarded)):
        return cell.agent_kind.reloads
    try:
        with made(cell, job.folder / CHECKPOINT) as loaded:
            return _first_episode(setup, cell, loaded).equals(_first_episode(setup, cell, agent))
    except AgentError, ActionError, SettingError:
        if not cell.episodes:  # It was trained only to be loaded.
            raise
        return False


def _not_run(cell: Cell) -> Tables:
    blank = ["tasks", "completed", "failed", *(measure.column for measure in HEADLINE)]
    row = {"episode": 0, **dict.fromkeys(blank, float("nan")), "learner": 0}
    return {"episodes": pd.DataFrame([row | {"note": f"not run: {cell.not_run}"}])}


def run_cell(setup: Setup, job: Job, listener: Listener) -> None:
    cell, record, scores = job.cell, job.record, Scores(setup.metrics)
    tables = _not_run(cell) if cell.not_run else {}
    if not cell.not_run:
        try:
            with made(cell, job.checkpoint) as agent:
                if record.training:
                    tables |= _train(setup, job, agent, listener)
                if cell.episodes:
                    tables |= _evaluate(setup, job, agent, scores)
                if record.training and setup.tries_load:
                    record = replace(record, reloads=_reloads(setup, job, agent))
        except OfframpError as error:
            raise type(error)(f"{cell}: {error}") from None
    digests = {one.digest for one in setup.metrics}
    record = replace(
        record,
        tasks=setup.keep_tasks,
        columns=[str(name) for name in tables.get("episodes", ()) if name not in digests],
        metrics=scores.per,
        failures=scores.failures,
    )
    write_cell(job.folder, tables, record, job.fingerprint)
