"""Masks: False for an action that the state shows no server would take.

Samplers need one open action. Where all would fail, the one that sends the whole task to a helper
is opened.
"""

import numpy as np

from offramp.compiled import compiled
from offramp.prediction import own_room
from offramp.scenario.keys import Scenario
from offramp.selectors import Selector, helpers_are_contested
from offramp.splitting import GRID, split_servers
from offramp.state import NOBODY, Array, State, Tier

_LOCAL, _EDGE, _HELPER = GRID.T.copy()


def _roadside(scenario: Scenario) -> tuple[bool, bool]:
    """Whether there is a cloud, and whether every vehicle always reaches an RSU."""
    always = not scenario.road.covered_by_circles and scenario.radio.power_w[1] > 0
    return scenario.cloud is not None, always


def tier_mask(state: State, tiers: int) -> Array:
    """bool [envs, rows, tiers]"""
    rates_bps = state.v2i_rate_bps, state.helper_rate_bps
    return _open_tiers(*rates_bps, own_room(state), tiers, *state.constant(_roadside))


@compiled
def _open_tiers(
    v2i_rate_bps: Array,
    helper_rate_bps: Array,
    room: Array | None,
    tiers: int,
    has_cloud: bool,
    always_linked: bool,
) -> Array:
    envs, rows = v2i_rate_bps.shape
    mask = np.empty((envs, rows, tiers), np.bool_)
    for env in range(envs):
        for row in range(rows):
            linked = always_linked or v2i_rate_bps[env, row] > 0
            local = tiers > Tier.LOCAL and _room_of(room, env, row) >= 1
            helped = helper_rate_bps[env, row, 0] > 0
            mask[env, row, Tier.CLOUD.value] = linked and has_cloud
            mask[env, row, Tier.EDGE.value] = linked
            mask[env, row, Tier.VEHICLE.value] = helped or not (linked or local)
            if tiers > Tier.LOCAL:
                mask[env, row, Tier.LOCAL.value] = local
    return mask


@compiled
def _room_of(room: Array | None, env: int, row: int) -> float:
    """The largest share of a task that its own vehicle would accept: see `own_room`."""
    if room is None:
        return np.inf
    return room[env, row]


def grid_mask(state: State, selector: Selector) -> Array:
    """bool [envs, rows, 66]"""
    helped = state.helper_rate_bps[..., 0] > 0
    if helpers_are_contested(state):
        helped &= split_servers(state, selector)[..., 2] != NOBODY
    return _open_splits(_LOCAL, _EDGE, _HELPER, state.v2i_rate_bps, helped, own_room(state))


@compiled
def _open_splits(
    local: Array, edge: Array, helper: Array, v2i_rate_bps: Array, helped: Array, room: Array | None
) -> Array:
    """The first three have a share for each split. The last split gives all to the helper."""
    (envs, rows), splits = helped.shape, len(local)
    mask = np.empty((envs, rows, splits), np.bool_)
    for env in range(envs):
        for row in range(rows):
            most_local = _room_of(room, env, row)
            most_edge = 1.0 if v2i_rate_bps[env, row] > 0 else 0.0
            most_helper = 1.0 if helped[env, row] else 0.0
            any_open = False
            for index in range(splits):
                fits = (local[index] <= most_local) & (edge[index] <= most_edge)
                fits &= helper[index] <= most_helper
                mask[env, row, index] = fits
                any_open |= fits
            mask[env, row, -1] |= not any_open
    return mask


def server_mask(state: State) -> Array:
    """bool [envs, rows, servers]"""
    return _open_servers(
        state.v2i_rate_bps,
        state.helper_server,
        state.helper_rate_bps,
        state.own_server,
        own_room(state),
        state.server_tier,
        state.server_present,
    )


@compiled
def _open_servers(
    v2i_rate_bps: Array,
    helper_server: Array,
    helper_rate_bps: Array,
    own_server: Array,
    room: Array | None,
    server_tier: Array,
    server_present: Array,
) -> Array:
    (envs, rows, helpers), servers = helper_server.shape, server_tier.shape[1]
    mask = np.zeros((envs, rows, servers), np.bool_)
    for env in range(envs):
        for row in range(rows):
            any_open = v2i_rate_bps[env, row] > 0
            for server in range(servers):
                if server_tier[env, server] != Tier.VEHICLE:
                    mask[env, row, server] = any_open and server_present[env, server]
            for index in range(helpers):
                if helper_rate_bps[env, row, index] > 0:
                    any_open = mask[env, row, helper_server[env, row, index]] = True
            if own_server[env, row] != NOBODY and _room_of(room, env, row) >= 1:
                any_open = mask[env, row, own_server[env, row]] = True
            mask[env, row, -1] |= not any_open
    return mask
