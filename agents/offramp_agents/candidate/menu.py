"""A menu describes each candidate placement of a task to whoever picks one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from offramp import Interface, Placement, State
from offramp.state import Array


@dataclass(frozen=True)
class Offer:
    """The candidates of a task in each simulation. The last is to decline it, which fails it."""

    describe: Callable[[], Array]
    """Computes the features, which only a network needs: float32 [features, envs, k].

    They are free of units, and mostly from 0 to 1.
    """
    allowed: Array
    advice: Array
    """[envs, k]: logits. `deadline-greedy` takes the largest, and training starts from them."""
    row: Array
    """[envs]"""


Picker = Callable[[Offer], Array]
"""Gives the index of a candidate for each simulation."""


class Menu(Protocol):
    interface: Interface
    features: int

    def place(self, state: State, pick: Picker) -> Placement: ...


def best_allowed(offer: Offer, scores: Array) -> Array:
    return np.where(offer.allowed, scores, -np.inf).argmax(axis=1)


def squashed(amount: Array) -> Array:
    """From 0 and above to the range 0 to 1, where an amount of 1 gives a half."""
    return 1 - 1 / (1 + amount)
