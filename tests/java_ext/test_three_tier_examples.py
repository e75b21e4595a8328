"""The three-tier paper's equations, through the product's own Java and Python."""

from types import SimpleNamespace

import numpy as np
import pytest

from offramp import (
    ActionError,
    Status,
    Tier,
    load_scenario,
    prediction,
    rewards,
    selectors,
    vector_env,
)
from offramp.actions import Placement
from offramp.scenario.keys import Utility
from offramp.splitting import branches
from predictions import predicted_j
from support import exactly, examples, finish, java_channel, made_state


@examples("three-tier-distance")
def test_distance(model, case):
    dx = model.mobility.Geometry.aheadOnLoopM(float(case.x1), float(case.x2), float(case.loop))
    dy = float(case.y2 - case.y1)
    assert model.mobility.Geometry.distanceM(dx, dy) == exactly(case.expected["D"])
    assert model.mobility.Geometry.linked(dx, dy, float(case.Dmax)) is case.expected["linked"]


@examples("three-tier-rate")
def test_rate(model, case):
    channel = java_channel(model, case.W, True, case.sigma2, None)
    assert channel.rateBps(channel.soloRateBps(float(case.p), 0.0), case.n) == exactly(
        case.expected["r"]
    )


def one_task(host, case, choose, **changes):
    """A parked vehicle's only task, at a signal-to-noise ratio of 1, so that rate is bandwidth."""
    settings = {
        "vehicles": 1,
        "service_vehicles": 1,
        "slots": 1,
        "road.speed_factor": 0,
        "radio.v2v_range_m": 10_000,
        "radio.power_w": case.p,
        "radio.noise_w": case.p,
        "radio.v2i.bandwidth_hz": case.r,
        "radio.v2v.bandwidth_hz": case.r,
        "applications.navigation.input_kb": case.inBits / 8000,
        "applications.navigation.length_gi": case.c,
    }
    predicted = []

    def act(state):
        server = choose(state)
        predicted.append(branches(state, server[..., None]).delay_s(np.ones(1)))
        predicted.append(predicted_j(state, server))
        return server

    with vector_env(host=host, actions="server", autoreset=False, **settings | changes) as env:
        ended = finish(env, act)
    assert ended.status.tolist() == [Status.COMPLETED]
    for time_s, energy_j in ((ended.finished_s, ended.energy_j), predicted):
        assert time_s.item() == exactly(case.expected["T"])
        assert energy_j.item() == exactly(case.expected["E"])


@examples("three-tier-service-vehicle")
def test_service_vehicle(host, case):
    service = {"gips": case.F, "power_w": case.eta}
    one_task(host, case, lambda state: state.helper_server[..., 0], service=service)


@examples("three-tier-edge")
def test_edge(host, case):
    one_task(
        host,
        case,
        lambda state: state.rsu % 10 + 1 if case.migrated else state.rsu,
        edge={"gips": case.F, "power_w": case.eta},
        man={"rate_bps": case.rMAN, "latency_s": case.propMAN, "power_w": case.pFiber},
    )


@examples("three-tier-cloud")
def test_cloud(host, case):
    gips = case.F or 1e6  # As printed, the cloud takes no time. Ours is always a finite VM.
    case = SimpleNamespace(**vars(case))
    case.expected = case.expected | {"T": case.expected["T"] + (0 if case.F else case.c / gips)}
    one_task(
        host,
        case,
        lambda state: np.zeros((1, 1), int),
        cloud={"gips": gips},
        wan={"rate_bps": case.rWAN, "latency_s": case.propWAN, "power_w": case.pFiber},
        **{"applications.navigation.output_kb": case.outBits / 8000},
    )


@examples("three-tier-mode")
def test_a_task_takes_exactly_one_mode(case):
    """The edge's values are those of the first case of Eq. 5, which this scenario sets."""
    settings = {
        "radio": {"power_w": 2, "noise_w": 2, "v2i.bandwidth_hz": 1e8},
        "applications.navigation": {"input_kb": 2000, "length_gi": 10},
    }

    def act(state):
        servers = np.array([0, state.rsu.item(), state.helper_server[0, 0, 0]])
        chosen = servers[np.flatnonzero(case.phi)][None, None]
        return Placement(chosen, np.ones(chosen.shape))

    with vector_env(vehicles=1, slots=1, autoreset=False, **settings) as env:
        if "error" in case.expected:
            with pytest.raises(ActionError, match="at most 1 part"):
                finish(env, act)
        else:
            ended = finish(env, act)
            assert ended.finished_s.item() == exactly(case.expected["T"])
            assert ended.energy_j.item() == exactly(case.expected["E"])
            assert ended.tier_share[0, :3].tolist() == case.phi


def test_a_radio_with_no_power_fails_its_task():
    one = load_scenario("three-tier", {"vehicles": 1, "slots": 1})
    mute = one.model_copy(update={"radio": one.radio.model_copy(update={"power_w": (0, 0)})})
    with vector_env(mute, autoreset=False) as env:
        ended = finish(env, lambda state: [[Tier.EDGE]])
    assert (ended.status.item(), ended.energy_j.item()) == (Status.NO_LINK, 0)


@examples("three-tier-qoe")
def test_qoe(model, case):
    values = float(case.T), float(case.maxE), float(case.sen)
    assert model.workload.Task.qoeOf(*values) == exactly(case.expected["QoE"])
    assert prediction.qoe(*values) == exactly(case.expected["QoE"])


@examples("three-tier-utility")
def test_utility(case):
    weights = Utility(qoe_weight=case.w, reference_j=case.Eref)
    assert rewards.utility(case.QoE, case.E, weights) == exactly(case.expected["B"])


@examples("three-tier-reward")
def test_shaped_reward(case):
    alpha = rewards.feedback(*map(np.array, (case.success, case.fail, case.upload)))
    assert case.noLink or alpha == exactly(case.expected["alpha"])
    reward = rewards.shaped(not case.noLink, case.C, case.prob, alpha, case.B)
    assert reward == exactly(case.expected["reward"])


def select(selector, tier, case, scale_m, load=0.0, reachable=lambda server: True):
    """Checks the scores, and returns the index that the selector picks. Server 0 is the cloud."""
    count = len(case.servers)
    loads, distances = (np.array([server[key] for server in case.servers]) for key in ("stl", "d"))
    scores = selectors.load_score(loads, case.wStl) + selectors.distance_score(
        distances, case.wD, scale_m
    )
    for score, expected in zip(scores, case.expected["scores"] or [], strict=False):
        assert expected is None or score == exactly(expected)
    listed = [index + 1 if reachable(server) else -1 for index, server in enumerate(case.servers)]
    state = made_state(
        load_scenario("three-tier", {"road.rsus": count, "service_vehicles": 0}),
        slot=0,
        active=[True],
        rsu=[1],
        rsu_server=[1],
        own_server=[-1],
        load=[0, load, *[0] * (count - 1)],
        last_slot_picks=[0, *loads],
        picks=[0] * (count + 1),
        edge_server=[listed],
        edge_distance_m=[distances],
        helper_server=[listed],
        helper_distance_m=[distances],
        helper_count=[sum(server > 0 for server in listed)],
    )
    server = selector(state, np.array([[tier]])).item()
    return None if server < 0 else server - 1


@examples("three-tier-ss-edge")
def test_ss_at_the_edge(case):
    assert (
        select(selectors.ss, Tier.EDGE, case, case.D0, case.util / 100) == case.expected["target"]
    )


@examples("three-tier-ss-edge-live")
def test_ss_live_at_the_edge(case):
    assert (
        select(selectors.ss_live, Tier.EDGE, case, case.D0, case.util / 100)
        == case.expected["target"]
    )


@examples("three-tier-ss-vehicle")
@pytest.mark.parametrize("selector", [selectors.ss, selectors.ss_live])
def test_ss_among_vehicles(selector, case):
    picked = select(
        selector, Tier.VEHICLE, case, case.Dmax, reachable=lambda one: one["d"] <= case.Dmax
    )
    assert picked == case.expected["target"]
