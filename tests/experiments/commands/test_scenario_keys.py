"""The generated key table, schema and starting files."""

import json
from pathlib import Path

import pytest

from offramp import load_scenario
from offramp.scenario.keys import BUNDLED
from offramp.settings import flattened
from offramp_experiments.commands.scenario_keys import json_schema, key_table, root_key
from offramp_experiments.commands.scenario_template import template
from support import offramp

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize(
    ("file", "make", "option"),
    [("scenario-keys.md", key_table, "--keys"), ("scenario.schema.json", json_schema, "--schema")],
)
def test_the_generated_docs_are_current(file, make, option):
    stored = (DOCS / file).read_text(encoding="utf-8")
    assert stored == make(), f"run: offramp scenario {option} > docs/{file}"


def test_every_key_has_a_meaning_a_default_and_a_source():
    keys = {key.name: key for key in root_key().below() if not any(key.children())}
    assert all(key.meaning and key.default and key.source for key in keys.values())
    used = flattened(load_scenario("three-tier").model_dump())
    named = {name.replace("navigation", "NAME") for name, value in used.items() if value}
    assert {
        name for name in named - keys.keys() if "risk" not in name and "info" not in name
    } == set()
    rate = json.loads(json_schema())["properties"]["wan"]["properties"]["rate_bps"]
    assert (rate["x-unit"], rate["x-source"]) == ("bit/s", "`5e7` in three-tier: sample_app5")


@pytest.mark.parametrize("name", sorted(file.stem for file in BUNDLED.glob("*.yaml")))
def test_a_printed_scenario_loads_as_itself(tmp_path, name):
    path = tmp_path / "own.yaml"
    path.write_text(template(name), encoding="utf-8")
    printed, original = load_scenario(path), load_scenario(name)
    unused = {"road": set(original.road.unused_keys)}
    assert printed.model_dump(exclude=unused) == original.model_dump(exclude=unused)


def test_a_printed_scenario_leaves_out_inherited_values_that_it_could_not_set(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: three-tier\nwan.power_w: 3\nman.power_w: 4")
    (tmp_path / "own.yaml").write_text("extends: base.yaml\ncloud: null")
    (tmp_path / "printed.yaml").write_text(template(str(tmp_path / "own.yaml")), "utf-8")
    printed = load_scenario(tmp_path / "printed.yaml")
    assert (printed.wan.power_w, printed.man.power_w) == (0, 4)


def test_the_command_prints_utf_8_in_any_locale(tmp_path):
    path = tmp_path / "own.yaml"
    kind = "'Café: 1': {input_kb: 0.1234567891, length_gi: 1, deadline_s: 1}"
    path.write_text(f"extends: partial\napplications:\n  {kind}\n", "utf-8")
    original = load_scenario(path)
    path.write_text(offramp("scenario", path, PYTHONIOENCODING="cp1252").stdout, "utf-8")
    assert load_scenario(path) == original
