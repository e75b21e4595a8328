"""Queues, shadowing, energy and cost against their formulas."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from offramp import Placement, Status, Tier, vector_env
from support import exactly, finish, states_of

PLAIN = {"autoreset": False, "observation": "none", "actions": "server"}
STILL_AIR = {"radio.v2i.fading": "none", "radio.v2i.shadowing_db": 0}


def run(act, host="builtin", envs=1, **changes):
    with vector_env("highway", envs, host=host, **PLAIN, **changes) as env:
        return finish(env, act)


def locally(state):
    return state.own_server


def listed(*rows):
    """One vehicle's tasks, each as its time, length and deadline."""
    keys = ("time", "length_gi", "deadline_s")
    tasks = [dict(zip(keys, row, strict=True), vehicle=0, input_kb=100) for row in rows]
    return {"vehicles": 1, "slots": 8, "workload": tasks}


def mean_service_s(ended):
    return np.mean(ended.finished_s - ended.created_s)


def test_a_fifo_processor_is_an_m_m_1_queue(tmp_path):
    """Ten tasks a second could be served, and five arrive."""
    draw, vehicles, each = np.random.default_rng(0), 100, 1000
    # Ten vehicles share each stream of arrivals, which saves steps.
    times_s = draw.exponential(1 / 5, (each, vehicles // 10)).cumsum(axis=0).repeat(10)
    table = {"time": times_s, "vehicle": np.arange(each * vehicles) % vehicles, "input_kb": 1}
    table |= {"length_gi": draw.exponential(0.1, each * vehicles), "deadline_s": 1}
    pd.DataFrame(table).to_csv(tmp_path / "tasks.csv", index=False)
    ended = run(locally, workload=tmp_path / "tasks.csv", vehicles=vehicles, slots=500)
    assert mean_service_s(ended) == pytest.approx(1 / (10 - 5), rel=0.03)


@pytest.mark.parametrize(
    ("discipline", "length_gi", "expected_s"),
    [
        ("fifo", 0.1, 0.1 + 6 * 0.01 / (2 * (1 - 0.6))),  # Pollaczek and Khinchine
        ("fifo", [0, 0.2], 0.1 + 6 * (0.04 / 3) / (2 * (1 - 0.6))),
        ("edf", [0, 0.2], 0.1 + 6 * (0.04 / 3) / (2 * (1 - 0.6))),  # Its order ignores lengths.
        ("shared", 0.1, 0.1 / (1 - 0.6)),
    ],
)
def test_processors_are_m_g_1_queues(discipline, length_gi, expected_s):
    task = {"length_gi": length_gi, "interval_s": 1 / 6, "deadline_s": [0.1, 2]}
    changes = {"arrivals": "poisson", "applications.task": task, "local.discipline": discipline}
    ended = run(locally, envs=128, vehicles=1, slots=400, **changes)
    assert mean_service_s(ended) == pytest.approx(expected_s, rel=0.03)


def test_a_queueing_radio_is_an_m_d_1_queue():
    changes = {"road.rsus": 1, "radio.v2i": {"sharing": "queue", "path_loss": None}}
    changes |= {"radio": {"noise_w": 1, "power_w": 1, "v2i.fading": "none"}, "edge.gips": 1e6}
    changes |= {"arrivals": "poisson", "applications.task": {"input_kb": 12.5, "interval_s": 2 / 3}}
    ended = run(lambda state: state.rsu, envs=32, **changes)
    # 30 uploads a second of 0.02 s each.
    expected_s = 0.02 + 0.6 * 0.02 / (2 * (1 - 0.6))
    assert mean_service_s(ended) == pytest.approx(expected_s, rel=0.03)


def shadowing_db(link, **changes):
    """[slots, envs, vehicles]: on links that lose nothing else, with every vehicle at 20 m/s."""
    road = {"rsus": 1, "segment_speeds_kmh": [72], "speed_factor": 1}
    radio = {"fading": "none", "path_loss": None, "shadowing_db": 6, "shadowing_m": 40}
    changes |= {"road": road, f"radio.{link}": radio, "radio.noise_w": 1e-3, "radio.power_w": 1}
    states = list(states_of("highway", 128, actions="tier", **changes))
    if link == "v2i":
        return 10 * np.log10([state.v2i_gain for state in states])
    return 10 * np.log10([np.exp2(one.helper_rate_bps[..., 0] / 10e6) - 1 for one in states]) - 30


@pytest.mark.parametrize(
    ("link", "step_m", "changes"),
    [
        ("v2i", 10, {}),
        ("v2v", 20, {"service_vehicles": 1, "service.gips": 1, "radio.v2v_range_m": 1100}),
    ],
)
def test_shadowing_has_its_deviation_and_correlation(link, step_m, changes):
    values = shadowing_db(link, **changes, **({"radio.v2i.path_loss": None} if changes else {}))
    assert values.mean() == pytest.approx(0, abs=0.1)
    assert values.std() == pytest.approx(6, rel=0.015)
    assert values[0].std() == pytest.approx(6, rel=0.05)
    assert np.mean(np.abs(values) > 12) == pytest.approx(0.0455, abs=0.004)
    for lag in (1, 2, 4, 12):
        correlation = np.mean(values[lag:] * values[:-lag]) / values.var()
        assert correlation == pytest.approx(np.exp(-lag * step_m / 40), abs=0.015)
    assert np.mean(values[..., 1:] * values[..., :-1]) / values.var() == pytest.approx(0, abs=0.015)


def test_gains_do_not_depend_on_what_agents_do():
    changes = {"slots": 12, "radio.v2i.sharing": "channels", "actions": "tier"}
    changes |= {"service_vehicles": 3, "service.gips": 2, "task_probability": 0.7}

    def gains(tier, **how):
        found = {}
        for state in states_of("highway", 1, tier, **changes, **how):
            for row in np.flatnonzero(state.active[0]):
                found[state.task[0, row]] = [
                    *state.rsu_gain[0, row],
                    *state.helper_rate_bps[0, row],
                ]
        return found

    assert (
        gains(Tier.EDGE) == gains(Tier.LOCAL, pace="task") == gains(Tier.VEHICLE, order="deadline")
    )


@pytest.mark.parametrize(
    ("law", "loss_db"),
    [
        ("tr36885-v2i", 90.5),
        ("tr37885-highway", 86.3794),
        ("tr37885-urban", 84.8913),
        ("tr37885-nlos", 110.0605),
    ],
)
def test_named_laws_at_100_m_and_5_ghz(law, loss_db):
    road = {"length_m": 1e-3, "rsus": 1, "lanes_y_m": [90], "two_way": False}
    changes = {"radio.v2i.path_loss": law, "road": road} | STILL_AIR
    changes |= {} if law == "tr36885-v2i" else {"radio.carrier_hz": "5 GHz"}
    state = next(states_of("highway", 1, actions="tier", **changes))
    assert -10 * np.log10(state.v2i_gain) == pytest.approx(np.full((1, 20), loss_db), abs=1e-4)


def test_lanes_at_negative_y_run_the_other_way():
    states = list(states_of("highway", 4, actions="tier"))
    for before, after in pairwise(states):
        moved_m = (after.x_m - before.x_m + 1000) % 2000 - 1000
        assert moved_m == pytest.approx(np.sign(before.y_m) * before.speed_mps * 0.5, abs=1e-3)
        assert ((before.dwell_s > 0.5) == (before.rsu == after.rsu)).all()


@pytest.mark.parametrize("discipline", ["shared", "fifo", "edf"])
def test_frequency_sets_the_time_and_kappa_the_energy(host, discipline):
    def slowly(state):
        return Placement.whole(state.own_server, frequency=[[0.5]])

    ended = run(slowly, host, **listed((0, 0.2, 1)), **{"local.discipline": discipline})
    assert ended.finished_s == exactly([0.4])
    assert ended.vehicle_energy_j == exactly([1e-27 * 0.5e9**2 * 0.2e9])
    assert ended.server_energy_j == exactly([0])


def test_a_frequency_that_would_outlast_the_clock_fails_at_once():
    def never(state):
        return Placement.whole(state.own_server, frequency=[[1e-300]])

    ended = run(never, **listed((0, 0.2, 1)))
    assert (ended.status[0], ended.finished_s[0], ended.energy_j[0]) == (Status.DEADLINE, 0, 0)


@pytest.mark.parametrize(("discipline", "ends_s"), [("fifo", [0.3, 0.4]), ("edf", [0.4, 0.1])])
def test_tasks_that_arrive_together_are_ranked_together(host, discipline, ends_s):
    tasks = listed((0, 0.3, 2), (0, 0.1, 1))
    assert run(locally, host, **tasks, local={"discipline": discipline}).finished_s == exactly(
        ends_s
    )


@pytest.mark.parametrize("time_s", [0, 0.1, 0.3, 0.7, 1.9])
def test_a_task_that_ends_at_its_deadline_is_not_dropped(host, time_s):
    tasks = listed((time_s, 0.1, 0.1), (time_s, 0.2, 0.3), (time_s, 0.1, 0.399999))
    ended = run(locally, host, late="drop", **tasks)
    assert ended.status.tolist() == [Status.COMPLETED, Status.COMPLETED, Status.DEADLINE]


def test_a_task_that_is_dropped_at_a_decision_has_left_by_then():
    changes = {"late": "drop", "slot_s": 0.1, "applications.task.deadline_s": 0.1}
    for state in states_of("highway", 1, Tier.LOCAL, actions="tier", **changes):
        assert not state.job_count.any()


def test_the_cost_of_each_fate(host):
    def declining_the_last(state):
        return Placement.whole(state.own_server).declining(state.task == 2)

    tasks = listed((0, 0.2, 1), (1, 0.6, 0.5), (2, 0.2, 0.8))
    finished = run(declining_the_last, host, **tasks).cost
    assert finished == exactly([0.1 + 0.1, 0.3 + 0.3 + 0.5, 0.4 + 1])
    assert run(locally, host, late="drop", **tasks).cost[1] == exactly(0.25 + 0.25 + 1)


def test_energy_is_split_between_the_vehicle_and_the_rest():
    changes = {"radio.v2i.path_loss": None, "radio": {"noise_w": 2, "power_w": 2}} | STILL_AIR
    weights = {"delay": 0, "vehicle_energy": 1, "server_energy": 10}
    ended = run(lambda state: state.rsu, objective=weights, **listed((0, 0.2, 1)), **changes)
    assert ended.vehicle_energy_j == exactly([2 * 0.8e6 / 5e6])
    assert ended.server_energy_j == exactly([40 * 0.02])
    assert ended.cost == exactly([0.32 + 8])


def test_noise_follows_the_bandwidth_that_a_fixed_upload_has():
    v2i = {"sharing": "fixed", "path_loss": None, "fading": "none", "bandwidth_hz": 3e6}
    changes = {"radio": {"noise_w_per_hz": 1e-6, "power_w": 3, "v2i": v2i}, "road.rsus": 1}
    changes |= {"vehicles": 3, "slots": 1, "applications.task.input_kb": 50}
    # Each has 1 MHz, where the signal is 3 times the noise.
    assert run(lambda state: state.rsu, **changes).vehicle_energy_j == exactly([3 * 0.2] * 3)


@pytest.mark.parametrize("weights", [[1e-300, 1e-300], [1e15, 1e15], [0.25, 0.25]])
def test_only_the_ratio_of_weights_matters(weights):
    def weighted(state):
        each = np.resize(weights, state.active.shape)
        return Placement.whole(state.rsu, bandwidth=each, compute=each)

    plain = run(lambda state: state.rsu, slots=10)
    assert run(weighted, slots=10).finished_s == pytest.approx(plain.finished_s, abs=1e-8)


def test_the_state_shows_queues_and_interference():
    changes = {"radio.v2i.sharing": "channels", "pace": "task", "slots": 1, "vehicles": 3}
    with vector_env("highway", **PLAIN, **changes) as env:
        first = env.reset(seed=0)[1]["state"]
        second = env.step(Placement.whole(first.rsu, power=[[0.5]], channel=[[3]]))[4]["state"]
    rsu = first.rsu.item()
    assert first.rsu_gain[0, 0, rsu] == first.v2i_gain.item()
    assert second.interference_w[0, :, 3] == pytest.approx(
        first.rsu_gain[0, 0] * 0.5 * 0.19952623, rel=1e-6, abs=0
    )
    assert not np.delete(second.interference_w, 3, axis=2).any()
    assert (second.cell_bits[0, rsu], second.cell_weight[0, rsu]) == (first.input_bits.item(), 1)


def test_a_vehicle_sees_what_it_has_yet_to_send():
    changes = {"radio.v2i.path_loss": None, "radio": {"noise_w": 1, "power_w": 1}} | STILL_AIR
    tasks = listed((0, 1, 1), (0, 1, 1), (0.1, 1, 1))
    states = states_of("highway", 1, actions="tier", **tasks, **changes)
    unsent_bits = [state.unsent_bits.item() for state in states]
    assert unsent_bits[:3] == exactly([0, 0.8e6, 1.6e6 - 0.5e6])
