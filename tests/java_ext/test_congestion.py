"""What the state shows of the work at each server, with and without VM shares."""

import numpy as np
import pytest

from offramp import Outcomes, Placement, Tier, load_scenario, vector_env
from offramp.observations import splits, tiers
from offramp.selectors import fastest, ss_live
from offramp.splitting import branches
from support import outcomes_of, states_of

NO_SHARES = {"discipline": "shared", "collaboration": None, "task_probability": 1, "slots": 6}
RESERVED = {"discipline": "reserved", "radio.v2i.shared": False, "radio.v2v.shared": False}
BIG = {"edge": {"vms": 2, "cores": 3, "gips": 0.5}}


def parked(shares_pct, **changes):
    """Vehicle m sends 10 GI in no time to a 1 GIPS edge, where it holds `shares_pct[m]`."""
    task = {"input_kb": 0, "length_gi": 10, "deadline_s": 1000}
    kinds = {
        f"kind{index}": task | {"vm_share_pct": {"edge": share}}
        for index, share in enumerate(shares_pct)
    }
    road = {"road.speed_factor": 0, "vehicles": len(kinds), "edge.gips": 1, "slots": 2}
    return NO_SHARES | road | {"applications": {"task": None} | kinds} | changes


def second_state(**changes):
    """A reserved scenario inherits its shares, since setting them there is refused."""
    discipline = {"discipline": changes["discipline"]}
    scenario = load_scenario("partial", changes | {"discipline": "shared"})
    return list(states_of(scenario, 1, actions="tier", pace="slot", **discipline))[1]


@pytest.mark.parametrize(
    ("shares_pct", "changes", "backlog_s", "load", "wait_s"),
    [
        ([0, 0], {}, 19, 1, 19),
        ([0, 0], {"slot_s": 16}, 4, 4 / 16, 4),
        ([20, 30], {"slot_s": 16}, 4, 0.5, 0),
        ([20, 0], {"slot_s": 16}, 4, 0.2 + 2 / 16, 2),
        ([0], {"slot_s": 4, "edge.cores": 4}, 6 / 4, 6 / 16, 6 / 4),
        ([0, 0, 0], {"slot_s": 8, "edge.vms": 2}, 14 / 2, 14 / 16, 14 / 2),
        ([20, 30], {"slot_s": 16, "discipline": "reserved"}, 4, 4 / 16, 4),
        ([0], {"slot_s": 4, "edge.cores": 2, "discipline": "reserved"}, 3, 3 / 4, 0),
    ],
)
def test_backlog_and_load_by_hand(shares_pct, changes, backlog_s, load, wait_s):
    state = second_state(**parked(shares_pct, **changes))
    shown = [values[0, 1] for values in (state.backlog_s, state.load, state.wait_s)]
    assert shown == pytest.approx([backlog_s, load, wait_s], abs=1e-8)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("partial", NO_SHARES | BIG),
        ("partial", {"slots": 3} | BIG),
        ("three-tier", {"slots": 6, "applications.navigation.vm_share_pct.edge": 0} | BIG),
        ("three-tier", {"slots": 3} | RESERVED),
    ],
)
def test_the_backlog_is_the_listed_work_over_the_capacity_on_each_host(name, changes, host):
    ours, theirs = (
        list(states_of(name, 1, actions="tier", jobs=True, host=one, **changes))
        for one in ("builtin", host)
    )
    assert max(state.backlog_s.max() for state in ours) > 0.1
    for state, other in zip(ours, theirs, strict=True):
        there = (state.job_arrival_s == 0) | (state.scenario.discipline == "reserved")
        able_gips = state.gips * state.cores * state.vms
        np.testing.assert_allclose(
            state.backlog_s * able_gips, (state.job_work_gi * there).sum(axis=2), atol=1e-6
        )
        assert (state.load > 0)[state.backlog_s > 0].all()
        for column in ("backlog_s", "load", "held_share", "wait_s"):
            np.testing.assert_array_equal(getattr(state, column), getattr(other, column))


def test_observations_show_work_that_holds_no_share():
    state = second_state(**parked([0, 0], slot_s=16))
    assert tiers(state)[0, 0, 7:9].tolist() == pytest.approx([0.75, 0.25])
    assert splits(state, fastest)[0, 0, 6] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("shares_pct", "slot_s", "compute_s"),
    [([0, 0], 16, 10 + 4), ([20, 30], 16, 10 / 0.5), ([20, 0], 16, 10 / 0.8 + 2)],
)
def test_a_prediction_counts_each_running_task_once(shares_pct, slot_s, compute_s):
    state = second_state(**parked(shares_pct, slot_s=slot_s))
    assert branches(state, state.rsu[..., None]).compute_s.item(0) == pytest.approx(compute_s)


def test_a_selector_leaves_a_busy_server_whose_tasks_hold_no_share():
    state = second_state(**parked([0], **{"road.rsus": 2}))
    assert ss_live(state, np.array([[Tier.EDGE]])).item() == 3 - state.rsu.item()


def test_a_split_rule_backs_off_from_a_full_edge():
    changes = NO_SHARES | {"edge.gips": 2, "slots": 30}
    ended = outcomes_of("equal-finish", "partial", [0], **changes)
    sent = ended.tier_share[:, Tier.EDGE]
    assert sent[ended.created_s > 5].mean() < sent[ended.created_s == 0].mean() / 2


def test_reserved_predictions_stay_exact_with_several_cores_and_vms():
    scenario = load_scenario("partial", {"slots": 4, "edge": {"vms": 2, "cores": 2, "gips": 1}})
    foretold, steps = [], []
    with vector_env(scenario, autoreset=False) as env:
        _, info = env.reset(seed=0)
        while not info["state"].over.all():
            *_, info = env.step(Placement.whole(info["state"].rsu))
            foretold.extend(info["credit"].value)
            steps.append(info["outcomes"])
    ended = Outcomes.joined(steps)
    ended = ended.among(ended.task.argsort())
    realised = np.where(
        ended.status == 0, (ended.created_s - ended.finished_s) / ended.deadline_s, -1
    )
    assert 0 < (ended.status == 0).mean() < 1
    assert foretold == pytest.approx(realised.tolist(), abs=1e-6)
