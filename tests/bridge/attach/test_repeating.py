"""A seed fixes an episode, however the user's Java draws its random numbers."""

import numpy as np
import pytest

from kiosk import DICE
from offramp import load_scenario
from offramp.attach import OwnPolicy, load_application
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.execution.evaluation import evaluate
from support import app_tasks, outcomes_of


@pytest.mark.parametrize("policy", DICE)
def test_an_application_repeats_without_a_seed_of_its_own(kiosk, policy):
    application = load_application(kiosk, {"minutes": 1}).linked()
    first, other, again = app_tasks(OwnPolicy(policy), application, [1, 2, 1])
    assert first.equals(again)
    assert set(first["target"]) == {0, 1}
    if policy not in ("DICE_COUNTER", "DICE_TABLE"):
        assert not np.array_equal(first["target"][:50], other["target"][:50])


@pytest.mark.parametrize("policy", ["DICE_MATH", "DICE_STATIC", "DICE_TABLE"])
def test_an_orchestrator_repeats_alone_and_in_a_batch(kiosk, edgecloudsim, monkeypatch, policy):
    monkeypatch.setenv("EDGECLOUDSIM_HOME", str(edgecloudsim.build.home))
    scenario = load_scenario("three-tier", {"slots": 8})
    text = f"stock:kiosk.Dice,class_path={kiosk.parent / 'classes'},policy={policy}"
    agent = AgentSpec(text).make(scenario)
    together, alone = (outcomes_of(agent, scenario, seeds, agent.host) for seeds in ([0, 1], [1]))
    np.testing.assert_array_equal(together.server[together.env == 1], alone.server)
    assert 0 < (alone.server == 0).mean() < 1


def test_what_still_does_not_repeat_is_found_out(kiosk):
    application = load_application(kiosk, {"minutes": 1}).linked()
    rows = [
        evaluate(OwnPolicy(policy), application, [0, 1])["episodes"]
        for policy in ("DICE_MATH", "DICE_SECURE")
    ]
    assert [one["repeats"].to_list() for one in rows] == [[1, 1], [0, 0]]
    assert rows[0]["workload"].equals(rows[1]["workload"])
    assert rows[0]["workload"].is_unique
