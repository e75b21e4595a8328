"""Swept values as people read them."""

import pandas as pd
import pytest

from offramp_experiments.report.grid import Grid
from offramp_experiments.study.sweep import Sweep

BANDWIDTH, POWER, SIZE = "radio.v2i.bandwidth_hz", "radio.power_w", "applications.task.input_kb"


def grid_of(swept, **labels):
    sweep = Sweep.of(swept, labels)
    return Grid.of([one.setting for one in sweep.points()], sweep, labels)


@pytest.mark.parametrize(
    ("key", "values", "heading", "ticks"),
    [
        ("vehicles", [20, 5, 100], "Vehicles", "5|20|100"),
        ("vehicles", [5], "Vehicles", "5"),
        (BANDWIDTH, [1e7, 5e6], "V2I bandwidth (MHz)", "5|10"),
        (BANDWIDTH, ["2 MHz", "500 kHz", 1e7], "V2I bandwidth (MHz)", "0.5|2|10"),
        (POWER, ["20 dBm", "-5 dBm", "0 dBm"], "Transmit power (dBm)", "-5|0|20"),
        (POWER, ["20 dBm", 0], "Transmit power (mW)", "0|100"),
        (
            SIZE,
            [["1 Mbit", "2 Mbit"], ["200 kbit", "1 Mbit"]],
            "Task input size (Mbit)",
            "0.2\N{EN DASH}1|1\N{EN DASH}2",
        ),
        ("applications.a.deadline_s", [0.5, 0.1], "A deadline (ms)", "100|500"),
        ("road.rsu_radius_m", [None, 300, 100], "RSU radius (m)", "100|300|none"),
        ("discipline", ["shared", "fifo"], "Discipline", "shared|fifo"),
        ("divisible", [True, False], "Divisible", "no|yes"),
        ("edge", [{"gips": 20, "vms": 2}, {"gips": 5, "vms": 2}], "Edge speed (GIPS)", "5|20"),
        ("cloud", [{"gips": 20}, None], "Cloud", "Speed 20 GIPS|none"),
        ("vehicles", {"Dense": 40, "Sparse": 5}, "Vehicles", "Sparse|Dense"),
        ("vehicles, road.rsus", [[20, 4], [10, 2]], "Vehicles / RSUs", "10 / 2|20 / 4"),
        ("agent.learning_rate", [1e-3, 1e-5], "Learning rate", "1e-5|0.001"),
        ("agent.steps", [1e6, 5e5], "Steps", "500,000|1,000,000"),
        ("agent.hidden", [[64, 64], [32]], "Hidden", "32|64, 64"),
        ("agent.discount", [0.99999, 0.999999], "Discount", "0.99999|0.999999"),
    ],
)
def test_an_axis_has_a_name_a_unit_and_sorted_tidy_ticks(key, values, heading, ticks):
    (axis,) = grid_of({key: values}).axes
    assert (axis.heading, "|".join(axis.ticks)) == (heading, ticks)


@pytest.mark.parametrize(
    ("key", "values", "label", "heading", "ticks"),
    [
        (BANDWIDTH, [1e7], "B", "B (MHz)", ("10",)),
        (BANDWIDTH, [1e6], "B (kHz)", "B (kHz)", ("1000",)),
        (BANDWIDTH, [1e6], "B (each RSU)", "B (each RSU) (MHz)", ("1",)),
        (POWER, [0.1, 1], "P (dBm)", "P (dBm)", ("20", "30")),
    ],
)
def test_values_follow_the_unit_in_a_label(key, values, label, heading, ticks):
    (axis,) = grid_of({key: values}, **{key: label}).axes
    assert (axis.heading, axis.ticks) == (heading, ticks)


def test_rows_are_sorted_by_each_axis_and_keep_their_agents_order():
    grid = grid_of({"vehicles": [10, 9], BANDWIDTH: ["1 MHz", "900 kHz"]})
    rows = pd.DataFrame([(one, agent) for one in grid.places for agent in "ba"])
    rows = grid.sort(rows.set_axis(["setting", "agent"], axis=1))
    assert "".join(rows["agent"]) == "ba" * 4
    titles = ["9, 0.9 MHz", "9, 1 MHz", "10, 0.9 MHz", "10, 1 MHz"]
    assert list(grid.titles(rows, named=False)[::2]) == titles


def test_a_setting_outside_the_sweep_is_read_from_its_text():
    sweep = Sweep.of({"agent.rate": {"Slow": 0.1, "Fast": 0.5}, BANDWIDTH: ["1 MHz"]}, {})
    setting = f"vehicles=7 agent.rate=0.5 {BANDWIDTH}=3 MHz"
    assert (
        Grid.of([setting], sweep).title(setting) == "Rate: Fast, V2I bandwidth: 3 MHz, Vehicles: 7"
    )
