"""MAPPO: actors that each see their own observation, and a critic that sees them all."""

from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import torch
from pydantic import Field

from offramp import VectorEnv
from offramp.envs.vector import Info
from offramp.state import Array
from offramp_agents.learning.heads import Choices
from offramp_agents.learning.network_agent import NetworkAgent, NetworkConfig, Widths
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.ppo import Critic, Ppo, Trajectories
from offramp_agents.learning.training import Training
from offramp_agents.returns import RewardScaler, with_team


class MappoConfig(NetworkConfig):
    episodes: int = Field(1600, ge=1, le=10**8)
    envs: int = Field(32, ge=1, le=4096)
    learning_rate: float = Field(3e-3, gt=0)
    discount: float = Field(0.8, ge=0, lt=1)
    team: float = Field(0.3, ge=0, le=1)
    gae_lambda: float = Field(0.8, ge=0, le=1)
    clip: float = Field(0.2, gt=0)
    entropy: float = Field(0.01, ge=0)
    """The weight of the entropy bonus."""
    epochs: int = Field(2, ge=1, le=100)
    minibatches: int = Field(8, ge=1, le=1000)
    critic_hidden: Widths = Field((128, 128), max_length=8)
    sample: bool = False
    """Whether the trained policy draws its actions, or takes the likeliest."""


@dataclass
class Rollout(Trajectories):
    """An episode of each simulation, with its rewards [steps, envs, rows] in two orders."""

    reward: Array
    """By the step in which it was given."""
    credit: Array
    """By the step of the decision that earned it."""


class Mappo(NetworkAgent):
    algorithm = "mappo"
    Config = MappoConfig
    config: MappoConfig
    head = Choices()
    threads: int | None = 1
    """For updates; None means the cores."""

    def act(self, obs: Array, info: Info) -> Array:
        if self.config.sample:
            return self._draw(obs, info)[0]
        return self.head.best(self.network.frozen(), obs, info["action_mask"])

    def _draw(self, obs: Array, info: Info) -> tuple[Array, Array]:
        """Draws with the episode's own random numbers, so that no batch or host changes them."""
        return self.head.draw(self.network.frozen(), obs, info["action_mask"], info["state"].luck)

    def _train(self, training: Training, generator: torch.Generator) -> None:
        config, self.threads = self.config, training.threads
        rounds = ceil(config.episodes / config.envs)
        with training.open(self.interface, config.envs, autoreset=False) as env:
            obs, info = env.reset(seed=training.env_seed)
            self.prepare(obs, info["action_mask"].shape[2], generator)
            first = 0
            if saved := training.resume():
                first = saved["rounds"]
                self.load_state_dict(saved["learner"])
                obs, info = env.restart(first)
            for number in range(first, rounds):
                self.update(self._roll_out(env, obs, info), number / rounds)
                training.progress((number + 1) / rounds)
                training.snapshot(partial(self._snapshot, number + 1))
                obs, info = env.reset()

    def prepare(self, obs: Array, choices: int, generator: torch.Generator) -> None:
        """Makes fresh networks for observations shaped like `obs` [envs, rows, features]."""
        config = self.config
        _, rows, features = obs.shape
        self.network = self._policy_network(obs, choices, 0.01, generator)
        self._values = 1 if config.team == 1 else rows
        widths = (rows * features, *config.critic_hidden, self._values)
        critic = Stack(1, widths, 0.1, generator, self.device)
        self._critic = Critic(critic, config.discount, config.gae_lambda)
        self._ppo = Ppo(
            self.network,
            self.head,
            self._critic,
            generator,
            learning_rate=config.learning_rate,
            clip=config.clip,
            entropy=config.entropy,
            epochs=config.epochs,
            threads=self.threads,
        )
        self._scale = RewardScaler(config.discount)

    def _roll_out(self, env: VectorEnv, obs: Array, info: Info) -> Rollout:
        """Plays each simulation's episode to its end."""
        seen, steps, credits = [obs], [], []
        while (live := ~info["state"].over).any():
            action, log_prob = self._draw(obs, info)
            mask, acted = info["action_mask"], info["active"] & live[:, None]
            obs, reward, _, _, info = env.step(action)
            seen.append(obs)
            steps.append((mask, action, log_prob, acted, live, reward))
            credits.append(info["credit"])
        mask, action, log_prob, acted, live, reward = map(np.stack, zip(*steps, strict=True))
        envs, step, row, value = map(np.concatenate, zip(*credits, strict=True))
        credit = np.zeros_like(reward)
        credit[step, envs, row] = value
        return Rollout(np.stack(seen), mask, action, log_prob, acted, live, reward, credit)

    def update(self, rollout: Rollout, done: float) -> None:
        """One round of PPO, when the share `done` of the training lies behind."""
        config = self.config
        # A decision also slows tasks that were decided before it, so the team's rewards count
        # when they are given. The vehicle's own go to the decision, which has less noise.
        reward = with_team(rollout.credit, rollout.reward, config.team)[..., : self._values]
        if config.scale_rewards:
            last = np.append(~rollout.live[1:], np.ones_like(rollout.live[:1]), axis=0)
            reward = np.stack(list(map(self._scale, reward, last)))
        batch = ceil(rollout.live.sum() / config.minibatches)
        self._ppo.update(self._critic.samples(rollout, reward), batch, done)

    def _snapshot(self, rounds: int) -> dict[str, Any]:
        return {"rounds": rounds, "learner": self.state_dict()}

    def state_dict(self) -> dict[str, Any]:
        """All that `update` changes."""
        return self._ppo.state_dict() | {"scale": self._scale.state_dict()}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """After `prepare`."""
        self._ppo.load_state_dict(saved)
        self._scale.load_state_dict(saved["scale"])
