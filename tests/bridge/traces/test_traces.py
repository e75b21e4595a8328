"""Trace files, and the traffic that they give."""

import gzip
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from made_up_results import made_up
from offramp import Placement, SettingError, Status, Tier, load_scenario, vector_env
from offramp.runtime.hosts import find_host
from offramp.tables.files import MAX_BYTES
from offramp.traces import files, load_trace, trace_of
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.analysis.results import write_csv
from offramp_experiments.commands.animation import animate
from offramp_experiments.execution.evaluation import evaluate
from offramp_experiments.results import load_results
from support import DATA, assert_same, finish, outcomes_of, states_of
from trace_tools import columns, saved

ROWS = [
    *((time_s, "büs", 100.5 + 3 * time_s, 200.25 + 4 * time_s) for time_s in range(11)),
    *((time_s, "car", 110.0, 200.0 - 2 * time_s) for time_s in (2, 3, 4, 8, 9)),
]
CSV = "time,vehicle,x,y\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
XML = (
    "<fcd-export>\n"
    + "".join(
        f'<timestep time="{time_s}"><vehicle id="{name}" x="{x_m}" y="{y_m}"/>'
        '<person id="p" x="1" y="1"/></timestep>\n'
        for time_s, name, x_m, y_m in ROWS
    )
    + "</fcd-export>\n"
)
HEAD, *BODY = CSV.splitlines(keepends=True)


FORMS = {
    "clean": CSV,
    "bom-crlf": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CSV.replace("\n", "\r"),
    "header": CSV.replace(HEAD, "Run 4\n\n Time (s) ,Vehicle ID,X [m],Y\n"),
    "german": "sep=;\n" + CSV.replace(",", ";").replace(".", ","),
    "quoted-commas": HEAD
    + "".join(",".join(f'"{cell}"' for cell in row).replace(".", ",") + "\n" for row in ROWS),
    "tabs": CSV.replace(",", "\t"),
    "empty-rows": CSV.replace("\n", "\n,,,\n\n5,,,\n"),
    "unsorted-and-repeated": HEAD + "".join(BODY[::-1] + BODY[:2]),
    "other-columns": "y,speed,id,x,t\n"
    + "".join(f"{y},9,{name},{x},{t + 1.7e9}\n" for t, name, x, y in ROWS),
    "csv-gzip": gzip.compress(CSV.encode()),
    "windows-1252": CSV.encode("cp1252"),
    "excel-unicode-text": CSV.replace(",", "\t").encode("utf-16"),
    "spaces": "# " + CSV.replace(",", "  "),
    "milliseconds": "time (ms),car,x,y\n"
    + "".join(f"{1000 * t},{name},{x},{y}\n" for t, name, x, y in ROWS),
    "numbered-rows": "id,car,time,x,y\n"
    + "".join(f"{at},{name},{t},{x},{y}\n" for at, (t, name, x, y) in enumerate(ROWS)),
    "xml": XML,
    "xml-utf-16": XML.encode("utf-16"),
    "xml-clock": re.sub(r'time="(\d+)"', lambda t: f'time="1:08:00:{t[1]:0>2}.00"', XML),
    "xml-bom-gzip": gzip.compress(XML.encode("utf-8-sig")),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(tmp_path, form):
    time_s, x_m, y_m = np.array([(t, x, y) for t, _, x, y in ROWS]).T.tolist()
    expected = [[0, 11, 16], time_s, x_m, y_m, [10] * 11 + [4, 4, 4, 9, 9]]
    assert columns(load_trace(saved(tmp_path, FORMS[form]))) == expected


def test_a_typographic_minus_is_a_minus(tmp_path):
    assert load_trace(saved(tmp_path, HEAD + "0,a,\N{MINUS SIGN}300,0\n")).x_m.tolist() == [-300]


def test_a_no_break_space_makes_no_second_vehicle(tmp_path):
    assert load_trace(saved(tmp_path, HEAD + "0,bü 1,0,0\n1,bu\u0308\xa01,9,0\n")).vehicles == 1


def test_sumos_xml_and_csv_give_the_same_trace():
    xml, csv = (load_trace(DATA / f"sumo.{kind}") for kind in ("xml", "csv"))
    assert columns(xml) == columns(csv)
    assert len(xml.time_s) == (DATA / "sumo.xml").read_text().count("<vehicle ") > 10


BAD = {
    "line 1: no column is named y": CSV.replace(",y", ",z"),
    "line 1: no column is named time": CSV.replace("time", "moment"),
    "line 1: the column x is there twice": "time,vehicle,x,y,X\n0,a,1,2,3\n",
    "line 1: both timestep and timestamp could be the time.*trace_columns": (
        "timestep,timestamp,id,x,y\n0,0.0,a,0,0\n1,0.1,a,1,0\n"
    ),
    "move at 0.01 m/s; set road.trace_time_unit": HEAD + "0,a,1000,500\n1000,a,1010,500\n",
    "line 2: most steps are faster than 300 km/h; set road.trace_time_unit": (
        HEAD + "0,a,0,0\n1,a,600,0\n"
    ),
    "each row has a vehicle of its own.*trace_columns": "id,plate,t,x,y\n0,a,0,0,0\n1,a,1,9,0\n",
    "line 1: there is no header.*trace_columns": "".join(BODY),
    "line 4: the last row has no line end.*cut short": HEAD + "0,a,0,500\n1,a,9,500\n2,a,18,5",
    "like degrees.*trace_columns": HEAD + "0,a,13.4050,52.52\n1,a,13.4052,52.52\n0,b,11.58,48.13\n",
    "line 3: x is 'NaN'": CSV.replace("103.5", "NaN"),
    "line 3: x is 1e\\+99.*limit": CSV.replace("103.5", "1e99"),
    "line 3: x is '103.5 m'": CSV.replace("103.5", "103.5 m"),
    "line 3: x is empty": CSV.replace("103.5", ""),
    "line 3: it has 5 values, and the table has 4": CSV.replace("103.5", "103,5"),
    "line 3: .*one decimal mark": CSV.replace("103.5", '"1,035"'),
    "line 2: x .*may have a thousands": "time;vehicle;x;y\n0;a;1.200;300\n1;a;1.210;300\n",
    "line 3: vehicle is empty": CSV.replace("1,büs", "1,"),
    "line 18: vehicle 'car' is somewhere else.*line 13": CSV + "2,car,0,0\n",
    "no vehicle": HEAD,
    "it is empty": "",
    "line 5: the XML is damaged or cut short": "".join(XML.splitlines(keepends=True)[:4]),
    "line 3: <vehicle> has no attribute 'x'": XML.replace('x="103.5"', ""),
    "line 3: time is '00:01'": XML.replace('time="1"', 'time="00:01"'),
    "line 1: it holds <routes>": "<routes/>",
    "gzip file is damaged": gzip.compress(CSV.encode())[:-20],
    "longer than the limit": HEAD + "0" * 3_000_000,
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_names_the_cause(tmp_path, cause):
    with pytest.raises(SettingError, match=f"tracé.txt.*{cause}"):
        load_trace(saved(tmp_path, BAD[cause]))


def test_entities_are_not_resolved(tmp_path):
    private = saved(tmp_path, '<timestep time="0"/>', "private.xml")
    text = f'<!DOCTYPE fcd-export [<!ENTITY other SYSTEM "{private.as_uri()}">]>\n'
    with pytest.raises(SettingError, match="line 1: a DOCTYPE is refused"):
        load_trace(saved(tmp_path, text + XML.replace("</fcd", "&other;</fcd")))


def test_limits_are_checked_before_any_row_is_read(tmp_path, monkeypatch):
    bomb = saved(tmp_path, gzip.compress((b"?" * 99 + b"\n") * 100_000) * 300)
    with pytest.raises(SettingError, match="limit of 200 times its size"):
        load_trace(bomb)
    with bomb.open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with pytest.raises(SettingError, match="larger than the limit"):
        load_trace(bomb)
    monkeypatch.setattr(files, "MAX_ROWS", 10)
    with pytest.raises(SettingError, match="limit of 10 rows"):
        load_trace(saved(tmp_path, "no header\n" * 12))


@pytest.fixture
def pair(tmp_path):
    """The bus makes the tasks, and the car serves."""
    road = {"trace": saved(tmp_path, CSV), "trace_start_s": 0, "trace_shuffle": False}
    road["sites"] = [{"x_m": 100.5, "y_m": 200.25, "radius_m": 40.5}]
    changes = {"vehicles": 1, "service_vehicles": 1, "slots": 20, "radio.v2v_range_m": 100}
    return load_scenario("three-tier", changes | {"road": road})


def test_vehicles_move_between_samples_and_are_absent_in_gaps(pair):
    states = list(states_of(pair, 1))
    for state in states:
        time_s = state.time_s.item()
        assert (state.x_m.item(), state.y_m.item()) == (100.5 + 3 * time_s, 200.25 + 4 * time_s)
        assert state.speed_mps.item() == 5
        assert state.dwell_s.item() == pytest.approx(max(0, 8.1 - time_s))
        assert state.rsu.item() == (1 if time_s < 8.1 else -1)
        there = 2 <= time_s <= 4 or 8 <= time_s <= 9
        assert state.helper_count.item() == state.server_present[0, 2] == there
        if there:
            then_s = time_s + state.helper_contact_s.item()
            assert then_s > time_s
            assert np.hypot(9.5 - 3 * then_s, 0.25 + 6 * then_s) == pytest.approx(100)
    assert len(states) == 20
    bridged = states_of(pair, 1, **{"road.trace_gap_s": 4})
    assert sum(state.helper_count.item() for state in bridged) == 15


@pytest.mark.parametrize(("distance", "until_s"), [("decision", 2.5), ("mean", 3)])
def test_path_loss_follows_the_distance_in_the_plane(pair, distance, until_s):
    loss = {"at_reference_db": 0, "per_decade_db": 10, "reference_m": 1, "distance": distance}
    state = list(states_of(pair, 1, **{"radio.v2v.path_loss": loss}))[5]
    time_s = np.linspace(2.5, until_s, 2001)
    mean_m = np.hypot(9.5 - 3 * time_s, 0.25 + 6 * time_s).mean()
    expected = 10e6 * np.log2(1 + state.power_w.item() / mean_m / 1e-3)
    assert state.helper_rate_bps.item() == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("discipline", ["shared", "reserved"])
def test_tasks_in_flight_end_with_their_cause(pair, host, discipline):
    changes = {"discipline": discipline, "radio": {"v2i.shared": False, "v2v.shared": False}}
    changes["applications.navigation"] = {"length_gi": 6, "deadline_s": 9}

    def statuses(tier):
        with vector_env(pair, host=host, autoreset=False, **changes) as env:
            return finish(env, lambda state: np.full((1, 1), tier)).status.tolist()

    done, nobody, left = [Status.COMPLETED], [Status.NO_LINK], [Status.OFF_ROAD]
    stays = nobody * 4 + done * 4 + left + nobody * 7 + done * 2 + left + nobody
    assert statuses(Tier.VEHICLE) == stays
    assert statuses(Tier.EDGE) == done * 16 + [Status.HANDOVER] + nobody * 3


def test_a_vehicle_off_the_road_makes_no_tasks_and_loses_those_in_flight(pair):
    changes = {"vehicles": 2, "service_vehicles": 0, "road.sites.0.radius_m": 500}
    with vector_env(pair, autoreset=False, **changes) as env:

        def act(state):
            assert (state.active == state.on_road).all()
            return Placement.whole(np.zeros((1, 2), int))

        ended = finish(env, act)
    car = ended.vehicle == 1
    assert ended.created_s[car].tolist() == [2, 2.5, 3, 3.5, 4, 8, 8.5, 9]
    late = ended.finished_s[car] > np.where(ended.created_s[car] < 8, 4, 9)
    assert 2 < late.sum() < 8
    np.testing.assert_array_equal(ended.status[car], late * Status.OFF_ROAD)
    assert ended.finished_s[~car].max() > 10, "a task must outlast the trace"
    assert (ended.status[~car] == Status.COMPLETED).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"vehicles": 2}, "at most 2 vehicles in an episode.*and the scenario needs 3"),
        ({"slots": 22}, "lasts 10 s.*10.5 s"),
        ({"road.trace_start_s": [0, 4]}, "lasts 10 s.*trace_start_s"),
        ({"road.trace": "absent.csv"}, "road.trace: there is no file .*absent.csv"),
    ],
)
def test_a_trace_must_hold_the_episode(pair, changes, cause):
    with pytest.raises(SettingError, match=cause):
        vector_env(pair, **changes)


def test_rsus_beside_the_traffic_give_a_warning_and_those_far_from_it_are_refused(pair):
    with pytest.warns(UserWarning, match="No RSU.*x from 100.5 to 130.5 m"):
        trace_of(load_scenario(pair, {"road.sites.0.x_m": 500}))
    with pytest.raises(SettingError, match=r"at least 4\.8 km from the traffic"):
        trace_of(load_scenario(pair, {"road.sites.0.x_m": 5000}))


def test_a_changed_file_is_read_again(pair):
    assert trace_of(pair) is trace_of(pair)
    pair.road.trace.write_text(CSV + "3,van,0,0\n", encoding="utf-8")
    assert trace_of(pair).vehicles == 3


def test_paths_are_relative_to_the_file_that_names_them(tmp_path):
    (folder := tmp_path / "base ü").mkdir()
    saved(folder, "extends: city\nroad.trace: my tracé.txt\n", "base.yaml")
    scenario = load_scenario(saved(tmp_path, "extends: base ü/base.yaml\n", "top.yaml"))
    assert scenario.files() == [folder / "my tracé.txt"]
    changed = load_scenario(scenario, {"road.trace": "other.csv"}, beside=tmp_path)
    assert changed == scenario.with_files({folder / "my tracé.txt": tmp_path / "other.csv"})
    assert changed.files() == [tmp_path / "other.csv"]
    assert load_scenario("partial").files() == []


def test_seeds_give_different_traffic_and_a_batch_equals_its_seeds_alone():
    state = next(states_of("city", 8))
    assert len({tuple(sorted(x_m)) for x_m in state.x_m}) == 8
    assert 0.3 < state.on_road.mean() < 0.9
    batch, alone = (outcomes_of("greedy", "city", seeds, slots=20) for seeds in ([4, 5], [5]))
    own = {name: array[batch.env == 1] for name, array in batch.arrays.items() if name != "env"}
    assert_same(type(batch)(own), alone)


def test_greedy_beats_the_fixed_rules_in_the_city():
    qoe = {
        one: outcomes_of(one, "city", range(4)).qoe.mean() for one in ("greedy", "edge", "randomss")
    }
    assert qoe["greedy"] > 0.2 + max(qoe["edge"], qoe["randomss"])


@pytest.mark.parametrize("timing", ["exact", "stock"])
def test_a_stock_orchestrator_runs_in_the_city(edgecloudsim, timing):
    scenario = load_scenario("city", {"slots": 20, "timing": timing})
    agent = AgentSpec("stock:WORST_FIT,cloud_pct=20,vm_choice=decision").make(scenario)
    host = replace(edgecloudsim, orchestrator=agent.host.orchestrator)
    ended = outcomes_of(agent, scenario, range(2), host)
    ours = outcomes_of("edge", "city", range(2), slots=20)
    np.testing.assert_array_equal(ended.status == Status.NO_LINK, ours.status == Status.NO_LINK)
    assert {Status.COMPLETED, Status.NO_LINK} <= set(ended.status)


def test_a_checkpoint_outlives_its_trace(tmp_path):
    changes = {"slots": 6, "vehicles": 4}
    copy = shutil.copy(*load_scenario("city").files(), tmp_path)
    learner = "mappo,episodes=4,envs=4"
    scenario = load_scenario("city", changes | {"road.trace": copy})
    agent = AgentSpec(learner).make(scenario)
    agent.train(Training(scenario))
    (tmp_path / "agent").mkdir()
    agent.save(tmp_path / "agent")
    Path(copy).unlink()
    ended = outcomes_of(str(tmp_path / "agent"), "city", range(4), **changes)
    assert (ended.status == Status.COMPLETED).any()


def test_the_city_is_drawn_as_a_map(tmp_path):
    scenario, host = load_scenario("city", {"slots": 3}), find_host("builtin")
    animate(AgentSpec("edge"), scenario, host, 0, tmp_path / "city.gif")
    with Image.open(tmp_path / "city.gif") as gif:
        assert (gif.n_frames, gif.size) == (3, (960, 720))
    rows = evaluate(AgentSpec("edge").make(scenario), scenario, [0], host)["road"]
    folder = made_up(tmp_path / "results", {"city": {"agents": ["edge"]}}).path
    write_csv(rows.assign(experiment="city", setting="", seed=0, agent="edge"), folder / "road.csv")
    circles = load_results(folder).figure("road").axes[0].collections[0]
    np.testing.assert_allclose(circles.get_array(), 100 * rows["value"][rows["kind"] == "load"])
    assert [path.get_extents().width for path in circles.get_paths()][:2] == pytest.approx(
        [660, 560]
    )
