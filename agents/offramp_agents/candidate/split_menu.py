"""The menus on reserved processors, where each candidate's finish is known exactly."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from offramp import Interface, Placement, State
from offramp.selectors import fastest
from offramp.splitting import SLACK_S, Branches, branches, split_servers
from offramp.state import NOBODY, Array
from offramp_agents.candidate.menu import Offer, Picker, squashed
from offramp_agents.rules.forecast import candidates
from offramp_agents.split_rules import equal_finish

_FEATURES = 14
_PATIENCE = np.array([0, 0.25, 0.6, 1])[:, None, None, None]
"""How far a split's finish lies from the earliest possible towards the deadline."""


def _splits(way: Branches, deadline_s: Array) -> Array:
    """[k, envs, 1, 3]: the vehicles do all they can in the time, and the edge the rest."""
    quickest = equal_finish(way)
    earliest_s = way.outcome(quickest)[0][..., None]
    able = way.share_by(earliest_s + _PATIENCE * (deadline_s[..., None] - earliest_s))
    local = np.minimum(able[..., 0], 1)
    helper = np.minimum(able[..., 2], 1 - local)
    splits = np.stack([local, np.maximum(1 - local - helper, 0), helper], axis=-1)
    splits[0] = quickest
    return splits


@dataclass(frozen=True)
class _Plans:
    """A task's candidates: [k, envs, 1]."""

    splits: Array
    """With a further axis: the shares on the own vehicle, at the roadside and on a helper."""
    delay_s: Array
    edge_s: Array
    """The time for which it keeps a roadside processor."""
    allowed: Array


def _lateness(state: State, plans: _Plans) -> Array:
    return np.minimum(plans.delay_s / np.maximum(state.deadline_s, 1e-9), 1)


def _features(state: State, plans: _Plans) -> Array:
    slot_s, server = state.scenario.slot_s, split_servers(state, fastest)
    way, edge = branches(state, server), server[..., 1]
    task = [
        squashed(state.deadline_s / slot_s) * 2,
        squashed(way.wait_s[..., 1] / slot_s) * 2,
        squashed(way.compute_s[..., 1] / slot_s * 10),
        squashed(state.at(state.picks, edge) / 10),
        squashed(state.at(state.last_slot_picks, edge) / 10),
        squashed(state.helper_count),
    ]
    own = [
        _lateness(state, plans),
        squashed(plans.delay_s / slot_s) * 2,
        squashed(plans.edge_s / slot_s * 20),
        *np.moveaxis(plans.splits, -1, 0),
        plans.splits[..., 2] > 0,
    ]
    features = np.zeros((_FEATURES, len(state.active), len(plans.splits) + 1), np.float32)
    features[: len(task)] = task
    features[len(task) : -1, :, :-1] = np.array(own)[..., 0].transpose(0, 2, 1)
    features[-1, :, -1] = 1
    return features


def _offer(state: State, plans: _Plans, last_resort: Array | int) -> Offer:
    """A task with no feasible plan gets `last_resort`, and so fails under its true cause."""
    envs = len(state.active)
    allowed = plans.allowed[..., 0].T.copy()
    possible = allowed.any(axis=1)
    allowed[np.arange(envs), last_resort] |= ~possible
    advice = np.append(-2 * _lateness(state, plans)[..., 0].T, np.full((envs, 1), -4), axis=1)
    allowed = np.column_stack([allowed, possible])
    return Offer(partial(_features, state, plans), allowed, advice, np.zeros(envs, int))


class SplitMenu:
    """Splits from the quickest to those that spare the edge most, earliest deadline first."""

    interface = Interface(actions="split", observation="none", order="deadline", pace="task")
    features = _FEATURES

    def place(self, state: State, pick: Picker) -> Placement:
        server = split_servers(state, fastest)
        way = branches(state, server)
        alone = replace(way, limit_s=way.limit_s * [1, 1, 0])
        splits = np.concatenate([_splits(one, state.deadline_s) for one in (way, alone)])
        delay_s, allowed = way.outcome(splits)
        allowed[len(_PATIENCE) :] &= state.helper_count > 0  # Or they would be the same.
        edge_s = np.maximum(way.delay_s(splits)[..., 1] - way.wait_s[..., 1], 0)
        index = pick(_offer(state, _Plans(splits, delay_s, edge_s, allowed), 0))
        share = splits[index % len(splits), np.arange(len(index))]
        return Placement(server, share).declining((index == len(splits))[:, None])


class UnsplitMenu:
    """Where tasks cannot split three ways: the whole task on each server, in the same order."""

    interface = replace(SplitMenu.interface, actions="server")
    features = _FEATURES

    def place(self, state: State, pick: Picker) -> Placement:
        server = candidates(state)
        way = branches(state, server)
        willing = (way.limit_s > 0) & (True if way.room is None else way.room >= 1)
        delay_s = way.delay_s(np.ones(1))
        allowed = willing & (delay_s - way.limit_s <= SLACK_S)
        roadside = server <= state.scenario.road.rsus
        kind = np.where(roadside, 1, np.where(server == state.own_server[..., None], 0, 2))
        by_server = np.eye(3)[kind], delay_s, (delay_s - way.wait_s) * roadside, allowed
        plans = _Plans(*(np.moveaxis(values, 2, 0) for values in by_server))
        earliest = np.where(willing, delay_s, np.inf).argmin(axis=2)[:, 0]
        index = pick(_offer(state, plans, earliest))
        picked = np.arange(len(index)), slice(None), index % server.shape[2]
        whole = Placement.whole(np.where(willing, server, NOBODY)[picked])
        return whole.declining((index == server.shape[2])[:, None])
