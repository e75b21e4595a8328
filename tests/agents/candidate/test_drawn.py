"""Training on drawn scenarios, and the features that make it carry over."""

import numpy as np
import pytest

from offramp import SettingError, VectorEnv, load_scenario
from offramp_agents.candidate.drawn import drawn_scenario
from offramp_agents.candidate.experience import picker_for
from offramp_agents.candidate.menu import SHORTLIST, Draws
from offramp_agents.candidate.menus import menu_for
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from support import outcomes_of


def test_a_seed_fixes_a_scenario_and_the_draws_differ_in_kind():
    drawn = [drawn_scenario(seed) for seed in range(1000, 1030)]
    assert drawn[3] == drawn_scenario(1003)
    assert {one.arrivals for one in drawn} == {"together", "staggered", "periodic", "poisson"}
    assert {one.discipline for one in drawn} == {"shared", "fifo", "edf"}
    assert (
        {bool(one.road.trace) for one in drawn} == {one.divisible for one in drawn} == {True, False}
    )


def test_training_on_drawn_scenarios_repeats_and_refuses_reserved_processors():
    text, weights = "candidate-ppo,rounds=2,imitation=1,tasks=200,slots=2,drawn=0.5", []
    for _ in range(2):
        agent = AgentSpec(text).make(scenario := load_scenario("three-tier"))
        agent.train(Training(scenario))
        weights.append(agent.network.weight0.tolist())
    assert weights[0] == weights[1]
    with pytest.raises(SettingError, match="like three-tier or highway"):
        AgentSpec(text).make(scenario := load_scenario("partial")).train(Training(scenario))


def seen(rows, **changes):
    """What the bundled network reads of each candidate, for the tasks of a table's first step."""
    tasks = [{"time": 0, "input_kb": 500, "deadline_s": 1} | row for row in rows]
    scenario = load_scenario("three-tier", {"workload": tasks, "service_vehicles": 0} | changes)
    menu, network = menu_for(scenario), AgentSpec(PRETRAINED).make(scenario).network
    with VectorEnv(scenario, menu.interface, 1) as env:
        state = env.reset(seed=0)[1]["state"]
    draws = Draws.blank(np.zeros((env.rows, 1, SHORTLIST)), menu.features)
    menu.place(state, picker_for(menu, network)._replace(draws=draws))
    return draws.features[draws.row >= 0][..., menu.readings[network.widths[0]]]


def test_no_feature_of_the_bundled_weights_depends_on_the_slots_length():
    rows = [{"vehicle": vehicle, "length_gi": 5 + vehicle} for vehicle in range(6)]
    long, short = seen(rows, slot_s=0.5, slots=4), seen(rows, slot_s=0.05, slots=40)
    assert long.any()
    np.testing.assert_allclose(long, short, atol=1e-6)


def test_the_bundled_weights_lead_their_rule_on_scenarios_that_they_never_met():
    leads = []
    for seed in range(8):
        scenario = drawn_scenario(seed)
        scenario = scenario.model_copy(update={"slots": scenario.slots // 4})
        ours, rule = (
            outcomes_of(one, scenario, range(2)) for one in (PRETRAINED, "deadline-greedy")
        )
        leads.append(ours.qoe.mean() - rule.qoe.mean())
    assert np.mean(leads) > 0.01
