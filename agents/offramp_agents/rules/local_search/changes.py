"""Small changes to one task's plan. A local part, if there is one, stays the first."""

from enum import IntEnum
from math import exp

from offramp.prediction import in_loop
from offramp.rehearsal.board import LEGS
from offramp.rehearsal.stations import Record, called
from offramp.state import Array
from offramp_agents.rules.myopic.added_cost import Aims, best_frequency
from offramp_agents.rules.myopic.search import LEAST_POWER, as_weight, keep, normalise
from offramp_agents.rules.myopic.step import is_declined

_FIRST_KEPT, _FIRST_SENT = 0.1, 0.4
"""The largest shares with which a new local part and a new remote part start."""


class Change(IntEnum):
    """The first six turn a value up or down. The rest pick one of several things."""

    COMPUTE = 0
    BANDWIDTH = 1
    POWER = 2
    KEPT = 3
    LAST_PART = 4
    PRIORITY = 5
    """Both weights at once."""
    CHANNEL = 6
    SERVER = 7
    ORDER = 8
    PARTS = 9
    """Adds a remote part, or removes one."""
    LOCAL_PART = 10
    """Adds it, or sends it to another server."""
    ALL_LOCAL = 11
    DECLINE = 12


@in_loop
def _last_leg(plan: Record) -> int:
    return 2 if plan.share[2] > 0 else 1 if plan.share[1] > 0 else 0


@in_loop
def _other_way(ways: Array, plan: Record, luck: float) -> int:
    """A remote one that the plan does not use, or -1."""
    remote = len(ways) - 1
    for offset in range(remote):
        way = (int(luck * remote) + offset) % remote
        free = ways[way].reachable
        for leg in range(LEGS):
            free &= plan.way[leg] != way or not plan.share[leg] > 0
        if free:
            return way
    return -1


@in_loop
def _close_gaps(plan: Record) -> None:
    """Drops the parts that have become too small, and moves the others up."""
    normalise(plan)
    for leg in (1, 0, 1):
        if not plan.share[leg] > 0:
            plan.way[leg], plan.share[leg] = plan.way[leg + 1], plan.share[leg + 1]
            plan.share[leg + 1] = 0.0


@in_loop
def _turn(aims: Aims, plan: Record, change: int, size: float, sent: int) -> bool:
    """`sent` is the first remote leg."""
    last = _last_leg(plan)
    if change == Change.COMPUTE and aims.compute:
        plan.compute = as_weight(plan.compute * exp(0.4 * aims.steepness * size))
    elif change == Change.BANDWIDTH and aims.bandwidth:
        plan.bandwidth = as_weight(plan.bandwidth * exp(5 * size))
    elif change == Change.PRIORITY and aims.compute and (aims.bandwidth or aims.channels):
        plan.compute = as_weight(plan.compute * exp(0.6 * aims.steepness * size))
        if aims.bandwidth:
            plan.bandwidth = as_weight(plan.bandwidth * exp(4 * size))
        elif aims.power:
            plan.power = min(max(plan.power * exp(size), LEAST_POWER), 1.0)
    elif change == Change.POWER and aims.power and (size < 0 or plan.power < 1):
        plan.power = min(max(plan.power * exp(1.5 * size), LEAST_POWER), 1.0)
    elif change == Change.KEPT and sent:
        plan.share[0] *= exp(0.6 * size)
    elif change == Change.LAST_PART and last > sent:
        plan.share[last] *= exp(0.8 * size)
    else:
        return False
    return True


@in_loop
def _toggle_local_part(ways: Array, plan: Record, luck: float, size: float, sent: int) -> bool:
    if sent:
        plan.way[0], plan.share[0] = _other_way(ways, plan, luck), _FIRST_SENT
        return plan.way[0] >= 0
    for leg in (2, 1):
        plan.way[leg], plan.share[leg] = plan.way[leg - 1], plan.share[leg - 1]
    plan.way[0], plan.share[0] = len(ways) - 1, _FIRST_KEPT * size
    return ways[len(ways) - 1].reachable


@in_loop
def _pick(
    aims: Aims, ways: Array, plan: Record, change: int, size: float, luck: float, sent: int
) -> bool:
    last = _last_leg(plan)
    if change == Change.CHANNEL and aims.channels > 1:
        plan.channel = (plan.channel + 1 + int(luck * (aims.channels - 1))) % aims.channels
        if aims.power:
            plan.power = min(max(plan.power * exp(size), LEAST_POWER), 1.0)
        return True
    if change == Change.SERVER:
        leg = last if size > 0 else sent
        plan.way[leg] = _other_way(ways, plan, luck)
        return plan.way[leg] >= 0 and (size > 0 or last > sent)
    if change == Change.ORDER and last > sent and size > 0:
        plan.way[sent], plan.way[last] = plan.way[last], plan.way[sent]
        return True
    if change == Change.PARTS and size < 0 and last > sent:
        plan.share[last - 1] += plan.share[last]
        plan.share[last] = 0.0
        return True
    if change == Change.PARTS and size > 0 and last + 1 < aims.parts:
        plan.way[last + 1] = _other_way(ways, plan, luck)
        plan.share[last + 1] = _FIRST_SENT * size
        return plan.way[last + 1] >= 0
    if change == Change.LOCAL_PART and size > 0 and aims.parts > 1:
        return _toggle_local_part(ways, plan, luck, size, sent)
    return False


@in_loop
def _send_again(aims: Aims, ways: Array, plan: Record, size: float, luck: float) -> bool:
    """For a task that was declined, or wholly kept."""
    way, home = _other_way(ways, plan, luck), len(ways) - 1
    splits = aims.parts > 1 and ways[home].reachable
    plan.way[0], plan.share[0] = home, splits * abs(size)
    plan.way[1], plan.share[1], plan.power = way, 1 - plan.share[0] / 2, 1.0
    return way >= 0


@called
def alter(aims: Aims, ways: Array, plan: Record, change: int, size: float, luck: float) -> bool:
    """`size` is about -1 to 1, and `luck` 0 to 1. If it returns False, the plan is spoilt."""
    home = len(ways) - 1
    if not is_declined(plan):
        _close_gaps(plan)
    sent = int(plan.share[0] > 0 and plan.way[0] == home)
    if change >= Change.ALL_LOCAL:
        kept = change == Change.ALL_LOCAL
        differs = not (sent and plan.share[0] == 1) if kept else not is_declined(plan)
        plan.way[0], plan.share[0], plan.share[1], plan.share[2] = home, 1.0 * kept, 0.0, 0.0
        plan.frequency = best_frequency(aims, ways[home], plan, 1.0, 0.0, 0.0) if kept else 1.0
        return differs and (not kept or (ways[home].reachable and ways[home].room >= 1))
    if not plan.share[sent] > 0:
        done = change >= Change.SERVER and _send_again(aims, ways, plan, size, luck)
    elif change < Change.CHANNEL:
        done = _turn(aims, plan, change, size, sent)
    else:
        done = _pick(aims, ways, plan, change, size, luck, sent)
    if not done:
        return False
    _close_gaps(plan)
    if plan.way[0] == home and ways[home].room < plan.share[0] < 1:
        keep(plan, ways[home].room)
    return True
