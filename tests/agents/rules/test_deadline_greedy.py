"""deadline-greedy, the rule that candidate-ppo imitates."""

import subprocess
import sys

import numpy as np
import pytest

from offramp import Status, Tier, load_scenario
from offramp.rewards import utility
from offramp.settings import read_yaml
from offramp_agents.checker import check_agent
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_experiments.study.definition import BUNDLED
from support import outcomes_of

RULE = "deadline-greedy"
RESERVED = {"discipline": "reserved", "radio.v2i.shared": False, "radio.v2v.shared": False}
KINDS = [
    ("three-tier", {}),
    ("three-tier", RESERVED),
    ("three-tier", {"divisible": True, "arrivals": "poisson"}),
    ("three-tier", RESERVED | {"divisible": True, "cloud": None}),
    ("city", {}),
    ("city", RESERVED),
    ("partial", {}),
    ("partial", {"divisible": False}),
    ("partial", {"discipline": "shared"}),
    ("combined", {}),
    ("combined", RESERVED),
]


def test_it_declines_what_would_be_late_in_overload():
    ended = outcomes_of(RULE, "three-tier", range(12), vehicles=40)
    assert 100 * ended.qoe.mean() == pytest.approx(63.7, abs=2)
    assert Status.DECLINED in ended.status


def test_it_splits_on_combined():
    ended = outcomes_of(RULE, "combined", range(12))
    earned = utility(ended.qoe, ended.energy_j, load_scenario("combined").utility)
    assert earned.mean() == pytest.approx(0.668, abs=0.01)


def test_it_takes_the_quickest_split_in_order_of_deadline_on_partial():
    ours, same = (
        outcomes_of(one, "partial", range(16)) for one in (RULE, "equal-finish,order=deadline")
    )
    np.testing.assert_array_equal(ours.status, same.status)
    np.testing.assert_allclose(ours.finished_s, same.finished_s, atol=1e-6)
    assert 100 * (ours.status != Status.COMPLETED).mean() == pytest.approx(7.9, abs=0.7)


@pytest.mark.parametrize(("name", "changes"), KINDS, ids=str)
@pytest.mark.parametrize("agent", [RULE, PRETRAINED])
def test_it_serves_most_tasks_of_every_kind_of_scenario(agent, name, changes):
    ended = outcomes_of(agent, name, [0, 1], slots=4, vehicles=10, **changes)
    assert (ended.status == Status.COMPLETED).mean() > 0.6


@pytest.mark.parametrize(("deadline_s", "status"), [(1, Status.COMPLETED), (0.1, Status.DEADLINE)])
def test_a_whole_reserved_task_goes_to_the_quickest_server(deadline_s, status):
    task = {"input_kb": 0, "length_gi": 4, "deadline_s": deadline_s}
    changes = {"divisible": False, "vehicles": 3, "slots": 1, "task_probability": 1}
    changes |= {"local.gips": 6, "road.speed_factor": 0, "applications.task": task}
    ended = outcomes_of(RULE, "partial", [0], **changes)
    assert set(ended.status) == {status}
    if status == Status.COMPLETED:
        assert ended.finished_s.tolist() == pytest.approx([0.4, 4 / 6, 4 / 6])
        assert ended.tier_share[:, Tier.LOCAL].tolist() == [0, 1, 1]


def test_it_passes_the_checker():
    assert len(list(check_agent(RULE, load_scenario("combined", {"slots": 3})))) == 4


def test_it_needs_no_torch():
    code = f"""
import sys
from offramp import load_scenario
from offramp_agents.specs.registry import AgentSpec
AgentSpec("{RULE}").make(load_scenario("three-tier"))
print("torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("study", sorted(BUNDLED.glob("*.yaml")), ids=lambda file: file.stem)
def test_bundled_studies_set_candidate_ppo_beside_its_rule(study):
    for experiment in read_yaml(study)["experiments"]:
        agents = experiment["agents"]
        rule = "link-budget" if experiment["scenario"].startswith("app:") else RULE
        rule = "local-search" if experiment["scenario"] == "highway" else rule
        assert rule in agents or not any(one.startswith("candidate-ppo") for one in agents)
