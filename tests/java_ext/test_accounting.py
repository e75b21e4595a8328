"""Every task is accounted for, in scenarios and under placements drawn at random."""

from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from offramp import Status, vector_env
from offramp.actions import Placement
from offramp.scenario.keys import resolve_scenario
from support import assert_same, finish


@st.composite
def scenarios(draw):
    name = draw(st.sampled_from(["three-tier", "partial", "combined", "city"]))
    changes = {
        "vehicles": draw(st.integers(1, 40)),
        "slots": draw(st.integers(1, 25)),
        "slot_s": draw(st.sampled_from([0.05, 0.1, 0.5, 2])),
        "task_probability": draw(st.sampled_from([0.01, 0.4, 1])),
        "road.rsus": draw(st.sampled_from([1, 2, 10, 20])),
        "road.length_m": draw(st.sampled_from([60, 400, 10_000])),
        "edge.vms": draw(st.integers(1, 3)),
        "pace": draw(st.sampled_from(["slot", "task"])),
        "order": draw(st.sampled_from(["turns", "deadline"])),
    }
    if name == "city":
        del changes["road.rsus"]
    elif draw(st.booleans()):
        changes["road.rsu_radius_m"] = draw(st.sampled_from([15, 300]))
    if draw(st.booleans()):
        changes |= {
            "arrivals": draw(st.sampled_from(["staggered", "periodic", "poisson"])),
            "slotted": draw(st.booleans()),
            "application_mix": draw(st.sampled_from(["one", "all"])),
            "slots": min(changes["slots"], 6),
        }
    changes["edge.cores"] = draw(st.sampled_from([1, 3]))
    if name != "partial":
        changes["service_vehicles"] = draw(st.integers(0, 20))
        changes["parked_vehicles"] = draw(st.integers(0, changes["service_vehicles"]))
        if draw(st.booleans()):  # Identical tasks, so that many events tie.
            task = {"input_kb": 1000, "output_kb": 0, "length_gi": 5}
            changes["applications"] = dict.fromkeys(
                ("navigation", "risk_assessment", "infotainment"), task
            )
            changes["radio"] = {"power_w": 1, "noise_w": 1, "v2i.bandwidth_hz": 32e6}
        if draw(st.booleans()):
            changes |= {
                "discipline": "reserved",
                "radio.v2i.shared": False,
                "radio.v2v.shared": False,
            }
    if name == "combined":
        changes["battery.capacity_j"] = draw(st.sampled_from([20, 2000]))
    return name, changes


def anywhere(state):
    """A server that may or may not be reachable and, where tasks divide, two more parts."""
    scenario = state.scenario
    first = scenario.cloud is None
    roadside = first + (state.selector_luck * (scenario.road.rsus + 1 - first)).astype(int)
    helper = state.helper_server[..., 0]
    if not scenario.divisible:
        any_server = (state.luck * 100 % 1 * scenario.servers).astype(int)
        return Placement.whole(
            np.select([state.luck < 0.6, state.luck < 0.9], [roadside, helper], any_server)
        )
    share = np.array([[1, 0, 0], [0, 1, 0], [0.2, 0.8, 0], [0.1, 0.6, 0.3], [0, 0, 1]])
    return Placement(
        np.stack([state.own_server, roadside, helper], axis=2), share[(state.luck * 5).astype(int)]
    )


def run(scenario, seed, host="builtin", envs=2):
    name, changes = scenario
    how = {key: changes[key] for key in ("pace", "order")}
    keys = {key: value for key, value in changes.items() if key not in how}
    loaded = resolve_scenario(name, keys, Path()).scenario  # Some drawn keys may go unread.
    created = []

    def act(state):
        env, row = np.nonzero(state.active & ~state.over[:, None])
        created.extend(zip(env.tolist(), state.task[env, row].tolist(), strict=True))
        assert ((state.load >= 0) & (state.load <= 1)).all()
        assert (state.job_share.sum(axis=2) >= state.held_share - 1e-9).all()
        return anywhere(state)

    with vector_env(loaded, envs, host=host, autoreset=False, jobs=True, **how) as env:
        return created, finish(env, act, seed)


@settings(max_examples=80)
@given(scenarios(), st.integers(0, 2**40))
def test_created_equals_completed_plus_failed(scenario, seed):
    created, ended = run(scenario, seed)
    assert list(zip(ended.env.tolist(), ended.task.tolist(), strict=True)) == sorted(created)
    completed = ended.status == Status.COMPLETED
    assert (ended.finished_s >= ended.created_s).all()
    assert (ended.finished_s > ended.created_s)[completed].all()
    np.testing.assert_allclose(ended.tier_share.sum(axis=1), 1, rtol=1e-6)
    if scenario[0] == "partial":
        assert (ended.finished_s - ended.created_s <= ended.deadline_s + 1e-8).all()
        assert np.isnan(ended.qoe).all()
    else:
        assert ((ended.qoe >= 0) & (ended.qoe <= completed) & (ended.energy_j >= 0)).all()
        assert (ended.energy_j[ended.status == Status.NO_LINK] == 0).all()


@settings(max_examples=25)
@given(scenario=scenarios(), seed=st.integers(0, 2**40))
def test_hosts_agree_on_any_scenario(edgecloudsim, scenario, seed):
    assert_same(run(scenario, seed, envs=1)[1], run(scenario, seed, edgecloudsim, envs=1)[1])
