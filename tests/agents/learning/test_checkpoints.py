"""A damaged or diverged checkpoint never acts, and neither does a damaged stored cell count."""

import json
import shutil

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file, save_file

from agent_tools import ROOT, SMALL, checkpoint
from offramp import OfframpError, SettingError
from offramp.attach import load_application
from offramp.errors import StorageError
from offramp_agents.learning.checkpoint import (
    BUNDLED,
    DESCRIPTION,
    PRETRAINED,
    WEIGHTS,
    read_checkpoint,
    write_checkpoint,
)
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.protocol import AgentError
from offramp_agents.remote.service import serving
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.folder.store import CHECKPOINT, Record, StoredCell, write_cell
from support import DATA


def change_weights(folder, change):
    weights = {name: one.clone() for name, one in load_file(folder / WEIGHTS).items()}
    for one in weights.values():
        change(one)
    save_file(weights, folder / WEIGHTS)


def change_description(folder, change):
    values = json.loads((folder / DESCRIPTION).read_text())
    change(values)
    (folder / DESCRIPTION).write_text(json.dumps(values))


def zero_half(file):
    content = file.read_bytes()
    file.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[-4] ^= 1
    file.write_bytes(content)


PLAIN_DAMAGE = {
    "nan": lambda folder: change_weights(folder, lambda one: one.fill_(torch.nan)),
    "inf": lambda folder: change_weights(folder, lambda one: one.view(-1)[0].fill_(torch.inf)),
    "huge": lambda folder: change_weights(folder, lambda one: one.mul_(1e20)),
    "zeroed": lambda folder: zero_half(folder / WEIGHTS),
}
DAMAGE = PLAIN_DAMAGE | {
    "bit": lambda folder: flip_a_bit(folder / WEIGHTS),
    "setting": lambda folder: change_description(folder, lambda one: one["config"].popitem()),
    "checksum": lambda folder: change_description(folder, lambda one: one.update(checksum=3)),
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return checkpoint("mappo,episodes=1,envs=1", tmp_path_factory.mktemp("trained"))


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_refused_however_the_checkpoint_is_loaded(trained, tmp_path, damage):
    folder = shutil.copytree(trained, tmp_path / "copy")
    names = str(folder), f"{ROOT}/examples/own_reward.py:ThriftyMappo,checkpoint={folder}"
    for name in names:
        AgentSpec(name).make(SMALL)
    DAMAGE[damage](folder)
    for name in names:
        with pytest.raises(SettingError, match="copy is damaged"):
            AgentSpec(name).make(SMALL)


def test_a_damaged_checkpoint_is_not_served(trained, tmp_path):
    flip_a_bit(shutil.copytree(trained, tmp_path / "copy") / WEIGHTS)
    with (
        serving(AgentSpec(str(tmp_path / "copy"))) as name,
        pytest.raises(OfframpError, match="is damaged"),
    ):
        AgentSpec(name).make(SMALL)


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_pretrained_weights_are_refused(tmp_path, monkeypatch, damage):
    bundled = shutil.copytree(BUNDLED, tmp_path / "bundled")
    monkeypatch.setattr("offramp_agents.specs.kinds.BUNDLED", bundled)
    for folder in bundled.iterdir():
        DAMAGE[damage](folder)
    with pytest.raises(SettingError, match="three-tier is damaged"):
        AgentSpec(PRETRAINED).make(SMALL)
    with pytest.raises(SettingError, match="sample_app5 is damaged"):
        AgentSpec(PRETRAINED).make(load_application("app:sample_app5"))


@pytest.mark.parametrize("folder", sorted(BUNDLED.iterdir()), ids=lambda folder: folder.name)
def test_bundled_weights_have_checksums_and_would_open_without(folder, tmp_path):
    kind = "application" if "app" in folder.name else "scenario"
    copy = shutil.copytree(folder, tmp_path / "copy")
    change_description(copy, lambda values: values.pop("checksum"))
    assert read_checkpoint(copy, kind)[0] == read_checkpoint(folder, kind)[0]


@pytest.mark.parametrize("kind", ["scenario", "application"])
def test_a_checkpoint_is_written_with_the_keys_and_checksums_that_it_had(tmp_path, kind):
    folder = BUNDLED / ("three-tier" if kind == "scenario" else "sample_app5")
    write_checkpoint(tmp_path, *read_checkpoint(folder, kind))
    old, new = (json.loads((one / DESCRIPTION).read_text()) for one in (folder, tmp_path))
    assert list(new) == list(old)
    assert new["checksum"] == old["checksum"]


@pytest.mark.parametrize("key", ["scenario", "widths"])
def test_a_description_must_say_what_it_was_trained_on(tmp_path, key):
    folder = shutil.copytree(DATA / "format-1" / "mappo", tmp_path / "copy")
    change_description(folder, lambda values: values.pop(key))
    with pytest.raises(SettingError, match="needs `scenario` and `widths`"):
        read_checkpoint(folder, "scenario")


@pytest.mark.parametrize("damage", PLAIN_DAMAGE)
@pytest.mark.parametrize("name", ["mappo", "mad3qnss"])
def test_plain_damage_shows_without_a_checksum(tmp_path, name, damage):
    folder = shutil.copytree(DATA / "format-1" / name, tmp_path / name)
    PLAIN_DAMAGE[damage](folder)
    with pytest.raises(SettingError, match="is damaged"):
        read_checkpoint(folder, "scenario")


def test_biases_that_never_left_zero_are_no_damage(trained, tmp_path):
    description = read_checkpoint(trained, "scenario")[0]
    untrained = Stack(description.copies, description.widths, 0.01, torch.Generator())
    write_checkpoint(tmp_path, description, untrained.state_dict())
    change_description(tmp_path, lambda values: values.pop("checksum"))
    assert not read_checkpoint(tmp_path, "scenario")[1]["bias0"].any()


def test_the_checksum_survives_new_line_ends_and_a_clusters_paths(trained, tmp_path):
    description, weights = read_checkpoint(trained, "scenario")
    moved = description.model_copy(update={"config": {"table": "/worker/files/home/rates.csv"}})
    write_checkpoint(tmp_path, moved, weights)
    text = (tmp_path / DESCRIPTION).read_bytes()
    (tmp_path / DESCRIPTION).write_bytes(
        text.replace(b"/worker/files", b"").replace(b"\n", b"\r\n")
    )
    assert read_checkpoint(tmp_path, "scenario")[0].config == {"table": "/home/rates.csv"}


@pytest.mark.parametrize(
    "text",
    [
        "mappo,episodes=4,envs=1",
        "mad3qnss,episodes=3,envs=1,batch=8",
        "candidate-ppo,rounds=3,imitation=1,tasks=100",
    ],
)
def test_a_diverged_training_is_an_error(text):
    agent = AgentSpec(f"{text},learning_rate=1e30").make(SMALL)
    with pytest.raises(AgentError, match="The training diverged"):
        agent.train(Training(SMALL))


def test_diverged_weights_are_never_written(trained, tmp_path):
    description, weights = read_checkpoint(trained, "scenario")
    with pytest.raises(AgentError, match="not all finite"):
        write_checkpoint(tmp_path, description, weights | {"bias0": weights["bias0"] / 0})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("damage", [flip_a_bit, zero_half, lambda file: file.unlink()])
@pytest.mark.parametrize("name", ["training.arrow", f"{CHECKPOINT}/{WEIGHTS}", "checksums.json"])
def test_a_damaged_stored_cell_is_named_and_not_used(trained, tmp_path, name, damage):
    cell, out = tmp_path / "cell", tmp_path / "out"
    shutil.copytree(trained, cell / CHECKPOINT)
    write_cell(cell, {"training": pd.DataFrame({"reward": [0.5, 0.7]})}, Record("key"), {})
    damage(cell / name)
    with pytest.raises(StorageError, match="cell is damaged; delete it"):
        StoredCell.at(cell).copy_checkpoint(out)
    assert not out.exists()
