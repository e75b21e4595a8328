"""Trains one agent outside a study."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console

from offramp import SettingError
from offramp.problem import kind_of
from offramp.runtime.hosts import find_host
from offramp_agents.learning.devices import require_device
from offramp_agents.protocol import close
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.analysis.results import write_csv
from offramp_experiments.commands.extras import require_extra
from offramp_experiments.execution.cell_work import Setup
from offramp_experiments.execution.monitor import Monitor
from offramp_experiments.execution.pool import run_locally
from offramp_experiments.folder.plan import Plan
from offramp_experiments.folder.workspace import claimed
from offramp_experiments.study.cells import Cell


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
    cell = Cell(problem_name, problem_name, problem, spec, agent_text, seed=seed, trains=True)
    close(cell.make_agent())
    if not cell.agent_kind.learns:
        raise SettingError(f"{spec.name} has nothing to learn; `offramp list` marks the learners.")
    host = find_host(train_host)
    setup = Setup(host, host, False, device, snapshot_every_s, tries_load=False)
    plan = Plan([cell], setup, Path())
    with claimed(out, spec.name, plan.fingerprints.of(cell), console) as workspace:
        console.print(f"Training on {cell.own_host() or host}.")
        Monitor(workspace, plan, console, tensorboard).run(partial(run_locally, setup, processes=1))
        [stored] = plan.all_stored(workspace.store)
        stored.copy_checkpoint(workspace.path)
        if stored.has("training"):
            write_csv(stored.table("training").to_pandas(), workspace.path / "training.csv")
    console.print(f"Checkpoint: {workspace.path}")
