"""Each kind of claim is judged by its interval."""

import pandas as pd
import pytest

from offramp import load_scenario
from offramp_experiments.analysis.claims import judge
from study_tools import summarise

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"


def verdict(claim, scenario, key, column, values, paired=True):
    """`values` has a value of `column` for each seed, by agent and value of `key`."""
    rows = [
        {"experiment": "e", "scenario": scenario, "host": "builtin", "vehicles": 1, "learner": 1}
        | {"agent": agent, "setting": f"{key}={at}", "seed": seed, "episode": 0, "episodes": 1}
        | {"tasks": 10, "completed": 10, "qoe": 0.5, "failure_rate": 0.5, "reward": 0.0}
        | {column: value}
        for (agent, at), seeds in values.items()
        for seed, value in enumerate(seeds)
    ]
    scenarios = [
        {"experiment": "e", "setting": f"{key}={at}"}
        | {"values": load_scenario(scenario, {key: at}).model_dump(mode="json")}
        for at in {at for _, at in values}
    ]
    table = pd.DataFrame(rows)
    episodes = table if paired else pd.DataFrame()
    found = judge(summarise(table), table, {"scenarios": scenarios}, episodes.filter)
    [own] = [row[-1] for row in found if claim in row[1]]
    return own


@pytest.mark.parametrize(
    ("claim", "column", "seeds", "expected"),
    [
        ("above 82%", "qoe", [0.831, 0.812, 0.838], UNDECIDED),
        ("above 82%", "qoe", [0.80, 0.81, 0.83], UNDECIDED),
        ("above 82%", "qoe", [0.90, 0.91, 0.92], HOLDS),
        ("above 82%", "qoe", [0.70, 0.71, 0.72], FAILS),
        ("above 82%", "qoe", [0.99], UNDECIDED),
        ("above 82%", "qoe", [0.01], UNDECIDED),
        ("under 11%", "failure_rate", [0.01, 0.02, 0.03], HOLDS),
        ("under 11%", "failure_rate", [0.09, 0.10, 0.11], UNDECIDED),
        ("under 11%", "failure_rate", [0.20, 0.21, 0.22], FAILS),
        ("is 100%", "qoe", [1, 1, 1], HOLDS),
        ("is 100%", "qoe", [0.99, 1, 1], UNDECIDED),
        ("is 100%", "qoe", [0.90, 0.91, 0.92], FAILS),
    ],
)
def test_a_bound(claim, column, seeds, expected):
    assert verdict(claim, "three-tier", "vehicles", column, {("madrlss", 5): seeds}) == expected


@pytest.mark.parametrize(
    ("rival", "paired", "expected"),
    [
        ([0.49, 0.689, 0.891], True, HOLDS),
        ([0.49, 0.689, 0.891], False, UNDECIDED),
        ([0.51, 0.711, 0.909], True, FAILS),
        ([0.51, 0.68, 0.89], True, UNDECIDED),
        ([0.5, 0.7, 0.9], True, FAILS),
    ],
)
def test_a_lead_is_paired_by_seed(rival, paired, expected):
    values = {("madrlss", 5): [0.5, 0.7, 0.9], ("greedy", 5): rival}
    assert verdict("rule greedy", "three-tier", "vehicles", "qoe", values, paired) == expected


@pytest.mark.parametrize(
    ("third", "expected"),
    [([0.1, 0.1, 0.1], HOLDS), ([0.0, 0.1, 0.8], UNDECIDED), ([0.9, 0.9, 0.9], FAILS)],
)
def test_a_lead_must_be_over_every_rival(third, expected):
    seeds = {
        "madrlss": [0.7] * 3,
        "mad3qnss": [0.6] * 3,
        "madrl-default": [0.5] * 3,
        "randomss": third,
    }
    values = {(agent, 5): own for agent, own in seeds.items()}
    assert verdict("higher QoE", "three-tier", "vehicles", "qoe", values) == expected


@pytest.mark.parametrize(
    ("middle", "last", "expected"),
    [
        ([0.30, 0.31, 0.33], [0.50, 0.52, 0.52], HOLDS),
        ([0.30, 0.31, 0.33], [0.35, 0.30, 0.36], UNDECIDED),
        ([0.60, 0.61, 0.63], [0.50, 0.52, 0.52], FAILS),
        ([0.10, 0.11, 0.12], [0.10, 0.11, 0.12], FAILS),
    ],
)
def test_a_trend(middle, last, expected):
    values = {("ddqn", 0.1): [0.10, 0.11, 0.12], ("ddqn", 0.5): middle, ("ddqn", 0.9): last}
    assert (
        verdict("Failures rise", "partial", "task_probability", "failure_rate", values) == expected
    )


@pytest.mark.parametrize(
    ("rival", "expected"),
    [([0.15, 0.151, 0.152], HOLDS), ([0.11, 0.12, 0.13], UNDECIDED), ([0.105] * 3, FAILS)],
)
def test_a_gain_of_some_points(rival, expected):
    seeds = {"ddqn": [0.1] * 3, "local-mec": rival, "full": [0.3] * 3}
    values = {(agent, at): own for agent, own in seeds.items() for at in (0.2, 0.5)}
    key = "applications.task.deadline_s"
    assert verdict("tight deadlines", "partial", key, "failure_rate", values) == expected


@pytest.mark.parametrize(
    ("own", "expected"),
    [([0.9, 0.91], HOLDS), ([0.5, 0.9], UNDECIDED), ([0.9], UNDECIDED), ([0.1, 0.11], FAILS)],
)
def test_a_reward_in_training(own, expected):
    values = {(f"ddqn,discount={one}", 0.5): [0.5] * len(own) for one in (0.4, 0.99)}
    values["ddqn,discount=0.9", 0.5] = own
    assert verdict("A discount", "partial", "task_probability", "reward", values) == expected
