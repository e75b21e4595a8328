import pytest

from offramp.scenario.keys import BUNDLED
from offramp.scenario.sources import source_of, sources
from offramp.settings import flattened, read_yaml


@pytest.mark.parametrize("file", sorted(BUNDLED.glob("*.yaml")), ids=lambda file: file.stem)
def test_every_bundled_value_has_a_source_and_every_source_a_value(file):
    values = flattened(read_yaml(file))
    base = values.pop("extends", "")
    known = sources(file.stem)
    assert [key for key in values if not source_of(key, known, unknown="")] == []
    for key in known.keys() - sources(base).keys():
        assert any(f"{name}.".startswith(f"{key}.") for name in values), key


def test_a_scenario_inherits_the_sources_of_what_it_leaves_unchanged():
    known = sources("city")
    keys = ["slot_s", "vehicles", "radio.v2i.bandwidth_hz", "radio.v2i.fading", "timing"]
    assert [source_of(key, known) for key in keys] == ["paper", "ours", "fitted", "ours", "default"]
    assert sources("own.yaml") == {}
