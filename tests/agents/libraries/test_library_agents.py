import re
import subprocess
import sys

import numpy as np
import pytest

from agent_tools import checkpoint, outcomes
from offramp import OfframpError, SettingError, load_scenario, vector_env
from offramp_agents.checker import check_agent
from offramp_agents.learning.training import Training
from offramp_agents.specs import recipes
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.study.cells import cells_of
from offramp_experiments.study.definition import load_study

pytest.importorskip("stable_baselines3")
pytest.importorskip("torchrl")

SMALL = {"vehicles": 4, "slots": 6}
HIGHWAY, THREE_TIER = load_scenario("highway", SMALL), load_scenario("three-tier", SMALL)
_OFF_POLICY = "episodes=4,envs=2,learning_starts=16,batch_size=16"
QUICK = {
    "sb3:ppo": "episodes=4,envs=2,n_steps=16,batch_size=32",
    **{f"sb3:{name}": _OFF_POLICY for name in ("dqn", "ddpg", "td3", "sac")},
    **{
        f"torchrl:{name}": "episodes=4,envs=2,updates=2"
        for name in ("maddpg", "masac", "qmix", "vdn")
    },
}


def quick(name):
    return f"{name},{QUICK[name]}"


def trained(text, scenario, seed=0):
    agent, training = AgentSpec(text).make(scenario), Training(scenario, seed)
    agent.train(training)
    return agent, training


@pytest.mark.parametrize("scenario", [HIGHWAY, THREE_TIER], ids=["highway", "three-tier"])
@pytest.mark.parametrize("name", QUICK)
def test_it_trains_saves_loads_and_repeats(name, scenario):
    passed = list(check_agent(quick(name), scenario))
    assert passed[0] == "it is made and trains"
    assert passed[-1] == "its checkpoint loads and repeats it"


@pytest.mark.parametrize("name", QUICK)
def test_it_draws_a_curve_on_a_scenario_with_no_cloud_and_uneven_episodes(name, capfd):
    scenario = load_scenario("partial", SMALL | {"task_probability": 0.7})
    actions = ",actions=tier" if name in ("sb3:dqn", "torchrl:vdn") else ""
    curve = trained(quick(name) + actions, scenario)[1].curve
    assert len(curve) >= 2
    assert 3 <= curve[-1]["episodes"] <= 6  # PPO finishes its last rollout.
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "text",
    [
        "sb3:ppo,episodes=60,envs=10,n_steps=50,batch_size=250",
        "sb3:dqn,episodes=30,envs=10,learning_starts=300,train_freq=1,target_update_interval=200",
        "torchrl:maddpg,episodes=16,updates=8",
        "torchrl:vdn,episodes=40,updates=5",
    ],
)
def test_it_learns_to_cost_less_than_random(text):
    scenario = load_scenario("highway", {"vehicles": 6, "slots": 20})
    ours, random = (outcomes(name, scenario, 5).cost.mean() for name in (text, "random"))
    assert ours < 0.5 * random


@pytest.mark.parametrize("name", ["sb3:ppo", "sb3:td3"])
def test_each_decision_ends_up_with_its_own_tasks_reward(name, monkeypatch):
    """The buffer is compared with a replay of its actions, over the ends of two episodes."""
    from offramp_agents.libraries import sb3

    models, make = [], sb3._Sb3Agent.model
    monkeypatch.setattr(
        sb3._Sb3Agent,
        "model",
        lambda *given, **keys: models.append(make(*given, **keys)) or models[-1],
    )
    monkeypatch.setattr(sb3.VecNormalize, "normalize_reward", lambda self, reward: reward)
    settings = "n_steps=48,batch_size=48" if name == "sb3:ppo" else "learning_starts=1000"
    agent, training = trained(f"{name},episodes=4,envs=2,gamma=0,{settings}", HIGHWAY)
    if name == "sb3:ppo":
        buffer = models[-1].rollout_buffer
        actions = buffer.actions.reshape(2, 48, -1).swapaxes(0, 1).clip(-1, 1)
        stored = buffer.returns.reshape(2, 48).T
    else:
        buffer = models[-1].replay_buffer
        actions, stored = buffer.actions[:48], buffer.rewards[:48]
    cost = np.zeros((48, 2))
    with vector_env(HIGHWAY, 2, interface=agent.interface) as env:
        env.reset(seed=training.env_seed)
        for step, action in enumerate(actions):
            ended = env.step(agent.in_space(action)[:, None])[4]["outcomes"]
            cost[step // 24 * 24 + ended.step, ended.env] = ended.cost
    assert cost.all()
    assert stored == pytest.approx(-np.log1p(cost), abs=1e-4)


def test_the_librarys_settings_reach_it_and_its_checkpoint(tmp_path):
    text = quick("sb3:sac") + ",policy_kwargs={net_arch: [7], activation_fn: ELU}"
    folder = checkpoint(text, tmp_path, HIGHWAY)
    assert sorted(file.name for file in folder.iterdir()) == ["agent.json", "weights.safetensors"]
    first, activation = AgentSpec(str(folder)).make(HIGHWAY).policy.actor.latent_pi
    assert (first.out_features, type(activation).__name__) == (7, "ELU")


def test_only_a_shared_policy_serves_another_fleet(tmp_path):
    larger = load_scenario("highway", SMALL | {"vehicles": 5})
    assert len(outcomes(checkpoint(quick("torchrl:qmix"), tmp_path, HIGHWAY), larger, 1).cost) == 30
    checkpoint(quick("torchrl:qmix") + ",share_params=false", tmp_path, HIGHWAY)
    assert len(outcomes(tmp_path, HIGHWAY, 1).cost) == 24
    with pytest.raises(SettingError, match="train it anew"):
        outcomes(tmp_path, larger)


def test_levels_cover_shares_and_controls():
    agent = AgentSpec("sb3:dqn,share_levels=3,control_levels=2").make(HIGHWAY)
    with vector_env(HIGHWAY, 3, interface=agent.interface, pace="slot") as env:
        state = env.reset(seed=0)[1]["state"]
        placed = env.scheme.place(state, np.arange(env.scheme.choices).reshape(3, 4))
    parts = placed.share[..., 1], placed.controls["power"], placed.controls["frequency"]
    assert set(zip(*(part.round(3).ravel() for part in parts), strict=True)) == {
        (share, power, frequency)
        for share in (0, 0.5, 1)
        for power in (0.505, 1)
        for frequency in (0.55, 1)
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sb3:dqn,actions=split", "set actions=grid"),
        ("torchrl:qmix,controls=all,control_levels=9", "name fewer `controls`"),
        ("sb3:ppo,controls=channel", "needs `radio.v2i.sharing: channels`"),
        ("sb3:sac,gama=0.5", "did you mean 'gamma'"),
        ("sb3:sac,seed=1", "unknown setting 'seed'"),
        ("sb3:ppo,batch_size=1", "batch_size.* greater than 1"),
        ("sb3:ppo,policy_kwargs={activation_fn: Relu}", "Unknown activation_fn"),
        ("torchrl:masac,alpha=1", "did you mean '.*alpha"),
        ("sb3:ppo2", "did you mean 'sb3:ppo'"),
    ],
)
def test_a_mistake_gets_one_line_before_any_training(text, message):
    with pytest.raises(OfframpError, match=message) as refusal:
        AgentSpec(text).make(HIGHWAY)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "swept"),
    [
        ("sb3:ppo", "sb3:ppo,learning_rate=0.01,envs=2"),
        ("sb3:ppo,learning_rate=0.5", "sb3:ppo,learning_rate=0.5,envs=2"),
        ("torchrl:masac", "torchrl:masac,alpha_init=0.1,envs=2"),
    ],
)
def test_a_sweep_reaches_the_settings_that_go_to_the_library(name, swept):
    settings = {"learning_rate": 0.01, "alpha_init": 0.1, "envs": 2, "seed": 1}
    assert AgentSpec(name).with_those_it_takes(settings, HIGHWAY).text == swept


def test_an_application_is_refused():
    with pytest.raises(SettingError, match="sb3:ppo acts on no application; did you mean 'ppo'"):
        AgentSpec("sb3:ppo").on("application").learns  # noqa: B018


@pytest.mark.parametrize(
    ("name", "module"), [("sb3:td3", "stable_baselines3"), ("torchrl:vdn", "torchrl")]
)
def test_a_missing_library_names_the_extra(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    remedy = f"Agent {name}: it needs {module}: pip install '.[baselines]'"
    with pytest.raises(SettingError, match=f"^{re.escape(remedy)}$"):
        AgentSpec(name).make(HIGHWAY)


def test_listing_the_agents_loads_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "offramp_experiments", "list"]
    listed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "torchrl:qmix" in listed.stdout
    assert not re.search("stable_baselines3|torchrl", listed.stderr)


def test_the_study_gives_every_learner_the_same_episodes():
    study, beside = load_study("baselines")
    cells = cells_of(study, beside)
    names = {name for name, one in recipes.ALGORITHMS.items() if one.library}
    assert names == QUICK.keys()
    for experiment in {cell.experiment for cell in cells}:
        learners = [c for c in cells if c.experiment == experiment and c.trains and c.seed == 0]
        assert {cell.agent.name for cell in learners} > names
        assert len({cell.make_agent().config.episodes for cell in learners}) == 1
