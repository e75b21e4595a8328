"""Tries changes to each task's plan in turn, and keeps those that lower the step's cost."""

from offramp.prediction import Facts, in_loop
from offramp.rehearsal.stations import called
from offramp.state import Array
from offramp_agents.rules.local_search.changes import Change, alter
from offramp_agents.rules.local_search.rehearsed import rehearsed_cost
from offramp_agents.rules.myopic.search import BEST
from offramp_agents.rules.myopic.step import Step, put_in, take_out
from offramp_agents.rules.myopic.tolls import set_tolls

_CHANGES = len(Change)
_MOST_REPEATS = 3
_SIZE_STRIDE, _LUCK_STRIDE = 0.7548776662466927, 0.5698402909980532
"""Multiples of these, modulo 1, cover the unit square evenly."""


@called
def restore(facts: Facts, step: Step, row: int) -> None:
    """Books the plan that is held."""
    take_out(facts, step, row)
    step.desk.plans[row] = step.desk.trials[BEST]
    put_in(step, row)


@in_loop
def hold(facts: Facts, step: Step, row: int) -> None:
    """Makes the row's present plan the one that changes start from."""
    step.desk.trials[BEST] = step.desk.plans[row]
    if step.aims.exclusive:  # Finds which helpers are still free.
        restore(facts, step, row)


@called
def book_change(facts: Facts, step: Step, row: int, change: int, size: float, luck: float) -> bool:
    """Books the held plan with that change, if the change applies to it."""
    trials = step.desk.trials
    trials[BEST + 1] = trials[BEST]
    if not alter(step.aims, step.desk.ways[row], trials[BEST + 1], change, size, luck):
        return False
    take_out(facts, step, row)
    step.desk.plans[row] = trials[BEST + 1]
    put_in(step, row)
    return True


@called
def _improve(facts: Facts, step: Step, row: int, cost: float, luck: float, done: int) -> float:
    """Tries each change up, and then down. It repeats one that helps. Returns the new cost."""
    restore_needed = False
    hold(facts, step, row)
    for change in range(_CHANGES if done == 0 else Change.ALL_LOCAL.value):
        number = done * _CHANGES + change
        size = 0.1 + 0.9 * ((luck + number * _SIZE_STRIDE) % 1)
        for sign in (1, -1):
            helped = 0
            while helped < _MOST_REPEATS:
                pick = (luck + (number + 0.5 * sign + helped) * _LUCK_STRIDE + 1) % 1
                if not book_change(facts, step, row, change, sign * size, pick):
                    break
                changed = rehearsed_cost(step)
                restore_needed = not changed < cost
                if restore_needed:
                    break
                cost, helped = changed, helped + 1
                hold(facts, step, row)
            if helped or change >= Change.ALL_LOCAL:
                break
    if restore_needed:
        restore(facts, step, row)
    return cost


@called
def sweep(facts: Facts, step: Step, luck: Array, sweeps: int) -> None:
    """Gives every task that many turns. `luck` [rows] varies the changes that it tries."""
    set_tolls(facts, step.aims, step.env, step.turns, step.desk.plans, False, 0.0)
    cost = rehearsed_cost(step)
    for done in range(sweeps):
        for row in step.turns:
            cost = _improve(facts, step, row, cost, luck[row], done)
