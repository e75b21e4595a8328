import json
import signal
import subprocess
import sys

import pandas as pd
import psutil
import pytest

from offramp_experiments import api, cli
from support import offramp

SMALL = ("--set", "vehicles=4", "--set", "slots=10")
AGENTS = ("mappo,episodes=4,envs=2", "randomss", "edge,selector=default")


@pytest.fixture
def alone(tmp_path_factory):
    """Variables for a user who has linked nothing."""
    return {"XDG_CONFIG_HOME": str(tmp_path_factory.mktemp("config")), "EDGECLOUDSIM_HOME": ""}


def test_compare_writes_a_result_folder_that_jobs_do_not_change(tmp_path, alone):
    for jobs in (1, 2):
        done = offramp(
            "compare",
            "three-tier",
            *AGENTS,
            *SMALL,
            "--episodes",
            3,
            "--tasks",
            "--jobs",
            jobs,
            "--out",
            tmp_path / str(jobs),
            **alone,
        )
        assert done.returncode == 0, done.stderr
    assert "built-in engine" in done.stdout
    assert "offramp link" in done.stdout
    assert "QoE (%)" in done.stdout
    one, two = tmp_path / "1", tmp_path / "2"
    for name in ("summary.csv", "episodes.csv", "training.csv", "delays.csv", "study.json"):
        assert (one / name).read_bytes() == (two / name).read_bytes()

    summary = pd.read_csv(one / "summary.csv").set_index("agent")
    assert list(summary.index) == list(AGENTS)
    assert summary[
        ["scenario", "host", "vehicles", "episodes", "tasks"]
    ].drop_duplicates().values.tolist() == [["three-tier", "builtin", 4, 3, 120]]
    assert (summary["completed"] + summary["failed"] == 120).all()
    tasks = pd.read_parquet(one / "tasks.parquet")
    completed = tasks[tasks["status"] == "completed"]
    from_tasks = tasks.groupby("agent")[["qoe", "energy_j"]].mean()
    from_tasks["service_time_s"] = (
        (completed["finished_s"] - completed["created_s"]).groupby(completed["agent"]).mean()
    )
    from_tasks["failure_rate"] = 1 - completed["agent"].value_counts() / 120
    pd.testing.assert_frame_equal(summary[from_tasks.columns].sort_index(), from_tasks)
    assert json.loads((one / "study.json").read_text())["scenarios"][0]["values"]["slots"] == 10


def test_a_trained_checkpoint_scores_as_in_compare(tmp_path, alone):
    assert (
        offramp(
            "train",
            "three-tier",
            AGENTS[0],
            *SMALL,
            "--seed",
            3,
            "--out",
            "my agent",
            cwd=tmp_path,
            **alone,
        ).returncode
        == 0
    )
    done = offramp(
        "compare",
        "three-tier",
        AGENTS[0],
        "my agent",
        *SMALL,
        "--seed",
        3,
        "--jobs",
        1,
        cwd=tmp_path,
        **alone,
    )
    assert done.returncode == 0, done.stderr
    summary = pd.read_csv(next(tmp_path.glob("results/compare-*/summary.csv")))
    assert summary["utility"][0] == summary["utility"][1]


def test_what_a_scenario_does_not_model_is_empty(tmp_path, alone):
    settings = ("--set", "task_probability=0.02", "--episodes", 20)  # Some episodes have no task.
    assert (
        offramp(
            "compare", "partial", "grid", *SMALL, *settings, "--out", tmp_path / "out", **alone
        ).returncode
        == 0
    )
    row = pd.read_csv(tmp_path / "out" / "summary.csv").iloc[0]
    assert row[["qoe", "energy_j", "utility"]].isna().all()
    assert row["episodes"] == 20
    assert row["failure_rate"] == pytest.approx(row["failed"] / row["tasks"])


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        ("compare three-tier mapo", {}, "Unknown agent 'mapo'; did you mean 'mappo'?"),
        ("compare three-teir edge", {}, "did you mean 'three-tier'?"),
        ("compare three-tier edge --set vehicles=-1", {}, "vehicles"),
        ("compare three-tier edge,selektor=ss", {}, "did you mean 'selector'?"),
        ("compare three-tier edge,selector=sss", {}, "did you mean 'ss'?"),
        ("compare three-tier edge edge", {}, "repeated"),
        ("compare three-tier grid", {}, "divisible"),
        ("compare three-tier edge --host edgecloudsim", {}, "No EdgeCloudSim build is linked"),
        ("compare three-tier edge --set timing=stock", {}, "edgecloudsim"),
        ("compare three-tier edge", {"EDGECLOUDSIM_HOME": "gone"}, "does not exist"),
        ("compare three-tier edge", {"OFFRAMP_JDK": "gone"}, "not a JDK"),
        ("train three-tier edge", {}, "nothing to learn"),
        ("run nothing", {}, "No study or file named 'nothing'"),
        ("report .", {}, "not a result folder"),
        ("link .", {}, "not a built EdgeCloudSim checkout"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, alone, arguments, variables, cause):
    done = offramp(*arguments.split(), cwd=tmp_path, **alone | variables)
    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", ["compare three-tier edge", "train three-tier mappo", "run"])
def test_an_existing_folder_is_never_overwritten(tmp_path, command):
    (tmp_path / "summary.csv").write_text("mine")
    done = offramp(*command.split(), "--out", tmp_path)
    assert done.returncode == 1
    assert "already exists" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("summary.csv", "mine")
    ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_a_study_stops_its_workers_and_their_jvms(tmp_path, stop):
    command = [
        sys.executable,
        "-m",
        "offramp_experiments",
        "compare",
        "three-tier",
        "edge",
        "mappo,episodes=1e7",
        "--episodes",
        "1",
        "--host",
        "builtin",
        "--jobs",
        "2",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stdout if line.startswith("[1/2]"))
        family = psutil.Process(run.pid).children(recursive=True)
        assert "java" in [process.name() for process in family]
        run.send_signal(stop)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    for _ in range(100):
        left = [
            one for one in psutil.wait_procs(family, 0.3)[1] if one.status() != psutil.STATUS_ZOMBIE
        ]
        if not left:
            break
    assert left == []


def test_list_names_what_is_bundled():
    names = {line.split()[0] for line in offramp("list").stdout.splitlines()}
    assert {"three-tier", "partial", "demo", "mappo", "randomss", "ss-live"} <= names


def test_doctor_without_a_build(alone):
    done = offramp("doctor", **alone)
    assert done.returncode == 0
    assert "builtin: ok" in done.stdout
    assert "no build is linked" in done.stdout


def test_link_makes_studies_use_the_build(edgecloudsim, tmp_path, alone):
    assert "Linked" in offramp("link", edgecloudsim.build.home, **alone).stdout
    done = offramp(
        "compare", "three-tier", "edge", *SMALL, "--episodes", 2, "--out", tmp_path / "out", **alone
    )
    assert str(edgecloudsim.build.home) in done.stdout
    assert pd.read_csv(tmp_path / "out" / "summary.csv")["host"].tolist() == ["edgecloudsim"]


@pytest.mark.parametrize("command", [cli.run, cli.compare])
def test_both_study_commands_pass_on_every_option(command, monkeypatch):
    defaults, passed = dict(api.run.__kwdefaults__), {}
    del defaults["quiet"]

    def run(study, **options):
        passed.update(options)

    run.__kwdefaults__ = defaults
    monkeypatch.setattr(api, "run", run)
    arguments = ["three-tier", ["edge"]] if command is cli.compare else []
    command(*arguments)
    assert passed == defaults
    command(*arguments, **{name: name for name in defaults})
    assert passed == {name: name for name in defaults}


LOGGING = """
log = open("log.txt", "w")
log.write("never flushed")

class Logging:
    def act(self, obs, info):
        return info["active"].astype(int)
"""


def test_a_file_that_an_agent_leaves_open_is_written_at_the_end(tmp_path, alone):
    (tmp_path / "own.py").write_text(LOGGING)
    done = offramp(
        "compare", "three-tier", "own.py:Logging", *SMALL, "--episodes=1", cwd=tmp_path, **alone
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "log.txt").read_text() == "never flushed"
