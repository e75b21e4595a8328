"""The network that scores candidates, and its two updates: imitation, then PPO."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from offramp.scenario.quantities import PositiveRange
from offramp.settings import Settings
from offramp.state import Array, Ended
from offramp_agents.learning.acting import MASKED
from offramp_agents.learning.gradients import Piece
from offramp_agents.learning.heads import Choices, Network
from offramp_agents.learning.network_agent import Widths
from offramp_agents.learning.networks import Stack, one_thread
from offramp_agents.learning.ppo import Ppo, Samples
from offramp_agents.learning.training import Training

_STORED = ("actors", "optimiser", "generator")
"""In a snapshot, after the counts of rounds and episodes."""


class ScorerConfig(Settings):
    hidden: Widths = Field((48, 32), min_length=1, max_length=8)
    rounds: int = Field(ge=1, le=10**6)
    """The training budget. A round plays episodes at one load, and learns from them."""
    imitation: int = Field(6, ge=0)
    """The first rounds, which learn the heuristic's choices."""
    loads: PositiveRange
    """Rounds draw their load from this range, as a multiple of the scenario's."""
    learning_rate: float = Field(4e-3, gt=0)
    batch: int = Field(2048, ge=16)
    epochs: int = Field(1, ge=1, le=100)
    """Passes over each round's decisions."""
    clip: float = Field(0.2, gt=0)
    entropy: float = Field(0.01, ge=0)
    harm: float = Field(ge=0, le=1)
    """A decision's weight on the rewards of the tasks around it, against 1 on its own."""
    harm_s: float = Field(gt=0)
    """The time over which that weight falls by a factor of e."""


class Decisions(NamedTuple):
    """Each array runs over the decisions, and the first three then over their candidates."""

    features: Array
    allowed: Array
    advice: Array
    chosen: Array
    log_prob: Array

    @classmethod
    def joined(cls, several: Sequence[Decisions]) -> Decisions:
        return cls(*map(np.concatenate, zip(*several, strict=True)))


class Round(NamedTuple):
    decisions: Decisions
    advantage: Array
    episodes: int
    reward: Array
    """Of each task that `ended`, for the learning curve."""
    ended: Ended
    scaled: bool = False
    """Unless they are already, the advantages are divided by their standard deviation."""


class _Candidates(Choices):
    """The observation holds each candidate's features in turn, and the network scores each."""

    def log_probs(self, network: Network, obs: Tensor, mask: Tensor) -> Tensor:
        features = obs[0].T.reshape(mask.shape[2], mask.shape[1], -1)
        return _log_probs(network, features, mask[0].T).T[None]


def _log_probs(network: Network, features: Tensor, allowed: Tensor) -> Tensor:
    """From [decisions, candidates, features] to [decisions, candidates]."""
    logits = network(features.flatten(0, 1).T[None]).reshape(allowed.shape)
    return logits.masked_fill(~allowed, MASKED).log_softmax(dim=1)


def _imitation_losses(
    network: Stack, features: Tensor, allowed: Tensor, advice: Tensor
) -> Iterator[Piece]:
    """The cross-entropy from the softmax of the rule's advice."""
    wanted = advice.masked_fill(~allowed, MASKED).softmax(dim=1)
    yield lambda: -(wanted * _log_probs(network, features, allowed)).sum(dim=1).mean()


def _learn(ppo: Ppo, config: ScorerConfig, number: int, played: Round) -> None:
    """From the decisions of round `number`."""
    features, allowed, advice, chosen, log_prob = played.decisions
    done, every = number / config.rounds, np.ones(len(chosen), bool)
    if number < config.imitation:
        losses, columns = partial(_imitation_losses, ppo.actors), (features, allowed, advice)
        ppo.descend(losses, columns, every, config.batch // 8, 3 * config.learning_rate, done)
        return
    advantage = played.advantage / (1 if played.scaled else played.advantage.std() + 1e-8)
    own = features.reshape(len(chosen), -1), allowed, chosen, log_prob, advantage, every
    obs, mask, action, log_prob, advantage, acted = (one[:, None] for one in own)
    ppo.update(Samples(obs, mask, action, log_prob, advantage, acted, every), config.batch, done)


def train_scorer(
    features: int,
    config: ScorerConfig,
    training: Training,
    play: Callable[[Stack, float, int], Round],
) -> Stack:
    """`play` gets the network, a load and the first unused seed. The curve shows load 1 alone."""
    generator = torch.Generator().manual_seed(training.seed)
    network = Stack(1, (features, *config.hidden, 1), 0.1, generator, training.device)
    ppo = Ppo(
        network,
        _Candidates(),
        None,
        generator,
        learning_rate=config.learning_rate,
        clip=config.clip,
        entropy=config.entropy,
        epochs=config.epochs,
        adam_epsilon=1e-8,
    )

    def state(rounds: int, episodes: int) -> tuple[Any, ...]:
        parts = ppo.state_dict()
        return rounds, episodes, *(parts[name] for name in _STORED)

    first = episodes = 0
    if saved := training.resume():
        first, episodes, *parts = saved
        ppo.load_state_dict(dict(zip(_STORED, parts, strict=True)))
    with one_thread():
        for number in range(first, config.rounds):
            drawn = np.random.default_rng([training.seed, number]).uniform(*config.loads)
            load = drawn if number % 4 else 1
            played = play(network.on_cpu(), load, training.env_seed + episodes)
            episodes += played.episodes
            if len(played.advantage):
                _learn(ppo, config, number, played)
                if load == 1:
                    training.record(episodes, played.reward, played.ended)
            training.progress((number + 1) / config.rounds)
            training.snapshot(partial(state, number + 1, episodes))
    return network.on_cpu()
