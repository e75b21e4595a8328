"""Runs jobs on a Ray cluster that shares no files with this machine."""

import logging
import os
import socket
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
from ray.exceptions import RayError, RayTaskError

from offramp import HostError, OfframpError, SettingError, SimulatorError
from offramp.runtime.builds import linked_builds
from offramp.runtime.storage import write_whole, writing
from offramp_agents.learning.devices import gpu_index
from offramp_experiments.execution.cell_work import Job, Setup
from offramp_experiments.execution.cluster_worker import (
    News,
    Parcel,
    Worker,
    WorkerPaths,
    portable_software,
)
from offramp_experiments.execution.monitor import Monitor
from offramp_experiments.folder.store import CHECKPOINT
from offramp_experiments.study.fingerprint import build_digest, file_digest
from offramp_experiments.study.inputs import Inputs, inputs_of

MAX_LOSSES = 3
"""Of workers on one job, or in a row before they had one."""
_CONNECT_S = 10
_QUIET_S = 60


def _require_listener(address: str) -> None:
    """Ray itself would try for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        machine, port = parts.hostname, parts.port
    except ValueError:
        machine = port = None
    if not (machine and port):
        raise SettingError(f"--ray takes auto or HOST:PORT, not {address!r}.")
    try:
        socket.create_connection((machine, port), _CONNECT_S).close()
    except OSError as error:
        raise HostError(f"No Ray cluster answers at {address}: {error}") from None


@contextmanager
def connected(address: str, device: str, jobs: int | None) -> Iterator[int]:
    """Joins a running cluster, and never starts one. Gives the number of workers to ask for."""
    if gpu_index(device):
        raise SettingError("Ray gives each worker a GPU of its own, so use --device cuda.")
    if address != "auto":
        _require_listener(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, RayError) as error:
        raise HostError(f"Could not join the Ray cluster at {address}: {error}") from None
    try:
        kind = "CPU" if device == "cpu" else "GPU"
        if not (room := int(ray.cluster_resources().get(kind, 0))):
            raise HostError(f"The Ray cluster at {address} has no {kind}.")
        yield jobs or room
    finally:
        ray.shutdown()


@dataclass
class _Remote:
    """A worker, as seen from here."""

    actor: Any
    paths: WorkerPaths | None = None
    job: Job | None = None
    has: set[Path] = field(default_factory=set)


class _Dispatcher:
    """A job goes only to a worker that has started, so none waits for room that never comes."""

    def __init__(self, setup: Setup, monitor: Monitor) -> None:
        self._monitor = monitor
        self._waiting = deque(monitor.jobs)
        self._calls: dict[Any, _Remote] = {}
        self._losses: Counter[int | None] = Counter()
        self._kind: Any = ray.remote(num_cpus=1, num_gpus=int(setup.device != "cpu"))(Worker)
        used = inputs_of([job.cell for job in monitor.jobs]).builds
        used |= {host.build for host in setup.hosts if host.build}
        ordered = [*(one for one in linked_builds() if one in used), *used] if used else []
        self._opening = setup, portable_software(), {one: build_digest(one) for one in ordered}

    def run(self, workers: int) -> None:
        for _ in range(min(workers, len(self._waiting))):
            self._hire()
        while self._waiting or any(remote.job for remote in self._calls.values()):
            ready, _ = ray.wait(list(self._calls), timeout=_QUIET_S)
            if not ready:
                self._monitor.console.print("Waiting for room on the Ray cluster.")
            for call in ready:
                self._answer(call, self._calls.pop(call))

    def _hire(self) -> None:
        actor = self._kind.remote()
        self._calls[actor.open.remote(*self._opening)] = _Remote(actor)

    def _answer(self, call: Any, remote: _Remote) -> None:
        try:
            answer = ray.get(call)
        except RayTaskError as error:
            if isinstance(error.cause, OfframpError | OSError):
                raise HostError(f"A Ray node cannot run this study. {error.cause}") from None
            raise
        except RayError as error:
            self._replace(remote, error)
            return
        if isinstance(answer, WorkerPaths):
            remote.paths, self._losses[None] = answer, 0
        else:
            self._take(remote, answer)
        if remote.job:
            self._calls[remote.actor.news.remote()] = remote
        elif self._waiting:
            remote.job = self._waiting.popleft()
            self._calls[remote.actor.start.remote(_parcel(remote, remote.job))] = remote
        else:
            ray.wait([remote.actor.close.remote()], timeout=_QUIET_S)
            ray.kill(remote.actor)

    def _take(self, remote: _Remote, news: News) -> None:
        job = remote.job
        assert job is not None
        for report in news.reports:
            self._monitor.hear(report)
        if news.snapshot:
            write_whole(job.snapshot, news.snapshot)
            self._losses[job.number] = 0
        if news.error:
            raise news.error
        if news.results is not None:
            with writing(job.folder):
                if job.record.training:
                    (job.folder / CHECKPOINT).mkdir(parents=True)
                for name, content in news.results.items():
                    (job.folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (job.folder / name).write_bytes(content)
            self._monitor.finish(job)
            remote.job = None

    def _replace(self, remote: _Remote, error: RayError) -> None:
        job = remote.job
        number, when = (job.number, f"on {job.cell}") if job else (None, "at its start")
        self._losses[number] += 1
        if self._losses[number] >= MAX_LOSSES:
            raise SimulatorError(f"A Ray worker was lost {when}, {MAX_LOSSES} times: {error}")
        self._monitor.console.print(f"A Ray worker was lost {when}; trying another.")
        ray.kill(remote.actor)
        if job:
            self._waiting.appendleft(job)
        self._hire()


def _parcel(remote: _Remote, job: Job) -> Parcel:
    assert remote.paths is not None
    inputs = Inputs(remote.paths.root, homes=remote.paths.homes)
    cell = inputs.visit(job.cell)
    checkpoint = job.checkpoint and inputs.place(job.checkpoint)
    files = {inputs.moved(file): file.read_bytes() for file in inputs.files - remote.has}
    remote.has |= inputs.files
    installed = {name: file_digest(file) for name, file in inputs.installed.items()}
    snapshot = job.snapshot.read_bytes() if job.snapshot.exists() else None
    return Parcel(replace(job, cell=cell, checkpoint=checkpoint), files, installed, snapshot)


def run_on_cluster(setup: Setup, monitor: Monitor, workers: int) -> None:
    """While `connected`. A lost worker's job goes on elsewhere, from its latest snapshot."""
    _Dispatcher(setup, monitor).run(workers)
