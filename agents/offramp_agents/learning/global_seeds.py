"""Seeds the generators that a user's agent draws from when it names none."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np


@contextmanager
def globally_seeded(seed: int) -> Iterator[None]:
    """Those of Python, NumPy and, if it is loaded, torch. Afterwards they are as they were.

    torch also gets one thread. More would change its sums, and crowd out the other cells.
    """
    with ExitStack() as restoring:
        restoring.callback(random.setstate, random.getstate())
        restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            restoring.callback(torch.set_rng_state, torch.get_rng_state())
            restoring.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
            torch.default_generator.manual_seed(seed)
        yield
