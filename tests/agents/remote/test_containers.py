"""Most of these need a Docker engine and the image `offramp`, from `docker compose build`."""

import io
import shutil
import subprocess
import sys
import tarfile

import docker
import pandas as pd
import pytest
from docker.errors import DockerException, NotFound
from ruamel.yaml import YAML

from agent_tools import (
    OWN,
    ROOT,
    SMALL,
    TEN_LINES,
    assert_survives_fault,
    checkpoint,
    outcomes,
)
from offramp import OfframpError, load_scenario
from offramp_agents.remote.container import _Copies
from offramp_agents.specs.registry import AgentSpec
from study_tools import eventually
from support import assert_same


@pytest.fixture(scope="module")
def engine():
    try:
        client = docker.from_env()
        client.images.get("offramp")
    except DockerException as error:
        pytest.skip(f"no Docker engine with the image offramp: {error}")
    yield client
    client.close()


@pytest.fixture
def one_container(engine, monkeypatch):
    """The test makes one container, and it is gone afterwards."""
    made, create = [], docker.APIClient.create_container

    def noting(*arguments, **keywords):
        made.append(create(*arguments, **keywords))
        return made[-1]

    monkeypatch.setattr(docker.APIClient, "create_container", noting)
    yield
    [container] = made
    assert engine.containers.list(all=True, filters={"id": container["Id"]}) == []


@pytest.mark.parametrize("text", ["greedy", TEN_LINES, "checkpoint"])
def test_results_in_a_container_are_identical(one_container, text, tmp_path):
    if text == "checkpoint":
        text = f"{checkpoint('mappo,episodes=4,envs=2', tmp_path)},sample=true"
    assert_same(outcomes(f"docker:offramp,agent={text}"), outcomes(text))


def test_a_fault_in_a_container_names_the_agent(one_container):
    assert_survives_fault(f"docker:offramp,agent={OWN}:Faulty,fault=nan", "not a finite number")


@pytest.mark.parametrize(
    ("agent", "message"),
    [("egde", "(?s)the container ended.*did you mean 'edge'"), ("local", "`local` section")],
)
def test_a_container_that_fails_to_start_is_removed(one_container, agent, message):
    with pytest.raises(OfframpError, match=message):
        AgentSpec(f"docker:offramp,agent={agent}").make(SMALL)


def test_a_missing_image_is_not_pulled(engine):
    with pytest.raises(OfframpError, match="build or pull it first"):
        AgentSpec("docker:offramp:no-such-tag").make(SMALL)


def test_a_missing_engine_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    with pytest.raises(OfframpError, match="Agent docker:offramp: Docker is not running"):
        AgentSpec("docker:offramp").make(SMALL)


def test_the_container_goes_when_its_owner_is_killed(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path.parent))
    code = (
        "import offramp, sys; from offramp_agents.specs.registry import AgentSpec\n"
        "agent = AgentSpec('docker:offramp,agent=edge').make(offramp.load_scenario('three-tier'))\n"
        "print(agent.agent.container_id, flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as owner:
        container = engine.containers.get(owner.stdout.readline().strip())
        assert container.attrs["HostConfig"]["NetworkMode"] == "none"
        owner.kill()
    with pytest.raises(NotFound):  # noqa: PT012
        container.wait(condition="removed", timeout=60)
        container.reload()


def test_the_compose_profile_evaluates_an_agent_in_another_container(engine, tmp_path, monkeypatch):
    if not shutil.which("docker") or subprocess.run(["docker", "compose", "version"]).returncode:
        pytest.skip("no docker compose")
    monkeypatch.delenv("EDGECLOUDSIM_HOME", raising=False)
    monkeypatch.setenv("OFFRAMP_AGENT", "examples/own_agent.py:EdgeUnlessBusy")
    shutil.copy(ROOT / "compose.yaml", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "docker").mkdir()
    compose = ["docker", "compose", "--profile", "remote"]
    try:
        subprocess.run(
            [*compose, "run", "--rm", "--pull=never", "remote"], cwd=tmp_path, check=True
        )
    finally:
        subprocess.run([*compose, "down", "--volumes"], cwd=tmp_path, check=True)
    [summary] = tmp_path.glob("results/*/summary.csv")
    qoe = pd.read_csv(summary).set_index("agent").qoe["grpc://unix:/run/offramp/policy.sock"]
    assert qoe == pytest.approx(outcomes(TEN_LINES, load_scenario("three-tier"), 100).qoe.mean())


def test_a_forked_child_that_exits_leaves_the_container(engine):
    code = """
import offramp, os, sys
from offramp_agents.specs.registry import AgentSpec
agent = AgentSpec("docker:offramp,agent=edge").make(offramp.load_scenario("three-tier"))
if not os.fork():
    sys.exit()
os.wait()
with offramp.vector_env() as env:
    print(agent.act(*env.reset(seed=0)).shape)
"""
    assert subprocess.check_output([sys.executable, "-c", code], timeout=120) == b"(1, 20)\n"


def test_files_are_packed_readable_without_a_method_that_early_pythons_lack(tmp_path, monkeypatch):
    monkeypatch.delattr(tarfile.TarInfo, "replace", raising=False)
    (tmp_path / "mine.py").touch(0o600)
    copies = _Copies(tmp_path)
    assert copies.inside("mine.py:Agent") == "/agent/0/mine.py:Agent"
    with tarfile.open(fileobj=io.BytesIO(copies.archive())) as archive:
        assert [(one.name, one.mode, one.uid) for one in archive] == [("agent/0/mine.py", 0o755, 0)]


def test_every_compose_service_builds_its_image():
    services = YAML(typ="safe").load(ROOT / "compose.yaml")["services"]
    for service in services.values():
        assert service["build"] == services["experiment"]["build"]
        assert service["pull_policy"] == "build"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_checkout_with_autocrlf_keeps_the_scripts_line_ends(tmp_path):
    scripts = "docker/entrypoint", ".ci/run", "Makefile"
    git = ["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/"]
    subprocess.run([*git, *scripts], cwd=ROOT, check=True)
    assert [name for name in scripts if b"\r" in (tmp_path / name).read_bytes()] == []


WRITE = "mkdir -p results/run/cells && date >> results/run/cells/one && id -u"
WAIT = "until [ -e /tmp/go ]; do sleep 0.05; done"


class Results:
    """Containers that share a results folder which root has made. The entrypoint starts `sh -c`."""

    def __init__(self, engine, folder):
        self.volume, self.containers, self._engine = engine.volumes.create(), [], engine
        (folder / "offramp").write_text('#!/bin/sh\nexec sh -c "$1"\n')
        (folder / "offramp").chmod(0o755)
        volumes = [f"{self.volume.name}:/srv/results", f"{folder}/offramp:/srv/offramp:ro"]
        volumes.append(f"{ROOT}/docker/entrypoint:/usr/local/bin/entrypoint:ro")
        self._options = {"user": "root", "working_dir": "/srv", "network_mode": "none"}
        self._options["volumes"] = volumes

    def start(self, script, checkout="/etc/passwd"):
        """Returns once it has printed. `checkout` is a file in the image; root owns the default."""
        variables = {"OFFRAMP_OWNER_OF": checkout, "PATH": "/srv:/usr/local/bin:/usr/bin"}
        container = self._engine.containers.run(
            "offramp", [script], environment=variables, detach=True, **self._options
        )
        self.containers.append(container)
        eventually(container.logs)
        return container

    def owners(self):
        command = ["results", "-printf", "%U:%G "]
        container = self._engine.containers.run(
            "offramp", command, entrypoint="find", detach=True, **self._options
        )
        self.containers.append(container)
        container.wait()
        return set(container.logs().decode().split())


@pytest.fixture
def results(engine, tmp_path):
    yield (results := Results(engine, tmp_path))
    for container in results.containers:
        container.remove(force=True)
    results.volume.remove()


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize(("checkout", "owner"), [("/etc/passwd", "0:0"), ("/work", "1000:1000")])
def test_a_stopped_runs_files_can_be_written_again_and_end_as_the_checkouts(
    results, killed, checkout, owner
):
    first = results.start(f"{WRITE}; {WAIT if killed else 'exit 3'}", checkout)
    if killed:
        first.kill()
    assert first.wait()["StatusCode"] == (137 if killed else 3)
    second = results.start(WRITE, checkout)
    assert (second.wait()["StatusCode"], second.logs()) == (0, b"1000\n")
    assert results.owners() == {owner}


def test_a_run_that_ends_does_not_take_roots_folder_from_another(results):
    both = [results.start(f"{WRITE}; {WAIT}; {WRITE}") for _ in range(2)]
    for container in both:
        container.exec_run("/usr/bin/touch /tmp/go")
        assert container.wait()["StatusCode"] == 0, container.logs()
    assert results.owners() == {"0:0"}
