"""SUMO's outputs in each of their forms, and ns-2 movement files."""

import io

import numpy as np
import pandas as pd
import pytest

from offramp import SettingError
from offramp.traces import load_trace
from support import DATA
from trace_tools import columns, loaded, stays, steps_m, text_of

NAMES = ["time", "id", "x", "y", "type", "lane", "edge"]
CAR = [(t, "0", 1000.005 + 10.12 * t, 500.125, "bus", "e_0", None) for t in range(1, 6)]
WALKER = [(t, "0", 1000.0 + t, 504.0, "tourist", None, "e") for t in range(14)]
"""A person may have a vehicle's name."""
EXPECTED = [[0, 5], [0, 1, 2, 3, 4], [float(f"{row[2]:.2f}") for row in CAR], [500.12] * 5, [4] * 5]


def frame(rows, first="vehicle"):
    names = ["timestep_time", *(f"{first}_{name}" for name in NAMES[1:])]
    return pd.DataFrame(rows, columns=names).sort_values(names[0], kind="stable")


def as_csv(rows):
    return rows.to_csv(sep=";", index=False, float_format="%.2f")


BOTH = frame(CAR + WALKER[1:])
MESO = [(*row[:5], None, "e") for row in CAR]
FORMS = {
    "csv": as_csv(BOTH),
    "parquet": BOTH.to_parquet(index=False),
    "person-first": as_csv(frame(WALKER + CAR, "person")),
    "plain-header": as_csv(BOTH.set_axis(NAMES, axis=1)),
    "clock": as_csv(BOTH.assign(timestep_time=BOTH.timestep_time.map("07:59:{:02}".format))),
    "no-types": as_csv(BOTH.drop(columns="vehicle_type")),
    "parked-without-a-lane": as_csv(frame(CAR[:3] + MESO[3:] + WALKER[1:])),
    "mesoscopic": as_csv(frame(MESO + WALKER[1:])).replace("tourist", "DEFAULT_PEDTYPE"),
    "mesoscopic-person-first": as_csv(frame(WALKER + MESO, "person")),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_table_gives_the_vehicles_to_the_centimetre(tmp_path, form):
    trace = loaded(tmp_path, FORMS[form])
    assert columns(trace) == EXPECTED
    assert trace.dropped["persons and containers"] >= 13


def test_persons_that_no_column_tells_are_refused(tmp_path):
    rows = as_csv(frame(CAR + [(t, "w", *rest) for t, _, *rest in WALKER]).iloc[:, :4])
    with pytest.raises(SettingError, match=r"1 of its vehicles move like persons.*person-fcd"):
        loaded(tmp_path, rows)
    assert loaded(tmp_path, rows, columns=("time", "vehicle", "x", "y")).vehicles == 2


def test_a_file_that_ends_within_a_row_is_refused(tmp_path):
    with pytest.raises(SettingError, match=r"line 6: it has 4 values.*cut short"):
        loaded(tmp_path, as_csv(frame(CAR)).removesuffix("00.12;bus;e_0;\n"))


def test_degrees_give_the_same_trace_from_xml_and_tables(tmp_path):
    text = (DATA / "sumo-geo.xml").read_text()
    trace = load_trace(DATA / "sumo-geo.xml")
    speeds_mps = pd.read_xml(io.StringIO(text), xpath=".//vehicle", parser="etree").speed
    assert np.median(steps_m(trace)) == pytest.approx(speeds_mps.median(), rel=0.05)
    assert columns(loaded(tmp_path, text[text.index("<fcd-export") :])) == columns(trace)
    rows = frame([(t, "a", 11.3 + t / 7000, 44.5, "bus", "e_0", None) for t in range(4)])
    csv = loaded(tmp_path, rows.to_csv(sep=";", index=False, float_format="%.6f"))
    assert columns(loaded(tmp_path, rows.to_parquet())) == columns(csv)
    assert csv.origin == (11.3, 44.5)


@pytest.mark.parametrize("jump_m", [40, 900_000])
def test_a_teleport_is_a_gap(tmp_path, jump_m):
    trace = loaded(tmp_path, text_of((t, "a", 10 * t + jump_m * (t > 2), 500) for t in range(6)))
    assert stays(trace) == [(0, 0, 2), (0, 3, 5)]
    assert steps_m(trace).tolist() == [10] * 4


def test_an_outlier_is_dropped(tmp_path):
    rows = text_of((t, "a", 10 * t + 900_000 * (t == 2), 500) for t in range(5))
    trace = loaded(tmp_path, rows)
    assert (trace.x_m.tolist(), steps_m(trace).max()) == ([0, 10, 30, 40], 10)


def test_the_top_speed_can_be_raised(tmp_path):
    rows = text_of((t, "train", 100 * t, 500) for t in range(5))
    assert steps_m(loaded(tmp_path, rows, top_speed_kmh=400)).tolist() == [100] * 4


BONNMOTION = """\
$node_(0) set X_ 100.0
$node_(0) set Y_ 200.0
$ns_ at 0.0 "$node_(0) setdest 130.0 240.0 5.0"
# $ns_ at 10.0 "$node_(0) setdest 130.0 240.0 0.0"
$ns_ at 900.0 "$node_(0) setdest 330.0 240.0 20.0"
$ns_ at 905.0 "$node_(0) setdest 230.0 250.0 2.0"
$god_ set-dist 0 1 1
$node_(1) set X_ 5.0
$node_(1) set Y_ 6.0
$node_(1) set Z_ 0.0
"""


def test_ns2_nodes_drive_to_their_goals_and_wait_there(tmp_path):
    assert columns(loaded(tmp_path, BONNMOTION)) == [
        [0, 5, 7],
        [0, 10, 900, 905, 910, 0, 910],
        [100, 130, 130, 230, 230, 5, 5],
        [200, 240, 240, 240, 250, 6, 6],
        [910] * 7,
    ]


def test_sumos_ns2_export_gives_its_samples(tmp_path):
    rows = [(t, node, 10 * t, 500 + node) for t in range(6) for node in (0, 1) if 0 <= t - node < 4]
    lines = []
    for t, node, x, y in rows:
        first = zip("XYZ", (x, y, 0), strict=True) if t == node else ()
        lines += [f"$node_({node}) set {axis}_ {value}" for axis, value in first]
        lines.append(f'$ns_ at {t}.0 "$node_({node}) setdest {x} {y} 9.50"')
    assert columns(loaded(tmp_path, "\n".join(lines))) == columns(loaded(tmp_path, text_of(rows)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BONNMOTION[:70], "line 3: .* is neither"),
        (BONNMOTION.replace("$node_(1) set Y_ 6.0\n", ""), "line 8: node 1 has no"),
        (BONNMOTION.replace("240.0 5.0", "240.0 -5"), "line 3: a time or a speed is below 0"),
    ],
    ids=range(3),
)
def test_a_bad_ns2_file_names_the_line(tmp_path, text, cause):
    with pytest.raises(SettingError, match=cause):
        loaded(tmp_path, text)
