"""The partial paper's equations, through the product's own Java and Python."""

import numpy as np

from offramp import Status, load_scenario, vector_env
from offramp.rewards import delay_reward
from offramp.splitting import Branches
from offramp_agents.split_rules import equal_finish
from support import exactly, examples, finish, java_channel


def floats(*values):
    return map(float, values)


@examples("partial-dwell")
def test_dwell(model, case):
    assert model.mobility.Geometry.dwellS(*floats(case.r, case.x, case.v)) == exactly(
        case.expected["T"]
    )


@examples("partial-contact")
def test_contact(model, case):
    contact_s = model.mobility.Geometry.contactS(*floats(case.dx, case.dy, case.dv, case.range))
    assert contact_s == exactly(case.expected["T"])


@examples("partial-eligibility")
def test_collaborator_test(model, case):
    rule = model.radio.Collaboration(case.iota, 0.2, 0.8, True, True)
    times, speeds = list(floats(case.T, case.tmax)), list(floats(case.fj, case.fi))
    assert rule.mobilityScore(*times) == exactly(case.expected["PT"])
    assert rule.computeScore(*speeds) == exactly(case.expected["PF"])
    assert rule.batteryScore(case.battery / 100) == exactly(case.expected["PB"])
    assert rule.passes(*times, *speeds, case.battery / 100) is bool(case.expected["mat"])


@examples("partial-mean-distance")
def test_mean_distance(model, case):
    window_s = min(case.tmax, model.mobility.Geometry.dwellS(*floats(case.r, case.x, case.v)))
    mean_m = model.mobility.Geometry.meanDistanceM(*floats(-case.x, -case.y, -case.v, window_s))
    assert mean_m == exactly(case.expected["d"])


def check_rate(model, case, channel):
    """With the bundled scenario's own values."""
    radio = load_scenario("partial").radio
    given = getattr(radio, channel)
    law = model.radio.Channel.PathLoss(
        *given.path_loss.model_dump(exclude={"distance"}).values(), True
    )
    link = java_channel(model, given.bandwidth_hz, given.shared, radio.noise_w, law)
    assert law.lossDb(float(case.d)) == exactly(case.expected["LdB"])
    assert link.soloRateBps(radio.power_w[0], float(case.d)) == exactly(case.expected["r"])


@examples("partial-v2i-rate")
def test_v2i_rate(model, case):
    check_rate(model, case, "v2i")


@examples("partial-v2v-rate")
def test_v2v_rate(model, case):
    check_rate(model, case, "v2v")


def branches(compute_s, send_s=0, wait_s=0, limit_s=np.inf):
    shape = np.shape(compute_s)
    return Branches(
        *(np.broadcast_to(one, shape) for one in (wait_s, send_s, compute_s, limit_s, 0, 0))
    )


@examples("partial-local")
def test_local_branch(host, case):
    assert branches(case.C / case.f).delay_s(np.array(case.pL)) == exactly(case.expected["t"])
    settings = {
        "applications.task": {"input_kb": 0, "length_gi": case.C / 1e9, "deadline_s": 1},
        "local.gips": case.f / 1e9,
        "edge.gips": 1e6,
        "road.speed_factor": 0,
    }
    with vector_env(
        "partial",
        host=host,
        vehicles=1,
        slots=1,
        task_probability=1,
        actions="split",
        autoreset=False,
        **settings,
    ) as env:
        ended = finish(env, lambda state: [[[case.pL, 1 - case.pL, 0]]])
    assert ended.status.item() == Status.COMPLETED
    at_edge_s = (1 - case.pL) * case.C / 1e15
    assert abs(ended.finished_s.item() - max(case.expected["t"], at_edge_s)) < 1e-10


@examples("partial-remote-branch")
def test_remote_branch(new_driver, case):
    way = branches(case.C / case.f, case.D / case.r, case.wait)
    assert way.delay_s(np.array(case.p)) == exactly(case.expected["t"])
    if case.p:
        processor = new_driver("Jobs").on(True, case.f / 1e9, 1)
        processor.submit("earlier", case.wait * case.f / 1e9, 0.0)
        processor.submit("share", case.p * case.C / 1e9, case.p * case.D / case.r)
        assert processor.finishNext() == "earlier"
        assert processor.nextFinishS() == exactly(case.expected["t"])


@examples("partial-total-and-reward")
def test_total_and_reward(case):
    way = branches(case.whole, limit_s=np.minimum([np.inf, case.TV2I, case.TV2V], case.tmax))
    delay_s, feasible = way.outcome(np.array(case.p))
    assert way.delay_s(np.array(case.p)).tolist() == exactly(case.expected["branches"])
    assert (delay_s, feasible) == (case.expected["t"], case.expected["ok"])
    assert delay_reward(delay_s, case.tmax, feasible, 1) == exactly(case.expected["reward"])


@examples("partial-equal-finish")
def test_equal_finish(case):
    present = np.array([whole is not None for whole in case.whole])
    way = branches([whole or 1 for whole in case.whole], limit_s=np.where(present, np.inf, 0))
    share = equal_finish(way)
    assert share.tolist() == exactly(case.expected["p"])
    assert way.outcome(share)[0] == exactly(case.expected["t"])
