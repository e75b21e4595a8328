"""The rehearsal of a step, and the reward `predicted`, against the simulator."""

import numpy as np
import pytest

from offramp import Outcomes, Placement, Status, Tier, load_scenario, vector_env
from offramp.controls import usable_controls
from offramp.rehearsal.outcomes import predict
from offramp.rewards import utility
from offramp.state import DECLINE
from support import finish

ONE_STEP = {"slots": 1, "vehicles": 12, "road.speed_factor": 0}
FIXED = {"radio.v2i.sharing": "fixed"}
CASES = {
    "live": {},
    "queue": {"radio.v2i.sharing": "queue"},
    "channels": {"radio.v2i.sharing": "channels"},
    "fixed": FIXED,
    "fifo": {"edge.discipline": "fifo", "edge.cores": 2},
    "edf": {"edge.discipline": "edf", "applications.task.deadline_s": [0.2, 0.9]},
    "cores": {"edge.cores": 2, "edge.gips": 3},
    "drop": {"late": "drop", "applications.task.deadline_s": 0.3},
    "cloud": {"cloud": {"gips": 50, "power_w": 9}, "objective.server_energy": 0.1},
}


def any_placement(state, random):
    """Three parts for each task, and every control that the scenario can use."""
    shape, scenario = state.active.shape, state.scenario
    other = state.rsu % 4 + 1 if scenario.cloud is None else np.zeros(shape, int)
    draws = {name: random.uniform(0.3, 1, shape) for name in usable_controls(scenario)}
    if "channel" in draws:
        draws["channel"] = random.integers(5, size=shape)
    server = np.stack([other, state.own_server, state.rsu], axis=2)
    return Placement(server, random.dirichlet([2, 1, 2], shape), draws)


@pytest.mark.parametrize("changes", CASES.values(), ids=CASES)
def test_a_step_on_an_empty_road_ends_as_predicted(changes):
    with vector_env("highway", 3, autoreset=False, **ONE_STEP | changes) as env:
        state = env.reset(seed=0)[1]["state"]
        placement = any_placement(state, np.random.default_rng(0))
        ended = finish(env, lambda state: placement)
    ahead, at = predict(state, placement), (ended.env, ended.vehicle)
    np.testing.assert_array_equal(ahead.completed[at], ended.status == Status.COMPLETED)
    np.testing.assert_allclose(ahead.service_s[at], ended.finished_s, atol=1e-6)
    np.testing.assert_allclose(ahead.vehicle_energy_j[at], ended.vehicle_energy_j, atol=1e-6)
    np.testing.assert_allclose(ahead.cost[at], ended.cost, atol=1e-6)


def test_a_declined_task_costs_its_deadline_and_a_failure():
    with vector_env("highway", reward="predicted") as env:
        state = env.reset(seed=0)[1]["state"]
        reward = env.step(Placement.whole(np.full(state.active.shape, DECLINE)))[1]
    assert set(reward.flat) == {-(0.5 * 0.5 + 1)}


def _completed(ended, scenario):
    return ended.status == Status.COMPLETED


def _delay(ended, scenario):
    delay = (ended.finished_s - ended.created_s) / ended.deadline_s
    return np.where(ended.status == Status.COMPLETED, -delay, -1)


def _utility(ended, scenario):
    return utility(ended.qoe, ended.energy_j, scenario.utility)


def _cost(ended, scenario):
    return -ended.cost


@pytest.mark.parametrize(
    ("name", "changes", "earned", "error"),
    [
        ("highway", {}, _cost, 0.02),
        ("highway", {"arrivals": "poisson", "vehicles": 8}, _cost, 0.1),
        ("highway", CASES["queue"], _cost, 0.02),
        ("highway", CASES["channels"] | {"vehicles": 10}, _cost, 0.05),
        ("three-tier", {"vehicles": 10}, _utility, 0.1),
        ("three-tier", {"utility": None}, _completed, 0),
        ("partial", {}, _delay, 1e-6),
    ],
    ids=["live", "poisson", "queue", "channels", "utility", "completion", "delay"],
)
def test_the_predicted_reward_is_near_the_one_that_most_tasks_earn(name, changes, earned, error):
    scenario, predicted, steps = load_scenario(name, changes | {"slots": 20}), {}, []
    with vector_env(scenario, autoreset=False, actions="tier", reward="predicted") as env:
        state = env.reset(seed=0)[1]["state"]
        while not state.over.all():
            info = env.step(np.full(state.active.shape, Tier.EDGE))[4]
            predicted |= zip(state.task[state.active], info["credit"].value, strict=True)
            state = info["state"]
            steps.append(info["outcomes"])
    ended = Outcomes.joined(steps)
    near = np.isclose([predicted[task] for task in ended.task], earned(ended, scenario), error)
    assert near.mean() > 0.5
