"""candidate-ppo on an attached application, where the candidates are its targets."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from scipy.linalg import block_diag

from offramp import SettingError
from offramp.attach import Application, Layers
from offramp.attach.application import COMMON_FEATURES, FORECASTS, TARGET_FEATURES
from offramp.attach.deciders import Decider
from offramp.runtime.jvm import Jvm
from offramp.scenario.quantities import PositiveRange
from offramp.state import Array
from offramp_agents.candidate.app_credit import CreditConfig, advantages
from offramp_agents.candidate.app_episode import play_episode, shortened
from offramp_agents.candidate.app_teacher import BEST, Course, advice, find_course
from offramp_agents.candidate.scorer import Decisions, Round, train_scorer
from offramp_agents.learning.app_ppo import jvm_layers
from offramp_agents.learning.checkpoint import Description, save_network
from offramp_agents.learning.network_agent import Widths
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training

_LEAST_DEVIATION = 0.5
"""With forecasts, advantages are scaled up no further, or a calm episode would teach its noise."""
_WITH_QOE = {"rounds": 80, "imitation": 6, "minutes": 2.0, "batch": 2048, "rent": 0.0}
_WITH_QOE |= {"forecasts": False}
"""Other defaults. Credit for other tasks' QoE is noisy, and more inputs make it noisier."""
_KINDS = ("edge", "cloud", "local", "wan", "gsm")
_BEFORE_FORECASTS = len(COMMON_FEATURES) + 2 * len(TARGET_FEATURES) + len(_KINDS)
_FEATURES = _BEFORE_FORECASTS + 2 * len(FORECASTS)


class _Views:
    """Each target's features as a linear map of the observation.

    They are the common values, the target's own, their mean over all targets, its kind, its
    forecasts, and their mean over all targets.
    """

    def __init__(self, application: Application) -> None:
        targets = application.targets.values()
        values = np.eye(len(application.features_and_forecasts), dtype=np.float32)
        common, *parts = np.split(values, [len(COMMON_FEATURES), len(application.features)])
        own, forecasts = (part.reshape(len(targets), -1, len(values)) for part in parts)
        blank = np.zeros((len(_KINDS), len(values)), np.float32)
        self._weight = np.stack(
            [
                np.concatenate([common, one, own.mean(axis=0), blank, its, forecasts.mean(axis=0)])
                for one, its in zip(own, forecasts, strict=True)
            ]
        )
        self._bias = np.zeros(self._weight.shape[:2], np.float32)
        kinds = [[kind in (one.tier, one.link) for kind in _KINDS] for one in targets]
        self._bias[:, _BEFORE_FORECASTS - len(_KINDS) : _BEFORE_FORECASTS] = kinds

    def describe(self, obs: Array) -> Array:
        """From [decisions, values] to [decisions, targets, features]."""
        return np.tensordot(obs, self._weight, (1, 2)) + self._bias

    def layers(self, network: Stack) -> Layers:
        """A copy of the network for each target, side by side, as the JVM takes it."""
        (weight, bias), *rest = jvm_layers(network)
        copies = len(self._weight)
        first = np.concatenate(weight @ self._weight), (self._bias @ weight.T + bias).ravel()
        return [first, *((block_diag(*[w] * copies), np.tile(b, copies)) for w, b in rest)]


def _with_forecasts(weights: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint that knows no forecasts gives them the weight 0, and so acts as it did."""
    first = weights.get("weight0")
    if first is None or first.shape[-1:] != (_BEFORE_FORECASTS,):
        return weights
    return weights | {"weight0": torch.nn.functional.pad(first, (0, 2 * len(FORECASTS)))}


def _widened(network: Stack) -> Stack:
    weights = _with_forecasts(network.state_dict())
    return Stack.holding(1, (_FEATURES, *network.widths[1:]), weights)


def _round(
    network: Stack, application: Application, course: Course, imitating: bool, seed: int
) -> Round:
    views, teacher = _Views(application), course.teacher
    student = Decider(network=views.layers(_widened(network)), drawn=True)
    player = teacher if imitating and "policy" in teacher else student
    episode = play_episode(application, player, seed)
    ended, shape = episode.ended, (len(episode.obs), len(application.targets))
    if (ended.target < 0).any():
        raise SettingError(f"The teacher {teacher['policy']} chose outside of `targets`.")
    decisions = Decisions(
        views.describe(episode.obs)[..., : network.widths[0]],
        np.ones(shape, bool),
        advice(teacher, episode) if imitating else np.zeros(shape, np.float32),
        ended.target.astype(np.int64),
        episode.log_prob,
    )
    advantage = advantages(episode, course.prices)
    with_forecasts = network.widths[0] == _FEATURES
    advantage /= max(advantage.std(), _LEAST_DEVIATION if with_forecasts else 1e-8)
    return Round(decisions, advantage, 1, ended.reward, ended, scaled=True)


def _together(rounds: Sequence[Round]) -> Round:
    """Several applications' rounds as one, whose learning curve is that of the first."""
    most = max(one.decisions.allowed.shape[1] for one in rounds)

    def padded(column: Array) -> Array:
        if column.ndim == 1:
            return column
        return np.pad(column, [(0, 0), (0, most - column.shape[1]), (0, 0)][: column.ndim])

    decisions = Decisions.joined([Decisions(*map(padded, one.decisions)) for one in rounds])
    advantage = np.concatenate([one.advantage for one in rounds])
    return rounds[0]._replace(decisions=decisions, advantage=advantage, episodes=len(rounds))


class AppCandidatePpo:
    class Config(CreditConfig):
        hidden: Widths = Field((32, 16), min_length=1, max_length=8)
        rounds: int = Field(40, ge=1, le=10**6)
        imitation: int = Field(3, ge=0)
        loads: PositiveRange = (0.08, 1.15)
        batch: int = Field(1024, ge=16)
        minutes: float = Field(1.5, ge=0.5)
        """Of a training episode at the application's own fleet size; smaller fleets play longer."""
        forecasts: bool = True
        """Whether training gives the forecasts any weight."""
        teacher: str = BEST
        """What the first rounds imitate: `stock:POLICY`, a rule, or the best of all those."""

    network: Stack
    drawn = False

    def __init__(self, application: Application, config: Config) -> None:
        if application.qoe:
            unset = {
                key: one for key, one in _WITH_QOE.items() if key not in config.model_fields_set
            }
            config = config.model_copy(update=unset)
        self.application, self.config, self.seed = application, config, 0
        self._views = _Views(application)

    def layers(self) -> Layers:
        return self._views.layers(self.network)

    def train(self, training: Training, others: Sequence[Application] = ()) -> None:
        """With `others`, every round has an episode of each of those applications too."""
        config, self.seed = self.config, training.seed
        applications = [one.linked() for one in (self.application, *others)]
        with ExitStack() as stack:
            for one in applications:
                stack.enter_context(Jvm.lease(one.host()))  # Or each round would start one.
            trials = [shortened(one, 1, config.minutes) for one in applications]
            courses = [
                find_course(config.teacher, one, config, training.env_seed) for one in trials
            ]

            def play(network: Stack, load: float, seed: int) -> Round:
                imitating = seed - training.env_seed < config.imitation * len(applications)
                rounds = []
                for index, application in enumerate(applications):
                    short = shortened(application, load, config.minutes)
                    rounds.append(_round(network, short, courses[index], imitating, seed + index))
                return _together(rounds)

            features = _FEATURES if config.forecasts else _BEFORE_FORECASTS
            self.network = _widened(train_scorer(features, config, training, play))

    def save(self, folder: Path) -> None:
        features = self.application.features_and_forecasts
        save_network(
            folder, self.network, "candidate-ppo", self.config, self.seed, features=features
        )

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        widths = (_FEATURES, *self.config.hidden, 1)
        self.network = Stack.holding(1, widths, _with_forecasts(weights))
