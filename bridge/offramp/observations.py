"""Observations: from the state to float32 [envs, rows, features], scaled to about 0 to 1."""

from collections.abc import Callable
from functools import partial

import numpy as np

from offramp.layout import CLOUD, NOBODY, Array, State
from offramp.scenario import BITS_PER_KB, Channel, Hardware, Scenario
from offramp.selectors import Selector
from offramp.splitting import branches, split_servers

Observation = Callable[[State], Array]
SCALE_BPS_PER_HZ = 11
"""Rates are divided by the bandwidth times this, about the best that three-tier's radios reach."""
TRACE_SPEED_SCALE_MPS = 40


def _largest(scenario: Scenario, key: str) -> float:
    return max(getattr(kind, key)[1] for kind in scenario.applications.values()) or 1


def _rate_scale(channel: Channel) -> float:
    return channel.bandwidth_hz * SCALE_BPS_PER_HZ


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


def _helper_means(state: State, free: Array) -> Array:
    """Mean capacity, load and rate of the vehicles in range: [3, envs x rows]; 0, 1, 0 for none."""
    scenario = state.scenario
    rows, room = state.helper_server.shape[1:]
    pairs = np.flatnonzero(state.helper_server != NOBODY)
    row = pairs // room
    server = state.helper_server.ravel()[pairs] + row // rows * scenario.servers
    rate = state.helper_rate_bps.ravel()[pairs] / _rate_scale(scenario.radio.v2v)
    if scenario.radio.v2v.shared:
        rate /= state.uploads.ravel()[server] + 1
    fastest = _peak_gips(scenario.service, scenario.local)
    count = state.helper_count.ravel()
    values = (free.ravel()[server] / fastest, state.load.ravel()[server], rate)
    means = np.stack([np.bincount(row, value, count.size) for value in values]) / np.maximum(
        count, 1
    )
    means[1] += count == 0
    return means


def tiers(state: State) -> Array:
    """Three-tier Eq. 15: the task, then each tier's free capacity, load and rate."""
    scenario = state.scenario
    free = state.gips * state.cores * (1 - state.load)
    v2i_rate = state.v2i_rate_bps / _rate_scale(scenario.radio.v2i)
    if scenario.radio.v2i.shared:
        v2i_rate /= np.maximum(state.at(state.covered, state.rsu), 1)
    features = np.empty((13, *state.active.shape), np.float32)
    features[0] = state.input_bits / (_largest(scenario, "input_kb") * BITS_PER_KB)
    features[1] = state.length_gi / _largest(scenario, "length_gi")
    features[2] = state.per_application("sensitivity") * state.active
    features[3] = state.deadline_s / _largest(scenario, "deadline_s")
    features[4] = free[:, CLOUD, None] / _peak_gips(scenario.cloud)
    features[5] = state.load[:, CLOUD, None]
    features[6] = scenario.wan.rate_bps / _rate_scale(scenario.radio.v2i)
    features[7] = state.at(free, state.rsu) / _edge_peak_gips(scenario)
    features[8] = state.at(state.load, state.rsu)
    features[9] = v2i_rate
    if scenario.road.covered_by_circles:  # In a gap, the cloud and the edge look like no helper.
        features[4:10, state.rsu == NOBODY] = np.array([0, 1, 0] * 2)[:, None]
    features[10:] = _helper_means(state, free).reshape(3, *state.active.shape)
    return np.ascontiguousarray(features.transpose(1, 2, 0))


def splits(state: State, selector: Selector) -> Array:
    """Partial Eq. 20, with the task, the rates and the backlog: 19 values.

    The task's size, length and deadline; the vehicle's place and speed; whether a helper is on
    offer; the edge's backlog; then, as fractions of the deadline, each branch's wait and link time
    and the whole task's computing time there; and each branch's share that meets the deadline.
    """
    scenario = state.scenario
    way = branches(state, split_servers(state, selector))
    deadline_s = np.maximum(state.deadline_s, 1e-9)[..., None]
    plain = [
        state.input_bits / (_largest(scenario, "input_kb") * BITS_PER_KB),
        state.length_gi / _largest(scenario, "length_gi"),
        state.deadline_s / _largest(scenario, "deadline_s"),
        *_place_and_speed(state),
        state.helper_count > 0,
        way.wait_s[..., 1] / scenario.slot_s,
    ]
    linked = way.limit_s > 0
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
