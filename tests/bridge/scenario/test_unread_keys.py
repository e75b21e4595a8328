"""A key that is set to no effect is refused, and what the first release wrote still opens."""

import re
from math import prod

import pytest

from offramp import SettingError, load_scenario, vector_env
from offramp_experiments.study.cells import Problems
from offramp_experiments.study.definition import BUNDLED as STUDIES
from offramp_experiments.study.definition import Experiment, load_study
from support import DATA

TIMED = {"arrivals": "poisson", "applications.task.interval_s": 2}


def saved(tmp_path, text):
    path = tmp_path / "own.yaml"
    path.write_text(text)
    return path


def printed(name):
    """What the first release's `offramp scenario NAME` gave, without the comments."""
    return (DATA / f"format-1/scenarios/{name}.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "others", "key", "value", "reason"),
    [
        ("city", {}, "road.length_m", 400, "replaces the loop"),
        ("three-tier", {}, "road.trace_start_s", 100, "no road.trace"),
        ("partial", TIMED, "task_probability", 0.1, "has an interval_s"),
        ("partial", TIMED, "application_mix", "all", "one application"),
        ("partial", {}, "wan.rate_bps", 1e6, "no cloud"),
        ("partial", {}, "service.gips", 5, "service_vehicles is 0"),
        ("partial", {"task_probability": 1}, "radio.v2v_range_m", 50, "no idle vehicle"),
        ("three-tier", {"vehicles": 2}, "applications.infotainment.length_gi", 1, "no vehicle"),
        ("three-tier", {"service.power_w": 0}, "battery.capacity_j", 5, "spends energy"),
        ("three-tier", {"utility.qoe_weight": 1}, "utility.reference_j", 5, "no weight"),
        ("combined", {"collaboration.threshold": 0}, "collaboration.battery_low", 0, "passes"),
        ("three-tier", {"cloud": None}, "cloud.gips", 5, "cloud is null"),
    ],
)
def test_an_unread_key_is_refused_with_the_reason(name, others, key, value, reason):
    with pytest.raises(SettingError, match=f"{key} has no effect, because .*{reason}"):
        load_scenario(name, {key: value} | others)


def test_files_and_keywords_are_checked(tmp_path):
    for text in ("extends: three-tier\n", printed("three-tier").replace("slotted: false", "")):
        with pytest.raises(SettingError, match="slotted has no effect"):
            load_scenario(saved(tmp_path, text + "slotted: true"))
    with pytest.raises(SettingError, match="slotted has no effect"):
        vector_env(load_scenario("three-tier"), slotted=True)


def test_an_inherited_value_a_default_and_null_may_be_repeated():
    changes = {"road.length_m": 10_000, "road.lanes_y_m": [0, 3.5], "road.trace_shuffle": True}
    assert load_scenario("city", changes | {"slotted": False}) == load_scenario("city")
    assert load_scenario("three-tier", {"service_vehicles": 0, "service": None}).service is None


def test_a_files_key_may_be_read_before_or_after_the_changes(tmp_path):
    for before, after in ((7, 0), (0, 7)):
        path = saved(tmp_path, f"extends: three-tier\nservice.gips: 9\nservice_vehicles: {before}")
        assert load_scenario(path, {"service_vehicles": after}).service.gips == (9, 9)


def problems_of(experiment, beside):
    problems = Problems(experiment, beside, {})
    return [problems.at(point)[0] for point in experiment.swept.points()]


def points(tmp_path, name, changes, sweep):
    experiment = Experiment(scenario=name, agents=["edge"], set=changes, sweep=sweep)
    return problems_of(experiment, tmp_path)


@pytest.mark.parametrize(
    ("changes", "sweep", "count"),
    [
        ({"service.gips": 30}, {"service_vehicles": [0, 7]}, 2),
        ({}, {"service_vehicles": [0, 7], "service.gips": [5, 30]}, 4),
        ({"slotted": True}, {"arrivals": ["together", "poisson"]}, 2),
        ({"cloud.vms": 2, "wan.latency_s": 0}, {"cloud": [None, {"gips": 9}]}, 2),
    ],
)
def test_a_key_of_a_study_needs_an_effect_at_one_point(tmp_path, changes, sweep, count):
    assert len(set(map(repr, points(tmp_path, "three-tier", changes, sweep)))) == count


@pytest.mark.parametrize(
    ("name", "changes", "sweep", "cause"),
    [
        ("city", {}, {"road.speed_factor": [0.2, 5]}, "road.speed_factor.*replaces the loop"),
        ("city", {}, {"road.lanes_y_m": [[0], [0, 3.5]]}, "road.lanes_y_m.*replaces the loop"),
        ("three-tier", {}, {"road.trace_start_s": [0, 100]}, "no road.trace"),
        ("partial", TIMED, {"task_probability": [0.1, 0.9]}, "has an interval_s"),
        ("three-tier", {"slotted": True}, {"vehicles": [5, 9]}, "slotted has no effect"),
        ("three-tier", {}, {"edge.gips": [1, 2], "edge": [{"gips": 5}]}, "the same scenario"),
    ],
)
def test_a_key_with_no_effect_at_any_point_is_refused(tmp_path, name, changes, sweep, cause):
    with pytest.raises(SettingError, match=cause):
        points(tmp_path, name, changes, sweep)


@pytest.mark.parametrize("name", sorted(file.stem for file in STUDIES.glob("*.yaml")))
def test_bundled_studies_set_only_what_is_read(name):
    study, beside = load_study(name)
    for one in study.experiments:
        assert len(problems_of(one, beside)) == prod(map(len, one.sweep.values()))


def edited(text, key, value):
    """With a top-level key and all that is indented under it replaced."""
    return re.sub(rf"(?m)^{key}:.*\n( .*\n)*", f"{key}: {value}\n", text)


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined", "city"])
@pytest.mark.parametrize(
    "edits",
    [
        {},
        {"service_vehicles": 0, "parked_vehicles": 0, "collaboration": "null"},
        {"cloud": "null", "wan": "{rate_bps: 1, latency_s: 9}"},
        {"utility": "null"},
        {"vehicles": 1, "task_probability": 1},
        {"local": "{gips: 2}"},
    ],
    ids=str,
)
def test_a_file_that_the_first_release_printed_opens_after_edits(tmp_path, name, edits):
    text = printed(name)
    for key, value in edits.items():
        text = edited(text, key, value)
    scenario = load_scenario(saved(tmp_path, text))
    assert scenario.applications == load_scenario(name).applications


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined"])
def test_such_a_file_opens_with_a_trace_added(tmp_path, name):
    text = re.sub(r"  rsus: \d+\n", "", printed(name))
    text = text.replace("trace: null", "trace: cars.csv")
    text = text.replace("sites: null", "sites: [{x_m: 0, y_m: 0, radius_m: 9, gips: 3}]")
    assert load_scenario(saved(tmp_path, text)).road.trace.name == "cars.csv"


def test_such_a_file_opens_with_applications_renamed_or_switched_off(tmp_path):
    text = edited(printed("three-tier"), "cloud", "null").replace("navigation", "maps")
    text = re.sub(r'"infotainment":\n(    .*\n)*', '"infotainment": null\n', text)
    assert list(load_scenario(saved(tmp_path, text)).applications) == ["maps", "risk_assessment"]


def test_a_stored_scenario_is_not_checked_again():
    values = load_scenario("partial").model_dump()
    values["slotted"], values["radio"]["noise_w"] = True, 1
    stored = type(load_scenario("partial")).parse(values, "checkpoint")
    assert load_scenario(stored) == stored
