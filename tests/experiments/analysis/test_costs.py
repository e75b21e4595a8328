"""Costs and energies in a study's tables and figures."""

import numpy as np
import pandas as pd
import pytest

from made_up_results import made_up
from offramp import load_scenario
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.analysis.display import summary_table
from offramp_experiments.analysis.results import write_csv
from offramp_experiments.execution.evaluation import evaluate
from offramp_experiments.results import load_results
from study_tools import paired, summarise


def tables(agent, name, **changes):
    scenario = load_scenario(name, {"slots": 6} | changes)
    tasks = []
    found = evaluate(AgentSpec(agent).make(scenario), scenario, [0, 1], keep_tasks=tasks.append)
    labels = {"experiment": name, "scenario": name, "host": "builtin", "agent": agent}
    labels |= {"setting": "", "vehicles": 20, "seed": 0, "learner": 0}
    return found["episodes"].assign(**labels), pd.concat(tasks)


def test_the_summary_has_the_tasks_mean_cost_and_energies():
    episodes, tasks = tables("edge", "highway")
    summary = summarise(episodes)
    for column in ("cost", "energy_j", "vehicle_energy_j", "server_energy_j"):
        assert summary[column].item() == pytest.approx(tasks[column].mean())
    assert np.allclose(tasks.vehicle_energy_j + tasks.server_energy_j, tasks.energy_j)
    shown = list(summary_table(summary, summary)[0])
    assert shown[2] == "Cost"
    assert "Vehicle energy (J)" in shown


def test_the_best_baseline_has_the_lowest_cost_and_not_the_fewest_failures():
    episodes = pd.concat([tables(agent, "highway")[0] for agent in ("local", "edge")])
    assert list(summarise(episodes).failure_rate > 0) == [False, True]
    assert paired(episodes).baseline.tolist() == ["edge"]


def test_sending_alone_is_counted_for_each_task_but_is_not_shown_as_the_energy():
    episodes, tasks = tables("grid", "partial")
    assert tasks.vehicle_energy_j.sum() > 0
    assert episodes.energy_j.isna().all()
    assert (tables("grid", "partial", **{"local.kappa": 1e-27})[0].energy_j > 0).all()


def test_a_sweep_of_quantities_has_a_number_axis_in_their_unit(tmp_path):
    sweep = {"radio.v2i.bandwidth_hz": ["2 MHz", "5 MHz", "10 MHz"]}
    results = load_results(made_up(tmp_path, {"e": {"agents": ["edge"], "sweep": sweep}}).path)
    panel = results.figure("cost").axes[0]
    assert panel.get_xlabel() == "V2I bandwidth (MHz)"
    assert list(panel.get_xticks()) == [2, 5, 10]
    assert panel.get_yscale() == "linear"
    write_csv(results.summary.assign(cost=[0.1, 1, 9]), tmp_path / "summary.csv")
    wide = load_results(tmp_path).figure("cost").axes[0]
    assert wide.get_yscale() == "log"
    assert {"0.1", "1"} <= {label.get_text() for label in wide.get_yticklabels()}
