"""Which part of a trace an episode replays, and what `offramp trace` says of it."""

import re
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from offramp import SettingError, gymnasium_vector_env, load_scenario, vector_env
from offramp.traces import trace_of
from offramp.traces.stretches import most_vehicles
from offramp_agents.learning.training import Training
from offramp_experiments.cli import app
from study_tools import run
from support import outcomes_of, states_of
from trace_tools import on_trace, saved, text_of

CLOCK = text_of((t, "a", t, 0) for t in range(0, 301, 10))
"""The vehicle's x is the trace's time."""


def starts_s(scenario, seed):
    with vector_env(scenario, 128) as env:
        return env.reset(seed=seed)[1]["state"].x_m.ravel()


def test_training_and_evaluation_replay_different_traffic(tmp_path):
    scenario = on_trace(tmp_path, CLOCK, slots=60)
    for seed in (Training(scenario).env_seed, None):
        training_s = starts_s(scenario, seed)
        assert 0 <= training_s.min() < 50 < 120 < training_s.max() <= 200 - 30
    evaluation_s = starts_s(scenario, 0)
    assert 200 <= evaluation_s.min() < 210 < 260 < evaluation_s.max() <= 300 - 30
    assert scenario.notes("own") == [
        "own: Training replays 0 to 200 s of the trace, and evaluation 200 to 300 s."
    ]


def test_a_training_loop_that_is_seeded_once_leaves_the_evaluation_stretch(tmp_path):
    with vector_env(on_trace(tmp_path, CLOCK, slots=60), 128) as env:
        env.reset(seed=0)
        assert env.reset()[1]["state"].x_m.max() <= 200 - 30


def test_gymnasium_with_no_seed_never_replays_the_evaluation_stretch(tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda bits: 0)  # The lowest seed that it can draw.
    scenario = on_trace(tmp_path, CLOCK, slots=60)
    env = gymnasium_vector_env(scenario, 16, observation=lambda state: state.x_m[..., None])
    with closing(env):
        assert env.reset()[0].max() <= 200 - 30


@pytest.mark.parametrize(
    ("road", "slots", "said"),
    [
        ({}, 220, "share 0 to 300 s of the trace, because the trace is too short"),
        ({"trace_start_s": [5, 190]}, 60, "share 5 to 220 s.*road.trace_start_s is set"),
    ],
)
def test_or_else_they_share_it_and_say_so(tmp_path, road, slots, said):
    scenario = on_trace(tmp_path, CLOCK, road, slots=slots)
    for seed in (0, Training(scenario).env_seed):
        assert np.ptp(starts_s(scenario, seed)) > 150
    assert re.search(said, scenario.notes("own")[0])


@pytest.mark.parametrize("start_s", [None, [0, 115]])
def test_no_episode_is_empty(tmp_path, start_s):
    rows = text_of((t, "a", 1000 + t, 500) for t in (0, 10, 20, 30, 100, 110, 120))
    scenario = on_trace(tmp_path, rows, {"trace_start_s": start_s})
    assert set(outcomes_of("edge", scenario, range(128)).env) == set(range(128))


def test_every_vehicle_of_the_largest_fleet_takes_part_and_a_larger_is_refused():
    city = load_scenario("city", {"slots": 20, "service_vehicles": 0, "parked_vehicles": 0})
    full = load_scenario(city, {"vehicles": most_vehicles(city, trace_of(city), 20)})
    assert np.any([state.on_road for state in states_of(full, 16)], axis=0).all()
    assert "Training replays" in full.notes("")[0]
    with pytest.raises(SettingError, match=r"at most \d\d vehicles in an episode.*needs 100"):
        load_scenario(city, {"vehicles": 100}).linked()


def test_the_mean_on_the_road_is_that_of_the_played_episode(host):
    city = load_scenario("city", {"slots": 40})
    seen = np.mean([state.on_road.sum(axis=1) for state in states_of(city, 3)], axis=0)
    np.testing.assert_allclose(city.traffic(range(3), host)["vehicles_on_road"], seen)
    assert seen.max() < city.vehicles


def test_a_report_gives_the_stretches_and_the_vehicles_on_the_road(tmp_path):
    experiment = {"scenario": "city", "set": {"slots": 4}, "agents": ["edge"]}
    study = saved(tmp_path, f"episodes: 3\nexperiments: [{experiment}]", "study.yaml")
    said = run(study, out=tmp_path / "out", jobs=1)
    for text in (said, (tmp_path / "out/report.html").read_text()):
        assert "city: Training replays 0 to 263 s of the trace, and evaluation 263 to 399" in text
        assert "On the road" in text
    (row,) = pd.read_csv(tmp_path / "out/summary.csv").itertuples()
    assert row.vehicles_on_road == pytest.approx(row.tasks / (3 * 4)), "each has a task a slot"


def test_the_command_says_what_was_understood(tmp_path):
    rows = [(7, f"2020-01-01 08:00:{t:02}", 10 + t / 10_000, 50) for t in (0, 5, 5, 10, 15)]
    path, picture = saved(tmp_path, text_of(rows, "")), tmp_path / "map.png"
    command = ["trace", str(path), "--set", "road.trace_columns=[vehicle, time, lon, lat]"]
    said = CliRunner().invoke(app, command, catch_exceptions=False).output
    for words in ("lon = column 3", "dates", "degrees", "15 s", "7.17 m/s", "1 repeated"):
        assert words in said
    command += ["--set", "road.sites=1", "--set", "road.rsu_radius_m=90", "--map", str(picture)]
    assert "100% of the time" in CliRunner().invoke(app, command, catch_exceptions=False).output
    with Image.open(picture) as image:
        red, green, _ = np.asarray(image.convert("RGB"), int).reshape(-1, 3).T
    assert 0.3 < np.mean(green > red + 9) < 0.8, "the RSU's circle fills much of the map"
    assert "already exists" in str(CliRunner().invoke(app, command).exception)


def test_the_first_step_loads_no_library_for_tables():
    code = (
        "import sys, offramp\n"
        "for name in ('three-tier', 'city'):\n"
        "    with offramp.vector_env(name) as env:\n"
        "        env.step(env.reset(seed=0)[1]['active'] * 1)\n"
        "print({'pandas', 'pyarrow', 'pyproj', 'charset_normalizer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
