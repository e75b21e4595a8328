"""`offramp explain` on result folders."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

from offramp import SettingError
from offramp_experiments import cli, load_results
from offramp_experiments.analysis.results import ResultFolder
from offramp_experiments.explain.stored import explain_stored
from own_learners import Forgetful, Saved, Unsaved, trainings
from study_tools import quick
from support import DATA

pytestmark = pytest.mark.usefixtures("home")
FOLDER = ResultFolder(Path("out"))
FACTS = ["status", "server", "finished_s", "upload_s", "energy_j"]


def test_every_kind_of_agent_gives_the_task_that_the_folder_holds():
    Path("mine.py").write_text(
        "import numpy as np\ndef act(obs, info): return np.random.randint(2, size=obs.shape[:2])"
    )
    agents = {"A": "mappo,episodes=2,envs=1,shared=true", "B": "mine.py:act", "C": Saved}
    sweep = {"vehicles": [2, 20], "edge.gips": [30]}
    options = {"sweep": sweep, "train_at": {"vehicles": 3}, "seeds": [4, 2], "tasks": True}
    tasks = quick(agents, **options).tasks.query("vehicles == 20 and episode == 1 and task == 57")
    assert len(tasks) == 6
    for _, task in tasks.iterrows():
        chosen = {"seed": task["seed"], "setting": "gips=30 vehicles=20"}
        found = explain_stored(FOLDER, task["agent"], 1, 57, **chosen)
        assert found.record[FACTS].tolist() == task[FACTS].tolist()
    assert found.text.startswith("three-tier | vehicles=20 edge.gips=30 | C | seed 2\n")
    assert len(trainings()) == 2
    for agent, chosen, cause in [
        ("a", {}, "No agent 'a' ran there"),
        ("A", {}, "more than one setting.*vehicles=2 edge"),
        ("A", {"setting": "vehicles=200"}, "No setting is 'vehicles=200'"),
        ("A", {"setting": "vehicles=2", "seed": 0}, "No seed is 0.*'4'; '2'"),
    ]:
        with pytest.raises(SettingError, match=cause):
            explain_stored(FOLDER, agent, 0, 0, **chosen)
    Path("mine.py").write_text("def act(obs, info): return info['active'] * 1")
    with pytest.raises(SettingError, match="replay is not the stored episode"):
        explain_stored(FOLDER, "B", 0, 0, setting="vehicles=20")


@pytest.mark.parametrize("learner", [Unsaved, Forgetful])
def test_a_learner_that_cannot_be_loaded_trains_again(learner):
    stored = quick([learner]).episodes.iloc[1]
    assert explain_stored(FOLDER, learner.__name__, 1, 3).totals["qoe"] == stored["qoe"]


@pytest.mark.parametrize("agent", [lambda obs, info: info["active"] * 1, Saved(0.2)])
def test_an_agent_that_is_an_object_is_known_to_its_results_or_handed_over(agent):
    results = quick({"Mine": agent})
    with pytest.raises(SettingError, match="using=MyAgent"):
        load_results("out").explain("Mine", 0, 0)
    for found in (
        results.explain("Mine", 0, 0),
        load_results("out").explain("Mine", 0, 0, using=agent),
    ):
        assert found.totals["qoe"] == results.episodes["qoe"][0]


def test_replaced_results_are_explained_from_the_cells_that_were_kept():
    Path("mine.py").write_text("from own_learners import Saved")
    for episodes in (2, 3):
        quick(["mine.py:Saved"], train_at={"vehicles": 3}, episodes=episodes, update=True)
    kept = load_results(*Path("out/replaced").iterdir())
    assert kept.explain("mine.py:Saved", 1, 0).totals["qoe"] == kept.episodes["qoe"][1]
    assert len(trainings()) == 1


def test_the_command_explains_a_folder_of_the_first_release_with_a_picture(capsys):
    old = shutil.copytree(DATA / "format-1" / "every-learner", Path("old"))
    agent = "mappo,episodes=8,envs=2,hidden=[4],critic_hidden=[4],smoothing=0.7"
    cli.explain(old, agent, 1, 5, setting="vehicles=6")
    [picture] = old.glob("explained/*.png")
    assert Image.open(picture).width > 600
    assert "Where the time went" in capsys.readouterr().out
    for name, cause in ((picture, "overwrites nothing"), (Path("a.doc"), "must end in")):
        with pytest.raises(SettingError, match=cause):
            cli.explain(old, agent, 1, 5, picture=name)
