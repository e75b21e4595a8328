"""The PPO update, and a critic that estimates its advantages. Neither knows what is simulated.

The equations are the three-tier paper's.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from offramp.state import Array
from offramp_agents.learning.gradients import PIECE_SAMPLES, Piece, differentiating, linear_decay
from offramp_agents.learning.heads import Head
from offramp_agents.learning.networks import Stack
from offramp_agents.returns import RunningMoments, advantages, with_team


@dataclass
class Trajectories:
    """What actors saw and did: [steps, envs, rows, ...]. `obs` has the last state too."""

    obs: Array
    mask: Array
    action: Array
    log_prob: Array
    acted: Array
    """False where a row had nothing to decide."""
    live: Array
    """[steps, envs]: false once the episode has ended."""


class Samples(NamedTuple):
    """What an update learns from: [samples, rows, ...]."""

    obs: Array
    mask: Array
    action: Array
    log_prob: Array
    advantage: Array
    acted: Array
    live: Array
    """[samples]: false for those to leave out."""
    value_target: Array | None = None
    """[samples, values], if there is a critic."""


View = Literal["joint", "pooled", "local"]
"""A critic sees all rows' observations end to end, a row's own and their mean, or only its own."""


class Critic:
    """Gives a normalised value for each row or, if its view is `joint`, perhaps one for all."""

    def __init__(
        self, network: Stack, discount: float, gae_lambda: float, view: View = "joint"
    ) -> None:
        self.network, self._discount, self._gae_lambda = network, discount, gae_lambda
        self._view = view
        self.returns = RunningMoments()

    def _values(self, obs: Tensor) -> Tensor:
        """[samples, rows, features] to [samples, values]. Its input is the state of Eq. 16."""
        if self._view == "joint":
            return self.network(obs.flatten(1).T[None])[0].T
        if self._view == "pooled":
            obs = torch.cat([obs, obs.mean(dim=1, keepdim=True).expand_as(obs)], dim=2)
        return self.network(self.network.split(obs)).reshape(obs.shape[:2])

    def samples(self, played: Trajectories, reward: Array, team: float = 0) -> Samples:
        """The steps with normalised advantages, for rewards [steps, envs, values].

        A row's advantage also has those of the other rows that acted, with the weight `team`.
        """
        with torch.no_grad():
            obs = torch.as_tensor(played.obs, device=self.network.device).flatten(0, 1)
            value = self._values(obs).cpu().numpy().reshape(*played.obs.shape[:2], -1)
        value = value * self.returns.deviation + self.returns.mean
        live = played.live[..., None]
        advantage = advantages(reward, value, live, self._discount, self._gae_lambda)
        target = advantage + value[:-1]
        self.returns.add(target[played.live])
        target = (target - self.returns.mean) / self.returns.deviation
        advantage = np.broadcast_to(advantage, played.acted.shape)
        if team:
            advantage = with_team(advantage, advantage * played.acted, team)
        counted = advantage[played.acted] if played.acted.any() else np.zeros(1)
        advantage = (advantage - counted.mean()) / (counted.std() + 1e-8)
        taken = played.obs[:-1], played.mask, played.action, played.log_prob
        columns = (*taken, advantage, played.acted, played.live, target.astype(np.float32))
        return Samples(*(one.reshape(-1, *one.shape[2:]) for one in columns))

    def loss(self, obs: Tensor, target: Tensor) -> Tensor:
        """Eq. 26."""
        return torch.nn.functional.mse_loss(self._values(obs), target)


@dataclass
class Ppo:
    """Trains actors, one for each row or one for all, and their critic if they have one."""

    actors: Stack
    head: Head
    critic: Critic | None
    generator: torch.Generator
    """Shuffles the samples."""
    learning_rate: float
    clip: float
    entropy: float
    """The weight of the entropy bonus."""
    epochs: int = 1
    adam_epsilon: float = 1e-5
    threads: int | None = 1
    """None means the cores. They change no result."""

    def __post_init__(self) -> None:
        networks = [self.actors, self.critic.network] if self.critic else [self.actors]
        self._parameters = [one for network in networks for one in network.parameters()]
        self._optimiser = torch.optim.Adam(self._parameters, eps=self.adam_epsilon, fused=True)

    def update(self, samples: Samples, batch: int, done: float) -> None:
        """Learns in minibatches of `batch` samples. `done` is the share of the training so far."""
        action = samples.action.reshape(*samples.acted.shape, -1)
        scalars = [samples.log_prob, samples.advantage, samples.acted]
        columns = [samples.obs, samples.mask, action, np.stack(scalars, axis=2, dtype=np.float32)]
        if samples.value_target is not None:
            columns.append(samples.value_target)
        self.descend(self._losses, columns, samples.live, batch, self.learning_rate, done)

    def descend(
        self,
        losses: Callable[..., Iterator[Piece]],
        columns: Sequence[Array],
        live: Array,
        batch: int,
        learning_rate: float,
        done: float,
    ) -> None:
        """Takes an Adam step on the sum of `losses(*columns)` for each shuffled minibatch."""
        linear_decay(self._optimiser, learning_rate, done)
        tensors = [torch.as_tensor(one, device=self.actors.device) for one in columns]
        usable = torch.from_numpy(np.flatnonzero(live))
        with differentiating(self._parameters, self.threads) as set_gradients:
            for _ in range(self.epochs):
                order = usable[torch.randperm(len(usable), generator=self.generator)]
                for picked in order.to(self.actors.device).split(batch):
                    set_gradients(list(losses(*(one.index_select(0, picked) for one in tensors))))
                    self._optimiser.step()

    def _losses(
        self, obs: Tensor, mask: Tensor, action: Tensor, scalars: Tensor, *target: Tensor
    ) -> Iterator[Piece]:
        """Cuts a minibatch's loss among the actors or, where one serves all, among the samples."""
        columns = [self.actors.split(one) for one in (obs, mask, action, scalars)]
        copies, _, samples = columns[0].shape
        size = PIECE_SAMPLES if self.actors.device.type == "cpu" else copies * samples
        if copies == 1:
            for piece in zip(*(one.split(size, dim=2) for one in columns), strict=True):
                yield partial(self._actor_loss, None, piece[0].shape[2] / samples, *piece)
        else:
            step = ceil(size / samples)
            for among in (slice(first, first + step) for first in range(0, copies, step)):
                yield partial(self._actor_loss, among, 1, *(one[among] for one in columns))
        if self.critic:
            yield partial(self.critic.loss, obs, *target)

    def _actor_loss(self, among: slice | None, weight: float, obs: Tensor, *rest: Tensor) -> Tensor:
        """The clipped objective and the entropy bonus of Eq. 22, 23 and 25, over these actors."""
        mask, action, scalars = (one.contiguous() for one in rest)
        old_log_prob, advantage, acted = scalars.unbind(dim=1)
        actors = partial(self.actors, copies=among)
        log_prob, entropy = self.head.evaluate(actors, obs, mask, action)
        ratio = (log_prob - old_log_prob).exp()
        clipped = ratio.clamp(1 - self.clip, 1 + self.clip)
        objective = torch.minimum(ratio * advantage, clipped * advantage) + self.entropy * entropy
        return -weight * (objective * acted).mean(dim=1).sum()

    def _parts(self) -> dict[str, Any]:
        parts: dict[str, Any] = {"actors": self.actors, "optimiser": self._optimiser}
        if self.critic:
            parts |= {"critic": self.critic.network, "returns": self.critic.returns}
        return parts

    def state_dict(self) -> dict[str, Any]:
        """All that updates change."""
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return parts | {"generator": self.generator.get_state()}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(saved[name])
        self.generator.set_state(saved["generator"])
