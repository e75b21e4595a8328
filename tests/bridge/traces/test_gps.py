"""Tables in degrees, as GPS data sets are published."""

from datetime import datetime, timedelta
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from offramp import SettingError, Status, load_scenario
from offramp.traces import Reading, load_trace, trace_of
from support import outcomes_of
from trace_tools import columns, loaded, saved, stays, steps_m, text_of

HEAD = "vehicle,time,lon,lat"
LISTED = tuple(HEAD.split(","))
START, EPOCH_S = datetime(2020, 1, 31, 23, 59, 50), 1_580_515_190
TIMES_S = [0, 5, 8, 70, 400]
LONS = [10.0, 10.001, 10.002, 10.003, 10.004]


def track(time=lambda seconds: START + timedelta(seconds=seconds)):
    return [(7, time(seconds), lon, 50.0) for seconds, lon in zip(TIMES_S, LONS, strict=True)]


def dated(form):
    return track(lambda seconds: (START + timedelta(seconds=seconds)).strftime(form))


SINCE_1970 = track(lambda seconds: EPOCH_S + seconds)
FORMS = {
    "no-header": (text_of(track(), ""), {"columns": LISTED}),
    "names": (text_of(track(), "Taxi ID,DateTime,Longitude,Latitude"), {}),
    "other-names": (text_of(track(), "Wagen,Zeit,Länge,Breite"), {"columns": LISTED}),
    "epoch": (text_of(SINCE_1970, HEAD), {}),
    "epoch-ms": (text_of(track(lambda seconds: (EPOCH_S + seconds) * 1000), HEAD), {}),
    "ms": (text_of(track(lambda seconds: seconds * 1000), HEAD), {"time_unit": "ms"}),
    "iso": (text_of(dated("%Y-%m-%dT%H:%M:%S.%f+01:00"), HEAD), {}),
    "slashes": (text_of(dated("%Y/%m/%d %H:%M:%S"), HEAD), {}),
    "day-first": (text_of(dated("%d/%m/%Y %H:%M:%S"), HEAD), {}),
    "american": (text_of(dated("%m/%d/%Y %I:%M:%S %p"), HEAD), {}),
    "dots": (text_of(dated("%d.%m.%Y %H:%M:%S"), HEAD), {}),
    "date-and-clock": (text_of(dated("%Y-%m-%d,%H:%M:%S"), "id,date,time,lng,lat"), {}),
    "newest-first": (
        "".join(f"{lat} {lon} 0 {at}\r\n" for _, at, lon, lat in SINCE_1970[::-1]),
        {"columns": ("lat", "lon", "-", "time")},
    ),
    "points": (
        "".join(f"{name};{at}+01;POINT({lat} {lon})\n" for name, at, lon, lat in track()),
        {"columns": ("vehicle", "time", "lat", "lon")},
    ),
    "parquet": (pd.DataFrame(track(), columns=LISTED).to_parquet(), {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_irregular_samples_in_any_form_make_one_drive(tmp_path, form):
    content, reading = FORMS[form]
    trace = loaded(tmp_path, content, **reading)
    np.testing.assert_allclose(trace.time_s, TIMES_S, atol=1e-6)
    np.testing.assert_allclose(steps_m(trace), [71.7] * 4, atol=0.01)
    assert trace.origin == (10, 50)


def test_irregular_samples_in_metres_make_one_drive_until_a_long_pause(tmp_path):
    rows = text_of((t, "a", t, 500) for t in [*TIMES_S, 5000, 5003])
    assert stays(loaded(tmp_path, rows)) == [(0, 0, 400), (0, 5000, 5003)]
    assert stays(loaded(tmp_path, rows, gap_s=100))[0] == (0, 0, 70)


@pytest.mark.parametrize("city", [(116.4, 39.9), (-122.4, 37.8), (145, -37.8), (179.9, 69.6)])
def test_distances_agree_with_the_geodesic(tmp_path, city):
    places = np.random.default_rng(0).uniform(-0.5, 0.5, (12, 2)) + city
    places[:, 0] = (places[:, 0] + 180) % 360 - 180
    trace = loaded(tmp_path, text_of([(at, 0, *xy) for at, xy in enumerate(places.tolist())], HEAD))
    one, other = np.transpose(list(combinations(range(12), 2)))
    *_, geodesic_m = Geod(ellps="WGS84").inv(*places[one].T, *places[other].T)
    flat_m = np.hypot(trace.x_m[one] - trace.x_m[other], trace.y_m[one] - trace.y_m[other])
    np.testing.assert_allclose(flat_m, geodesic_m, rtol=1e-4)


def test_a_receivers_faults_are_dropped_and_counted(tmp_path):
    good = [(7, 10 * step, 10 + step / 1000, 50) for step in range(20)]
    faults = [(7, 11, 0, 0), (7, 12, "", ""), (7, 21, 119.4, 32.3), (7, 22, 255.3, 96.1)]
    faults += [(7, 31, 10.3, 50), good[5], (7, 65, 10.0065, 50), (7, 65, 10.2, 50)]
    faults += [(7, 80, 10.008, 50.00002), (7, 80, 10.008, 49.99998)]
    trace = loaded(tmp_path, text_of(good + faults, HEAD), origin=(10, 50))
    clean = loaded(tmp_path, text_of(good, HEAD), origin=(10, 50))
    np.testing.assert_allclose(columns(trace)[1:], columns(clean)[1:], atol=1e-6)
    assert list(trace.dropped.values()) == [2, 2, 3, 2, 1]


BAD = {
    "line 2: longitude 39.9 and latitude 116.4 .* swap lon and lat": "7,0,39.9,116.4\n",
    "line 2: .*for metres, write x and y": "7,0,1000,500\n",
    "50% of the samples are over 250 km.*trace_area": "7,0,10,50\n8,0,20,50\n",
    "line 3: .*with the day or the month first": "7,1/2/2020 8:00,10,50\n7,1/3/2020 8:00,10,50\n",
    "line 3: time is '2020-02-30 08:00:00'": text_of(
        [(7, f"2020-02-{day} 08:00:00", 10, 50) for day in (28, 30)], ""
    ),
    "line 3: .*just before midnight": "7,23:59:59,10,50\n7,00:00:01,10,50\n",
    "line 2: time is '08:30'; write a clock time": "7,08:30,10,50\n",
    "line 2: time is 2.00802e.13.*trace_time_unit": "7,20080202133048,10,50\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_doubt_is_refused_with_its_cause(tmp_path, cause):
    with pytest.raises(SettingError, match=f"tracé.txt.*{cause}"):
        loaded(tmp_path, f"{HEAD}\n{BAD[cause]}")


@pytest.mark.parametrize(
    ("content", "reading", "cause"),
    [
        (FORMS["names"][0], {"time_unit": "ms"}, "need no unit, so remove road.trace_time_unit"),
        (text_of([(0, "a", 900, 0)]), {"origin": (10, 50)}, "in metres, so remove"),
        ("<fcd-export/>", {"columns": LISTED}, "XML, so remove road.trace_columns"),
        (FORMS["names"][0], {"columns": (*LISTED, "-")}, "lists 5 columns, and it has 4"),
        (FORMS["names"][0], {"area": (49, 9, 51, 11)}, "are lon and lat swapped"),
        (FORMS["names"][0], {"area": (10.1, 50, 10.2, 51)}, "no vehicle enters.*within .10"),
        (FORMS["names"][0], {"area": (0, 0, 900, 900)}, r"trace_area is \[lon, lat, lon, lat\]"),
    ],
    ids=range(7),
)
def test_a_key_that_does_not_fit_the_file_is_refused(tmp_path, content, reading, cause):
    with pytest.raises(SettingError, match=cause):
        loaded(tmp_path, content, **reading)


def test_a_vehicle_is_on_the_road_while_it_is_in_the_area(tmp_path):
    rows = [(10 * step, "to-and-fro", x, 50) for step, x in enumerate([0, 200, 400, 200])]
    rows += [(0, "across", 150, -100), (10, "across", 150, 100), (20, "across", 150, 300)]
    rows += [(0, "past", 0, 900), (10, "past", 400, 900), (0, "over", 0, 9), (10, "over", 400, 9)]
    trace = loaded(tmp_path, text_of(rows), area=(100, 0, 300, 100))
    assert stays(trace) == [(0, 0, 5), (1, 2.5, 7.5), (2, 2.5, 12.5), (2, 22.5, 27.5)]
    assert trace.bounds_m == (100, 0, 300, 100)
    assert trace.x_m[trace.first[2] :].tolist() == [100, 200, 300, 300, 200]


def test_an_area_in_degrees_cuts_one_city_out_of_two(tmp_path):
    rows = track() + [(8, at, lon + 20, lat) for _, at, lon, lat in track()]
    trace = loaded(tmp_path, text_of(rows, HEAD), area=(10.0005, 49.99, 10.0025, 50.01))
    assert trace.vehicles == 1
    assert steps_m(trace).sum() == pytest.approx(2 * 71.7, abs=0.1)


@pytest.fixture
def cabs(tmp_path):
    """Six lines, for a file for each cab. The folder's name looks like a pattern too."""
    for name, gap in (("a", " "), ("b", "\t"), ("c", ",")):
        rows = (gap.join(map(str, (lat, lon, 1, at))) for _, at, lon, lat in SINCE_1970)
        saved(tmp_path, "\n".join(rows), f"cabs [2008]/new_{name}.txt")
    saved(tmp_path, "", "cabs [2008]/new_empty.txt")
    saved(tmp_path, "Not a trace.", "cabs [2008]/README")
    lines = ["extends: three-tier", "vehicles: 2", "service_vehicles: 1"]
    lines += ["road.trace: cabs [2008]/new_*.txt", "road.trace_columns: [lat, lon, -, time]"]
    return saved(tmp_path, "\n".join([*lines, "road: {sites: 1, rsu_radius_m: 500}"]), "own.yaml")


def test_a_pattern_gives_a_vehicle_for_each_file(cabs, host):
    scenario = load_scenario(cabs, {"slots": 4})
    assert stays(trace_of(scenario)) == [(vehicle, 0, 400) for vehicle in range(3)]
    ended = outcomes_of("edge", scenario, [0], host)
    assert ended.status.tolist() == [Status.COMPLETED] * 8


def test_a_patterns_files_move_together(cabs):
    scenario, root = load_scenario(cabs), Path("/elsewhere")
    files = scenario.files()
    assert len(files) == 4
    moved = scenario.with_files({one: root / one.relative_to("/") for one in files})
    assert moved.road.trace == root / scenario.road.trace.relative_to("/")
    assert scenario.with_files({one: one for one in files}) == scenario


def test_an_error_names_the_patterns_file(cabs, monkeypatch):
    pattern, reading = cabs.parent / "cabs [2008]/new_?.txt", Reading(("lat", "lon", "-", "time"))
    saved(pattern.parent, "50 10 1 5\n50 east 1 6\n", "new_d.txt")
    with pytest.raises(SettingError, match=r"new_d\.txt, line 2: lon is 'east'"):
        load_trace(pattern, reading)
    with pytest.raises(SettingError, match=r"For the files in that folder, write .*\*"):
        load_trace(pattern.parent, reading)
    monkeypatch.setattr("offramp.traces.files.MAX_ROWS", 8)
    with pytest.raises(SettingError, match="limit of 8 rows"):
        load_trace(pattern, reading)
