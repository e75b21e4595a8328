"""Labels, sweeps over agents' settings and over keys that move together, and `train_at`."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from offramp import SettingError, load_scenario
from offramp_experiments import run
from offramp_experiments.study.cells import cells_of
from offramp_experiments.study.definition import load_study
from own_learners import Forgetful, Saved, Unsaved, trainings
from study_tools import cells_in, quick

pytestmark = pytest.mark.usefixtures("home")


def cells(text):
    Path("study.yaml").write_text(text)
    return cells_of(*load_study("study.yaml"))


def test_a_file_labels_its_agents_values_and_axes():
    found = cells("""
        labels: {radio.v2i.sharing: Radio, "vehicles,road.rsus": Size}
        experiments:
          - scenario: highway
            sweep:
              radio.v2i.sharing: {Shared: live, Split: channels}
              vehicles, road.rsus: [[4, 2], [8, 4]]
            agents:
              - edge
              - Plain: myopic,controls=[]
    """)
    assert [(cell.label, cell.agent.text) for cell in found[:2]] == [
        ("edge", "edge"),
        ("Plain", "myopic,controls=[]"),
    ]
    seen = [
        (one.problem.radio.v2i.sharing, one.problem.vehicles, one.problem.road.rsus)
        for one in found
    ]
    assert seen[::2] == [("live", 4, 2), ("live", 8, 4), ("channels", 4, 2), ("channels", 8, 4)]


def test_every_table_has_a_column_for_each_swept_key():
    sweep = {
        "radio.v2i.bandwidth_hz": ["500 kHz", np.float64(2e6)],
        "radio.v2i.sharing": {"007": "live"},
        ("vehicles", "road.rsus"): np.array([[2, 2], [3, 4]]),
    }
    results = quick(["edge", "local"], "highway", sweep=sweep, tasks=True)
    keys = ["radio.v2i.bandwidth_hz", "radio.v2i.sharing", "vehicles", "road.rsus"]
    expected = [[hz, "007", *size] for hz in (5e5, 2e6) for size in ([2, 2], [3, 4])]
    for table in (results.summary, results.episodes, results.paired, results.tasks):
        assert table[keys].drop_duplicates().to_numpy().tolist() == expected


@pytest.mark.parametrize("label", ["=1+1", "'x", "NA", "1.10", "-", 'a,b\r\n"c"', " 车 ", "<b>$_"])
def test_a_label_stays_text(label):
    results = quick({label: "edge", "other": "cloud"}, sweep={"slot_s": {label: 1}}, tasks=True)
    for table in (results.summary, results.episodes, results.tasks):
        assert table.iloc[0][["agent", "slot_s"]].tolist() == [label, label]
    written = pd.read_csv("out/summary.csv", dtype=str, keep_default_na=False)
    assert not written[["agent", "slot_s"]].map(lambda text: text[0] in "=+-@").any(axis=None)


def test_an_agents_setting_is_swept_for_those_that_have_it_and_do_not_fix_it():
    agents = {"Swept": Saved, "Fixed": partial(Saved, lean=0.1), "Rule": "greedy"}
    results = quick(agents, sweep={"agent.lean": [0.0, 0.2]})
    assert sorted(trainings()) == ["20,0,0.0", "20,0,0.1", "20,0,0.2"]
    assert len(cells_in()) == 4
    assert results.summary["agent_name"].tolist()[3:] == [
        "own_learners:Saved,lean=0.2",
        "own_learners:Saved(lean=0.1)",
        "greedy",
    ]
    utility = results.summary.pivot(index="agent.lean", columns="agent", values="utility")
    assert utility.nunique().to_dict() == {"Swept": 2, "Fixed": 1, "Rule": 1}
    assert len(results.paired) == 4


def test_bundled_agents_take_swept_settings_as_if_they_were_typed():
    found = cells("""
        experiments:
          - scenario: three-tier
            sweep: {"agent.learning_rate, agent.hidden": [[0.00001, [8]]],
              agent.selector: [ss-live]}
            agents: [ippo, edge, "edge,selector=ss", candidate-ppo:pretrained]
    """)
    assert [cell.agent.text for cell in found] == [
        "ippo,learning_rate=1e-05,hidden=[8],selector=ss-live",
        "edge,selector=ss-live",
        "edge,selector=ss",
        "candidate-ppo:pretrained",
    ]
    assert found[0].make_agent().config.learning_rate == 1e-5


def test_with_train_at_each_seed_trains_once_also_as_the_sweep_grows():
    options = {"train_at": {"vehicles": 4}, "seeds": [0, 1]}
    quick([Saved, "edge"], sweep={"vehicles": [2]}, **options)
    results = quick([Saved, "edge"], sweep={"vehicles": [2, 4, 6]}, **options)
    assert trainings() == ["4,0,0.0", "4,1,0.0"]
    assert results.training[["setting", "vehicles"]].drop_duplicates().to_numpy().tolist() == [
        ["vehicles=4", 4]
    ]
    assert not results.training.duplicated(["seed", "episodes"]).any()
    assert set(results.summary.query("agent == 'Saved'")["training"]) == {"each seed"}

    [checkpoint] = Path("out/checkpoints").glob("*-seed-1-*")
    by_hand = f"own_learners:Saved,checkpoint={checkpoint}"
    alone = quick([by_hand], set={"vehicles": 6}, seeds=[1], out="alone").episodes
    own = results.episodes.query("agent == 'Saved' and vehicles == 6 and seed == 1")
    assert own["utility"].tolist() == alone["utility"].tolist()


def test_a_key_that_train_at_leaves_out_trains_for_each_value():
    sweep = {"vehicles": [2, 3], "agent.lean": [0.0, 0.1]}
    quick([Saved], sweep=sweep, train_at={"vehicles": 3})
    assert (trainings(), len(cells_in())) == (["3,0,0.0", "3,0,0.1"], 4)


def test_a_bundled_learner_with_one_network_is_tested_with_other_fleets():
    sweep, agent = {"vehicles": [2, 3]}, "mappo,episodes=2,envs=1,shared=true"
    results = quick([agent], sweep=sweep, train_at={"vehicles": 3})
    assert results.summary["tasks"].tolist() == [20, 30]
    [checkpoint] = Path("out/checkpoints").iterdir()
    assert json.loads((checkpoint / "agent.json").read_text())["scenario"]["vehicles"] == 3


def test_a_load_that_does_not_restore_the_agent_is_never_scored():
    with pytest.raises(SettingError, match="does not act as it did after its training"):
        quick([Forgetful], sweep={"vehicles": [2]}, train_at={"vehicles": 3})
    assert not Path("out/summary.csv").exists()


def test_a_loaded_scenario_is_swept_like_its_name():
    sweep = {"vehicles": [2, 3]}
    named = quick(["edge"], sweep=sweep).summary
    loaded = quick(["edge"], load_scenario("three-tier"), sweep=sweep).summary
    assert loaded["utility"].tolist() == named["utility"].tolist()
    assert len(cells_in()) == 2


FEW = {"sweep": {"vehicles": [2]}, "train_at": {"vehicles": 3}}


@pytest.mark.parametrize(
    ("agents", "arguments", "cause"),
    [
        ([Unsaved], FEW, r"needs `save\(folder\)` and `load\(folder\)`"),
        (["mappo"], FEW, "shared=true"),
        (["mappo"], {"train_at": {"vehicle": 3}}, "did you mean 'vehicles'"),
        ([Saved], {"train_at": {"agent.lean": 1}}, "can only be swept"),
        ([Saved], FEW | {"sweep": {"vehicles, slot_s": [[2, 1]]}}, "all or none"),
        (["edge"], {"sweep": {"vehicles, slot_s": [2, 1]}}, "a list of 2"),
        (["edge"], {"sweep": {"vehicles": 2}}, "needs a list"),
        (["edge"], {"sweep": {"vehicles": {1.5: 2}}}, "not text"),
        (["edge"], {"sweep": {"vehicles": [2], "vehicles, slot_s": [[2, 1]]}}, "repeated"),
        (["edge"], {"sweep": {"vehicles": range(10**12)}}, "limit of 100,000"),
        (["edge"], {"sweep": {"agent.lean": [1]}}, "agent.lean changes no agent"),
        ([Saved], {"sweep": {"agent.lean": [print]}}, "functools.partial"),
        (["edge"], {"labels": {"edge": "Edge"}}, "no swept key"),
        (["edge"], {"rank_by": "qeo"}, "did you mean 'qoe'"),
        (["edge"], {"style": "IEEE"}, "ieee"),
        (["edge"], {"seed": 1}, "did you mean 'seeds'"),
        (["edge"], {"jobs": 0}, "jobs is a whole number"),
        ("edge", {}, "must be a list"),
        ({"": "edge"}, {}, "label is empty"),
        ({"A": None}, {}, "A names no agent"),
        ({"A": lambda scenario: Saved()}, {}, "functools.partial"),
        ({"A": dict}, {}, "with `act"),
        ([Saved, Saved], {}, "repeated"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(agents, arguments, cause, home):
    with pytest.raises(SettingError, match=cause):
        quick(agents, **arguments)
    assert list(home.iterdir()) == []


def test_settings_that_yaml_parted_from_their_agent_are_named():
    Path("study.yaml").write_text(
        "experiments: [{scenario: three-tier, agents: {Ours: mappo,episodes=5}}]"
    )
    with pytest.raises(SettingError, match=r"episodes=5 names no agent.*quotes"):
        run("study.yaml")
