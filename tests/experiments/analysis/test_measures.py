"""A measure's one definition takes it from the outcomes to every table."""

import pandas as pd
import pytest

from offramp import load_scenario
from offramp_experiments.analysis.display import summary_table
from offramp_experiments.analysis.measures import (
    COMPLETED,
    HEADLINE,
    STORED,
    Count,
    Mean,
    computed,
    definition_of,
)
from offramp_experiments.analysis.statistics import ROW, pooled
from study_tools import paired, summarise
from support import outcomes_of

SCENARIO = load_scenario("three-tier", {"slots": 6, "objective.delay": 1})


@pytest.fixture(scope="module")
def tally():
    return SCENARIO.tally(outcomes_of("randomss", SCENARIO, range(3)), 3)


def test_pooled_episodes_equal_one_episode_with_all_their_tasks(tally):
    episodes, ended = pd.DataFrame(computed(tally)), tally.ended
    as_one = SCENARIO.tally(type(ended)(ended.arrays | {"env": 0 * ended.env}), 1)
    together = pooled(episodes, pd.Series(0, episodes.index))
    over_tasks = [name for name in together if isinstance(definition_of(name), Count | Mean)]
    expected = pd.DataFrame(computed(as_one))[over_tasks]
    pd.testing.assert_frame_equal(together[over_tasks], expected, check_dtype=False)
    assert together["fairness"][0] == pytest.approx(episodes["fairness"].mean())
    assert together["service_p95_s"].isna().all()


def test_fairness_and_percentiles_are_those_of_each_episodes_tasks(tally):
    tasks = pd.DataFrame(
        {"env": tally.ended.env, "vehicle": tally.ended.vehicle, "service_s": tally.service_s}
    ).assign(done=tally.completed, in_time=tally.completed & ~tally.late)
    episodes = pd.DataFrame(computed(tally))

    def jain(values):
        return values.sum() ** 2 / (len(values) * (values**2).sum())

    for env, own in tasks.groupby("env"):
        done, row = own[own["done"]], episodes.loc[env]
        assert row["fairness"] == pytest.approx(jain(done.groupby("vehicle")["service_s"].mean()))
        in_time = own.groupby("vehicle")["in_time"].mean()
        assert row["fairness_in_time"] == pytest.approx(jain(in_time))
        assert row["service_p99_s"] == pytest.approx(done["service_s"].quantile(0.99))


def test_every_measure_reaches_the_summary_and_the_paired_differences(tally):
    episodes = pd.DataFrame(computed(tally)).assign(
        **dict.fromkeys(ROW, ""), seed=0, episode=range(3), learner=0
    )
    episodes = pd.concat([episodes.assign(agent=name) for name in "ab"], ignore_index=True)
    summary = summarise(episodes)
    assert set(computed(tally)) <= set(summary)
    assert {one.interval for one in HEADLINE} <= set(paired(episodes))
    assert {one.label for one in HEADLINE} <= set(summary_table(summary, summary)[0])


def test_a_definition_from_outside_is_computed_and_found_again(tally):
    own = Mean(
        "slack_s",
        "Slack (s)",
        compute=lambda tally: tally.mean(tally.ended.deadline_s - tally.service_s, tally.completed),
        over=COMPLETED,
    )
    assert computed(tally, [*STORED, own])["slack_s"].shape == (3,)
    assert definition_of("slack_s", [*STORED, own]) is own
    assert definition_of("slack_s") is None
