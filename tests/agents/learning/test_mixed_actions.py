"""The learners and `random` on a scenario with controls and a cost."""

import numpy as np
import pytest
import torch

from offramp import SettingError, Tier, VectorEnv, load_scenario
from offramp_agents.checker import check_agent
from offramp_agents.draws import uniforms
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.ppo import Critic
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from support import DATA, assert_same, outcomes_of

SMALL = {"vehicles": 4, "slots": 5}
CHANNELS = {"radio.v2i.sharing": "channels"}
BRIEF = "episodes=4,envs=2"


def trained(text, scenario):
    agent = AgentSpec(text).make(scenario)
    agent.train(Training(scenario))
    return agent


@pytest.mark.parametrize("name", ["mappo", "ippo"])
def test_it_learns_the_cheapest_frequency_of_a_lone_local_task(name):
    """Sending costs too much, and the closed form is (0.5 / (2 x 4 x 1e-27))^(1/3) Hz."""
    changes = {"objective.vehicle_energy": 4, "objective.server_energy": 4}
    scenario = load_scenario("highway", SMALL | changes | {"applications.task.input_kb": 10})
    ended = outcomes_of(trained(f"{name},episodes=1280,envs=32", scenario), scenario, range(3))
    assert (ended.tier_share[:, Tier.LOCAL] == 1).all()
    assert 0.08 / (ended.finished_s - ended.created_s) == pytest.approx(0.397, rel=0.1)


@pytest.mark.parametrize(
    ("text", "changes", "controls"),
    [
        ("mappo", {}, ("power", "frequency", "bandwidth", "compute")),
        ("ippo,sample=true", CHANNELS, ("power", "frequency", "compute", "channel")),
        ("mappo,controls=[power,frequency],actions=grid", {}, ("power", "frequency")),
        ("mappo,controls=[]", {"discipline": "edf"}, ()),
        ("madrlss,reward=cost,actions=tier", {"task_probability": 0.5} | CHANNELS, None),
        ("ddqn,reward=cost", {"discipline": "fifo"}, ()),
    ],
)
def test_it_passes_the_checker_and_its_checkpoint_serves_another_fleet(
    text, changes, controls, tmp_path
):
    scenario = load_scenario("highway", SMALL | changes)
    assert len(list(check_agent(f"{text},{BRIEF}", scenario))) == 5
    (agent := trained(f"{text},{BRIEF}", scenario)).save(tmp_path)
    assert controls in (None, agent.interface.controls)
    assert_same(
        *(outcomes_of(one, scenario, [0], vehicles=7) for one in (agent, str(tmp_path))),
    )


def test_a_checkpoint_refuses_other_controls_and_other_channels(tmp_path):
    trained(f"mappo,controls=power,{BRIEF}", load_scenario("highway", SMALL)).save(tmp_path)
    with pytest.raises(SettingError, match=r"trained with controls=\[power\]"):
        AgentSpec(f"{tmp_path},controls=compute").make(load_scenario("highway"))
    with pytest.raises(SettingError, match="trained with other channels"):
        AgentSpec(str(tmp_path)).make(load_scenario("highway", CHANNELS))


@pytest.mark.parametrize("name", ["mappo", "mad3qnss"])
def test_an_earlier_checkpoint_acts_as_before_where_there_is_an_objective(name):
    changes = {"vehicles": 2, "slots": 5, "service_vehicles": 0}
    before, now = (
        outcomes_of(str(DATA / "format-1" / name), "three-tier", [0], **changes, **more)
        for more in ({}, {"objective": {"delay": 1}})
    )
    np.testing.assert_array_equal(now.finished_s, before.finished_s)


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        *[(name, "reward=cost") for name in ("ddqn", "mad3qnss", "madrlss", "madrl-default")],
        ("mappo,decoupled=true", r"actions=grid,controls=\[\]"),
        ("mappo,controls=channel", "radio.v2i.sharing: channels"),
        ("cloud", "cloud.gips="),
    ],
)
def test_an_agent_that_does_not_fit_highway_names_the_setting(text, setting):
    with pytest.raises(SettingError, match=setting):
        AgentSpec(text).make(load_scenario("highway"))


@pytest.mark.parametrize(("view", "inputs"), [("local", 3), ("pooled", 6)])
def test_only_a_local_critic_ignores_the_other_vehicles(view, inputs):
    critic = Critic(Stack(1, (inputs, 8, 1), 1, torch.Generator()), 0, 0, view)
    obs = torch.rand((1, 4, 3), generator=torch.Generator()).repeat(2, 1, 1)
    obs[1, 1:] += 1
    first, second = critic._values(obs)[:, 0].tolist()
    assert (first == pytest.approx(second)) == (view == "local")


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined", "highway"])
def test_random_repeats_in_any_batch_and_on_any_host(name, host):
    scenario = load_scenario(name, SMALL)
    alone, batch = (
        outcomes_of("random", scenario, [2], host),
        outcomes_of("random", scenario, [1, 2]),
    )
    assert alone.finished_s == pytest.approx(batch.finished_s[batch.env == 1], rel=1e-9)
    assert len(set(alone.server)) > 1


def test_random_draws_every_open_option_and_the_whole_range_of_each_control():
    scenario = load_scenario("highway", CHANNELS)
    agent = AgentSpec("random,actions=tier").make(scenario)
    with VectorEnv(scenario, agent.interface, 100) as env:
        obs, info = env.reset(seed=0)
        placed = env.scheme.place(state := info["state"], agent.act(obs, info))
    local, edge = (placed.server[..., 0] == one for one in (state.own_server, state.rsu))
    assert (local | edge).all()
    assert local.mean() == pytest.approx(0.5, abs=0.04)
    channels = np.bincount(placed.controls["channel"].astype(int).flat)
    assert channels / 2000 == pytest.approx([0.2] * 5, abs=0.03)
    quartiles = np.quantile(placed.controls["frequency"], [0, 0.25, 0.5, 1])
    assert quartiles == pytest.approx([0.1, 0.325, 0.55, 1], abs=0.03)


def test_a_tasks_draws_are_uniform_and_independent():
    luck = np.linspace(0, 1, 20_000, endpoint=False)[None]
    drawn = uniforms(luck, 4)[0]
    assert np.sort(drawn, axis=0) == pytest.approx(luck.T.repeat(4, axis=1), abs=0.015)
    assert np.corrcoef(np.vstack([drawn.T, luck])) == pytest.approx(np.eye(5), abs=0.03)
