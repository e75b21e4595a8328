"""Studies on two Ray nodes."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from offramp import HostError, SettingError, load_scenario
from offramp_experiments.execution.cluster import connected
from offramp_experiments.execution.cluster_worker import Worker, portable_software
from offramp_java.scratch import remove_abandoned
from ray_cluster import PRIVATE, two_nodes
from study_tools import GATED, Gate, eventually, results_in, run, running, write_study
from support import DATA

NEIGHBOURLY = """
import os, sys
from pathlib import Path

class Agent:
    def __init__(self, table):
        self.tier = int(Path(table).read_text())

    def act(self, obs, info):
        from choices.rule import choose

        if info["state"].slot[0] == 1:
            os.waitpid(os.fork() or sys.exit(), 0)
        return choose(info["active"], self.tier)
"""


def test_a_cluster_gives_the_files_of_a_local_run_though_workers_are_lost(tmp_path, monkeypatch):
    home, gate = tmp_path / "my étude", Gate(tmp_path / "gate")
    gate.folder.mkdir()
    monkeypatch.setenv("GATE", str(gate.folder))
    file = write_study(home, GATED, "trained", "mine.py:Agent,table=tier.txt", "edge")
    monkeypatch.chdir(home)
    shutil.copytree(DATA / "format-1" / "mappo", "trained")
    Path("mine.py").write_text(NEIGHBOURLY)
    Path("tier.txt").write_text("1")
    Path("choices").mkdir()
    Path("choices/rule.py").write_text("from operator import mul as choose\n")
    shutil.copy(*load_scenario("city").files(), "my trace.xml.gz")
    in_town = {"scenario": "city", "set": {"slots": 3, "road.trace": "my trace.xml.gz"}}
    in_town["agents"] = ["candidate-ppo:pretrained", "mappo,episodes=1,envs=1"]
    in_town |= {"sweep": {"edge.gips": [20, 30]}, "train_at": {"edge.gips": 25}}
    Path("costs.py").write_text("def slow(outcomes): return outcomes.service_s > 0.5\n")
    metrics = "metrics: {slow: costs.py:slow}"
    file.write_text(f"{file.read_text().removesuffix(']')}, {in_town}]\n{metrics}")
    run(file, out=tmp_path / "local")

    gate.close()
    with two_nodes() as (address, nodes):
        command = [sys.executable, "-m", "offramp_experiments", "run", file, "--host", "builtin"]
        command += ["--tasks", "--snapshot-every", "0", "--out", tmp_path / "ray", "--ray", address]
        variables = os.environ | PRIVATE | {"RAY_TMPDIR": str(nodes)}
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as driver:
            try:
                worker, source = gate.waiter()
                family = worker.children(recursive=True)
                assert "java" in [one.name() for one in family]
                assert source.is_relative_to(nodes)
                eventually(lambda: list(tmp_path.glob("ray/cells/snapshot-*")))
                worker.kill()
                gate.open()
                said = driver.communicate(timeout=300)[0]
            finally:
                driver.kill()
        assert driver.returncode == 0
        assert "A Ray worker was lost on three-tier | gated_agent.py" in said
        assert gate.rounds().count(0) == 1
        assert results_in(tmp_path / "ray") == results_in(tmp_path / "local")
        eventually(lambda: not running(family))
        for left in nodes.glob("*/offramp-*"):  # Unless a later worker started on that node.
            assert left in source.parents
            monkeypatch.setattr("tempfile.tempdir", str(left.parent))
            remove_abandoned()
        assert not list(nodes.glob("*/offramp-*"))


def test_a_node_with_other_software_is_refused():
    expected = portable_software()
    expected["versions"]["numpy"] = "1.0"
    worker = Worker()
    with worker._for_life, pytest.raises(HostError, match=r'versions.numpy \(was "1.0", is "2'):
        worker.open(None, expected, {})


def test_an_address_with_no_cluster_is_refused():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(HostError, match="No Ray cluster answers"), connected(address, "cpu", 1):
            pass
    with pytest.raises(SettingError, match="HOST:PORT"), connected("local", "cpu", 1):
        pass
