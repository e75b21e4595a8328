"""The cache of compiled loops, as later processes meet it."""

import os
import subprocess
import sys
from importlib import import_module
from typing import NamedTuple

import numba
import numpy as np
import pytest

from offramp.compiled import compiled

STEPS = """
from numba.core import event
import offramp.runtime.doorbell

offramp.runtime.doorbell.PATIENCE_NS = 0  # Else the machine's load decides which loops run.
with event.install_recorder("numba:compile") as recorder, offramp.vector_env(vehicles=2) as env:
    env.reset(seed=0)
    for _ in range(3):
        env.step([[1, 1]])
print(len(recorder.buffer))
"""
CALLER = """
import inner
from inner import step
from offramp.compiled import compiled

@compiled
def total(x):
    return step(x) + inner.OFFSET + inner.instruction()
"""
INNER = """
from numba import types
from numba.extending import intrinsic
from offramp.compiled import compiled

OFFSET, FACTOR = {offset}, {factor}

@compiled(inline="never")
def step(x):
    return x {sign} FACTOR

@intrinsic
def instruction(typing):
    return types.int64(), lambda context, *rest: context.get_constant(types.int64, {extra})
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("offramp.compiled.user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "loops"


@pytest.fixture
def run(tmp_path, monkeypatch, cache):
    """Imports two files anew. Gives the result for 10, and whether it came from the cache."""
    source = tmp_path / "source"
    source.mkdir()
    monkeypatch.syspath_prepend(source)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(offset=1, factor=2, sign="*", extra=0):
        (source / "caller.py").write_text(CALLER)
        inner = INNER.format(offset=offset, factor=factor, sign=sign, extra=extra)
        (source / "inner.py").write_text(inner)
        try:
            total = import_module("caller").total
            return total(10), bool(total.stats.cache_hits)
        finally:
            del sys.modules["caller"], sys.modules["inner"]

    return run


def test_a_loop_is_kept_in_the_cache_and_not_beside_its_source(run, cache, tmp_path):
    assert [run(), run()] == [(21, False), (21, True)]
    assert sorted(file.name.split("-")[0] for file in cache.iterdir()) == ["step", "total"]
    assert sorted(os.listdir(tmp_path / "source")) == ["caller.py", "inner.py"]


@pytest.mark.parametrize(
    ("change", "result"),
    [({"offset": 5}, 25), ({"factor": 3}, 31), ({"sign": "+"}, 13), ({"extra": 7}, 28)],
)
def test_a_change_in_another_file_is_noticed(run, change, result):
    run()
    assert run(**change) == (result, False)


def test_a_damaged_file_is_replaced(run, cache):
    run()
    for file in cache.iterdir():
        file.write_bytes(file.read_bytes()[:-20])
    assert [run(), run()] == [(21, False), (21, True)]


def test_no_writable_cache_is_needed(run, cache):
    cache.parent.write_text("A file where the folder would be.")
    assert [run(), run()] == [(21, False), (21, False)]


def test_the_order_of_a_named_tuples_fields_counts(cache):
    def first(pair):
        return pair.a

    for fields, result in (("ab", 1), ("ba", 2)):
        pair = NamedTuple("Pair", [(name, int) for name in fields])
        assert compiled(first)(pair(1, 2)) == result


def test_division_by_zero_is_as_in_numpy_and_only_in_our_loops(cache):
    def inverse(x):
        return 1 / x

    assert compiled(inverse)(0.0) == np.inf
    with pytest.raises(ZeroDivisionError):
        numba.njit(inverse)(0.0)


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME moves the cache on Linux")
def test_processes_that_compile_at_once_share_their_work(tmp_path):
    def start(*values):
        code = (
            "from offramp.selectors import load_score as score\n"
            f"print([score(one, 6.0) for one in {values}], len(score.stats.cache_hits))"
        )
        variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        return subprocess.Popen([sys.executable, "-c", code], env=variables, stdout=subprocess.PIPE)

    both = start(1), start(2.0)
    assert [one.communicate()[0] for one in both] == [b"[3.0] 0\n", b"[2.0] 0\n"]
    assert start(1, 2.0).communicate()[0] == b"[3.0, 2.0] 2\n"


def test_a_later_process_steps_without_compiling():
    outputs = [subprocess.check_output([sys.executable, "-c", STEPS]) for _ in range(2)]
    assert outputs[1] == b"0\n"
