"""The menu under an `objective`: whole plans, each with its servers, shares and controls.

`local-search` plans the step. Each task is then offered its own plan and a few bolder ones. A
rehearsal gives each one's cost to this step, so what is left to learn is the cost to later steps.
"""

from collections.abc import Mapping, Sequence
from math import copysign, log1p
from typing import NamedTuple

import numpy as np

from offramp import Placement, Scenario, State
from offramp.compiled import compiled
from offramp.prediction import Facts, in_loop
from offramp.rehearsal.board import LEGS, Air
from offramp.rehearsal.stations import NONE, called
from offramp.state import Array
from offramp_agents.candidate.crowd import capacity_gips, means_of
from offramp_agents.candidate.menu import (
    Offer,
    Picker,
    blank_offer,
    describe,
    describe_task,
    pick,
    squashed,
)
from offramp_agents.rules.local_search.changes import Change
from offramp_agents.rules.local_search.rehearsed import rehearsed_cost, rehearsed_outcome
from offramp_agents.rules.local_search.sweeps import book_change, hold, restore, sweep
from offramp_agents.rules.myopic.added_cost import Aims
from offramp_agents.rules.myopic.agent import Myopic
from offramp_agents.rules.myopic.step import Planned, Step, blank_desk, note_plans, plan_step

_CHANGES = (
    (Change.KEPT.value, 0.5),
    (Change.KEPT.value, 1.5),
    (Change.KEPT.value, -0.5),
    (Change.POWER.value, 0.6),
    (Change.PRIORITY.value, 0.6),
    (Change.LOCAL_PART.value, 1.0),
    (Change.ALL_LOCAL.value, 1.0),
)
_OF_TASK, _OF_CANDIDATE = 7, 12
_FEATURES = _OF_TASK + _OF_CANDIDATE + 1
_SHARPNESS = 50
"""The advice against a plan that adds a mean task's cost."""


class _Leftover(NamedTuple):
    """What a step's plans cost, and the seconds that its jobs would still run after the slot."""

    cost: float
    roadside_s: float
    on_air_s: float
    on_vehicles_s: float
    roadside_work_s: float


@called
def _leftover(step: Step) -> _Leftover:
    cost, board = rehearsed_cost(step), step.desk.board
    roadside_s = on_air_s = on_vehicles_s = work_s = 0.0
    for index in range(2 * (LEGS * len(step.desk.plans) + step.in_flight)):
        job = board.jobs[index]
        if job.station == NONE:
            continue
        over_s = min(max(job.end_s - step.aims.slot_s, 0.0), 20 * step.aims.slot_s)
        if index % 2 == 0:
            on_air_s += over_s
        elif job.station <= step.aims.rsus:
            roadside_s, work_s = roadside_s + over_s, work_s + job.work_s
        else:
            on_vehicles_s += over_s
    return _Leftover(cost, roadside_s, on_air_s, on_vehicles_s, work_s)


@in_loop
def _signed(amount: float) -> float:
    """0 gives a half, and each factor of e in the size adds or takes off a tenth."""
    return 0.5 + copysign(min(log1p(abs(amount)), 8.0) / 10, amount)


@called
def _offer_booked(
    step: Step, row: int, held: _Leftover, offer: Offer, index: int, changed: bool
) -> None:
    """Describes the row's booked plan by how it differs from the `held` one."""
    new, plan = _leftover(step) if changed else held, step.desk.plans[row]
    outcome, due_s = rehearsed_outcome(step, row), max(plan.due_s, 1e-9)
    mean_cost = max(held.cost / (len(step.turns) + step.in_flight), 1e-12)
    dearer = min((new.cost - held.cost) / mean_cost, 1e6)
    offer.advice[index] = -_SHARPNESS * dearer
    features = (
        _signed(_SHARPNESS * dearer),
        0.5 + min(max(_SHARPNESS * dearer / 10, -0.5), 1.0),
        _signed(50 * (new.roadside_s - held.roadside_s) / due_s),
        _signed(50 * (new.on_air_s - held.on_air_s) / due_s),
        _signed(50 * (new.on_vehicles_s - held.on_vehicles_s) / due_s),
        _signed(200 * (new.roadside_work_s - held.roadside_work_s) / due_s),
        min(outcome.service_s / due_s, 3.0) / 2,
        min(max(10 * outcome.service_s / due_s - 9, 0.0), 1.0),
        1.0 * outcome.failed,
        plan.share[0] * (plan.way[0] == step.desk.ways.shape[1] - 1),
        plan.power,
        1.0 * changed,
    )
    describe(offer, index, _OF_TASK, features)


@in_loop
def _task_features(step: Step, row: int, held: _Leftover, load: float) -> tuple[float, ...]:
    tasks, due_s = len(step.turns), max(step.desk.plans[row].due_s, 1e-9)
    return (
        squashed(load) * 3 - 1,
        squashed(2 * step.in_flight / tasks),
        squashed(20 * held.roadside_s / tasks / due_s),
        squashed(20 * held.on_air_s / tasks / due_s),
        squashed(5 * held.on_vehicles_s / tasks / due_s),
        1.0 * (step.aims.channels > 0),
        1.0 * (step.aims.to_come > 0),
    )


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _pick_plans(facts: Facts, step: Step, picker: Picker, luck: Array, load: float) -> None:
    offer, changes = blank_offer(1 + len(_CHANGES), _FEATURES), np.empty(1 + len(_CHANGES), np.intp)
    for turn, row in enumerate(step.turns):
        hold(facts, step, row)
        held, count = _leftover(step), 1
        _offer_booked(step, row, held, offer, 0, False)
        for number, (change, size) in enumerate(_CHANGES):
            if book_change(facts, step, row, change, size, luck[row]):
                _offer_booked(step, row, held, offer, count, True)
                changes[count], count = number, count + 1
        describe_task(offer, count, _task_features(step, row, held, load))
        declinable = book_change(facts, step, row, Change.DECLINE.value, 1.0, 0.0)
        if not declinable:  # It is declined already.
            restore(facts, step, row)
        _offer_booked(step, row, held, offer, count, declinable)
        index = pick(picker, offer, count, turn, step.env, row)
        if index == 0:
            restore(facts, step, row)
        elif index < count:
            change, size = _CHANGES[changes[index]]
            book_change(facts, step, row, change, size, luck[row])


@compiled
def _place(
    facts: Facts,
    air: Air,
    aims: Aims,
    edges: Array,
    jobs: Array,
    passes: int,
    luck: Array,
    sweeps: int,
    picker: Picker,
    load: float,
) -> Planned:
    desk, planned = blank_desk(facts, air, aims, edges)
    for env in range(len(edges)):
        step = plan_step(facts, air, aims, desk, env, edges, jobs, passes)
        sweep(facts, step, luck[env], sweeps)
        _pick_plans(facts, step, picker, luck[env], load)
        note_plans(step, planned)
        jobs = jobs[step.in_flight :]
    return planned


class PlanMenu:
    features = _FEATURES
    readings: Mapping[int, Sequence[int]] = {_FEATURES: range(_FEATURES)}

    def __init__(self, scenario: Scenario, sweeps: int) -> None:
        self._planner, self._sweeps = Myopic(scenario, Myopic.Config()), sweeps
        self._load = means_of(scenario).demand_gips / capacity_gips(scenario)
        self.interface = self._planner.interface

    def place(self, state: State, picker: Picker) -> Placement:
        return self._planner.placed_by(_place, state, state.luck, self._sweeps, picker, self._load)
