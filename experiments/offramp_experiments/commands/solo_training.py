"""Trains one agent outside a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console

from offramp import HostError, SettingError
from offramp.attach import Application
from offramp.runtime.hosts import find_host
from offramp_agents.learning.devices import require_device
from offramp_agents.protocol import close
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
from offramp_experiments.study.definition import Cell, Experiment
from offramp_experiments.study.fingerprint import fingerprint


def train_one(
    console: Console,
    scenario_name: str,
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
    experiment = Experiment(scenario=scenario_name, agents=[agent_text], set=dict(changes))
    scenario, not_linked = experiment.load({}, Path())
    if not_linked:
        raise HostError(not_linked)
    spec = experiment.spec(agent_text, Path())
    cell = Cell(scenario_name, scenario_name, scenario, {}, spec, seed, episodes=0)
    agent = cell.make_agent()
    try:
        if not spec.learns:
            raise SettingError(
                f"{spec.name} has nothing to learn; `offramp list` marks the learners."
            )
        host = find_host(train_host)
        setup = Setup(host, host, False, device, snapshot_every_s)
        record = {"agent": agent_text, "seed": seed} | fingerprint([cell], setup, Path())
        with claimed(out, spec.name, record, console) as workspace:
            used = scenario.host() if isinstance(scenario, Application) else host
            console.print(f"Training on {getattr(agent, 'host', used)}.")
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
