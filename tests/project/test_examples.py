"""Runs every code block of the README and the tutorial, as the Markdown has it.

- `sh` holds commands. They run in order, in one folder.
- `python` and `yaml` are saved if their first line names a file. Other Python is run.
- `text` is output. The commands before it run at their full budget, and must print each line.

All other studies get a small budget.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import docker
import pytest
from docker.errors import DockerException
from markdown_it import MarkdownIt

from agent_tools import ROOT
from offramp.attach import load_application
from offramp_agents.specs.recipes import AGENTS
from offramp_experiments import api, load_results
from offramp_experiments.cli import app
from offramp_experiments.execution import runner

README, TUTORIAL = ROOT / "README.md", ROOT / "docs/tutorial.md"
BUILD = "~/EdgeCloudSim"


class Block(NamedTuple):
    language: str
    text: str

    @property
    def file(self):
        named = re.match(r"# (\w+\.(?:py|yaml))\n", self.text)
        return named and named[1]

    @property
    def commands(self):
        lines = self.text.replace("\\\n", " ").splitlines() if self.language == "sh" else []
        return [shlex.split(line, comments=True) for line in lines]


def blocks_of(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [Block(one.info, one.content) for one in tokens if one.type in ("fence", "code_block")]


def small_agent(agent):
    learns = (
        isinstance(agent, str) and (recipe := AGENTS.get(agent.split(",")[0])) and recipe.learns
    )
    return f"{agent},episodes=2,envs=2" if learns else agent


def small(study):
    def shrunk(one):
        length = {"minutes": 3.2} if one.scenario_name.startswith("app:") else {"slots": 3}
        agents = [{label: small_agent(agent)} for label, agent in one.entrants]
        return one.model_copy(update={"agents": agents, "set": one.set | length, "episodes": 1})

    experiments = list(map(shrunk, study.experiments))
    return study.model_copy(update={"experiments": experiments, "seeds": study.seeds[:2]})


class Reader:
    """Follows a page in this process, which saves starting Python and Java for each command."""

    def __init__(self, capsys):
        self.capsys, self.shrinks, self.build = capsys, True, None

    def follow(self, blocks):
        """Gives all that was printed."""
        printed = [""]
        for block, following in zip(blocks, [*blocks[1:], Block("", "")], strict=True):
            self.shrinks = following.language != "text"
            if block.language == "text":
                for line in block.text.splitlines():
                    assert " ".join(line.split()) in printed[-1]
            elif block.file:
                Path(block.file).write_text(block.text)
            elif block.language == "python":
                Path("example.py").write_text(block.text)
                self.python("example.py")
            else:
                assert block.language == "sh", f"No test runs this block:\n{block.text}"
                for program, *arguments in block.commands:
                    getattr(self, program)(*arguments)
            printed.append(" ".join(self.capsys.readouterr().out.split()))
        return " ".join(printed)

    def offramp(self, *arguments):
        arguments = [str(self.build) if one == BUILD else one for one in arguments]
        assert not app(arguments, standalone_mode=False)

    def python(self, file):
        sys.path.insert(0, os.getcwd())
        runpy.run_path(file, run_name="__main__")

    def make(self, target):
        """Takes its recipe from the Makefile. test_make.py covers the installation."""
        if not shutil.which("make"):
            pytest.skip("make is not installed")
        ask = ["make", "-s", "--dry-run", "--assume-old=.venv/installed", "BIN=.venv/bin", target]
        recipe = subprocess.check_output(ask, cwd=ROOT, text=True)
        for program, *arguments in map(shlex.split, recipe.splitlines()):
            if program == ".venv/bin/offramp":
                self.offramp(*arguments)
            elif program.startswith(".venv/bin/"):  # CI runs the tests and builds the site itself.
                assert Path(sys.executable).with_name(Path(program).name).exists()

    def source(self, file):
        assert file == ".venv/bin/activate"

    def docker(self, *arguments):
        """It has a test of its own."""

    mkdir, cd = staticmethod(os.mkdir), staticmethod(os.chdir)


@pytest.fixture
def reader(tmp_path, monkeypatch, capsys, unlinked):
    reader, modules = Reader(capsys), set(sys.modules)

    def run_study(study, *arguments, **options):
        study = small(study) if reader.shrinks else study
        with monkeypatch.context() as patch:
            if options["out"] is None and study.name != "demo":  # No page opens these reports.
                patch.setattr(runner, "write_report", lambda folder: None)
            return runner.run_study(study, *arguments, **options | {"jobs": 1})

    monkeypatch.setattr(api, "run_study", run_study)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    yield reader
    for name in {file.stem for file in tmp_path.rglob("*.py")} - modules:
        sys.modules.pop(name, None)


def without_a_build(page):
    return [block for block in blocks_of(page) if BUILD not in block.text]


def test_the_readme(reader, tmp_path):
    reader.follow(without_a_build(README))
    [report] = tmp_path.glob("results/demo-*/report.html")
    assert {"madrlss", "ddqn"} <= set(load_results(report.parent).training["agent"])
    assert (tmp_path / "qoe.pdf").read_bytes().startswith(b"%PDF")


def test_the_tutorial(reader, tmp_path):
    printed = reader.follow(without_a_build(TUTORIAL))
    assert "builtin: ok" in printed
    assert (tmp_path / "tutorial/first/report.html").is_file()
    assert r"\begin{tabular}" in printed
    assert (tmp_path / "tutorial/qoe.pdf").read_bytes().startswith(b"%PDF")
    assert set(load_results(tmp_path / "tutorial/study").training["agent"]) == {"My learner"}


@pytest.mark.parametrize("page", [README, TUTORIAL], ids=lambda page: page.stem)
def test_the_commands_that_need_edgecloudsim(edgecloudsim, reader, page):
    reader.build = edgecloudsim.build.home
    load_application("sample_app1", {"build": str(reader.build)}).linked()  # Or the test skips.
    printed = reader.follow([one for one in blocks_of(page) if one.file or BUILD in one.text])
    assert "stock:NEXT_FIT edgecloudsim" in printed
    assert "not run" not in printed


def test_the_command_that_needs_docker(tmp_path):
    try:
        docker.from_env().images.get("offramp")
    except DockerException as error:
        pytest.skip(f"no Docker engine with the image offramp: {error}")
    commands = (
        one for page in (README, TUTORIAL) for block in blocks_of(page) for one in block.commands
    )
    [command] = [one for one in commands if one[0] == "docker"]
    (results := tmp_path / "results").mkdir()
    (budget := tmp_path / "small.yaml").write_text(f"""
services:
  experiment:
    pull_policy: never
    command: [compare, three-tier, greedy, --episodes=1, --set=slots=3]
    volumes: ["{results}:/work/results"]
""")
    variables = os.environ | {
        "COMPOSE_FILE": f"compose.yaml{os.pathsep}{budget}",
        "COMPOSE_PROJECT_NAME": f"offramp-test-{os.getpid()}",
    }
    try:
        subprocess.run(command, cwd=ROOT, env=variables, check=True)
    finally:
        subprocess.run(["docker", "compose", "down"], cwd=ROOT, env=variables)
    assert len(list(results.glob("*/report.html"))) == 1
