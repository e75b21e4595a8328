"""The network that scores candidates, and its two updates: imitation, then PPO."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import Field

from offramp.scenario.quantities import PositiveRange
from offramp.settings import Settings
from offramp.state import Array, Ended
from offramp_agents.learning.network_agent import MASKED, Widths, linear_decay
from offramp_agents.learning.networks import Stack, one_thread
from offramp_agents.learning.training import Training
from offramp_agents.mappo import clipped_gain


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
    def joined(cls, several: Sequence["Decisions"]) -> "Decisions":
        return cls(*map(np.concatenate, zip(*several, strict=True)))


class Round(NamedTuple):
    decisions: Decisions
    advantage: Array
    episodes: int
    reward: Array
    """Of each task that `ended`, for the learning curve."""
    ended: Ended


def scores(network: Stack, features: Array) -> Array:
    """From [features, ...] to [...]."""
    with torch.inference_mode():
        flat = torch.from_numpy(features).reshape(1, len(features), -1)
        return network(flat).reshape(features.shape[1:]).numpy()


class _Trainer:
    def __init__(self, features: int, config: ScorerConfig, seed: int, device: str) -> None:
        self.config = config
        self._generator = torch.Generator().manual_seed(seed)
        self.network = Stack(1, (features, *config.hidden, 1), 0.1, self._generator, device)
        self._optimiser = torch.optim.Adam(self.network.parameters(), fused=True)

    def state(self, rounds: int, episodes: int) -> tuple[Any, ...]:
        parts = self.network.state_dict(), self._optimiser.state_dict(), self._generator.get_state()
        return rounds, episodes, *parts

    def resume(self, rounds: int, episodes: int, *parts: Any) -> tuple[int, int]:
        self.network.load_state_dict(parts[0])
        self._optimiser.load_state_dict(parts[1])
        self._generator.set_state(parts[2])
        return rounds, episodes

    def learn(self, number: int, decisions: Decisions, advantage: Array) -> None:
        """One pass over the decisions of round `number`."""
        config = self.config
        imitating = number < config.imitation
        rate = config.learning_rate * (3 if imitating else 1)
        linear_decay(self._optimiser, rate, number / config.rounds)
        advantage = (advantage / (advantage.std() + 1e-8)).astype(np.float32)
        device = self.network.device
        columns = [torch.as_tensor(column, device=device) for column in (*decisions, advantage)]
        order = torch.randperm(len(advantage), generator=self._generator).to(device)
        for batch in order.split(config.batch // 8 if imitating else config.batch):
            features, allowed, advice, chosen, old_log_prob, gain = (
                column.index_select(0, batch) for column in columns
            )
            logits = self.network(features.flatten(0, 1).T[None]).reshape(allowed.shape)
            log_probs = logits.masked_fill(~allowed, MASKED).log_softmax(dim=1)
            if imitating:
                wanted = advice.masked_fill(~allowed, MASKED).softmax(dim=1)
                objective = (wanted * log_probs).sum(dim=1)
            else:
                ratio = (log_probs.gather(1, chosen[:, None])[:, 0] - old_log_prob).exp()
                objective = clipped_gain(ratio, gain, config.clip)
                objective -= config.entropy * (log_probs.exp() * log_probs).sum(dim=1)
            self._optimiser.zero_grad()
            (-objective.mean()).backward()
            self._optimiser.step()


def train_scorer(
    features: int,
    config: ScorerConfig,
    training: Training,
    play: Callable[[Stack, float, int], Round],
) -> Stack:
    """`play` gets the network, a load and the first unused seed. The curve shows load 1 alone."""
    trainer = _Trainer(features, config, training.seed, training.device)
    first, episodes = trainer.resume(*saved) if (saved := training.resume()) else (0, 0)
    with one_thread():
        for number in range(first, config.rounds):
            drawn = np.random.default_rng([training.seed, number]).uniform(*config.loads)
            load = drawn if number % 4 else 1
            played = play(trainer.network.on_cpu(), load, training.env_seed + episodes)
            episodes += played.episodes
            if len(played.advantage):
                trainer.learn(number, played.decisions, played.advantage)
                if load == 1:
                    training.record(episodes, played.reward, played.ended)
            training.progress((number + 1) / config.rounds)
            training.snapshot(partial(trainer.state, number + 1, episodes))
    return trainer.network.on_cpu()
