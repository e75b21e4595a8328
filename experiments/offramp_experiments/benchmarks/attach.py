"""Tasks a second in sample_app5 at 1,800 vehicles, for each way of attaching one network.

The untrained network draws its targets about evenly, as RANDOM does, so the simulator has the same
work. The runs in the JVM are timed whole, from a cold start.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import mean
from typing import Any

import numpy as np

from offramp.attach import AppBatch, AppEnv, Application
from offramp.runtime.hosts import NotLinkedError
from offramp_agents.learning.app_ppo import jvm_layers
from offramp_agents.learning.networks import Stack, one_thread
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._callback import callback_rate, draw, sample_app5, untrained
from offramp_experiments.benchmarks._clock import memory_mb, rate, warm_rate
from offramp_experiments.benchmarks._sample_app5 import time_stock

_COLD_S = 15
_TURNS = 3


def _in_jvm(application: Application, **who: Any) -> tuple[float, float]:
    """The rate and the memory."""
    with AppBatch(application, **who) as batch:
        started, tasks = time.perf_counter(), 0
        batch.start([0])
        while not batch.over:
            tasks += int(batch.step().counted.sum())
        return tasks / (time.perf_counter() - started), memory_mb(batch.jvm)


def _against_stock(application: Application, network: Stack) -> list[Timing]:
    """They take turns, so that a drift in the machine's speed hits both."""
    stocks, ours = [], []
    for _ in range(_TURNS):
        stocks.append(time_stock())
        ours.append(_in_jvm(application, network=jvm_layers(network), drawn=True))
    stock = replace(stocks[0], per_s=mean(one.per_s or 0 for one in stocks))
    per_s, memory = map(mean, zip(*ours, strict=True))
    return [stock, Timing("network in the JVM", per_s, stock, memory, "with trajectories")]


def _per_task(network: Stack, envs: int, usual: Timing) -> list[Timing]:
    with AppEnv(sample_app5(minutes=min(60, 240 / envs)), envs) as env, one_thread():
        obs, info = env.reset(seed=0)

        def step() -> int:
            nonlocal obs, info
            tasks = int(np.count_nonzero(info["active"]))
            obs, _, _, _, info = env.step(draw(network, obs, info["state"].luck[:, 0]))
            return tasks

        name, jvm = f"Python, task by task, {envs} simulations", env.batch.jvm
        cold = Timing(name, rate(step, _COLD_S), usual, note=f"first {_COLD_S} s")
        return [
            cold,
            Timing(name, warm_rate(step, jvm, 4), usual, memory_mb(jvm), "warm"),
        ]


def run() -> Iterator[Timing]:
    try:
        whole = sample_app5()
    except NotLinkedError as error:
        yield Timing("attached to sample_app5", note=str(error))
        return
    network = untrained(len(whole.features))
    yield from _against_stock(whole, network)
    yield (usual := callback_rate())
    for envs in (2, 16):
        yield from _per_task(network, envs, usual)
