"""Masks: False for an action that the state shows no server would take. One is always True."""

import numpy as np

from offramp.prediction import own_room
from offramp.scenario.keys import Scenario
from offramp.selectors import Selector, helpers_are_contested
from offramp.splitting import GRID, split_servers
from offramp.state import CLOUD, NOBODY, Array, State, Tier

_WHOLE_ON_HELPER = len(GRID) - 1


def _reaches_roadside(state: State) -> Array:
    return state.v2i_rate_bps > 0


def _reaches_helper(state: State) -> Array:
    return state.helper_rate_bps[..., 0] > 0


def _always_reaches_roadside(scenario: Scenario) -> bool:
    return not scenario.road.covered_by_circles and scenario.radio.power_w[1] > 0


def _with_last_resort(mask: Array, action: int) -> Array:
    """Samplers need one open action, even where every action would fail."""
    mask[..., action] |= ~mask.any(axis=2)
    return mask


def tier_mask(state: State, tiers: int) -> Array:
    """bool [envs, rows, tiers]"""
    mask = np.ones((*state.active.shape, tiers), bool)
    if state.scenario.cloud is None:
        mask[..., Tier.CLOUD] = False
    mask[..., Tier.VEHICLE] = _reaches_helper(state)
    if (room := own_room(state)) is not None:
        mask[..., Tier.LOCAL] = room >= 1
    if state.constant(_always_reaches_roadside):
        return mask
    mask[~_reaches_roadside(state), : Tier.VEHICLE] = False
    return _with_last_resort(mask, Tier.VEHICLE)


def grid_mask(state: State, selector: Selector) -> Array:
    """bool [envs, rows, 66]"""
    helper = _reaches_helper(state)
    if helpers_are_contested(state):
        helper &= split_servers(state, selector)[..., 2] != NOBODY
    mask = _reaches_roadside(state)[..., None] | (GRID[:, 1] == 0)
    mask &= helper[..., None] | (GRID[:, 2] == 0)
    if (room := own_room(state)) is None:
        return mask
    return _with_last_resort(mask & (GRID[:, 0] <= room[..., None]), _WHOLE_ON_HELPER)


def server_mask(state: State) -> Array:
    """bool [envs, rows, servers]"""
    scenario, room = state.scenario, own_room(state)
    # The extra last column takes the ids of -1.
    mask = np.zeros((*state.active.shape, scenario.servers + 1), bool)
    mask[..., : scenario.road.rsus + 1] = _reaches_roadside(state)[..., None]
    mask[..., CLOUD] &= scenario.cloud is not None
    np.put_along_axis(mask, state.helper_server, state.helper_rate_bps > 0, axis=2)
    accepts = True if room is None else room[..., None] >= 1
    np.put_along_axis(mask, state.own_server[..., None], accepts, axis=2)
    return _with_last_resort(mask[..., :NOBODY], scenario.servers - 1)
