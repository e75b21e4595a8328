"""The forward pass of a `Stack` as a compiled loop, which is all that acting needs.

    network = stack.frozen()
    work = workspace(network)
    forward(network, copy, inputs, outputs, work)  # From Python, or from another compiled loop.

An input gives the same outputs whichever others are evaluated with it.
"""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from offramp.compiled import compiled
from offramp.state import Array
from offramp_agents.learning.lanes import LANES, load, multiply_add, store

_TOGETHER = 4
"""Inputs that share each load of a weight."""


class Frozen(NamedTuple):
    """A copy of a `Stack`'s weights, in the order in which `forward` reads them."""

    parameters: Array
    """[copies, n]. For each layer and each LANES of its outputs: the biases, then each input's."""
    widths: Array
    """The inputs, then each layer's outputs."""


def freeze(layers: Sequence[tuple[Array, Array]]) -> Frozen:
    """From each layer's weight [copies, outputs, inputs] and bias [copies, outputs, 1]."""
    parts = []
    for weight, bias in layers:
        copies, outputs, inputs = weight.shape
        padded = np.zeros((copies, LANES * ceil(outputs / LANES), 1 + inputs), np.float32)
        padded[:, :outputs, :1], padded[:, :outputs, 1:] = bias, weight
        blocks = padded.reshape(copies, -1, LANES, 1 + inputs)
        parts.append(blocks.swapaxes(2, 3).reshape(copies, -1))
    parameters = _aligned(copies * sum(part.shape[1] for part in parts)).reshape(copies, -1)
    np.concatenate(parts, axis=1, out=parameters)
    widths = [layers[0][0].shape[2], *(weight.shape[1] for weight, _ in layers)]
    return Frozen(parameters, np.array(widths, np.int64))


def _aligned(size: int) -> Array:
    """Zeros that start on a cache line, so that no load spans two."""
    room = np.zeros(size + LANES, np.float32)
    return room[-room.ctypes.data // room.itemsize % LANES :][:size]


@compiled
def workspace(network: Frozen) -> Array:
    """Room for `forward`'s hidden values. It serves any number of inputs, one call at a time."""
    return np.zeros(2 * _TOGETHER * LANES * ceil(network.widths.max() / LANES), np.float32)


@compiled
def forward(network: Frozen, copy: int, inputs: Array, outputs: Array, work: Array) -> None:
    """Writes `outputs` [n, outputs] of one copy for `inputs` [n, inputs]. Either may be a view."""
    parameters, widths = network.parameters[copy], network.widths
    if inputs.shape[1] != widths[0] or outputs.shape[1] != widths[-1]:
        raise ValueError("The network has other inputs or outputs than those given.")
    stride = len(work) // (2 * _TOGETHER)
    for first in range(0, len(inputs), _TOGETHER):
        rows = min(_TOGETHER, len(inputs) - first)
        source, target, at = 0, _TOGETHER * stride, 0
        for row in range(rows):
            for column in range(widths[0]):
                work[np.uintp(row * stride + column)] = 2 * inputs[first + row, column] - 1
        for layer in range(1, len(widths)):
            floor = np.float32(0 if layer < len(widths) - 1 else -np.inf)
            width = widths[layer - 1]
            for output in range(0, widths[layer], LANES):
                a = b = c = d = load(parameters, at)
                if rows == 1:
                    for column in range(width):
                        weights = load(parameters, at + (1 + column) * LANES)
                        a = multiply_add(a, weights, work, source + column)
                else:
                    for column in range(width):
                        weights = load(parameters, at + (1 + column) * LANES)
                        a = multiply_add(a, weights, work, source + column)
                        b = multiply_add(b, weights, work, source + column + stride)
                        c = multiply_add(c, weights, work, source + column + 2 * stride)
                        d = multiply_add(d, weights, work, source + column + 3 * stride)
                    store(work, target + output + stride, b, floor)
                    store(work, target + output + 2 * stride, c, floor)
                    store(work, target + output + 3 * stride, d, floor)
                store(work, target + output, a, floor)
                at += (1 + width) * LANES
            source, target = target, source
        for row in range(rows):
            for column in range(widths[-1]):
                outputs[first + row, column] = work[np.uintp(source + row * stride + column)]
