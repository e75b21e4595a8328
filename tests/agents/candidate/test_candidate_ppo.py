"""candidate-ppo: its credit, its learning, and what its bundled weights reach."""

import numpy as np
import pytest

from offramp import SettingError, Status, Tier, load_scenario
from offramp.attach import load_application
from offramp.rewards import utility
from offramp.runtime.hosts import NotLinkedError
from offramp_agents.candidate.credit import above_peers, around, crowding
from offramp_agents.candidate.on_scenario import _at_load
from offramp_agents.learning.acting import outputs_for
from offramp_agents.learning.checkpoint import BUNDLED, PRETRAINED
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from support import app_tasks, assert_same, outcomes_of

TINY = "candidate-ppo,rounds=3,imitation=1,tasks=400,slots=4"


def trained(text, scenario, seed=0):
    agent = AgentSpec(text).make(scenario)
    agent.train(Training(scenario, seed))
    return agent


def failed(ended):
    return (ended.status != Status.COMPLETED).mean()


def test_a_decision_is_credited_with_its_neighbours_in_time_and_not_with_other_simulations():
    surprise, group, tick = np.array([[1, 2, 4, 8, 16], [0, 0, 0, 0, 1], [0, 1, 1, 3, 1]])
    assert around(surprise, group, tick, 0.5)[1] == 1 * 0.5**3 + 4 + 8 * 0.5**2
    assert around(surprise, group, tick, 0.5)[4] == 0


def test_a_baseline_is_the_mean_of_its_peers_and_losses_are_charged_by_use():
    values, group = np.array([1.0, 0, 0.2]), np.array([0, 0, 2])
    assert above_peers(values, group).tolist() == [0.5, -0.5, 0]
    assert crowding(np.array([2, 0, 1]), values, group) == pytest.approx([1, 0, 0.2])


def test_it_learns_to_save_energy_where_the_heuristic_that_it_imitates_does_not():
    """The edge is quickest, and the cloud is on time for a tenth of the energy."""
    task = {"length_gi": 10, "deadline_s": 3, "input_kb": 100}
    kinds = {"navigation": task, "risk_assessment": None, "infotainment": None}
    changes = {"vehicles": 3, "slots": 8, "road.rsus": 3, "edge": {"gips": 200, "power_w": 800}}
    scenario = load_scenario("three-tier", changes | {"applications": kinds, "service_vehicles": 0})
    shares = [
        outcomes_of(
            trained(f"candidate-ppo,imitation=3,rounds={rounds},tasks=2000,batch=256", scenario),
            scenario,
            range(4),
        ).tier_share[:, Tier.CLOUD]
        for rounds in (3, 10)
    ]
    assert shares[0].mean() < 0.05
    assert shares[1].mean() > 0.95


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined", "highway"])
def test_it_repeats_under_a_seed_and_survives_saving(name, tmp_path):
    scenario = load_scenario(name, {"slots": 6})
    agents = [trained(TINY, scenario, seed) for seed in (1, 1, 2)]
    weights = [agent.network.weight0.tolist() for agent in agents]
    assert weights[0] == weights[1] != weights[2]
    agents[0].save(tmp_path)
    assert_same(*(outcomes_of(one, scenario, range(2)) for one in (agents[0], str(tmp_path))))


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined", "highway"])
def test_pretrained_decides_alike_alone_in_a_batch_and_on_each_host(name, host):
    batch = outcomes_of(PRETRAINED, name, [7, 8, 9], slots=10)
    alone = outcomes_of(PRETRAINED, name, [7], host, slots=10)
    np.testing.assert_array_equal(alone.server, batch.server[batch.env == 0])
    np.testing.assert_allclose(alone.finished_s, batch.finished_s[batch.env == 0], atol=1e-6)


def test_pretrained_keeps_qoe_on_three_tier_with_less_energy_than_greedy():
    ours, greedy = (outcomes_of(one, "three-tier", range(24)) for one in (PRETRAINED, "greedy"))
    assert ours.qoe.mean() > 0.98
    assert failed(ours) < 0.005
    assert ours.energy_j.mean() < greedy.energy_j.mean()


def test_pretrained_copes_with_overload():
    assert outcomes_of(PRETRAINED, "three-tier", range(12), vehicles=40).qoe.mean() > 0.65


def test_pretrained_fails_less_than_deadline_first():
    ours, rule = (outcomes_of(one, "partial", range(64)) for one in (PRETRAINED, "deadline-first"))
    assert failed(ours) < min(0.08, failed(rule))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("combined", {}),
        ("city", {}),
        ("three-tier", {"arrivals": "poisson", "slotted": True}),
        ("three-tier", {"vehicles": 3, "service_vehicles": 0, "road.rsus": 2}),
        ("three-tier", {"vehicles": 70, "service_vehicles": 21, "road.rsus": 30}),
        ("three-tier", {"task_probability": 0.6, "cloud": None}),
    ],
)
def test_pretrained_has_a_higher_utility_than_greedy(name, changes):
    scenario = load_scenario(name, changes | {"slots": 40})
    ours, greedy = (
        utility(ended.qoe, ended.energy_j, scenario.utility).mean()
        for ended in (outcomes_of(one, scenario, range(6)) for one in (PRETRAINED, "greedy"))
    )
    assert ours > greedy


def test_weights_for_other_processors_or_for_an_application_are_refused():
    scenario = load_scenario("three-tier")
    with pytest.raises(SettingError, match="trained on reserved processors"):
        AgentSpec(str(BUNDLED / "partial")).make(scenario)
    with pytest.raises(SettingError, match="trained on an application"):
        AgentSpec(str(BUNDLED / "sample_app5")).make(scenario)


def test_the_jvm_gets_the_same_scorer_for_each_target():
    agent = AgentSpec(PRETRAINED).make(load_application("sample_app5"))
    shape = 5, len(agent.application.features_and_forecasts)
    obs = values = np.random.default_rng(0).random(shape, np.float32)
    *hidden, (weight, bias) = agent.layers()
    for inner, offset in hidden:
        values = np.maximum(values @ inner.T + offset, 0)
    expected = outputs_for(agent.network.frozen(), agent._views.describe(obs))[..., 0]
    np.testing.assert_allclose(values @ weight.T + bias, expected, atol=1e-3)


@pytest.fixture
def sample_app5(edgecloudsim):
    changes = {"minutes": 2, "warm_up_minutes": 0.3, "build": str(edgecloudsim.build.home)}
    try:
        return load_application("sample_app5", changes).linked()
    except NotLinkedError as error:
        pytest.skip(str(error))


def test_pretrained_on_sample_app5(sample_app5):
    [ended] = sample_app5.play(AgentSpec(PRETRAINED).make(sample_app5), [0])
    tasks = sample_app5.tally(ended, 1).ended
    assert tasks.qoe.mean() > 0.97
    assert (tasks.status != 0).mean() < 0.02


def test_it_trains_on_an_application_and_survives_saving(sample_app5, tmp_path):
    small = sample_app5.model_copy(update={"vehicles": 200, "minutes": 1})
    agent = AgentSpec("candidate-ppo,rounds=2,imitation=1,minutes=0.5").make(small)
    agent.train(training := Training(small))
    agent.save(tmp_path)
    before, after = (
        app_tasks(one, small, [0])[0] for one in (agent, AgentSpec(str(tmp_path)).make(small))
    )
    assert len(training.curve) == 1
    assert before.equals(after)


@pytest.mark.parametrize("agent", [PRETRAINED, "greedy"])
def test_a_task_with_nowhere_to_go_fails_as_no_link(agent):
    nowhere = {"cloud": None, "service_vehicles": 0, "road.rsu_radius_m": 1, "slots": 3}
    assert set(outcomes_of(agent, "three-tier", [0], **nowhere).status) == {Status.NO_LINK}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("candidate-ppo:pretrain", "did you mean 'candidate-ppo:pretrained'"),
        ("candidate-ppo,loads=[2,1]", r"loads: a range is \[low, high\]"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(SettingError, match=message):
        AgentSpec(text).make(load_scenario("three-tier"))


def test_training_asks_a_trace_for_no_more_vehicles_than_it_has():
    training = Training(load_scenario("city"))
    AgentSpec(f"{TINY},loads=100").make(training.scenario).train(training)
    assert len(training.curve) == 1


def test_a_training_load_scales_tasks_that_come_at_their_own_interval():
    timed = {"arrivals": "poisson", "applications.task.interval_s": 2}
    scenario = load_scenario("partial", timed)
    assert _at_load(scenario, 1.5, 10).tasks_per_slot == 1.5 * scenario.tasks_per_slot
