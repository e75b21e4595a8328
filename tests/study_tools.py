"""Helpers for tests that stop a study and resume it."""

import json
import shutil
import time
from contextlib import suppress
from io import StringIO
from pathlib import Path

import psutil
from rich.console import Console

from offramp_experiments import compare
from offramp_experiments.analysis.statistics import Comparison
from offramp_experiments.execution.runner import run_study
from offramp_experiments.study.definition import load_study

HERE = Path(__file__).parent
GATED = "gated_agent.py:Gated,episodes=4,envs=1"


def write_study(home, *agents):
    home.mkdir(exist_ok=True)
    shutil.copy(HERE / "gated_agent.py", home)
    experiment = {"scenario": "three-tier", "set": {"vehicles": 2, "slots": 6}}
    experiment["agents"] = list(agents)
    (home / "study.yaml").write_text(f"episodes: 2\nexperiments: [{experiment}]")
    return home / "study.yaml"


def run(file, **options):
    """What it prints."""
    console = Console(file=StringIO(), markup=False, soft_wrap=True)
    run_study(*load_study(str(file)), console, **{"host": "builtin", "keep_tasks": True} | options)
    return console.file.getvalue()


def quick(agents, scenario="three-tier", **arguments):
    """A small `compare` in this process."""
    usual = {"episodes": 2, "host": "builtin", "jobs": 1, "out": "out"}
    arguments["set"] = {"slots": 5} | arguments.get("set", {})
    return compare(scenario, agents, **usual | arguments)


def summarise(episodes):
    return Comparison(episodes).summary()


def paired(episodes):
    return Comparison(episodes).paired()


def cells_in(folder="out"):
    return {one.name for one in Path(folder).glob("cells/*-*") if one.is_dir()}


def contents(folder):
    """Every file and folder in it, hidden ones too."""
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def results_in(folder):
    """Its contents, without what holds a clock's reading or the folder's own place."""
    found = contents(folder)
    found["study.json"] = json.loads(found["study.json"]) | {"beside": None}
    timed = ("timing", "checksums.json", "report.html")
    return {name: one for name, one in found.items() if not any(word in name for word in timed)}


def eventually(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("It never happened.")


def running(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


class Gate:
    """The test's end of `gated_agent.Gated`."""

    def __init__(self, folder):
        self.folder = folder

    def close(self):
        for file in self.folder.iterdir():
            file.unlink()
        (self.folder / "closed").touch()

    def open(self):
        (self.folder / "closed").unlink(missing_ok=True)

    def waiter(self):
        """The next process that waits at it, and the file that its agent came from."""
        [note] = eventually(lambda: [one for one in self.folder.glob("wait*") if one.read_text()])
        source = Path(note.read_text())
        note.unlink()
        return psutil.Process(int(note.name.removeprefix("waiting-"))), source

    def rounds(self):
        return list(map(float, (self.folder / "rounds").read_text().split()))
