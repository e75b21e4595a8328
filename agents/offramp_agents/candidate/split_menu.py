"""The menu on reserved processors: splits from the quickest to those that spare the edge most."""

from dataclasses import replace

import numpy as np

from offramp import Interface, Placement, State
from offramp.layout import Array
from offramp.selectors import fastest
from offramp.splitting import Branches, branches, split_servers
from offramp_agents.candidate.menu import Offer, Picker, squashed
from offramp_agents.split_rules import equal_finish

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


class SplitMenu:
    """Sees what `deadline-first` sees, and serves in the same order."""

    interface = Interface(actions="split", observation="none", order="deadline", pace="task")
    features = 14

    def place(self, state: State, pick: Picker) -> Placement:
        server = split_servers(state, fastest)
        way = branches(state, server)
        alone = replace(way, limit_s=way.limit_s * [1, 1, 0])
        splits = np.concatenate([_splits(one, state.deadline_s) for one in (way, alone)])
        index = pick(self._offer(state, server[..., 1], way, splits))
        share = splits[index % len(splits), np.arange(len(index))]
        return Placement(server, share).declining((index == len(splits))[:, None])

    def _offer(self, state: State, edge: Array, way: Branches, splits: Array) -> Offer:
        slot_s = state.scenario.slot_s
        delay_s, feasible = way.outcome(splits)
        lateness = np.minimum(delay_s / np.maximum(state.deadline_s, 1e-9), 1)
        edge_s = np.maximum(way.delay_s(splits)[..., 1] - way.wait_s[..., 1], 0)
        task = [
            squashed(state.deadline_s / slot_s) * 2,
            squashed(way.wait_s[..., 1] / slot_s) * 2,
            squashed(way.compute_s[..., 1] / slot_s * 10),
            squashed(state.at(state.picks, edge) / 10),
            squashed(state.at(state.last_slot_picks, edge) / 10),
            squashed(state.helper_count),
        ]
        own = [
            lateness,
            squashed(delay_s / slot_s) * 2,
            squashed(edge_s / slot_s * 20),
            *np.moveaxis(splits, -1, 0),
            splits[..., 2] > 0,
        ]
        envs = len(state.active)
        features = np.zeros((self.features, envs, len(splits) + 1), np.float32)
        features[: len(task)] = task
        features[len(task) : -1, :, :-1] = np.array(own)[..., 0].transpose(0, 2, 1)
        features[-1, :, -1] = 1
        allowed = feasible[..., 0].T.copy()
        allowed[:, len(_PATIENCE) :] &= state.helper_count > 0  # Or they would be the same.
        possible = allowed.any(axis=1)
        allowed[:, 0] |= ~possible  # It fails anyway, and is counted under its true cause.
        advice = np.append(-2 * lateness[..., 0].T, np.full((envs, 1), -4), axis=1)
        return Offer(features, np.column_stack([allowed, possible]), advice, np.zeros(envs, int))
