"""Loading a trace, and one ten times as long. A ratio of 1 means that the time is linear.

Rates are rows per second of processor time. Memory is the most that the load adds to its process.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from offramp.traces import load_trace
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._large import TRACE_S, alone, write_trace
from offramp_java.owned import TemporaryFolder

_CASES = (
    ("CSV in metres", ".csv", 10_000_000),
    ("CSV in degrees, with dates", ".gps", 10_000_000),
    ("XML", ".xml", 1_000_000),
)
_BLOCKS = (20, 10)


def _load(path: Path, small: Path) -> tuple[float, float]:
    load_trace(small)  # This imports the libraries.
    process, started_s = psutil.Process(), time.process_time()
    most_bytes = before_bytes = process.memory_info().rss
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(load_trace, path)
        while wait([loading], 0.01).not_done:
            most_bytes = max(most_bytes, process.memory_info().rss)
    rows = len(loading.result().time_s)
    return rows / (time.process_time() - started_s), (most_bytes - before_bytes) / 1e6


def run() -> Iterator[Timing]:
    with TemporaryFolder("offramp-loading-") as scratch:
        for form, suffix, most in _CASES:
            timing, path, small = None, scratch / f"rows{suffix}", scratch / f"small{suffix}"
            write_trace(small, 1, _BLOCKS)
            for rows in (most // 10, most):
                write_trace(path, rows // TRACE_S, _BLOCKS)
                yield (timing := alone(f"{rows:,} rows of {form}", timing, _load, path, small))
