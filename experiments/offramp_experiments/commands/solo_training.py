"""Trains one agent outside a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console

from offramp import SettingError
from offramp.problem import kind_of
from offramp.runtime.hosts import find_host
from offramp_agents.learning.devices import require_device
from offramp_agents.protocol import close
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.analysis.results import (
    StoredCell,
    copy_checkpoint,
    write_cell_tables,
    write_csv,
)
from offramp_experiments.commands.extras import require_extra
from offramp_experiments.execution.cell_work import Setup, train
from offramp_experiments.execution.monitor import Monitor
from offramp_experiments.execution.workspace import claimed
from offramp_experiments.study.definition import Cell
from offramp_experiments.study.fingerprint import fingerprint


def train_one(
    console: Console,
    problem_name: str,
    changes: Mapping[str, Any],
    agent_text: str,
    seed: int,
    *,
    out: Path | None,
    train_host: str,
    device: str,
    tensorboard: bool,
    snapshot_every_s: float,
) -> None:
    if tensorboard:
        require_extra("tensorboard")
    require_device(device)
    problem = kind_of(problem_name).load(problem_name, changes).linked()
    spec = AgentSpec(agent_text)
    cell = Cell(problem_name, problem_name, problem, {}, spec, seed, episodes=0)
    agent = cell.make_agent()
    try:
        if not cell.trains:
            raise SettingError(
                f"{spec.name} has nothing to learn; `offramp list` marks the learners."
            )
        host = find_host(train_host)
        setup = Setup(host, host, False, device, snapshot_every_s)
        record = {"agent": agent_text, "seed": seed} | fingerprint([cell], setup, Path())
        with claimed(out, spec.name, record, console) as workspace:
            console.print(f"Training on {getattr(agent, 'host', cell.own_host() or host)}.")
            monitor = Monitor(workspace, {0: cell}, console, tensorboard)
            with monitor.progress:
                for job in monitor.jobs:
                    write_cell_tables(job.folder, train(setup, job, agent, monitor.hear))
                    monitor.finish(job)
            stored = StoredCell(spec.name, {}, workspace.stored(0))
            copy_checkpoint(stored.folder, workspace.path)
            if stored.has("training"):
                write_csv(stored.table("training"), workspace.path / "training.csv")
    finally:
        close(agent)
    console.print(f"Checkpoint: {workspace.path}")
