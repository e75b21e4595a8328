"""What `make` does on a machine that lacks something."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")

NO_JDK = """
import sys
sys.path.insert(0, "java_ext")
import offramp_java.jdk
offramp_java.jdk._INSTALL_FOLDERS = ()
"""


@pytest.fixture
def make(tmp_path):
    """Runs make in a fresh checkout, with no Java on PATH and a Python that first runs `setup`."""
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name in (".ci", "java_ext"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tools := tmp_path / "tools").mkdir()
    for tool in ("find", "echo"):
        (tools / tool).symlink_to(shutil.which(tool))

    def run(target, setup, **variables):
        (tools / "sitecustomize.py").write_text(setup)
        (tools / "venv.py").write_text("raise SystemExit('began to install')")
        command = [shutil.which("make"), target, f"PYTHON={sys.executable} -B"]
        kept = {key: os.environ[key] for key in ("LD_LIBRARY_PATH",) if key in os.environ}
        variables |= kept | {"PATH": str(tools), "PYTHONPATH": str(tools)}
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("target", ["experiment", "install", "test"])
def test_with_no_jdk_it_names_the_package_and_installs_nothing(make, target):
    said = make(target, NO_JDK)
    assert said.returncode
    assert "needs a JDK of version 17 or newer; found none" in said.stderr
    assert "apt install default-jdk-headless" in said.stderr
    assert "began to install" not in said.stderr
    assert "Traceback" not in said.stderr


@pytest.mark.parametrize(("version", "installs"), [("11.0.2", False), ("17.0.1", True)])
def test_it_installs_only_with_a_jdk_that_is_new_enough(make, tmp_path, version, installs):
    (tmp_path / "jdk/bin").mkdir(parents=True)
    (tmp_path / "jdk/bin/javac").touch()
    (tmp_path / "jdk/release").write_text(f'JAVA_VERSION="{version}"')
    said = make("install", NO_JDK, JAVA_HOME=str(tmp_path / "jdk")).stderr
    assert ("began to install" in said) == installs
    assert (f"found {version}" in said) != installs


@pytest.mark.parametrize("minor", [13, 15])
def test_with_another_python_it_says_how_to_name_the_right_one(make, minor):
    said = make("install", f"import sys; sys.version_info = (3, {minor}, 0)").stderr
    assert "make PYTHON=python3.14" in said
    assert "began to install" not in said
