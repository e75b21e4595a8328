"""The bundled agents: each is an algorithm with settings. A new one is listed here only."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from offramp.errors import SettingError, look_up
from offramp.problem import ProblemKind


@dataclass(frozen=True)
class Algorithm:
    classes: Mapping[ProblemKind, str]
    """`module:Class` in this package. It is imported when asked for, as torch takes a second."""
    learns: bool = False
    variants: Mapping[str, str] = field(default_factory=dict)
    """The class to take instead, by the setting that asks for it."""
    library: str | None = None
    """The module that it needs from the extra `baselines`."""


_LIBRARIES = {"sb3": ("stable_baselines3", "sb3"), "torchrl": ("torchrl", "torchrl_agents")}
"""By the prefix of an agent's name: the library's module, and ours."""
_FROM_LIBRARIES = {
    "sb3:ppo": "Stable-Baselines3's PPO, a task a step",
    "sb3:dqn": "Stable-Baselines3's DQN, a task a step",
    "sb3:ddpg": "Stable-Baselines3's DDPG, a task a step",
    "sb3:td3": "Stable-Baselines3's TD3, a task a step",
    "sb3:sac": "Stable-Baselines3's SAC, a task a step",
    "torchrl:maddpg": "TorchRL's DDPG for each vehicle, with a central critic",
    "torchrl:masac": "TorchRL's SAC for each vehicle, with a central critic",
    "torchrl:qmix": "TorchRL's QMIX, on the fleet's reward",
    "torchrl:vdn": "TorchRL's VDN, on the fleet's reward",
}


def _from_library(name: str) -> Algorithm:
    prefix, _, short = name.partition(":")
    library, module = _LIBRARIES[prefix]
    target = f"libraries.{module}:{short.title()}"
    return Algorithm({"scenario": target}, learns=True, library=library)


ALGORITHMS = {
    "mappo": Algorithm(
        {"scenario": "mappo:Mappo"},
        learns=True,
        variants={"decoupled": "decoupled.learner:DecoupledMappo"},
    ),
    "dqn": Algorithm({"scenario": "dqn:Dqn"}, learns=True),
    "ppo": Algorithm({"application": "learning.app_ppo:AppPpo"}, learns=True),
    "candidate-ppo": Algorithm(
        {
            "scenario": "candidate.on_scenario:CandidatePpo",
            "application": "candidate.on_application:AppCandidatePpo",
        },
        learns=True,
    ),
    "tier": Algorithm({"scenario": "rules.tier_rules:TierRule"}),
    "random": Algorithm({"scenario": "rules.random_actions:RandomActions"}),
    "split": Algorithm({"scenario": "split_rules:SplitRule"}),
    "greedy": Algorithm({"scenario": "rules.greedy:Greedy"}),
    "myopic": Algorithm({"scenario": "rules.myopic.agent:Myopic"}),
    "local-search": Algorithm({"scenario": "rules.local_search.agent:LocalSearch"}),
    "deadline-greedy": Algorithm({"scenario": "rules.deadline_greedy:DeadlineGreedy"}),
    "link-budget": Algorithm({"application": "rules.link_budget:LinkBudget"}),
    "quickest": Algorithm({"application": "rules.quickest:Quickest"}),
    **{name: _from_library(name) for name in _FROM_LIBRARIES},
}


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    summary: str
    config: Mapping[str, Any] = field(default_factory=dict)

    @property
    def learns(self) -> bool:
        return ALGORITHMS[self.algorithm].learns


_PAPER_REWARD = {"reward": "shaped", "team": 1, "scale_rewards": True}
_MADRL = _PAPER_REWARD | {"discount": 0.95}
_MAD3QN = _PAPER_REWARD | {"greedy_share": 0.8, "target_every": 25}
_DDQN = {"reward": "delay-strict", "shared": True, "hidden": [128, 128], "episodes": 4096}
_DDQN |= {"envs": 256, "batch": 512, "learning_rate": 5e-3}
AGENTS = {
    "candidate-ppo": Recipe("candidate-ppo", "one network that scores each candidate placement"),
    "mappo": Recipe(
        "mappo", "MAPPO with ss-live, on realised utility or cost", {"selector": "ss-live"}
    ),
    "ippo": Recipe(
        "mappo",
        "mappo with a critic that sees only its own vehicle",
        {"selector": "ss-live", "critic": "local"},
    ),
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
    "random": Recipe("random", "any legal action at random, controls included"),
    "randomss": Recipe("tier", "a random tier, with ss", {"tier": "random"}),
    "edge": Recipe("tier", "always the edge, with ss", {"tier": "edge"}),
    "cloud": Recipe("tier", "always the cloud", {"tier": "cloud"}),
    "local": Recipe("tier", "always the own processor", {"tier": "local"}),
    "greedy": Recipe("greedy", "the earliest predicted finish over all servers"),
    "myopic": Recipe("myopic", "the servers, shares and controls that add the least cost"),
    "local-search": Recipe("local-search", "myopic's plans, improved by rehearsing small changes"),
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
    **{name: Recipe(name, summary) for name, summary in _FROM_LIBRARIES.items()},
    "ppo": Recipe("ppo", "PPO on each task's outcome, with the network in the JVM"),
    "link-budget": Recipe(
        "link-budget", "keeps its own traffic within the rate of each link to the cloud"
    ),
    "quickest": Recipe("quickest", "the target with the least predicted service time"),
}


def recipes_for(kind: ProblemKind) -> dict[str, Recipe]:
    return {name: one for name, one in AGENTS.items() if kind in ALGORITHMS[one.algorithm].classes}


def class_for(algorithm: str, kind: ProblemKind, config: Mapping[str, Any]) -> str:
    fitting = {name: one for name, one in ALGORITHMS.items() if kind in one.classes}
    found = look_up("algorithm", algorithm, fitting)
    if found.library and find_spec(found.library) is None:
        raise SettingError(f"it needs {found.library}: pip install '.[baselines]'")
    variants = (target for key, target in found.variants.items() if key in config)
    return next(variants, found.classes[kind])
