"""An empty key inherits, and only a written null removes."""

import pytest

from offramp import SettingError, load_scenario
from offramp.attach import load_application
from offramp.settings import parse_assignments
from offramp_experiments.study.cells import cells_of
from offramp_experiments.study.definition import load_study
from support import DATA


def saved(tmp_path, text):
    path = tmp_path / "own.yaml"
    path.write_text(text)
    return path


@pytest.mark.parametrize("base", ["three-tier", "partial", "combined", "city"])
@pytest.mark.parametrize(
    "text",
    [
        "cloud:\nlocal:\nutility:\ncollaboration:\napplications:\nvehicles:\nslotted:",
        "road:\n  trace:\n  sites:\n  rsus:\n  rsu_radius_m:\n  lanes_y_m:",
        "radio:\n  v2i:\n    path_loss:\n      # reference_m: 1\n    fading:",
        "battery.capacity_j:\nedge: {gips: , cores}",
    ],
)
def test_an_empty_key_inherits(tmp_path, base, text):
    assert load_scenario(saved(tmp_path, f"extends: {base}\n{text}\n")) == load_scenario(base)


@pytest.mark.parametrize(
    "text",
    [
        "applications:\n  infotainment:\n    # deadline_s: 2",
        "applications: {infotainment: , navigation: {deadline_s: }}",
        "applications.infotainment:",
        "road.sites.0:\nroad.sites.5.gips:",
    ],
)
def test_an_empty_application_or_site_stays(tmp_path, text):
    assert load_scenario(saved(tmp_path, f"extends: city\n{text}\n")) == load_scenario("city")


@pytest.mark.parametrize("null", ["null", "~", "Null", "NULL"])
def test_a_written_null_removes(tmp_path, null):
    text = f"extends: three-tier\ncloud: {null}\napplications: {{infotainment: {null}}}"
    scenario = load_scenario(saved(tmp_path, text))
    assert scenario.cloud is None
    assert list(scenario.applications) == ["navigation", "risk_assessment"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("applications.infotainmnet: null", "no application 'infotainmnet'.*mean 'infotainment'"),
        ("applications: {games: null}", "no application 'games'"),
        ("applications.infotainmnet:", "infotainmnet is empty, with nothing to inherit"),
        ("clod: null", "did you mean 'cloud'"),
        ("clod:", "did you mean 'cloud'"),
        ("edge: {gips:5}", "unknown key 'edge.gips:5'"),
    ],
)
def test_a_misspelt_removal_is_refused(tmp_path, text, cause):
    with pytest.raises(SettingError, match=cause):
        load_scenario(saved(tmp_path, f"extends: three-tier\n{text}\n"))


def test_a_change_cannot_remove_what_is_not_there():
    for source in ("partial", load_scenario("partial")):
        with pytest.raises(SettingError, match="no application 'navigation'"):
            load_scenario(source, {"applications.navigation": None})
    with pytest.raises(SettingError, match="KEY=VALUE"):
        parse_assignments(["cloud=# none"])


def test_a_file_that_stands_alone_has_nothing_to_inherit(tmp_path):
    text = (DATA / "format-1/scenarios/three-tier.yaml").read_text()
    with pytest.raises(SettingError, match=r"local is empty.*only a written null"):
        load_scenario(saved(tmp_path, text.replace("local: null", "local:")))
    with pytest.raises(SettingError, match="no application 'infotainmnet'"):
        load_scenario(saved(tmp_path, text + "applications.infotainmnet: null"))


def test_empty_keys_of_a_study_inherit(tmp_path):
    text = """
name:
seeds:
experiments:
  - {scenario: three-tier, agents: [edge], episodes: , sweep: , set: }
  - name: other
    scenario: three-tier
    agents: [edge]
    set:
      cloud:
      applications: {infotainment: }
"""
    study, beside = load_study(str(saved(tmp_path, text)))
    assert (study.name, study.seeds) == ("own", [0])
    assert [cell.problem for cell in cells_of(study, beside)] == [load_scenario("three-tier")] * 2


def test_empty_keys_of_an_application_inherit(tmp_path):
    text = "extends: sample_app5\ntargets:\nlibraries:\nqoe:\nvehicles:\noverrides: {wan_delay: }"
    assert load_application(saved(tmp_path, text)) == load_application("sample_app5")
