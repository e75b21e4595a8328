"""candidate-ppo on an attached application, where the candidates are its targets."""

from math import exp
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field
from scipy.linalg import block_diag

from offramp import SimulatorError
from offramp.attach import AppBatch, Application, AppOutcomes, AppStatus, Layers
from offramp.attach.application import COMMON_FEATURES, TARGET_FEATURES
from offramp.runtime.jvm import Jvm
from offramp.scenario.quantities import PositiveRange
from offramp.state import Array
from offramp_agents.candidate.credit import above_peers, around
from offramp_agents.candidate.scorer import Decisions, Round, ScorerConfig, train_scorer
from offramp_agents.learning.app_ppo import jvm_layers
from offramp_agents.learning.checkpoint import Description, save_network
from offramp_agents.learning.network_agent import Widths
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.rules.link_budget import LinkBudget

_TICK_S = 0.05
_KINDS = ("edge", "cloud", "local", "wan", "gsm")
_FEATURES = len(COMMON_FEATURES) + 2 * len(TARGET_FEATURES) + len(_KINDS)


def _views(application: Application) -> tuple[Array, Array]:
    """Each target's features as a linear map of the observation: [targets, features, values].

    They are the common values, the target's own, their mean over all targets, and its kind.
    """
    targets = application.targets.values()
    values = np.eye(len(application.features), dtype=np.float32)
    common, own = np.split(values, [len(COMMON_FEATURES)])
    own = own.reshape(len(targets), len(TARGET_FEATURES), -1)
    blank = np.zeros((len(_KINDS), len(values)), np.float32)
    weight = np.stack([np.concatenate([common, one, own.mean(axis=0), blank]) for one in own])
    bias = np.zeros(weight.shape[:2], np.float32)
    bias[:, -len(_KINDS) :] = [[kind in (one.tier, one.link) for kind in _KINDS] for one in targets]
    return weight, bias


class AppCandidatePpo:
    class Config(ScorerConfig):
        hidden: Widths = Field((32, 16), min_length=1, max_length=8)
        rounds: int = Field(80, ge=1, le=10**6)
        loads: PositiveRange = (0.08, 1.15)
        harm: float = Field(0.5, ge=0, le=1)
        harm_s: float = Field(0.3, gt=0)
        minutes: float = Field(2, ge=0.5)
        """Of a training episode at the application's own fleet size; smaller fleets play longer."""
        failure: float = Field(0.5, ge=0)
        """What a failure costs beyond its lost reward."""

    network: Stack
    drawn = False

    def __init__(self, application: Application, config: Config) -> None:
        self.application, self.config, self.seed = application, config, 0
        self._weight, self._bias = _views(application)
        self._teacher = LinkBudget(application, LinkBudget.Config()).layers()

    def describe(self, obs: Array) -> Array:
        """From [decisions, values] to [decisions, targets, features]."""
        return np.tensordot(obs, self._weight, (1, 2)) + self._bias

    def layers(self) -> Layers:
        """A copy of the network for each target, side by side, as the JVM takes it."""
        (weight, bias), *rest = jvm_layers(self.network)
        copies = len(self._weight)
        first = np.concatenate(weight @ self._weight), (self._bias @ weight.T + bias).ravel()
        return [first, *((block_diag(*[w] * copies), np.tile(b, copies)) for w, b in rest)]

    def train(self, training: Training) -> None:
        def play(network: Stack, load: float, seed: int) -> Round:
            self.network = network
            return self._round(load, seed)

        self.seed = training.seed
        with Jvm.lease(self.application.linked().host()):  # Or each round would start one.
            self.network = train_scorer(_FEATURES, self.config, training, play)

    def _play(self, load: float, seed: int) -> tuple[AppOutcomes, list[Array]]:
        """The outcomes, and for each the observation, pick and odds of its decision."""
        changes = {
            "vehicles": max(1, round((self.application.vehicles or 1) * load)),
            "minutes": self.config.minutes / min(1, max(load, 0.01)) ** 0.75,
            "warm_up_minutes": 0,
        }
        outcomes, drawn = [], []
        short = self.application.model_copy(update=changes)
        with AppBatch(short, network=self.layers(), drawn=True) as batch:
            batch.start([seed])
            while not batch.over:
                outcomes.append(batch.step())
                made = batch.trajectory
                drawn.append(
                    [
                        one[0, : made.count[0]].copy()
                        for one in (made.obs, made.action, made.log_prob)
                    ]
                )
        ended = AppOutcomes.joined(outcomes)
        ended = ended.among((ended.step >= 0) & (ended.status != AppStatus.UNFINISHED))
        if not len(ended.step):
            raise SimulatorError("A training episode finished no task; raise `minutes`.")
        return ended, [np.concatenate(column)[ended.step] for column in zip(*drawn, strict=True)]

    def _round(self, load: float, seed: int) -> Round:
        ended, (obs, chosen, log_prob) = self._play(load, seed)
        (hidden, hidden_bias), (last, last_bias) = self._teacher
        advice = 10 * (np.maximum(obs @ hidden.T + hidden_bias, 0) @ last.T + last_bias)
        advice = advice.clip(-3).astype(np.float32)  # A veto would never be tried again.
        decisions = Decisions(
            self.describe(obs),
            np.ones(advice.shape, bool),
            advice,
            chosen.astype(np.int64),
            log_prob,
        )
        reward = ended.reward - self.config.failure * (ended.status != AppStatus.COMPLETED)
        own = above_peers(reward, ended.application)
        tick = (ended.created_s / _TICK_S).astype(np.intp)
        others = around(own, np.zeros_like(tick), tick, exp(-_TICK_S / self.config.harm_s))
        return Round(decisions, own + self.config.harm * others, 1, reward, ended)

    def save(self, folder: Path) -> None:
        features = self.application.features
        save_network(
            folder, self.network, "candidate-ppo", self.config, self.seed, features=features
        )

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        self.network = Stack.holding(1, (_FEATURES, *self.config.hidden, 1), weights)
