"""A training that stops and resumes, and one on another device."""

from importlib import import_module

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from offramp import HostError, SettingError, load_scenario, vector_env
from offramp.errors import StorageError
from offramp_agents.journal import Journal
from offramp_agents.learning.devices import require_device
from offramp_agents.learning.snapshot import read_snapshot, write_snapshot
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec

SMALL = {"vehicles": 3, "slots": 6}
DQN = "episodes=9,envs=3,batch=8,target_every=4,buffer_size=20,hidden=[8]"
LEARNERS = [
    ("three-tier", "madrlss,episodes=8,envs=2"),
    ("partial", "mappo,episodes=8,envs=2"),
    ("three-tier", f"mad3qnss,{DQN}"),
    ("partial", f"ddqn,{DQN}"),  # Its simulations end their episodes at different steps.
    ("three-tier", "candidate-ppo,rounds=4,imitation=2,tasks=100"),
]


class StopError(Exception):
    pass


def train(scenario, text, stop_after=None, **options):
    """The weights, the curve, the facts, and the number of calls of `progress`."""
    shares = []

    def on_progress(share):
        shares.append(share)
        if len(shares) == stop_after:
            raise StopError

    training = Training(load_scenario(scenario, SMALL), 1, on_progress=on_progress, **options)
    agent = AgentSpec(text).make(training.scenario)
    agent.train(training)
    weights = [one.numpy().tobytes() for one in agent.network.state_dict().values()]
    return weights, repr(training.curve), getattr(agent, "facts", None), len(shares)


@pytest.mark.parametrize(("scenario", "text"), LEARNERS)
def test_a_training_that_is_stopped_again_and_again_ends_as_an_undisturbed_one(
    scenario, text, tmp_path
):
    *whole, points = train(scenario, text)
    options = {"snapshot_file": tmp_path / "snapshot", "snapshot_every_s": 0}
    for _ in range(points - 1):
        with pytest.raises(StopError):
            train(scenario, text, stop_after=2, **options)
    assert train(scenario, text, **options) == (*whole, 1)


def test_decoupled_training_resumes_with_its_traffic_counts(tmp_path):
    text = "mappo,episodes=3,envs=1,decoupled=true"
    options = {"snapshot_file": tmp_path / "snapshot", "snapshot_every_s": 0}
    with pytest.raises(StopError):
        train("three-tier", text, stop_after=3, **options)
    assert train("three-tier", text, **options) == (*train("three-tier", text)[:3], 1)


def test_a_journal_brings_simulations_back_to_mid_episode(host):
    random = np.random.default_rng(0)
    with vector_env("partial", 3, host=host, **SMALL) as env:
        info, journal = env.reset(seed=5)[1], Journal(env)
        for _ in range(31):
            mask = info["action_mask"]
            obs, *_, info = journal.step((random.random(mask.shape) + mask).argmax(axis=2))
        saved = journal.state_dict()
        assert len(set(saved["steps"])) > 1
        assert saved["episode"].all()
        env.reset(seed=5)
        np.testing.assert_array_equal(Journal(env).replay(saved)[0], obs)


def test_state_is_not_gathered_before_it_is_due(tmp_path):
    training = Training(
        load_scenario("partial"), snapshot_file=tmp_path / "s", snapshot_every_s=1e9
    )
    training.snapshot(lambda: pytest.fail("it was asked for"))
    assert training.resume() is None


def test_a_snapshot_keeps_types_and_refuses_what_would_need_pickle(tmp_path):
    shared = torch.arange(6.0).reshape(2, 3)
    state = {
        0: (2**100, 0.1, float("inf"), None, "é", [True]),
        "arrays": [np.eye(2, dtype=bool)[::-1], np.zeros((0, 3), np.int8), np.float32(0.1)],
        "tensors": [shared, shared.T, torch.tensor(3)],
    }
    write_snapshot(file := tmp_path / "snapshot", state)
    with pytest.raises(SettingError, match="not <object"):
        write_snapshot(file, [object()])
    assert repr(read_snapshot(file)) == repr(state)
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(StorageError, match="delete it"):
        read_snapshot(file)


@pytest.mark.parametrize(
    ("old", "new"),
    [(np.full(50, 0.5).tobytes(), bytes(400)), (b"1234", b"1235"), (b"checksum", b"checksun")],
    ids=["array", "number", "header"],
)
def test_a_snapshot_with_changed_bytes_is_refused(tmp_path, old, new):
    write_snapshot(file := tmp_path / "snapshot", {"rounds": 1234, "values": np.full(100, 0.5)})
    file.write_bytes(file.read_bytes().replace(old, new, 1))
    with pytest.raises(StorageError, match="does not match its checksum"):
        read_snapshot(file)


class LikeAGpu(TorchDispatchMode):
    """Refuses to mix devices, and lets `meta` tensors, which hold no values, be read as zeros."""

    updates = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.__name__
        tensors = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
        moves = name.startswith(("_to_copy.", "to."))
        if moves and args[0].is_meta and str(kwargs.get("device")) == "cpu":
            return torch.zeros_like(args[0], device="cpu")
        if not name.startswith("copy_"):
            assert len({one.device for one in tensors if one.ndim}) <= 1, name
        self.updates += name.startswith("_fused_adam") and all(one.is_meta for one in tensors)
        return function(*args, **kwargs)


@pytest.mark.filterwarnings("ignore:.*copying from a non-meta")
@pytest.mark.parametrize(
    "text",
    [
        "mappo,episodes=2,envs=1",
        "mad3qnss,episodes=1",
        "candidate-ppo,rounds=3,imitation=1,tasks=100",
    ],
)
def test_training_keeps_to_its_device_and_leaves_a_network_on_the_cpu(text, tmp_path, monkeypatch):
    adam = import_module("torch.optim.adam")
    monkeypatch.setattr(adam, "_device_dtype_check_for_fused", lambda tensor: None)
    options = {"device": "meta", "snapshot_file": tmp_path / "snapshot", "snapshot_every_s": 0}
    with LikeAGpu() as device:
        with pytest.raises(StopError):
            train("three-tier", text, stop_after=2, **options)
        before = device.updates
        weights, *_ = train("three-tier", text, **options)
    assert device.updates > before > 0
    assert len(weights) == 6


def test_a_device_that_is_absent_is_named():
    with pytest.raises(HostError, match="no device cuda:99: torch"):
        require_device("cuda:99")
    with pytest.raises(SettingError, match="choose from cpu, cuda"):
        require_device("gpu")
