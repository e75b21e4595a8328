import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = {
    "java_ext": "offramp_java",
    "bridge": "offramp",
    "proto": "offramp_proto",
    "agents": "offramp_agents",
    "experiments": "offramp_experiments",
}


@pytest.mark.parametrize("folder", LAYERS)
def test_imports_run_one_way(folder):
    imported = set()
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    above = list(LAYERS.values())[list(LAYERS).index(folder) + 1 :]
    assert imported
    assert not imported & {*above, *(["torch"] if folder == "bridge" else [])}


def test_the_command_line_starts_without_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "offramp_experiments", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert "numpy" not in imports
