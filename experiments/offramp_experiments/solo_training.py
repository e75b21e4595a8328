"""Trains one agent outside a study."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

from offramp import HostError, SettingError
from offramp.hosts import find_host
from offramp_agents.protocol import close
from offramp_agents.training import Training
from offramp_experiments.results import check_free, new_folder, write_csv
from offramp_experiments.study import Experiment
from offramp_experiments.terminal import Progress


def train_one(
    console: Console,
    scenario_name: str,
    changes: Mapping[str, Any],
    agent_text: str,
    seed: int,
    out: Path | None,
    host_name: str,
) -> None:
    check_free(out)
    experiment = Experiment(scenario=scenario_name, agents=[agent_text], set=dict(changes))
    scenario: Any
    scenario, not_linked = experiment.load({}, Path())
    if not_linked:
        raise HostError(not_linked)
    spec = experiment.spec(agent_text, Path())
    agent: Any = spec.make(scenario)
    try:
        if not spec.learns:
            raise SettingError(
                f"{spec.name} has nothing to learn; `offramp list` marks the learners."
            )
        host = find_host(host_name)
        folder = new_folder(out, spec.name)
        console.print(f"Training on {'EdgeCloudSim' if experiment.attached else host}.")
        with Progress(console, [agent_text], [1]) as progress:
            training = Training(scenario, seed, host, on_progress=partial(progress.advance, 0))
            agent.train(training)
        agent.save(folder)
    finally:
        close(agent)
    write_csv(pd.DataFrame(training.curve), folder / "training.csv")
    console.print(f"Checkpoint: {folder}")
