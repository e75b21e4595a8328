"""The table with a row for each task, for scenarios and for applications."""

import numpy as np
import pandas as pd
import pytest

from offramp import load_scenario
from offramp.attach import AppOutcomes, app_env, load_application
from offramp.tally import PHASES
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.execution.task_records import task_table
from small_road import FIRST, NEAR, OWN, small_road, task


def tally_of(agent, problem):
    agent = AgentSpec(agent).make(problem) if isinstance(agent, str) else agent
    (ended,) = problem.play(agent, [0])
    return problem.tally(ended, 1)


def bundled_table(name):
    return task_table(tally_of("edge", load_scenario(name, {"slots": 2})))


def short(host):
    return {"minutes": 0.4, "warm_up_minutes": 0, "vehicles": 100, "build": str(host.build.home)}


def test_a_row_is_the_tasks_record(tmp_path):
    scenario, agent = small_road(tmp_path, [task(FIRST, {OWN: 0.25, NEAR: 0.75}, frequency=0.5)])
    row = task_table(tally_of(agent, scenario)).iloc[0]
    expected = {"service_s": 2.25, "upload_s": 0.75, "compute_s": 1.5, "rsu": NEAR, "x_m": 10}
    expected |= {"part0_server": OWN, "part0_share": 0.25, "part0_finished_s": 2, "last_part": 1}
    expected |= {"part1_server": NEAR, "part2_server": -1, "control_frequency": 0.5}
    assert row[list(expected)].to_dict() == expected


def test_whole_and_split_tasks_have_the_same_columns():
    whole, split = bundled_table("three-tier"), bundled_table("partial")
    pd.testing.assert_series_equal(whole.dtypes, split.dtypes)
    assert whole.part0_server.tolist() == whole.server.tolist()
    assert (whole.part2_server == -1).all()
    assert (whole.part2_share == 0).all()


def test_an_application_reports_what_its_log_knows(edgecloudsim, tmp_path):
    application = load_application("sample_app5", short(edgecloudsim)).linked()
    tally = tally_of("stock:RANDOM", application)
    table = task_table(tally)
    assert tally.phases == {}
    assert table[["wait_s", "queue_s", "compute_s", "x_m", "rsu", "part0_share"]].isna().all().all()
    assert (table[["input_bits", "output_bits", "length_gi"]] >= 0).all().all()
    done = table[tally.ended.completed]
    transfers_s = done[list(PHASES)].sum(axis=1)
    assert ((transfers_s > 0) & (transfers_s < done.service_s)).all()
    targets = list(application.targets)
    on_fibre = done.groupby("server").backhaul_s.min() > 0
    assert dict(zip(targets, on_fibre, strict=True)) == {
        name: name == "cloud_via_rsu" for name in targets
    }
    scenarios = bundled_table("three-tier")
    pd.testing.assert_series_equal(table.dtypes, scenarios.dtypes)
    pd.concat([table, scenarios]).to_parquet(tmp_path / "tasks.parquet")
    pd.testing.assert_series_equal(pd.read_parquet(tmp_path / "tasks.parquet").dtypes, table.dtypes)


@pytest.mark.parametrize("record", [False, True])
def test_an_applications_sizes_are_those_that_the_agent_saw(edgecloudsim, record):
    sizes, seen, ended = ("input_bits", "output_bits", "length_gi"), {}, []
    with app_env("sample_app5", record=record, **short(edgecloudsim)) as env:
        _, info = env.reset(seed=0)
        for _ in range(50):
            state = info["state"]
            seen[state.task.item()] = [state.arrays[name].item() for name in sizes]
            *_, info = env.step([[0]])
            ended.append(info["outcomes"])
    tasks = ended[0].joined(ended)
    if record:
        recorded = np.column_stack([tasks.arrays[name] for name in sizes])
        assert len(recorded) > 10
        assert recorded.tolist() == [seen[one] for one in tasks.task]
    else:
        assert list(tasks.arrays) == AppOutcomes.names
