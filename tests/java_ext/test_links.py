"""The distance behind a rate, and links that are too slow for any task."""

import numpy as np
import pytest

from offramp import SettingError, load_scenario
from offramp.scenario.link_rates import solo_rate_bps
from support import exactly, java_channel, states_of

LAW = {"at_reference_db": 128.1, "per_decade_db": 37.6, "reference_m": 1000}
IN_METRES = LAW | {"reference_m": 1}


def distances(scenario):
    return scenario.radio.v2i.path_loss.distance, scenario.radio.v2v.path_loss.distance


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vehicles: 3", "mean"),
        (f"radio.v2i.path_loss: {LAW}", "decision"),
        ("radio: {v2i: {path_loss: {per_decade_db: 30}}}", "decision"),
        ("radio.v2i.path_loss: {per_decade_db: 30, distance: mean}", "mean"),
        ("radio.v2i.path_loss: {per_decade_db: }", "mean"),
    ],
)
def test_a_file_with_its_own_law_does_not_inherit_the_mean(tmp_path, text, expected):
    path = tmp_path / "own.yaml"
    path.write_text(f"extends: partial\n{text}")
    assert distances(load_scenario(path)) == (expected, "mean")


def test_changes_keep_the_mean_unless_they_give_a_whole_law():
    changes = {"radio.v2i.path_loss": LAW, "radio.v2v.path_loss.per_decade_db": 20}
    assert distances(load_scenario("partial", changes)) == ("decision", "mean")


@pytest.mark.parametrize("deadline_s", [0.3, 10])
def test_the_rate_is_that_of_the_distance_at_the_decision(deadline_s):
    laws = {"radio.v2i.path_loss": LAW, "radio.v2v.path_loss": LAW, "collaboration.threshold": 0}
    scenario = load_scenario("partial", laws | {"applications.task.deadline_s": deadline_s})
    state = next(states_of(scenario, 8, pace="slot", actions="tier"))
    for rate_bps, distance_m, bandwidth_hz, there in (
        (state.v2i_rate_bps, state.edge_distance_m[..., 0], 15e6, state.active),
        (state.helper_rate_bps, state.helper_distance_m, 10e6, state.helper_server >= 0),
    ):
        loss_db = 128.1 + 37.6 * np.log10(np.maximum(1, distance_m[there], dtype=float) / 1000)
        expected = bandwidth_hz * np.log2(1 + 0.2 * 10 ** (-loss_db / 10) / 1e-13)
        assert there.any()
        np.testing.assert_allclose(rate_bps[there], expected, rtol=1e-6)


@pytest.mark.parametrize("distance_m", [0.0, 1.0, 25.0, 4000.0])
@pytest.mark.parametrize("name", ["three-tier", "partial"])
def test_python_and_java_give_the_same_rate(model, name, distance_m):
    radio = load_scenario(name).radio
    for channel in (radio.v2i, radio.v2v):
        law = channel.path_loss
        law = law and model.radio.Channel.PathLoss(
            *law.model_dump(exclude={"distance"}).values(), False
        )
        java = java_channel(model, channel.bandwidth_hz, channel.shared, radio.noise_w, law)
        ours = solo_rate_bps(radio, channel, 0.7, distance_m)
        assert ours == exactly(java.soloRateBps(0.7, distance_m))


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("partial", {"radio.v2i.path_loss": IN_METRES}, "radio.v2i.* at 25 m is 37.2 bit/s"),
        ("partial", {"radio.v2v.path_loss": IN_METRES}, "radio.v2v.* at 3.75 m"),
        ("partial", {"radio.noise_w": 1e-3}, "radio.v2i"),
        ("partial", {"radio.v2v.bandwidth_hz": 10}, "radio.v2v"),
        ("three-tier", {"radio.v2i.path_loss": LAW}, "radio.v2i"),
        ("three-tier", {"radio.noise_w": 100}, "radio.v2i"),
        ("three-tier", {"radio.v2i.bandwidth_hz": 20}, "radio.v2i.* is 219 bit/s"),
        ("three-tier", {"radio.power_w": 0}, "radio.v2i.* is 0 bit/s"),
        ("three-tier", {"wan.rate_bps": 50}, "wan.* is 50 bit/s"),
        ("city", {"man.rate_bps": 1000}, r"man.* is 1e\+03 bit/s"),
    ],
)
def test_a_hopeless_link_is_refused_with_its_rate(name, changes, cause):
    with pytest.raises(SettingError, match=f"no upload over {cause}"):
        load_scenario(name, changes)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("partial", "applications.task.deadline_s", 1e-4),
        ("partial", "applications.task.input_kb", 50_000),
        ("partial", "radio.v2i.path_loss.reference_m", 1),
        ("partial", "road.length_m", 100_000),
        ("three-tier", "radio.power_w", [0, 0.002]),
        ("three-tier", "radio.v2i.bandwidth_hz", 1e6),
        ("three-tier", "wan.rate_bps", 1e5),
        ("three-tier", "applications.navigation.input_kb", 1e6),
        (
            "three-tier",
            "applications",
            {name: {"deadline_s": 0.01} for name in load_scenario("three-tier").applications},
        ),
    ],
)
def test_a_hard_scenario_loads(name, key, value):
    assert load_scenario(name, {key: value}) != load_scenario(name)
