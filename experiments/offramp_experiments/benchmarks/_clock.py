"""Measures a rate once the JVM has compiled what the loop needs."""

import time
from collections import deque
from collections.abc import Callable

import psutil

from offramp.runtime.doorbell import Doorbell
from offramp.runtime.jvm import Jvm

_LONGEST_WARM_UP_S = 90
_LATEST_EPISODES = 200
_COMPILING = 0.05
"""The share of its time that the JVM still spends on compiling, when it counts as warm."""


def rate(step: Callable[[], int], seconds: float) -> float:
    """`step` returns how many things it did."""
    started, done = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        done += step()
    return done / elapsed


def when_warm(measure: Callable[[], float], jvm: Jvm, spells: int, longest_s: float) -> float:
    """Measures until the JVM has hardly compiled for that many `spells` in a row."""
    compiler = jvm.gateway.jvm.java.lang.management.ManagementFactory.getCompilationMXBean()
    bean = jvm.gateway.jvm.java.lang.Class.forName("java.lang.management.CompilationMXBean")
    read = bean.getMethod("getTotalCompilationTime", None)
    quiet, give_up = 0, time.perf_counter() + longest_s
    while quiet < spells and (began_s := time.perf_counter()) < give_up:
        before_ms = read.invoke(compiler, None)
        figure = measure()
        spent_s = (read.invoke(compiler, None) - before_ms) / 1000
        quiet = quiet + 1 if spent_s < (time.perf_counter() - began_s) * _COMPILING else 0
    return figure


def warm_rate(step: Callable[[], int], jvm: Jvm, seconds: float = 2) -> float:
    # A compilation is counted only when it ends, so one quiet spell proves nothing.
    return when_warm(lambda: rate(step, seconds), jvm, 2, _LONGEST_WARM_UP_S)


class Watching:
    """How often the JVM watched for the next step, which decides the rate of small steps."""

    def __init__(self, doorbell: Doorbell) -> None:
        self._doorbell = doorbell
        self._latest: deque[bool] = deque(maxlen=_LATEST_EPISODES)

    def look(self) -> None:
        """Once in each episode."""
        self._latest.append(self._doorbell.watched)

    def __str__(self) -> str:
        return f"the JVM watched {sum(self._latest) / max(len(self._latest), 1):.0%}"


def memory_mb(jvm: Jvm) -> float:
    """Of this process and the JVM together."""
    return sum(psutil.Process(pid).memory_info().rss for pid in (None, jvm.process.pid)) / 1e6


def processor_s(java: psutil.Process) -> float:
    """So far, of this process and the JVM together."""
    return time.process_time() + sum(java.cpu_times()[:2])
