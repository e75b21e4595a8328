"""The generated pages, and the files that name the version."""

import re
import runpy
import tomllib

import pytest
from ruamel.yaml import YAML

import offramp
import offramp_experiments
from agent_tools import ROOT


@pytest.fixture(scope="module")
def pages():
    return runpy.run_path(str(ROOT / "docs/tools/reference.py"))["pages"]()


def test_the_reference_is_current(pages):
    for file, text in pages.items():
        assert file.read_text(encoding="utf-8") == text, "run: make reference"


def test_the_reference_has_every_exported_name_and_its_imports_work(pages):
    imported = {}
    for line in re.findall(r"^`(from .*)`$", pages[ROOT / "docs/python-api.md"], re.MULTILINE):
        exec(line, imported)
    assert {*offramp.__all__, *offramp_experiments.__all__} <= imported.keys()


def test_the_citation_and_the_changelog_have_the_packages_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert YAML(typ="safe").load(ROOT / "CITATION.cff")["version"] == version
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
