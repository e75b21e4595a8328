import pandas as pd
import pytest
from PIL import Image

from agent_tools import (
    FAULTS,
    OWN,
    ROOT,
    SMALL,
    TEN_LINES,
    assert_survives_fault,
    outcomes,
)
from offramp import OfframpError, load_scenario
from offramp_agents.checker import check_agent
from offramp_agents.protocol import AgentError
from offramp_agents.specs.registry import AgentSpec
from support import assert_same, offramp

SET_SMALL = ["--set", "vehicles=8", "--set", "slots=12", "--host", "builtin"]


@pytest.mark.parametrize(
    "text",
    [
        f"{OWN}:always_edge",
        "agents_for_tests:always_edge",
        "offramp_agents.rules.tier_rules:TierRule,tier=edge",
    ],
)
def test_files_and_modules_give_agents(text):
    assert_same(outcomes(text), outcomes("edge"))


def test_an_entry_point_gives_an_agent(tmp_path, monkeypatch):
    package = tmp_path / "mine-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[offramp.agents]\nmy-edge = agents_for_tests:always_edge\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert_same(outcomes("my-edge"), outcomes("edge"))
    with pytest.raises(OfframpError, match="did you mean 'my-edge'"):
        AgentSpec("my-edg").make(SMALL)


def test_a_torch_module_is_no_learner_and_may_import_its_neighbours(tmp_path):
    (tmp_path / "neighbour_of_module.py").write_text("TIER = 1")
    (tmp_path / "net.py").write_text(
        "import torch, neighbour_of_module as n\n"
        "class Net(torch.nn.Module):\n"
        "    def act(self, obs, info): return torch.full(obs.shape[:2], n.TIER)\n"
    )
    assert not AgentSpec("net.py:Net", tmp_path).learns
    assert_same(outcomes(f"{tmp_path}/net.py:Net"), outcomes("edge"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("missing.py:Agent", "there is no file"),
        (f"{OWN}", "Name the agent in the file"),
        (f"{OWN}:Bandid", "did you mean 'Bandit'"),
        (f"{OWN}:Tier", "must be a class with `act"),
        (f"{OWN}:Bandit,arms=2", "unexpected keyword argument 'arms'"),
        (f"{OWN}:Faulty", "missing a required argument: 'fault'"),
        (f"{OWN}:Counting,checkpoint=.", "needs a method `load"),
        (f"{OWN}:Bandit,checkpoint=nowhere", "there is no folder"),
        ("no_such_module:Agent", "No module named 'no_such_module'"),
    ],
)
def test_a_wrong_name_is_explained(text, message):
    with pytest.raises(OfframpError, match=message):
        AgentSpec(text).make(SMALL)


@pytest.mark.parametrize(("fault", "message"), FAULTS.items())
def test_a_fault_names_the_agent_and_leaves_the_environment_usable(fault, message):
    assert_survives_fault(f"{OWN}:Faulty,fault={fault}", message)


def test_compare_trains_a_plug_in_whose_checkpoint_loads(tmp_path):
    agents = ["agents_for_tests.py:Bandit", TEN_LINES]
    options = [*SET_SMALL, "--episodes=3", "--jobs=2", f"--out={tmp_path}"]
    done = offramp("compare", "three-tier", *agents, *options, cwd=OWN.parent)
    assert done.returncode == 0, done.stderr
    qoe = pd.read_csv(tmp_path / "summary.csv").set_index("agent").qoe
    [folder] = (tmp_path / "checkpoints").iterdir()
    assert qoe[agents[0]] == pytest.approx(outcomes(f"{OWN}:Bandit,checkpoint={folder}").qoe.mean())
    assert qoe[agents[0]] == pytest.approx(
        max(outcomes(one).qoe.mean() for one in ("cloud", "edge"))
    )


@pytest.mark.parametrize(
    ("text", "checks"), [(TEN_LINES, 4), (f"{OWN}:Bandit", 5), ("mappo,episodes=2,envs=2", 5)]
)
def test_the_checker_passes_sound_agents(text, checks):
    assert len(list(check_agent(text, SMALL))) == checks


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Unseeded", "a second one acts otherwise"),
        ("OwnGenerator", "depend on other episodes"),
        ("Forgetful", "once loaded"),
    ],
)
def test_the_checker_finds_what_cannot_be_repeated(name, message):
    with pytest.raises(AgentError, match=message):
        list(check_agent(f"{OWN}:{name}", SMALL))


def test_the_check_command_fails_in_a_line():
    done = offramp("check", "three-tier", f"{OWN}:Faulty,fault=nan")
    assert (done.returncode, done.stdout) == (1, "ok: it is made\n")
    assert done.stderr.startswith(f"offramp: Agent {OWN}:Faulty,fault=nan: Action nan")


def test_animate_saves_a_frame_for_each_slot_and_overwrites_nothing(tmp_path):
    command = ["animate", "partial", "grid", *SET_SMALL]
    assert offramp(*command, cwd=tmp_path).returncode == 0
    with Image.open(tmp_path / "episode.gif") as animation:
        assert animation.n_frames == 12
    assert "overwrites nothing" in offramp(*command, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    "example",
    [
        "own_agent.py:EdgeUnlessBusy",
        "sb3_ppo.py:Ppo,steps=5000",
        "torchrl_mappo.py:Mappo,episodes=4",
    ],
)
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL")
def test_examples_beat_randomss(example):
    scenario = load_scenario("three-tier")
    ours, random = (
        outcomes(text, scenario, 20).qoe.mean()
        for text in (ROOT / "examples" / example, "randomss")
    )
    assert ours > random + 0.02


@pytest.mark.parametrize("name", ["Typed,tier=1", "typed"])
def test_annotations_may_name_what_only_a_type_checker_imports(name, tmp_path):
    (tmp_path / "typed.py").write_text(
        """
import numpy as np

def typed(obs: NotImported, info: NotImported):
    return np.ones(obs.shape[:2], int)

class Typed:
    def __init__(self, scenario: NotImported, tier: NotImported):
        self.tier = tier

    def act(self, obs, info):
        return self.tier * typed(obs, info)
"""
    )
    assert_same(outcomes(f"{tmp_path}/typed.py:{name}"), outcomes("edge"))
