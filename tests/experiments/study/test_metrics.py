"""A study's own metrics, and the measures that need no table of tasks."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from offramp import SettingError
from offramp.tally import PHASES
from offramp_experiments import MetricError, load_results
from own_learners import Saved, trainings
from study_tools import cells_in, quick

pytestmark = pytest.mark.usefixtures("home")


def my_cost(outcomes):
    cost = outcomes.energy_j
    cost += 3 * outcomes.service_s  # In place, which must spoil no other column.
    return cost


def worst(outcomes):
    return outcomes.service_s.max()


def test_metrics_and_delays_agree_with_the_tasks():
    metrics = {"my_cost": my_cost, "worst": worst, "length_gi": lambda tasks: 2 * tasks.length_gi}
    options = {"seeds": [0, 1, 2], "episodes": 4, "set": {"slots": 12}}
    results = quick(["edge", "random"], "highway", metrics=metrics, tasks=True, **options)
    plain = quick(["edge", "random"], "highway", out="plain", **options)
    pd.testing.assert_frame_equal(results.summary[plain.summary.columns], plain.summary)
    assert results.tasks["metric.length_gi"].equals(2 * results.tasks["length_gi"])
    by_seed = {}
    for _, row in results.summary.iterrows():
        tasks = results.tasks[results.tasks["agent"] == row["agent"]]
        assert tasks["my_cost"].equals(tasks["energy_j"] + 3 * tasks["service_s"])
        assert row["my_cost"] == pytest.approx(tasks["my_cost"].mean())
        longest = tasks.groupby(["seed", "episode"])["service_s"].max()
        assert row["worst"] == pytest.approx(longest.mean())
        by_seed[row["agent"]] = tasks.groupby("seed")["my_cost"].mean()

        done = tasks[tasks["status"] == "completed"]
        assert row[list(PHASES)].tolist() == pytest.approx(done[list(PHASES)].mean().tolist())
        assert row[list(PHASES)].sum() == pytest.approx(row["service_time_s"])
        assert row["service_p99_s"] == pytest.approx(done["service_s"].quantile(0.99), rel=1e-3)
        each = done.groupby("seed")["service_s"].quantile(0.95)
        assert row["service_p95_s_ci95"] == pytest.approx(half_width(each), abs=each.mean() / 200)
        curve = pd.read_csv("out/delays.csv").query("agent == @row.agent")
        exact = np.quantile(done["service_s"], curve["share"])
        assert curve["service_s"].to_numpy() == pytest.approx(exact, rel=1e-3)
    [gap] = results.paired.itertuples()
    gaps = by_seed[gap.agent] - by_seed[gap.baseline]
    assert gap.my_cost_ci95 == pytest.approx(half_width(gaps))


def half_width(values):
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return (high - low) / 2


@pytest.mark.parametrize(("higher", "best"), [(True, "cloud"), (False, "edge")])
def test_the_chosen_measure_picks_the_baseline(higher, best):
    far = {"function": lambda tasks: tasks.tier_share[:, 0], "higher_is_better": higher}
    results = quick(["edge", "cloud"], metrics={"far": far}, rank_by="far")
    assert results.paired["baseline"].tolist() == [best]


def in_some_episodes(outcomes):
    return outcomes.service_s if outcomes.env[0] == 0 else 1.0


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        (lambda tasks: 1 / 0, r"ZeroDivisionError.*test_metrics.py, line \d+"),
        (lambda tasks: tasks.energy, "no attribute 'energy'"),
        (lambda tasks: tasks.energy_j[:3], r"each of 100 tasks.*shape \(3,\)"),
        (lambda tasks: tasks.tier_share, r"shape \(100, 4\)"),
        (lambda tasks: None, "not None"),
        (lambda tasks: "3", "not <U1"),
        (lambda tasks: tasks.cost, "NaN"),
        (lambda tasks: np.inf, "infinite"),
        (lambda tasks: exit(), "SystemExit"),
        (in_some_episodes, "episode 1.*a single one"),
    ],
)
def test_a_metric_that_fails_names_itself_and_spoils_no_cell(metric, cause):
    with pytest.raises(MetricError, match=f"The metric mine .*Saved.*{cause}"):
        quick([Saved, "edge"], metrics={"mine": metric, "worst": worst}, rank_by="mine", tasks=True)
    without = load_results("out").summary
    assert "mine" not in without
    mended = quick([Saved, "edge"], metrics={"mine": my_cost, "worst": worst}).summary
    pd.testing.assert_frame_equal(mended[without.columns], without)
    assert mended["mine"].notna().all()
    assert len(trainings()) == 1


def test_a_new_name_runs_nothing_and_an_edit_is_taken_up():
    Path("costs.py").write_text("WEIGHT = 1\ndef cost(tasks): return WEIGHT * tasks.energy_j")
    first = quick(["edge"], metrics={"a": "costs.py:cost"}).summary
    renamed = quick(["edge"], metrics={"b": {"function": "costs.py:cost", "label": "B"}}).summary
    assert (renamed["b"][0], len(cells_in())) == (first["a"][0], 1)
    Path("costs.py").write_text(Path("costs.py").read_text().replace("1", "2"))
    assert quick(["edge"], metrics={"b": "costs.py:cost"}).summary["b"][0] == 2 * first["a"][0]
    [kept] = Path("out/replaced").iterdir()
    assert load_results(kept).summary["b"][0] == first["a"][0]


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [
        ({"cost": my_cost}, "try 'my_cost'"),
        ({"seed": my_cost}, "has a column 'seed'"),
        ({"=1": my_cost}, "must start with a letter"),
        ({"mine": "my_cost"}, "file.py:my_cost"),
        ({"mine": "nowhere.py:cost"}, "Metric mine: there is no file"),
        ({"mine": "math:pi"}, "not a function"),
    ],
)
def test_a_wrong_metric_is_refused_at_the_start(metrics, cause, home):
    with pytest.raises(SettingError, match=cause):
        quick(["edge"], metrics=metrics)
    assert list(home.iterdir()) == []


def test_the_time_in_act_is_shared_among_its_decisions():
    def slow(obs, info):
        time.sleep(0.01)
        return info["active"] * 1

    quick([slow], set={"vehicles": 3})
    [row] = pd.read_csv("out/timing.csv").itertuples()
    assert (row.calls, row.decisions) == (4, 24)
    assert row.call_s >= 0.01
    assert row.decision_s == pytest.approx(row.call_s / 6)


def test_episodes_and_cells_with_no_task_have_no_values():
    options = {"set": {"vehicles": 1}, "episodes": 6, "metrics": {"worst": worst}, "tasks": True}
    results = quick(["grid"], "partial", sweep={"task_probability": [1e-9, 0.1]}, **options)
    assert results.episodes["worst"].isna().equals(results.episodes["tasks"] == 0)
    assert results.summary["service_p95_s"].isna().tolist() == [True, False]
