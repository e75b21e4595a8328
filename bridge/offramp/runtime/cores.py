"""The processor cores that this process may use."""

import os
import sys
import threading
from contextlib import suppress

import psutil


def usable_cores() -> int:
    """Those that `taskset`, a cluster's scheduler or a container's cpuset leaves to it."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def change_core() -> None:
    """Moves this thread to another of its cores. The system stays free to move it back."""
    if sys.platform != "linux":
        return
    with suppress(OSError, psutil.Error):
        allowed = os.sched_getaffinity(0)
        if others := allowed - {psutil.Process(threading.get_native_id()).cpu_num()}:
            try:
                os.sched_setaffinity(0, others)
            finally:
                os.sched_setaffinity(0, allowed)
