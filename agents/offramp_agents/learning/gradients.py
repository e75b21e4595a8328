"""Gradient steps: a loss in pieces that each stay in a core's cache, and a falling rate."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch
from torch import Tensor

from offramp.runtime.cores import usable_cores

Piece = Callable[[], Tensor]
PIECE_SAMPLES = 3200
_MOST_THREADS = 4


@contextmanager
def differentiating(
    parameters: Sequence[Tensor], threads: int | None
) -> Iterator[Callable[[Sequence[Piece]], None]]:
    """Gives a function that sets each `grad`. It adds in order, so threads change no result."""

    def gradients(piece: Piece) -> Sequence[Tensor | None]:
        return torch.autograd.grad(piece(), parameters, allow_unused=True)

    def set_gradients(pieces: Sequence[Piece]) -> None:
        found = pool.map(gradients, pieces) if workers > 1 else map(gradients, pieces)
        for parameter, parts in zip(parameters, zip(*found, strict=True), strict=True):
            first, *rest = (part for part in parts if part is not None)
            parameter.grad = sum(rest, first).contiguous()

    on_cpu = parameters[0].device.type == "cpu"
    workers = min(threads or usable_cores(), _MOST_THREADS) if on_cpu else 1
    with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        yield set_gradients


def linear_decay(optimiser: torch.optim.Optimizer, start: float, done: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = start * (1 - done)
