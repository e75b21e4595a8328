"""Masks, selectors and rules avoid the failures that the state shows to be certain."""

import numpy as np
import pytest

from offramp import Status, Tier, load_scenario, vector_env
from offramp.masks import server_mask
from offramp.selectors import SELECTORS
from offramp.state import NOBODY
from offramp_agents.learning.checkpoint import PRETRAINED
from support import finish, outcomes_of, states_of

WEAK = {"battery.capacity_j": 50, "slots": 20}
EMPTY = {"battery.start": 0, "slots": 3}
CONTESTED = {"discipline": "shared", "slots": 8, "radio.v2v_range_m": 40}
RULES = ["equal-finish", "grid", "full", "local-mec"]


def open_action(mask, luck):
    """A random one of the open actions."""
    assert mask.any(axis=2).all()
    return (mask.cumsum(axis=2) > luck[..., None] * mask.sum(axis=2, keepdims=True)).argmax(axis=2)


def mute(**changes):
    """A radio with no power, which the checks on a user's scenario would refuse."""
    one = load_scenario("combined", changes)
    return one.model_copy(update={"radio": one.radio.model_copy(update={"power_w": (0, 0)})})


def masked_outcomes(name, actions, **changes):
    with vector_env(name, 2, actions=actions, autoreset=False, **changes) as env:
        mask = server_mask if actions == "server" else env.scheme.mask
        return finish(env, lambda state: open_action(mask(state), state.luck))


@pytest.mark.parametrize("agent", [*RULES, "greedy", PRETRAINED])
def test_no_rule_sends_work_to_a_battery_that_has_run_out(agent):
    assert Status.BATTERY_EMPTY not in outcomes_of(agent, "combined", [0, 1], **WEAK).status


@pytest.mark.parametrize("agent", ["greedy", PRETRAINED])
def test_a_forecast_counts_the_charge_that_earlier_picks_will_use(agent):
    ended = outcomes_of(agent, "three-tier", range(3), vehicles=40, **WEAK)
    assert ended.tier_share[:, Tier.VEHICLE].any()
    assert Status.BATTERY_EMPTY not in ended.status


@pytest.mark.parametrize("agent", [*RULES, PRETRAINED])
def test_with_empty_batteries_a_hopeless_reservation_fails_for_its_deadline(agent):
    ended = outcomes_of(agent, "partial", [0], **EMPTY, **{"collaboration.threshold": 0})
    assert Status.DEADLINE in ended.status
    assert not np.isin(ended.status, [Status.BATTERY_EMPTY, Status.NO_LINK]).any()


@pytest.mark.parametrize("actions", ["tier", "grid", "server"])
@pytest.mark.parametrize("changes", [WEAK, EMPTY | {"collaboration": None}])
def test_no_open_action_leads_to_an_empty_battery(actions, changes):
    status = masked_outcomes("combined", actions, **changes).status
    assert not np.isin(status, [Status.BATTERY_EMPTY, Status.NO_LINK]).any()


def test_an_empty_helper_is_not_offered():
    assert next(states_of("three-tier", 1)).helper_count.any()
    assert not next(states_of("three-tier", 1, **EMPTY)).helper_count.any()


def test_a_charge_too_small_for_a_float32_still_counts():
    with vector_env("combined", vehicles=1, actions="tier", **{"battery.start": 1e-60}) as env:
        assert env.reset(seed=0)[1]["action_mask"][0, 0, Tier.LOCAL]
        info = env.step([[Tier.LOCAL]])[4]
    assert Status.BATTERY_EMPTY not in info["outcomes"].status
    assert not info["action_mask"][0, 0, Tier.LOCAL]


def test_the_own_vm_is_masked_exactly_when_it_would_reject():
    with vector_env("combined", actions="tier", vehicles=3, **{"local.gips": 0.5}) as env:
        _, info = env.reset(seed=0)
        seen = []
        for _ in range(9):
            closed = ~info["action_mask"][0, :, Tier.LOCAL]
            info = env.step(np.full((1, 3), Tier.LOCAL))[4]
            ended = info["outcomes"]
            assert set(ended.vehicle[ended.status == Status.VM_FULL]) == set(closed.nonzero()[0])
            seen.append(closed)
    assert np.argmax(seen, axis=0).tolist() == [6, 2, 1]  # They hold 16, 50 and 100%.


@pytest.mark.parametrize("agent", RULES)
def test_a_split_keeps_no_more_than_the_own_vm_takes(agent):
    changes = {"slots": 10, "service_vehicles": 0, "edge": {"gips": 1, "vms": 100}}
    changes["collaboration"] = None
    ended = outcomes_of(agent, "combined", [0], vehicles=3, **changes)
    assert ended.tier_share[:, Tier.LOCAL].any()
    assert Status.VM_FULL not in ended.status


@pytest.mark.parametrize("actions", ["tier", "grid", "server"])
def test_a_radio_with_no_power_leaves_only_the_own_processor(actions):
    ended = masked_outcomes(mute(slots=1), actions)
    assert (ended.tier_share[:, Tier.LOCAL] == 1).all()


@pytest.mark.parametrize("actions", ["tier", "grid", "server"])
def test_one_action_stays_open_where_all_would_fail(actions):
    ended = masked_outcomes(mute(**EMPTY), actions)
    assert set(ended.status) == {Status.NO_LINK}


@pytest.mark.parametrize(
    "agent", ["greedy", PRETRAINED, *RULES, *(f"equal-finish,selector={one}" for one in SELECTORS)]
)
def test_no_rule_books_an_exclusive_collaborator_twice(agent):
    ended = outcomes_of(agent, "partial", [0, 1], **CONTESTED, **{"edge.gips": 1})
    assert Status.NO_LINK not in ended.status


@pytest.mark.parametrize("selector", SELECTORS)
def test_no_open_split_books_an_exclusive_collaborator_twice(selector):
    ended = masked_outcomes("partial", "grid", selector=selector, **CONTESTED)
    assert ended.tier_share[:, Tier.VEHICLE].any()
    assert Status.NO_LINK not in ended.status


@pytest.mark.parametrize("selector", ["ss", "ss-live", "fastest"])
def test_contested_helpers_go_as_they_do_task_by_task(selector):
    servers = []
    for pace in ("slot", "task"):
        settings = CONTESTED | {"selector": selector, "pace": pace, "selection.candidates": 30}
        with vector_env("partial", 2, actions="tier", autoreset=False, **settings) as env:
            servers.append(finish(env, lambda state: np.full(state.rsu.shape, Tier.VEHICLE)).server)
    assert 0 < (servers[0] == NOBODY).mean() < 1
    np.testing.assert_array_equal(*servers)
