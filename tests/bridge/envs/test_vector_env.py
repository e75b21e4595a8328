import numba
import numpy as np
import pytest

from offramp import ActionError, SettingError, SimulatorError, Status, Tier, vector_env
from offramp.actions import Placement
from support import assert_same, finish, outcomes_of


def random_tier(state):
    return (state.luck * 3).astype(int)


def test_shapes_and_the_end_of_an_episode(host):
    with vector_env("three-tier", num_envs=3, vehicles=4, slots=5, host=host) as env:
        obs, info = env.reset(seed=0)
        assert (obs.shape, obs.dtype) == ((3, 4, 13), np.float32)
        assert info["action_mask"].shape == (3, 4, 3)
        first = obs
        for step in range(5):
            assert ((obs >= 0) & (obs <= 1)).all()
            obs, reward, terminated, truncated, info = env.step(np.ones((3, 4), int))
            assert reward.shape == terminated.shape == truncated.shape == (3, 4)
            assert not terminated.any()
            assert (truncated == (step == 4)).all()
        assert info["state"].slot.tolist() == [0, 0, 0]
        assert info["final_obs"][..., 8].any()
        assert not obs[..., 8].any()
        assert not np.array_equal(obs, first)
        np.testing.assert_array_equal(env.reset(seed=0)[0], first)


def test_the_observation_is_equation_15():
    with vector_env(num_envs=4) as env:
        _, info = env.reset(seed=1)
        for _ in range(6):
            obs, *_, info = env.step(random_tier(info["state"]))
    state = info["state"]
    assert state.helper_count.min() == 0 < 2 <= state.helper_count.max()
    for at in np.ndindex(4, 20):
        load, rsu, count = state.load[at[0]], state.rsu[at], state.helper_count[at]
        helpers = state.helper_server[at][:count]
        rates = state.helper_rate_bps[at][:count] / (state.uploads[at[0], helpers] + 1)
        near = (
            [1 - load[helpers].mean(), load[helpers].mean(), rates.mean() / 110e6]
            if count
            else [0, 1, 0]
        )
        task = [
            state.input_bits[at] / 17.6e6,
            state.length_gi[at] / 22,
            (0.5, 0.8, 0.25)[at[1] % 3],
            state.deadline_s[at] / 1.5,
        ]
        rate = state.v2i_rate_bps[at] / (state.rsu[at[0]] == rsu).sum()
        expected = [
            *task,
            1 - load[0],
            load[0],
            50 / 220,
            1 - load[rsu],
            load[rsu],
            rate / 220e6,
            *near,
        ]
        assert obs[at].tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("agent", "scenario"), [("randomss,selector=default", "three-tier"), ("grid", "partial")]
)
def test_a_simulation_in_a_batch_equals_its_seed_alone(agent, scenario):
    batch, alone = (outcomes_of(agent, scenario, seeds, slots=12) for seeds in ([4, 5, 6], [5]))
    own = batch.env == 1
    assert_same(
        type(batch)({name: array[own] for name, array in batch.arrays.items() if name != "env"}),
        alone,
    )


def test_threads_do_not_change_results(host):
    results = []
    for threads in (1, 2):
        with vector_env(num_envs=3, slots=20, host=host, threads=threads, autoreset=False) as env:
            results.append(finish(env, random_tier))
    assert_same(*results)


def test_every_agent_meets_the_same_tasks():
    seen = []
    for tier in (Tier.CLOUD, Tier.VEHICLE):
        with vector_env(task_probability=0.5, slots=6) as env:
            env.reset(seed=3)
            states = [env.step(np.full((1, 20), tier))[4]["state"] for _ in range(9)]
        seen.append([[state.task, state.length_gi, state.x_m] for state in states])
    np.testing.assert_array_equal(*seen)


@pytest.mark.parametrize("selector", ["ss", "ss-live"])
def test_deciding_task_by_task_equals_deciding_by_slot(selector):
    results = []
    for pace in ("slot", "task"):
        with vector_env(
            num_envs=3,
            slots=25,
            vehicles=30,
            task_probability=0.8,
            pace=pace,
            selector=selector,
            autoreset=False,
        ) as env:
            results.append(
                finish(env, lambda state: np.where(state.luck < 0.7, Tier.EDGE, Tier.VEHICLE))
            )
        del results[-1].arrays["step"]
    assert_same(*results)


def test_rewards_add_up_to_realised_utility_and_name_their_decision():
    with vector_env(slots=10, vehicles=6) as env:
        _, info = env.reset(seed=0)
        paid, earned = np.zeros(6), np.zeros((10, 6))
        for _ in range(10):
            _, reward, _, _, info = env.step(random_tier(info["state"]))
            ended, credit = info["outcomes"], info["credit"]
            paid += reward[0]
            np.testing.assert_array_equal(credit.step * 0.5, ended.created_s)
            earned[credit.step, credit.row] = 0.8 * ended.qoe - 0.2 * ended.energy_j / 20
    assert paid == pytest.approx(earned.sum(axis=0), abs=1e-5)


def test_the_shaped_reward_of_a_first_task():
    with vector_env(vehicles=1, service_vehicles=0, reward="shaped") as env:
        env.reset(seed=0)
        _, reward, _, _, info = env.step([[Tier.EDGE]])
        utility = 0.8 - 0.2 * info["outcomes"].energy_j.item() / 20
        assert reward.item() == pytest.approx(0.35 * 2 * utility)
        assert env.step([[Tier.VEHICLE]])[1].item() == pytest.approx(-0.4)


def test_the_delay_reward_foretells_the_outcome():
    with vector_env("partial", 4, autoreset=False) as env:
        _, info = env.reset(seed=0)
        foretold, realised = {}, {}
        while not info["state"].over.all():
            *_, info = env.step((info["state"].luck * 22).astype(int))
            credit, ended = info["credit"], info["outcomes"]
            foretold |= dict(
                zip(zip(credit.env, credit.step, strict=True), credit.value, strict=True)
            )
            value = np.where(
                ended.status == 0, (ended.created_s - ended.finished_s) / ended.deadline_s, -1
            )
            realised |= dict(zip(zip(ended.env, ended.step, strict=True), value, strict=True))
    assert realised == pytest.approx(foretold, abs=1e-6)


def test_priority_sets_the_service_order():
    task = {"input_kb": 0, "length_gi": 6, "deadline_s": 1}
    settings = {"applications.task": task, "road.speed_factor": 0}
    for priority, winner in (([[0, 1]], 0), ([[1, 0]], 1)):
        with vector_env(
            "partial", vehicles=2, slots=1, task_probability=1, pace="slot", **settings
        ) as env:
            env.reset(seed=0)
            ended = env.step([[10, 10]], priority=priority)[4]["outcomes"]
        assert dict(zip(ended.vehicle, ended.status, strict=True)) == {
            winner: 0,
            1 - winner: Status.DEADLINE,
        }


def test_failures_name_their_cause():
    fast = outcomes_of("randomss", "three-tier", range(3), **{"road.speed_factor": 10})
    assert set(fast.status) == set(Status) - {
        Status.DEADLINE,
        Status.BATTERY_EMPTY,
        Status.OFF_ROAD,
        Status.DECLINED,
    }
    handed_over = fast.status == Status.HANDOVER
    assert (fast.tier_share[handed_over, Tier.VEHICLE] == 0).all()
    assert (fast.tier_share[fast.status == Status.V2V_LOST, Tier.VEHICLE] == 1).all()
    assert (fast.energy_j[handed_over] > 0).all()


def test_a_battery_drains_with_work_and_then_refuses_it():
    battery = {"start": 1, "capacity_j": 27}  # A navigation task takes about 6 J.
    ended = outcomes_of("local", "combined", [0], vehicles=1, slots=8, slot_s=1, battery=battery)
    assert ended.status.tolist() == [Status.COMPLETED] * 5 + [Status.BATTERY_EMPTY] * 3


def test_vms_of_a_server_take_turns():
    slow = {"vms": 3, "gips": 0.01}
    ended = outcomes_of(
        "cloud", "three-tier", [0], vehicles=1, slots=300, cloud=slow, **{"road.speed_factor": 0}
    )
    assert (ended.status == Status.COMPLETED).sum() == 3 * int(100 / 1.2)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([[0, 3]], r"Action 3 at \[0, 1\].*0 to 2"),
        ([[0, -1]], "0 to 2"),
        ([[0, 0.5]], "whole number"),
        ([[0, np.nan]], "finite"),
        ([0, 1], r"shape \(1, 2\)"),
        ([["edge", "cloud"]], "numbers"),
        ([[0], [0, 1]], "shape"),
        (Placement(np.array([[[0], [99]]]), np.ones((1, 2, 1))), "-1 to 17"),
        (Placement(np.zeros((1, 2, 1), int), np.full((1, 2, 1), 0.5)), "add up to 1"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(actions, cause):
    with vector_env(vehicles=2) as env:
        env.reset(seed=0)
        with pytest.raises(ActionError, match=cause):
            env.step(actions)
        after_refusal = env.step([[1, 1]])[0]
        env.reset(seed=0)
        np.testing.assert_array_equal(after_refusal, env.step([[1, 1]])[0])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"selector": "sss"}, "did you mean 'ss'"),
        ({"host": "cloudsim"}, "did you mean 'edgecloudsim'"),
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 60_000, "vehicles": 20_000}, "1 GiB"),
        ({"actions": "grid"}, "divisible"),
    ],
)
def test_wrong_arguments(settings, cause):
    with pytest.raises(SettingError, match=cause):
        vector_env(**settings)


def test_misuse():
    with vector_env() as env:
        with pytest.raises(SimulatorError, match="reset"):
            env.step(np.ones((1, 20), int))
        with pytest.raises(SettingError, match="seed"):
            env.reset(seed=-1)
    with pytest.raises(SimulatorError, match="closed"):
        env.reset()


@pytest.mark.parametrize("reward", ["utility", "shaped"])
def test_what_a_step_gave_stays_as_it_was(reward):
    def arrays(obs, earned, terminated, truncated, info):
        masks = info["active"], info["action_mask"], info.get("final_obs", obs)
        return obs, earned, terminated, truncated, *masks, *info["credit"], info["state"].load

    with vector_env(vehicles=3, slots=2, pace="task", reward=reward) as env:
        env.reset(seed=0)
        given, copies = [], []
        for _ in range(8):
            given += arrays(*env.step([[Tier.EDGE]]))
            copies += [array.copy() for array in given[len(copies) :]]
    assert all(map(np.array_equal, given, copies, strict=True))


def test_a_users_function_may_keep_the_states_and_may_be_compiled():
    kept, doubled = [], numba.njit(lambda values: 2 * values)

    def observation(state):
        kept.append(state)
        return doubled(state.length_gi)[..., None]

    with vector_env(vehicles=2, observation=observation, actions="server") as env:
        env.reset(seed=0)
        for _ in range(2):
            obs, *_, info = env.step([[1, 1]])
    assert [state.step.item() for state in kept] == [0, 1, 2]
    assert obs[..., 0] == pytest.approx(2 * info["state"].length_gi)


def test_actions_may_be_any_kind_of_number_in_any_layout():
    actions = np.array([[0, 1, 2], [1, 1, 0]])
    with vector_env(num_envs=2, vehicles=3) as env:
        state = env.reset(seed=0)[1]["state"]
        for kind in (np.uint8, np.int32, np.float16, np.longdouble):
            given = np.asfortranarray(actions, kind)
            np.testing.assert_array_equal(env.scheme.read(state, given), actions)
        for wrong in (np.inf, 1e300, np.uint64(2**64 - 2)):
            with pytest.raises(ActionError, match=r"at \[0, 0\]"):
                env.step(np.full((2, 3), wrong))
