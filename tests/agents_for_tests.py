"""Agents as users write them, good and bad."""

import time

import numpy as np

import offramp
from offramp import Interface, Placement, Tier


def always_edge(obs, info):
    return np.full(info["active"].shape, Tier.EDGE)


class Faulty:
    """Gives one bad answer, at its second step."""

    def __init__(self, fault):
        self.fault, self.steps = fault, 0

    def act(self, obs, info):
        good = always_edge(obs, info)
        self.steps += 1
        if self.steps != 2:
            return good
        if self.fault == "crash":
            raise KeyError("oops")
        if self.fault == "slow":
            time.sleep(1.5)
        return {"nan": good * np.nan, "shape": good[:, :2], "range": good + 7, "none": None}.get(
            self.fault, good
        )


class Counting:
    """Has memory, reads outcomes and credit, and first reads a column in mid-episode."""

    def __init__(self):
        self.calls = 0

    def act(self, obs, info):
        self.calls += 1
        total = self.calls + obs[..., 1] * 100
        if "outcomes" in info:
            total += info["outcomes"].task.sum() + info["credit"].value.sum() * 100
        if self.calls > 3:
            total += info["state"].x_m
        return total.astype(int) % 3


class Remembering:
    def act(self, obs, info):
        before, self.state = getattr(self, "state", None), info["state"]
        return always_edge(obs, info) if before is None else before.x_m.astype(int) % 2


class OwnFunctions:
    interface = Interface(
        observation=lambda state: state.length_gi[..., None],
        actions=offramp.action_scheme(lambda state, far: np.where(far, 0, state.rsu), choices=2),
        reward=lambda ended: ended.qoe,
    )

    def act(self, obs, info):
        return (obs[..., 0] > 10) * info["action_mask"][..., 1].astype(int)


class Placing:
    def act(self, obs, info):
        state = info["state"]
        share = np.stack([state.luck, 1 - state.luck], axis=2)
        return Placement(np.stack([state.rsu, state.own_server], axis=2), share)


class Bandit:
    """Learns the tier with the best reward."""

    def __init__(self, scenario, tiers=3):
        self.slots, self.tiers = scenario.slots, tiers

    def train(self, training):
        totals = np.zeros(self.tiers)
        with training.open(Interface(), 1) as env:
            for tier in range(self.tiers):
                info = env.reset(seed=training.env_seed)[1]
                for _ in range(self.slots):
                    totals[tier] += env.step(np.full(info["active"].shape, tier))[1].sum()
                training.progress((tier + 1) / self.tiers)
        self.tier = int(totals.argmax())
        self.facts = {"best tier": self.tier}

    def act(self, obs, info):
        return np.full(info["active"].shape, self.tier)

    def save(self, folder):
        (folder / "tier").write_text(str(self.tier))

    def load(self, folder):
        self.tier = int((folder / "tier").read_text())


class Forgetful(Bandit):
    def load(self, folder):
        self.tier = Tier.VEHICLE


class Unseeded:
    def act(self, obs, info):
        return np.random.default_rng().integers(3, size=info["active"].shape)


class OwnGenerator:
    def __init__(self):
        self.random = np.random.default_rng(0)

    def act(self, obs, info):
        return self.random.integers(3, size=info["active"].shape)


def by_luck(obs, info):
    """For an application with two targets."""
    return (info["state"].luck + obs[..., 0] + len(info["outcomes"].task) % 2 > 1) * 1.0
