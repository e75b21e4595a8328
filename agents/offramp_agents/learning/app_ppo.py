"""PPO on an attached application, with one actor whose network runs in the JVM."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field

from offramp import SettingError, SimulatorError
from offramp.attach import AppBatch, Application, AppOutcomes, Layers
from offramp.state import Array
from offramp_agents.learning.checkpoint import Description, save_network
from offramp_agents.learning.heads import Choices
from offramp_agents.learning.network_agent import LearnerConfig, Widths
from offramp_agents.learning.networks import Stack, one_thread
from offramp_agents.learning.ppo import Critic, Ppo, Trajectories
from offramp_agents.learning.training import Training

_STRETCH = 256
"""Consecutive decisions over which advantages are summed."""
_EPOCHS, _MINIBATCHES, _CLIP = 2, 8, 0.2


class PpoConfig(LearnerConfig):
    decisions: int = Field(600_000, ge=_STRETCH, le=10**10)
    """The training budget."""
    minutes: float = Field(3, ge=0.5)
    """The length of a training episode, which has no warm-up."""
    hidden: Widths = Field((64, 64), max_length=8)
    learning_rate: float = Field(3e-3, gt=0)
    discount: float = Field(0.995, ge=0, lt=1)
    """For each later task, whose reward shows the congestion that a choice has caused."""
    gae_lambda: float = Field(0.95, ge=0, le=1)
    entropy: float = Field(0.003, ge=0)
    sample: bool = True
    """Whether the trained policy draws its targets, or takes the likeliest."""


class _Pending:
    """One episode's decisions, each kept until its outcome is known and it has been trained on."""

    def __init__(self, features: int) -> None:
        self._first = 0
        columns = [("action", "i8"), ("log_prob", "f4"), ("reward", "f4"), ("known", "?")]
        self._steps = np.zeros(0, [("obs", "f4", features), *columns])

    def add(self, batch: AppBatch, ended: AppOutcomes) -> None:
        fresh = np.zeros(batch.trajectory.count[0], self._steps.dtype)
        for name in ("obs", "action", "log_prob"):
            fresh[name] = getattr(batch.trajectory, name)[0, : len(fresh)]
        self._steps = np.concatenate([self._steps, fresh])
        known = ended.step >= 0
        self._steps["reward"][ended.step[known] - self._first] = ended.reward[known]
        self._steps["known"][ended.step[known] - self._first] = True

    def take(self) -> tuple[Trajectories, Array] | None:
        """The whole stretches that have all their outcomes, side by side, and their rewards."""
        stretches = int(np.append(self._steps["known"][:-1], False).argmin()) // _STRETCH
        if not stretches:
            return None
        index = np.arange(_STRETCH + 1)[:, None, None] + _STRETCH * np.arange(stretches)[:, None]
        steps = self._steps[index]
        self._steps = self._steps[stretches * _STRETCH :]
        self._first += stretches * _STRETCH
        action, log_prob, reward, acted = (
            steps[name][:-1].copy() for name in ("action", "log_prob", "reward", "known")
        )
        mask = np.ones((*acted.shape, 1), bool)
        obs = steps["obs"].copy()
        return Trajectories(obs, mask, action, log_prob, acted, acted[..., 0]), reward


def jvm_layers(network: Stack) -> Layers:
    """The first layer takes over the centring that `Stack` applies to its inputs."""
    weight, bias, *rest = (one.detach().numpy()[0] for one in network.parameters())
    layers = [(weight, bias[:, 0]) for weight, bias in zip(rest[::2], rest[1::2], strict=True)]
    return [(2 * weight, bias[:, 0] - weight.sum(axis=1)), *layers]


class AppPpo:
    Config = PpoConfig
    network: Stack

    def __init__(self, application: Application, config: PpoConfig) -> None:
        self.application, self.config, self.seed = application, config, 0
        self.drawn = config.sample

    def layers(self) -> Layers:
        return jvm_layers(self.network)

    def train(self, training: Training) -> None:
        config, self.seed = self.config, training.seed
        short = self.application.model_copy(
            update={"minutes": config.minutes, "warm_up_minutes": 0}
        )
        with one_thread():
            self._prepare(torch.Generator().manual_seed(self.seed))
            with AppBatch(short, network=self.layers(), drawn=True) as batch:
                done, episode = 0, 0
                while done < config.decisions:
                    batch.start([training.env_seed + episode])
                    done = self._learn_from(batch, training, done, episode)
                    episode += 1

    def _prepare(self, generator: torch.Generator) -> None:
        config, application = self.config, self.application
        widths = (len(application.features), *config.hidden)
        self.network = Stack(1, (*widths, len(application.targets)), 0.01, generator)
        critic = Stack(1, (*widths, 1), 0.1, generator)
        self._critic = Critic(critic, config.discount, config.gae_lambda)
        self._ppo = Ppo(
            self.network,
            Choices(),
            self._critic,
            generator,
            learning_rate=config.learning_rate,
            clip=_CLIP,
            entropy=config.entropy,
            epochs=_EPOCHS,
        )

    def _learn_from(self, batch: AppBatch, training: Training, done: int, episode: int) -> int:
        """Plays an episode, and returns the number of decisions trained on so far."""
        pending = _Pending(len(self.application.features))
        before, budget = done, self.config.decisions
        seen = []
        while not batch.over and done < budget:
            seen.append(batch.step())
            pending.add(batch, seen[-1])
            if ready := pending.take():
                samples = self._critic.samples(*ready)
                self._ppo.update(samples, len(samples.obs) // _MINIBATCHES, done / budget)
                batch.send(self.layers())
                done += len(samples.obs)
        if done == before:
            raise SimulatorError(
                f"A training episode finished fewer than {_STRETCH} tasks; raise ppo's `minutes`."
            )
        ended = AppOutcomes.joined(seen)
        training.record(episode + 1, ended.reward[ended.counted], ended.among(ended.counted))
        training.progress(min(1, done / budget))
        return done

    def save(self, folder: Path) -> None:
        features = self.application.features
        save_network(folder, self.network, "ppo", self.config, self.seed, features=features)

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        if description.features != self.application.features:
            raise SettingError("it was trained on an application with other targets")
        widths = (len(description.features), *self.config.hidden, len(self.application.targets))
        self.network = Stack.holding(1, widths, weights)
