import pandas as pd
import pytest
from scipy import stats

from offramp_experiments.statistics import paired, summarise


def episodes(agent, qoe, seeds, learner=0, tasks=10):
    nan = float("nan")
    labels = {"experiment": "e", "scenario": "s", "host": "h", "setting": "", "vehicles": 1}
    measures = {"failure_rate": 0.0, "service_time_s": 1.0, "energy_j": nan, "utility": nan}
    table = pd.DataFrame(
        {
            **labels,
            "agent": agent,
            "seed": seeds,
            "tasks": tasks,
            "completed": tasks,
            "qoe": qoe,
            **measures,
            "learner": learner,
        }
    )
    return table.assign(episode=table.groupby("seed").cumcount())


def half_width(values):
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return pytest.approx((high - low) / 2)


def test_means_are_over_tasks_and_intervals_over_seeds():
    row = summarise(
        episodes("a", [1, 0, 0.5, 0.5, 0.6, 0.8], [0, 0, 1, 1, 2, 2], tasks=[30, 10] * 3)
    ).iloc[0]
    assert row["qoe"] == pytest.approx((0.75 + 0.5 + 0.65) / 3)
    assert row["qoe_ci95"] == half_width([0.75, 0.5, 0.65])
    assert (row["seeds"], row["episodes"], row["tasks"]) == (3, 6, 120)
    assert pd.isna(row["energy_j"])


def test_with_one_seed_intervals_are_over_episodes():
    assert summarise(episodes("a", [0.2, 0.5, 0.6], 0))["qoe_ci95"][0] == half_width(
        [0.2, 0.5, 0.6]
    )
    assert pd.isna(summarise(episodes("a", [0.2], [0]))["qoe_ci95"][0])


def test_differences_are_paired_against_the_best_baseline():
    table = pd.concat(
        [
            episodes("learner", [0.5, 0.72, 0.94], [0, 1, 2], learner=1),
            episodes("weak", [0.1, 0.2, 0.3], [0, 1, 2]),
            episodes("strong", [0.4, 0.6, 0.8], [0, 1, 2]),
        ],
        ignore_index=True,
    )
    rows = paired(table).set_index("agent")
    assert rows["baseline"].to_dict() == {"learner": "strong", "weak": "strong"}
    assert rows["qoe"]["learner"] == pytest.approx(0.12)
    assert rows["qoe_ci95"]["learner"] == half_width([0.1, 0.12, 0.14])
