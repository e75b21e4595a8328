"""The bundled agents: each is an algorithm with settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_LEARNERS = ("mappo", "dqn", "ppo", "candidate-ppo")


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    summary: str
    config: Mapping[str, Any] = field(default_factory=dict)

    @property
    def learns(self) -> bool:
        return self.algorithm in _LEARNERS


_PAPER_REWARD = {"reward": "shaped", "team": 1, "scale_rewards": True}
_MADRL = _PAPER_REWARD | {"discount": 0.95}
_MAD3QN = _PAPER_REWARD | {"greedy_share": 0.8, "target_every": 25}
_DDQN = {"reward": "delay-strict", "shared": True, "hidden": [128, 128], "episodes": 4096}
_DDQN |= {"envs": 256, "batch": 512, "learning_rate": 5e-3}
AGENTS = {
    "candidate-ppo": Recipe("candidate-ppo", "one network that scores each candidate placement"),
    "mappo": Recipe("mappo", "MAPPO with ss-live, on realised utility", {"selector": "ss-live"}),
    "madrlss": Recipe(
        "mappo",
        "the three-tier paper's MAPPO with ss, on its shaped reward",
        _MADRL | {"selector": "ss"},
    ),
    "madrl-default": Recipe("mappo", "madrlss without SS", _MADRL | {"selector": "default"}),
    "mad3qnss": Recipe(
        "dqn",
        "a dueling double DQN for each vehicle with ss, on the shaped reward",
        _MAD3QN | {"selector": "ss"},
    ),
    "ddqn": Recipe(
        "dqn",
        "the partial paper's double DQN over the 66 splits",
        _DDQN,
    ),
    "randomss": Recipe("tier", "a random tier, with ss", {"tier": "random"}),
    "edge": Recipe("tier", "always the edge, with ss", {"tier": "edge"}),
    "cloud": Recipe("tier", "always the cloud", {"tier": "cloud"}),
    "local": Recipe("tier", "always the own processor", {"tier": "local"}),
    "greedy": Recipe("greedy", "the earliest predicted finish over all servers"),
    "deadline-greedy": Recipe(
        "deadline-greedy", "the earliest finish, dropping late tasks: candidate-ppo's rule"
    ),
    "local-mec": Recipe("split", "the fastest split with no helper", {"splits": "local-mec"}),
    "full": Recipe("split", "the fastest of local, edge and helper, unsplit", {"splits": "full"}),
    "grid": Recipe("split", "the fastest of the 66 splits", {"splits": "grid"}),
    "equal-finish": Recipe("split", "the split whose parts finish together", {"splits": "any"}),
    "deadline-first": Recipe(
        "split",
        "grid, serving the earliest deadline first",
        {"splits": "grid", "order": "deadline"},
    ),
}
APP_AGENTS = {
    "candidate-ppo": AGENTS["candidate-ppo"],
    "ppo": Recipe("ppo", "PPO on each task's outcome, with the network in the JVM"),
    "link-budget": Recipe(
        "link-budget", "keeps its own traffic within the rate of each link to the cloud"
    ),
}
