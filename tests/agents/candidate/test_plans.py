"""candidate-ppo under an objective, where its candidates are plans with controls."""

import numpy as np
import pytest

from highways import KINDS
from offramp import SettingError, VectorEnv, load_scenario
from offramp_agents.candidate.drawn import drawn_highway
from offramp_agents.candidate.menu import BY_ADVICE
from offramp_agents.candidate.plan_menu import PlanMenu
from offramp_agents.learning.checkpoint import BUNDLED, PRETRAINED
from offramp_agents.specs.registry import AgentSpec
from support import finish, outcomes_of

QUICK = f"{PRETRAINED},sweeps=1"


@pytest.mark.parametrize(("sharing", "control"), [("live", "bandwidth"), ("channels", "channel")])
def test_the_bundled_weights_set_every_control_and_cost_less_than_myopic(sharing, control):
    scenario = load_scenario("highway", {"slots": 10, "radio.v2i.sharing": sharing})
    agent = AgentSpec(QUICK).make(scenario)
    with VectorEnv(scenario, agent.interface, 1) as env:
        controls = agent.act(*env.reset(seed=0)).controls
    assert set(controls) == {"power", "frequency", "compute", control}
    ours, rule = (outcomes_of(one, scenario, range(3)).cost.mean() for one in (agent, "myopic"))
    assert ours < 0.99 * rule


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "reserved edge"])
def test_the_bundled_weights_stay_near_myopic_or_better_on_every_kind_of_highway(kind):
    ours, rule = (
        outcomes_of(one, "highway", [0, 1], slots=4, **KINDS[kind]).cost.mean()
        for one in (QUICK, "myopic")
    )
    assert ours < 1.03 * rule


def test_the_advice_is_the_rehearsed_cost_so_following_it_improves_a_lone_slot():
    scenario = load_scenario("highway", {"slots": 1, "vehicles": 30})
    menu = PlanMenu(scenario, sweeps=0)
    with VectorEnv(scenario, menu.interface, 4, autoreset=False) as env:
        ended = finish(env, lambda state: menu.place(state, BY_ADVICE))
    rule = outcomes_of("myopic", scenario, range(4))
    advised, unchanged = (np.bincount(one.env, one.cost) for one in (ended, rule))
    assert (advised < unchanged).all()


def test_weights_for_plans_are_refused_without_an_objective():
    with pytest.raises(SettingError, match="trained under an `objective`"):
        AgentSpec(str(BUNDLED / "highway")).make(load_scenario("three-tier"))


def test_drawn_highways_have_every_radio():
    radios = {drawn_highway(seed).radio.v2i.sharing for seed in range(30)}
    assert radios == {"live", "channels", "fixed", "queue"}
