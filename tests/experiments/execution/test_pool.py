"""Which cells go to worker processes, where the user gives no number of jobs."""

import pytest

from offramp_experiments.execution import pool
from study_tools import quick

RULES = ["edge", "cloud", "randomss"]


@pytest.fixture
def handed_out(monkeypatch, tmp_path):
    """The number of cells that each pool was given. They are run here all the same."""
    counts = []

    def in_processes(setup, monitor, jobs, processes):
        counts.append(len(jobs))
        pool._in_this_process(setup, monitor, jobs)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "usable_cores", lambda: 2)
    monkeypatch.setattr(pool, "_in_processes", in_processes)
    monkeypatch.setattr("offramp_experiments.execution.runner.write_report", lambda folder: None)
    return counts


@pytest.mark.parametrize(("start_s", "expected"), [(1e9, []), (0, [2])])
def test_brief_cells_go_to_workers_only_once_they_last(handed_out, monkeypatch, start_s, expected):
    monkeypatch.setattr(pool, "_WORKER_START_S", start_s)
    assert len(quick(RULES, jobs=None).summary) == len(RULES)
    assert handed_out == expected


def stay(obs, info):
    return info["active"].astype(int)


@pytest.mark.parametrize(
    ("agents", "options"),
    [
        (RULES, {"jobs": 2}),
        (RULES, {"episodes": 101}),
        (["edge", "cloud", stay], {}),
        (["edge", "cloud", "mappo,episodes=1,envs=1"], {}),
    ],
    ids=["jobs given", "many episodes", "own agent", "training"],
)
def test_other_cells_go_to_workers_at_once(handed_out, agents, options):
    quick(agents, **{"jobs": None} | options)
    assert handed_out == [3]
