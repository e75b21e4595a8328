"""candidate-ppo on applications: its teachers, its credit, and its bundled weights."""

import numpy as np
import pytest
import torch

from offramp import SettingError, SimulatorError
from offramp.attach import AppRecords, AppStatus, OwnPolicy, load_application
from offramp.attach.application import FORECASTS
from offramp_agents.candidate.app_credit import Prices, advantages, priced
from offramp_agents.candidate.app_episode import Episode
from offramp_agents.candidate.app_teacher import find_course
from offramp_agents.candidate.app_weights import applications
from offramp_agents.candidate.on_application import AppCandidatePpo
from offramp_agents.learning.acting import outputs_for
from offramp_agents.learning.checkpoint import PRETRAINED, save_network
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from support import app_tasks

CONFIG = AppCandidatePpo.Config()


def sample(name, host, **changes):
    return load_application(name, changes | {"build": str(host.build.home)}).linked()


def trained(settings, application, *others):
    agent = AgentSpec(f"candidate-ppo,{settings}").make(application)
    agent.train(Training(application), others)
    return agent


def results(agent, application):
    """The share of failures, and the mean service time."""
    [ended] = application.play(agent, [0])
    tasks = application.tally(ended, 1).ended
    return (~tasks.completed).mean(), np.nanmean(tasks.service_s)


def made_up(name, status, target, created_s):
    """An episode of like tasks, each of which takes a second."""
    application, tasks = load_application(name), len(status)
    columns = {one.name: np.zeros(tasks) for one in AppRecords.columns()}
    columns |= {"status": status, "target": target, "application": np.zeros(tasks, int)}
    columns |= {"created_s": created_s, "finished_s": created_s + 1, "input_bits": np.ones(tasks)}
    columns |= {"qoe": 1.0 * (status == 0), "service_s": np.where(status == 0, 1, np.nan)}
    obs = np.full((tasks, len(application.features_and_forecasts)), 0.5, np.float32)
    return Episode(application, AppRecords(columns), obs, np.zeros(tasks))


def test_mobility_failures_are_charged_to_every_task_of_their_target():
    status, target = np.zeros(200, int), np.arange(200) % 2
    status[1] = AppStatus.HANDOVER
    found = advantages(
        made_up("sample_app2", status, target, np.arange(200.0)), Prices(CONFIG, 400)
    )
    assert found[1] == pytest.approx(found[3])
    assert found[0] - found[3] == pytest.approx(400 / 100)


def test_a_task_pays_rent_if_its_own_link_saturates_after_it():
    status = np.array([0, 0, AppStatus.NO_LINK, 0])
    episode = made_up("sample_app5", status, np.array([1, 2, 1, 1]), np.array([0, 0, 0.2, 60]))
    prices = Prices(AppCandidatePpo.Config(harm=0), 0)
    same_link, other_link, _, much_later = advantages(episode, prices)
    assert same_link < other_link - 1
    assert much_later == pytest.approx(other_link)


@pytest.mark.parametrize(("failures", "price"), [(0, 400), (9, 100), (300, 50)])
def test_a_failure_is_dearer_where_the_most_reliable_rival_has_fewer(failures, price):
    steps = np.arange(1000)
    rivals = [
        made_up("sample_app2", AppStatus.VM_FULL * (steps < count), 0 * steps, 1.0 * steps)
        for count in (500, failures)
    ]
    assert priced(CONFIG, rivals).failure_times == pytest.approx(price)
    assert priced(AppCandidatePpo.Config(failure_times=7), rivals).failure_times == 7


def test_the_best_teacher_is_a_stock_policy_where_failures_are_dear_enough(edgecloudsim):
    """HYBRID keeps most tasks on the device, where they are slow but lose no link."""
    application = sample("sample_app3", edgecloudsim, vehicles=400, minutes=1.5, warm_up_minutes=0)
    dear, cheap = (
        find_course("best", application, AppCandidatePpo.Config(failure_times=price), 0).teacher
        for price in (10**6, 1)
    )
    assert dear == {"policy": "HYBRID"} != cheap


@pytest.mark.parametrize(("policy", "target"), [("ONLY_EDGE", 0), ("ONLY_MOBILE", 1)])
def test_it_imitates_a_stock_policy(edgecloudsim, policy, target):
    application = sample("sample_app3", edgecloudsim, vehicles=100, minutes=1, warm_up_minutes=0)
    agent = trained(f"rounds=2,imitation=2,batch=256,teacher=stock:{policy}", application)
    assert (app_tasks(agent, application, [0])[0]["target"] == target).mean() > 0.99


def test_it_improves_on_the_stock_policy_that_it_imitates(edgecloudsim):
    application = sample("sample_app1", edgecloudsim, vehicles=400, minutes=3, warm_up_minutes=1)
    agent = trained("rounds=10,imitation=1,batch=128,teacher=stock:NEXT_FIT", application)
    ours, stock = (results(one, application) for one in (agent, OwnPolicy("NEXT_FIT")))
    assert ours[0] < stock[0]
    assert ours[1] < 0.8 * stock[1]


def test_it_trains_with_one_target_and_beside_an_application_with_more(kiosk):
    lone, both = (
        load_application(kiosk, {"targets": targets, "policies": ["PARITY"]}).linked()
        for targets in (["cloud"], ["edge", "cloud"])
    )
    agents = [trained("rounds=3,imitation=1", lone, *others) for others in ([], [both], [both])]
    assert agents[1].network.weight0.equal(agents[2].network.weight0)
    assert not agents[0].network.weight0.equal(agents[1].network.weight0)
    for agent in (*agents[:2], AgentSpec(PRETRAINED).make(lone)):
        assert set(app_tasks(agent, lone, [0])[0]["target"]) == {0}


@pytest.mark.parametrize(
    ("teacher", "targets", "error", "message"),
    [
        ("stock:PARTY", ["edge", "cloud"], SettingError, "did you mean 'stock:PARITY'"),
        ("stock:PARITY", ["edge"], SettingError, "PARITY chose outside of `targets`"),
        ("best", ["edge", "cloud"], SimulatorError, "trial of stock:QUIT; set `teacher`"),
    ],
)
def test_a_teacher_that_cannot_teach_is_named(monkeypatch, kiosk, teacher, targets, error, message):
    monkeypatch.setattr("offramp.runtime.jvm._running", {})  # QUIT must not end the shared JVM.
    application = load_application(kiosk, {"targets": targets}).linked()
    with pytest.raises(error, match=message):
        trained(f"rounds=1,teacher={teacher}", application)


def test_a_checkpoint_without_forecasts_scores_as_it_did(tmp_path):
    application = load_application("sample_app5")
    old = Stack(1, (18, *CONFIG.hidden, 1), 1, torch.Generator().manual_seed(0))
    save_network(tmp_path, old, "candidate-ppo", CONFIG, 0, features=application.features)
    agent = AgentSpec(str(tmp_path)).make(application)
    obs = np.random.default_rng(0).random((5, 16 + 3 * len(FORECASTS)), np.float32)
    features = agent._views.describe(obs)
    np.testing.assert_allclose(
        outputs_for(agent.network.frozen(), features),
        outputs_for(old.frozen(), features[..., :18].copy()),
        atol=1e-5,
    )


@pytest.mark.parametrize(
    ("name", "vehicles", "policy"),
    [
        ("sample_app1", 1000, "WORST_FIT"),
        ("sample_app2", 1750, "NETWORK_BASED"),
        ("sample_app3", 1000, "HYBRID"),
    ],
)
def test_pretrained_is_quicker_than_the_best_stock_policy(edgecloudsim, name, vehicles, policy):
    application = sample(name, edgecloudsim, vehicles=vehicles, minutes=2, warm_up_minutes=1)
    agents = AgentSpec(PRETRAINED).make(application), OwnPolicy(policy)
    ours, stock = (results(one, application) for one in agents)
    assert ours[0] < stock[0] + 0.01
    assert ours[1] < 0.8 * stock[1]


def test_the_applications_of_the_bundled_weights_can_be_linked(edgecloudsim):
    found = [one.linked() for one in applications()]
    assert {one.factory.split(".")[-2] for one in found} == {f"sample_app{n}" for n in (1, 2, 3, 5)}


def test_an_application_with_a_qoe_trains_longer_unless_told_otherwise():
    plain, scored = (
        AgentSpec("candidate-ppo,imitation=3").make(load_application(name)).config
        for name in ("sample_app2", "sample_app5")
    )
    assert (plain.rounds, scored.rounds, scored.imitation) == (40, 80, 3)
