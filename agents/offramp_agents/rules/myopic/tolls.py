"""Charges for the harm to tasks that are not on the board. A lone task pays none.

The four factors were tuned on variants of highway, with the seeds 1000 to 1011.
"""

from offramp import Scenario
from offramp.prediction import Facts, in_loop
from offramp.state import NOBODY, Array
from offramp_agents.rules.myopic.added_cost import Aims

_ON_AIR = 0.3
"""The share of an upload's time by which it delays each task of its cell that has had no turn."""
_TO_COME = 3.0
"""Where tasks come at any time, each job at the roadside stands for this many that will come."""
_OVERRUN = 20
"""At full load, a late task's time in later slots costs this multiple of the weight on delay."""
_RENT = 3
"""The rent for the roadside, as a multiple of the penalties that are at stake for want of it."""


def to_come(scenario: Scenario) -> float:
    at_slot_starts = scenario.arrivals == "together" or scenario.slotted
    return 0.0 if at_slot_starts and scenario.workload is None else _TO_COME


@in_loop
def _load(facts: Facts, aims: Aims, env: int, turns: Array, roadside_gips: float) -> float:
    """The step's work, over what the roadside and the tasks' own vehicles do in a slot."""
    work_gi, gips = 0.0, roadside_gips
    for row in turns:
        own = facts.own_server[env, row]
        work_gi += facts.length_gi[env, row]
        gips += facts.gips[env, own] * facts.cores[env, own] if own != NOBODY else 0.0
    return min(work_gi / (gips * aims.slot_s), 1.0) if len(turns) > 1 else 0.0


@in_loop
def rent_for(facts: Facts, env: int, turns: Array, plans: Array) -> float:
    """The toll for each GI at the roadside, after a first pass.

    Where tasks would be late or were declined, it makes the others leave room for them.
    """
    at_stake = work_gi = 0.0
    for row in turns:
        plan = plans[row]
        work_gi += facts.length_gi[env, row]
        at_stake += plan.penalty * plan.at_risk
    return _RENT * at_stake / work_gi if len(turns) > 1 else 0.0


@in_loop
def set_tolls(
    facts: Facts, aims: Aims, env: int, turns: Array, plans: Array, first: bool, rent: float
) -> None:
    """For a pass. In the `first`, each task also pays for those whose turn comes after its own.

    Those are expected to spread evenly over the roadside's cores, and to use their own RSU's radio.
    """
    gips, in_flight, delay = 0.0, 0, aims.weights.delay
    for server in range(1 + aims.rsus):
        gips += facts.gips[env, server] * facts.vms[env, server] * facts.cores[env, server]
        in_flight += facts.job_count[env, server]
    load = _load(facts, aims, env, turns, gips)
    for turn, row in enumerate(turns):
        later, in_cell = turns[turn + 1 if first else len(turns) :], 0
        for other in later:
            in_cell += facts.rsu[env, other] == facts.rsu[env, row]
        waiting = len(later) + aims.to_come * in_flight
        plans[row].toll = (rent + delay * waiting / gips) * facts.length_gi[env, row]
        plans[row].air_toll = _ON_AIR * delay * in_cell
        plans[row].overrun = _OVERRUN * delay * load**2
