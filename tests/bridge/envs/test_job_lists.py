"""The state lists every job, however many there are."""

import numpy as np
import pytest

from offramp import Tier, load_scenario, vector_env
from offramp.jobs import JobFact
from offramp.runtime import batch
from offramp_agents.remote.service import serving
from offramp_agents.specs.registry import AgentSpec
from predictions import forecast_s
from support import assert_same, outcomes_of, states_of

TASK = {"input_kb": 1, "length_gi": 10, "vm_share_pct": {"cloud": 0.01}}
PILING_UP = {
    "vehicles": 5,
    "slots": 30,
    "cloud.gips": 1e-3,
    "road.speed_factor": 0,
    "applications": {"navigation": TASK, "risk_assessment": None, "infotainment": None},
}
AGENT = """
import numpy as np
from offramp import Interface

class Counting:
    interface = Interface(jobs=True)

    def act(self, obs, info):
        listed = (info["state"].job_work_gi[:, :1] > 0).sum(axis=2)
        return np.broadcast_to(listed >= 100, info["active"].shape).astype(int)
"""


@pytest.fixture(autouse=True, params=[0, batch.LEAST_PAGE_JOBS], ids=["many pages", "one page"])
def least_page(request, monkeypatch):
    monkeypatch.setattr(batch, "LEAST_PAGE_JOBS", request.param)


def test_every_job_has_its_own_entry(host):
    for state in states_of("three-tier", 2, Tier.CLOUD, jobs=True, host=host, **PILING_UP):
        jobs = 5 * state.slot[0]
        assert state.job_work_gi.shape == (2, state.scenario.servers, max(jobs, 1))
        np.testing.assert_allclose(state.job_work_gi[:, 0, :jobs], 10, atol=0.01)
        np.testing.assert_allclose(state.job_share[:, 0, :jobs], 1e-4)
        assert not state.job_work_gi[:, 1:].any()
        assert not state.job_arrival_s.flags.writeable
    assert jobs == 145


def test_a_batch_lists_what_each_simulation_lists_alone():
    changes = PILING_UP | {"task_probability": 0.7, "applications.navigation.length_gi": [5, 10]}
    last = []
    for seeds in ([0, 1, 2], [2]):
        with vector_env(num_envs=len(seeds), jobs=True, **changes) as env:
            env.reset(seed=seeds)
            for _ in range(29):
                env.step(np.zeros((len(seeds), 5), int))
            state = env.restart(1, np.array(seeds) == 0)[1]["state"]
        last.append(state.job_work_gi[-1, 0, : state.job_count[-1, 0]])
    assert len(last[0]) > 80
    np.testing.assert_array_equal(*last)


def test_a_forecast_counts_every_job():
    *_, state = states_of("three-tier", 1, Tier.CLOUD, jobs=True, **PILING_UP)
    assert forecast_s(state, 0) == pytest.approx(146 * 10 / 1e-3, rel=1e-3)


def test_a_served_agent_sees_every_job(tmp_path, monkeypatch):
    monkeypatch.delenv("OFFRAMP_TOKEN", raising=False)
    (file := tmp_path / "counting.py").write_text(AGENT)
    scenario = load_scenario("three-tier", PILING_UP | {"cloud.gips": 0.1})
    with serving(AgentSpec(f"{file}:Counting")) as name:
        ended = outcomes_of(name, scenario, [0])
    assert ended.tier_share[:, Tier.CLOUD].sum() == 100
    assert_same(ended, outcomes_of(f"{file}:Counting", scenario, [0]))


def test_greedy_uses_a_cloud_of_many_vms():
    road = {"road": {"rsus": 100, "length_m": 100_000}, "cloud.vms": 15, "edge.gips": 20}
    fleet = {"vehicles": 200, "service_vehicles": 70, "slots": 40}
    assert outcomes_of("greedy", "three-tier", [0, 1], **road, **fleet).qoe.mean() > 0.82


def test_jobs_stay_in_the_order_of_their_decisions_while_others_leave(host):
    changes = PILING_UP | {
        "edge.gips": 40,
        "road.rsus": 1,
        "applications.navigation.length_gi": [0.1, 12],
    }
    changes |= {"applications.navigation.vm_share_pct.edge": 0, "slots": 60}
    with vector_env(host=host, jobs=True, **changes) as env:
        _, info = env.reset(seed=0)
        placed = []
        for _ in range(59):
            placed += sorted(info["state"].task[0])
            *_, info = env.step(np.full((1, 5), Tier.EDGE))
            listed = info["state"].job_list[:, JobFact.TASK].tolist()
            assert listed == [task for task in placed if task in listed]
            assert len(listed) == len(placed) - info["state"].tier_completed.sum()
    assert 30 < len(listed) < len(placed) / 2
