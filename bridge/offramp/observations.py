"""Observations: from the state to float32 [envs, rows, features], scaled to about 0 to 1."""

from collections.abc import Callable
from functools import partial

import numpy as np

from offramp.layout import CLOUD, NOBODY, Array, State
from offramp.scenario import BITS_PER_KB, Channel, Scenario
from offramp.selectors import Selector
from offramp.splitting import branches, split_servers

Observation = Callable[[State], Array]
SCALE_BPS_PER_HZ = 11
"""Rates are divided by the bandwidth times this, about the best that three-tier's radios reach."""


def _largest(scenario: Scenario, key: str) -> float:
    return max(getattr(kind, key)[1] for kind in scenario.applications.values()) or 1


def _rate_scale(channel: Channel) -> float:
    return channel.bandwidth_hz * SCALE_BPS_PER_HZ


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
    fastest = max((own.gips[1] for own in (scenario.service, scenario.local) if own), default=1)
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
    free = state.gips * (1 - state.load)
    v2i_rate = state.v2i_rate_bps / _rate_scale(scenario.radio.v2i)
    if scenario.radio.v2i.shared:
        v2i_rate /= state.at(state.covered, state.rsu)
    features = np.empty((13, *state.active.shape), np.float32)
    features[0] = state.input_bits / (_largest(scenario, "input_kb") * BITS_PER_KB)
    features[1] = state.length_gi / _largest(scenario, "length_gi")
    features[2] = state.per_application("sensitivity") * state.active
    features[3] = state.deadline_s / _largest(scenario, "deadline_s")
    features[4] = free[:, CLOUD, None] / (scenario.cloud.gips[1] if scenario.cloud else 1)
    features[5] = state.load[:, CLOUD, None]
    features[6] = scenario.wan.rate_bps / _rate_scale(scenario.radio.v2i)
    features[7] = state.at(free, state.rsu) / scenario.edge.gips[1]
    features[8] = state.at(state.load, state.rsu)
    features[9] = v2i_rate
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
    fastest_mps = max(scenario.road.segment_speeds_kmh) / 3.6 * scenario.road.speed_factor[1]
    plain = [
        state.input_bits / (_largest(scenario, "input_kb") * BITS_PER_KB),
        state.length_gi / _largest(scenario, "length_gi"),
        state.deadline_s / _largest(scenario, "deadline_s"),
        state.x_m / scenario.road.length_m,
        state.speed_mps / (fastest_mps or 1),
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
