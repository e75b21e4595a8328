"""A menu describes each candidate placement of a task to whoever picks one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from offramp import Interface, Placement, State
from offramp.layout import Array


@dataclass(frozen=True)
class Offer:
    """The candidates of a task in each simulation. The last is to decline it, which fails it."""

    features: Array
    """float32 [features, envs, k], free of units and mostly from 0 to 1."""
    allowed: Array
    advice: Array
    """[envs, k]: the logits of the heuristic that training starts from."""
    row: Array
    """[envs]"""


Picker = Callable[[Offer], Array]
"""Gives the index of a candidate for each simulation."""


class Menu(Protocol):
    interface: Interface
    features: int

    def place(self, state: State, pick: Picker) -> Placement: ...


def squashed(amount: Array) -> Array:
    """From 0 and above to the range 0 to 1, where an amount of 1 gives a half."""
    return 1 - 1 / (1 + amount)
