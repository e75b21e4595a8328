"""Observations: from the state to float32 [envs, rows, features], scaled to about 0 to 1."""

from collections.abc import Callable
from functools import partial

import numpy as np

from offramp.scenario.keys import BITS_PER_KB, Hardware, Scenario
from offramp.selectors import Selector
from offramp.splitting import branches, split_servers
from offramp.state import CLOUD, NOBODY, Array, State

Observation = Callable[[State], Array]
SCALE_BPS_PER_HZ = 11
"""Rates are divided by the bandwidth times this, about the best that three-tier's radios reach."""
TRACE_SPEED_SCALE_MPS = 40


class _Scales:
    """What each kind of value is divided by."""

    def __init__(self, scenario: Scenario) -> None:
        def largest(key: str) -> float:
            return max(getattr(kind, key)[1] for kind in scenario.applications.values()) or 1

        self.input_bits = largest("input_kb") * BITS_PER_KB
        self.length_gi = largest("length_gi")
        self.deadline_s = largest("deadline_s")
        self.v2i_bps = scenario.radio.v2i.bandwidth_hz * SCALE_BPS_PER_HZ
        self.v2v_bps = scenario.radio.v2v.bandwidth_hz * SCALE_BPS_PER_HZ
        self.cloud_gips = _peak_gips(scenario.cloud)
        self.edge_gips = _edge_peak_gips(scenario)
        self.vehicle_gips = _peak_gips(scenario.service, scenario.local)


def _peak_gips(*kinds: Hardware | None) -> float:
    """The largest capacity that a VM of these kinds can have."""
    return max((kind.gips[1] * kind.cores for kind in kinds if kind), default=1)


def _edge_peak_gips(scenario: Scenario) -> float:
    edge, sites = scenario.edge, scenario.road.sites
    if sites is None:
        return _peak_gips(edge)
    return max((site.gips or edge.gips)[1] * (site.cores or edge.cores) for site in sites)


def _place_and_speed(state: State) -> list[Array]:
    """On a trace, x runs from 0 to 1 across the RSUs' circles."""
    road = state.scenario.road
    if road.trace is None:
        fastest_mps = max(road.segment_speeds_kmh) / 3.6 * road.speed_factor[1]
        return [state.x_m / road.length_m, state.speed_mps / (fastest_mps or 1)]
    x_m, _, radius_m = np.transpose(road.circles())
    across = np.interp(state.x_m, [(x_m - radius_m).min(), (x_m + radius_m).max()], [0, 1])
    return [across, state.speed_mps / TRACE_SPEED_SCALE_MPS]


def _helper_means(state: State, free: Array, scale: _Scales, into: Array) -> None:
    """Mean capacity, load and rate of the vehicles in range: [3, envs x rows]; 0, 1, 0 for none."""
    envs, rows, room = state.helper_server.shape
    pairs = (state.helper_server.ravel() != NOBODY).nonzero()[0]
    row = pairs // room
    server = state.helper_server.take(pairs) + row // rows * free.shape[1]
    rate = state.helper_rate_bps.take(pairs) / scale.v2v_bps
    if state.scenario.radio.v2v.shared:
        rate /= state.uploads.take(server) + 1
    values = free.take(server) / scale.vehicle_gips, state.load.take(server), rate
    count = state.helper_count.ravel()
    divisor = np.maximum(count, 1.0)
    for means, value in zip(into, values, strict=True):
        means[:] = np.bincount(row, value, envs * rows) / divisor
    into[1] += count == 0


def tiers(state: State) -> Array:
    """Three-tier Eq. 15: the task, then each tier's free capacity, load and rate."""
    scenario, scale = state.scenario, state.constant(_Scales)
    free = state.gips * state.cores * (1 - state.load)
    v2i_rate = state.v2i_rate_bps / scale.v2i_bps
    if scenario.radio.v2i.shared:
        v2i_rate /= np.maximum(state.at(state.covered, state.rsu), 1.0)
    features = np.empty((13, *state.active.shape), np.float32)
    features[0] = state.input_bits / scale.input_bits
    features[1] = state.length_gi / scale.length_gi
    features[2] = state.per_application("sensitivity") * state.active
    features[3] = state.deadline_s / scale.deadline_s
    features[4] = free[:, CLOUD, None] / scale.cloud_gips
    features[5] = state.load[:, CLOUD, None]
    features[6] = scenario.wan.rate_bps / scale.v2i_bps
    features[7] = state.at(free, state.rsu) / scale.edge_gips
    features[8] = state.at(state.load, state.rsu)
    features[9] = v2i_rate
    if scenario.road.covered_by_circles:  # In a gap, the cloud and the edge look like no helper.
        features[4:10, state.rsu == NOBODY] = np.array([0, 1, 0] * 2)[:, None]
    _helper_means(state, free, scale, features[10:].reshape(3, -1))
    return features.transpose(1, 2, 0).copy()


def splits(state: State, selector: Selector) -> Array:
    """Partial Eq. 20, with the task, the rates and the backlog: 19 values.

    The task's size, length and deadline; the vehicle's place and speed; whether a helper is on
    offer; the edge's `wait_s`; then, as fractions of the deadline, each branch's wait and link time
    and the whole task's computing time there; and each branch's share that meets the deadline.
    """
    scenario, scale = state.scenario, state.constant(_Scales)
    server = split_servers(state, selector)
    way = branches(state, server)
    linked = way.limit_s > 0
    deadline_s = np.maximum(state.deadline_s, 1e-9)[..., None]
    plain = [
        state.input_bits / scale.input_bits,
        state.length_gi / scale.length_gi,
        state.deadline_s / scale.deadline_s,
        *_place_and_speed(state),
        server[..., 2] > CLOUD,
        state.at(state.wait_s, server[..., 1]) * linked[..., 1] / scenario.slot_s,
    ]
    relative = [
        np.minimum(way.wait_s / deadline_s, 1),
        way.limit_s / deadline_s,
        np.where(linked, 1 - deadline_s / (deadline_s + way.send_s + way.compute_s), 1),
        np.minimum(way.share_by(deadline_s), 1),
    ]
    return np.concatenate([np.stack(plain, axis=2), *relative], axis=2, dtype=np.float32)


def nothing(state: State) -> Array:
    """For agents that read the state themselves."""
    return np.empty((*state.active.shape, 0), np.float32)


OBSERVATIONS: dict[str, Callable[[Selector], Observation]] = {
    "tiers": lambda selector: tiers,
    "splits": lambda selector: partial(splits, selector=selector),
    "none": lambda selector: nothing,
}
