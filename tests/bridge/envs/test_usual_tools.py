"""The wrappers of Gymnasium and SuperSuit, and what they need of an environment."""

import pickle
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import offramp
from offramp import ActionError, SettingError, SimulatorError, Tier
from offramp.state import DECLINE

SMALL = {"vehicles": 4, "slots": 3}
UNEVEN = SMALL | {"task_probability": 0.6}
"""At the task pace, its episodes differ in length."""
NAME = "offramp/ThreeTier-v0"


@pytest.mark.parametrize("reward", ["utility", "shaped"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_equals_gymnasiums_own(mode, reward):
    settings = UNEVEN | {"reward": reward}
    with (
        closing(gymnasium.make_vec(NAME, 3, autoreset_mode=mode, **settings)) as ours,
        closing(gymnasium.make_vec(NAME, 3, "sync", {"autoreset_mode": mode}, **settings)) as their,
    ):
        assert ours.metadata["autoreset_mode"] == mode
        assert np.array_equal(ours.reset(seed=7)[0], their.reset(seed=7)[0])
        ours.action_space.seed(0)
        ended_apart = 0
        for step in range(50):
            actions = ours.action_space.sample()
            (*got, info), (*wanted, their_info) = ours.step(actions), their.step(actions)
            assert all(map(np.array_equal, got, wanted, strict=True))
            assert np.array_equal(info["action_mask"], their_info["action_mask"])
            ended_apart += got[3].sum() == 1
            if mode == AutoresetMode.DISABLED and got[3].any():
                first = [
                    env.reset(seed=step if step % 2 else None, options={"reset_mask": got[3]})[0]
                    for env in (ours, their)
                ]
                assert np.array_equal(*first)
    assert ended_apart >= 3


def test_mistakes_in_resetting_are_named():
    with pytest.raises(SettingError, match="did you mean 'NextStep'"):
        offramp.gymnasium_vector_env(autoreset_mode="next_step")
    with closing(
        offramp.gymnasium_vector_env("three-tier", 2, autoreset_mode="Disabled", **SMALL)
    ) as env:
        with pytest.raises(SimulatorError, match="first reset"):
            env.reset(options={"reset_mask": np.array([True, False])})
        env.reset(seed=0)
        with pytest.raises(SettingError, match="2 truth values"):
            env.reset(options={"reset_mask": np.array([0, 1])})
        while not env.step([1, 1])[3].any():
            pass
        with pytest.raises(SimulatorError, match="reset_mask"):
            env.step([1, 1])


def test_gymnasiums_vector_wrappers_run_and_count_right():
    env = gymnasium.make_vec("offramp/Highway-v0", 2, autoreset_mode="NextStep", **SMALL)
    env = counted = wrappers.RecordEpisodeStatistics(env)
    env = wrappers.RescaleObservation(env, np.float32(-1), np.float32(1))
    env = wrappers.NormalizeReward(wrappers.NormalizeObservation(env))
    env = wrappers.DictInfoToList(wrappers.ClipAction(env))
    with closing(env), offramp.gymnasium_env("highway", **SMALL) as single:
        env.reset(seed=3)
        for _ in range(3 * 13):
            assert np.isfinite(env.step(np.full((2, 1), 7, np.float32))[0]).all()
        returns = []
        for seed in (3, None, None):
            single.reset(seed=seed)
            returns.append(sum(single.step([1.0])[1] for _ in range(12)))
    assert list(counted.length_queue) == [12] * 6
    assert list(counted.return_queue)[::2] == pytest.approx(returns)


def _first_steps(env):
    with closing(env):
        obs = env.reset(seed=4)[0]
        if isinstance(env, offramp.ParallelEnv):
            return obs, env.step(dict.fromkeys(env.agents, 1))[:2]
        rows = np.shape(obs)[:-1]
        return obs, [env.step(np.ones(rows, int))[:4] for _ in range(14)]


@pytest.mark.parametrize(
    "make",
    [
        lambda **keys: offramp.vector_env(num_envs=2, autoreset=False, pay_in_flight=False, **keys),
        offramp.parallel_env,
        offramp.gymnasium_env,
        lambda **keys: offramp.gymnasium_vector_env(num_envs=2, autoreset_mode="NextStep", **keys),
        lambda **keys: offramp.ParallelEnv(offramp.vector_env(**keys)),
    ],
)
def test_a_pickled_environment_is_a_new_one_with_the_same_arguments(make):
    slots = 20 if make is offramp.gymnasium_env else 3
    env = make(vehicles=4, slots=slots, selector="default")
    copy = pickle.loads(pickle.dumps(env))
    assert type(copy) is type(env)
    np.testing.assert_equal(_first_steps(env), _first_steps(copy))


def test_a_pickled_application_is_a_new_one(kiosk):
    with offramp.gymnasium_env(f"app:{kiosk}") as env, pickle.loads(pickle.dumps(env)) as copy:
        assert np.array_equal(env.reset(seed=1)[0], copy.reset(seed=1)[0])


def test_supersuit_concatenates_copies_for_stable_baselines3():
    supersuit, sb3 = pytest.importorskip("supersuit"), pytest.importorskip("stable_baselines3")
    with offramp.parallel_env("highway", **SMALL) as zoo:
        by_vehicle = supersuit.pettingzoo_env_to_vec_env_v1(zoo)
        env = supersuit.concat_vec_envs_v1(by_vehicle, 2, base_class="stable_baselines3")
    with closing(env):
        obs = env.reset()
        assert obs.shape == (8, 21)
        assert not np.array_equal(obs[:4], obs[4:])
        model = sb3.PPO("MlpPolicy", env, n_steps=8, n_epochs=1).learn(64)
    assert model.rollout_buffer.rewards.sum() < 0


@pytest.mark.parametrize("controls", [(), "power"])
def test_with_no_cloud_the_choices_start_at_0(controls):
    settings = SMALL | {"actions": "tier", "controls": controls}

    def action(choice):
        return {"action": choice, "power": [1.0]} if controls else choice

    with offramp.gymnasium_env("partial", **settings) as env:
        assert (env.action_space["action"] if controls else env.action_space) == Discrete(3)
        env.reset(seed=0)
        for wrong in (-1, 3, -3):
            with pytest.raises(ActionError, match="from 0 to 2"):
                env.step(action(wrong))
        own, orders = env.view.state.own_server[0, 0], env.view.env.batch.orders
        for choice, server in ((Tier.LOCAL - 1, own), (DECLINE, DECLINE)):
            env.step(action(choice))
            assert orders.server[0, 0, 0] == server
    with offramp.parallel_env("partial", **settings | {"actions": "server"}) as env:
        env.reset(seed=0)
        env.step(dict.fromkeys(env.agents, action(0)))
        assert env.view.env.batch.orders.server[0, 0, 0] == 1


@pytest.mark.parametrize("pace", ["task", "slot"])
def test_maskable_ppo_takes_only_open_actions(pace):
    contrib = pytest.importorskip("sb3_contrib")
    with offramp.gymnasium_env("partial", actions="server", pace=pace, **SMALL) as env:
        info = env.reset(seed=0)[1]
        assert np.array_equal(env.action_masks(), info["action_mask"].ravel())
        buffer = contrib.MaskablePPO("MlpPolicy", env, n_steps=64).learn(64).rollout_buffer
    masks = buffer.action_masks.reshape(buffer.actions.size, -1)
    assert not masks.all()
    assert masks[np.arange(len(masks)), buffer.actions.ravel().astype(int)].all()


def test_a_box_has_no_action_masks():
    with offramp.gymnasium_env("highway") as env, pytest.raises(SettingError, match="choices"):
        env.action_masks()


@pytest.mark.parametrize("observation", ["tiers", "splits", "resources"])
@pytest.mark.parametrize(
    ("scenario", "keys"),
    [
        ("highway", {}),
        ("highway", {"radio.v2i.sharing": "channels", "task_probability": 0.5}),
        ("partial", {}),
        ("combined", {}),
        ("city", {}),
    ],
)
def test_observations_keep_their_bounds(scenario, keys, observation):
    keys = keys | {"observation": observation, "slots": 25, "flat": True, "controls": "all"}
    if scenario == "city":
        keys["local"] = {"gips": 1}
    with closing(offramp.gymnasium_vector_env(scenario, 4, pace="slot", **keys)) as env:
        space = env.observation_space
        assert (space.low == 0).all()
        assert np.isfinite(space.high).mean() > 0.75
        assert env.reset(seed=0)[0] in space
        env.action_space.seed(0)
        for _ in range(30):
            assert env.step(env.action_space.sample())[0] in space


def test_an_own_observation_has_no_bounds():
    with offramp.gymnasium_env(observation=lambda state: -state.x_m[..., None]) as env:
        assert env.reset(seed=0)[0] in env.observation_space


@pytest.mark.parametrize("autoreset", [True, False])
def test_tasks_in_flight_can_be_left_to_the_last_observations_value(autoreset):
    """The last reward is then the one that the same step earns in a longer episode."""

    def steps(slots, **keys):
        with offramp.vector_env("highway", 2, slots=slots, autoreset=autoreset, **keys) as env:
            env.reset(seed=0)
            return [env.step(np.full((2, 20, 1), 0.2)) for _ in range(3)]

    longer, paid, unpaid = steps(4), steps(3), steps(3, pay_in_flight=False)
    assert all(np.array_equal(one[1], other[1]) for one, other in zip(longer, unpaid, strict=True))
    assert paid[-1][1].sum() < unpaid[-1][1].sum() < 0
    assert unpaid[-1][4]["credit"].value.sum() == pytest.approx(paid[-1][1].sum())
