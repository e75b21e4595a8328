"""How many processor cores this process may use."""

import os
import sys


def usable_cores() -> int:
    """Those that `taskset`, a cluster's scheduler or a container's cpuset leaves to it."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
