"""States and outcomes are whole and stay valid, however little of them a step writes or reads."""

import numpy as np
import pytest

from offramp import vector_env
from offramp.state import State

NAMES = [column.name for column in State.columns() if "jobs" not in column.axes.split()]
NAMES.remove("job_list")


def random_actions(info):
    """One of each row's allowed actions, by its luck."""
    allowed = info["action_mask"].cumsum(axis=2)
    return (allowed > info["state"].luck[..., None] * allowed[..., -1:]).argmax(axis=2)


def assert_shows(state, record):
    for name in NAMES:
        np.testing.assert_array_equal(getattr(state, name), record[name], err_msg=name)


@pytest.mark.parametrize("scenario", ["three-tier", "partial", "combined", "city"])
def test_writing_only_a_tasks_servers_leaves_none_stale(scenario):
    settings = {"pace": "task", "slots": 4}
    with vector_env(scenario, 2, **settings) as env, vector_env(scenario, 2, **settings) as whole:
        info = env.reset(seed=0)[1]
        whole.reset(seed=0)
        for _ in range(100):
            # Java writes every server when the time in the file is not its own.
            whole.batch._blocks["state"]["time_s"] = -1
            expected = whole.step(actions := random_actions(info))[4]["state"]
            info = env.step(actions)[4]
            assert info["state"].arrays.tobytes() == expected.arrays.tobytes()


def test_a_state_is_right_whenever_it_is_first_read():
    with vector_env(pace="task", vehicles=3, slots=3) as env:
        info, kept = env.reset(seed=0)[1], []
        for step in range(12):
            kept.append((info["state"], env.batch._blocks["state"].copy()))
            if step == 4:
                assert_shows(*kept[-1])
            info = env.step(random_actions(info))[4]
    for state, record in kept:
        assert_shows(state, record)
        for name in NAMES:
            flags = getattr(state, name).flags
            assert (flags.writeable, flags.c_contiguous, flags.aligned) == (False, True, True)


def test_outcomes_keep_their_values_and_share_nothing():
    with vector_env(pace="task", vehicles=3, slots=8) as env:
        info, kept = env.reset(seed=0)[1], []
        for _ in range(24):
            info = env.step(random_actions(info))[4]
            kept.append((info["outcomes"], info["outcomes"].task.tolist()))
            del info["outcomes"].arrays["step"]
    assert [ended.task.tolist() for ended, _ in kept] == [tasks for _, tasks in kept]
    assert sorted(task for _, tasks in kept for task in tasks) == list(range(24))
