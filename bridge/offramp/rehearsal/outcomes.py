"""The predicted outcome of each task of a placement, on any scenario."""

from typing import NamedTuple

import numpy as np

from offramp.actions import Placement
from offramp.compiled import compiled
from offramp.controls import CONTROLS
from offramp.prediction import Facts, in_loop, plain_facts
from offramp.rehearsal.board import LEGS, Air, air_of, blank_board, lay_out_sums
from offramp.rehearsal.plans import (
    CONTROL_FIELDS,
    PLAN,
    WAY,
    Weights,
    book,
    cancel,
    cost_of,
    describe_way,
    outcome_of,
    start_plan,
    weights_of,
)
from offramp.rehearsal.stations import Board, Record, called, refresh
from offramp.state import NOBODY, Array, State

_NO_WEIGHTS = Weights(*[np.nan] * len(Weights._fields))


class Predicted(NamedTuple):
    """Arrays [envs, rows], which are 0 where there is no task."""

    service_s: Array
    vehicle_energy_j: Array
    server_energy_j: Array
    completed: Array
    """1 or 0."""
    cost: Array
    """NaN where the scenario has no objective."""


@in_loop
def _fill_in(plan: Record, controls: Array) -> None:
    plan.power, plan.frequency = controls[0], controls[1]
    plan.bandwidth, plan.compute = controls[2], controls[3]
    if controls[4] >= 0:
        plan.channel = int(controls[4])


@called
def _note(
    board: Board, ways: Array, plan: Record, weights: Weights, deadline_s: float, predicted: Array
) -> None:
    """Writes a booked plan's values, in the order of `Predicted`."""
    refresh(board)
    outcome = outcome_of(board, ways, plan)
    predicted[0], predicted[1] = outcome.service_s, outcome.vehicle_j
    predicted[2], predicted[3] = outcome.server_j, not outcome.failed
    predicted[4] = cost_of(outcome, deadline_s, weights)


@compiled
def _rehearse(
    facts: Facts,
    air: Air,
    weights: Weights,
    server: Array,
    share: Array,
    controls: Array,
    alone: bool,
) -> Array:
    envs, rows, parts = server.shape
    table, board = np.zeros((5, envs, rows)), blank_board(facts, air)
    ways, plans, last = np.empty((rows, LEGS), WAY), np.empty(rows, PLAN), np.empty(rows, np.intp)
    for env in range(envs):
        lay_out_sums(facts, air, board, env, last)
        for row in range(rows):
            if not facts.active[env, row]:
                continue
            plan = plans[row]
            start_plan(facts, air, env, row, last[row], plan)
            _fill_in(plan, controls[:, env, row])
            for leg in range(parts):
                chosen = max(server[env, row, leg], NOBODY)
                describe_way(facts, air, env, row, chosen, ways[row, leg])
                plan.way[leg], plan.share[leg] = leg, share[env, row, leg]
            if alone:
                plan.due_s = np.inf
            book(board, ways[row], plan, air.rsu_gain[env, row], air.rules.noise_w)
            if alone:
                _note(
                    board, ways[row], plan, weights, facts.deadline_s[env, row], table[:, env, row]
                )
                cancel(board, row)
        for row in range(0 if alone else rows):
            if facts.active[env, row]:
                _note(
                    board,
                    ways[row],
                    plans[row],
                    weights,
                    facts.deadline_s[env, row],
                    table[:, env, row],
                )
    return table


def predict(state: State, placement: Placement, alone: bool = False) -> Predicted:
    """How each task would end, if all tasks of the step were placed so and no others came.

    It follows the placement's controls, and counts how the step's tasks slow each other. The work
    that is already in flight is estimated from the state's backlogs and unsent bits.

    With `alone`, each task is the only one of its step, and runs to its end even where it would be
    dropped or refused for being late.
    """
    server = np.array(placement.server, np.intp, order="C")
    share = np.array(placement.share, np.float64, order="C")
    if (
        server.shape != share.shape
        or server.shape[:-1] != state.active.shape
        or share.shape[-1] > LEGS
    ):
        raise ValueError(f"A placement's arrays are [envs, rows, parts], with up to {LEGS} parts.")
    if server.max() >= state.gips.shape[1]:
        raise IndexError("There is no server with that id.")
    controls = np.empty((len(CONTROL_FIELDS), *state.active.shape))
    for index, name in enumerate(CONTROL_FIELDS):
        controls[index] = placement.controls.get(name, CONTROLS[name].default)
    air = air_of(state)
    if controls[-1].max() >= air.rules.channels:
        raise IndexError("There is no channel with that index.")
    weights = state.constant(weights_of) if state.scenario.objective else _NO_WEIGHTS
    return Predicted(*_rehearse(plain_facts(state), air, weights, server, share, controls, alone))
