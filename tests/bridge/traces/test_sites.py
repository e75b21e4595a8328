"""`road.sites` as a table, and as a number."""

import numpy as np
import pytest

from offramp import Scenario, SettingError, load_scenario
from offramp.traces import trace_of
from offramp.traces.coverage import covered_share
from trace_tools import on_trace, saved, text_of

GPS = text_of([(7, 10 * at, 10 + at / 1000, 50) for at in range(9)], "vehicle,time,lon,lat")
METRES = text_of((at, "a", 1000 + 10 * at, 500) for at in range(9))
MASTS = """\
SITE_ID,LATITUDE,LONGITUDE,NAME,ELEVATION,Radius (m),GIPS,vms\r
1,50,10.002,"Corner of A, B",,,80,2\r
2,50.001,10.008,Roof,,150,30,0\r
"""


def with_sites(folder, trace, sites, **road):
    return on_trace(folder, trace, {"sites": saved(folder, sites, "masts.csv"), **road})


def test_sites_in_degrees_are_projected_like_the_trace(tmp_path):
    scenario = with_sites(tmp_path, GPS, MASTS)
    trace, (one, other) = trace_of(scenario), scenario.road.circles()
    assert one == pytest.approx((trace.x_m[2], trace.y_m[2], 300), abs=0.01)
    assert other == pytest.approx((trace.x_m[8], 111.26, 150), abs=0.02)
    assert [server.vms for server in scenario.edge_servers()] == [2, 0]
    assert scenario.edge_servers()[0].gips == (80, 80)


def test_a_stored_scenario_needs_no_table_and_keeps_its_origin(tmp_path):
    scenario = with_sites(tmp_path, GPS, MASTS)
    (tmp_path / "masts.csv").unlink()
    assert Scenario.model_validate_json(scenario.model_dump_json()) == scenario
    other = saved(tmp_path, GPS.replace(",50\n", ",50.01\n"), "other.csv")
    with pytest.warns(UserWarning, match="No RSU"):
        moved = trace_of(load_scenario(scenario, {"road.trace": other}))
    assert moved.y_m[0] == pytest.approx(1112.3, abs=0.1)


def test_a_table_in_metres_equals_the_list(tmp_path):
    table = with_sites(tmp_path, METRES, "x;y;power_w\n1000,5;500;\n1200;480;2,5\n")
    sites = [{"x_m": 1000.5, "y_m": 500}, {"x_m": 1200, "y_m": 480, "power_w": 2.5}]
    assert table == on_trace(tmp_path, METRES, {"sites": sites})


def test_the_loop_runs_through_the_middle_of_sites_in_degrees(tmp_path):
    saved(tmp_path, MASTS, "masts.csv")
    text = "extends: three-tier\nroad: {sites: masts.csv, rsu_radius_m: 200, length_m: 1000}\n"
    circles = load_scenario(saved(tmp_path, text, "own.yaml")).road.circles()
    np.testing.assert_allclose(circles, [(284.9, -55.6, 200), (715.1, 55.6, 150)], atol=0.1)


def test_an_area_keeps_its_own_sites(tmp_path):
    area = [10, 49.999, 10.005, 50.002]
    assert with_sites(tmp_path, GPS, MASTS + "3,20,30,,,,,\n", trace_area=area).road.rsus == 1


@pytest.mark.parametrize(
    ("trace", "sites", "cause"),
    [
        (GPS, "lat,lon\n10,50\n", "line 2: this site is over 100 km.*swapped"),
        (GPS, "lat,lon\n145,-37\n", "line 2: lat is '145'.*swapped"),
        (GPS, "lat,lon\n50,10\n52,13\n", "line 3: this site is over 100 km.*trace_area"),
        (GPS, "lat,lon\n50,\n", "line 2: lon is empty"),
        (GPS, "x,y\n10,50\n10.01,50\n", "line 1: x and y look like degrees"),
        (GPS, "50,10\n", "needs a header with the columns x and y, or lon and lat"),
        (GPS, "lat,lon,radius_km\n50,10,1\n", "unknown column 'radius_km'; did you mean"),
        (GPS, "lat,lon,vms\n50,10,1.5\n", "line 2: vms"),
        (GPS, "lat,lon\n", "lists no site"),
        (GPS, "lat,lon\n" + "50,10\n" * 5001, "limit of 5,000 sites"),
        (METRES, MASTS, "the sites are in degrees, and the trace is in metres"),
        (METRES, "x,y\n683542,4928877\n", "line 2: this site is over 100 km"),
        (METRES, "x,y\n9000,500\n", "at least 7.6 km from the traffic"),
    ],
    ids=range(13),
)
def test_a_bad_table_names_the_cause(tmp_path, trace, sites, cause):
    with pytest.raises(SettingError, match=cause):
        with_sites(tmp_path, trace, sites).linked()


def test_a_number_of_sites_goes_where_vehicles_spend_their_time(tmp_path):
    """Time counts, and not the number of samples."""
    rows = [(t, "long", 5000, 0) for t in (0, 100)] + [(t, "half", 9000, 700) for t in (0, 50)]
    rows += [(t / 10, "brief", 1000, 0) for t in range(99)]
    sites = on_trace(tmp_path, text_of(rows), {"sites": 2}).road.circles()
    assert sites == [(5000, 0, 300), (9000, 700, 300)]


def test_placed_sites_cover_the_city():
    scenario = load_scenario("city", {"road.sites": 8})
    assert scenario.road.rsus == 8
    assert covered_share(scenario.road.circles(), trace_of(scenario)) > 0.9


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("three-tier", {"road.sites": 3}, "needs a road.trace"),
        ("city", {"road.sites": 3, "road.rsu_radius_m": None}, "needs a road.rsu_radius_m"),
        ("city", {"road.sites": 0}, "from 1 to 5,000"),
        ("city", {"road.sites": 5000}, "has room for"),
        ("city", {"road.sites": "absent.csv"}, "there is no file"),
        ("city", {"road.trace_columns": ["time", "x", "lat"]}, "x and y or lon and lat"),
        ("city", {"road.trace_area": [5, 0, 1, 9]}, "west, south, east, north"),
    ],
)
def test_keys_that_do_not_fit(name, changes, cause):
    with pytest.raises(SettingError, match=cause):
        load_scenario(name, changes)
