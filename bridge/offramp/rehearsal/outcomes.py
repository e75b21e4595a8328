"""The predicted outcome of each task of a placement, on any scenario."""

from typing import NamedTuple

import numpy as np

from offramp.actions import Placement
from offramp.compiled import compiled
from offramp.controls import CONTROLS
from offramp.prediction import Facts, plain_facts
from offramp.rehearsal.board import LEGS, Air, air_of, blank_board, lay_out_sums
from offramp.rehearsal.plans import (
    CONTROL_FIELDS,
    PLAN,
    WAY,
    Weights,
    book,
    cost_of,
    describe_way,
    outcome_of,
    start_plan,
    weights_of,
)
from offramp.rehearsal.stations import refresh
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


@compiled
def _rehearse(
    facts: Facts, air: Air, weights: Weights, server: Array, share: Array, controls: Array
) -> Array:
    envs, rows, parts = server.shape
    table, board = np.zeros((5, envs, rows)), blank_board(facts, air)
    ways, plans, last = np.empty((rows, LEGS), WAY), np.empty(rows, PLAN), np.empty(rows, np.intp)
    for env in range(envs):
        lay_out_sums(facts, air, board, env, last)
        for row in range(rows):
            if not facts.active[env, row]:
                continue
            plan, chosen = plans[row], controls[:, env, row]
            start_plan(facts, air, env, row, last[row], plan)
            plan.power, plan.frequency = chosen[0], chosen[1]
            plan.bandwidth, plan.compute = chosen[2], chosen[3]
            if chosen[4] >= 0:
                plan.channel = int(chosen[4])
            for leg in range(parts):
                describe_way(
                    facts, air, env, row, max(server[env, row, leg], NOBODY), ways[row, leg]
                )
                plan.way[leg], plan.share[leg] = leg, share[env, row, leg]
            book(board, ways[row], plan, air.rsu_gain[env, row], air.rules.noise_w)
        refresh(board)
        for row in range(rows):
            if facts.active[env, row]:
                outcome = outcome_of(board, ways[row], plans[row])
                table[0, env, row], table[1, env, row] = outcome.service_s, outcome.vehicle_j
                table[2, env, row], table[3, env, row] = outcome.server_j, not outcome.failed
                table[4, env, row] = cost_of(outcome, plans[row].due_s, weights)
    return table


def predict(state: State, placement: Placement) -> Predicted:
    """How each task would end, if all tasks of the step were placed so and no others came.

    It follows the placement's controls, and counts how the step's tasks slow each other. The work
    that is already in flight is estimated from the state's backlogs and unsent bits.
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
    return Predicted(*_rehearse(plain_facts(state), air, weights, server, share, controls))
