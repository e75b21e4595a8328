"""A task's processor time in an episode ten times as long, on a road whose queues keep growing.

Tasks that hold no share of a VM are never refused, and 40 vehicles bring more work than the
servers can do. Ratios are of times, so lower is better.
"""

from collections.abc import Iterator

from offramp import Scenario, load_scenario
from offramp.runtime.builds import linked_builds
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._cost import task_cost

_AGENTS = {
    "builtin": ["randomss", "edge", "cloud", "greedy", "deadline-greedy", PRETRAINED],
    "edgecloudsim": ["randomss", "cloud"],
}
_SLOTS = (160, 1600)


def _scenario(slots: int) -> Scenario:
    no_shares = {
        f"applications.{name}.vm_share_pct": {"cloud": 0, "edge": 0, "vehicle": 0}
        for name in load_scenario("three-tier").applications
    }
    return load_scenario("three-tier", {"vehicles": 40, "slots": slots, **no_shares})


def run() -> Iterator[Timing]:
    for host, agents in _AGENTS.items():
        if host == "edgecloudsim" and not linked_builds():
            yield Timing(host, note="no build is linked")
            continue
        with Jvm.lease(find_host(host)):
            for agent in agents:
                short = None
                for slots in _SLOTS:
                    name = f"{host}, {agent}, {slots:,} slots"
                    yield (cost := task_cost(name, short, _scenario(slots), agent, host))
                    short = short or cost
