"""The menus on reserved processors, where each candidate's finish is known exactly.

A task with no feasible candidate is not declined, so that it fails under its true cause.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from offramp import Interface, Placement, State, Tier
from offramp.compiled import compiled
from offramp.forecast import candidates
from offramp.prediction import (
    Branch,
    Facts,
    branch_to,
    delay_s,
    facts_of,
    in_loop,
    keeps_limits,
    tier_of,
)
from offramp.selectors import fastest
from offramp.splitting import split_servers
from offramp.state import DECLINE, NOBODY, Array
from offramp_agents.candidate.menu import (
    Offer,
    Picker,
    blank_offer,
    describe,
    describe_task,
    pick,
    squashed,
)
from offramp_agents.split_rules import Split, ThreeWay, equal_finish_of, outcome_of, shares_by

_TASK_FEATURES, _FEATURES = 6, 14
_PATIENCE = (0.0, 0.25, 0.6, 1.0)
"""How far a split's finish lies from the earliest possible towards the deadline."""
_DECLINING = -4
"""The advice against it, where a candidate's lies between -2 and 0."""
_READINGS = {_FEATURES: range(_FEATURES)}


class _Context(NamedTuple):
    """What the menus read beside the facts."""

    slot_s: float
    server: Array
    """[envs, rows, 3]: each task's own processor, edge server and fastest helper."""
    picks: Array
    last_slot_picks: Array


def _context(state: State) -> _Context:
    server = split_servers(state, fastest)
    return _Context(float(state.scenario.slot_s), server, state.picks, state.last_slot_picks)


@in_loop
def _task_features(facts: Facts, context: _Context, env: int, row: int) -> tuple[float, ...]:
    slot_s, edge = context.slot_s, context.server[env, row, 1]
    branch = branch_to(facts, env, row, edge)
    return (
        squashed(facts.deadline_s[env, row] / slot_s) * 2,
        squashed(branch.wait_s / slot_s) * 2,
        squashed(branch.compute_s / slot_s * 10),
        squashed(context.picks[env, edge] / 10),
        squashed(context.last_slot_picks[env, edge] / 10),
        squashed(1.0 * facts.helper_count[env, row]),
    )


@in_loop
def _offer(
    offer: Offer,
    index: int,
    split: Split,
    time_s: float,
    edge_s: float,
    deadline_s: float,
    slot_s: float,
) -> None:
    """Adds a candidate that takes `time_s`, and keeps a roadside processor for `edge_s`."""
    lateness = min(time_s / max(deadline_s, 1e-9), 1.0)
    times = lateness, squashed(time_s / slot_s) * 2, squashed(edge_s / slot_s * 20)
    describe(offer, index, _TASK_FEATURES, (*times, *split, 1.0 * (split[2] > 0)))
    offer.advice[index], offer.advice[index + 1] = -2 * lateness, _DECLINING


@compiled
def _sparing(ways: ThreeWay, time_s: float) -> Split:
    """The vehicles do all that they can in the time, and the edge the rest."""
    local, _, helper = shares_by(ways, time_s)
    helper = min(helper, 1 - local)
    return local, max(1 - local - helper, 0.0), helper


@compiled
def _without_helper(ways: ThreeWay) -> ThreeWay:
    wait_s, send_s, compute_s, _, latency_s, return_s, room = ways[2]
    return ways[0], ways[1], Branch(wait_s, send_s, compute_s, 0.0, latency_s, return_s, room)


@compiled
def _place_splits(facts: Facts, context: _Context, picker: Picker) -> tuple[Array, Array]:
    envs, rows = facts.active.shape
    server, share = context.server.copy(), np.zeros((envs, rows, 3))
    offer, splits = blank_offer(2 * len(_PATIENCE), _FEATURES), np.empty((2 * len(_PATIENCE), 3))
    for env in range(envs):
        for row in range(rows):
            if not facts.active[env, row]:
                continue
            ways = (
                branch_to(facts, env, row, server[env, row, 0]),
                branch_to(facts, env, row, server[env, row, 1]),
                branch_to(facts, env, row, server[env, row, 2]),
            )
            count, deadline_s = 0, facts.deadline_s[env, row]
            for alone in range(2 if facts.helper_count[env, row] else 1):
                used = _without_helper(ways) if alone else ways
                quickest = equal_finish_of(used)
                earliest_s = outcome_of(used, quickest)[0]
                if not alone:  # It stands unless another is picked.
                    share[env, row, 0], share[env, row, 1], share[env, row, 2] = quickest
                for patience in _PATIENCE:
                    allowed_s = earliest_s + patience * (deadline_s - earliest_s)
                    split = _sparing(used, allowed_s) if patience else quickest
                    time_s, feasible = outcome_of(ways, split)
                    if feasible:
                        edge_s = max(delay_s(ways[1], split[1]) - ways[1].wait_s, 0.0)
                        _offer(offer, count, split, time_s, edge_s, deadline_s, context.slot_s)
                        splits[count, 0], splits[count, 1], splits[count, 2] = split
                        count += 1
            if count == 0:
                continue
            describe_task(offer, count, _task_features(facts, context, env, row))
            index = pick(picker, offer, count, row, env, row)
            for part in range(3):
                if index == count:
                    server[env, row, part] = DECLINE
                else:
                    share[env, row, part] = splits[index, part]
    return server, share


@compiled
def _place_whole(facts: Facts, context: _Context, edges: Array, picker: Picker) -> Array:
    envs, rows = facts.active.shape
    chosen = np.full((envs, rows), NOBODY)
    for env in range(envs):
        offered = candidates(edges[env], facts.helper_server[env], facts.own_server[env])
        most = offered.shape[1]
        offer, servers = blank_offer(most, _FEATURES), np.empty(most, np.intp)
        for row in range(rows):
            if not facts.active[env, row]:
                continue
            count, earliest_s, deadline_s = 0, np.inf, facts.deadline_s[env, row]
            for server in offered[row]:
                branch = branch_to(facts, env, row, server)
                if branch.limit_s <= 0 or branch.room < 1:
                    continue
                time_s, tier = delay_s(branch, 1.0), tier_of(facts, env, row, server)
                if time_s < earliest_s:
                    chosen[env, row], earliest_s = server, time_s
                if keeps_limits(branch, 1.0):
                    local, helper = 1.0 * (tier == Tier.LOCAL), 1.0 * (tier == Tier.VEHICLE)
                    split = local, 1 - local - helper, helper
                    edge_s = (time_s - branch.wait_s) * split[1]
                    _offer(offer, count, split, time_s, edge_s, deadline_s, context.slot_s)
                    servers[count] = server
                    count += 1
            if count > 0:
                describe_task(offer, count, _task_features(facts, context, env, row))
                index = pick(picker, offer, count, row, env, row)
                chosen[env, row] = servers[index] if index < count else DECLINE
    return chosen


class SplitMenu:
    """Splits from the quickest to those that spare the edge most, earliest deadline first."""

    interface = Interface(actions="split", observation="none", order="deadline", pace="task")
    features = _FEATURES
    readings: Mapping[int, Sequence[int]] = _READINGS

    def place(self, state: State, picker: Picker) -> Placement:
        return Placement(*_place_splits(facts_of(state), _context(state), picker))


class UnsplitMenu:
    """Where tasks cannot split three ways: the whole task on each server, in the same order."""

    interface = replace(SplitMenu.interface, actions="server")
    features = _FEATURES
    readings: Mapping[int, Sequence[int]] = _READINGS

    def place(self, state: State, picker: Picker) -> Placement:
        server = _place_whole(facts_of(state), _context(state), state.edge_server, picker)
        return Placement.whole(server)
