"""myopic: a lone task's optimum, its lead on highway, and every kind of scenario."""

from itertools import product

import numpy as np
import pytest

from highways import KINDS, OBJECTIVE
from offramp import SettingError, Status, Tier, load_scenario, vector_env
from offramp_agents.checker import check_agent
from offramp_agents.specs.registry import AgentSpec
from support import finish, outcomes_of

LONE = {"vehicles": 1, "slots": 1, "road.rsus": 1, "road.speed_factor": 0, "road.length_m": 600}
KAPPA = 1e-27
SHORT = {"slots": 6}


def lone_task(agent, seed=0, **changes):
    """The state at its decision, and its outcome."""
    scenario = load_scenario("highway", LONE | changes)
    myopic = AgentSpec(agent).make(scenario)
    with vector_env(scenario, interface=myopic.interface, autoreset=False) as env:
        state = env.reset(seed=seed)[1]["state"]
        return state, finish(env, lambda state: myopic.act(None, {"state": state}), seed)


@pytest.mark.parametrize("deadline_s", [2, 0.55])
def test_a_lone_local_task_runs_at_the_closed_form_frequency(deadline_s):
    task = {"input_kb": 62.5, "deadline_s": deadline_s}  # 0.5e9 cycles.
    changes = {"applications.task": task, "edge.gips": 1e-4}
    _, ended = lone_task("myopic", **changes)
    hertz = max((0.5 / (2 * 0.5 * KAPPA)) ** (1 / 3), 0.5e9 / deadline_s)
    assert ended.tier_share[0, Tier.LOCAL] > 0.999
    assert ended.finished_s.item() == pytest.approx(0.5e9 / hertz, rel=0.001)
    assert ended.cost.item() == pytest.approx(0.5e9 * (0.5 / hertz + 0.5 * KAPPA * hertz**2), 0.001)


def least_cost(state, edge_gips, frequencies):
    """Of a split between the vehicle and its RSU, over a fine grid of shares and controls."""
    kept, power = np.meshgrid(np.linspace(0, 1, 2001), np.geomspace(0.003, 1, 80))
    cycles, noise_w = state.length_gi.item() * 1e9, 10**-19.5 * 5e6
    watts = power * state.power_w.item()
    rate_bps = 5e6 * np.log2(1 + watts * state.v2i_gain.item() / noise_w)
    upload_s = (1 - kept) * state.input_bits.item() / rate_bps
    remote_s = upload_s + (1 - kept) * cycles / (edge_gips * 1e9)
    costs = []
    for hertz in frequencies * 1e9:
        time_s = np.maximum(remote_s, kept * cycles / hertz)
        joules = watts * upload_s + KAPPA * hertz**2 * kept * cycles
        costs.append((0.5 * time_s + 0.5 * joules + 0.5 * (time_s > 0.5)).min())
    return min(costs)


@pytest.mark.parametrize(("seed", "edge_gips"), list(product(range(4), (10, 2))))
@pytest.mark.parametrize("controls", ["power,frequency", "power"])
def test_a_lone_split_task_costs_what_a_fine_search_finds(seed, edge_gips, controls):
    state, ended = lone_task(f"myopic,controls=[{controls}]", seed, **{"edge.gips": edge_gips})
    frequencies = np.linspace(0.1, 1, 46) if "frequency" in controls else np.ones(1)
    assert ended.cost.item() == pytest.approx(least_cost(state, edge_gips, frequencies), rel=0.01)


def test_it_costs_far_less_than_the_edge_and_each_step_of_controls_helps():
    agents = "myopic", "myopic,controls=[power,frequency]", "myopic,controls=[]", "edge"
    costs = [outcomes_of(one, "highway", range(4), slots=20).cost.mean() for one in agents]
    assert costs == sorted(costs)
    assert costs[0] < 0.4 * costs[-1]


def test_it_avoids_uploads_that_a_handover_would_break():
    fast = {"slots": 20, "road.speed_factor": 6}
    lost = [
        (outcomes_of(one, "highway", range(4), **fast).status == Status.HANDOVER).sum()
        for one in ("myopic", "edge")
    ]
    assert lost[0] < lost[1] / 5


@pytest.mark.parametrize("changes", KINDS.values(), ids=KINDS)
def test_it_beats_the_other_rules_on_every_kind_of_highway(changes):
    ours, *others = (
        outcomes_of(one, "highway", [0, 1], **SHORT | changes).cost.mean()
        for one in ("myopic", "edge", "deadline-greedy")
    )
    assert ours < min(others)


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined", "city"])
def test_it_is_no_worse_than_deadline_greedy_on_other_scenarios_with_an_objective(name):
    ours, other = (
        outcomes_of(one, name, [0, 1], **SHORT | OBJECTIVE).cost.mean()
        for one in ("myopic", "deadline-greedy")
    )
    assert ours < other * (1.02 if name == "partial" else 1)  # There, both predict exactly.


def test_it_works_at_the_pace_of_a_task():
    scenario = load_scenario("highway", SHORT)
    myopic = AgentSpec("myopic").make(scenario)
    with vector_env(scenario, 2, interface=myopic.interface, pace="task", autoreset=False) as env:
        ended = finish(env, lambda state: myopic.act(None, {"state": state}))
    assert ended.cost.mean() < 0.6 * outcomes_of("edge", scenario, [0, 1]).cost.mean()


def test_it_decides_alike_alone_and_in_a_batch():
    changes = SHORT | KINDS["channels"]
    batch = outcomes_of("myopic", "highway", [5, 3], **changes)
    alone = outcomes_of("myopic", "highway", [3], **changes)
    np.testing.assert_array_equal(batch.cost[batch.env == 1], alone.cost)


def test_it_passes_the_checker():
    assert len(list(check_agent("myopic", load_scenario("highway", {"slots": 3})))) == 4


@pytest.mark.parametrize(
    ("agent", "name", "message"),
    [
        ("myopic", "three-tier", "needs a scenario with an `objective`"),
        ("myopic,controls=[channel]", "highway", "channel needs `radio.v2i.sharing: channels`"),
        ("myopic,controls=[speed]", "highway", "no control 'speed'"),
    ],
)
def test_it_says_what_it_needs(agent, name, message):
    with pytest.raises(SettingError, match=message):
        AgentSpec(agent).make(load_scenario(name))
