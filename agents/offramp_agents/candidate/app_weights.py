"""Trains the bundled weights for applications: python -m offramp_agents.candidate.app_weights OUT

It needs a linked build with sample_app1, 2, 3 and 5.
"""

import sys
from pathlib import Path

from offramp.attach import Application, load_application
from offramp_agents.candidate.on_application import AppCandidatePpo
from offramp_agents.learning.training import Training

CONFIG = AppCandidatePpo.Config(hidden=(48, 24), rounds=48, loads=(0.08, 1.25), failure_times=50)


def applications() -> list[Application]:
    """One comes without its probe too, since a user's application may have none."""
    samples = [load_application(f"sample_app{number}") for number in (1, 2, 3, 5)]
    return [*samples, load_application("sample_app2", {"probe": False})]


def train_into(folder: Path, config: AppCandidatePpo.Config = CONFIG) -> None:
    first, *others = (one.linked() for one in applications())
    folder.mkdir(parents=True, exist_ok=True)
    agent = AppCandidatePpo(first, config)
    agent.train(Training(first, on_progress=lambda done: print(f"{done:.0%}", flush=True)), others)
    agent.save(folder)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    train_into(Path(sys.argv[1]))
