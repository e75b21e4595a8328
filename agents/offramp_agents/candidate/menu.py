"""A menu describes each candidate placement of a task, and a picker takes one of them.

Both run inside one compiled loop over a step's tasks. The picker follows the rule's advice, or
takes the candidate that a network scores best, or draws one by those scores for training.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from offramp import Interface, Placement, State
from offramp.compiled import compiled
from offramp.prediction import in_loop
from offramp.state import Array
from offramp_agents.learning.forward import Frozen, forward, workspace

SHORTLIST = 8
"""Training draws among the 7 best-scored candidates and declining, so that updates are cheap."""


class Draws(NamedTuple):
    """One step's decisions in training: [turns, envs], and then the shortlist where it applies."""

    noise: Array
    """Gumbel noise. The candidate with the largest sum of score and noise is taken."""
    row: Array
    """-1 where there was nothing to decide."""
    features: Array
    allowed: Array
    advice: Array
    chosen: Array
    log_prob: Array

    @classmethod
    def blank(cls, noise: Array, features: int) -> Draws:
        decisions = noise.shape[:2]
        return cls(
            noise,
            row=np.full(decisions, -1),
            features=np.zeros((*noise.shape, features), np.float32),
            allowed=np.zeros(noise.shape, bool),
            advice=np.zeros(noise.shape, np.float32),
            chosen=np.zeros(decisions, np.int64),
            log_prob=np.zeros(decisions, np.float32),
        )


class Picker(NamedTuple):
    """With no network it follows the advice, and with no `draws` it takes the best score."""

    network: Frozen
    work: Array
    draws: Draws

    @classmethod
    def scoring(cls, network: Frozen) -> Picker:
        return cls(network, workspace(network), BY_ADVICE.draws)


BY_ADVICE = Picker(
    Frozen(np.zeros((0, 0), np.float32), np.zeros(0, np.int64)),
    np.zeros(0, np.float32),
    Draws.blank(np.zeros((0, 0, SHORTLIST)), 0),
)


class Menu(Protocol):
    interface: Interface
    features: int
    readings: Mapping[int, Sequence[int]]
    """The features that a network reads, by its number of inputs. New ones take the last."""

    def place(self, state: State, picker: Picker) -> Placement: ...


class Offer(NamedTuple):
    """Room for one task's candidates. After the last comes declining it, which fails it."""

    features: Array
    """[candidates, features], free of units and mostly from 0 to 1.

    The task's come first, then the candidate's own. The last marks declining.
    """
    advice: Array
    """Logits. `deadline-greedy` takes the largest, and training starts from them."""
    scores: Array


@compiled
def blank_offer(candidates: int, features: int) -> Offer:
    size = candidates + 1
    described = np.zeros((size, features), np.float32)
    return Offer(described, np.zeros(size), np.zeros((size, 1), np.float32))


@in_loop
def needs_features(picker: Picker) -> bool:
    return len(picker.network.widths) > 0


@in_loop
def describe(offer: Offer, index: int, first: int, features: tuple[float, ...]) -> None:
    """Writes a candidate's features, from the column `first` on."""
    for column in range(len(features)):
        offer.features[index, first + column] = features[column]


@in_loop
def describe_task(offer: Offer, count: int, features: tuple[float, ...]) -> None:
    """Completes `count` candidates with their task's features, and describes declining it."""
    for column in range(offer.features.shape[1]):
        offer.features[count, column] = 0
    for index in range(count + 1):
        describe(offer, index, 0, features)
        offer.features[index, -1] = index == count


@in_loop
def _largest(values: Array, count: int) -> int:
    """Among the first `count`. A tie goes to the earliest."""
    best = 0
    for index in range(1, count):
        if values[index] > values[best]:
            best = index
    return best


@in_loop
def _draw(draws: Draws, offer: Offer, count: int, turn: int, env: int) -> int:
    """Fills in the shortlist, best first and declining last, and draws from it."""
    scores = offer.scores[:, 0]
    top = scores[_largest(scores, count + 1)]
    chosen, chosen_logit, best, odds = 0, 0.0, -np.inf, 0.0
    for place in range(SHORTLIST):
        if count <= place < SHORTLIST - 1:
            continue
        index = _largest(scores, count) if place < SHORTLIST - 1 else count
        logit, scores[index] = scores[index] - top, -np.inf
        odds += np.exp(logit)
        draws.allowed[turn, env, place] = True
        draws.advice[turn, env, place] = offer.advice[index]
        for column in range(offer.features.shape[1]):
            draws.features[turn, env, place, column] = offer.features[index, column]
        if logit + draws.noise[turn, env, place] > best:
            chosen, chosen_logit, best = index, logit, logit + draws.noise[turn, env, place]
            draws.chosen[turn, env] = place
    draws.log_prob[turn, env] = chosen_logit - np.log(odds)
    return chosen


@compiled(_nrt=False)
def pick(picker: Picker, offer: Offer, count: int, turn: int, env: int, row: int) -> int:
    """The index of one of the offer's `count` candidates, or `count` to decline the task."""
    if not needs_features(picker):
        return _largest(offer.advice, count + 1)
    forward(picker.network, 0, offer.features[: count + 1], offer.scores, picker.work)
    if not len(picker.draws.noise):
        return _largest(offer.scores[:, 0], count + 1)
    picker.draws.row[turn, env] = row
    return _draw(picker.draws, offer, count, turn, env)


@compiled
def squashed(amount: float) -> float:
    """From 0 and above to the range 0 to 1, where an amount of 1 gives a half."""
    return 1 - 1 / (1 + amount)
