"""The time that candidate-ppo expects an upload to take, against the simulator's."""

import numpy as np
import pytest

from offramp import Placement, load_scenario, prediction, vector_env
from offramp.compiled import compiled
from offramp.rehearsal.board import air_of
from offramp_agents.candidate.uplink import no_uplinks, send
from support import finish


@compiled
def send_in_turn(facts, air, slack_s):
    """Every row sends to its RSU. What each expects, given the rows before it."""
    uplinks, rows = no_uplinks(facts, air), facts.active.shape[1]
    expected = np.empty((rows, 3))
    for row in range(rows):
        way = prediction.route(facts, 0, row, facts.rsu[0, row])
        expected[row] = send(facts, air, uplinks, 0, row, way, 1.0, True)
        uplinks.uploads[row].slack_s = slack_s
    return expected


def sent(sharing, sizes_kb, slack_s=1.0):
    """For one cell: the expectations, and each task's real time until it has arrived."""
    tasks = [
        {"time": 0, "vehicle": vehicle, "input_kb": size, "length_gi": 1, "deadline_s": 9}
        for vehicle, size in enumerate(sizes_kb)
    ]
    road = {"rsus": 1, "length_m": 400}
    changes = {"workload": tasks, "vehicles": len(tasks), "slots": 1, "road": road}
    changes |= {"radio.v2i.sharing": sharing, "service_vehicles": 0}
    changes |= {"radio.v2i.channels": 1} if sharing == "channels" else {}
    scenario = load_scenario("three-tier", changes)
    with vector_env(scenario, autoreset=False, record=True) as env:
        state = env.reset(seed=0)[1]["state"]
        expected = send_in_turn(prediction.facts_of(state), air_of(state), slack_s)
        ended = finish(env, lambda state: Placement.whole(state.rsu))
    return expected, (ended.wait_s + ended.upload_s)[np.argsort(ended.vehicle)]


@pytest.mark.parametrize("sharing", ["fixed", "live", "queue"])
def test_the_last_task_of_a_step_knows_its_upload_exactly(sharing):
    expected, real_s = sent(sharing, [300, 2000, 900])
    assert expected[-1, 0] == pytest.approx(real_s[-1], rel=1e-6)
    assert expected[0, 0] <= real_s[0] * (1 + 1e-6)


def test_on_one_channel_a_short_upload_is_disturbed_to_its_end():
    expected, real_s = sent("channels", [3000, 1])
    assert expected[-1, 0] == pytest.approx(real_s[-1], rel=1e-6)


@pytest.mark.parametrize(("sharing", "made_late"), [("fixed", 1), ("live", 1), ("queue", 0)])
def test_an_earlier_task_with_no_slack_is_made_late_once_unless_it_goes_first(sharing, made_late):
    expected, _ = sent(sharing, [500, 500, 500], slack_s=1e-6)
    assert expected[:, 1].tolist() == [0, made_late, made_late]
