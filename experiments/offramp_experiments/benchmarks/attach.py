"""Tasks a second in sample_app5 at 1,800 vehicles, for each way of attaching one network.

The untrained network draws its targets about evenly, as RANDOM does, so the simulator has the same
work. The runs in the JVM are timed whole, from a cold start; those in Python, once they are warm.
"""

import time
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import torch
from py4j.java_gateway import CallbackServerParameters

from offramp.attach import AppBatch, AppEnv, Application, load_application
from offramp.hosts import NotLinkedError
from offramp.layout import Array
from offramp_agents.app_ppo import jvm_layers
from offramp_agents.networks import Stack, one_thread
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._sample_app5 import stock_rate

_ENVS = 16
_WARM_UP_S, _MEASURED_S = 15, 5
_PYTHON_MINUTES, _CALLBACK_MINUTES = 10, 0.55


def _draw(network: Stack, obs: Array, luck: Array | float) -> Array:
    """[batch] targets for observations [batch, 1, features]."""
    with torch.inference_mode():
        upto = network(network.split(obs))[0].softmax(dim=0).cumsum(dim=0).numpy()
    return (upto[:-1] < luck).sum(axis=0)


def _in_jvm(application: Application, **who: Any) -> float:
    with AppBatch(application, **who) as batch:
        started, tasks = time.perf_counter(), 0
        batch.start([0])
        while not batch.over:
            tasks += int(batch.step().counted.sum())
        return tasks / (time.perf_counter() - started)


def _per_task(application: Application, network: Stack) -> float:
    with AppEnv(application, _ENVS) as env:
        obs, info = env.reset(seed=0)
        for seconds in (_WARM_UP_S, _MEASURED_S):
            started, tasks = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - started) < seconds:
                tasks += int(np.count_nonzero(info["active"]))
                obs, _, _, _, info = env.step(_draw(network, obs, info["state"].luck[:, 0]))
    return tasks / elapsed


class _Getters:
    """The usual way: Java calls back for each task, and Python asks for each value."""

    class Java:
        implements: ClassVar = ["java.util.function.ToIntBiFunction"]

    def __init__(self, network: Stack) -> None:
        self._network, self._random = network, np.random.default_rng(0)
        self.times: list[float] = []

    def applyAsInt(self, task: Any, manager: Any) -> int:
        if not self.times:
            kinds = "edu.boun.edgecloudsim.core.SimSettings$NETWORK_DELAY_TYPES"
            links = task.getClass().getClassLoader().loadClass(kinds).getEnumConstants()
            self._links = [link for link in links if link.name() != "MAN_DELAY"]
            self._model = manager.getNetworkModel()
            self._servers = manager.getEdgeServerManager(), manager.getCloudServerManager()
        values = [task.getCloudletLength() / 20_000, task.getTaskType()]
        values += [task.getCloudletFileSize() / 40, task.getCloudletOutputSize() / 80]
        values += [servers.getAvgUtilization() / 100 for servers in self._servers]
        values += [self._model.estimateUploadDelay(link, task) for link in self._links]
        values += [self._model.estimateDownloadDelay(link, task) for link in self._links]
        obs = np.resize(np.array(values, np.float32), (1, 1, self._network.widths[0]))
        self.times.append(time.perf_counter())
        return int(_draw(self._network, obs, self._random.random())[0])


def _by_callback(application: Application, network: Stack) -> float:
    chooser = _Getters(network)
    with AppBatch(application, network=jvm_layers(network)) as batch:
        gateway = batch.jvm.gateway
        token = gateway.gateway_parameters.auth_token
        gateway.start_callback_server(
            CallbackServerParameters(
                port=0,
                auth_token=token,
                daemonize=True,
                daemonize_connections=True,
                accept_timeout=0.2,
            )
        )
        server = gateway.java_gateway_server
        port = gateway.get_callback_server().get_listening_port()
        server.resetCallbackClient(server.getCallbackClient().getAddress(), port)
        batch.start([0])
        batch.call_back(chooser)
        while not batch.over:
            batch.step()
    warm = chooser.times[len(chooser.times) // 2 :]
    return (len(warm) - 1) / (warm[-1] - warm[0])


def run() -> Iterator[Timing]:
    def sample_app5(**changes: float) -> Application:
        return load_application("sample_app5", {"warm_up_minutes": 0, **changes}).linked()

    try:
        whole = sample_app5()
    except NotLinkedError as error:
        yield Timing("attached to sample_app5", note=str(error))
        return
    network = Stack(1, (len(whole.features), 64, 64, 3), 0.01, torch.Generator().manual_seed(0))
    stock = stock_rate()
    yield stock
    yield Timing("stock:RANDOM, attached", _in_jvm(whole, policy="RANDOM"), stock)
    rate = _in_jvm(whole, network=jvm_layers(network), drawn=True)
    yield Timing("network in the JVM", rate, stock, note="with trajectories")
    with one_thread():
        rate = _by_callback(sample_app5(minutes=_CALLBACK_MINUTES), network)
        usual = Timing("Py4J callback with getters", rate, stock, note="torch")
        yield usual
        rate = _per_task(sample_app5(minutes=_PYTHON_MINUTES), network)
        yield Timing("Python, task by task", rate, usual, note=f"torch, {_ENVS} simulations")
