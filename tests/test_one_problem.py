"""Code asks a problem what it needs to know, and never which kind it is."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCES = ("java_ext", "bridge", "agents", "experiments")
OF_ONE_KIND = {"Scenario", "VectorEnv", "State", "Outcomes"}
OF_ONE_KIND |= {"Application", "AppEnv", "AppState", "AppOutcomes"}


def kind_tests(source):
    """The lines that test for a class of one kind, with `isinstance`, `issubclass` or `case`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(ast.Name("isinstance" | "issubclass"), [_, classes]) | ast.MatchClass(
                classes
            ):
                names = (getattr(one, "id", getattr(one, "attr", "")) for one in ast.walk(classes))
                if OF_ONE_KIND.intersection(names):
                    yield node.lineno


def test_no_source_file_picks_between_a_scenario_and_an_application():
    files = [file for folder in SOURCES for file in (ROOT / folder).rglob("*.py")]
    found = [f"{file}:{line}" for file in files for line in kind_tests(file.read_bytes())]
    assert files
    assert found == []


def test_such_a_pick_is_found_however_it_is_written():
    source = """isinstance(one, Scenario | Application)
isinstance(one, (str, attach.Application))
isinstance(one, Problem)
match one:
    case Scenario(): pass
"""
    assert sorted(kind_tests(source)) == [1, 2, 5]
