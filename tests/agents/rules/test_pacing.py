"""Rules take one task a step where tasks arrive singly, and decide as they would with all rows."""

from dataclasses import replace

import numpy as np
import pytest

from offramp import load_scenario
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.specs.registry import AgentSpec
from support import DATA, outcomes_of


@pytest.mark.parametrize(
    "rule", ["randomss", "edge,selector=ss-live", "greedy", "deadline-greedy", PRETRAINED]
)
@pytest.mark.parametrize(
    ("name", "arrivals"),
    [("three-tier", "poisson"), ("city", "staggered"), ("combined", "periodic")],
)
def test_the_pace_changes_no_outcome(rule, name, arrivals):
    scenario = load_scenario(name, {"arrivals": arrivals, "slots": 5})
    agent = AgentSpec(rule).make(scenario)
    assert agent.interface.pace == "task"
    singly = outcomes_of(agent, scenario, [0, 1])
    agent.interface = replace(agent.interface, pace="slot")
    together = outcomes_of(agent, scenario, [0, 1])
    for column in ("server", "status", "finished_s", "energy_j"):
        np.testing.assert_array_equal(singly.arrays[column], together.arrays[column])


@pytest.mark.parametrize("changes", [{}, {"arrivals": "poisson", "slotted": True}])
def test_tasks_that_come_together_are_decided_together(changes):
    assert AgentSpec("greedy").make(load_scenario("three-tier", changes)).interface.pace is None


def test_a_network_that_reads_a_tasks_turn_keeps_all_rows():
    scenario = load_scenario("three-tier", {"arrivals": "poisson"})
    assert AgentSpec(str(DATA / "first-weights/three-tier")).make(scenario).interface.pace is None
