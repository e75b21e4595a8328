"""A task's processor time in large fleets, against a small one, for several arrivals and radios."""

from collections.abc import Iterator

from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._fleets import Case, costs

_CASES = [
    Case("three-tier", "randomss", {"arrivals": "poisson", "slotted": True}),
    Case("three-tier", "randomss", {"arrivals": "poisson"}, {"pace": "slot"}),
    Case("three-tier", "randomss", {"arrivals": "poisson"}),
    *(
        Case("highway", "edge", {"radio.v2i.sharing": sharing})
        for sharing in ("live", "queue", "channels")
    ),
]


def run() -> Iterator[Timing]:
    return costs(_CASES)
