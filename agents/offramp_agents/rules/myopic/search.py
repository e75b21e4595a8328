"""Finds the plan for one task that adds the least cost to a board, one change at a time."""

from typing import NamedTuple

import numpy as np

from offramp.controls import LARGEST_WEIGHT
from offramp.prediction import in_loop
from offramp.rehearsal.board import LEGS
from offramp.rehearsal.plans import Outcome, cost_of
from offramp.rehearsal.stations import NONE, Board, Record, called
from offramp.state import Array
from offramp_agents.rules.myopic.added_cost import LEAST_FREQUENCY, Aims, weigh

BEST, _TRIAL, _AT_HOME = range(3)
"""The places in `Search.plans`."""
LEAST_WEIGHT = 1e-30
LEAST_POWER, _LEAST_SHARE = 1e-4, 1e-4
_POWER, _BALANCED_POWER, _BANDWIDTH, _KEPT = range(4)
"""What a search turns up and down. The second also moves the shares to fit the new power."""
_PROMOTIONS = (1e3, 1e7, 1e12, 1e20, 1e45, 1e-12)
"""Multiples of its `compute` weight that a task tries when it is at risk."""
BANDWIDTH_EXPONENT = 0.1
"""`bandwidth` weights are this power of `compute` weights. Narrow bands have less noise."""
_SMALL_SHARE = 0.05
_MOST_MOVES = 12
_WORTHWHILE = 1e-4
"""A change that saves less than this share of the cost ends a search in its direction."""


class Search(NamedTuple):
    board: Board
    aims: Aims
    ways: Array
    """The task's candidates. The last is its own processor."""
    gains: Array
    plans: Array
    lone: bool
    """Whether its step has no other task. Estimates are then best, and worth finer steps."""


@in_loop
def as_weight(value: float) -> float:
    return min(max(value, LEAST_WEIGHT), LARGEST_WEIGHT)


@in_loop
def _weigh(search: Search, place: int) -> None:
    weigh(search.board, search.aims, search.ways, search.gains, search.plans[place])


@called
def _try(search: Search) -> bool:
    """Keeps the trial if it is the best so far, and tells whether that was worthwhile."""
    plans = search.plans
    _weigh(search, _TRIAL)
    saved = plans[BEST].cost - plans[_TRIAL].cost
    if saved > 0:
        plans[BEST] = plans[_TRIAL]
    return saved > _WORTHWHILE * plans[BEST].cost


@in_loop
def _trial(search: Search) -> Record:
    search.plans[_TRIAL] = search.plans[BEST]
    return search.plans[_TRIAL]


@in_loop
def _set_legs(plan: Record, first: int, second: int, third: int) -> None:
    """Equal shares on those ways, of which any can be `NONE`."""
    share = 1 / ((first != NONE) + (second != NONE) + (third != NONE))
    for leg, way in enumerate((first, second, third)):
        plan.way[leg], plan.share[leg] = max(way, 0), share * (way != NONE)


@in_loop
def _keeps(search: Search, plan: Record) -> bool:
    """Whether the plan has a local part, which is always its first."""
    return plan.share[0] > 0 and plan.way[0] == len(search.ways) - 1


@in_loop
def normalise(plan: Record) -> None:
    total = 0.0
    for leg in range(LEGS):
        if not plan.share[leg] > _LEAST_SHARE:
            plan.share[leg] = 0.0
        total += plan.share[leg]
    for leg in range(LEGS):
        plan.share[leg] /= total


@in_loop
def keep(plan: Record, share: float) -> None:
    """Sets the local share. The other parts take the rest, in their present proportions."""
    for leg in range(1, LEGS):
        plan.share[leg] *= (1 - share) / (1 - plan.share[0])
    plan.share[0] = share


@called
def _balance(search: Search, plan: Record, frequency: float) -> None:
    """Moves a weighed plan's shares so that its parts end together, a local one at that speed."""
    if _keeps(search, plan):
        pace_s = plan.pace_s[0] * plan.frequency / frequency
        plan.end_s[0] += plan.share[0] * (pace_s - plan.pace_s[0])
        plan.pace_s[0] = pace_s
    speed = weighted_s = 0.0
    for leg in range(LEGS):
        if plan.share[leg] > 0:
            speed += 1 / plan.pace_s[leg]
            weighted_s += plan.end_s[leg] / plan.pace_s[leg]
    if not weighted_s / speed < np.inf:
        return
    for leg in range(LEGS):
        if plan.share[leg] > 0:
            plan.share[leg] += (weighted_s / speed - plan.end_s[leg]) / plan.pace_s[leg]
    normalise(plan)
    room = search.ways[plan.way[0]].room
    if room < plan.share[0] < 1:
        keep(plan, room)


@called
def _try_split(search: Search, first: int, second: int, third: int, frequency: float) -> None:
    """Starts from equal shares on the others, and the local share of the best plan so far."""
    kept = search.plans[BEST].share[0] if _keeps(search, search.plans[BEST]) else _SMALL_SHARE
    trial = _trial(search)
    _set_legs(trial, first, second, third)
    if _keeps(search, trial):
        keep(trial, min(kept, 0.9))
    _try(search)
    _balance(search, trial, frequency)
    _try(search)


@called
def _try_whole(search: Search) -> tuple[int, int, int]:
    """Tries the whole task on each other server, and returns the three best."""
    first = second = third = NONE
    first_cost = second_cost = third_cost = np.inf
    for way in range(len(search.ways) - 1):
        if not search.ways[way].reachable:
            continue
        trial = _trial(search)
        _set_legs(trial, way, NONE, NONE)
        _try(search)
        if trial.cost < first_cost:
            first, second, third = way, first, second
            first_cost, second_cost, third_cost = trial.cost, first_cost, second_cost
        elif trial.cost < second_cost:
            second, third, second_cost, third_cost = way, second, trial.cost, second_cost
        elif trial.cost < third_cost:
            third, third_cost = way, trial.cost
    return first, second, third


@in_loop
def _turn(search: Search, plan: Record, knob: int, factor: float) -> bool:
    """Multiplies one value within its limits, and tells whether that changed it."""
    if knob in (_POWER, _BALANCED_POWER):
        old, plan.power = plan.power, min(max(plan.power * factor, LEAST_POWER), 1.0)
        if knob == _BALANCED_POWER:
            _weigh(search, _TRIAL)
            _balance(search, plan, plan.frequency)
        return plan.power != old
    if knob == _BANDWIDTH:
        old, plan.bandwidth = plan.bandwidth, as_weight(plan.bandwidth * factor)
        return plan.bandwidth != old
    old = plan.share[0]
    if not (_keeps(search, plan) and old < 1):
        return False
    odds = factor * old / (1 - old)
    keep(plan, min(odds / (1 + odds), search.ways[plan.way[0]].room, 1 - _LEAST_SHARE))
    return plan.share[0] != old


@called
def _tune(search: Search, knob: int, factor: float, sizes: int) -> None:
    """Steps up or down while that helps. Then the same with smaller steps, of `sizes` in all."""
    for _ in range(sizes):
        for step in (1 / factor, factor):
            moves = 0
            while (
                moves < _MOST_MOVES and _turn(search, _trial(search), knob, step) and _try(search)
            ):
                moves += 1
            if moves:
                break
        factor **= 0.4


@in_loop
def _try_splits(search: Search, first: int, second: int, third: int) -> None:
    best, home = search.plans[BEST], len(search.ways) - 1
    frequency = best.frequency if _keeps(search, best) else 1.0
    if search.aims.frequency and best.energy_exponent > 0 and not _keeps(search, best):
        # The frequency at which a further local cycle would cost as much as a sent one.
        price = 3 * search.aims.weights.vehicle_energy * search.ways[home].compute_j
        if price * best.cheapest**2 > best.cost:
            frequency = max((best.cost / price) ** 0.5, LEAST_FREQUENCY)
        else:
            frequency = best.cheapest
    if search.ways[home].reachable:
        _try_split(search, home, first, NONE, frequency)
        if second != NONE:
            _try_split(search, home, first, second, frequency)
            _try_split(search, home, second, first, frequency)
    little_kept = not _keeps(search, best) or best.share[0] <= _SMALL_SHARE
    if second != NONE and (little_kept or search.lone):
        _try_split(search, first, second, third, frequency)
        if search.lone and third != NONE:
            _try_split(search, first, second, NONE, frequency)


@in_loop
def _try_promotions(search: Search) -> None:
    """Moves the task ahead of shorter ones, or behind longer ones."""
    compute, bandwidth = search.plans[BEST].compute, search.plans[BEST].bandwidth
    for factor in _PROMOTIONS:
        trial = _trial(search)
        trial.compute = as_weight(compute * factor)
        if search.aims.bandwidth:
            trial.bandwidth = as_weight(bandwidth * factor**BANDWIDTH_EXPONENT)
        _try(search)


@called
def _rebalance(search: Search) -> None:
    for _ in range(_MOST_MOVES):
        trial = _trial(search)
        _balance(search, trial, trial.frequency if _keeps(search, trial) else 1.0)
        if not _try(search):
            return


@called
def improve(search: Search) -> None:
    """Improves `plans[BEST]`, which may have no legs. It ends with none if declining is best."""
    aims, plans, best, home = search.aims, search.plans, search.plans[BEST], len(search.ways) - 1
    plans[_AT_HOME] = best
    plans[_AT_HOME].cost = np.inf
    if search.ways[home].reachable:
        _set_legs(plans[_AT_HOME], home, NONE, NONE)
        _weigh(search, _AT_HOME)
    best.cost = np.inf
    if best.share[1] + best.share[2] > 0 or (best.share[0] > 0 and not _keeps(search, best)):
        _weigh(search, BEST)
    first, second, third = _try_whole(search)
    if first != NONE:
        for channel in range(aims.channels):
            if channel != best.channel:
                _trial(search).channel = channel
                _try(search)
        sizes = 4 if search.lone else 1
        if aims.parts > 1:
            _try_splits(search, first, second, third)
            _tune(search, _KEPT, 1.5, sizes)
            _rebalance(search)
        if aims.compute and best.at_risk:
            _try_promotions(search)
        if aims.bandwidth and best.at_risk:
            _tune(search, _BANDWIDTH, 100.0, 1)
        if aims.power:
            _tune(search, _POWER, 2.0, sizes)
        if aims.power and search.lone and aims.parts > 1:
            _tune(search, _BALANCED_POWER, 1.6, 3)
    if plans[_AT_HOME].cost <= best.cost:
        plans[BEST] = plans[_AT_HOME]
    if cost_of(Outcome(0.0, 0.0, 0.0, True), best.due_s, aims.weights) < best.cost:
        for leg in range(LEGS):
            best.share[leg] = 0.0
        best.at_risk = True
