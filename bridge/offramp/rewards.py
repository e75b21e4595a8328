"""Rewards: a value for each task, given when it ends or when it is decided."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from offramp import prediction
from offramp.actions import Placement
from offramp.errors import SettingError
from offramp.scenario.keys import Scenario, Utility
from offramp.splitting import branches
from offramp.state import CLOUD, DECLINE, Array, Outcomes, State, Tier

OutcomeReward = Callable[[Outcomes], Array]


@dataclass(frozen=True)
class AtDecision:
    """Marks a function of the state and the placement, with values [envs, rows]."""

    function: Callable[[State, Placement], Array]


Reward = OutcomeReward | AtDecision


class Credit(NamedTuple):
    """A step's reward as flat lists, each value with the decision that earned it."""

    env: Array
    step: Array
    row: Array
    value: Array


def utility(qoe: Array, energy_j: Array, weights: Utility) -> Array:
    """Three-tier Eq. 13, with energy in units of the reference."""
    return weights.qoe_weight * qoe - (1 - weights.qoe_weight) * energy_j / weights.reference_j


def feedback(completed: Array, failed: Array, uploading: Array) -> Array:
    """The alpha of three-tier Eq. 19."""
    ended = completed + failed
    return np.where(ended > 0, completed / np.maximum(ended, 1), 1) + 1 / np.maximum(1, uploading)


def shaped(linked: Array, penalty: Array, weight: Array, alpha: Array, benefit: Array) -> Array:
    """Three-tier Eq. 19."""
    return np.where(linked, weight * alpha * benefit, -penalty)


def _shaped_reward(state: State, placement: Placement, weights: Utility) -> Array:
    server = placement.server[..., :1]
    way = prediction.route(state, server)
    sent = way.reachable & state.active[..., None]
    uploads = state.uploads + prediction.count_per_server(state, way.radio, sent)
    upload_s = way.upload_s(state.at(uploads, way.radio))
    service_s = upload_s + way.fibre_s + prediction.loaded_compute_s(state, server)
    if state.scenario.discipline == "reserved":
        arrival_s = upload_s + way.backhaul_s + way.latency_s
        service_s += np.maximum(prediction.reserved_wait_s(state, server) - arrival_s, 0)
    benefit = utility(
        prediction.qoe(service_s[..., 0], state.deadline_s, state.per_application("sensitivity")),
        prediction.energy_j(state, server, way, upload_s)[..., 0],
        weights,
    )
    edge = (server > CLOUD) & (server <= state.scenario.road.rsus)
    tier = np.where(way.cloud, Tier.CLOUD, np.where(edge, Tier.EDGE, Tier.VEHICLE))
    starting = (sent & (tier == np.arange(len(Tier)))).sum(axis=1)
    alpha = feedback(state.tier_completed, state.tier_failed, state.tier_uploading + starting)
    return shaped(
        way.reachable[..., 0],
        state.per_application("no_link_penalty"),
        np.take_along_axis(state.per_application("tier_weights"), tier, axis=2)[..., 0],
        np.take_along_axis(alpha, tier[..., 0], axis=1),
        benefit,
    )


def delay_reward(delay_s: Array, deadline_s: Array, feasible: Array, penalty: float) -> Array:
    """Partial Eq. 22, where the penalty is 1."""
    return np.where(feasible, -delay_s / np.maximum(deadline_s, 1e-300), -penalty)


def _delay_reward(state: State, placement: Placement, penalty: float) -> Array:
    delay_s, feasible = branches(state, placement.server).outcome(placement.share)
    if np.count_nonzero(declined := placement.server == DECLINE):
        feasible &= ~(declined & (placement.share > 0)).any(axis=2)
    return delay_reward(delay_s, state.deadline_s, feasible, penalty)


def _weights(scenario: Scenario) -> Utility:
    if scenario.utility is None:
        raise SettingError("This reward needs a scenario with a `utility` section.")
    return scenario.utility


def _realised(scenario: Scenario) -> Reward:
    weights = _weights(scenario)
    return lambda outcomes: utility(outcomes.qoe, outcomes.energy_j, weights)


def _shaped(scenario: Scenario) -> Reward:
    if scenario.local:
        raise SettingError("The shaped reward is for whole tasks that leave their vehicle.")
    return AtDecision(partial(_shaped_reward, weights=_weights(scenario)))


def _delay(scenario: Scenario, penalty: float) -> Reward:
    if scenario.discipline != "reserved":
        raise SettingError("The delay rewards need a scenario with `discipline: reserved`.")
    return AtDecision(partial(_delay_reward, penalty=penalty))


REWARDS: dict[str, Callable[[Scenario], Reward]] = {
    "utility": _realised,
    "shaped": _shaped,
    "delay": partial(_delay, penalty=1),
    "delay-strict": partial(_delay, penalty=1.5),
    "completion": lambda scenario: lambda outcomes: (outcomes.status == 0).astype(np.float64),
}
