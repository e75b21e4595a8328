"""Any agent may decline a task, which then fails under a cause of its own."""

import numpy as np
import pytest

from offramp import Placement, Status, Tier, action_scheme, load_scenario, vector_env
from offramp.state import DECLINE, NOBODY
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.remote.service import serving
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.execution.evaluation import episode_table
from offramp_experiments.execution.task_records import task_table
from support import assert_same, finish, outcomes_of

AGENT = """
import numpy as np
from offramp import Tier
from offramp.state import DECLINE

def act(obs, info):
    return np.where(info["state"].vehicle == 0, DECLINE, Tier.EDGE)
"""


def first_declines(otherwise):
    return lambda state: np.where(state.vehicle == 0, DECLINE, otherwise)


@pytest.mark.parametrize(
    ("name", "actions", "act"),
    [
        ("three-tier", "tier", first_declines(Tier.EDGE)),
        ("three-tier", "server", first_declines(1)),
        ("partial", "tier", first_declines(Tier.EDGE)),
        ("partial", "grid", first_declines(10)),
        ("combined", "grid", first_declines(10)),
        (
            "combined",
            "split",
            lambda state: Placement(
                np.stack([state.own_server, state.rsu], axis=2),
                np.full((*state.rsu.shape, 2), 0.5),
            ).declining(state.vehicle == 0),
        ),
        (
            "three-tier",
            action_scheme(lambda state, run: np.where(run, state.rsu, DECLINE), choices=2),
            lambda state: np.sign(state.vehicle),
        ),
    ],
)
def test_a_declined_task_fails_at_once_and_uses_nothing(name, actions, act, host):
    small = {"vehicles": 3, "slots": 3, "task_probability": 1}
    with vector_env(name, host=host, actions=actions, autoreset=False, **small) as env:
        ended = finish(env, act)
    np.testing.assert_array_equal(ended.status == Status.DECLINED, ended.vehicle == 0)
    declined = ended.among(ended.vehicle == 0)
    assert declined.server.tolist() == [NOBODY] * 3
    assert (declined.finished_s == declined.created_s).all()
    assert not declined.tier_share.any()
    assert not np.nan_to_num(declined.energy_j).any()


def test_a_users_selector_sees_only_real_tiers():
    def selector(state, tier):
        assert tier.tolist() == [[Tier.CLOUD, Tier.EDGE]]
        return state.rsu

    with vector_env(vehicles=2, slots=1, selector=selector, autoreset=False) as env:
        ended = finish(env, first_declines(Tier.EDGE))
    assert (ended.status == Status.DECLINED).tolist() == [True, False]


def test_declining_is_no_tiers_failure_and_is_paid_as_a_failure():
    lone = {"vehicles": 1, "local": None, "collaboration": None, "actions": "tier"}
    with vector_env("partial", **lone) as env:
        env.reset(seed=0)
        _, reward, _, _, info = env.step([[DECLINE]])
    assert reward.item() == -1
    assert not info["state"].tier_failed.any()


def test_a_vehicle_that_is_not_there_is_still_no_link():
    with vector_env(vehicles=1, service_vehicles=0) as env:
        env.reset(seed=0)
        assert env.step([[Tier.VEHICLE]])[4]["outcomes"].status.item() == Status.NO_LINK


def test_a_served_agent_declines_and_tables_count_it(tmp_path, monkeypatch):
    monkeypatch.delenv("OFFRAMP_TOKEN", raising=False)
    (file := tmp_path / "declining.py").write_text(AGENT)
    scenario = load_scenario("three-tier", {"vehicles": 3, "slots": 4})
    with serving(AgentSpec(f"{file}:act")) as name:
        ended = outcomes_of(name, scenario, [0])
    assert_same(ended, outcomes_of(f"{file}:act", scenario, [0]))
    assert episode_table(scenario.tally(ended, 1))["failed_declined"].item() == 4
    assert (task_table(scenario.tally(ended, 1))["status"] == "declined").sum() == 4


def test_candidate_ppo_declines_in_overload():
    status = outcomes_of(PRETRAINED, "three-tier", [0], vehicles=40, slots=10).status
    assert Status.DECLINED in status
    assert Status.NO_LINK not in status
