"""How long new processes take, with a warm cache. Each is the median of several turns."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median

from offramp.runtime.hosts import find_host
from offramp_experiments.benchmarks import Timing
from offramp_java.owned import TemporaryFolder

_OFFRAMP = [sys.executable, "-m", "offramp_experiments"]
_LIBRARIES = "import gymnasium, matplotlib.figure, numba, pandas, scipy.special"
_FIRST_STEP = """
import offramp
with offramp.vector_env("three-tier") as env:
    env.step(env.reset(seed=0)[1]["active"].astype(int))
"""


def _seconds(command: list[str], turns: int = 7) -> float:
    times, cached = [], os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with TemporaryFolder() as scratch:
        for _ in range(turns):
            started = time.perf_counter()
            subprocess.run(command, capture_output=True, check=True, cwd=scratch, env=cached)
            times.append(time.perf_counter() - started)
    return median(times)


def run() -> Iterator[Timing]:
    numpy_s = _seconds([sys.executable, "-c", "import numpy"])
    yield (numpy := Timing("import numpy", seconds=numpy_s))
    yield Timing("offramp --help", None, numpy, seconds=_seconds([*_OFFRAMP, "--help"]))
    java_s = _seconds([find_host("builtin").jdk.tool("java"), "-version"])
    yield (both := Timing("an empty JVM and import numpy", seconds=numpy_s + java_s))
    first_s = _seconds([sys.executable, "-c", _FIRST_STEP])
    yield Timing("first step", None, both, seconds=first_s)
    yield Timing("first step, less an empty JVM's start", seconds=first_s - java_s)
    libraries_s = _seconds([sys.executable, "-c", _LIBRARIES], turns=3)
    yield (libraries := Timing("importing the libraries of a study", seconds=libraries_s))
    for episodes, turns in ((2, 3), (1000, 1)):
        compare = ["compare", "three-tier", "edge", "randomss", "--host=builtin"]
        seconds = _seconds([*_OFFRAMP, *compare, f"--episodes={episodes}"], turns)
        yield Timing(
            f"offramp compare, 2 agents x {episodes} episodes", None, libraries, seconds=seconds
        )
