"""The agents for which the JVM decides by itself, with no call to Python for each task."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from offramp.state import Array

Layers = Sequence[tuple[Array, Array]]
"""A ReLU network, as weights [outputs, inputs] and biases [outputs], with a score per target."""


@dataclass(frozen=True)
class OwnPolicy:
    """The application decides, as it would without offramp."""

    policy: str


class Decider(TypedDict, total=False):
    """Keywords of `AppBatch`."""

    policy: str
    network: Layers
    drawn: bool


def decider_of(agent: object) -> Decider:
    """Empty unless the agent is an `OwnPolicy`, or a network with `layers()`."""
    if isinstance(agent, OwnPolicy):
        return Decider(policy=agent.policy)
    if hasattr(agent, "layers"):
        return Decider(network=agent.layers(), drawn=getattr(agent, "drawn", False))
    return Decider()
