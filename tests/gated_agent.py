"""A learner that a test can hold in mid-training. It must be told the folder in GATE."""

import os
import time
from pathlib import Path

from offramp_agents.mappo import Mappo


class Gated(Mappo):
    """Notes each round in `rounds`. At half time it waits while the file `closed` exists."""

    def update(self, rollout, done):
        gate = Path(os.environ["GATE"])
        with (gate / "rounds").open("a") as rounds:
            rounds.write(f"{done}\n")
        if done == 0.5 and (gate / "closed").exists():
            (gate / f"waiting-{os.getpid()}").write_text(__file__)
            while (gate / "closed").exists():
                time.sleep(0.05)
        super().update(rollout, done)
