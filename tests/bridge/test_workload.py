"""A scenario's `workload`, and the forms of table that every reader of tables takes."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from offramp import SettingError, load_scenario, workload
from offramp.workload import table_of
from study_tools import run
from support import assert_same, outcomes_of

CSV = """\
time,vehicle,input_kb,length_gi,deadline_s,output_kb,application
0.125,0,20.5,1.5,0.8,4,infotainment
0.75,1,1200,2,1.5,,
1.25,2,30,0.25,0.5,7.5,1
1.25,0,40,3,2,0,
"""
HEAD, *BODY = CSV.splitlines(keepends=True)
FRAME = pd.read_csv(io.StringIO(CSV))
EXPECTED = {
    "time": [0.125, 0.75, 1.25, 1.25],
    "vehicle": [0, 1, 2, 0],
    "application": [2, 1, 1, 0],
    "input_kb": [20.5, 1200, 30, 40],
    "output_kb": [4, 0, 7.5, 0],
    "length_gi": [1.5, 2, 0.25, 3],
    "deadline_s": [0.8, 1.5, 0.5, 2],
}
SMALL = {"vehicles": 3, "slots": 4}


def listed(folder, content, **changes):
    path = folder / "my tâsks.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_scenario("three-tier", SMALL | {"workload": path} | changes)


def columns(scenario):
    return {name: values.tolist() for name, values in table_of(scenario).arrays.items()}


FORMS = {
    "clean": CSV,
    "bom-crlf": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CSV.replace("\n", "\r"),
    "no-last-line-end": CSV.strip(),
    "excel-unicode-text": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": f"Tâches, 5 €\n\n{CSV}".encode("cp1252"),
    "german": "sep=;\n" + CSV.replace(",", ";").replace(".", ","),
    "words": "Time (s), Vehicle ,Input [kB],Length Gi,Deadline s,OUTPUT_KB,Application\n"
    + "".join(BODY),
    "spaces-after-commas": CSV.replace(",", ", "),
    "aligned": "# " + pd.DataFrame(EXPECTED).to_string(index=False),
    "empty-rows": CSV.replace("\n", "\n,,,,,,\n\n  \n,,\n# note\n"),
    "comma-after-rows": HEAD + "".join(BODY).replace("\n", ",\n"),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "other-columns": FRAME.assign(remarks="a, b").to_csv(),
    "reversed-columns": FRAME.iloc[:, ::-1].to_csv(index=False),
    "unsorted": HEAD + "".join(BODY[index] for index in (2, 1, 3, 0)),
    "gzip": gzip.compress(CSV.encode()),
    "parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(tmp_path, form):
    assert columns(listed(tmp_path, FORMS[form])) == EXPECTED


def test_a_file_and_inline_rows_give_the_same_episode(tmp_path, host):
    rows = [row.dropna().to_dict() for _, row in FRAME.iterrows()]
    inline = load_scenario("three-tier", SMALL | {"workload": rows})
    ended = outcomes_of("edge", listed(tmp_path, CSV), [3], host)
    assert_same(ended, outcomes_of("edge", inline, [3], host))
    assert ended.created_s.tolist() == EXPECTED["time"]
    assert ended.vehicle.tolist() == EXPECTED["vehicle"]
    assert ended.application.tolist() == EXPECTED["application"]
    np.testing.assert_allclose(ended.deadline_s, EXPECTED["deadline_s"], rtol=1e-6)


def test_slotted_tasks_come_at_the_start_of_their_slot(tmp_path):
    ended = outcomes_of("edge", listed(tmp_path, CSV, slotted=True), [0])
    assert ended.created_s.tolist() == [0, 0.5, 1, 1]


def test_without_the_optional_columns(tmp_path):
    found = columns(listed(tmp_path, FRAME.iloc[:, :5].to_csv(index=False)))
    assert found == EXPECTED | {"output_kb": [0] * 4, "application": EXPECTED["vehicle"]}


BAD = {
    "line 1: the column deadline_s is missing": FRAME.drop(columns="deadline_s").to_csv(),
    "line 1: unknown column 'output_mb'; did you mean 'output_kb'": CSV.replace("t_kb,a", "t_mb,a"),
    "line 1: the column time is there twice": CSV.replace("output_kb", "time_s"),
    "line 3: input_kb is '1.2 MB', which is not a plain number": CSV.replace("1200", "1.2 MB"),
    "line 3: input_kb is empty": CSV.replace("1200", ""),
    "line 3: input_kb is '-1', but it must be from 0": CSV.replace("1200", "-1"),
    "line 3: input_kb is 'inf'": CSV.replace("1200", "inf"),
    "line 2: output_kb is 'NaN'": CSV.replace(",4,", ",NaN,"),
    "line 4: length_gi is '0', but it must be above 0": CSV.replace(",0.25", ",0"),
    "line 4: vehicle is '3', .* below `vehicles`, which is 3": CSV.replace("5,2,30", "5,3,30"),
    "line 4: vehicle is '1.5'": CSV.replace("5,2,30", "5,1.5,30"),
    "line 3: time is '2', but the episode ends at 2 s": CSV.replace("0.75", "2"),
    "line 2: application is 'radio', but .* navigation": CSV.replace("infotainment", "radio"),
    "line 4: application is '3'": CSV.replace("7.5,1", "7.5,3"),
    "line 3: it has 8 values, and the table has 7": CSV.replace("1200", "1,200"),
    "line 5: it has 3 values.*cut short": CSV[:-9],
    "line 3: input_kb is '1,200'.*one decimal mark": CSV.replace("1200", '"1,200"'),
    "line 2: length_gi is '1.500', which may have a thousands": (
        "time;vehicle;input_kb;length_gi;deadline_s\n0,5;0;20;1.500;1\n"
    ),
    "line 2: a quote is left open": CSV.replace("info", '"info'),
    "line 6: length_gi is 'x'": CSV.replace(",0.25", ",x").replace("info", '"\n\ninfo"'),
    "lists no task": HEAD,
    "it is empty": "\n",
    "holds no table": "some words\n",
    "workbook": b"PK\x03\x04",
    "Parquet file is damaged": FRAME.to_parquet()[:-9],
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_names_the_line_and_the_cause(tmp_path, cause):
    with pytest.raises(SettingError, match=f"tâsks.csv.*{cause}") as error:
        listed(tmp_path, BAD[cause]).linked()
    assert len(str(error.value)) < len(str(tmp_path)) + 150


def test_a_bad_inline_row_is_named():
    row = {"time": 0, "vehicle": 0, "input_kb": 1, "length_gi": 1, "deadline_s": 1}
    with pytest.raises(SettingError, match=r"workload\.1: vehicle is 3, but .* below `vehicles`"):
        load_scenario("three-tier", SMALL | {"workload": [row, row | {"vehicle": 3}]}).linked()


@pytest.mark.parametrize("content", ["no table\n" * 5, FORMS["parquet"]], ids=["text", "parquet"])
def test_the_limit_is_checked_before_any_row_is_read(tmp_path, monkeypatch, content):
    monkeypatch.setattr(workload, "MAX_ROWS", 2)
    with pytest.raises(SettingError, match="more than the limit of 2 rows"):
        listed(tmp_path, content).linked()


def test_a_changed_file_is_read_again(tmp_path):
    scenario = listed(tmp_path, CSV)
    assert table_of(scenario) is table_of(scenario)
    assert len(table_of(listed(tmp_path, CSV + BODY[0])).time) == 5


def test_a_study_takes_the_file_along_and_notices_a_change(tmp_path):
    scenario, copy = listed(tmp_path, CSV), tmp_path / "copy.csv"
    (path,) = scenario.files()
    path.rename(copy)
    assert columns(scenario.with_files({path: copy})) == EXPECTED
    experiment = {"scenario": "three-tier", "set": SMALL | {"workload": copy.name}}
    study = tmp_path / "study.yaml"
    study.write_text(f"episodes: 1\nexperiments: [{experiment | {'agents': ['edge']}}]")
    run(study, out=tmp_path / "out", jobs=1)
    assert pd.read_parquet(tmp_path / "out/tasks.parquet").created_s.tolist() == EXPECTED["time"]
    copy.write_text(CSV.replace("20.5", "21.5"))
    with pytest.raises(SettingError, match=r"the contents of copy\.csv"):
        run(study, out=tmp_path / "out", jobs=1)
