"""Steps a second of Stable-Baselines3's PPO, updates included, on our VecEnv and on CartPoles.

Both have the settings and the networks of `sb3:ppo`, and normalise observations and rewards.
"""

import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

from offramp import load_scenario
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.networks import one_thread
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.benchmarks import Timing

_STEPS = 128_000
"""Whole rollouts, and whole episodes of both scenarios."""


def _timed(train: Callable[[], Any]) -> float:
    started = time.perf_counter()
    train()
    return _STEPS / (time.perf_counter() - started)


def _agent(name: str) -> Any:
    scenario = load_scenario(name)
    episodes = round(_STEPS / scenario.slots / scenario.tasks_per_slot)
    return AgentSpec(f"sb3:ppo,episodes={episodes}").make(scenario)


def _cart_poles(agent: Any) -> Timing:
    import gymnasium
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    envs = agent.config.envs
    model = agent.model(VecNormalize(DummyVecEnv([lambda: gymnasium.make("CartPole-v1")] * envs)))
    return Timing(f"PPO on {envs} CartPoles", _timed(lambda: model.learn(_STEPS)))


def _ours(name: str, baseline: Timing) -> Timing:
    agent = _agent(name)
    agent.train(Training(agent.scenario))  # The JVM and the compiled loops warm up.
    per_s = _timed(lambda: agent.train(Training(agent.scenario)))
    return Timing(f"sb3:ppo on {name}", per_s, baseline, note=f"{agent.config.envs} simulations")


def run() -> Iterator[Timing]:
    if find_spec("stable_baselines3") is None:
        yield Timing("sb3:ppo", note="needs pip install '.[baselines]'")
        return
    with Jvm.lease(find_host("builtin")), one_thread():
        baseline = _cart_poles(_agent("three-tier"))
        timings = [baseline, *(_ours(name, baseline) for name in ("three-tier", "highway"))]
    yield from timings
