"""Runs jobs in this process or in several, each of which keeps its JVMs warm."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import partial
from multiprocessing.queues import SimpleQueue
from typing import TypeVar

from offramp import SimulatorError
from offramp.hosts import Host
from offramp.jvm import Jvm
from offramp_experiments.terminal import Progress

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Job, Callable[[float], None]], Result]

_reports: "SimpleQueue[tuple[int, float]]"


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _start_worker(reports: "SimpleQueue[tuple[int, float]]") -> None:
    global _reports
    _reports = reports
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _in_worker(work: Work[Job, Result], hosts: Sequence[Host], index: int, job: Job) -> Result:
    for host in hosts:
        Jvm.lease(host)  # Never released: it ends with this process.
    return work(job, lambda share: _reports.put((index, share)))


def run_all(
    work: Work[Job, Result],
    jobs: Sequence[Job],
    hosts: Sequence[Host],
    processes: int,
    progress: Progress,
) -> list[Result]:
    """The results in the order of `jobs`. The heaviest start first; an error ends all."""
    order = sorted(range(len(jobs)), key=lambda index: -progress.weights[index])
    results = {}
    if processes == 1:
        with ExitStack() as leases:
            for host in hosts:
                leases.enter_context(Jvm.lease(host))
            for index in order:
                results[index] = work(jobs[index], partial(progress.advance, index))
                progress.finish(index)
    else:
        results = _in_processes(
            work, {index: jobs[index] for index in order}, hosts, processes, progress
        )
    return [results[index] for index in range(len(jobs))]


def _in_processes(
    work: Work[Job, Result],
    jobs: dict[int, Job],
    hosts: Sequence[Host],
    processes: int,
    progress: Progress,
) -> dict[int, Result]:
    context = multiprocessing.get_context("spawn")
    reports: SimpleQueue[tuple[int, float]] = context.SimpleQueue()
    others = set(multiprocessing.active_children())
    results = {}
    with ProcessPoolExecutor(processes, context, _start_worker, (reports,)) as pool:
        try:
            pending = {
                pool.submit(partial(_in_worker, work, hosts, index, job)): index
                for index, job in jobs.items()
            }
            while pending:
                finished, _ = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED)
                while not reports.empty():
                    progress.advance(*reports.get())
                for future in finished:
                    index = pending.pop(future)
                    results[index] = future.result()
                    progress.finish(index)
        except BrokenProcessPool:
            raise SimulatorError("A worker process died; was the machine out of memory?") from None
        finally:
            if len(results) < len(jobs):
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()
    return results
