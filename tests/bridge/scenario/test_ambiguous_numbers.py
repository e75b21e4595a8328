"""A number that people read in two ways is refused, with the fix."""

import pickle

import pytest

from offramp import SettingError, load_scenario
from offramp.attach import load_application
from offramp.settings import parse_assignments, refuse_ambiguous
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.study.cells import cells_of
from offramp_experiments.study.definition import load_study

SEPARATORS = "decimal point and no separators"


def in_a_file(tmp_path, key, text):
    path = tmp_path / "own.yaml"
    path.write_text(f"extends: three-tier\n{key}: {text}\n", "utf-8")
    return load_scenario(path)


def in_a_change(tmp_path, key, text):
    return load_scenario("three-tier", parse_assignments([f"{key}={text}"]))


@pytest.mark.parametrize("load", [in_a_file, in_a_change])
@pytest.mark.parametrize(
    ("key", "text", "fix"),
    [
        ("vehicles", "1.000", "1.000 is ambiguous: write 1 or 1000"),
        ("vehicles", "'1.000'", "write 1 or 1000"),
        ("vehicles", "1.500", SEPARATORS),
        ("vehicles", "1,000", SEPARATORS),
        ("vehicles", "1 000", SEPARATORS),
        ("vehicles", "010", "write 10, or 8 if it is octal"),
        ("slots", "1:30", SEPARATORS),
        ("slot_s", "0,5", SEPARATORS),
        ("edge.vms", "2.000", "write 2 or 2000"),
        ("wan.rate_bps", "1.000.000", SEPARATORS),
        ("road.length_m", "10.000", "write 10 or 10000"),
        ("road.sites", "[{x_m: 5.000, radius_m: 500}]", "write 5 or 5000"),
        ("applications.navigation.input_kb", "[900, 1.000]", "write 1 or 1000"),
        ("applications.navigation.input_kb", "[900, 1,100]", "1,100 is ambiguous"),
        ("road.lanes_y_m", "[1,000]", "1,000 is ambiguous"),
        ("road.lanes_y_m", "[0,5, 4]", "0,5 is ambiguous"),
        ("road.lanes_y_m", "[1,5, 2,5]", "1,5 is ambiguous"),
        ("edge", "{gips: 0,5}", "0,5 is ambiguous"),
    ],
)
def test_an_ambiguous_number_is_refused(tmp_path, load, key, text, fix):
    with pytest.raises(SettingError, match=fix):
        load(tmp_path, key, text)


@pytest.mark.parametrize("load", [in_a_file, in_a_change])
@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("slot_s", "0.125", 0.125),
        ("slot_s", "1.250", 1.25),
        ("vehicles", "1e3", 1000),
        ("vehicles", "1_000", 1000),
        ("vehicles", "12.0", 12),
        ("road.length_m", "1000.000", 1000),
        ("applications.navigation.sensitivity", "1.000", 1),
        ("radio.power_w", "[1.000, 2.500]", [1, 2.5]),
        ("road.lanes_y_m", "[0,5]", [0, 5]),
        ("road.lanes_y_m", "[5,10, 20,30,40]", [5, 10, 20, 30, 40]),
        ("road.segment_speeds_kmh", "[50,100,120]", [50, 100, 120]),
    ],
)
def test_a_plain_number_is_read(tmp_path, load, key, text, value):
    assert load(tmp_path, key, text) == load_scenario("three-tier", {key: value})


@pytest.mark.parametrize(
    "line",
    ["episodes: 1.000", "set: {vehicles: 1.000}", "sweep: {road.length_m: [500, 1.000]}"],
)
def test_studies_refuse_them(tmp_path, line):
    path = tmp_path / "study.yaml"
    path.write_text(f"experiments:\n- {{scenario: three-tier, agents: [edge], {line}}}")
    with pytest.raises(SettingError, match="write 1 or 1000"):
        cells_of(*load_study(str(path)))


def test_agents_and_applications_refuse_them():
    with pytest.raises(SettingError, match=r"episodes: 1\.000 is ambiguous"):
        AgentSpec("mappo,episodes=1.000").make(load_scenario("three-tier"))
    with pytest.raises(SettingError, match=r"overrides: 1\.000 is ambiguous"):
        load_application("sample_app5", parse_assignments(["overrides.wan_bandwidth=1.000"]))
    with pytest.raises(SettingError, match=r"size: 1\.000 is ambiguous"):
        refuse_ambiguous(pickle.loads(pickle.dumps(parse_assignments(["size=1.000"]))))
