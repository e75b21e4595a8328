"""Studies that are stopped, repeated or changed."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from rich.console import Console
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kiosk import build_kiosk
from offramp import OfframpError, SettingError
from offramp.errors import StorageError
from offramp_agents.protocol import AgentError
from offramp_experiments.commands.solo_training import train_one
from offramp_experiments.execution import monitor
from offramp_experiments.study.cells import cells_of
from offramp_experiments.study.definition import Study
from offramp_experiments.study.inputs import Inputs
from offramp_java.scratch import remove_abandoned
from study_tools import GATED, Gate, contents, eventually, results_in, run, running, write_study
from support import DATA

FRAGILE = """
import os

def act(obs, info):
    from helpers import tiers

    if "BREAK" in os.environ:
        raise RuntimeError
    return info["active"] * tiers.EDGE

def steady(obs, info):
    return info["active"] * 0
"""


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GATE", str(folder := tmp_path_factory.mktemp("gate")))
        yield Gate(folder)


@pytest.fixture(scope="module")
def study(tmp_path_factory, gate):
    """Its file, and what an undisturbed run leaves."""
    file = write_study(tmp_path_factory.mktemp("study"), "mad3qnss,episodes=1", GATED, "edge")
    run(file, out=file.parent / "whole")
    return file, results_in(file.parent / "whole")


@pytest.mark.parametrize(("stop", "jobs"), [("ctrl-c", 1), ("kill", 2), ("jvm", 1)])
def test_a_stopped_study_leaves_nothing_behind_and_resumes_to_the_same_files(
    study, gate, stop, jobs, tmp_path, monkeypatch
):
    file, whole = study
    monkeypatch.chdir(tmp_path)
    (temporary := tmp_path / "tmp").mkdir()
    command = [sys.executable, "-m", "offramp_experiments", "run", file, "--host", "builtin"]
    command += ["--tasks", "--jobs", str(jobs), "--snapshot-every", "0"]
    gate.close()
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as victim:
        try:
            worker, _ = gate.waiter()
            next(line for line in victim.stdout if "mad3qnss" in line and line.startswith("["))
            family = psutil.Process(victim.pid).children(recursive=True)
            [jvm] = [one for one in worker.children() if one.name() == "java"]
            with pytest.raises(StorageError, match="Another run is writing"):
                run(file)
            if stop == "jvm":
                jvm.kill()
                gate.open()
            else:
                victim.send_signal(signal.SIGINT if stop == "ctrl-c" else signal.SIGKILL)
            said, complaint = victim.communicate(timeout=120)
        finally:
            gate.open()
            victim.kill()
    assert victim.returncode != 0
    assert "Traceback" not in complaint
    assert ("The JVM died" in complaint) == (stop == "jvm")
    assert ("Repeat the command" in said) == (stop != "kill")
    eventually(lambda: not running(family))
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    if stop == "kill":
        remove_abandoned()  # As the next process does.
    assert not list(temporary.glob("offramp*"))

    [folder] = Path("results").iterdir()
    said = run(file)
    assert f"Resuming {folder}" in said
    assert "] three-tier | mad3qnss" not in said
    assert gate.rounds().count(0.25) == 1
    assert results_in(folder) == whole


def test_a_full_disk_at_any_write_is_named_and_spoils_nothing(
    study, tmp_path, monkeypatch, no_report
):
    """The first attempt to store each file or folder fails."""
    file, whole = study
    replace, failed, errors, stored = Path.replace, set(), [], {}

    def full_once(source, target):
        if target not in failed:
            failed.add(target)
            raise OSError(errno.ENOSPC, "")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", full_once)
    for _ in range(30):
        try:
            run(file, out=tmp_path, snapshot_every_s=0)
            break
        except StorageError as error:
            errors.append(str(error))
        for cell in tmp_path.glob("cells/*-1"):
            assert stored.setdefault(cell, contents(cell)) == contents(cell)
    assert all("No space left on device" in one and str(tmp_path) in one for one in errors)
    for name in (
        "fingerprint",
        "study.json",
        "snapshot-",
        "cells/",
        "checkpoints/",
        "tasks.parquet",
        "summary.csv",
    ):
        assert any(name in one for one in errors), name
    report = ("report", ".report", "figures", "tables")
    assert results_in(tmp_path) == {k: one for k, one in whole.items() if not k.startswith(report)}


def test_a_finished_study_is_shown_again_but_never_changed(study):
    file, whole = study
    assert "already holds this study" in run(file, out=file.parent / "whole", jobs=2)
    assert "already holds this study" in run(file, out=file.parent / "whole", keep_tasks=False)
    assert results_in(file.parent / "whole") == whole


@pytest.fixture
def unfinished(tmp_path, monkeypatch, no_report):
    """A study whose first two cells are stored under results/."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    file = write_study(tmp_path, "trained", "fragile.py:steady", "fragile.py:act")
    shutil.copytree(DATA / "format-1" / "mappo", "trained")
    Path("fragile.py").write_text(FRAGILE)
    Path("helpers").mkdir()
    Path("helpers/tiers.py").write_text("EDGE = 1\n")
    with monkeypatch.context() as patch:
        patch.setenv("BREAK", "1")
        with pytest.raises(AgentError):
            run(file)
    yield file, *Path("results").iterdir()
    for name in ("helpers", "helpers.tiers"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("study.yaml", "'slots': 6", "'slots': 7", "scenario.slots (was 6, is 7)"),
        ("study.yaml", "episodes: 2", "episodes: 3", "episodes (was 2, is 3)"),
        ("fragile.py", "RuntimeError", "KeyError", "the contents of fragile.py"),
        ("helpers/tiers.py", "1", "0", "the contents of helpers/tiers.py"),
        ("trained/agent.json", '"ss-live"', '"ss"', "the contents of trained/agent.json"),
    ],
)
def test_a_changed_study_never_mixes_with_old_results(unfinished, name, old, new, named):
    file, folder = unfinished
    before, text = contents(folder), Path(name).read_text()
    Path(name).write_text(text.replace(old, new))
    with pytest.raises(SettingError, match="choose another --out") as error:
        run(file, out=folder)
    assert named in str(error.value)
    assert f"Not resuming {folder}" in run(file)
    assert contents(folder) == before
    Path(name).write_text(text)
    assert "Kept: 2 finished" in run(file)


def test_another_version_of_a_library_is_a_change(unfinished, monkeypatch):
    monkeypatch.setattr("offramp_experiments.study.fingerprint.version", lambda name: "0.0")
    with pytest.raises(SettingError, match=r'versions.torch \(was "2.*", is "0.0"\)'):
        run(unfinished[0], out=unfinished[1])


def test_a_file_that_changes_during_the_run_stops_it(unfinished, monkeypatch):
    finish = monitor.Monitor.finish

    def edit_first(self, job):
        Path("helpers/tiers.py").write_text("EDGE = 0\n")
        finish(self, job)

    monkeypatch.setattr(monitor.Monitor, "finish", edit_first)
    with pytest.raises(SettingError, match=r"tiers\.py changed during the run"):
        run(unfinished[0])
    assert len(list(unfinished[1].glob("cells/*-1"))) == 2


def test_an_applications_files_and_classes_are_inputs(edgecloudsim, tmp_path):
    description = build_kiosk(tmp_path, edgecloudsim)
    experiment = {"scenario": f"app:{description}", "agents": ["stock:PARITY"]}
    [cell] = cells_of(Study.parse({"name": "", "experiments": [experiment]}, ""), tmp_path)
    inputs = Inputs(Path("/elsewhere"))
    moved = inputs.visit(cell).problem
    assert inputs.files == {*tmp_path.glob("config/*"), *tmp_path.rglob("*.class")}
    assert inputs.builds == {edgecloudsim.build}
    assert str(moved.file("applications")) == f"/elsewhere{tmp_path}/config/applications.xml"


def test_cells_that_differ_only_in_labels_are_trained_once(gate, tmp_path, no_report):
    file = write_study(tmp_path)
    one = {"scenario": "three-tier", "set": {"slots": 4, "vehicles": 2}, "agents": [GATED]}
    other = one | {"name": "swept", "set": {"slots": 4}, "sweep": {"vehicles": [2]}}
    file.write_text(json.dumps({"episodes": 2, "experiments": [one, other]}))
    gate.close()
    gate.open()
    run(file, out=tmp_path / "out")
    assert gate.rounds() == [0, 0.25, 0.5, 0.75]
    summary = pd.read_csv(tmp_path / "out" / "summary.csv")
    assert summary["experiment"].tolist() == ["three-tier", "swept"]
    assert summary["utility"].nunique() == 1
    assert len(list(tmp_path.glob("out/checkpoints/*/agent.json"))) == 1


def test_train_resumes_and_tensorboard_shows_each_point_once(tmp_path, monkeypatch):
    def train(out):
        options = {"train_host": "builtin", "device": "cpu", "snapshot_every_s": 0}
        arguments = "three-tier", {"slots": 4}, "mappo,episodes=4,envs=1", 0
        train_one(Console(quiet=True), *arguments, out=out, tensorboard=True, **options)

    def shown(out):
        [events] = (out / "tensorboard").iterdir()
        points = EventAccumulator(str(events)).Reload().Scalars("training/reward")
        return {point.step: point.value for point in points}, len(points)

    def stop_at_the_third(self, report, hear=monitor.Monitor.hear):
        hear(self, report)
        if report.place == 2:
            raise KeyboardInterrupt

    train(whole := tmp_path / "whole")
    with monkeypatch.context() as patch:
        patch.setattr(monitor.Monitor, "hear", stop_at_the_third)
        with pytest.raises(KeyboardInterrupt):
            train(out := tmp_path / "out")
    assert shown(out)[1] == 3
    train(out)
    curve = pd.read_csv(whole / "training.csv").set_index("episodes")["reward"]
    assert shown(out) == (pytest.approx(curve.to_dict()), 4)
    for folder in (whole, out):
        shutil.rmtree(folder / "tensorboard")
    assert contents(out) == contents(whole)
    assert set(contents(out)) == {"agent.json", "weights.safetensors", "training.csv"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ray": "auto"}, r"pip install '\.\[ray\]'"),
        ({"tensorboard": True}, r"pip install '\.\[tensorboard\]'"),
        ({"device": "cuda:99"}, "no device cuda:99"),
    ],
)
def test_what_is_missing_is_named_before_anything_is_written(
    study, options, cause, tmp_path, monkeypatch
):
    for name in ("ray", "tensorboard"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(OfframpError, match=cause):
        run(study[0], out=tmp_path / "out", **options)
    assert list(tmp_path.iterdir()) == []
