"""Each task's record: worked cases, and what holds for every task on both hosts."""

import pickle
from itertools import product
from math import nan

import numpy as np
import pytest

from offramp import Interface, Outcomes, Placement, Records, Status, load_scenario, vector_env
from offramp.controls import CONTROLS, usable_controls
from offramp.records import CONTROL_COLUMNS
from offramp.scenario.keys import BUNDLED
from offramp.state import DECLINE
from offramp.tally import PHASES
from small_road import (
    CLOUD,
    DRIVING,
    FAR,
    FIRST,
    HELPER,
    IN_GAP,
    LEAVING,
    NEAR,
    OWN,
    RELAY,
    RELAYED,
    RESERVED,
    SECOND,
    small_road,
    task,
)
from support import assert_same, finish, outcomes_of

FIFO, DROP = {"edge.discipline": "fifo"}, {"late": "drop"}
LIVE, TURNS = ({"radio.v2i.sharing": name} for name in ("live", "queue"))
BOTH = [task(FIRST, NEAR), task(SECOND, NEAR)]
FULL = {"applications.navigation.vm_share_pct.edge": 60}

# The scenario's changes and its tasks; then the last task's status, six times and Mbit/s.
CASES = {
    "local": ({}, [task(FIRST, OWN)], "completed", [0, 0, 0, 0, 4, 0], nan),
    "slowed": ({}, [task(FIRST, OWN, frequency=0.5)], "completed", [0, 0, 0, 0, 8, 0], nan),
    "own queue": (
        {"local.discipline": "fifo"},
        [task(FIRST, OWN), task(FIRST, OWN, time=0.5)],
        "completed",
        [0, 0, 0, 3.5, 4, 0],
        nan,
    ),
    "edge": ({}, [task(FIRST, NEAR)], "completed", [0, 1, 0, 0, 2, 0], 8),
    "other edge": ({}, [task(FIRST, FAR)], "completed", [0, 1, 0.125, 0, 2, 0], 8),
    "relay": ({}, [task(RELAYED, RELAY)], "completed", [0, 1, 0.125, 0, 2, 0], 8),
    "cloud": ({}, [task(FIRST, CLOUD)], "completed", [0, 1, 0.5, 0, 0.25, 0.28125], 8),
    "helper": ({}, [task(FIRST, HELPER)], "completed", [0, 0.5, 0, 0, 1, 0], 16),
    "both shared": ({}, BOTH, "completed", [0, 2, 0, 0, 4, 0], 4),
    "fifo": (FIFO, BOTH, "completed", [0, 2, 0, 2, 2, 0], 4),
    "edf": (
        {"edge.discipline": "edf"},
        [task(FIRST, NEAR), task(SECOND, NEAR, deadline_s=10)],
        "completed",
        [0, 2, 0, 0, 2, 0],
        4,
    ),
    "radio in turns": (TURNS | FIFO, BOTH, "completed", [1, 1, 0, 1, 2, 0], 8),
    # It has half the rate for 1 s, until the first upload ends, and then the whole.
    "live": (
        LIVE | FIFO,
        [task(FIRST, NEAR), task(SECOND, NEAR, time=0.5)],
        "completed",
        [0, 1.5, 0, 1.5, 2, 0],
        8 / 1.5,
    ),
    "own radio busy": (
        LIVE,
        [task(FIRST, FAR), task(FIRST, NEAR, time=0.25)],
        "completed",
        [0.75, 1, 0, 0, 2, 0],
        8,
    ),
    "channels": (
        {"radio.v2i": {"sharing": "channels", "channels": 2}} | FIFO,
        BOTH,
        "completed",
        [0, 2, 0, 2, 2, 0],
        4,
    ),
    "booked": (RESERVED, BOTH, "completed", [0, 1, 0, 2, 2, 0], 8),
    "booked cloud": (RESERVED, [task(FIRST, CLOUD)], "completed", [0, 1, 0.5, 0, 0.25, 0.28125], 8),
    "edge part last": (
        {},
        [task(FIRST, {OWN: 0.25, NEAR: 0.75})],
        "completed",
        [0, 0.75, 0, 0, 1.5, 0],
        8,
    ),
    "own part last": (
        {},
        [task(FIRST, {OWN: 0.5, NEAR: 0.25, HELPER: 0.25})],
        "completed",
        [0, 0, 0, 0, 2, 0],
        4 / 0.375,
    ),
    "declined": ({}, [task(FIRST, DECLINE)], "declined", [0] * 6, nan),
    "gap": ({}, [task(IN_GAP, NEAR)], "no_link", [0] * 6, nan),
    "refused": (RESERVED, [task(FIRST, NEAR, deadline_s=2)], "deadline", [0] * 6, nan),
    "full": (FULL, [task(FIRST, FAR), task(SECOND, FAR)], "vm_full", [0, 2, 0.125, 0, 0, 0], 4),
    "handover": ({}, [task(DRIVING, CLOUD)], "handover", [0, 1, 0, 0, 0, 0], 8),
    "out of range": ({}, [task(DRIVING, HELPER)], "v2v_lost", [0, 0.5, 0, 0, 0, 0], 16),
    "off road": ({}, [task(LEAVING, OWN + LEAVING)], "off_road", [0, 0, 0, 0, 4, 0], nan),
    "dropped waiting": (
        TURNS | DROP,
        [task(FIRST, NEAR), task(SECOND, NEAR, deadline_s=0.5)],
        "deadline",
        [0.5, 0, 0, 0, 0, 0],
        nan,
    ),
    "dropped sending": (
        DROP,
        [task(FIRST, NEAR, deadline_s=0.5)],
        "deadline",
        [0, 0.5, 0, 0, 0, 0],
        8,
    ),
    "dropped sending live": (
        LIVE | DROP,
        [task(FIRST, NEAR), task(SECOND, NEAR, time=0.5, deadline_s=1.25)],
        "deadline",
        [0, 1.25, 0, 0, 0, 0],
        6 / 1.25,
    ),
    "dropped in queue": (
        FIFO | DROP,
        [task(FIRST, NEAR), task(SECOND, NEAR, deadline_s=3)],
        "deadline",
        [0, 2, 0, 1, 0, 0],
        4,
    ),
    "dropped returning": (
        DROP,
        [task(FIRST, CLOUD, deadline_s=2)],
        "deadline",
        [0, 1, 0.5, 0, 0.25, 0.25],
        8,
    ),
    "dropped split": (
        DROP,
        [task(FIRST, {OWN: 0.25, NEAR: 0.75}, deadline_s=0.875)],
        "deadline",
        [0, 0.75, 0, 0, 0.125, 0],
        8,
    ),
}


def played(folder, tasks, changes=None):
    scenario, agent = small_road(folder, tasks, changes)
    return outcomes_of(agent, scenario, [0])


@pytest.mark.parametrize("case", CASES)
def test_worked_times(tmp_path, case):
    changes, tasks, status, times_s, mbps = CASES[case]
    ended = played(tmp_path, tasks, changes)
    assert Status(ended.status[-1]).name.lower() == status
    assert [ended.arrays[name][-1] for name in PHASES] == pytest.approx(times_s, abs=1e-9)
    assert ended.upload_rate_bps[-1] == pytest.approx(mbps * 1e6, rel=1e-9, nan_ok=True)
    spent = [-1, *np.flatnonzero(times_s)]
    assert ended.failed_phase[-1] == (-1 if status == "completed" else spent[-1])


def test_sizes_places_and_parts(tmp_path):
    tasks = [
        task(FIRST, {OWN: 0.5, NEAR: 0, HELPER: 0.5}),
        task(RELAYED, RELAY),
        task(IN_GAP, DECLINE),
        task(DRIVING, {OWN + DRIVING: 0.75, FAR: 0.25}, time=0.375),
    ]
    ended = played(tmp_path, tasks)
    expected = {
        "input_bits": [8e6] * 4,
        "output_bits": [1e6] * 4,
        "length_gi": [4] * 4,
        "x_m": [10, 2000, 500, 397.5],
        "y_m": [0] * 4,
        "rsu": [NEAR, RELAY, -1, NEAR],
        "part_server": [[OWN, -1, HELPER], [FAR, -1, -1], [-1] * 3, [OWN + DRIVING, FAR, -1]],
        "part_share": [[0.5, 0, 0.5], [1, 0, 0], [0] * 3, [0.75, 0.25, 0]],
        "part_finished_s": [[2, nan, 0.75], [3.125, nan, nan], [nan] * 3, [3.375, 0.625, nan]],
        "last_part": [0, 0, -1, 0],
        "failed_part": [-1, -1, -1, 1],
        "failed_phase": [-1, -1, -1, PHASES.index("upload_s")],
        "service_s": [2, 3.125, 0, 3],
        "completed": [True, True, False, False],
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(getattr(ended, name), values, err_msg=name)


def test_a_refusal_keeps_the_number_that_caused_it(tmp_path):
    split = task(SECOND, {OWN + SECOND: 0.25, NEAR: 0.75}, deadline_s=4)
    booked = played(tmp_path, [task(FIRST, NEAR), split], RESERVED)
    assert booked.failed_part.tolist() == [-1, 1]
    assert booked.foreseen_s == pytest.approx([nan, 3 + 1.5], abs=1e-12, nan_ok=True)
    np.testing.assert_array_equal(played(tmp_path, BOTH, FULL).vm_held_share, [nan, 0.6])


def test_a_control_is_recorded_where_it_acts(tmp_path):
    given = {"power": 0.5, "frequency": 0.25, "bandwidth": 3, "compute": 7}
    servers = [OWN, NEAR, HELPER, {OWN: 0.5, CLOUD: 0.5}, DECLINE]
    tasks = [task(FIRST, one, time=turn / 8, **given) for turn, one in enumerate(servers)]
    ended = played(tmp_path, tasks, LIVE | {"cloud.discipline": "fifo"})
    np.testing.assert_array_equal(ended.control_power, [nan, 0.5, 0.5, 0.5, nan])
    np.testing.assert_array_equal(ended.control_frequency, [0.25, nan, nan, 0.25, nan])
    np.testing.assert_array_equal(ended.control_bandwidth, [nan, 3, nan, 3, nan])
    np.testing.assert_array_equal(ended.control_compute, [nan, 7, 7, nan, nan])
    assert np.isnan(ended.control_channel).all()


def test_a_control_that_is_not_set_is_recorded_with_its_default(tmp_path):
    channels = {"radio.v2i": {"sharing": "channels", "channels": 2}}
    ended = played(tmp_path, BOTH, channels)
    assert ended.control_power.tolist() == [1, 1]
    assert ended.control_channel.tolist() == [0, 1]
    assert np.isnan(ended.control_bandwidth).all()
    assert played(tmp_path, [task(FIRST, NEAR, channel=1)], channels).control_channel == 1


class Anywhere:
    """Sends random shares to random servers, with random controls."""

    interface = Interface(observation="none", actions="server")

    def __init__(self):
        self.random = np.random.default_rng(0)

    def act(self, obs, info):
        state, scenario = info["state"], info["state"].scenario
        shape = (*state.active.shape, scenario.parts)
        ways = [state.rsu, state.edge_server[..., -1], state.helper_server[..., 0]]
        ways += [state.own_server] * bool(scenario.local) + [0 * state.rsu] * bool(scenario.cloud)
        ways = self.random.permuted(np.stack(ways, axis=2), axis=2)[..., : scenario.parts]
        twice = (ways[..., None] == ways[..., None, :]) & np.tri(scenario.parts, k=-1, dtype=bool)
        share = self.random.random(shape) * ((self.random.random(shape) < 0.6) & (ways >= 0))
        share[..., 0] += 0.01
        share[twice.any(axis=3)] = 0
        controls = {
            name: self.random.integers(CONTROLS[name].choices(scenario), size=shape[:2])
            if CONTROLS[name].choices
            else self.random.uniform(0.5, 1, shape[:2])
            for name in usable_controls(scenario)
        }
        placement = Placement(ways, share / share.sum(axis=2, keepdims=True), controls)
        return placement.declining(self.random.random(shape[:2]) < 0.02)


QUEUES = ["shared", "fifo", "edf"]
PAIRINGS = {
    f"{sharing}-{queue}-{late}": (
        "highway",
        {"radio.v2i.sharing": sharing, "edge.discipline": queue, "late": late}
        | {"cloud": {"gips": 50}, "arrivals": "poisson"},
    )
    for sharing, queue, late in product(
        ["fixed", "live", "queue", "channels"], QUEUES, ["finish", "drop"]
    )
}
SETTINGS = {file.stem: (file.stem, {}) for file in sorted(BUNDLED.glob("*.yaml"))} | PAIRINGS
SETTINGS["reserved"] = "combined", RESERVED


def at_random(name, host="builtin", **more):
    scenario, changes = SETTINGS[name]
    return outcomes_of(Anywhere(), scenario, [0, 1], host, slots=8, **changes, **more)


def assert_adds_up(ended, tolerance_s=0.0):
    times_s = np.array([ended.arrays[name] for name in PHASES])
    assert times_s.min() >= 0
    assert np.abs(times_s.sum(axis=0) - (ended.finished_s - ended.created_s)).max() <= tolerance_s


@pytest.mark.parametrize("name", SETTINGS)
def test_the_six_times_add_up_exactly(name):
    ended = at_random(name)
    assert ended.completed.any()
    assert len(set(ended.status)) >= 2
    assert_adds_up(ended)
    placed = ended.among(ended.status != Status.DECLINED)
    every = np.arange(len(placed.task))
    np.testing.assert_array_equal(
        placed.part_finished_s[every, placed.last_part], placed.finished_s
    )
    np.testing.assert_array_equal(placed.failed_part < 0, placed.completed)
    np.testing.assert_allclose(placed.part_share.sum(axis=1), 1)
    assert (placed.compute_s[placed.completed] > 0).all()


@pytest.mark.parametrize("name", ["reserved", "fixed-edf-drop", "live-fifo-drop"])
def test_both_hosts_write_the_same_records(edgecloudsim, name):
    """test_parity.py compares the records of the bundled scenarios and of the other radios."""
    assert_same(at_random(name), at_random(name, edgecloudsim))


@pytest.mark.parametrize("name", ["three-tier", "partial"])
def test_the_times_add_up_under_stock_timing(edgecloudsim, name):
    assert_adds_up(at_random(name, edgecloudsim, timing="stock"), 1e-12)


def test_an_environment_records_only_when_asked():
    ended = {}
    for record in (False, True):
        with vector_env(slots=3, autoreset=False, record=record) as env:
            ended[record] = finish(env, lambda state: state.vehicle % 3)
            with pickle.loads(pickle.dumps(env)) as copy:
                assert copy.record is record
    assert list(ended[False].arrays) == Outcomes.names
    assert set(ended[True].arrays) == set(Records.names) >= {*PHASES, *CONTROL_COLUMNS.values()}
    assert_same(ended[False], ended[True])


def test_a_tally_has_the_phases():
    scenario = load_scenario("three-tier", {"slots": 3})
    tally = scenario.tally(outcomes_of("cloud", scenario, [0]), 1)
    assert tuple(tally.phases) == PHASES
    np.testing.assert_array_equal(sum(tally.phases.values()), tally.service_s)
