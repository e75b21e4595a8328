"""Times the usual way to attach Python to EdgeCloudSim: a Py4J callback for each task."""

import time
from typing import Any, ClassVar

import numpy as np
import torch
from py4j.java_gateway import CallbackServerParameters

from offramp.attach import AppBatch, Application, load_application
from offramp.runtime.hosts import NotLinkedError
from offramp.state import Array
from offramp_agents.learning.app_ppo import jvm_layers
from offramp_agents.learning.networks import Stack, one_thread
from offramp_experiments.benchmarks import Timing

_NAME = "Py4J callback with getters"


def untrained(features: int) -> Stack:
    """It draws among three actions about evenly."""
    return Stack(1, (features, 64, 64, 3), 0.01, torch.Generator().manual_seed(0))


def draw(network: Stack, obs: Array, luck: Array | float) -> Array:
    """[batch] targets for observations [batch, 1, features]."""
    with torch.inference_mode():
        upto = network(network.split(obs))[0].softmax(dim=0).cumsum(dim=0).numpy()
    return (upto[:-1] < luck).sum(axis=0)


def sample_app5(**changes: float) -> Application:
    return load_application("sample_app5", {"warm_up_minutes": 0, **changes}).linked()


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
        return int(draw(self._network, obs, self._random.random())[0])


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


def callback_rate() -> Timing:
    try:
        application = sample_app5(minutes=0.7)
    except NotLinkedError as error:
        return Timing(_NAME, note=str(error))
    with one_thread():
        per_s = _by_callback(application, untrained(len(application.features)))
    return Timing(_NAME, per_s, note="sample_app5, torch")
