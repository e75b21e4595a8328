"""The figures that the README gives, in about two minutes."""

from collections.abc import Iterator

from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._sample_app5 import stock_rate
from offramp_experiments.benchmarks.agents import time_named
from offramp_experiments.benchmarks.interfaces import against_cart_pole
from offramp_experiments.benchmarks.vector import time_trained

_BATCHES = (1, 100)
_ON_HIGHWAY = ("edge", "random")


def _highway(stock: Timing, envs: int) -> list[Timing]:
    """Against three-tier. `random` also splits tasks and sets four controls, and overloads it."""
    usual = time_named(stock, "builtin", envs, "three-tier", "edge")
    return [usual, *(time_named(usual, "builtin", envs, "highway", one) for one in _ON_HIGHWAY)]


def run() -> Iterator[Timing]:
    yield (stock := stock_rate())
    with Jvm.lease(find_host("builtin")) as jvm:
        timings = [time_trained(stock), *against_cart_pole(jvm)]
        for agent in ("greedy", PRETRAINED):
            timings += [
                time_named(stock, "builtin", envs, "three-tier", agent) for envs in _BATCHES
            ]
        timings += [one for envs in _BATCHES for one in _highway(stock, envs)]
    yield from timings
