"""What offramp 0.1.0 stored opens whole, and the names that its docs show are where they were.

It wrote data/format-1/every-learner from data/format-1/studies/every-learner.yaml. The report, its
figures and its tables of parameters are left out there, and the build's path is replaced.
"""

import json
import re
import shutil
from importlib import import_module

import pandas as pd
import pytest

from copied_builds import release_of
from offramp import load_scenario, vector_env
from offramp.attach import load_application
from offramp.settings import flattened
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.analysis.results import ResultFolder, slug
from offramp_experiments.execution.evaluation import evaluate
from offramp_experiments.report.page import write_report
from offramp_experiments.study.cells import cells_of
from offramp_experiments.study.definition import load_study
from support import DATA

STORED = DATA / "format-1"
RESULTS = STORED / "every-learner"
CHECKPOINTS = sorted(file.parent for file in RESULTS.glob("checkpoints/*/agent.json"))
ON_APPLICATION = [folder for folder in CHECKPOINTS if "Application" in folder.name]
ON_SCENARIOS = [folder for folder in CHECKPOINTS if folder not in ON_APPLICATION]
FIGURES = {
    "1-Road": "measures fates applications convergence road",
    "2-Other-learners": "measures fates applications convergence road",
    "3-Splits": "measures fates convergence road",
    "4-Application": "measures fates applications convergence",
}
NAMES = {
    "offramp": """ActionError AtDecision GymnasiumEnv GymnasiumVectorEnv HostError Interface
        OfframpError Outcomes ParallelEnv Placement Scenario SettingError SimulatorError State
        Status Tier VectorEnv action_scheme gymnasium_env gymnasium_vector_env load_scenario
        parallel_env vector_env""",
    "offramp.actions": "GridScheme Placement SplitScheme TierScheme",
    "offramp.attach": """AppBatch AppEnv AppOutcomes AppState AppStatus Application Layers
        app_env load_application""",
    "offramp.observations": "splits tiers",
    "offramp.rewards": "delay_reward feedback shaped utility",
    "offramp.selectors": "ss",
    "offramp.settings": "Settings",
    "offramp.splitting": "Branches",
    "offramp_agents.checker": "check_agent",
    "offramp_agents.dqn": "Dqn DqnConfig",
    "offramp_agents.journal": "Journal",
    "offramp_agents.mappo": "Mappo MappoConfig",
    "offramp_agents.protocol": "Agent Learner",
    "offramp_agents.returns": "RewardScaler advantages with_team",
    "offramp_agents.split_rules": "SplitRule",
}
ARRAYS = {
    "state": """active application backlog_s battery compute_w cores deadline_s dwell_s
        edge_distance_m gips helper_rate_bps length_gi load luck on_road over power_w rsu
        server_present server_x_m server_y_m slot step task v2i_rate_bps vehicle vms x_m y_m""",
    "outcomes": """application created_s deadline_s energy_j env finished_s qoe server status step
        task vehicle""",
    "credit": "env row step value",
}


def short_name(folder):
    return re.sub(r"-(episodes|rounds|decisions).*", "", folder.name)


def recorded(checkpoint):
    """The episodes on which a checkpoint was evaluated, and the values of its scenario."""
    table = pd.read_csv(RESULTS / "episodes.csv").fillna({"setting": ""})
    cells = table["experiment"] + " " + table["setting"] + " " + table["agent"] + " seed 0"
    episodes = table[cells.map(slug) == checkpoint.name.partition("-")[2]]
    experiment, setting = episodes.iloc[0][["experiment", "setting"]]
    study, _ = load_study(str(STORED / "studies/every-learner.yaml"))
    [one] = [one for one in study.experiments if one.name == experiment]
    point = {"vehicles": int(episodes["vehicles"].iloc[0])} if setting else {}
    return episodes, one.scenario, one.set | point


def assert_same_episodes(found, expected):
    measures = ["tasks", "failed", "qoe", "service_time_s", "share_cloud", "share_edge"]
    assert found[measures].to_numpy(float) == pytest.approx(
        expected[measures].to_numpy(float), rel=1e-6, nan_ok=True
    )


@pytest.mark.parametrize("checkpoint", ON_SCENARIOS, ids=short_name)
def test_a_checkpoint_plays_its_episodes_as_it_did(checkpoint):
    episodes, name, changes = recorded(checkpoint)
    scenario = load_scenario(name, changes)
    agent = AgentSpec(str(checkpoint)).make(scenario)
    tables = evaluate(agent, scenario, episodes["episode_seed"].to_list())
    assert_same_episodes(tables["episodes"], episodes)


@pytest.mark.parametrize("checkpoint", ON_APPLICATION, ids=short_name)
def test_an_applications_checkpoint_plays_its_episode_as_it_did(edgecloudsim, checkpoint):
    if release_of(edgecloudsim.build) != "v5.0":
        pytest.skip("it was recorded on EdgeCloudSim v5.0")
    episodes, _, changes = recorded(checkpoint)
    changes |= {"build": str(edgecloudsim.build.home)}
    application = load_application("sample_app5", changes).linked()
    agent = AgentSpec(str(checkpoint)).make(application)
    assert_same_episodes(evaluate(agent, application, [0])["episodes"], episodes[:1])


def entries_of(table):
    """Those of a LaTeX table, by row and column."""
    head, *rows = (
        line.removesuffix(r" \\").split(" & ")
        for line in table.read_text().splitlines()
        if "&" in line
    )
    return {(at, head[i]): cell for at, row in enumerate(rows) for i, cell in enumerate(row)}


def reads_alike(old, new):
    """Numbers now have three significant digits, and had a fixed number of decimals."""
    if not re.match(r"[-+]?\d", old):
        return old == new
    pairs = zip(*(cell.replace(",", "").split(r" $\pm$ ") for cell in (old, new)), strict=True)
    return all(
        float(now) == pytest.approx(float(then), rel=0.01, abs=0.1 ** len(then.partition(".")[2]))
        for then, now in pairs
    )


def test_a_result_folder_gives_all_its_figures_and_tables_again(tmp_path):
    folder = shutil.copytree(RESULTS, tmp_path / "results", ignore=shutil.ignore_patterns("*.tex"))
    write_report(ResultFolder(folder))
    for experiment, figures in FIGURES.items():
        assert (folder / f"tables/{experiment}-parameters.tex").is_file()
        for figure in figures.split():
            assert (folder / f"figures/{experiment}-{figure}.pdf").is_file()
    for table in (RESULTS / "tables").iterdir():
        now = entries_of(folder / "tables" / table.name)
        for place, cell in entries_of(table).items():
            if place[1] == "Setting":  # Each swept key now has a column of its own.
                if not cell:
                    assert (place[0], "Vehicles") not in now
                    continue
                place, cell = (place[0], "Vehicles"), cell.removeprefix("vehicles=")
            assert reads_alike(cell, now[place]), (table.name, place)
    page = (folder / "report.html").read_text()
    assert "Written by offramp 0.1.0." in page
    assert "EdgeCloudSim at /opt/EdgeCloudSim" in page


def test_a_study_file_gives_the_scenarios_that_it_gave(unlinked):
    study, beside = load_study(str(STORED / "studies/every-learner.yaml"))
    now = {(cell.experiment, cell.setting): cell.problem for cell in cells_of(study, beside)}
    then = json.loads((RESULTS / "study.json").read_text())["scenarios"]
    assert list(now) == [(one["experiment"], one["setting"]) for one in then]
    for one in then[:-1]:
        values = now[one["experiment"], one["setting"]].model_dump(mode="json")
        assert flattened(one["values"]).items() <= flattened(values).items()


@pytest.mark.parametrize(
    ("name", "cells"),
    [("demo", 30), ("three-tier", 105), ("partial", 138), ("combined", 15), ("stock", 61)],
)
def test_a_study_file_opens_with_all_its_cells(name, cells, unlinked):
    study, beside = load_study(str(STORED / f"studies/{name}.yaml"))
    assert len(cells_of(study, beside)) == cells


@pytest.mark.parametrize("name", ["three-tier", "partial", "combined", "city"])
def test_a_printed_scenario_opens_as_the_bundled_one(name):
    printed, bundled = load_scenario(STORED / f"scenarios/{name}.yaml"), load_scenario(name)
    law = {"path_loss": {"distance"}}  # A newer key, which partial sets.
    rest = {"road": set(bundled.road.unused_keys), "radio": {"v2i": law, "v2v": law}}
    assert printed.model_dump(exclude=rest) == bundled.model_dump(exclude=rest)


@pytest.mark.parametrize("module", NAMES)
def test_documented_names_are_where_they_were(module):
    found = import_module(module)
    assert [name for name in NAMES[module].split() if not hasattr(found, name)] == []


def test_a_step_has_the_documented_arrays():
    with vector_env("combined", vehicles=2, slots=4) as env:
        _, info = env.reset(seed=0)
        *_, info = env.step(info["action_mask"].argmax(2))
    for key, names in ARRAYS.items():
        assert [name for name in names.split() if not hasattr(info[key], name)] == []
