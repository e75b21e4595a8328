"""EdgeCloudSim as users build it."""

import re
import shutil

import numpy as np
import pytest

from copied_builds import copy_of
from offramp import HostError, load_scenario, vector_env
from offramp.attach import OwnPolicy, load_application
from offramp.runtime.builds import HOST_CLASSES, PACKAGE, build_at
from offramp.runtime.hosts import NotLinkedError, host_on
from offramp.runtime.java_failures import compile_failure
from offramp_agents.specs.registry import AgentSpec
from support import app_tasks, assert_same, outcomes_of


def test_the_host_needs_only_what_every_application_reaches(edgecloudsim, tmp_path):
    roots = [f"{PACKAGE}.{name}" for name in HOST_CLASSES]
    build = copy_of(edgecloudsim.build, tmp_path / "mon café", roots=roots)
    optional = "mobile_processing_unit.MobileHost", "CpuUtilizationModel_Custom"
    assert len(build.missing([f"edge_client.{name}" for name in optional])) == 2
    ours, theirs = (
        outcomes_of("equal-finish", "combined", [0], host, slots=10)
        for host in ("builtin", host_on(build))
    )
    assert_same(ours, theirs)
    build.class_file("edge_server.EdgeVM").unlink()
    with pytest.raises(HostError, match=r"lacks.*edge_server\.EdgeVM"):
        host_on(build)


def test_a_build_of_one_application_runs_it_and_names_the_others(
    edgecloudsim, tmp_path, monkeypatch
):
    short = {"vehicles": 50, "minutes": 1, "warm_up_minutes": 0.2}
    own = load_application("sample_app1", short | {"build": str(edgecloudsim.build.home)}).linked()
    roots = [own.factory.replace("SampleScenarioFactory", "MainApp")]
    build = copy_of(edgecloudsim.build, tmp_path, roots=roots)
    monkeypatch.setenv("EDGECLOUDSIM_HOME", str(build.home))
    (tasks,) = app_tasks(
        OwnPolicy("NEXT_FIT"), load_application("sample_app1", short).linked(), [0]
    )
    assert tasks.equals(*app_tasks(OwnPolicy("NEXT_FIT"), own, [0]))
    scenario = load_scenario("three-tier", {"slots": 4})
    agent = AgentSpec("stock:NEXT_FIT").make(scenario)
    assert outcomes_of(agent, scenario, [0], agent.host).qoe.mean() > 0.5
    with pytest.raises(NotLinkedError, match="comes with sample_app2"):
        AgentSpec("stock:HYBRID").make(scenario)
    with pytest.raises(NotLinkedError, match="comes with sample_app5"):
        load_application("sample_app5").linked()
    build.class_file("edge_orchestrator.BasicEdgeOrchestrator").unlink()
    with pytest.raises(NotLinkedError, match="comes with sample_app1"):
        AgentSpec("stock:NEXT_FIT").make(scenario)


@pytest.mark.parametrize(
    "classes", ["out", "out/production/My Sim", "target/classes", "build/classes/java/main", "src"]
)
def test_classes_are_found_where_tools_write_them(edgecloudsim, tmp_path, classes):
    build = copy_of(edgecloudsim.build, tmp_path, classes)
    (tmp_path / "bin").mkdir()
    for linked in (build, build_at(tmp_path / classes)):
        linked.check()
        assert (linked.classes, linked.checkout) == (tmp_path / classes, tmp_path)


def test_several_folders_of_classes_are_named(edgecloudsim, tmp_path):
    build = copy_of(edgecloudsim.build, tmp_path, "out")
    shutil.copytree(tmp_path / "out", tmp_path / "target" / "classes")
    with pytest.raises(HostError, match=r"link one of .*out, .*target/classes"):
        build.check()


def test_a_crowded_lib_links(edgecloudsim, tmp_path):
    build = copy_of(edgecloudsim.build, tmp_path, "out/production/Sim")
    lib, cloudsim = tmp_path / "lib", edgecloudsim.build.class_path[1]
    math = next(lib.glob("commons-math3*.jar"))
    for name in ("commons-math3-3.4.1.jar", "commons-math3-3.10.jar"):
        (lib / name).symlink_to(math)
    (lib / "cloudsim-1.0.jar").symlink_to(cloudsim)
    (lib / "cloudsim-examples.jar").symlink_to(math)
    (lib / "absent.jar").write_text("version https://git-lfs.github.com/spec/v1")
    names = [entry.name for entry in build.class_path]
    assert names[1] == cloudsim.name
    assert next(name for name in names if "math3" in name) == "commons-math3-3.10.jar"
    with vector_env(host=host_on(build)) as env:
        env.reset(seed=0)
        assert env.step(np.ones((1, 20), int))[4]["state"].slot == 1
    (tmp_path / "scripts").unlink()
    with pytest.raises(HostError, match="Keep only the CloudSim"):
        build_at(tmp_path).check()
    shutil.rmtree(lib)
    with pytest.raises(HostError, match=r"no cloudsim\*\.jar"):
        build_at(tmp_path).check()


def test_a_changed_interface_is_named_in_one_line(edgecloudsim, tmp_path):
    build = copy_of(edgecloudsim.build, tmp_path)
    file = build.class_file("utils.SimLogger")
    file.write_bytes(file.read_bytes().replace(b"taskExecuted", b"taskComputed"))
    with pytest.raises(HostError, match=r"differs from v4\.0 to v5\.1") as refusal:
        host_on(build).extension_class_path()
    assert re.fullmatch(r".*SimLogger has no method taskExecuted\(int\)\.", str(refusal.value))


def test_a_method_that_an_interface_gained_is_named():
    output = (
        "A.java: error: A is not abstract and does not override abstract method meter() in Maker\n"
        "record A()\n^\nB.java:3: error: cannot find symbol\n2 errors"
    )
    assert compile_failure(output) == "Maker asks for the method meter() (2 differences in all)"
