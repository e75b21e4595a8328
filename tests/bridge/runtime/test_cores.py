import os

import pytest

from offramp.runtime.cores import change_core, usable_cores


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no affinity")
def test_only_the_cores_of_the_affinity_count():
    allowed = os.sched_getaffinity(0)
    assert usable_cores() == len(allowed)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no affinity")
def test_changing_the_core_leaves_one_out_for_a_moment_and_keeps_the_affinity(monkeypatch):
    allowed, asked, really = os.sched_getaffinity(0), [], os.sched_setaffinity
    monkeypatch.setattr(os, "sched_setaffinity", lambda *one: (asked.append(one[1]), really(*one)))
    change_core()
    sizes = [len(allowed) - 1, len(allowed)] if len(allowed) > 1 else []
    assert [len(cores) for cores in asked] == sizes
    assert os.sched_getaffinity(0) == allowed
