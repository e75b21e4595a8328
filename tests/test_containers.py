"""These need a Docker engine and the image `offramp`, from `docker compose build`."""

import shutil
import subprocess
import sys

import docker
import pandas as pd
import pytest
from docker.errors import DockerException, NotFound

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
from offramp_agents.registry import AgentSpec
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
        "import offramp, sys; from offramp_agents.registry import AgentSpec\n"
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
