"""Decisions a second through PettingZoo and Gymnasium, with a torch network and SS in the loop."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, cast

import gymnasium
import numpy as np

import offramp
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp.state import Array
from offramp_agents.learning import acting
from offramp_agents.learning.networks import one_thread
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._callback import callback_rate, draw, untrained
from offramp_experiments.benchmarks._clock import Watching, memory_mb, rate, warm_rate

_FEATURES = 13
_RANDOM_ACTIONS = 1000
_TORCH = "a torch network"


def _random_steps(env: Any) -> Callable[[], int]:
    """The actions are drawn beforehand, so that only the steps and the resets are timed."""
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(_RANDOM_ACTIONS)]

    def steps() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return steps


def against_cart_pole(jvm: Jvm) -> tuple[Timing, Timing]:
    """Both come from `gymnasium.make`, with its wrappers. One is timed right after the other."""
    with gymnasium.make("offramp/ThreeTier-v0", vehicles=20) as env:
        per_s, used_mb = warm_rate(_random_steps(env), jvm), memory_mb(jvm)
    with gymnasium.make("CartPole-v1") as env:
        cart_pole = Timing("CartPole-v1", rate(_random_steps(env), 2), note="random, no network")
    note = "a task a step; random, no network"
    return cart_pole, Timing("Gymnasium, bare", per_s, cart_pole, used_mb, note)


def _deciders(vehicles: int) -> dict[str, Callable[[dict[str, Array]], Array]]:
    """From each vehicle's observation to its tier. Our own learners act in the compiled way."""
    network, random = untrained(_FEATURES), np.random.default_rng(0)
    frozen, allowed = network.frozen(), np.ones((1, vehicles, 3), bool)

    def by_torch(seen: dict[str, Array]) -> Array:
        return draw(network, np.array(list(seen.values()))[:, None], random.random(vehicles))

    def by_compiled_loop(seen: dict[str, Array]) -> Array:
        obs, luck = np.array(list(seen.values()))[None], random.random((1, vehicles))
        return acting.draw(frozen, obs, allowed, luck)[0][0]

    return {
        _TORCH: by_torch,
        "the same network, compiled": by_compiled_loop,
        "random, no network": lambda seen: random.integers(3, size=vehicles),
    }


def _pettingzoo(jvm: Jvm, usual: Timing, vehicles: int, way: str) -> Timing:
    decide = _deciders(vehicles)[way]
    with offramp.parallel_env("three-tier", vehicles=vehicles) as env:
        seen, _ = env.reset(seed=0)
        watching = Watching(cast(offramp.VectorEnv, env.view.env).batch.doorbell)

        def step() -> int:
            nonlocal seen
            seen = env.step(dict(zip(seen, decide(seen), strict=True)))[0]
            if not env.agents:
                watching.look()
                seen, _ = env.reset()
            return vehicles

        name, per_s = f"PettingZoo, {vehicles} vehicles", warm_rate(step, jvm)
        return Timing(name, per_s, usual, memory_mb(jvm), f"{way}; {watching}")


def _gymnasium(jvm: Jvm, usual: Timing, envs: int | None) -> Timing:
    """A task a step, in one environment or in a vector of them."""
    network, random = untrained(_FEATURES), np.random.default_rng(0)
    env: Any = offramp.gymnasium_vector_env(num_envs=envs) if envs else offramp.gymnasium_env()
    with closing(env):
        obs, _ = env.reset(seed=0)

        def step() -> int:
            nonlocal obs
            picks = draw(network, obs.reshape(-1, 1, _FEATURES), random.random(envs or 1))
            obs, _, _, truncated, _ = env.step(picks if envs else picks[0])
            if truncated is True:
                obs, _ = env.reset()
            return envs or 1

        name = f"Gymnasium vector, {envs} simulations" if envs else "Gymnasium"
        return Timing(name, warm_rate(step, jvm), usual, memory_mb(jvm), "a task a step")


def run() -> Iterator[Timing]:
    yield (usual := callback_rate())
    with Jvm.lease(find_host("builtin")) as jvm, one_thread():
        timings = [_pettingzoo(jvm, usual, 20, way) for way in _deciders(20)]
        timings.append(_pettingzoo(jvm, usual, 130, _TORCH))
        timings += [_gymnasium(jvm, usual, envs) for envs in (None, 200)]
    yield from timings
