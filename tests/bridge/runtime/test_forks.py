"""A forked child, however it ends, leaves its parent's run as it was."""

import os
import subprocess
import sys

import pandas as pd
import pytest

from support import offramp

ENDINGS = {"sys.exit(3)": 3, "sys.exit('why')": 1, "pass": 0, "raise ValueError('why')": 1}
FORKING = """
import os, sys, tempfile

def act(obs, info):
    with tempfile.TemporaryFile():
        pass
    if info["state"].slot[0] == 1:
        for ending in (sys.exit, lambda: 1 / 0, None):
            if not os.fork():
                if ending:
                    ending()
                break
            os.wait()
    return info["active"].astype(int)
"""


def python(script, folder):
    variables = os.environ | {"TMPDIR": str(folder)}
    command = [sys.executable, "-W", "ignore", "-c", script]
    return subprocess.run(command, capture_output=True, text=True, cwd=folder, env=variables)


@pytest.mark.parametrize(("ending", "status"), ENDINGS.items())
def test_a_child_ends_with_the_block_as_python_would_end_it(ending, status, tmp_path):
    script = f"""
import os, sys
from offramp.runtime.forks import ending_forks
try:
    with ending_forks():
        if not os.fork():
            print("child")
            {ending}
finally:
    print("parent", os.waitstatus_to_exitcode(os.wait()[1]))
"""
    ended = python(script, tmp_path)
    assert ended.stdout == f"child\nparent {status}\n"
    assert ended.stderr.endswith("why\n") == ("why" in ending)


@pytest.mark.parametrize("ending", ["sys.exit()", "pass", "raise ValueError"])
def test_a_child_leaves_the_scratch_folder_and_the_jvm(ending, tmp_path):
    script = f"""
import os, sys, offramp
from offramp_java.owned import TemporaryFolder
kept = TemporaryFolder()
with TemporaryFolder() as scratch, offramp.vector_env() as env:
    if not os.fork():
        {ending}
    else:
        os.wait()
        print(scratch.is_dir(), kept.path.is_dir(), env.reset(seed=0)[0].shape)
"""
    assert python(script, tmp_path).stdout == "True True (1, 20, 13)\n"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ending", ["sys.exit()", "pass"])
def test_a_child_leaves_the_workspace_locked_and_a_half_written_file_alone(ending, tmp_path):
    script = f"""
import os, sys
from pathlib import Path
from rich.console import Console
from offramp.errors import StorageError
from offramp.runtime.storage import replacing
from offramp_experiments.folder.workspace import claimed, is_unfinished
run = Path("out"), "name", {{}}, Console()
with claimed(*run):
    if not os.fork():
        {ending}
    else:
        os.wait()
        with replacing(Path("out/file")) as partial:
            partial.write_text("whole")
            if not os.fork():
                {ending}
            else:
                os.wait()
                print(is_unfinished(run[0]), partial.exists(), flush=True)
        try:
            claimed(*run).__enter__()
        except StorageError as error:
            print(str(error)[:22])
"""
    assert python(script, tmp_path).stdout == "True True\nAnother run is writing\n"
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["whole"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_study_goes_on_when_an_agents_children_end(jobs, tmp_path):
    (tmp_path / "forking.py").write_text(FORKING)
    small = "--set=slots=3", "--episodes=2", "--host=builtin", f"--jobs={jobs}", "--out=out"
    ended = offramp("compare", "three-tier", "forking.py:act", "edge", *small, cwd=tmp_path)
    assert ended.returncode == 0, ended.stderr
    assert "Stopped" not in ended.stdout
    assert ended.stdout.count("Report:") == 1
    summary = pd.read_csv(tmp_path / "out" / "summary.csv")
    assert summary.qoe.notna().tolist() == [True, True]


LEARNER = """
import os, sys

def fork():
    for ending, status in ((lambda: sys.exit(3), 3), (lambda: 1 / 0, 1), (lambda: None, 0)):
        if not (child := os.fork()):
            return ending()
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == status

class Agent:
    def __init__(self):
        fork()

    def train(self, training):
        fork()

    def save(self, folder):
        fork()

    def act(self, obs, info):
        return info["active"].astype(int)
"""


def test_a_learners_children_end_with_their_own_status_in_any_method(tmp_path):
    (tmp_path / "forking.py").write_text(LEARNER)
    small = "--set=slots=3", "--episodes=2", "--host=builtin", "--jobs=1"
    ended = offramp("compare", "three-tier", "forking.py:Agent", *small, cwd=tmp_path)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count("Report:") == 1
