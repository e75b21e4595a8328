"""The selector `earliest`, and the observation of each tier's earliest finish."""

import numpy as np
import pytest

from offramp import Interface, Status, Tier, VectorEnv, load_scenario, vector_env
from offramp.earliest import earliest_servers
from offramp.state import DECLINE, NOBODY
from support import outcomes_of


@pytest.mark.parametrize("name", ["three-tier", "city", "combined"])
def test_with_greedys_tiers_it_picks_greedys_servers(name):
    with vector_env(name, 3, slots=12, actions="tier", selector="earliest") as env:
        _, info = env.reset(seed=0)
        for _ in range(12):
            state = info["state"]
            best = earliest_servers(state)
            tier = np.where(best == state.own_server, Tier.LOCAL, state.at(state.server_tier, best))
            tier = np.where(best == NOBODY, DECLINE, tier)
            chosen = env.scheme.place(state, tier).server[..., 0]
            np.testing.assert_array_equal(chosen[best != NOBODY], best[best != NOBODY])
            *_, info = env.step(tier)


def test_it_keeps_to_the_tier_and_spreads_what_ss_herds():
    ours, ss = (
        outcomes_of(f"edge,selector={one}", "three-tier", range(4), slots=30)
        for one in ("earliest", "ss")
    )
    assert (ours.tier_share[:, Tier.EDGE] == 1).all()
    assert ours.qoe.mean() > ss.qoe.mean() + 0.1


def test_a_tier_that_is_out_of_reach_fails_as_with_any_selector():
    gaps = {"road.rsu_radius_m": 1, "slots": 2}
    assert set(outcomes_of("edge,selector=earliest", "three-tier", [0], **gaps).status) == {
        Status.NO_LINK
    }


@pytest.mark.parametrize("tier", [Tier.CLOUD, Tier.EDGE])
def test_a_lone_tasks_observed_finish_is_its_service_time(tier):
    scenario = load_scenario("three-tier", {"vehicles": 1, "service_vehicles": 0, "slots": 1})
    with VectorEnv(scenario, Interface(selector="earliest"), autoreset=False) as env:
        obs, _ = env.reset(seed=0)
        ended = env.step([[tier]])[4]["outcomes"]
    assert obs[0, 0, 13 + tier] == pytest.approx(ended.service_s[0] / ended.deadline_s[0] / 2)
    assert obs[0, 0, 13 + Tier.VEHICLE :].tolist() == [1, 1]
