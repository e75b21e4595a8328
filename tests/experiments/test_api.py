"""Studies from a script."""

import random
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from offramp import SettingError
from offramp_experiments import load_results, run
from own_learners import Saved, trainings
from study_tools import cells_in, quick

pytestmark = pytest.mark.usefixtures("home")
SCRIPT = """
import sys
import torch
from offramp_experiments import compare

print("The script starts.")
WEIGHT = 2

class Mine:
    def __init__(self):
        self.network = torch.nn.Linear(13, 2)

    def act(self, obs, info):
        scores = self.network(torch.from_numpy(obs))
        return torch.distributions.Categorical(logits=scores).sample().numpy()

compare(
    "three-tier", {"Proposed": Mine, "Edge": lambda obs, info: info["active"] * 1}, episodes=2,
    set={"slots": 4}, metrics={"mine": lambda tasks: WEIGHT * tasks.energy_j}, host="builtin",
    seeds=range(int(sys.argv[1])), jobs=int(sys.argv[2]), out=sys.argv[3],
)
"""


def test_a_script_with_no_main_guard_runs_its_own_agents_in_workers_and_grows():
    Path("paper.py").write_text(SCRIPT)
    for arguments in ("1 1 grown", "2 2 grown"):
        command = [sys.executable, "paper.py", *arguments.split()]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout.count("The script starts.") == 1
    assert "Kept: 2 finished cells" in done.stdout
    sys.argv[1:], before = ["2", "1", "whole"], sys.argv[1:]
    try:
        exec(SCRIPT, {"__name__": "__main__"})
    finally:
        sys.argv[1:] = before
    grown, whole = load_results("grown").summary, load_results("whole").summary
    pd.testing.assert_frame_equal(grown, whole)
    assert grown["agent_name"].tolist() == ["__main__:Mine", "__main__:<lambda>"]
    assert grown["mine"].to_numpy() == pytest.approx(2 * grown["energy_j"].to_numpy())


def test_a_class_a_partial_an_object_and_a_name_are_the_same_agent():
    given = Saved(lean=0.1)
    agents = {"a": partial(Saved, lean=0.1), "b": given, "c": "own_learners:Saved,lean=0.1"}
    assert quick(agents, seeds=[0, 1]).summary["utility"].nunique() == 1
    assert (len(trainings()), given.limit) == (6, 0)


def test_the_callers_random_numbers_go_on_undisturbed():
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    quick([Saved])
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002


def test_a_dict_a_file_and_compare_share_their_cells(capsys):
    quick(["edge"], quiet=True)
    assert capsys.readouterr().out == ""
    experiment = {"scenario": "three-tier", "set": {"slots": 5}, "agents": ("edge",)}
    run({"episodes": 2, "experiments": [experiment]}, out=Path("out"), host="builtin")
    Path("own.yaml").write_text(
        "episodes: 2\nexperiments: [{scenario: three-tier, set: {slots: 5}, agents: {E: edge}}]"
    )
    assert run(Path("own.yaml"), out="out", host="builtin").summary["agent"].tolist() == ["E"]
    assert len(cells_in()) == 1


@pytest.mark.parametrize("name", ["edited.py:act", "edited:act"])
def test_an_edited_helper_is_imported_again(name, monkeypatch):
    Path("edited.py").write_text(
        "from tiers import TIER\ndef act(obs, info): return info['active'] * TIER"
    )
    try:
        for tier in (0, 1):
            Path("tiers.py").write_text(f"TIER = {tier}")
            assert quick([name], update=True).summary["share_edge"][0] == tier
    finally:
        for module in ("edited", "tiers"):
            sys.modules.pop(module, None)


def test_a_module_that_a_function_imports_as_it_runs_is_imported_again():
    def act(obs, info):
        import late_tiers

        return info["active"] * late_tiers.TIER

    sys.path.append(str(Path.cwd()))
    try:
        for tier in (0, 1):
            Path("late_tiers.py").write_text(f"TIER = {tier}")
            assert quick([act], update=True).summary["share_edge"][0] == tier
    finally:
        sys.modules.pop("late_tiers", None)


class Counting:
    def __init__(self, seen, lock=None):
        self.tier = len(seen) % 2
        seen.append(1)

    def act(self, obs, info):
        return info["active"] * self.tier


def test_no_cell_sees_what_another_did_to_the_agents_settings():
    assert quick([partial(Counting, seen=[])], seeds=[0, 1, 2]).summary["share_cloud"][0] == 1
    with pytest.raises(SettingError, match=r"changed during the run.*cannot be copied"):
        quick({"A": partial(Counting, seen=[], lock=threading.Lock())}, out="locked")
    assert not cells_in("locked")


def test_earlier_results_never_show_a_later_runs_numbers():
    before, after = quick({"A": "cloud"}), quick({"A": "edge"}, update=True)
    assert (before.summary["share_edge"][0], after.summary["share_edge"][0]) == (0, 1)
    for use in (lambda: before.episodes, lambda: before.figure("qoe")):
        with pytest.raises(SettingError, match="A later run has changed"):
            use()
