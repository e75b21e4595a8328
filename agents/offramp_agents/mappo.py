"""MAPPO: actors that each see their own observation, and a critic that sees them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from offramp import VectorEnv
from offramp.envs.vector import Info
from offramp.state import Array
from offramp_agents.learning.gradients import PIECE_SAMPLES, Piece, differentiating
from offramp_agents.learning.network_agent import (
    MASKED,
    NetworkAgent,
    NetworkConfig,
    Widths,
    linear_decay,
)
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.returns import RewardScaler, RunningMoments, advantages, with_team


class MappoConfig(NetworkConfig):
    episodes: int = Field(1600, ge=1, le=10**8)
    envs: int = Field(32, ge=1, le=4096)
    learning_rate: float = Field(3e-3, gt=0)
    discount: float = Field(0.8, ge=0, lt=1)
    team: float = Field(0.3, ge=0, le=1)
    smoothing: float = Field(0.8, ge=0, le=1)
    """GAE's lambda."""
    clip: float = Field(0.2, gt=0)
    entropy: float = Field(0.01, ge=0)
    epochs: int = Field(2, ge=1, le=100)
    minibatches: int = Field(8, ge=1, le=1000)
    critic_hidden: Widths = Field((128, 128), max_length=8)
    sample: bool = False
    """Whether the trained policy draws its actions, or takes the likeliest."""


@dataclass
class Rollout:
    """An episode of each simulation: [steps, envs, rows, ...]. `obs` has the last state too."""

    obs: Array
    mask: Array
    action: Array
    log_prob: Array
    acted: Array
    live: Array
    """[steps, envs]: false once the episode has ended."""
    reward: Array
    """By the step in which it was given."""
    credit: Array
    """By the step of the decision that earned it."""


def clipped_gain(ratio: Tensor, gain: Tensor, clip: float) -> Tensor:
    """Three-tier Eq. 22 and 23."""
    return torch.minimum(ratio * gain, ratio.clamp(1 - clip, 1 + clip) * gain)


class Mappo(NetworkAgent):
    algorithm = "mappo"
    Config = MappoConfig
    config: MappoConfig
    threads: int | None = 1
    """For updates; None means the cores."""

    def _log_probs(self, obs: Tensor, mask: Tensor, among: slice | None = None) -> Tensor:
        return self.network(obs, among).masked_fill_(~mask, MASKED).log_softmax(dim=1)

    def _draw(self, obs: Array, info: Info) -> tuple[Tensor, Tensor]:
        """Draws with the episode's own random numbers, so that no batch or host changes them."""
        split = self.network.split
        log_probs = self._log_probs(split(obs), split(info["action_mask"]))
        upto = log_probs.exp().cumsum(dim=1)
        luck = split(np.minimum(info["state"].luck, 1 - 1e-6).astype(np.float32)[..., None])
        action = (upto <= luck * upto[:, -1:]).sum(dim=1, keepdim=True)
        return action[:, 0], log_probs.gather(1, action)[:, 0]

    def _choose(self, obs: Array, info: Info) -> Tensor:
        if self.config.sample:
            return self._draw(obs, info)[0]
        split = self.network.split
        return self.network(split(obs)).masked_fill_(~split(info["action_mask"]), MASKED).max(1)[1]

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
            for done in range(first, rounds):
                self.update(self._roll_out(env, obs, info), done / rounds)
                training.progress((done + 1) / rounds)
                training.snapshot(partial(self._after, done + 1))
                obs, info = env.reset()

    def _after(self, rounds: int) -> dict[str, Any]:
        return {"rounds": rounds, "learner": self.state_dict()}

    def prepare(self, obs: Array, choices: int, generator: torch.Generator) -> None:
        """Makes fresh networks for observations shaped like `obs` [envs, rows, features]."""
        config = self.config
        _, rows, features = obs.shape
        self._build(obs, choices, 0.01, generator)
        heads = 1 if config.team == 1 else rows
        widths = (rows * features, *config.critic_hidden, heads)
        self._critic = Stack(1, widths, 0.1, generator, self.device)
        self._optimiser = torch.optim.Adam(
            [*self.network.parameters(), *self._critic.parameters()], eps=1e-5, fused=True
        )
        self._returns = RunningMoments()
        self._scale = RewardScaler(config.discount)
        self._generator = generator

    def _parts(self) -> dict[str, Any]:
        return {
            "actors": self.network,
            "critic": self._critic,
            "optimiser": self._optimiser,
            "returns": self._returns,
            "scale": self._scale,
        }

    def state_dict(self) -> dict[str, Any]:
        """All that `update` changes."""
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return parts | {"generator": self._generator.get_state()}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """After `prepare`."""
        for name, part in self._parts().items():
            part.load_state_dict(saved[name])
        self._generator.set_state(saved["generator"])

    @torch.inference_mode()
    def _roll_out(self, env: VectorEnv, obs: Array, info: Info) -> Rollout:
        steps, credits, shape = [], [], obs.shape[:2]
        while not (over := info["state"].over).all():
            action, log_prob = (Stack.join(one, shape).numpy() for one in self._draw(obs, info))
            seen = (
                obs,
                info["action_mask"],
                action,
                log_prob,
                info["active"] & ~over[:, None],
                ~over,
            )
            obs, reward, _, _, info = env.step(action)
            steps.append((*seen, reward))
            credits.append(info["credit"])
        before, *rest = (np.stack(column) for column in zip(*steps, strict=True))
        envs, step, row, value = (np.concatenate(column) for column in zip(*credits, strict=True))
        credit = np.zeros_like(rest[-1])
        credit[step, envs, row] = value
        mask, action, log_prob, acted, live, reward = rest
        seen_obs = np.concatenate([before, obs[None]])
        return Rollout(seen_obs, mask, action, log_prob, acted, live, reward, credit)

    def _targets(self, rollout: Rollout, state: Tensor) -> tuple[Array, Array]:
        """Normalised advantages [steps, envs, rows] and value targets [steps, envs, heads]."""
        config = self.config
        with torch.no_grad():
            value = self._critic(state.T[None])[0].T.cpu().numpy()
        value = value.reshape(*rollout.obs.shape[:2], -1)
        value = value * self._returns.deviation + self._returns.mean
        # A decision also slows tasks that were decided before it, so the team's rewards count
        # when they are given. The vehicle's own go to the decision, which has less noise.
        reward = with_team(rollout.credit, rollout.reward, config.team)[..., : value.shape[2]]
        if config.scale_rewards:
            last = np.append(~rollout.live[1:], np.ones_like(rollout.live[:1]), axis=0)
            reward = np.stack(list(map(self._scale, reward, last)))
        gain = advantages(reward, value, rollout.live[..., None], config.discount, config.smoothing)
        target = gain + value[:-1]
        self._returns.add(target[rollout.live])
        gain = np.broadcast_to(gain, rollout.acted.shape)
        counted = gain[rollout.acted] if rollout.acted.any() else np.zeros(1)
        gain = (gain - counted.mean()) / (counted.std() + 1e-8)
        return gain, (target - self._returns.mean) / self._returns.deviation

    def update(self, rollout: Rollout, done: float) -> None:
        """One round of PPO, when the share `done` of the training lies behind."""
        config = self.config
        linear_decay(self._optimiser, config.learning_rate, done)
        tensor = partial(torch.as_tensor, device=self.network.device)
        obs = tensor(rollout.obs).flatten(0, 1)
        gain, target = self._targets(rollout, obs.flatten(1))
        scalars = np.stack([rollout.log_prob, gain, rollout.acted], axis=3, dtype=np.float32)
        mask, action, numbers, targets = (
            tensor(array).flatten(0, 1)
            for array in (
                rollout.mask,
                rollout.action[..., None],
                scalars,
                target.astype(np.float32),
            )
        )
        live = torch.from_numpy(np.flatnonzero(rollout.live))
        parameters = self._optimiser.param_groups[0]["params"]
        with differentiating(parameters, self.threads) as set_gradients:
            for _ in range(config.epochs):
                order = tensor(live[torch.randperm(len(live), generator=self._generator)])
                for batch in order.chunk(config.minibatches):
                    picked = [one.index_select(0, batch) for one in (obs, mask, action, numbers)]
                    critic_loss = partial(self._critic_loss, picked[0], targets[batch])
                    set_gradients([*self._actor_losses(picked), critic_loss])
                    self._optimiser.step()

    def _critic_loss(self, obs: Tensor, targets: Tensor) -> Tensor:
        """Three-tier Eq. 26."""
        return torch.nn.functional.mse_loss(self._critic(obs.flatten(1).T[None])[0].T, targets)

    def _actor_losses(self, columns: list[Tensor]) -> Iterator[Piece]:
        """Cuts a minibatch among the actors or, where one serves all, among the samples."""
        columns = [self.network.split(one) for one in columns]
        copies, _, samples = columns[0].shape
        size = PIECE_SAMPLES if self.network.device.type == "cpu" else copies * samples
        if copies == 1:
            for piece in zip(*(one.split(size, dim=2) for one in columns), strict=True):
                yield partial(self._actor_loss, None, piece[0].shape[2] / samples, *piece)
            return
        step = ceil(size / samples)
        for among in (slice(first, first + step) for first in range(0, copies, step)):
            yield partial(self._actor_loss, among, 1, *(one[among] for one in columns))

    def _actor_loss(self, among: slice | None, weight: float, obs: Tensor, *rest: Tensor) -> Tensor:
        """Three-tier Eq. 22, 23 and 25, summed over these actors."""
        mask, action, numbers = (one.contiguous() for one in rest)
        old_log_prob, gain, acted = numbers.unbind(dim=1)
        log_probs = self._log_probs(obs, mask, among)
        ratio = (log_probs.gather(1, action)[:, 0] - old_log_prob).exp()
        entropy = -(log_probs.exp() * log_probs).sum(dim=1)
        objective = clipped_gain(ratio, gain, self.config.clip) + self.config.entropy * entropy
        return -weight * (objective * acted).mean(dim=1).sum()
