"""The cost of a whole step, from playing all its plans and the work in flight to their ends."""

from offramp.prediction import SLACK_S, in_loop
from offramp.rehearsal.board import LEGS
from offramp.rehearsal.plans import Outcome, cost_of, outcome_of
from offramp.rehearsal.stations import NONE, called, refresh
from offramp_agents.rules.myopic.step import Step, is_declined, settle_frequency

_LONGEST_S = 1e6
"""Stands for a job that never ends, so that costs can still be compared."""
_DOUBT = 0.1
"""Where other tasks may come at any time, a task this close to its deadline may well miss it."""


@in_loop
def _fit_local_part(step: Step, row: int) -> None:
    """It runs at the frequency that suits the other parts. The vehicle's other jobs stay put."""
    board, ways, plan = step.desk.board, step.desk.ways[row], step.desk.plans[row]
    before, job = plan.frequency, board.jobs[2 * LEGS * row + 1]
    settle_frequency(board, step.aims, ways, plan)
    longer_s = job.work_s * (before / plan.frequency - 1)
    job.work_s += longer_s
    job.end_s += longer_s


@called
def rehearsed_outcome(step: Step, row: int) -> Outcome:
    """Once the board is refreshed."""
    if is_declined(step.desk.plans[row]):
        return Outcome(0.0, 0.0, 0.0, True)
    _fit_local_part(step, row)
    return outcome_of(step.desk.board, step.desk.ways[row], step.desk.plans[row])


@in_loop
def _tolls(step: Step, row: int, outcome: Outcome) -> float:
    """What `myopic` charges for the harm to tasks that have not come yet."""
    aims, plan = step.aims, step.desk.plans[row]
    tolls = plan.overrun * max(outcome.service_s - max(aims.slot_s, plan.due_s), 0.0)
    for leg in range(LEGS):
        if plan.share[leg] > 0 and step.desk.ways[row, plan.way[leg]].server <= aims.rsus:
            tolls += plan.share[leg] * plan.toll
    if aims.to_come and (1 - _DOUBT) * plan.due_s < outcome.service_s <= plan.due_s + SLACK_S:
        tolls += plan.penalty / 2
    return tolls


@called
def rehearsed_cost(step: Step) -> float:
    """Of the step's tasks and of those in flight, with the plans as they are booked."""
    board, weights, cost = step.desk.board, step.aims.weights, 0.0
    refresh(board)
    for row in step.turns:
        outcome = rehearsed_outcome(step, row)
        cost += cost_of(outcome, step.desk.plans[row].due_s - SLACK_S / 2, weights)
        cost += _tolls(step, row, outcome)
    first = LEGS * len(step.desk.plans)
    for part in range(first, first + step.in_flight):
        job = board.jobs[2 * part + 1]
        if job.station != NONE:
            late = job.end_s + job.gap_s > job.due_s + SLACK_S
            cost += job.price * min(job.end_s, _LONGEST_S)
            cost += weights.failed if job.failed else job.penalty * late
    return cost
