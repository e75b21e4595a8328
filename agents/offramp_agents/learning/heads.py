"""Heads, which read a network's outputs as a probability distribution over actions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from offramp.state import Array
from offramp_agents.learning import acting
from offramp_agents.learning.forward import Frozen

Network = Callable[[Tensor], Tensor]
"""[copies, inputs, batch] to [copies, outputs, batch], as a `Stack` computes."""
_MARGIN = 1e-6
"""Keeps a drawn fraction from 0 and 1, where its density may be 0."""


class Head(Protocol):
    """What PPO needs of a head."""

    def evaluate(
        self, network: Network, obs: Tensor, mask: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The actions' log-probability and the entropy [copies, batch], from [copies, n, batch]."""


class Choices:
    """One of several choices, by a softmax over an output for each. `mask` marks those allowed.

    Actions are whole numbers [envs, rows], and a draw takes a uniform random number for each.
    """

    best = staticmethod(acting.best)
    draw = staticmethod(acting.draw)

    def log_probs(self, network: Network, obs: Tensor, mask: Tensor) -> Tensor:
        """[copies, choices, batch]"""
        return network(obs).masked_fill_(~mask, acting.MASKED).log_softmax(dim=1)

    def evaluate(
        self, network: Network, obs: Tensor, mask: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        log_probs = self.log_probs(network, obs, mask)
        return log_probs.gather(1, action)[:, 0], -(log_probs.exp() * log_probs).sum(dim=1)


@dataclass(frozen=True)
class Fractions:
    """Numbers between 0 and 1, each from a Beta distribution. `mask` marks those that have effect.

    Actions are [envs, rows, count], and a draw takes a uniform random number for each. The outputs
    give every alpha and then every beta, as 1 + softplus, so that each density has one peak.
    """

    count: int

    @property
    def outputs(self) -> int:
        return 2 * self.count

    def _shapes(self, network: Frozen, obs: Array) -> tuple[Array, Array]:
        shapes = 1 + np.logaddexp(0, acting.outputs_for(network, obs), dtype=np.float64)
        return shapes[..., : self.count], shapes[..., self.count :]

    def best(self, network: Frozen, obs: Array, mask: Array) -> Array:
        """The means."""
        alpha, beta = self._shapes(network, obs)
        return (alpha / (alpha + beta)).astype(np.float32)

    def draw(self, network: Frozen, obs: Array, mask: Array, uniform: Array) -> tuple[Array, Array]:
        """The fractions, and their joint log-density [envs, rows]."""
        from scipy.special import betaincinv, betaln  # Slow to load, and choices need none of it.

        alpha, beta = self._shapes(network, obs)
        action = betaincinv(alpha, beta, uniform).clip(_MARGIN, 1 - _MARGIN).astype(np.float32)
        each = (alpha - 1) * np.log(action) + (beta - 1) * np.log1p(-action) - betaln(alpha, beta)
        return action, (each * mask).sum(axis=2).astype(np.float32)

    def evaluate(
        self, network: Network, obs: Tensor, mask: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        alpha, beta = (1 + torch.nn.functional.softplus(network(obs))).split(self.count, dim=1)
        each = torch.distributions.Beta(alpha, beta, validate_args=False)
        return (each.log_prob(action) * mask).sum(dim=1), (each.entropy() * mask).sum(dim=1)
