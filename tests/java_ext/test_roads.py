"""RSU sites, unequal servers, arrival processes, fading and parked vehicles."""

from contextlib import closing

import numpy as np
import pytest
from scipy import stats

from offramp import Placement, Status, Tier, load_scenario, parallel_env, vector_env
from offramp.splitting import branches
from predictions import predicted_j
from support import finish, outcomes_of, states_of

SITES = [
    {"x_m": 100, "radius_m": 900},
    {"x_m": 3000, "radius_m": 2000, "gips": 80, "vms": 2, "cores": 4, "power_w": 7},
    {"x_m": 4000, "y_m": 200, "radius_m": 800},
]
PATCHY = {"road.sites": SITES, "slots": 30, "road.speed_factor": 10}


def around_m(dx_m, length_m):
    return dx_m - length_m * np.round(dx_m / length_m)


def test_the_nearest_rsu_whose_circle_holds_a_vehicle_serves_it():
    x_m, y_m, radius_m = np.transpose(load_scenario("three-tier", PATCHY).road.circles())
    seen = set()
    for state in states_of("three-tier", 4, **PATCHY):
        dx_m = around_m(state.x_m[..., None] - x_m, 10_000)
        distance_m = np.hypot(dx_m, state.y_m[..., None] - y_m)
        covers = distance_m <= radius_m
        nearest = np.where(covers, distance_m, np.inf).argmin(axis=2) + 1
        np.testing.assert_array_equal(state.rsu, np.where(covers.any(axis=2), nearest, -1))
        seen |= set(zip(covers.sum(axis=2).flat, state.rsu.flat, strict=True))
    assert seen == {(0, -1), (1, 1), (1, 2), (2, 2), (2, 3)}


@pytest.mark.parametrize("selector", ["ss", "ss-live", "default", "fastest"])
@pytest.mark.parametrize("tier", [Tier.CLOUD, Tier.EDGE])
def test_a_gap_masks_the_roadside_and_fails_what_is_sent_there(tier, selector):
    with vector_env(num_envs=4, selector=selector, reward="shaped", **PATCHY) as env:
        obs, info = env.reset(seed=0)
        for _ in range(10):
            state, mask = info["state"], info["action_mask"]
            gap = state.rsu == -1
            assert 0 < gap.sum() < gap.size
            assert (mask[..., tier] == ~gap).all()
            assert mask.any(axis=2).all()
            assert (obs[gap][:, 4:10] == [0, 1, 0, 0, 1, 0]).all()
            obs, reward, *_, info = env.step(np.full(gap.shape, tier))
            ended = info["outcomes"]
            lost = ended.status == Status.NO_LINK
            np.testing.assert_array_equal(
                sorted(zip(ended.env[lost], ended.vehicle[lost], strict=True)), np.argwhere(gap)
            )
            assert (ended.tier_share[lost, tier] == 1).all()
            np.testing.assert_allclose(reward[gap], -state.per_application("no_link_penalty")[gap])


def test_a_gap_masks_splits_and_servers():
    with vector_env("partial", 32, **{"road.rsu_radius_m": 80}) as env:
        _, info = env.reset(seed=0)
        gap, mask = info["state"].rsu == -1, info["action_mask"]
        assert 0 < gap.sum() < gap.size
        assert (mask[..., 1:11].any(axis=2) == ~gap).all()
        assert mask[..., 0].all()
    with closing(parallel_env(actions="server", **PATCHY)) as env:
        _, infos = env.reset(seed=0)
    assert {tuple(info["action_mask"][:4]) for info in infos.values()} == {(0,) * 4, (1,) * 4}


def test_each_site_has_its_own_server():
    state = next(states_of("three-tier", 1, **PATCHY))
    assert state.gips[0, :5].tolist() == [150, 40, 80, 40, 15]
    assert state.vms[0, :5].tolist() == [1, 1, 2, 1, 1]
    assert state.cores[0, :5].tolist() == [1, 1, 4, 1, 1]
    assert state.compute_w[0, :5].tolist() == [0, 40, 7, 40, 10]
    assert state.server_x_m[0, 1:4].tolist() == [100, 3000, 4000]
    assert state.server_y_m[0, 1:4].tolist() == [-10, -10, 200]


@pytest.mark.parametrize(
    ("discipline", "cores", "expected_s"),
    [
        ("shared", 4, [1, 1, 1]),
        ("shared", 2, [1.5, 1.5, 1.5]),
        ("reserved", 3, [1, 1, 1]),
        ("reserved", 2, [1, 1, 2]),
    ],
)
def test_a_task_runs_on_one_core(host, discipline, cores, expected_s):
    changes = {
        "vehicles": 3,
        "slots": 1,
        "task_probability": 1,
        "discipline": discipline,
        "utility": {"qoe_weight": 1, "reference_j": 1},
        "road": {"speed_factor": 0, "sites": [{"x_m": 0, "radius_m": 400, "power_w": 7}]},
        "edge.cores": cores,
        "applications.task": {"input_kb": 0, "length_gi": 10, "deadline_s": 5},
    }
    with vector_env("partial", host=host, autoreset=False, pace="slot", **changes) as env:
        state = env.reset(seed=0)[1]["state"]
        ended = finish(env, lambda state: Placement.whole(state.rsu))
    assert ended.finished_s.tolist() == pytest.approx(expected_s, abs=1e-8)
    assert ended.energy_j.tolist() == predicted_j(state, state.rsu).ravel().tolist() == [7, 7, 7]


def test_predicted_splits_hold_on_reserved_cores_with_fading():
    changes = {"edge": {"gips": 2, "cores": 3}, "radio.v2i.fading": "rayleigh", "slots": 6}
    predicted = {}
    with vector_env("partial", autoreset=False, **changes) as env:

        def act(state):
            way = branches(state, np.stack([state.own_server, state.rsu], axis=2))
            predicted[state.task.item()] = way.outcome(np.array([0.1, 0.9]))
            return np.full((1, 1), 9)

        ended = finish(env, act)
    delay_s, feasible = np.array([predicted[task] for task in ended.task])[..., 0, 0].T
    done = ended.status == Status.COMPLETED
    assert 10 < done.sum() < len(done)
    np.testing.assert_array_equal(done, feasible)
    np.testing.assert_allclose((ended.finished_s - ended.created_s)[done], delay_s[done], atol=1e-8)


def gaps_s(ended, application):
    own = ended.application == application
    return np.concatenate(
        [np.diff(ended.created_s[own & (ended.vehicle == one)]) for one in set(ended.vehicle[own])]
    )


def test_periodic_arrivals_keep_each_applications_interval():
    changes = {"applications.navigation.interval_s": 0.2, "task_probability": 0.5, "slots": 12}
    ended = outcomes_of("edge", "three-tier", [0], arrivals="periodic", vehicles=6, **changes)
    np.testing.assert_allclose(gaps_s(ended, 0), 0.2, atol=1e-9)
    np.testing.assert_allclose(gaps_s(ended, 1), 1, atol=1e-9)
    assert np.bincount(ended.vehicle).tolist() == [30, 6, 6] * 2
    assert len(set(ended.created_s)) == len(ended.task)


def test_poisson_arrivals_have_exponential_gaps():
    changes = {"applications.navigation.interval_s": 0.1, "application_mix": "all"}
    ended = outcomes_of("edge", "three-tier", [0], arrivals="poisson", vehicles=2, **changes)
    assert stats.kstest(gaps_s(ended, 0), stats.expon(scale=0.1).cdf).pvalue > 0.01
    assert stats.kstest(gaps_s(ended, 2), stats.expon(scale=1.5).cdf).pvalue > 0.01
    assert (np.diff(ended.created_s) > 0).all()


def test_slotted_arrivals_are_the_same_arrivals_at_their_slots_start():
    exact, slotted = (
        outcomes_of("edge", "three-tier", [0], arrivals="poisson", slots=10, slotted=slotted)
        for slotted in (False, True)
    )
    arrivals = sorted(zip(slotted.created_s, slotted.vehicle, strict=True))
    assert arrivals == sorted(zip(exact.created_s // 0.5 * 0.5, exact.vehicle, strict=True))
    assert len(set(arrivals)) < len(arrivals)
    assert slotted.step.max() < exact.step.max() / 4


def test_every_vehicle_can_run_more_applications_than_there_are_vehicles():
    kinds = {f"app{n}": {"input_kb": 1, "length_gi": 1, "deadline_s": 1 + n} for n in range(9)}
    ended = outcomes_of(
        "edge", "three-tier", [0], vehicles=2, application_mix="all", applications=kinds
    )
    assert len(set(zip(ended.vehicle, ended.application, strict=True))) == 2 * 12


def test_rayleigh_gains_are_exponential_and_the_same_for_every_agent():
    fading = {"radio.v2i.fading": "rayleigh", "radio.v2v.fading": "rayleigh", "slots": 30}
    runs = [list(states_of("three-tier", 2, tier, **fading)) for tier in (Tier.EDGE, Tier.VEHICLE)]
    plain = states_of("three-tier", 2, slots=30)
    v2i, v2v = [], []
    for state, other, unfaded in zip(*runs, plain, strict=True):
        np.testing.assert_array_equal(state.v2i_rate_bps, other.v2i_rate_bps)
        np.testing.assert_array_equal(state.helper_rate_bps, other.helper_rate_bps)
        np.testing.assert_array_equal(state.length_gi, unfaded.length_gi)
        snr, linked = state.power_w / 1e-3, state.helper_count > 0
        v2i += ((2 ** (state.v2i_rate_bps / 20e6) - 1) / snr)[linked].tolist()
        v2v += ((2 ** (state.helper_rate_bps[..., 0] / 10e6) - 1) / snr)[linked].tolist()
    assert stats.kstest(v2i, "expon").pvalue > 0.01
    assert stats.kstest(v2v, "expon").pvalue > 0.01
    assert abs(np.corrcoef(v2i, v2v)[0, 1]) < 0.1


def test_parked_vehicles_stand_still_and_serve():
    changes = {"parked_vehicles": 3, "parked_at_m": [[2500, 6]], "slots": 20}
    first, *_, last = states_of("three-tier", 8, **changes)
    moved = first.server_x_m[:, 11:] != last.server_x_m[:, 11:]
    assert (moved == [True] * 4 + [False] * 3).all()
    assert (last.server_x_m[:, 15] == 2500).all()
    assert (last.server_y_m[:, 15] == 6).all()
    assert len(set(last.server_x_m[:, 16])) == 8
    ended = outcomes_of("greedy", "three-tier", range(8), **changes)
    assert 15 in ended.server[ended.status == Status.COMPLETED]


@pytest.mark.parametrize("range_m", [60, 450, 4000])
@pytest.mark.parametrize("name", ["three-tier", "city"])
def test_the_spatial_index_finds_what_a_full_search_does(name, range_m):
    places_m = np.random.default_rng(0).uniform((0, -300), (1500, 1100), (70, 2)).tolist()
    changes = {
        "road.sites": [{"x_m": x_m, "y_m": y_m, "radius_m": 120} for x_m, y_m in places_m],
        "service_vehicles": 90,
        "parked_vehicles": 65,
        "parked_at_m": [[1400, -500], [1499, 0], [0, 0]],
        "radio.v2v_range_m": range_m,
        "selection.candidates": 5,
        "slots": 4,
    }
    changes |= {"road.length_m": 1500} if name == "three-tier" else {}
    for state in states_of(name, 3, **changes):
        dx_m = state.x_m[..., None] - state.server_x_m[:, None]
        dx_m = around_m(dx_m, 1500) if name == "three-tier" else dx_m
        distance_m = np.hypot(dx_m, state.y_m[..., None] - state.server_y_m[:, None])
        edges_m, helpers_m = distance_m[..., 1:71], distance_m[..., 71:]
        reached = (helpers_m <= range_m) & state.server_present[:, None, 71:]
        found_m = np.where(state.helper_server >= 0, state.helper_distance_m, np.inf)
        for ours, all_m in (
            (state.edge_distance_m, edges_m),
            (found_m, np.where(reached, helpers_m, np.inf)),
        ):
            np.testing.assert_allclose(
                np.sort(ours)[state.active], np.sort(all_m)[state.active][:, :5], atol=1e-3
            )
        serving = np.where(edges_m.min(axis=2) <= 120, edges_m.argmin(axis=2) + 1, -1)
        np.testing.assert_array_equal(state.rsu[state.active], serving[state.active])
        assert (np.diff(state.edge_server) > 0).all()
