"""The one loop in which candidate-ppo acts and explores."""

import numpy as np
import pytest
from scipy.special import log_softmax

from offramp import Tier, VectorEnv, load_scenario
from offramp_agents.candidate.experience import picker_for
from offramp_agents.candidate.menu import BY_ADVICE, SHORTLIST, Draws
from offramp_agents.candidate.menus import menu_for
from offramp_agents.learning.acting import outputs_for
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.specs.registry import AgentSpec
from support import states_of


@pytest.mark.parametrize("name", ["three-tier", "combined", "partial"])
def test_a_draw_records_what_the_network_saw_and_without_noise_acts_as_it_does(name):
    scenario = load_scenario(name, {"slots": 2})
    agent, menu = AgentSpec(PRETRAINED).make(scenario), menu_for(scenario)
    with VectorEnv(scenario, menu.interface, 3) as env:
        obs, info = env.reset(seed=0)
    draws = Draws.blank(np.zeros((env.rows, 3, SHORTLIST)), menu.features)
    picker = picker_for(menu, agent.network)._replace(draws=draws)
    drawn, best = menu.place(info["state"], picker), agent.act(obs, info)
    np.testing.assert_array_equal(drawn.server, best.server)
    np.testing.assert_array_equal(drawn.share, best.share)

    made = draws.row >= 0
    features, allowed = draws.features[made], draws.allowed[made]
    assert made.any()
    assert features[..., -1].tolist() == [[0] * (SHORTLIST - 1) + [1]] * made.sum()
    logits = np.where(allowed, outputs_for(picker.network, features)[..., 0], -np.inf)
    np.testing.assert_array_equal(draws.chosen[made], logits.argmax(axis=1))
    expected = log_softmax(logits, axis=1).max(axis=1)
    np.testing.assert_allclose(draws.log_prob[made], expected, atol=1e-5)


def test_a_forecast_says_when_the_state_lists_no_jobs():
    *_, state = states_of("three-tier", 1, Tier.CLOUD, slots=2)
    with pytest.raises(ValueError, match="set `jobs=True`"):
        menu_for(state.scenario).place(state, BY_ADVICE)
