import pandas as pd
import pytest
from scipy import stats

from study_tools import paired, summarise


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


def pair(own, baseline):
    """Two agents over two episodes, each with further columns."""
    rows = episodes("own", [0.5, 0.6], 0).assign(**own)
    return pd.concat([rows, episodes("rule", [0.8, 0.7], 0).assign(**baseline)], ignore_index=True)


@pytest.mark.parametrize(
    ("own", "baseline", "reason"),
    [
        ({"workload": ["a", "b"]}, {"workload": ["a", "b"], "repeats": 1}, ""),
        ({"workload": ""}, {}, ""),
        (
            {"workload": ["a", "c"]},
            {"workload": ["a", "b"]},
            "the tasks were not those that rule met",
        ),
        (
            {"workload": ["b", "a"]},
            {"workload": ["a", "b"]},
            "the tasks were not those that rule met",
        ),
        ({"repeats": [0, 1]}, {}, "the same seed gave other results on a second try"),
        ({}, {"repeats": 0}, "rule does not repeat its results"),
    ],
)
def test_only_rows_that_repeat_and_met_the_same_tasks_are_paired(own, baseline, reason):
    table = pair(own, baseline)
    assert summarise(table)["not_paired"][0] == reason
    assert len(paired(table)) == (0 if reason else 1)


def test_other_tasks_are_noticed_where_there_is_no_baseline():
    table = pair({"workload": "a"}, {"workload": "b"}).assign(learner=1)
    assert summarise(table)["not_paired"].tolist() == ["", "the tasks were not those that own met"]


def test_an_applications_counts_are_summed_and_no_deadlines_leave_lateness_empty():
    counts = {"logged_completed": 10, "logged_failed": [2, 3], "failed_in_warm_up": [2, 3]}
    nothing = dict.fromkeys(("late", "late_rate"), float("nan"))
    row = summarise(episodes("a", [0.5, 0.6], 0).assign(**counts, **nothing, build="/b")).iloc[0]
    assert row[[*counts, "build"]].tolist() == [20, 5, 5, "/b"]
    assert row["logged_failure_rate"] == 0.2
    assert row[["late", "late_rate"]].isna().all()


def test_rounding_is_neither_a_difference_nor_an_interval():
    table = pair({"qoe": [0.1 + 0.2, 0.3]}, {"qoe": 0.3})
    assert summarise(table)["qoe_ci95"].tolist() == [0, 0]
    assert paired(table)[["qoe", "qoe_ci95"]].to_numpy().tolist() == [[0, 0]]
