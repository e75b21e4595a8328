"""What each kind of agent name means, and which files go with it."""

from pathlib import Path

import pytest

from agent_tools import SMALL
from offramp import SettingError
from offramp_agents.specs import kinds, own_code, served
from offramp_agents.specs.files import UserFiles
from offramp_agents.specs.registry import AgentSpec


@pytest.fixture
def folder(tmp_path):
    for name in ("ppo/agent.json", "ppo/weights.safetensors", "ppo/training.csv", "mine.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("text", "on_a_scenario", "on_an_application"),
    [
        ("mappo,envs=2", kinds.Bundled, kinds.Unknown),
        ("ppo", kinds.Checkpoint, kinds.Bundled),
        ("candidate-ppo:pretrained", kinds.Checkpoint, kinds.Checkpoint),
        ("candidate-ppo:pretraind", kinds.Unknown, kinds.Unknown),
        ("stock:NEXT_FIT", kinds.StockOrchestrator, kinds.StockPolicy),
        ("grpc://localhost:1", served.Grpc, served.Grpc),
        ("docker:image:tag", served.Docker, served.Docker),
        ("mine.py:Agent", own_code.PluginFile, own_code.PluginFile),
        ("package.module:Agent", own_code.Plugin, own_code.Plugin),
    ],
)
def test_a_name_has_one_kind_on_each_problem(folder, text, on_a_scenario, on_an_application):
    spec = AgentSpec(text, folder)
    assert type(spec.on("scenario")) is on_a_scenario
    assert type(spec.on("application")) is on_an_application


@pytest.mark.parametrize(
    ("text", "moved", "needed"),
    [
        ("mappo, envs=0x2", "mappo,envs=0x2", []),
        ("ppo", "{}/ppo", ["ppo/agent.json", "ppo/weights.safetensors"]),
        ("mine.py:Agent,rate=1", "{}/mine.py:Agent,rate=1", ["mine.py"]),
        ("docker:image,agent=mine.py:Agent", 'docker:image,agent="{}/mine.py:Agent"', ["mine.py"]),
        ("docker:image,agent=inside:Agent", "docker:image,agent=inside:Agent", []),
        (
            "stock:own.Class,class_path=mine.py",
            'stock:own.Class,class_path=["{}/mine.py"]',
            ["mine.py"],
        ),
    ],
)
def test_a_moved_agent_names_the_copies_of_its_files(folder, text, moved, needed):
    files = UserFiles(Path("/elsewhere"))
    assert AgentSpec(text, folder).moved("scenario", files).text == moved.format(
        files.moved(folder)
    )
    assert files.files == {folder / name for name in needed}


def test_an_agent_for_the_other_kind_of_problem_is_told_from_a_typo():
    with pytest.raises(SettingError, match="link-budget acts on no scenario"):
        AgentSpec("link-budget").make(SMALL)
