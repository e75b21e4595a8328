"""local-search: its changes keep a plan legal, and make a step cheaper."""

import numpy as np
import pytest

from highways import KINDS, OBJECTIVE
from offramp import SettingError, VectorEnv, load_scenario
from offramp_agents.specs.registry import AgentSpec
from support import assert_same, outcomes_of

SHORT = {"slots": 4}
ONE_SWEEP = "local-search,sweeps=1"


def cost(agent, name="highway", **changes):
    return outcomes_of(agent, name, [0, 1], **changes).cost.mean()


@pytest.mark.parametrize("sharing", ["live", "channels"])
def test_each_sweep_lowers_the_cost_of_a_lone_slot(sharing):
    """With one slot, nothing comes that the rehearsal did not know of."""
    changes = {"slots": 1, "radio.v2i.sharing": sharing}
    costs = [cost(f"local-search,sweeps={sweeps}", **changes) for sweeps in (0, 1, 2, 6)]
    assert costs[0] == pytest.approx(cost("myopic", **changes), rel=1e-9)
    assert all(np.diff(costs) < 0)
    assert costs[-1] < 0.98 * costs[0]


@pytest.mark.parametrize("changes", KINDS.values(), ids=KINDS)
def test_it_is_no_worse_than_myopic_on_every_kind_of_highway(changes):
    assert cost(ONE_SWEEP, **SHORT | changes) < 1.02 * cost("myopic", **SHORT | changes)


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined", "city"])
def test_it_is_no_worse_than_myopic_on_other_scenarios_with_an_objective(name):
    changes = SHORT | OBJECTIVE
    assert cost(ONE_SWEEP, name, **changes) < 1.02 * cost("myopic", name, **changes)


def test_it_sets_only_the_controls_that_it_is_given():
    scenario = load_scenario("highway", SHORT)
    agent = AgentSpec("local-search,controls=[power]").make(scenario)
    with VectorEnv(scenario, agent.interface, 1) as env:
        assert list(agent.act(*env.reset(seed=0)).controls) == ["power"]


def test_it_decides_alike_alone_and_in_a_batch():
    changes = SHORT | KINDS["channels"]
    batch = outcomes_of(ONE_SWEEP, "highway", [3, 5], **changes)
    assert_same(batch.among(batch.env == 0), outcomes_of(ONE_SWEEP, "highway", [3], **changes))


def test_it_needs_an_objective():
    with pytest.raises(SettingError, match="needs a scenario with an `objective`"):
        AgentSpec("local-search").make(load_scenario("three-tier"))
