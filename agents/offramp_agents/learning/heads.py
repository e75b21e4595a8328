"""Heads, which read a network's outputs as a probability distribution over actions."""

from collections.abc import Callable
from typing import Protocol

from torch import Tensor

from offramp.state import Array
from offramp_agents.learning import acting

Network = Callable[[Tensor], Tensor]
"""[copies, inputs, batch] to [copies, outputs, batch], as a `Stack` computes."""


class Head(Protocol):
    """What PPO needs of a head."""

    def evaluate(
        self, network: Network, obs: Tensor, mask: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The actions' log-probability and the entropy [copies, batch], from [copies, n, batch]."""


def masked_log_softmax(logits: Tensor, mask: Tensor) -> Tensor:
    """Over [copies, choices, batch]. It overwrites the logits that `mask` closes."""
    return logits.masked_fill_(~mask, acting.MASKED).log_softmax(dim=1)


def entropy_of(log_probs: Tensor) -> Tensor:
    return -(log_probs.exp() * log_probs).sum(dim=1)


class Choices:
    """One of several choices, by a softmax over an output for each. `mask` marks those allowed.

    Actions are whole numbers [envs, rows], and a draw takes a uniform random number for each.
    """

    best = staticmethod(acting.best)
    draw = staticmethod(acting.draw)

    def outputs(self, mask: Array) -> int:
        """How many the network needs."""
        return mask.shape[2]

    def for_env(self, action: Array) -> Array:
        return action

    def log_probs(self, network: Network, obs: Tensor, mask: Tensor) -> Tensor:
        """[copies, choices, batch]"""
        return masked_log_softmax(network(obs), mask)

    def evaluate(
        self, network: Network, obs: Tensor, mask: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        log_probs = self.log_probs(network, obs, mask)
        return log_probs.gather(1, action)[:, 0], entropy_of(log_probs)
