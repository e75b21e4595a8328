import shutil
import subprocess
import sys
from contextlib import contextmanager

import grpc
import numpy as np
import pytest

from agent_tools import (
    FAULTS,
    OFFRAMP,
    OWN,
    ROOT,
    SMALL,
    TEN_LINES,
    assert_survives_fault,
    checkpoint,
    outcomes,
)
from offramp import SettingError, VectorEnv, load_scenario
from offramp_agents.protocol import AgentError
from offramp_agents.remote import service, transport
from offramp_agents.remote.service import serving
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.benchmarks import remote
from offramp_proto.policy_pb2 import ActRequest, Array, OpenRequest
from offramp_proto.policy_pb2_grpc import PolicyStub
from support import assert_same, offramp

PROTOC = [sys.executable, "-m", "grpc_tools.protoc", "--python_out=.", "--grpc_python_out=."]


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("OFFRAMP_TOKEN", raising=False)


@contextmanager
def stub_for(text):
    with (
        serving(AgentSpec(text)) as name,
        transport.channel_to(name.removeprefix("grpc://")) as channel,
    ):
        yield PolicyStub(channel)


def status(method, request):
    with pytest.raises(grpc.RpcError) as refusal:
        method(request, timeout=30)
    return refusal.value.code().name


@pytest.mark.parametrize(
    ("scenario", "text"),
    [
        ("three-tier", "randomss"),
        ("three-tier", "greedy"),
        ("three-tier", TEN_LINES),
        ("three-tier", f"{OWN}:Counting"),
        ("three-tier", f"{OWN}:OwnFunctions"),
        ("partial", "equal-finish"),
        ("partial", "deadline-first"),
        ("combined", f"{OWN}:Placing"),
    ],
)
def test_results_over_grpc_are_identical(scenario, text):
    scenario = load_scenario(scenario, {"vehicles": 8, "slots": 12})
    with serving(AgentSpec(text)) as name:
        for _ in range(2):
            assert_same(outcomes(name, scenario), outcomes(text, scenario))


def test_the_serve_command_hosts_a_checkpoint(tmp_path, host):
    folder = checkpoint("mappo,episodes=4,envs=2,sample=true", tmp_path)
    command = [*OFFRAMP, "serve", folder, "--listen=127.0.0.1:0", "--stop-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        name = server.stdout.readline().decode().split()[-1]
        assert_same(outcomes(name, host=host), outcomes(folder, host=host))
    assert server.returncode == 0


def test_an_agent_that_reads_old_states_is_told_to_have_all_sent():
    text = f"{OWN}:Remembering"
    with serving(AgentSpec(text)) as name:
        with pytest.raises(AgentError, match="send_all=true"):
            outcomes(name)
        assert_same(outcomes(f"{name},send_all=true"), outcomes(text))


def test_a_client_from_the_proto_file_alone_works(tmp_path):
    shutil.copy(ROOT / "proto/offramp_proto/policy.proto", tmp_path)
    client = shutil.copy(ROOT / "examples/grpc_client.py", tmp_path)
    subprocess.run([*PROTOC, "-I.", "policy.proto"], cwd=tmp_path, check=True)
    with serving(AgentSpec("randomss")) as name:
        command = [sys.executable, client, name.removeprefix("grpc://")]
        assert subprocess.check_output(command, text=True) == "tiers 0 1 2\n"


def test_the_generated_code_is_current(tmp_path):
    protos = sorted((ROOT / "proto/offramp_proto").glob("*.proto"))
    subprocess.run([*PROTOC, "--pyi_out=.", f"-I{ROOT}/proto", *protos], cwd=tmp_path, check=True)
    made = {file.name: file.read_text() for file in (tmp_path / "offramp_proto").iterdir()}
    assert made == {file.name: file.read_text() for file in protos[0].parent.glob("*_pb2*")}


@pytest.mark.parametrize(("fault", "message"), FAULTS.items())
def test_a_served_fault_names_the_agent_and_leaves_the_environment_usable(fault, message):
    with serving(AgentSpec(f"{OWN}:Faulty,fault={fault}")) as name:
        assert_survives_fault(name, message)


@pytest.mark.parametrize("fault", ["nan", "shape", "range"])
def test_the_client_checks_a_server_that_does_not(fault, monkeypatch):
    monkeypatch.setattr(service.Session, "described", lambda self: {})
    spec = AgentSpec(f"{OWN}:Faulty,fault={fault}")
    unguarded = spec.make(SMALL).agent
    unguarded.interface = spec.make(SMALL).interface
    spec = type("Unguarded", (AgentSpec,), {"make": lambda self, scenario: unguarded})(spec.text)
    with serving(spec) as name:
        assert_survives_fault(name, FAULTS[fault])


def test_a_slow_agent_meets_the_deadline():
    with serving(AgentSpec(f"{OWN}:Faulty,fault=slow")) as name:
        assert_survives_fault(f"{name},timeout_s=1", "no answer in 1 s")


def test_a_service_that_has_gone_is_named():
    with serving(AgentSpec("edge")) as name:
        agent = AgentSpec(name).make(SMALL)
    with VectorEnv(SMALL, agent.interface) as env:
        with pytest.raises(AgentError, match=f"Agent {name}: UNAVAILABLE"):
            agent.act(*env.reset(seed=0))
        assert env.step(np.ones((1, 8)))[4]["state"].step == 1
    agent.close()


def test_a_token_is_checked(monkeypatch):
    with serving(AgentSpec("edge"), token="right") as name:
        assert name.startswith("grpc://127.0.0.1:")
        for token in ("", "wrong"):
            monkeypatch.setenv("OFFRAMP_TOKEN", token)
            with pytest.raises(AgentError, match=r"UNAUTHENTICATED.*OFFRAMP_TOKEN"):
                outcomes(name)
        monkeypatch.setenv("OFFRAMP_TOKEN", "right")
        assert_same(outcomes(name), outcomes("edge"))


@pytest.mark.parametrize(
    ("text", "address", "message"),
    [
        ("edge", "0.0.0.0:0", "needs a token"),
        ("edge", "[::]:0", "needs a token"),
        ("edge", "50051", "HOST:PORT"),
        ("mappo", "127.0.0.1:0", "untrained"),
        ("egde", "127.0.0.1:0", "did you mean 'edge'"),
    ],
)
def test_serving_is_refused_before_anything_listens(text, address, message, monkeypatch):
    monkeypatch.delattr(grpc, "server")
    with pytest.raises(SettingError, match=message), serving(AgentSpec(text), address):
        pass


def test_serve_defaults_to_loopback():
    assert "default: 127.0.0.1:50051" in " ".join(offramp("serve", "--help").stdout.split())


def test_an_address_in_use_is_not_taken_over(tmp_path_factory):
    for address in ("127.0.0.1:0", f"unix:{tmp_path_factory.mktemp('s')}/s"):
        with serving(AgentSpec("edge"), address) as name:
            taken = name.removeprefix("grpc://")
            with pytest.raises(SettingError, match="listen"), serving(AgentSpec("cloud"), taken):
                pass
            assert_same(outcomes(name), outcomes("edge"))


def test_bad_requests_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(service, "MAX_SESSIONS", 2)
    (tmp_path / "own.yaml").write_text("extends: three-tier")
    with stub_for("edge") as policy:
        for request in (OpenRequest(name=str(tmp_path / "own.yaml")), OpenRequest(json="{")):
            assert status(policy.Open, request) == "INVALID_ARGUMENT"
        oldest, _, session = (policy.Open(OpenRequest(name="three-tier")).session for _ in "abc")
        assert status(policy.Act, ActRequest(session=oldest)) == "NOT_FOUND"
        short = {"obs": Array(type=Array.FLOAT32, shape=[2**31, 2**31], data=b"1234")}
        assert status(policy.Act, ActRequest(session=session, arrays=short)) == "INVALID_ARGUMENT"
        assert (
            status(policy.Act, ActRequest(session=session, supplement=True)) == "INVALID_ARGUMENT"
        )
        assert policy.Act(ActRequest(session=session)).needs.arrays == ["obs"]


def test_the_service_limits_a_messages_size(monkeypatch):
    monkeypatch.setattr(transport, "MAX_MESSAGE_BYTES", 10_000)
    with serving(AgentSpec("edge")) as name:
        monkeypatch.undo()
        with transport.channel_to(name.removeprefix("grpc://")) as channel:
            assert status(PolicyStub(channel).Open, OpenRequest(json=" " * 20_000)) == (
                "RESOURCE_EXHAUSTED"
            )


def test_no_stored_or_sent_data_is_read_as_pickle():
    folders = ("agents", "bridge", "proto", "experiments", "examples")
    sources = {file: file.read_text() for one in folders for file in (ROOT / one).rglob("*.py")}
    assert len(sources) > 50
    # An environment can be pickled by the user's tools, but no code of ours reads one.
    words = ("import pickle", "pickle import", "pickle.", "_pickle", "cloudpickle")
    words += ("torch.load", "np.load", ".recv()")
    found = [file.name for file, text in sources.items() if any(word in text for word in words)]
    # The last two copy the user's own objects in memory. The first keeps our machine code in the
    # user's cache, in Numba's format.
    assert sorted(found) == ["compiled.py", "digests.py", "objects.py"]


def test_the_benchmark_compares_each_agent_with_itself(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    timings = list(remote.run(envs=2, turns=1))
    assert [one.baseline for one in timings] == [None, timings[0], None, timings[2]]
