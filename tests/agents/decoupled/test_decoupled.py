import signal
from functools import partial

import grpc
import numpy as np
import pandas as pd
import psutil
import pytest
import torch

from agent_tools import SMALL, outcomes
from offramp import SettingError, load_scenario
from offramp_agents.decoupled import fleet
from offramp_agents.decoupled.management import AgentManagement
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.protocol import AgentError
from offramp_agents.remote.transport import channel_to, listening
from offramp_agents.remote.wire import read_arrays, write_arrays
from offramp_agents.specs.registry import AgentSpec
from offramp_proto.management_pb2 import FetchRequest, Signal, Trajectory
from offramp_proto.management_pb2_grpc import (
    AgentManagementStub,
    add_AgentManagementServicer_to_server,
)
from support import offramp

TINY = load_scenario(SMALL, {"vehicles": 3, "task_probability": 0.8})
BRIEF = "mappo,episodes=12,envs=4"


def trained(text, scenario=TINY):
    agent = AgentSpec(text).make(scenario)
    agent.train(Training(scenario))
    return agent


def weights(agent):
    return torch.nn.utils.parameters_to_vector(agent.network.parameters()).detach()


def vehicle_processes():
    return [one for one in psutil.Process().children() if "decoupled.vehicle" in str(one.cmdline())]


@pytest.fixture(scope="module")
def undisturbed():
    return trained(f"{BRIEF},decoupled=true")


@pytest.mark.parametrize(
    ("scenario", "settings"), [("three-tier", ""), ("combined", ",shared=true")]
)
def test_the_update_gets_what_local_training_gives_it(scenario, settings, monkeypatch):
    rollouts = []
    monkeypatch.setattr(
        "offramp_agents.mappo.Mappo.update", lambda self, rollout, done: rollouts.append(rollout)
    )
    scenario = load_scenario(scenario, {"vehicles": 3, "slots": 12, "task_probability": 0.8})
    for decoupled in ("", ",decoupled=true"):
        trained(f"mappo,episodes=4,envs=4{settings}{decoupled}", scenario)
    local, uploaded = map(vars, rollouts)
    np.testing.assert_allclose(local.pop("log_prob"), uploaded["log_prob"], atol=1e-5)
    for name, array in local.items():
        np.testing.assert_array_equal(array, uploaded[name], name, strict=True)


def test_decoupled_training_reaches_local_trainings_qoe():
    scenario = load_scenario("three-tier", {"vehicles": 6, "slots": 40})
    text = "mappo,episodes=320,envs=16"
    local, decoupled, random = (
        outcomes(one, scenario, 50).qoe.mean()
        for one in (text, f"{text},decoupled=true", "randomss")
    )
    assert decoupled == pytest.approx(local, abs=0.01)
    assert decoupled > random + 0.1


@pytest.mark.parametrize(
    ("blow", "method", "kind", "nth"),
    [
        (signal.SIGKILL, "tell", Signal.START, 2),
        (signal.SIGKILL, "tell", Signal.DECIDE, 18),
        (signal.SIGSTOP, "tell", Signal.DECIDE, 18),
        (signal.SIGSTOP, "tell", Signal.FINISH, 2),
        (signal.SIGKILL, "hear", Signal.FINISH, 2),
    ],
)
def test_a_vehicle_that_dies_or_stalls_rejoins_and_changes_nothing(
    undisturbed, monkeypatch, blow, method, kind, nth
):
    original, seen = getattr(fleet._Link, method), []

    def disturbed(link, *told):
        message = told[0] if told else Signal.FromString(link._told[-1])
        if link._number == 1 and message.kind == kind:
            seen.append(kind)
            if len(seen) == nth:
                if not told:
                    link._receive()  # It has uploaded, and its answer is lost.
                link.process.send_signal(blow)
        return original(link, *told)

    monkeypatch.setattr(fleet._Link, method, disturbed)
    agent = trained(f"{BRIEF},decoupled=true,patience_s=1")
    assert agent.facts["vehicle processes replaced"] >= 1
    assert torch.equal(weights(agent), weights(undisturbed))
    assert vehicle_processes() == []


def test_a_vehicle_that_keeps_dying_ends_the_training(monkeypatch):
    start = fleet._Link._start

    def doomed(link):
        start(link)
        if link._number == 2:
            link.process.kill()

    monkeypatch.setattr(fleet._Link, "_start", doomed)
    with pytest.raises(AgentError, match=r"Vehicle 2 died.*4 times in one round"):
        trained(f"{BRIEF},decoupled=true")
    assert vehicle_processes() == []


def trajectory(vehicle, version, **changes):
    """One step of one simulation."""
    one = np.ones((1, 1), np.float32)
    arrays = {
        "obs": np.zeros((2, 1, 4), np.float32),
        "mask": np.ones((1, 1, 3), bool),
        "action": one.astype(np.uint8),
        **dict.fromkeys(("acted", "live"), one > 0),
        **dict.fromkeys(("log_prob", "reward", "credit"), one),
    }
    message = Trajectory(vehicle=vehicle, version=version)
    write_arrays(message.arrays, arrays | changes)
    return message


def test_stale_repeated_and_broken_uploads_are_refused():
    actors = Stack(2, (4, 3), 1, torch.Generator())
    edge = AgentManagement(actors, vehicles=2, steps=1, envs=1)
    add = partial(add_AgentManagementServicer_to_server, edge)
    with listening(add, "127.0.0.1:0", None) as address, channel_to(address) as channel:
        stub, other = AgentManagementStub(channel), np.full((1, 1), 9, np.float32)

        def refusal(*arguments, **changes):
            with pytest.raises(grpc.RpcError) as refused:
                stub.Upload(trajectory(*arguments, **changes))
            return refused.value.code().name

        for version in range(2):
            assert refusal(0, version) == "FAILED_PRECONDITION"
            edge.publish()
            actor = stub.Fetch(FetchRequest(vehicle=1))
            assert actor.version == version
            assert np.array_equal(read_arrays(actor.weights)["weight0"], actors.weight0[1].detach())
            assert refusal(0, 1 - version, reward=other) == "FAILED_PRECONDITION"
            stub.Upload(trajectory(0, version))
            assert refusal(0, version, reward=other) == "ALREADY_EXISTS"
            assert refusal(2, version) == "INVALID_ARGUMENT"
            assert refusal(1, version, reward=other * np.nan) == "INVALID_ARGUMENT"
            assert refusal(1, version, reward=other[0]) == "INVALID_ARGUMENT"
            assert refusal(1, version, action=other.astype(np.uint8)) == "INVALID_ARGUMENT"
            with pytest.raises(AgentError, match=r"Vehicles \[1\] have not uploaded"):
                edge.collect()
            stub.Upload(trajectory(1, version))
            assert edge.collect().reward.tolist() == [[[1, 1]]]


def test_the_report_gives_the_bytes_and_the_checkpoint_is_an_ordinary_one(tmp_path):
    agent = "madrlss,decoupled=true,episodes=2,envs=2"
    options = ["--set=vehicles=2", "--episodes=2", "--host=builtin", f"--out={tmp_path}"]
    done = offramp("compare", "three-tier", agent, *options)
    assert done.returncode == 0, done.stderr
    facts = pd.read_csv(tmp_path / "facts.csv").set_index("fact").value
    payloads = {
        "trajectory bytes for each episode": 161 * 13 * 4 + 160 * (3 + 1 + 2 + 3 * 4),
        "actor bytes a vehicle receives in a round": 4 * (14 * 64 + 65 * 64 + 65 * 3),
    }
    for fact, payload in payloads.items():
        assert payload < facts[fact] < payload + 300
    assert "actor bytes in the paper" in (tmp_path / "report.html").read_text()
    [folder] = (tmp_path / "checkpoints").iterdir()
    assert "decoupled" not in (folder / "agent.json").read_text()
    qoe = outcomes(folder, load_scenario("three-tier", {"vehicles": 2}), 2).qoe.mean()
    assert qoe == pytest.approx(pd.read_csv(tmp_path / "summary.csv").qoe[0])


def test_scenarios_that_decide_task_by_task_are_refused():
    with pytest.raises(SettingError, match="decide together"):
        AgentSpec("mappo,decoupled=true").make(load_scenario("partial"))
