"""A Ray node's end of a run. It gets all files by value, and hands all results back so."""

import json
import os
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue
from shutil import rmtree
from typing import Any

from offramp import HostError, OfframpError
from offramp.runtime.builds import HOME_VARIABLE, Build, linked_builds
from offramp.runtime.forks import ending_forks
from offramp.runtime.hosts import Host, host_on
from offramp.runtime.jvm import Jvm
from offramp.runtime.storage import write_whole
from offramp_agents.learning.checkpoint import DESCRIPTION
from offramp_agents.learning.devices import require_device
from offramp_agents.specs.files import files_in
from offramp_experiments.execution.cell_work import Job, Report, Setup, run_cell
from offramp_experiments.study.fingerprint import build_digest, file_digest, software, what_changed
from offramp_experiments.study.inputs import inputs_of
from offramp_java.owned import TemporaryFolder

_NEWS_EVERY_S = 0.5


def portable_software() -> dict[str, Any]:
    """What must be equal on all machines. CPU and CUDA builds of a version count as equal."""
    own = software()
    versions = {name: one.partition("+")[0] for name, one in own["versions"].items()}
    return own | {"versions": versions | {"python": None}}  # Ray checks Python's.


@dataclass(frozen=True)
class Parcel:
    """A job with what it needs."""

    job: Job
    """With the paths of its inputs as they are on the worker."""
    files: Mapping[Path, bytes]
    """Those that the worker does not have yet."""
    installed: Mapping[str, str]
    """The digests of an installed agent's sources."""
    snapshot: bytes | None


@dataclass
class News:
    reports: list[Report] = field(default_factory=list)
    snapshot: bytes | None = None
    results: dict[Path, bytes] | None = None
    error: OfframpError | None = None


@dataclass(frozen=True)
class WorkerPaths:
    """Where a worker keeps the user's files, and its own copy of each build."""

    root: Path
    homes: Mapping[Build, Build]


def _own_builds(wanted: Mapping[Build, str]) -> dict[Build, Build]:
    own = {build_digest(build): build for build in linked_builds()} if wanted else {}
    for build, digest in wanted.items():
        if digest not in own:
            raise HostError(
                f"It has no linked copy of the EdgeCloudSim build {build.home}. Copy that folder "
                "there and run `offramp link` on it, or use --host builtin."
            )
    return {build: own[digest] for build, digest in wanted.items()}


class Worker:
    """Runs one job at a time, in a thread, so that it can answer `news` meanwhile."""

    def __init__(self) -> None:
        self._for_life = ExitStack()
        self._scratch = self._for_life.enter_context(TemporaryFolder())
        self._root = self._scratch / "files"
        self._thread = ThreadPoolExecutor(1)
        self._reports: SimpleQueue[Report] = SimpleQueue()

    def open(
        self, setup: Setup, expected: dict[str, Any], builds: Mapping[Build, str]
    ) -> WorkerPaths:
        """`builds` are in the user's order, with their digests."""
        if changes := what_changed(expected, portable_software()):
            raise HostError(f"Its software differs from this machine's: {changes}.")
        require_device(setup.device)
        homes = _own_builds(builds)
        os.environ[HOME_VARIABLE] = os.pathsep.join(str(build.home) for build in homes.values())

        def own(host: Host) -> Host:
            return host_on(host.build and homes[host.build])

        self._setup = replace(
            setup, host=own(setup.host), train_host=own(setup.train_host), threads=1
        )
        for host in self._setup.hosts:
            self._for_life.enter_context(Jvm.lease(host))
        return WorkerPaths(self._root, homes)

    def close(self) -> None:
        self._for_life.close()

    def start(self, parcel: Parcel) -> News:
        folder, snapshot = self._scratch / "results", self._scratch / "snapshot"
        self._job = replace(parcel.job, folder=folder, snapshot=snapshot)
        rmtree(folder, ignore_errors=True)
        snapshot.unlink(missing_ok=True)
        if parcel.snapshot:
            write_whole(snapshot, parcel.snapshot)
        self._sent = self._snapshot_version()
        for path, content in parcel.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
        if self._job.checkpoint:
            self._job.checkpoint.mkdir(parents=True, exist_ok=True)
        self._running: Future[None] = self._thread.submit(self._run, parcel.installed)
        return self.news()

    @ending_forks()
    def _run(self, expected: Mapping[str, str]) -> None:
        own = inputs_of([self._job.cell]).installed if expected else {}
        digests = {name: file_digest(file) for name, file in own.items()}
        if changes := what_changed({"files": expected}, {"files": digests}):
            raise HostError(f"The agent that is installed there differs: {changes}.")
        run_cell(self._setup, self._job, self._reports.put)

    def _snapshot_version(self) -> tuple[int, int] | None:
        with suppress(FileNotFoundError):
            status = self._job.snapshot.stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def news(self) -> News:
        """What has happened since the last call. A job that fails still hands in its snapshot."""
        ended = wait([self._running], _NEWS_EVERY_S).done
        news = News([self._reports.get() for _ in range(self._reports.qsize())])
        if ended:
            try:
                self._running.result()
                news.results = self._results()
                return news
            except OfframpError as error:
                news.error = type(error)(str(error).replace(str(self._root), ""))
        if (version := self._snapshot_version()) != self._sent:
            news.snapshot, self._sent = self._job.snapshot.read_bytes(), version
        return news

    def _results(self) -> dict[Path, bytes]:
        """A checkpoint's description gets the user's own paths back."""
        folder, root = self._job.folder, json.dumps(str(self._root), ensure_ascii=False)[1:-1]
        return {
            file.relative_to(folder): file.read_bytes().replace(root.encode(), b"")
            if file.name == DESCRIPTION
            else file.read_bytes()
            for file in files_in(folder)
        }
