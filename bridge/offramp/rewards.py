"""Rewards: a value for each task, given when it ends or when it is decided."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from offramp import prediction
from offramp.actions import Placement
from offramp.compiled import compiled
from offramp.errors import SettingError
from offramp.prediction import Facts
from offramp.rehearsal.outcomes import predict
from offramp.scenario.keys import Scenario, Utility
from offramp.state import DECLINE, Array, Outcomes, State

OutcomeReward = Callable[[Outcomes], Array]


@dataclass(frozen=True)
class AtDecision:
    """Marks a reward that is paid when a task is decided, and not when it ends."""

    function: Callable[[State, Placement], Array]
    """Takes the state and the placement, and returns the rewards [envs, rows]."""


Reward = OutcomeReward | AtDecision


class Credit(NamedTuple):
    """A step's rewards as flat lists, each with the decision that earned it: `info["credit"]`."""

    env: Array
    """The simulation."""
    step: Array
    """The step of its episode at which the task was decided."""
    row: Array
    """The row that decided it."""
    value: Array
    """The reward."""


class _Weights(NamedTuple):
    """A scenario's `utility`, in the form that compiled code takes."""

    qoe_weight: float
    reference_j: float


def utility(qoe: Any, energy_j: Any, weights: Utility | _Weights) -> Any:
    """Three-tier Eq. 13, with energy in units of the reference."""
    return weights.qoe_weight * qoe - (1 - weights.qoe_weight) * energy_j / weights.reference_j


def feedback(completed: Any, failed: Any, uploading: Any) -> Any:
    """The alpha of three-tier Eq. 19. Until a part has ended, the share of successes is 1."""
    ended = completed + failed
    return (completed + (ended == 0)) / np.maximum(ended, 1) + 1 / np.maximum(1, uploading)


def shaped(linked: Any, penalty: Any, weight: Any, alpha: Any, benefit: Any) -> Array:
    """Three-tier Eq. 19."""
    return np.where(linked, weight * alpha * benefit, -penalty)


def delay_reward(delay_s: Any, deadline_s: Any, feasible: Any, penalty: float) -> Array:
    """Partial Eq. 22, where the penalty is 1."""
    return np.where(feasible, -delay_s / np.maximum(deadline_s, 1e-300), -penalty)


# Those four take whatever NumPy takes. The loops below call the same equations, compiled.
_utility, _feedback = compiled(utility), compiled(feedback)
_shaped_value, _delay_value = compiled(shaped), compiled(delay_reward)


@compiled
def _utilities(qoe: Array, energy_j: Array, qoe_weight: float, reference_j: float) -> Array:
    reward = np.empty(len(qoe))
    for task in range(len(qoe)):
        reward[task] = _utility(qoe[task], energy_j[task], _Weights(qoe_weight, reference_j))
    return reward


class _Shaping(NamedTuple):
    """What the shaped reward reads beside the facts: three arrays by application, three by tier."""

    weights: _Weights
    sensitivity: Array
    no_link_penalty: Array
    tier_weights: Array
    completed: Array
    failed: Array
    uploading: Array


@compiled
def _shaped_rewards(facts: Facts, shaping: _Shaping, placed: Array) -> Array:
    """Each task's prediction counts all the uploads that start in its step."""
    envs, rows = facts.active.shape
    reward = np.zeros((envs, rows))
    for env in range(envs):
        uploads, uploading = facts.uploads[env].copy(), shaping.uploading[env].copy()
        for row in range(rows):
            way = prediction.route(facts, env, row, placed[env, row, 0])
            if facts.active[env, row] and way.reachable:
                uploads[way.radio] += 1
                uploading[way.tier] += 1
        for row in range(rows):
            server, kind = placed[env, row, 0], facts.application[env, row]
            way = prediction.route(facts, env, row, server)
            upload_s = prediction.upload_s(way, uploads[way.radio] - (way.queued_s > 0))
            branch = prediction.branch_along(facts, env, row, server, way, upload_s)
            service_s = prediction.delay_s(branch, 1.0)
            qoe = prediction.qoe(service_s, facts.deadline_s[env, row], shaping.sensitivity[kind])
            energy_j = prediction.energy_j(facts, env, row, server, way, upload_s)
            completed, failed = shaping.completed[env, way.tier], shaping.failed[env, way.tier]
            reward[env, row] = _shaped_value(
                way.reachable,
                shaping.no_link_penalty[kind],
                shaping.tier_weights[kind, way.tier],
                _feedback(completed, failed, uploading[way.tier]),
                _utility(qoe, energy_j, shaping.weights),
            ).item()
    return reward


@compiled
def _delay_rewards(facts: Facts, placed: Array, shares: Array, penalty: float) -> Array:
    envs, rows, parts = placed.shape
    reward = np.zeros((envs, rows))
    for env in range(envs):
        for row in range(rows):
            delay_s, feasible = 0.0, True
            for part in range(parts):
                server, share = placed[env, row, part], shares[env, row, part]
                if share > 0:
                    branch = prediction.branch_to(facts, env, row, server)
                    delay_s = max(delay_s, prediction.delay_s(branch, share))
                    feasible &= server != DECLINE and prediction.keeps_limits(branch, share)
            deadline_s = facts.deadline_s[env, row]
            reward[env, row] = _delay_value(delay_s, deadline_s, feasible, penalty).item()
    return reward


def _servers(placement: Placement) -> Array:
    return np.ascontiguousarray(placement.server, np.intp)


def _weights(scenario: Scenario) -> _Weights:
    if scenario.utility is None:
        raise SettingError("This reward needs a scenario with a `utility` section.")
    return _Weights(float(scenario.utility.qoe_weight), float(scenario.utility.reference_j))


def _realised(scenario: Scenario) -> Reward:
    qoe_weight, reference_j = _weights(scenario)
    return lambda outcomes: _utilities(outcomes.qoe, outcomes.energy_j, qoe_weight, reference_j)


def _cost(scenario: Scenario) -> Reward:
    if scenario.objective is None:
        raise SettingError("The reward `cost` needs a scenario with an `objective` section.")
    return lambda outcomes: -outcomes.cost


def _shaped(scenario: Scenario) -> Reward:
    if scenario.local:
        raise SettingError("The shaped reward is for whole tasks that leave their vehicle.")
    weights = _weights(scenario)
    sensitivity, penalty, tier_weights = (
        np.array([getattr(kind, key) for kind in scenario.applications.values()], np.float64)
        for key in ("sensitivity", "no_link_penalty", "tier_weights")
    )

    def reward(state: State, placement: Placement) -> Array:
        counts = state.tier_completed, state.tier_failed, state.tier_uploading
        shaping = _Shaping(weights, sensitivity, penalty, tier_weights, *counts)
        return _shaped_rewards(
            prediction.controlled_facts(state, placement.controls), shaping, _servers(placement)
        )

    return AtDecision(reward)


def _delay(scenario: Scenario, penalty: float) -> Reward:
    if not scenario.all_reserved:
        raise SettingError("The delay rewards need a scenario with `discipline: reserved`.")

    def reward(state: State, placement: Placement) -> Array:
        shares = np.ascontiguousarray(placement.share, np.float64)
        return _delay_rewards(
            prediction.controlled_facts(state, placement.controls),
            _servers(placement),
            shares,
            penalty,
        )

    return AtDecision(reward)


@compiled
def _qoes(service_s: Array, completed: Array, deadline_s: Array, sensitivity: Array) -> Array:
    qoe = np.zeros(service_s.shape)
    for at in range(qoe.size):
        if completed.flat[at]:
            late_s, due_s = service_s.flat[at] - prediction.SLACK_S, deadline_s.flat[at]
            qoe.flat[at] = prediction.qoe(late_s, due_s, sensitivity.flat[at])
    return qoe


def _predicted_utility(state: State, placement: Placement) -> Array:
    ahead, sensitivity = predict(state, placement), state.per_application("sensitivity")
    qoe = _qoes(ahead.service_s, ahead.completed, state.deadline_s, sensitivity)
    energy_j = ahead.vehicle_energy_j + ahead.server_energy_j
    return utility(qoe, energy_j, state.constant(_weights))


def _predicted_delay(state: State, placement: Placement) -> Array:
    ahead = predict(state, placement)
    return delay_reward(ahead.service_s, state.deadline_s, ahead.completed, 1.0)


def _predicted(scenario: Scenario) -> Reward:
    """The scenario's usual reward, as it is expected at the decision."""
    if scenario.objective:
        return AtDecision(lambda state, placement: -predict(state, placement).cost)
    if scenario.utility:
        return AtDecision(_predicted_utility)
    if scenario.all_reserved:
        return AtDecision(_predicted_delay)
    return AtDecision(lambda state, placement: predict(state, placement).completed)


REWARDS: dict[str, Callable[[Scenario], Reward]] = {
    "utility": _realised,
    "cost": _cost,
    "predicted": _predicted,
    "shaped": _shaped,
    "delay": partial(_delay, penalty=1.0),
    "delay-strict": partial(_delay, penalty=1.5),
    "completion": lambda scenario: lambda outcomes: (outcomes.status == 0).astype(np.float64),
}
