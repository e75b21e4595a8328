"""Decisions a second through PettingZoo and Gymnasium, with a torch network and SS in the loop."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

import offramp
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.networks import one_thread
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._callback import callback_rate, draw, untrained
from offramp_experiments.benchmarks._clock import memory_mb, warm_rate

_FEATURES = 13


def _pettingzoo(jvm: Jvm, usual: Timing, vehicles: int, decides: bool) -> Timing:
    network, random = untrained(_FEATURES), np.random.default_rng(0)
    with offramp.parallel_env("three-tier", vehicles=vehicles) as env:
        seen, _ = env.reset(seed=0)

        def step() -> int:
            nonlocal seen
            if decides:
                obs = np.array(list(seen.values()))[:, None]
                picks = draw(network, obs, random.random(vehicles))
            else:
                picks = random.integers(3, size=vehicles)
            seen = env.step(dict(zip(seen, picks, strict=True)))[0]
            if not env.agents:
                seen, _ = env.reset()
            return vehicles

        name, note = f"PettingZoo, {vehicles} vehicles", "" if decides else "random, no network"
        return Timing(name, warm_rate(step, jvm), usual, memory_mb(jvm), note)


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
        timings = [
            _pettingzoo(jvm, usual, *case) for case in ((20, True), (20, False), (130, True))
        ]
        timings += [_gymnasium(jvm, usual, envs) for envs in (None, 200)]
    yield from timings
