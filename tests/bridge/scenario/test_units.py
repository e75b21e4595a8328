"""Quantities with units, and keys that replace each other."""

from pathlib import Path

import pytest

from offramp import SettingError, load_scenario
from offramp.scenario.needless_keys import values_of

TASK = "applications.navigation"


def value_after(key, written):
    scenario = load_scenario("three-tier", {key: written})
    return next(one.value for one in values_of(scenario) if one.key == key)


@pytest.mark.parametrize(
    ("key", "written", "expected"),
    [
        ("radio.power_w", "30 dBm", (1, 1)),
        ("radio.power_w", ["500mW", "3 dBW"], (0.5, 1.995262314969)),
        ("radio.noise_w", "\N{MINUS SIGN}100\N{NO-BREAK SPACE}dBm", 1e-13),
        ("radio.noise_w_per_hz", "-170 dBm/Hz", 1e-20),
        ("radio.noise_w_per_hz", "-110 dBm / MHz", 1e-20),
        ("radio.v2i.bandwidth_hz", "10 MHz", 1e7),
        ("radio.v2i.shadowing_db", "8 dB", 8),
        ("radio.v2v_range_m", "0.3 km", 300),
        (f"{TASK}.input_kb", ["0.2 Mbit", "1 Mb"], (25, 125)),
        (f"{TASK}.input_kb", ["500 KB", "1 MiB"], (500, 1048.576)),
        (f"{TASK}.deadline_s", "300 ms", (0.3, 0.3)),
        (f"{TASK}.length_gi", ["500 Mcycles", "3000 MI"], (0.5, 3)),
        (f"{TASK}.length_gi", "1e9 cycles", (1, 1)),
        (f"{TASK}.cycles_per_bit", "800 cycles/byte", (100, 100)),
        (f"{TASK}.vm_share_pct.edge", "5%", 5),
        ("edge.gips", ["2 GHz", "4000 MIPS"], (2, 4)),
        ("edge.gips", "3e9 cycles/s", (3, 3)),
        ("wan.rate_bps", "1 Gbps", 1e9),
        ("wan.rate_bps", "5 MB/s", 4e7),
        ("road.segment_speeds_kmh", ["20 m/s", 50, "60 km/h"], (72, 50, 60)),
        ("battery.capacity_j", "2 Wh", 7200),
        ("slot_s", "1 min", 60),
    ],
)
def test_a_quantity_becomes_a_number_in_the_unit_of_its_key(key, written, expected):
    assert value_after(key, written) == expected


@pytest.mark.parametrize(
    ("key", "written"),
    [
        ("radio.power_w", "23 dB"),
        ("radio.power_w", "23 dbm"),
        ("radio.power_w", "9999 dBm"),
        ("radio.noise_w", "-174 dBm/Hz"),
        ("radio.noise_w_per_hz", "-100 dBm"),
        ("radio.v2i.bandwidth_hz", "10 Mbit/s"),
        ("radio.v2i.bandwidth_hz", "10 mHz"),
        ("radio.v2i.bandwidth_hz", "1,5 MHz"),
        ("radio.v2i.bandwidth_hz", "10.000 kHz"),
        ("radio.v2i.shadowing_db", "8 dBm"),
        ("radio.v2i.shadowing_db", "eight"),
        ("radio.v2i.path_loss", "tr36885"),
        ("wan.rate_bps", "50 MHz"),
        ("wan.rate_bps", "50 mbps"),
        (f"{TASK}.input_kb", "5 %"),
        (f"{TASK}.deadline_s", "3 m"),
        (f"{TASK}.deadline_s", "3 s/dBm"),
        (f"{TASK}.deadline_s", "9**9**9 s"),
        ("vehicles", "5 s"),
    ],
)
def test_a_wrong_unit_is_refused_by_its_key(key, written):
    with pytest.raises(SettingError, match=key) as refusal:
        load_scenario("three-tier", {key: written})
    assert len(str(refusal.value)) < 350


@pytest.mark.parametrize(
    ("base", "key", "value", "cleared"),
    [
        ("three-tier", f"{TASK}.cycles_per_bit", 500, f"{TASK}.length_gi"),
        ("highway", "applications.task.length_gi", 1, "applications.task.cycles_per_bit"),
        ("three-tier", "radio.noise_w_per_hz", 1e-12, "radio.noise_w"),
        ("highway", "radio.noise_w", 1e-13, "radio.noise_w_per_hz"),
        ("highway", "edge.kappa", 1e-28, "edge.power_w"),
        ("highway", "local.power_w", 2, "local.kappa"),
    ],
)
def test_a_key_clears_the_inherited_one_that_says_the_same(base, key, value, cleared):
    values = {one.key: one.value for one in values_of(load_scenario(base, {key: value}))}
    assert values[key] in (value, (value, value))
    assert not values[cleared]
    with pytest.raises(SettingError, match="only one of them"):
        load_scenario(base, {key: value, cleared: 1e-20})


def test_a_named_law_brings_its_shadowing_unless_told_otherwise():
    def deviation_db(changes):
        return load_scenario("highway", {"radio.v2i": changes}).radio.v2i.deviation_db

    numbers = {"at_reference_db": 128.1, "per_decade_db": 37.6, "reference_m": 1000}
    assert deviation_db({"path_loss": "tr37885-nlos"}) == 4
    assert deviation_db({"shadowing_db": 5}) == 5
    for changes in ({"shadowing_db": 0}, {"shadowing_db": None}, {"path_loss": numbers}):
        assert deviation_db(changes) == 0
    with pytest.raises(SettingError, match=r"needs radio\.carrier_hz"):
        load_scenario("three-tier", {"radio.v2i.path_loss": "tr37885-urban"})


def test_the_typical_setting_in_the_docs_is_highway(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "resources.md").read_text()
    (tmp_path / "own.yaml").write_text(page.split("```yaml")[1].split("```")[0])
    assert load_scenario(tmp_path / "own.yaml") == load_scenario("highway")
