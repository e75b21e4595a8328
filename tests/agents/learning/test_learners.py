import json

import numpy as np
import pytest

from offramp import Interface, SettingError, Tier, load_scenario
from offramp.attach import load_application
from offramp_agents.learning.training import EPISODES_PER_SEED, MAX_SEED, Training, evaluation_seed
from offramp_agents.returns import RewardScaler, advantages
from offramp_agents.specs.recipes import AGENTS
from offramp_agents.specs.registry import AgentSpec
from support import DATA, assert_same, outcomes_of

LEARNERS = [name for name, recipe in AGENTS.items() if recipe.algorithm in ("mappo", "dqn")]

# Vehicle 0's tasks are on time only at the edge, and vehicle 1's only in the cloud.
TOY_TIERS = {
    "vehicles": 2,
    "slots": 20,
    "edge.gips": 20,
    "service.gips": 1,
    "applications": {
        "navigation": {"length_gi": 1, "deadline_s": 0.2},
        "risk_assessment": {"length_gi": 40, "deadline_s": 1.2, "vm_share_pct.edge": 100},
    },
}
# Tasks are on time only if nearly all of their work runs at the edge.
TOY_SPLITS = {
    "vehicles": 4,
    "slots": 10,
    "edge.gips": 100,
    "applications.task": {"length_gi": 1, "deadline_s": 0.2},
}


def toy(name):
    return load_scenario(
        *(("partial", TOY_SPLITS) if name == "ddqn" else ("three-tier", TOY_TIERS))
    )


def trained(text, scenario, seed=0):
    agent = AgentSpec(text).make(scenario)
    agent.train(Training(scenario, seed))
    return agent


@pytest.mark.parametrize("name", [*LEARNERS, "mappo,shared=true"])
def test_it_learns_a_toy_problem(name):
    scenario = toy(name)
    budget = "episodes=1600,envs=32" if name == "ddqn" else "episodes=240,envs=8"  # 66 actions or 3
    ended = outcomes_of(trained(f"{name},{budget}", scenario), scenario, range(10))
    if name == "ddqn":
        assert (ended.status == 0).mean() > 0.95
    else:
        assert ended.tier_share[ended.vehicle == 0, Tier.EDGE].mean() > 0.95
        assert ended.tier_share[ended.vehicle == 1, Tier.CLOUD].mean() > 0.95


@pytest.mark.parametrize("name", LEARNERS)
def test_it_repeats_under_a_seed_and_survives_saving(name, tmp_path):
    scenario = toy(name)
    agents = [trained(f"{name},episodes=4,envs=2", scenario, seed) for seed in (1, 1, 2)]
    files = []
    for index, agent in enumerate(agents):
        (tmp_path / str(index)).mkdir()
        agent.save(tmp_path / str(index))
        files.append((tmp_path / str(index) / "weights.safetensors").read_bytes())
    assert files[0] == files[1] != files[2]
    loaded = AgentSpec(str(tmp_path / "0")).make(scenario)
    assert loaded.interface == agents[0].interface
    assert_same(*(outcomes_of(agent, scenario, range(3)) for agent in (agents[0], loaded)))


@pytest.mark.parametrize("name", ["mappo", "mad3qnss"])
def test_a_stored_checkpoint_of_format_1_still_solves_its_problem(name):
    ended = outcomes_of(str(DATA / "format-1" / name), toy(name), range(3))
    assert ended.qoe.mean() > 0.95


def test_mappo_never_picks_a_masked_action():
    scenario = load_scenario("three-tier", {"slots": 20})
    ended = outcomes_of(
        trained("mappo,episodes=1,envs=1,sample=true", scenario), scenario, range(3)
    )
    assert ended.tier_share[:, Tier.VEHICLE].mean() > 0.1
    assert (ended.server >= 0).all()


def test_mappo_trains_on_splits_and_with_vehicles_that_have_no_task():
    scenario = load_scenario("partial", TOY_SPLITS)
    ended = outcomes_of(trained("mappo,episodes=1920,envs=64", scenario), scenario, range(5))
    assert (ended.status == 0).mean() > 0.95


def test_only_a_shared_actor_serves_another_fleet(tmp_path):
    larger = load_scenario(toy("mappo"), {"vehicles": 5})
    trained("mappo,episodes=1,shared=true", toy("mappo")).save(tmp_path)
    assert len(outcomes_of(str(tmp_path), larger, [0]).task) == 100
    trained("mappo,episodes=1", toy("mappo")).save(tmp_path)
    with pytest.raises(SettingError, match="each of 2 vehicles, and the scenario has 5"):
        AgentSpec(str(tmp_path)).make(larger)


def test_a_damaged_or_newer_checkpoint_is_refused(tmp_path):
    trained("mappo,episodes=1", toy("mappo")).save(tmp_path)
    description = json.loads((tmp_path / "agent.json").read_text())
    (tmp_path / "agent.json").write_text(json.dumps(description | {"format": 2}))
    with pytest.raises(SettingError, match="format 2"):
        AgentSpec(str(tmp_path)).make(toy("mappo"))
    (tmp_path / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(SettingError, match="not a readable checkpoint"):
        AgentSpec(str(tmp_path)).make(toy("mappo"))


def test_advantages_bootstrap_at_the_time_limit_and_stop_there():
    reward, value = np.array([1.0, 2.0, 9.0]), np.array([0.5, 1.0, 4.0, 7.0])
    gain = advantages(reward, value, np.array([True, True, False]), discount=0.5, gae_lambda=0.8)
    last = 2 + 0.5 * 4 - 1
    assert gain.tolist() == pytest.approx([1 + 0.5 * 1 - 0.5 + 0.4 * last, last, 0])


def test_rewards_are_divided_by_the_deviation_of_their_discounted_sum():
    scale = RewardScaler(discount=0.5)
    for reward, last in ((2.0, False), (4.0, True), (1.0, False)):
        scaled = scale(np.array([[reward]]), np.array([last]))
    assert scaled.item() == pytest.approx(1 / np.std([2, 5, 1]))


def test_training_never_sees_an_evaluation_episode():
    assert Training(toy("mappo"), seed=0).env_seed > evaluation_seed(MAX_SEED, EPISODES_PER_SEED)


@pytest.mark.parametrize("name", ["mappo", "mad3qnss"])
def test_the_learning_curve_rises_evenly_to_the_budget(name):
    training = Training(toy(name))
    AgentSpec(f"{name},episodes=8,envs=4").make(training.scenario).train(training)
    episodes = [point["episodes"] for point in training.curve]
    assert episodes == pytest.approx(np.linspace(0, 8, len(episodes) + 1)[1:])


def test_a_subclass_trains_on_its_own_reward_and_leaves_an_ordinary_checkpoint(tmp_path):
    scenario = load_scenario("three-tier", {"vehicles": 3, "slots": 20})
    example = DATA.parents[1] / "examples" / "own_reward.py"
    trained(f"{example}:ThriftyMappo,episodes=80,envs=8", scenario).save(tmp_path)
    agents = str(tmp_path), trained("mappo,episodes=80,envs=8,reward=completion", scenario)
    thrifty, usual = (outcomes_of(one, scenario, range(4)).energy_j.mean() for one in agents)
    assert thrifty < usual


def test_only_its_own_class_loads_a_checkpoint_with_another_observation(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from dataclasses import replace\n"
        "from offramp.observations import tiers\n"
        "from offramp_agents.mappo import Mappo\n"
        "class Mine(Mappo):\n"
        "    def __init__(self, scenario, config):\n"
        "        super().__init__(scenario, config)\n"
        "        self.interface = replace(self.interface, observation=lambda s: 1 - tiers(s))\n"
    )
    name, scenario = f"{tmp_path}/mine.py:Mine", toy("mappo")
    (agent := trained(f"{name},episodes=1,envs=1", scenario)).save(tmp_path)
    with pytest.raises(SettingError, match="its own class must load it"):
        AgentSpec(str(tmp_path)).make(scenario)
    loaded = f"{name},checkpoint={tmp_path}"
    assert_same(*(outcomes_of(one, scenario, range(2)) for one in (agent, loaded)))


@pytest.mark.parametrize(
    ("name", "former", "key"),
    [
        ("mappo", "smoothing", "gae_lambda"),
        ("mad3qnss", "memory", "buffer_size"),
        ("mad3qnss", "explore_for", "exploration_fraction"),
    ],
)
def test_a_settings_former_key_opens_from_a_checkpoint_and_from_a_name(name, former, key):
    folder = DATA / "format-1" / name
    stored = json.loads((folder / "agent.json").read_text())["config"][former]
    for text, value in ((str(folder), stored), (f"{name},{former}=1", 1), (f"{folder},{key}=1", 1)):
        config = AgentSpec(text).make(toy(name)).config.model_dump()
        assert config[key] == value
        assert former not in config


@pytest.mark.parametrize("name", ["mappo", "mad3qnss"])
def test_it_acts_as_torch_would_with_its_latest_weights(name):
    scenario = toy(name)
    agent = trained(f"{name},episodes=2,envs=2,learning_rate=1e-5", scenario)
    obs = np.random.default_rng(0).random((200, 2, agent.network.widths[0]), np.float32)
    info = {"action_mask": np.ones((200, 2, 3), bool)}
    before = agent.act(obs, info)
    agent.train(Training(scenario, seed=1))
    likeliest = agent.network(agent.network.split(obs))[:, -3:].argmax(dim=1).T.numpy()
    assert (agent.act(obs, info) == likeliest).all()
    assert (before != likeliest).any()


def test_training_says_how_to_open_an_application():
    with pytest.raises(SettingError, match=r"gymnasium_env\(training.scenario\)"):
        Training(load_application("app:sample_app5")).open(Interface(), 1)


def test_a_training_is_not_paid_for_tasks_that_its_last_observation_still_shows():
    scenario = load_scenario("three-tier", {"slots": 1, "edge.gips": 1})
    with Training(scenario).open(Interface(reward="completion"), 1, autoreset=False) as env:
        _, info = env.reset(seed=0)
        _, reward, _, _, info = env.step(np.full(info["active"].shape, Tier.EDGE))
    assert info["credit"].value.sum() > 0
    assert reward.sum() == 0
