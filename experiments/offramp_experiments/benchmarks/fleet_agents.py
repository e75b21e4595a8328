"""A task's processor time in large fleets, against a small one, for several agents."""

from collections.abc import Iterator

from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._fleets import Case, costs

_CASES = [
    Case("three-tier", "randomss"),
    Case("three-tier", "greedy"),
    Case("three-tier", PRETRAINED),
    Case("combined", "equal-finish"),
    Case("partial", "grid"),
    Case("highway", "myopic"),
]


def run() -> Iterator[Timing]:
    return costs(_CASES)
