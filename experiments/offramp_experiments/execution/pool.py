"""Runs jobs in this process or in several, each of which keeps its JVMs warm."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from math import inf
from multiprocessing.connection import Connection
from multiprocessing.queues import SimpleQueue
from typing import cast

from loky.backend import get_context

from offramp import SimulatorError
from offramp.runtime.cores import usable_cores
from offramp.runtime.forks import ending_forks
from offramp.runtime.jvm import Jvm
from offramp_agents.specs.kinds import Bundled
from offramp_experiments.execution.cell_work import Job, Report, Setup, run_cell
from offramp_experiments.execution.monitor import Monitor
from offramp_java.scratch import remove_abandoned

_AHEAD = 4
"""Jobs handed out for each process, so that none waits and a long list costs nothing."""
_MOST_DEFAULT_PROCESSES = 8
_WORKER_START_S = 2.0
"""About what a new process needs for its imports and its JVM."""
_BRIEF_VEHICLE_EPISODES = 2000
"""A bundled rule takes about as long to play these."""
_reports: SimpleQueue[Report]


def _end_with_parent(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _start_worker(reports: SimpleQueue[Report], lifeline: Connection) -> None:
    global _reports
    _reports = reports
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()


def _in_worker(setup: Setup, job: Job) -> None:
    for host in setup.hosts:
        Jvm.lease(host)  # Never released: it ends with this process.
    with ending_forks():
        run_cell(setup, job, _reports.put)


def run_locally(setup: Setup, monitor: Monitor, processes: int | None) -> None:
    """An error in one job ends all.

    With `processes` None there is one for each core, unless the jobs are done sooner without.
    """
    jobs = monitor.jobs
    if processes is None:
        processes = min(usable_cores(), _MOST_DEFAULT_PROCESSES)
        if processes > 1 and all(map(_is_brief, jobs)):
            jobs = _in_this_process(setup, monitor, jobs, _WORKER_START_S)
    if (processes := min(processes, len(jobs))) > 1:
        try:
            _in_processes(replace(setup, threads=1), monitor, jobs, processes)
        finally:
            remove_abandoned()  # Workers end without cleaning up.
    elif jobs:
        _in_this_process(setup, monitor, jobs)


def _is_brief(job: Job) -> bool:
    """Nothing is known of how long a user's own agent takes."""
    cell = job.cell
    if job.record.training or cell.needs_edgecloudsim or not isinstance(cell.agent_kind, Bundled):
        return False
    return cell.episodes * (cell.problem.vehicles or inf) <= _BRIEF_VEHICLE_EPISODES


def _in_this_process(
    setup: Setup, monitor: Monitor, jobs: Sequence[Job], within_s: float = inf
) -> Sequence[Job]:
    """Gives the jobs that it has not begun within that time."""
    with ExitStack() as leases:
        for host in setup.hosts:
            leases.enter_context(Jvm.lease(host))
        stop_s = time.monotonic() + within_s
        for done, job in enumerate(jobs, 1):
            with ending_forks():
                run_cell(setup, job, monitor.hear)
            monitor.finish(job)
            if time.monotonic() >= stop_s:
                return jobs[done:]
    return []


def _in_processes(setup: Setup, monitor: Monitor, jobs: Sequence[Job], processes: int) -> None:
    context = get_context("loky")  # Unlike `spawn`, its workers do not run the user's script again.
    reports: SimpleQueue[Report] = context.SimpleQueue()
    lifeline, held = multiprocessing.Pipe(duplex=False)
    others = set(multiprocessing.active_children())
    waiting = iter(jobs)
    pending: dict[Future[None], Job] = {}
    pool = ProcessPoolExecutor(processes, context, _start_worker, (reports, lifeline))
    with lifeline, held, pool:
        try:
            while True:
                for job in islice(waiting, _AHEAD * processes - len(pending)):
                    pending[pool.submit(_in_worker, setup, job)] = job
                if not pending:
                    return
                finished, _ = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED)
                while not reports.empty():
                    monitor.hear(reports.get())
                for future in sorted(finished, key=lambda one: one.exception() is not None):
                    future.result()
                    monitor.finish(pending.pop(future))
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                with suppress(ProcessLookupError):
                    os.kill(cast(int, worker.pid), signal.SIGKILL)
            if isinstance(error, BrokenProcessPool):
                raise SimulatorError(
                    "A worker process died; was the machine out of memory?"
                ) from None
            raise
