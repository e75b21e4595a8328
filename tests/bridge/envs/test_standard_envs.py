import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import offramp
from offramp import ActionError, SettingError, SimulatorError, Tier
from offramp.render.picture import COLOURS
from offramp.state import DECLINE, NOBODY

pytestmark = pytest.mark.filterwarnings("ignore:.*Box observation space m")
SMALL = {"vehicles": 6, "slots": 5}
CASES = [
    ("three-tier", {}),
    ("three-tier", {"actions": "server", "task_probability": 0.5}),
    ("partial", {}),
    ("partial", {"actions": "split", "pace": "slot"}),
    ("partial", {"actions": "tier"}),
    ("partial", {"actions": "server", "pace": "slot"}),
    ("combined", {}),
]


@pytest.mark.parametrize(("scenario", "settings"), CASES)
def test_pettingzoo_api_and_seed_tests_pass(host, scenario, settings, recwarn):
    def make():
        return offramp.parallel_env(scenario, host=host, **SMALL, **settings)

    with make() as env:
        parallel_api_test(env)
        assert env.agents == []
        assert env.state() in env.state_space
    parallel_seed_test(make)
    assert [str(one.message) for one in recwarn if one.category is UserWarning] == []


@pytest.mark.parametrize(("scenario", "settings"), CASES)
def test_gymnasium_check_env_passes(host, scenario, settings):
    name = f"offramp/{scenario.title().replace('-', '')}-v0"
    with gymnasium.make(name, host=host.name, **SMALL, **settings) as env:
        assert env.unwrapped.view.env.host.name == host.name
    with offramp.gymnasium_env(
        scenario, host=host, render_mode="rgb_array", **SMALL, **settings
    ) as env:
        env.spec = gymnasium.spec(name)
        check_env(env)


@pytest.mark.parametrize("imports", ["offramp, gymnasium", "gymnasium, offramp"])
def test_names_are_registered_in_either_import_order(imports):
    code = f"import {imports}; print(gymnasium.spec('offramp/Partial-v0').kwargs['scenario'])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "partial\n"


@pytest.mark.parametrize("pace", ["slot", "task"])
def test_parallel_env_shows_the_vector_env_and_pays_the_vehicle_that_decided(pace):
    settings = SMALL | {"pace": pace, "reward": lambda ended: ended.qoe, "task_probability": 0.7}
    paid, earned = np.zeros(6), np.zeros(6)
    with (
        offramp.parallel_env(**settings) as env,
        offramp.vector_env(autoreset=False, **settings) as arrays,
    ):
        seen, infos = env.reset(seed=5)
        obs, info = arrays.reset(seed=5)
        while env.agents:
            vehicles = info["state"].vehicle
            assert np.array_equal([seen[f"vehicle_{one}"] for one in vehicles[0]], obs[0])
            assert np.array_equal(env.state(), np.concatenate(list(seen.values())))
            actions = {name: int(name[-1]) % 3 for name in env.agents if infos[name]["active"]}
            seen, rewards, _, _, infos = env.step(actions)
            obs, _, _, _, info = arrays.step(vehicles % 3)
            paid += list(rewards.values())
            np.add.at(earned, info["outcomes"].vehicle, info["outcomes"].qoe)
        assert info["state"].over.all()
        with pytest.raises(SimulatorError, match="reset"):
            env.step({})
    assert earned.sum() > 0
    assert paid == pytest.approx(earned)


@pytest.mark.parametrize("pace", ["slot", "task"])
def test_vector_env_equals_gymnasiums_own_over_single_envs(pace):
    name, settings = "offramp/Partial-v0", SMALL | {"pace": pace}
    ours = gymnasium.make_vec(name, 3, **settings)
    theirs = gymnasium.make_vec(
        name, 3, "sync", {"autoreset_mode": ours.metadata["autoreset_mode"]}, **settings
    )
    assert isinstance(ours, offramp.GymnasiumVectorEnv)
    assert np.array_equal(ours.reset(seed=7)[0], theirs.reset(seed=7)[0])
    ours.action_space.seed(0)
    endings = 0
    for _ in range(40):
        actions = ours.action_space.sample()
        (*got, info), (*wanted, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, got, wanted, strict=True))
        assert np.array_equal(info["action_mask"], their_info["action_mask"])
        for index in np.flatnonzero(got[3]):
            endings += 1
            assert np.array_equal(info["final_obs"][index], their_info["final_obs"][index])
    assert endings >= 3
    ours.close()
    theirs.close()


@pytest.mark.parametrize("name", ["three-tier", "partial"])
def test_gymnasium_shows_the_vector_env_and_leaves_earlier_steps_alone(name):
    settings = SMALL | {"pace": "task"}
    with (
        offramp.gymnasium_env(name, **settings) as env,
        offramp.vector_env(name, autoreset=False, **settings) as arrays,
    ):
        env.reset(seed=2)
        arrays.reset(seed=2)
        steps = [(env.step(1), arrays.step([[1]]))]
        while not steps[-1][0][3]:
            steps.append((env.step(1), arrays.step([[1]])))
    for (*shown, info), (*whole, their_info) in steps:
        assert all(
            np.array_equal(one, other[0, 0]) for one, other in zip(shown, whole, strict=True)
        )
        assert all(np.array_equal(info[key], their_info[key][0, 0]) for key in info)


def test_unseeded_environments_differ():
    with offramp.gymnasium_env(**SMALL) as one, offramp.gymnasium_env(**SMALL) as other:
        assert not np.array_equal(one.reset()[0], other.reset()[0])


@pytest.mark.parametrize("action", [float("nan"), 3, -1, 0.5, [1, 1], "edge", None])
def test_a_bad_action_is_refused_and_the_episode_goes_on(action):
    with offramp.parallel_env(**SMALL) as env, offramp.gymnasium_env(**SMALL) as single:
        env.reset(seed=0)
        good = dict.fromkeys(env.agents, 1)
        with pytest.raises(ActionError, match="vehicle_4"):
            env.step(good | {"vehicle_4": action})
        after = env.step(good)[0]
        env.reset(seed=0)
        assert np.array_equal(after["vehicle_4"], env.step(good)[0]["vehicle_4"])
        single.reset(seed=0)
        with pytest.raises(ActionError):
            single.step(action)
        single.step(1)
        assert single.view.state.step[0] == 1


def test_server_mask_lists_what_is_in_reach():
    with offramp.parallel_env(actions="server", vehicles=40) as env:
        infos, state = env.reset(seed=1)[1], env.view.state
    assert state.helper_count.max() > 0
    for row, info in enumerate(infos.values()):
        helpers = state.helper_server[0, row, : state.helper_count[0, row]]
        assert set(np.flatnonzero(info["action_mask"])) == {*range(11), *helpers}


def test_functions_stand_in_for_all_four_parts():
    def cloud_or_edge(state, actions):
        return np.where(actions == 1, state.rsu, 0)

    settings = SMALL | {
        "observation": lambda state: state.length_gi[..., None],
        "reward": offramp.AtDecision(lambda state, placement: placement.server[..., 0]),
    }
    scheme = offramp.action_scheme(cloud_or_edge, choices=2)
    with offramp.gymnasium_env(actions=scheme, **settings) as env:
        assert env.action_space == gymnasium.spaces.Discrete(2)
        obs, state = env.reset(seed=0)[0], env.view.state
        assert obs == pytest.approx(state.length_gi[0])
        assert env.step(1)[1] == state.rsu[0, 0]
    with offramp.gymnasium_env(selector=lambda state, tier: tier + 7, **settings) as env:
        env.reset(seed=0)
        assert env.step(Tier.EDGE)[1] == 8
    with offramp.vector_env(actions=cloud_or_edge, **settings) as env:
        state = env.reset(seed=0)[1]["state"]
        assert np.array_equal(env.step(np.ones((1, 6)))[1], state.rsu)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observation": lambda state: state.x_m}, "observation <lambda> must give .* shape"),
        ({"observation": lambda state: state.x_m[..., None] * np.nan}, "not finite"),
        ({"reward": lambda ended: 1}, "reward <lambda> must give"),
        ({"selector": lambda state, tier: tier + 99}, "selector.*whole number"),
        ({"selector": 3}, "a name or a function"),
        ({"actions": lambda state, actions: actions}, "choices=N"),
        ({"actions": offramp.action_scheme(lambda _, a: a + 99, choices=2)}, "whole number"),
        ({"render_mode": "ansi"}, "render mode"),
    ],
)
def test_a_faulty_function_is_named(settings, message):
    def one_step():
        with offramp.gymnasium_env(**SMALL, **settings) as env:
            env.reset(seed=0)
            env.step(1)

    with pytest.raises((SettingError, ActionError), match=message):
        one_step()


def test_render_shows_where_the_tasks_went():
    def pixels(tier):
        with offramp.parallel_env(render_mode="rgb_array", **SMALL) as env:
            env.reset(seed=0)
            env.step(dict.fromkeys(env.agents, tier))
            frame = env.render()
        return (frame == list(bytes.fromhex(COLOURS["cloud"][1:]))).all(axis=2).sum()

    assert pixels(Tier.CLOUD) > pixels(Tier.EDGE) + 1000


def test_render_shows_a_declined_task_as_one_that_was_not_sent():
    def frame(server):
        actions = offramp.action_scheme(lambda state, _: np.full_like(state.rsu, server), choices=1)
        with offramp.parallel_env(render_mode="rgb_array", actions=actions, **SMALL) as env:
            env.reset(seed=0)
            env.step(dict.fromkeys(env.agents, 0))
            return env.render()

    assert np.array_equal(frame(DECLINE), frame(NOBODY))
