"""Observations: from the state to float32 [envs, rows, features], scaled to about 0 to 1."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from offramp.compiled import compiled
from offramp.earliest import earliest_finishes_s
from offramp.resource_observation import feature_names, largest_task, resources
from offramp.scenario.keys import Hardware, Scenario
from offramp.selectors import Selector
from offramp.splitting import branches, split_servers
from offramp.state import CLOUD, NOBODY, Array, State, Tier

Observation = Callable[[State], Array]
SCALE_BPS_PER_HZ = 11
"""Rates are divided by the bandwidth times this, about the best that three-tier's radios reach."""
TRACE_SPEED_SCALE_MPS = 40
_SHORTEST_DEADLINE_S = 1e-9
"""Stands in for the deadline of 0 in a row that has no task."""
_Three = tuple[float, float, float]


def tiers(state: State) -> Array:
    """Three-tier Eq. 15: 13 values.

    The task's size, length, sensitivity and deadline; then the free capacity, load and rate of the
    cloud, of the covering RSU, and of the vehicles in range on average. A tier out of reach shows
    0, 1, 0.
    """
    return _tiers(
        state.active,
        state.application,
        state.input_bits,
        state.length_gi,
        state.deadline_s,
        state.rsu,
        state.rsu_server,
        state.v2i_rate_bps,
        state.helper_count,
        state.helper_server,
        state.helper_rate_bps,
        state.gips,
        state.cores,
        state.load,
        state.uploads,
        state.covered,
        *state.constant(_tier_settings),
    )


def _tier_settings(scenario: Scenario) -> tuple[Array, _Three, _Three, _Three, bool, bool]:
    v2i, v2v = scenario.radio.v2i, scenario.radio.v2v
    scales_bps = v2i.bandwidth_hz * SCALE_BPS_PER_HZ, v2v.bandwidth_hz * SCALE_BPS_PER_HZ
    vehicle_gips = _peak_gips(scenario.service, scenario.local)
    return (
        np.array([kind.sensitivity for kind in scenario.applications.values()], np.float64),
        largest_task(scenario),
        (_peak_gips(scenario.cloud), _edge_peak_gips(scenario), vehicle_gips),
        (scenario.wan.rate_bps, *scales_bps),
        v2i.divided,
        v2v.shared,
    )


@compiled
def _tiers(
    active: Array,
    application: Array,
    input_bits: Array,
    length_gi: Array,
    deadline_s: Array,
    rsu: Array,
    rsu_server: Array,
    v2i_rate_bps: Array,
    helper_count: Array,
    helper_server: Array,
    helper_rate_bps: Array,
    gips: Array,
    cores: Array,
    load: Array,
    uploads: Array,
    covered: Array,
    sensitivity: Array,
    largest: _Three,
    peak_gips: _Three,
    rates_bps: _Three,
    v2i_shared: bool,
    v2v_shared: bool,
) -> Array:
    largest_bits, longest_gi, latest_s = largest
    cloud_gips, edge_gips, vehicle_gips = peak_gips
    wan_bps, v2i_scale_bps, v2v_scale_bps = rates_bps
    envs, rows = active.shape
    seen = np.zeros((envs, rows, 13), np.float32)

    def free_gips(env: int, server: int) -> float:
        return gips[env, server] * cores[env, server] * (1 - load[env, server])

    for env in range(envs):
        for row in range(rows):
            seen[env, row, 0] = input_bits[env, row] / largest_bits
            seen[env, row, 1] = length_gi[env, row] / longest_gi
            seen[env, row, 2] = sensitivity[application[env, row]] if active[env, row] else 0
            seen[env, row, 3] = deadline_s[env, row] / latest_s

            radio, edge = rsu[env, row], rsu_server[env, row]
            if edge == NOBODY:
                seen[env, row, 5] = seen[env, row, 8] = 1
            else:
                senders = max(covered[env, radio], 1) if v2i_shared else 1
                seen[env, row, 4] = free_gips(env, CLOUD) / cloud_gips
                seen[env, row, 5] = load[env, CLOUD]
                seen[env, row, 6] = wan_bps / v2i_scale_bps
                seen[env, row, 7] = free_gips(env, edge) / edge_gips
                seen[env, row, 8] = load[env, edge]
                seen[env, row, 9] = v2i_rate_bps[env, row] / v2i_scale_bps / senders

            count = helper_count[env, row]
            free = busy = rate = 0.0
            for index in range(count):
                helper = helper_server[env, row, index]
                senders = uploads[env, helper] + 1 if v2v_shared else 1
                free += free_gips(env, helper) / vehicle_gips
                busy += load[env, helper]
                rate += helper_rate_bps[env, row, index] / v2v_scale_bps / senders
            seen[env, row, 10] = free / count if count else 0
            seen[env, row, 11] = busy / count if count else 1
            seen[env, row, 12] = rate / count if count else 0
    return seen


def finishes(state: State) -> Array:
    """The values of `tiers`, and then each tier's earliest predicted finish: 17 values.

    A finish is given over twice the deadline, so 0.5 is just on time. It is 1 at most, and where
    the tier is out of reach or full. The state must list the jobs.
    """
    due_s = np.maximum(state.deadline_s, _SHORTEST_DEADLINE_S)[..., None]
    lateness = np.minimum(earliest_finishes_s(state) / (2 * due_s), 1)
    return np.concatenate([tiers(state), lateness], axis=2, dtype=np.float32)


def splits(state: State, selector: Selector) -> Array:
    """Partial Eq. 20, with the task, the rates and the backlog: 19 values.

    The task's size, length and deadline; the vehicle's place and speed; whether a helper is on
    offer; the edge's `wait_s`; then, as fractions of the deadline, each branch's wait and link time
    and the whole task's computing time there; and each branch's share that meets the deadline.
    """
    server = split_servers(state, selector)
    way = branches(state, server)
    return _splits(
        state.input_bits,
        state.length_gi,
        state.deadline_s,
        state.x_m,
        state.speed_mps,
        state.wait_s,
        server,
        way.wait_s,
        way.send_s,
        way.compute_s,
        way.limit_s,
        way.share_by(np.maximum(state.deadline_s, _SHORTEST_DEADLINE_S)[..., None]),
        *state.constant(_split_settings),
    )


def _split_settings(scenario: Scenario) -> tuple[_Three, _Three, float]:
    return largest_task(scenario), _road_scales(scenario), scenario.slot_s


@compiled
def _splits(
    input_bits: Array,
    length_gi: Array,
    deadline_s: Array,
    x_m: Array,
    speed_mps: Array,
    server_wait_s: Array,
    server: Array,
    wait_s: Array,
    send_s: Array,
    compute_s: Array,
    limit_s: Array,
    timely_share: Array,
    largest: _Three,
    road_scales: _Three,
    slot_s: float,
) -> Array:
    largest_bits, longest_gi, latest_s = largest
    start_m, length_m, fastest_mps = road_scales
    envs, rows = deadline_s.shape
    seen = np.zeros((envs, rows, 19), np.float32)
    for env in range(envs):
        for row in range(rows):
            seen[env, row, 0] = input_bits[env, row] / largest_bits
            seen[env, row, 1] = length_gi[env, row] / longest_gi
            seen[env, row, 2] = deadline_s[env, row] / latest_s
            seen[env, row, 3] = min(max((x_m[env, row] - start_m) / length_m, 0.0), 1.0)
            seen[env, row, 4] = speed_mps[env, row] / fastest_mps
            seen[env, row, 5] = server[env, row, 2] > CLOUD
            if limit_s[env, row, 1] > 0:
                seen[env, row, 6] = server_wait_s[env, server[env, row, 1]] / slot_s
            due_s = max(deadline_s[env, row], _SHORTEST_DEADLINE_S)
            for branch in range(3):
                at = env, row, branch
                whole = 1 - due_s / (due_s + send_s[at] + compute_s[at])
                seen[env, row, 7 + branch] = min(wait_s[at] / due_s, 1.0)
                seen[env, row, 10 + branch] = limit_s[at] / due_s
                seen[env, row, 13 + branch] = whole if limit_s[at] > 0 else 1
                seen[env, row, 16 + branch] = min(timely_share[at], 1.0)
    return seen


def nothing(state: State) -> Array:
    """For agents that read the state themselves."""
    return np.empty((*state.active.shape, 0), np.float32)


OBSERVATIONS: dict[str, Callable[[Selector], Observation]] = {
    "tiers": lambda selector: tiers,
    "finishes": lambda selector: finishes,
    "splits": lambda selector: partial(splits, selector=selector),
    "resources": lambda selector: resources,
    "none": lambda selector: nothing,
}
_TIER_FEATURES = (
    *("size", "length", "sensitivity", "deadline"),
    *(
        f"{tier}_{name}"
        for tier in ("cloud", "edge", "vehicle")
        for name in ("free_capacity", "load", "rate")
    ),
)
_SPLIT_FEATURES = (
    *("size", "length", "deadline", "place", "speed", "has_helper", "edge_wait_in_slots"),
    *(
        f"{branch}_{name}"
        for name in ("wait", "time_limit", "whole_time", "timely_share")
        for branch in ("local", "edge", "helper")
    ),
)
FEATURE_NAMES: dict[str, Callable[[Scenario], Sequence[str]]] = {
    "tiers": lambda scenario: _TIER_FEATURES,
    "finishes": lambda scenario: (*_TIER_FEATURES, *(f"{one.name.lower()}_finish" for one in Tier)),
    "splits": lambda scenario: _SPLIT_FEATURES,
    "resources": feature_names,
    "none": lambda scenario: (),
}
"""For each of `OBSERVATIONS`: the names of its values in a scenario."""


def _peak_gips(*kinds: Hardware | None) -> float:
    """The largest capacity that a VM of these kinds can have."""
    return max((kind.gips[1] * kind.cores for kind in kinds if kind), default=1.0)


def _edge_peak_gips(scenario: Scenario) -> float:
    return _peak_gips(*(server for server in scenario.edge_servers() if server.vms))


def _road_scales(scenario: Scenario) -> _Three:
    """Where the road starts, its length and the top speed. A trace spans the RSUs' circles."""
    road = scenario.road
    if road.trace is None:
        fastest_mps = max(road.segment_speeds_kmh) / 3.6 * road.speed_factor[1]
        # As precise as the places and speeds, so that the largest gives exactly 1.
        return 0.0, float(np.float32(road.length_m)), float(np.float32(fastest_mps or 1))
    start_m = min(circle.x_m - circle.radius_m for circle in road.circles())
    end_m = max(circle.x_m + circle.radius_m for circle in road.circles())
    return start_m, end_m - start_m, float(TRACE_SPEED_SCALE_MPS)
