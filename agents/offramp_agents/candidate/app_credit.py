"""What a decision on an attached application has earned, for its own task and for the others."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np
from pydantic import Field

from offramp.attach import AppRecords, AppStatus
from offramp.state import Array
from offramp_agents.candidate.app_episode import Episode
from offramp_agents.candidate.credit import above_peers, around
from offramp_agents.candidate.scorer import ScorerConfig

_TICK_S = 0.05
_LINK_S = 0.5
"""How long a link suffers from a burst of traffic."""
_TOLERATED = 0.001
"""The share of failures beyond a rival's that still counts as level with it."""
_FAILURE_TIMES = (50, 400)
_MOST_REFUSAL = 50
"""In mean service times. At a higher price, rare refusals drown what the other tasks teach."""


class CreditConfig(ScorerConfig):
    harm: float = Field(0.5, ge=0, le=1)
    harm_s: float = Field(0.3, gt=0)
    failure: float = Field(0.5, ge=0)
    """With a QoE: what a failure costs beyond its lost reward."""
    rent: float = Field(5, ge=0)
    """With a QoE: what a task of mean size is charged if its link then refuses every task."""
    failure_times: float | None = Field(None, ge=0)
    """Without a QoE: what a failure costs, in mean service times. With None, see `priced`."""
    toll: float = Field(1, ge=0)
    """Without a QoE: the seconds that a task is charged for each second that others slowed it."""


class Prices(NamedTuple):
    config: CreditConfig
    failure_times: float
    """The config's, or else the one that suits the application."""


def priced(config: CreditConfig, rivals: Sequence[Episode]) -> Prices:
    """The rarer the failures of the most reliable rival, the dearer is each of ours."""
    if config.failure_times is not None:
        return Prices(config, config.failure_times)
    fewest = min((~one.ended.completed).mean() for one in rivals)
    return Prices(config, float(np.clip(1 / (fewest + _TOLERATED), *_FAILURE_TIMES)))


def _elapsed_s(ended: AppRecords) -> Array:
    return ended.finished_s - ended.created_s


def _scored(ended: AppRecords, config: CreditConfig) -> Array:
    return ended.qoe - config.failure * ~ended.completed


def merit(episode: Episode, prices: Prices) -> float:
    """How well an episode went, as training weighs it. It ranks the teachers."""
    ended = episode.ended
    if episode.application.qoe:
        return float(np.mean(_scored(ended, prices.config)))
    if not ended.completed.any():
        return -np.inf
    failed = (~ended.completed).mean()
    return -float(np.nanmean(ended.service_s) * (1 + prices.failure_times * failed))


def _nearby(values: Array, group: Array, ended: AppRecords, decay_s: float) -> Array:
    """For each task, the sum over the others of its group, fading with the time between them."""
    tick = (ended.created_s / _TICK_S).astype(np.intp)
    return around(values, group, tick, exp(-_TICK_S / decay_s))


def _saturation(ended: AppRecords) -> Array:
    """The share of tasks that each task's link refused around then, times its relative size."""
    refused, every = ended.status == AppStatus.NO_LINK, np.ones(len(ended.status))
    lost, sent = (_nearby(1.0 * one, ended.target, ended, _LINK_S) for one in (refused, every))
    bits = ended.input_bits + ended.output_bits
    usual_bits = bits - above_peers(bits, ended.target)
    return lost / (sent + 1) * bits / np.maximum(usual_bits, 1)


def _expected_handovers(episode: Episode) -> Array:
    """Each target's mobility failures, shared among its tasks by how exposed they were.

    Whether a device happens to leave is luck, and rare. Only the exposure is the agent's doing.
    """
    ended, leaving = episode.ended, episode.chosen("leaving")
    exposure = _elapsed_s(ended) * leaving / np.maximum(1 - leaving, 1e-3)
    lost = np.bincount(ended.target, ended.status == AppStatus.HANDOVER)
    return exposure * (lost / np.maximum(np.bincount(ended.target, exposure), 1e-9))[ended.target]


def _slowed_s(episode: Episode) -> Array:
    """How much longer each task took than it would have alone; 0 unless it completed.

    Tasks that share a processor or a link slow each other equally, so this also measures the harm
    that it did. A link's own speed is taken from the quickest tenth of its transfers.
    """
    ended, alone = episode.ended, episode.chosen("alone")
    alone_s = alone / np.maximum(1 - alone, 1e-6)
    transfer_s = ended.upload_s + ended.backhaul_s + ended.return_s
    bits = np.maximum(ended.input_bits + ended.output_bits, 1)
    for target in np.unique(ended.target[ended.completed]):
        there = ended.completed & (ended.target == target)
        alone_s[there] += bits[there] * np.quantile(transfer_s[there] / bits[there], 0.1)
    return np.where(ended.completed, np.maximum(ended.service_s - alone_s, 0), 0)


def _unexplained(reward: Array, episode: Episode) -> Array:
    """Each reward minus a linear estimate from what was known before the choice."""
    service = episode.forecast("service").clip(max=0.99)
    known = np.column_stack([np.ones(len(reward)), episode.obs, service / (1 - service)])
    weights = np.linalg.solve(known.T @ known + np.eye(known.shape[1]), known.T @ reward)
    return reward - known @ weights


def advantages(episode: Episode, prices: Prices) -> Array:
    """For each task, how much better than usual its decision turned out."""
    ended, config = episode.ended, prices.config
    if episode.application.qoe:
        own = above_peers(_scored(ended, config), ended.application)
        own[ended.status == AppStatus.HANDOVER] = 0  # Luck, as a QoE keeps every task short.
        others = _nearby(own, np.zeros_like(ended.target), ended, config.harm_s)
        return own + config.harm * others - config.rent * _saturation(ended)
    elapsed_s = _elapsed_s(ended)
    refused = ~ended.completed & (ended.status != AppStatus.HANDOVER)
    cost = (elapsed_s + config.toll * _slowed_s(episode)) / max(elapsed_s.mean(), 1e-9)
    cost += prices.failure_times * _expected_handovers(episode)
    cost += min(prices.failure_times, _MOST_REFUSAL) * refused
    return _unexplained(-cost, episode)
