"""`offramp scenario NAME --check`."""

import re

import pytest

from offramp import Tier, load_scenario
from offramp.scenario.keys import BUNDLED
from offramp_experiments.commands.scenario_check import check_text, implied_by
from support import offramp


def numbers_in(text, row):
    line = re.findall(rf"^  {row} (.*)$", text, re.MULTILINE)[-1]
    return [float(cell.strip("%").replace(",", "")) for cell in line.split()]


def test_highway_offers_what_its_keys_say():
    implied = implied_by(load_scenario("highway"))
    assert implied.tasks_per_s == 40
    assert implied.offered_gips == pytest.approx(40 * 0.6, rel=0.03)
    assert implied.capacity_gips == {Tier.LOCAL: 20, Tier.EDGE: 40}


def test_a_file_with_one_known_task(tmp_path):
    (path := tmp_path / "own.yaml").write_text(
        "extends: highway\nlate: drop\nobjective: {late: 0}\nslots: 4\n"
        "radio: {v2i: {path_loss: null, fading: none, bandwidth_hz: 1e6}, power_w: 1,"
        " noise_w_per_hz: 1e-6}\n"
        "workload: [{time: 1.2, vehicle: 3, input_kb: 25, length_gi: 2, deadline_s: 0.5}]\n"
    )
    done = offramp("scenario", path, "--check")
    assert done.returncode == 0, done.stderr
    # 1 MHz at a signal as strong as the noise is 1 Mbit/s, so the upload takes 0.2 s and 0.2 J.
    assert numbers_in(done.stdout, "to the RSU") == [1, 1, 1, 100]
    assert numbers_in(done.stdout, "edge") == [0.4, 0.2, 8.2, 0.3, 100]
    assert numbers_in(done.stdout, "own vehicle") == [2, 2, 2, 2, 0]
    assert numbers_in(done.stdout, "RSU radios") == [0.025]


@pytest.mark.parametrize("name", sorted(file.stem for file in BUNDLED.glob("*.yaml")))
def test_every_bundled_scenario_has_a_load_and_a_lone_time_at_the_edge(name):
    text = check_text(name)
    assert 0 < numbers_in(text, "all together")[1] < 3
    assert numbers_in(text, "edge")[0] > 0
    assert "nan" not in text
