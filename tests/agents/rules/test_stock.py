"""Stock orchestrators on our scenarios, staggered arrivals, and stock rows in a study."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

from copied_builds import copy_of
from offramp import HostError, SettingError, SimulatorError, Status, Tier, VectorEnv, load_scenario
from offramp.runtime.hosts import find_host
from offramp_agents.learning.training import Training
from offramp_agents.rules.stock import POLICIES
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.execution.runner import run_study
from offramp_experiments.study.cells import cells_of
from offramp_experiments.study.definition import Study, load_study
from support import states_of


@pytest.fixture
def linked(edgecloudsim, monkeypatch):
    monkeypatch.setenv("EDGECLOUDSIM_HOME", str(edgecloudsim.build.home))
    return edgecloudsim


def short(name="three-tier", **changes):
    return load_scenario(name, {"slots": 12, **changes})


def stock(text, scenario, seeds=(0,)):
    agent = AgentSpec(f"stock:{text}").make(scenario)
    return next(scenario.play(agent, seeds, agent.host))


def ours(text, scenario, host):
    return next(scenario.play(AgentSpec(text).make(scenario), [0], host))


def study_of(tmp_path, *experiments, **options):
    study = Study.parse({"name": "test", "episodes": 2, "experiments": experiments}, "test")
    return run_study(study, Path(), Console(quiet=True), out=tmp_path / "out", **options)


@pytest.mark.parametrize("policy", POLICIES)
def test_every_stock_policy_meets_the_same_tasks_as_our_agents(linked, policy):
    scenario = short(arrivals="staggered")
    theirs, edge = stock(policy, scenario), ours("edge", scenario, find_host("builtin"))
    for column in ("task", "vehicle", "created_s", "deadline_s"):
        np.testing.assert_array_equal(theirs.arrays[column], edge.arrays[column])
    assert (theirs.status == Status.COMPLETED).any()
    assert not theirs.tier_share[:, Tier.VEHICLE].any()


def test_the_whole_cloud_share_equals_our_cloud_agent(linked):
    theirs, cloud = (
        stock("WORST_FIT,cloud_pct=100", short(vehicles=8)),
        ours("cloud", short(vehicles=8), linked),
    )
    for column in ("status", "finished_s", "energy_j"):
        np.testing.assert_array_equal(theirs.arrays[column], cloud.arrays[column])


def test_the_cloud_share_can_differ_by_application(linked):
    ended = stock("NEXT_FIT,cloud_pct=[0, 100, 0]", short())
    in_cloud = ended.server == 0
    assert in_cloud[ended.application == 1].all()
    assert in_cloud[ended.application != 1].mean() < 0.05


def test_worst_fit_herds_only_when_it_sees_no_load_change(linked):
    def qoe(when, arrivals):
        return stock(f"WORST_FIT,vm_choice={when}", short(arrivals=arrivals)).qoe.mean()

    herded = qoe("decision", "together")
    assert qoe("decision", "staggered") > herded + 0.1
    assert qoe("upload", "together") > herded + 0.1


def test_the_probe_decides_for_network_based(linked):
    assert (stock("NETWORK_BASED,probe=rate", short()).server == 0).all()
    assert (stock("NETWORK_BASED,probe=delay", short()).server != 0).all()


def test_a_random_policy_repeats_in_any_batch(linked):
    alone, together = stock("RANDOM_FIT", short(), [1]), stock("RANDOM_FIT", short(), [0, 1])
    np.testing.assert_array_equal(together.server[together.env == 1], alone.server)
    assert not np.array_equal(together.server[together.env == 0], alone.server)


def test_tuning_helps_and_keeps_what_the_user_set(linked):
    scenario = short(**{"edge.gips": 10})
    agent = AgentSpec("stock:NEXT_FIT,vm_choice=decision,episodes=1").make(scenario)
    before = next(scenario.play(agent, [0], agent.host)).qoe.mean()
    agent.train(Training(scenario))
    assert next(scenario.play(agent, [0], agent.host)).qoe.mean() > before + 0.1
    assert not agent.host.orchestrator["waits_for_upload"]


def test_reservations_go_to_the_picked_vm_and_never_to_an_absent_cloud(linked):
    ended = stock("FIRST_FIT", short("partial"))
    assert set(ended.server) == {1}
    assert (ended.status == Status.COMPLETED).any()


def test_a_users_class_runs_and_its_mistakes_are_named(linked, kiosk):
    own = f"kiosk.Alternating,class_path={kiosk.parent / 'classes'}"
    ended = stock(own, short())
    done = ended.status == Status.COMPLETED
    np.testing.assert_array_equal(ended.server[done], np.where(ended.vehicle[done] % 2, 0, 2))
    with pytest.raises(SimulatorError, match="illegal target 4711"):
        stock(f"{own},policy=STRAY", short())
    with pytest.raises(HostError, match=r"kiosk\.Alternating is neither"):
        stock("kiosk.Alternating", short())


def test_a_users_class_is_told_the_scenarios_true_values(linked, kiosk, tmp_path):
    changes = {"local.gips": 3, "wan.rate_bps": 4e7 + 4e5, "radio.power_w": 1.023}
    applications = {"applications.<é>": {"input_kb": 100, "length_gi": 1, "deadline_s": 1}}
    scenario = short(slots=1, **changes, **applications)
    own = f"kiosk.Surveyor,class_path={kiosk.parent / 'classes'},policy={tmp_path / 'told.csv'}"
    stock(own, scenario)
    told = pd.read_csv(tmp_path / "told.csv", header=None).sort_values(0)
    state = next(states_of(scenario, 1))
    places = np.column_stack([state.x_m[0], state.y_m[0], state.rsu[0] - 1])
    np.testing.assert_allclose(told[[1, 2, 3]], places, atol=0.501)
    assert told.iloc[0, 4:10].to_list() == pytest.approx([200_000, 40_400, 500, 10.5, 10_000, 3000])
    assert told[10].to_list()[:4] == list(scenario.applications)
    assert set(told[11]) == {"TWO_TIER_WITH_EO"}


def test_a_long_episode_is_played_in_pieces(linked):
    scenario = short(slots=3000, slot_s=2)
    agent = AgentSpec("stock:FIRST_FIT").make(scenario)
    with VectorEnv(scenario, agent.interface, 1, agent.host, autoreset=False) as env:
        info = env.step(agent.act(*env.reset(seed=0)))[4]
    assert 0 < info["state"].slot[0] < 3000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NEXT_FIT,simulation_scenario=two_tier_with_eo", "did you mean 'TWO_TIER_WITH_EO'"),
        ("NEXT_FIT,simulation_scenario=MINE", "choose from SINGLE_TIER"),
        ("NEXT_FIT,policy=BEST_FIT", "its policy is NEXT_FIT"),
        ("NEXT_FIT,probe=rate", "probe has no effect"),
        ("HYBRID,cloud_pct=10", "cloud_pct has no effect"),
    ],
)
def test_a_setting_that_an_orchestrator_passes_over_is_refused(linked, text, message):
    with pytest.raises(SettingError, match=message):
        AgentSpec(f"stock:{text}").make(short())


def test_an_unknown_policy_is_refused():
    with pytest.raises(SettingError, match="did you mean 'WORST_FIT'"):
        AgentSpec("stock:WORSTFIT").make(short())


def test_staggering_moves_only_the_arrival_times(linked):
    builtin = find_host("builtin")
    together = ours("greedy", short(), builtin)
    staggered, hosted = (
        ours("greedy", short(arrivals="staggered"), on) for on in (builtin, linked)
    )
    np.testing.assert_array_equal(staggered.vehicle, together.vehicle)
    np.testing.assert_allclose(staggered.created_s, np.arange(240) * 0.025, atol=1e-9)
    np.testing.assert_allclose(hosted.finished_s, staggered.finished_s, atol=1e-9)


def test_staggering_is_the_same_at_either_pace():
    scenario, host = short(arrivals="staggered", task_probability=0.2), find_host("builtin")
    agent = AgentSpec("edge").make(scenario)
    by_slot = next(scenario.play(agent, [0], host))
    agent.interface = replace(agent.interface, pace="task")
    np.testing.assert_array_equal(
        next(scenario.play(agent, [0], host)).finished_s, by_slot.finished_s
    )


def test_a_study_mixes_scenarios_and_applications(linked, kiosk, tmp_path):
    folder = study_of(
        tmp_path,
        {"scenario": "three-tier", "set": {"slots": 4}, "agents": ["edge", "stock:HYBRID"]},
        {"scenario": f"app:{kiosk}", "agents": ["stock:PARITY", "link-budget"]},
        keep_tasks=True,
    )
    summary = folder.table("summary").set_index("agent")
    tasks = pd.read_parquet(folder.path / "tasks.parquet")
    assert tasks.groupby("agent").size().to_dict() == summary["tasks"].to_dict()
    assert summary.loc["link-budget", ["qoe", "energy_j"]].isna().all()
    assert "no service vehicles" in (folder.path / "report.html").read_text()


def test_each_row_names_the_build_that_ran_it(linked, tmp_path):
    other = copy_of(linked.build, tmp_path / "other")
    short_run = {"vehicles": 20, "minutes": 1, "warm_up_minutes": 0.2, "build": str(other.home)}
    attached = {"scenario": "app:sample_app1", "set": short_run, "agents": ["stock:NEXT_FIT"]}
    own = {"scenario": "three-tier", "set": {"slots": 2}, "agents": ["edge"]}
    folder = study_of(tmp_path, attached, own)
    homes = [str(other.home), str(linked.build.home)]
    assert folder.table("summary")["build"].to_list() == homes
    assert re.search(" .* and on .*".join(homes), (folder.path / "report.html").read_text())


def test_an_orchestrator_that_does_not_repeat_is_not_paired(linked, kiosk, tmp_path):
    tuned = "cloud_pct=0,vm_choice=decision,probe=rate"
    own = f"stock:kiosk.Dice,class_path={kiosk.parent / 'classes'},{tuned},policy=DICE_"
    agents = ["greedy", f"{own}MATH", f"{own}SECURE"]
    folder = study_of(tmp_path, {"scenario": "three-tier", "set": {"slots": 4}, "agents": agents})
    assert folder.table("summary")["repeats"].to_list() == [1, 1, 0]
    assert folder.table("paired")["agent"].to_list() == [agents[1]]


def test_worst_fit_sees_work_that_holds_no_share(linked):
    names = load_scenario("three-tier").applications
    no_shares = {f"applications.{name}.vm_share_pct.edge": 0 for name in names}
    ended = stock("WORST_FIT,cloud_pct=0", short(arrivals="staggered", **no_shares))
    assert len(set(ended.server)) >= 10
    assert not (ended.status == Status.VM_FULL).any()


def test_unlinked_rows_say_that_they_were_not_run(unlinked, tmp_path):
    attached = {"scenario": "app:sample_app5", "agents": ["stock:MAB", "ppo"]}
    own = {"scenario": "three-tier", "set": {"slots": 4}, "agents": ["edge", "stock:HYBRID"]}
    with pytest.raises(HostError, match=r"cannot run\. No EdgeCloudSim build is linked"):
        study_of(tmp_path, attached)
    folder = study_of(tmp_path, own, attached)
    summary = folder.table("summary").set_index("agent")
    assert summary["tasks"].notna().to_list() == [True, False, False, False]
    assert summary["note"].drop("edge").str.match("not run: .*offramp link").all()
    assert "not run: " in (folder.path / "report.html").read_text()


def test_the_stock_study_is_valid(unlinked):
    study, beside = load_study("stock")
    sizes = {
        cell.problem.vehicles for cell in cells_of(study, beside) if "app:" in cell.problem_name
    }
    assert (min(sizes), max(sizes)) == (200, 1800)
