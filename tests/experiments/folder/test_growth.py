"""Studies that grow, change and are revised in one folder."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from offramp import SettingError
from offramp_experiments import load_results
from own_learners import Forgetful, Saved, Unsaved, trainings
from study_tools import GATED, HERE, Gate, cells_in, contents, quick, results_in
from support import DATA

pytestmark = pytest.mark.usefixtures("home")
RULE = "def act(obs, info):\n    return info['active'] * 1\n"


def slow(outcomes):
    return outcomes.service_s > 0.5


def test_a_study_that_grew_and_was_killed_has_the_files_of_one_run(home, monkeypatch):
    shutil.copy(HERE / "gated_agent.py", home)
    gate = Gate(home / "gate")
    gate.folder.mkdir()
    monkeypatch.setenv("GATE", str(gate.folder))
    Path("costs.py").write_text("def slow(outcomes): return outcomes.service_s > 0.5")
    agents = {"Rule": "greedy", "Edge": "edge", "Learner": GATED}

    def grown(agents, seeds, vehicles, out="out"):
        options = {"metrics": {"slow": "costs.py:slow"}, "tasks": True, "out": out}
        return quick(agents, seeds=seeds, sweep={"vehicles": vehicles}, **options)

    grown({"Edge": "edge"}, [1], [3])
    grown(agents, [1], [3])
    before, tables = contents(home / "out/cells"), Path("out/summary.csv").read_bytes()
    experiment = {"scenario": "three-tier", "set": {"slots": 5}, "agents": agents}
    study = {
        "name": "compare",
        "episodes": 2,
        "seeds": [0, 1],
        "metrics": {"slow": "costs.py:slow"},
    }
    study["experiments"] = [experiment | {"sweep": {"vehicles": [3]}}]
    Path("study.yaml").write_text(json.dumps(study))
    command = [sys.executable, "-m", "offramp_experiments", "run", "study.yaml", "--out", "out"]
    gate.close()
    with subprocess.Popen(
        [*command, "--host", "builtin", "--jobs", "1", "--snapshot-every", "0"]
    ) as run:
        try:
            gate.waiter()
        finally:
            run.kill()
            gate.open()
    assert Path("out/summary.csv").read_bytes() == tables
    assert load_results("out").summary["seeds"].tolist() == [1, 1, 1]

    grown(agents, [0, 1], [2, 3])
    assert gate.rounds().count(0) == 3  # The killed training went on, and two more began.
    assert before.items() <= contents(home / "out/cells").items()
    assert len(cells_in()) == 12
    grown(agents, [0, 1], [2, 3], "whole")
    assert results_in(home / "out") == results_in(home / "whole")


def test_labels_order_and_style_run_nothing():
    first = quick(["edge", Saved], sweep={"vehicles": [2, 3]}).summary
    stored = contents(Path("out/cells")), contents(Path("out/checkpoints"))
    options = {"labels": {"vehicles": "Cars"}, "name": "Renamed", "style": "ieee"}
    sweep = {"vehicles": {"many": 3, "few": 2}}
    second = quick({"edge": Saved, "Saved": "edge"}, sweep=sweep, **options).summary
    assert (contents(Path("out/cells")), contents(Path("out/checkpoints"))) == stored
    assert second["utility"].tolist() == first["utility"].tolist()[::-1]
    assert second["agent_name"].tolist() == ["own_learners:Saved", "edge"] * 2
    assert not Path("out/replaced").exists()


def test_an_edited_file_outdates_only_its_own_cells_and_update_keeps_them(home):
    Path("mine.py").write_text(RULE)
    agents = {"Mine": "mine.py:act", "Edge": "edge", "Learner": Saved}
    first = quick(agents, seeds=[0, 1]).summary
    before = contents(home / "out")
    Path("mine.py").write_text(RULE.replace("1", "0"))
    for changed in (agents, {"Renamed": "mine.py:act"}):
        with pytest.raises(SettingError, match=r"2 of its cells .* contents of mine.py.*--update"):
            quick(changed, seeds=[0, 1, 2])
    assert contents(home / "out") == before

    second = quick(agents, seeds=[0, 1], update=True).summary
    assert second["share_cloud"][0] == 1 != first["share_cloud"][0]
    assert (len(cells_in()), len(trainings())) == (8, 2)
    [kept] = Path("out/replaced").iterdir()
    pd.testing.assert_frame_equal(load_results(kept).summary, first)

    Path("mine.py").write_text(RULE)
    pd.testing.assert_frame_equal(quick(agents, seeds=[0, 1], update=True).summary, first)
    assert len(cells_in()) == 8


def test_an_updated_learners_checkpoint_moves_to_the_earlier_tables():
    quick({"Proposed": "mappo,episodes=1,envs=1"})
    [old] = Path("out/checkpoints").iterdir()
    weights = contents(old)
    with pytest.raises(SettingError, match=r"those of Proposed.*settings.episodes \(was 1, is 2"):
        quick({"Proposed": "mappo,episodes=2,envs=1"})
    quick({"Proposed": "mappo,episodes=2,envs=1"}, update=True)
    [new], [kept] = Path("out/checkpoints").iterdir(), Path("out/replaced").glob("*/checkpoints/*")
    assert "episodes-2" in new.name
    assert contents(kept) == weights


def test_settings_in_another_order_and_another_object_of_a_class_outdate_nothing():
    quick({"a": "mappo,episodes=1,envs=1", "b": Saved(0.1)})
    quick({"a": "mappo,envs=1,episodes=1", "c": Saved(0.2)})
    assert len(cells_in()) == 3


def test_an_agent_that_leaves_the_study_is_kept_and_comes_back_for_nothing():
    whole = quick(["edge", Saved]).summary
    assert quick(["edge"]).summary["agent"].tolist() == ["edge"]
    assert not Path("out/training.csv").exists()
    [kept] = Path("out/replaced").iterdir()
    assert len(load_results(kept).training)
    pd.testing.assert_frame_equal(quick(["edge", Saved]).summary, whole)
    assert len(trainings()) == 1


@pytest.mark.parametrize(("learner", "times"), [(Saved, 1), (Unsaved, 3), (Forgetful, 3)])
def test_tasks_metrics_and_episodes_that_come_later_train_only_what_cannot_be_loaded(
    learner, times
):
    quick([learner])
    assert len(quick([learner], tasks=True, metrics={"slow": slow}).tasks) == 200
    grown = quick([learner], metrics={"slow": slow}, episodes=3, update=True)
    assert len(trainings()) == times
    whole = quick([learner], tasks=True, metrics={"slow": slow}, episodes=3, out="whole")
    for table in ("summary", "training", "tasks"):
        pd.testing.assert_frame_equal(getattr(grown, table), getattr(whole, table))


def test_a_bundled_learner_is_played_again_from_its_checkpoint(capsys):
    agents = ["mappo,episodes=2,envs=1", "mad3qnss,episodes=1"]
    first = quick(agents).summary
    second = quick(agents, metrics={"slow": slow}).summary
    pd.testing.assert_frame_equal(second[first.columns], first)
    assert len(list(Path("out/cells").glob("*/checkpoint"))) == 2


def test_an_agent_that_plays_otherwise_the_second_time_changes_no_table(monkeypatch):
    def moody(obs, info):
        return info["active"] * int(os.environ["TIER"])

    monkeypatch.setenv("TIER", "0")
    quick([moody])
    before = Path("out/summary.csv").read_bytes()
    monkeypatch.setenv("TIER", "1")
    with pytest.raises(SettingError, match="moody gave other results"):
        quick([moody], tasks=True)
    assert Path("out/summary.csv").read_bytes() == before
    assert quick([moody], tasks=True, update=True).summary["share_edge"][0] == 1
    assert next(Path("out/replaced").glob("*/summary.csv")).read_bytes() == before


def test_a_project_that_was_moved_grows_on(home, monkeypatch):
    (home / "a").mkdir()
    monkeypatch.chdir(home / "a")
    Path("mine.py").write_text(RULE)
    Path("tasks.csv").write_text("time,vehicle,input_kb,length_gi,deadline_s\n0,0,10,1,1\n")
    quick(["mine.py:act"], set={"workload": "tasks.csv"})
    monkeypatch.chdir(shutil.move(home / "a", home / "b"))
    quick(["mine.py:act"], set={"workload": "tasks.csv"}, seeds=[0, 1])
    assert len(cells_in()) == 2


def test_a_folder_of_the_first_release_is_only_updated_on_request_and_then_kept(home):
    old = contents(shutil.copytree(DATA / "format-1" / "every-learner", home / "out"))
    with pytest.raises(SettingError, match=r"earlier version .* --update"):
        quick(["edge"])
    assert contents(home / "out") == old
    assert quick(["edge"], update=True).summary["agent"].tolist() == ["edge"]
    [kept] = Path("out/replaced").iterdir()
    assert contents(kept) == old


def test_a_damaged_cell_is_named_and_runs_again_once_it_is_deleted():
    first = quick(["edge", Saved]).summary
    [cell] = (one.parent for one in Path("out/cells").glob("*/checkpoint"))
    (cell / "episodes.arrow").write_bytes(b"")
    with pytest.raises(Exception, match=f"{cell.name} is damaged; delete it"):
        quick(["edge", Saved, "cloud"])
    shutil.rmtree(cell)
    pd.testing.assert_frame_equal(quick(["edge", Saved]).summary, first)
