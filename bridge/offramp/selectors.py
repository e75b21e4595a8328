"""Server selectors: from the tier of each task [envs, rows] to a server id, or -1 for nobody.

Tasks choose in turn, starting at row (slot mod rows). Ties go to the lowest id. An `exclusive`
helper serves the first task that picks it, and later tasks get their next choice or nobody.
`DECLINE` in place of a tier stays `DECLINE`. For an RSU that has no server, "the covering RSU" is
the one that it relays to.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from offramp.compiled import compiled
from offramp.earliest import earliest_servers
from offramp.scenario.keys import Scenario
from offramp.state import CLOUD, DECLINE, NOBODY, Array, State, Tier

Selector = Callable[[State, Array], Array]
_Weights = tuple[float, float, float]
"""The weights of load and of distance, and the distance that halves its score."""


def ss(state: State, tier: Array) -> Array:
    """The paper's SS: the previous slot's load, and the covering RSU stays a candidate."""
    return _by_score(state, tier, live=False)


def ss_live(state: State, tier: Array) -> Array:
    """SS that also counts this slot's earlier picks, and leaves out the overloaded RSU."""
    return _by_score(state, tier, live=True)


def default(state: State, tier: Array) -> Array:
    """The covering RSU, or a random vehicle in range. If that one is taken, the next serves."""
    return _by_preference(state, tier, at_random=True)


def fastest(state: State, tier: Array) -> Array:
    """The covering RSU, or the vehicle in range with the fastest processor."""
    return _by_preference(state, tier, at_random=False)


def earliest(state: State, tier: Array) -> Array:
    """The earliest predicted finish within the tier. The state must list the jobs."""
    tier = _for_each_row(state, tier)
    columns = state.rsu_server, state.own_server, state.edge_server, state.edge_distance_m
    found = earliest_servers(state, tier)
    return np.where(found == NOBODY, _servers_without_choice(tier, *columns), found)


SELECTORS: dict[str, Selector] = {
    "ss": ss,
    "ss-live": ss_live,
    "default": default,
    "fastest": fastest,
    "earliest": earliest,
}


def helpers_are_contested(state: State) -> bool:
    """Whether several tasks of one step could ask for a helper that serves only one."""
    return _exclusive(state.scenario) and state.active.shape[1] > 1


def _exclusive(scenario: Scenario) -> bool:
    return scenario.collaboration is not None and scenario.collaboration.exclusive


def _for_each_row(state: State, tier: Any) -> Array:
    """A compiled loop does not check its indices, so the tiers must have the state's shape."""
    tier, shape = np.asarray(tier), state.rsu.shape
    return tier if tier.shape == shape else np.full(shape, tier)


@compiled
def _servers_without_choice(
    tier: Array, rsu: Array, own_server: Array, edge_server: Array, edge_distance_m: Array
) -> Array:
    """The cloud, the covering RSU or in a gap the nearest, no helper yet, or the own processor."""
    envs, rows, edges = edge_server.shape
    server = np.empty((envs, rows), np.int64)
    for env in range(envs):
        for row in range(rows):
            if tier[env, row] == Tier.CLOUD:
                server[env, row] = CLOUD
            elif tier[env, row] == Tier.LOCAL:
                server[env, row] = own_server[env, row]
            elif tier[env, row] == DECLINE:
                server[env, row] = DECLINE
            elif tier[env, row] != Tier.EDGE:
                server[env, row] = NOBODY
            elif rsu[env, row] != NOBODY:
                server[env, row] = rsu[env, row]
            else:
                nearest = 0
                for index in range(edges):
                    if edge_distance_m[env, row, index] < edge_distance_m[env, row, nearest]:
                        nearest = index
                server[env, row] = edge_server[env, row, nearest]
    return server


@compiled
def load_score(short_term_load: float, weight: float) -> float:
    """The first term of three-tier Eq. 27 and 28, with 1 added to keep it finite."""
    return weight / (1.0 + short_term_load)


@compiled
def distance_score(distance_m: float, weight: float, scale_m: float) -> float:
    """The second term of three-tier Eq. 27 and 28, likewise."""
    return weight / (1.0 + distance_m / scale_m)


@compiled
def _best_scored(
    candidates: Array, distance_m: Array, short_term_load: Array, closed: Array, weights: _Weights
) -> int:
    """One task's best candidate that is not `closed`, or nobody."""
    load_weight, distance_weight, scale_m = weights
    best, best_score = NOBODY, -np.inf
    for index in range(len(candidates)):
        server = candidates[index]
        if server != NOBODY and not closed[server]:
            score = load_score(short_term_load[server], load_weight)
            score += distance_score(distance_m[index], distance_weight, scale_m)
            if score > best_score:
                best, best_score = server, score
    return best


def _scoring(scenario: Scenario) -> tuple[float, _Weights, _Weights, bool]:
    rules = scenario.selection
    edge = (*rules.edge_weights, float(rules.edge_distance_m))
    vehicle = (*rules.vehicle_weights, float(scenario.radio.v2v_range_m))
    return rules.threshold, edge, vehicle, _exclusive(scenario)


def _by_score(state: State, tier: Array, live: bool) -> Array:
    return _pick_by_score(
        _for_each_row(state, tier),
        state.slot,
        state.active,
        state.rsu_server,
        state.own_server,
        state.edge_server,
        state.edge_distance_m,
        state.helper_server,
        state.helper_distance_m,
        state.load,
        state.last_slot_picks,
        state.picks,
        live,
        *state.constant(_scoring),
    )


@compiled
def _pick_by_score(
    tier: Array,
    slot: Array,
    active: Array,
    rsu: Array,
    own_server: Array,
    edge_server: Array,
    edge_distance_m: Array,
    helper_server: Array,
    helper_distance_m: Array,
    load: Array,
    last_slot_picks: Array,
    picks: Array,
    live: bool,
    threshold: float,
    edge_weights: _Weights,
    vehicle_weights: _Weights,
    exclusive: bool,
) -> Array:
    server = _servers_without_choice(tier, rsu, own_server, edge_server, edge_distance_m)
    (envs, rows), servers = tier.shape, load.shape[1]
    short_term_load, closed = np.empty(servers, np.int64), np.empty(servers, np.bool_)
    for env in range(envs):
        for one in range(servers):
            short_term_load[one] = last_slot_picks[env, one] + (picks[env, one] if live else 0)
            closed[one] = False
        for turn in range(rows):
            row = (slot[env] + turn) % rows
            covering, pick = rsu[env, row], NOBODY
            if tier[env, row] == Tier.VEHICLE:
                helpers, distance_m = helper_server[env, row], helper_distance_m[env, row]
                pick = _best_scored(helpers, distance_m, short_term_load, closed, vehicle_weights)
                if pick != NOBODY:
                    closed[pick] = exclusive
            elif tier[env, row] == Tier.EDGE and active[env, row] and covering != NOBODY:
                if load[env, covering] > threshold:
                    edges, distance_m = edge_server[env, row], edge_distance_m[env, row]
                    closed[covering] = live
                    pick = _best_scored(edges, distance_m, short_term_load, closed, edge_weights)
                    closed[covering] = False
                if pick == NOBODY:
                    pick = covering
            if pick != NOBODY:
                server[env, row] = pick
                if live:
                    short_term_load[pick] += 1
    return server


def _by_preference(state: State, tier: Array, at_random: bool) -> Array:
    return _pick_by_preference(
        _for_each_row(state, tier),
        state.slot,
        state.rsu_server,
        state.own_server,
        state.edge_server,
        state.edge_distance_m,
        state.helper_server,
        state.helper_count,
        state.selector_luck,
        state.gips,
        at_random,
        _exclusive(state.scenario),
    )


@compiled
def _pick_by_preference(
    tier: Array,
    slot: Array,
    rsu: Array,
    own_server: Array,
    edge_server: Array,
    edge_distance_m: Array,
    helper_server: Array,
    helper_count: Array,
    selector_luck: Array,
    gips: Array,
    at_random: bool,
    exclusive: bool,
) -> Array:
    server = _servers_without_choice(tier, rsu, own_server, edge_server, edge_distance_m)
    envs, rows = tier.shape
    taken = np.zeros(gips.shape, np.bool_)
    for env in range(envs):
        for turn in range(rows):
            row = (slot[env] + turn) % rows
            if tier[env, row] != Tier.VEHICLE:
                continue
            count = helper_count[env, row]
            first = int(selector_luck[env, row] * count) if at_random else 0
            best = NOBODY
            for index in range(first, first + count):
                helper = helper_server[env, row, index % count]
                if taken[env, helper]:
                    continue
                if best == NOBODY or (not at_random and gips[env, helper] > gips[env, best]):
                    best = helper
            server[env, row] = best
            if best != NOBODY:
                taken[env, best] = exclusive
    return server
