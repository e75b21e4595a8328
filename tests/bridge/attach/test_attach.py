"""Agents on unmodified EdgeCloudSim applications."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

from offramp import ActionError, HostError, SettingError, SimulatorError
from offramp.attach import AppBatch, AppEnv, AppOutcomes, AppStatus, OwnPolicy, load_application
from offramp.runtime.builds import PACKAGE
from offramp.runtime.hosts import NotLinkedError
from offramp.runtime.jvm import JAVA_OPTIONS
from offramp_agents.learning.app_ppo import jvm_layers
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.execution.evaluation import episode_table
from offramp_java.compiler import join_paths
from support import app_tasks

SHORT = {"minutes": 1, "warm_up_minutes": 0.3, "vehicles": 200}
SIZES = {"MAB": {"minutes": 0.6, "vehicles": 1800}, "EDGE_ONLY": {"minutes": 5}}
"""By policy: saturated links in sample_app5, and time for tutorial5's rare tasks."""


def bundled(name, host, **changes):
    return load_application(name, {**SHORT, **changes, "build": str(host.build.home)}).linked()


def tasks_of(agent, application, *seeds):
    return app_tasks(agent, application, seeds or [0])


def tally_of(tasks, application):
    arrays = {name: column.to_numpy() for name, column in tasks.assign(env=0).items()}
    return application.tally(AppOutcomes(arrays), 1)


def episode_row(tasks, application):
    return episode_table(tally_of(tasks, application)).iloc[0]


class Replay:
    """Chooses as an earlier run did."""

    def __init__(self, ended):
        self.targets = np.zeros(len(ended.step) + 1, int)
        self.targets[ended.step] = ended.target

    def act(self, obs, info):
        return self.targets[info["state"].step]


def everything(application, seed, **who):
    with AppBatch(application, **who) as batch:
        batch.start([seed])
        steps = []
        while not batch.over:
            steps.append(batch.step())
    return AppOutcomes.joined(steps)


def own_main(application, policy, seed, kiosk, folder):
    """What `SimLogger` prints in a run of the application's own main, with only our seeding."""
    package = application.factory.rpartition(".")[0]
    kind = application.factory.rpartition(".")[2].removesuffix("ScenarioFactory")
    main = f"{package}.{kind.removeprefix('Sample')}MainApp"
    changes = {
        "simulation_time": application.minutes,
        "warm_up_period": application.warm_up_minutes,
        "min_number_of_mobile_devices": application.vehicles,
        "max_number_of_mobile_devices": application.vehicles,
        "simulation_scenarios": application.simulation_scenario,
        "orchestrator_policies": policy,
        "file_log_enabled": "false",
    }
    shutil.copytree(application.config, folder / "config")
    (folder / "out").mkdir()
    copy = application.model_copy(update={"config": str(folder / "config")})
    with copy.file("properties").open("a") as file:
        file.writelines(f"\n{key}={value}" for key, value in changes.items())
    host = application.host()
    class_path = join_paths([kiosk.parent / "classes", *host.extension_class_path()])
    java = [
        host.jdk.tool("java"),
        *JAVA_OPTIONS,
        "-XX:TieredStopAtLevel=1",
        f"-DWEKA_HOME={folder}",
    ]
    files = [copy.file(key) for key in ("properties", "edge_devices", "applications")]
    command = [*java, "-cp", class_path, "SeededMain", str(seed), main, *files, folder / "out", "1"]
    text = subprocess.run(command, capture_output=True, text=True, check=True, cwd=folder).stdout
    return lambda label: float(re.search(re.escape(label) + r": ([\d.]+)", text)[1])


@pytest.mark.parametrize(
    ("name", "policy"),
    [
        ("sample_app1", "RANDOM_FIT"),
        ("sample_app2", "HYBRID"),
        ("sample_app3", "HYBRID"),
        ("sample_app4", "FUZZY_BASED"),
        ("sample_app5", "PREDICTIVE"),
        ("sample_app5", "MAB"),
        ("sample_app5", "AI_BASED"),
        ("tutorial1", "RANDOM_FIT"),
        ("tutorial2", "RANDOM"),
        ("tutorial3", "RANDOM"),
        ("tutorial4", "DEFAULT_POLICY"),
        ("tutorial5", "EDGE_ONLY"),
    ],
)
def test_a_stock_policy_scores_as_in_its_own_main(edgecloudsim, kiosk, tmp_path, name, policy):
    application = bundled(name, edgecloudsim, **SIZES.get(policy, {}))
    ours = episode_row(*tasks_of(OwnPolicy(policy), application, 7), application)
    logged = own_main(application, policy, 7, kiosk, tmp_path)
    counted = ours["logged_completed"] + ours["logged_failed"]
    assert counted == ours["tasks"] + ours["failed_in_warm_up"]
    assert counted == logged("# of tasks (Edge/Cloud/Mobile)") > 100
    assert ours["completed"] == logged("# of completed tasks (Edge/Cloud/Mobile)")
    assert ours["failed_handover"] == logged("Mobility/WLAN Range/Network(WLAN/MAN/WAN/GSM)")
    assert 100 * ours["logged_failed"] / counted == pytest.approx(
        logged("of failed tasks"), abs=1e-6
    )
    assert ours["service_time_s"] == pytest.approx(logged("average service time"), abs=1e-6)
    if application.qoe:
        qoe = ours["qoe"] * ours["tasks"] / counted
        assert 100 * qoe == pytest.approx(logged("average QoE (for all)"), abs=1e-9)
    else:
        assert np.isnan(ours["qoe"])


@pytest.mark.parametrize(
    "name", [f"sample_app{one}" for one in (1, 2, 3, 5)] + [f"tutorial{one}" for one in range(1, 6)]
)
def test_observing_changes_nothing(edgecloudsim, name):
    policy = bundled(name, edgecloudsim).policies[0]
    application = bundled(name, edgecloudsim, **SIZES.get(policy, {"minutes": 0.7}))
    replay = Replay(everything(application, 3, policy=policy))
    (stock,) = tasks_of(OwnPolicy(policy), application, 3)
    (python,) = tasks_of(replay, application, 3)
    pd.testing.assert_frame_equal(python, stock)


def test_probing_changes_nothing_on_sample_app4(edgecloudsim):
    """Its own policies count a made-up task on the MAN, so no replay of them can be exact."""
    application = bundled("sample_app4", edgecloudsim, minutes=0.7)
    replay = Replay(everything(application, 3, policy=application.policies[0]))
    (probed,) = tasks_of(replay, application, 3)
    (unprobed,) = tasks_of(replay, application.model_copy(update={"probe": False}), 3)
    pd.testing.assert_frame_equal(probed, unprobed)


def test_a_seed_fixes_the_workload_for_every_policy(edgecloudsim):
    application = bundled("sample_app5", edgecloudsim)

    def workload(policy, seed):
        ended = pd.DataFrame(everything(application, seed, policy=policy).arrays)
        return ended.sort_values("task")[["vehicle", "application", "created_s"]].to_numpy()

    np.testing.assert_array_equal(workload("RANDOM", 1), workload("GAME_THEORY", 1))
    assert not np.array_equal(workload("RANDOM", 1)[:50], workload("RANDOM", 2)[:50])


def test_every_decision_gets_its_outcome_mobility_failures_too(kiosk):
    decided, steps = {}, []
    with AppEnv(load_application(kiosk), 2) as env:
        _, info = env.reset(seed=0)
        while info["active"].any():
            state = info["state"]
            targets = (state.luck[:, 0] < 0.5).astype(int)
            for one in np.flatnonzero(info["active"]):
                decided[one, state.step[one]] = state.task[one, 0], targets[one]
            *_, info = env.step(targets)
            steps.append(info["outcomes"])
    ended = AppOutcomes.joined(steps)
    keys, values = (
        zip(ended.env, ended.step, strict=True),
        zip(ended.task, ended.target, strict=True),
    )
    assert len(ended.step) == len(decided) > 500
    assert dict(zip(keys, values, strict=True)) == decided
    assert (ended.status == AppStatus.HANDOVER).any()


def test_a_simulation_in_a_batch_equals_its_seed_alone(kiosk):
    application = load_application(kiosk).linked()
    agent = SimpleNamespace(act=lambda obs, info: (info["state"].luck < obs[..., 0]).astype(int))
    together, (alone,) = tasks_of(agent, application, 4, 5), tasks_of(agent, application, 5)
    np.testing.assert_array_equal(together[1]["finished_s"], alone["finished_s"])
    assert set(alone["target"]) == {0, 1}


def test_an_observation_shows_the_choices_before_it_and_none_after(edgecloudsim):
    application = bundled("sample_app5", edgecloudsim)
    seen = []
    for later_target in (0, 1):
        with AppEnv(application) as env:
            observations = [env.reset(seed=0)[0]]
            observations += [env.step([later_target * (step >= 50)])[0] for step in range(60)]
        seen.append(np.array(observations)[:, 0, 0])
    np.testing.assert_array_equal(seen[0][:51], seen[1][:51])
    upload = application.features.index("cloud_via_rsu_upload")
    assert seen[1][60, upload] > seen[0][60, upload]


def test_link_budget_follows_its_rule(edgecloudsim):
    application = bundled("sample_app5", edgecloudsim, minutes=0.5)
    at = application.features.index

    def rule(obs, info):
        seen = obs[0, 0]
        filled = [
            max(seen[at(f"cloud_via_{link}_{way}")] for way in ("upload", "download"))
            for link in ("rsu", "gsm")
        ]
        return [0 if seen[0] <= 0.25 or min(filled) >= 0.1 else 1 + np.argmin(filled)]

    (expected,) = tasks_of(SimpleNamespace(act=rule), application)
    (tasks,) = tasks_of(AgentSpec("link-budget,budget=0.1").make(application), application)
    pd.testing.assert_frame_equal(tasks, expected)
    assert set(tasks["target"][tasks["application"] > 0]) == {0, 1, 2}


def test_the_jvm_evaluates_a_network_as_torch_does(kiosk):
    application = load_application(kiosk).linked()
    network = Stack(1, (len(application.features), 16, 8, 2), 1, torch.Generator().manual_seed(1))
    with AppBatch(application, network=jvm_layers(network), drawn=True) as batch:
        batch.start([0])
        ended = batch.step()
        steps, record = batch.trajectory.count[0], batch.trajectory
        obs, action = record.obs[0, :steps, None].copy(), record.action[0, :steps].copy()
        log_probs = network(network.split(obs))[0].log_softmax(dim=0).detach().numpy()
        np.testing.assert_allclose(
            record.log_prob[0, :steps], log_probs[action, range(steps)], atol=1e-4
        )
    np.testing.assert_array_equal(action[ended.step], ended.target)
    assert action.mean() == pytest.approx(np.exp(log_probs[1]).mean(), abs=0.07)


def test_ppo_learns_repeats_and_survives_saving(kiosk, tmp_path):
    application = load_application(kiosk, {"overrides.mips_for_cloud_vm": 500}).linked()
    trained = [AgentSpec("ppo,decisions=3000,discount=0").make(application) for _ in range(2)]
    for agent in trained:
        agent.train(Training(application))
    trained[0].save(tmp_path)
    restored = AgentSpec(str(tmp_path)).make(application)
    results = [tasks_of(agent, application)[0] for agent in (*trained, restored)]
    assert (tally_of(results[0], application).server == 0).mean() > 0.9
    for other in results[1:]:
        pd.testing.assert_frame_equal(other, results[0])


def test_an_illegal_target_is_refused_and_nothing_moves(kiosk):
    with AppEnv(load_application(kiosk)) as env:
        env.reset(seed=0)
        with pytest.raises(ActionError, match=r"Illegal target 2; choose from 0 \(edge\)"):
            env.step([2])
        with pytest.raises(ActionError, match="whole numbers"):
            env.step([0.5])
        assert env.step([1])[4]["state"].step[0] == 1


def test_an_agents_exception_ends_the_run_and_spoils_no_later_one(kiosk):
    class Broken:
        def act(self, obs, info):
            return np.array([1 // int(info["state"].step[0] < 30)])

    application = load_application(kiosk).linked()
    (before,) = tasks_of(OwnPolicy("PARITY"), application)
    with pytest.raises(ZeroDivisionError):
        tasks_of(Broken(), application)
    pd.testing.assert_frame_equal(*tasks_of(OwnPolicy("PARITY"), application), before)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("QUIT", r"^.*status 0.*by kiosk.Alternating.*kiosk has closed.*$"),
        ("STRAY", "^.*nextHop.*$"),
    ],
)
def test_an_exit_names_its_cause(kiosk, policy, cause):
    # Another time limit gives it a JVM of its own to end.
    with pytest.raises(SimulatorError, match=cause):
        everything(load_application(kiosk), 0, policy=policy, timeout_s=59)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"factory": "kiosk.Absent"}, HostError, "class kiosk.Absent is neither"),
        ({"class_path": "absent.jar"}, HostError, "absent.jar does not exist"),
        ({"libraries.Maps": "com.example.Atlas"}, HostError, "No jar in .* is Maps"),
        ({"factory": "kiosk.Alternating"}, SimulatorError, "ClassCastException"),
        ({"applications": "absent.xml"}, SettingError, "absent.xml does not exist"),
        ({"minutes": 0.4}, SettingError, "ends within the warm-up"),
        ({"overrides.vm_load_check_interval": 0}, SettingError, "would never finish"),
        ({"overrides.simulation_time": 1}, SettingError, "Set minutes"),
        ({"policies": ["QUIT"]}, SettingError, "Unknown stock policy 'PARITY'"),
        (
            {"policies": ["PARITY", "OTHER"]},
            SettingError,
            "Unknown policy 'OTHER'; choose from PAR",
        ),
        ({"policies": ["PARITY", "stray"]}, SettingError, "did you mean 'STRAY'"),
        ({"simulation_scenario": "mall"}, SettingError, "did you mean 'MALL'"),
        ({"overrides.wan_bandwith": 1}, SettingError, "did you mean 'wan_bandwidth'"),
        ({"overrides.gsm_bandwidth": 1}, SettingError, "never calls getGsmBandwidth"),
        ({"overrides.min_number_of_mobile_devices": 1}, SettingError, "has no effect"),
        ({"overrides.file_log_enabled": "true"}, SettingError, "writes no log files"),
        ({"overrides.wan_bandwidth": 1.5}, SimulatorError, r'^.*For input string: "1\.5".*$'),
    ],
)
def test_a_wrong_description_names_its_cause(kiosk, changes, error, message):
    with pytest.raises(error, match=message):
        everything(load_application(kiosk, changes), 0, policy="PARITY")


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("sample_app1", {"simulation_scenario": "single_tier"}, "did you mean 'SINGLE_TIER'"),
        ("sample_app1", {"simulation_scenario": "TWO_TIER_WITH_E0"}, "mean 'TWO_TIER_WITH_EO'"),
        ("sample_app1", {"policies": ["NEXTFIT"]}, "did you mean 'NEXT_FIT'"),
        ("sample_app1", {"simulation_scenario": "NEXT_FIT"}, "choose from SINGLE_TIER"),
        ("sample_app1", {"overrides.task_length": 1}, "task_length is no property"),
        ("sample_app1", {"overrides.mips": 1}, "mips is no property"),
        ("sample_app2", {"overrides.wlan_bandwidth": 1}, "never calls getWlanBandwidth"),
        ("sample_app2", {"overrides.wan_bandwidth": 1}, "never calls getWanBandwidth"),
        ("sample_app5", {"overrides.wan_propogation_delay": 1}, "mean 'wan_propagation_delay'"),
    ],
)
def test_a_name_that_a_bundled_application_passes_over_is_refused(
    edgecloudsim, name, changes, message
):
    with pytest.raises(SettingError, match=message):
        bundled(name, edgecloudsim, **changes)


def test_a_local_target_needs_a_vm_on_the_device(edgecloudsim):
    application = bundled("sample_app2", edgecloudsim, targets=["edge", "cloud", "local"])
    with pytest.raises(SettingError, match=r"^The application gives its devices no VM.*$"):
        tasks_of(AgentSpec("link-budget").make(application), application)


def test_rejections_in_the_warm_up_are_left_out_of_our_rates(edgecloudsim):
    application = bundled(
        "sample_app5", edgecloudsim, vehicles=1800, minutes=0.6, warm_up_minutes=0.5
    )
    (tasks,) = tasks_of(OwnPolicy("RANDOM"), application)
    row = episode_row(tasks, application)
    after = tasks[(tasks["created_s"] >= 30) & (tasks["status"] != AppStatus.UNFINISHED)]
    assert row["failed_in_warm_up"] > 100
    assert row["failure_rate"] == pytest.approx((after["status"] != AppStatus.COMPLETED).mean())
    assert row["qoe"] == pytest.approx(after["qoe"].mean())


def test_a_missing_class_or_too_old_a_jdk_is_named(kiosk, tmp_path):
    description = shutil.copytree(kiosk.parent, tmp_path / "copy") / kiosk.name
    classes = description.parent / "classes" / "kiosk"
    (classes / "Alternating.class").unlink()
    with pytest.raises(SimulatorError, match=r"^.*class kiosk\.Alternating is neither.*$"):
        everything(load_application(description), 0, policy="PARITY")
    code = bytearray((classes / "KioskFactory.class").read_bytes())
    code[7] = 44 + 99
    (classes / "KioskFactory.class").write_bytes(code)
    with pytest.raises(HostError, match="KioskFactory needs a JDK of version 99"):
        load_application(description).linked()


def test_no_folder_of_the_users_is_touched(edgecloudsim, kiosk):
    def listing():
        files = [*kiosk.parent.rglob("*"), *edgecloudsim.build.home.rglob("*")]
        return {file: file.stat().st_mtime_ns for file in files}

    before = listing()
    tasks_of(OwnPolicy("PARITY"), load_application(kiosk).linked())
    tasks_of(OwnPolicy("AI_BASED"), bundled("sample_app5", edgecloudsim))
    assert listing() == before


def test_bundled_descriptions_load_without_a_build(unlinked):
    application = load_application("app:sample_app5", {"vehicles": 200})
    assert application.factory.startswith(PACKAGE)
    assert len(application.features) == 16
    with pytest.raises(NotLinkedError, match="offramp link"):
        application.linked()
    with pytest.raises(SettingError, match="did you mean 'tutorial"):
        load_application("app:tutorial")
