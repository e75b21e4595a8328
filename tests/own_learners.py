"""Small learners of the kind that users write. Each training adds a line to the file `trained`."""

from pathlib import Path

import numpy as np

from offramp import Interface


class Unsaved:
    """Its rule depends on where and with which seed it trained, and on NumPy's global generator."""

    interface = Interface(actions="tier")

    def __init__(self, lean=0.0):
        self.lean, self.limit = lean, 0.0

    def train(self, training):
        with Path("trained").open("a") as log:
            log.write(f"{training.scenario.vehicles},{training.seed},{self.lean}\n")
        with training.open(self.interface, 1) as env:
            obs, info = env.reset(seed=training.env_seed)
            for _ in range(4):
                obs, *_, info = env.step(self.act(obs, info))
        draw = np.random.rand()  # noqa: NPY002
        self.limit = self.lean + 0.3 + training.scenario.vehicles / 50 + draw / 10

    def act(self, obs, info):
        return (info["state"].luck < self.limit).astype(int)


class Saved(Unsaved):
    def save(self, folder):
        (folder / "limit").write_text(repr(self.limit))

    def load(self, folder):
        self.limit = float((folder / "limit").read_text())


class Forgetful(Saved):
    def load(self, folder):
        pass


def trainings():
    return Path("trained").read_text().split() if Path("trained").exists() else []
