"""Tells weights that a sound training can give from diverged or blanked ones."""

from collections.abc import Mapping
from math import prod

import numpy as np
import torch
from torch import Tensor

from offramp_agents.protocol import AgentError

_BLANK_VALUES = 512
"""Half of a disk block of 4 KiB."""
_BLANK_SHARE = 0.25


def _matrices(weights: Mapping[str, Tensor]) -> list[Tensor]:
    """In the order of the file, and without the biases."""
    names = sorted(name for name in weights if name.startswith("weight"))
    return [weights[name] for name in names if weights[name].numel()]


def divergence(weights: Mapping[str, Tensor]) -> str:
    """Why a network with these weights computes no numbers. Empty if it does."""
    if not all(one.isfinite().all() for one in weights.values()):
        return "its weights are not all finite"
    if prod(float(one.abs().max()) for one in _matrices(weights)) > torch.finfo(torch.float32).max:
        return "its weights are so large that its outputs overflow"
    return ""


def require_not_diverged(weights: Mapping[str, Tensor]) -> None:
    if reason := divergence(weights):
        raise AgentError(f"The training diverged: {reason}. Try a lower learning_rate.")


def has_blank_stretch(weights: Mapping[str, Tensor]) -> bool:
    """Whether many weights in a row are exactly 0, as a lost block of the file leaves them.

    Matrices start at random values, so training gives no such row. Biases start at 0 and may stay
    there, so they tell nothing.
    """
    values = torch.cat([torch.empty(0), *(one.flatten() for one in _matrices(weights))])
    others = np.flatnonzero((values != 0).numpy())
    longest = np.diff(others, prepend=-1, append=len(values)).max() - 1
    return bool(longest > min(_BLANK_VALUES, _BLANK_SHARE * len(values)))
