"""A batch of simulations of one scenario, on either host."""

from typing import Any

import numpy as np

from offramp.controls import CONTROLS
from offramp.errors import HostError, SettingError
from offramp.jobs import WithJobs, facts_per_job
from offramp.records import Records
from offramp.runtime.cores import usable_cores
from offramp.runtime.hosts import Host
from offramp.runtime.java_settings import java_settings
from offramp.runtime.mapped import Command, MappedBatch
from offramp.runtime.snapshots import Heads
from offramp.scenario.keys import Scenario
from offramp.state import (
    BLOCKS,
    Array,
    JobPage,
    Orders,
    Outcomes,
    State,
    TaskTable,
    Tier,
    TraceArrays,
    radio_sizes,
)
from offramp.traces import trace_of
from offramp.workload import table_of

PAGE_JOBS_PER_VEHICLE = 8
"""More jobs than this only take further calls to read."""
LEAST_PAGE_JOBS = 32_768
"""For a whole batch, since an overloaded road holds many jobs even if it is small."""
ROWS_PER_THREAD = {"builtin": 160, "edgecloudsim": 20}
"""With less to do in a step, waking another thread costs more than it saves."""
MAX_VMS = {"builtin": 5_000_000, "edgecloudsim": 500_000}
"""In all simulations of a batch together, which then take about 2 GB."""


def vms_of(scenario: Scenario) -> int:
    """In one simulation. Ten cores take as much memory as a VM, and count as one more."""
    servers = [(one, 1) for one in (*scenario.edge_servers(), scenario.cloud)]
    servers += [(scenario.local, scenario.vehicles), (scenario.service, scenario.service_vehicles)]
    return sum(count * (one.vms + one.vms * one.cores // 10) for one, count in servers if one)


def require_fit(scenario: Scenario, host: Host, envs: int = 1) -> None:
    """Refuses what the host cannot run."""
    if scenario.timing == "stock" and host.build is None:
        raise HostError("timing=stock is CloudSim's, so it needs the edgecloudsim host.")
    if (vms := envs * vms_of(scenario)) > MAX_VMS[host.name]:
        raise SettingError(
            f"{envs:,} such simulation(s) have {vms:,} VMs, where ten cores count as one more. The "
            f"limit on the {host.name} host is {MAX_VMS[host.name]:,}."
        )


def _sizes(scenario: Scenario, envs: int, per_task: bool, jobs: bool) -> dict[str, int]:
    rows = 1 if per_task else scenario.vehicles
    page_jobs = max(PAGE_JOBS_PER_VEHICLE * scenario.vehicles, LEAST_PAGE_JOBS // envs)
    return {
        "envs": envs,
        "rows": rows,
        "edges": min(scenario.selection.candidates, scenario.road.served_rsus),
        "helpers": min(scenario.selection.candidates, max(1, scenario.helpers)),
        "servers": scenario.servers,
        "jobs": 0,  # These two have no fixed length, so they come from the pages.
        "listed": 0,
        "page_jobs": page_jobs if jobs else 0,
        "job_facts": facts_per_job(scenario),
        "parts": scenario.parts,
        "tiers": len(Tier),
        "outcomes": 2 * envs * scenario.vehicles,
        **radio_sizes(scenario),
    }


class Batch(MappedBatch):
    """Write `orders`, call `reset` or `step`, read `state`."""

    def __init__(
        self,
        scenario: Scenario,
        host: Host,
        envs: int,
        *,
        per_task: bool,
        deadline_first: bool,
        jobs: bool,
        record: bool,
        threads: int | None,
        timeout_s: float,
    ) -> None:
        require_fit(scenario, host, envs)
        self.scenario = scenario
        self._constants: dict[Any, Any] = {}
        sizes = _sizes(scenario, envs, per_task, jobs)
        self.rows = sizes["rows"]
        cores = usable_cores() if threads is None else threads
        if threads is None:
            threads = min(cores, envs * self.rows // ROWS_PER_THREAD[host.name])
        threads = max(1, min(threads, envs))
        listing = Records if record else Outcomes
        blocks = {**BLOCKS, "outcomes": listing}
        self.trace = trace = trace_of(scenario)
        if trace:
            blocks["trace"] = TraceArrays
            sizes |= {"tracks": len(trace.first), "samples": len(trace.time_s)}
        if table := scenario.workload and table_of(scenario):
            blocks["table"] = TaskTable
            sizes["table_rows"] = len(table.time)
        settings = {
            "scenario": java_settings(scenario, trace) | {"orchestrator": host.orchestrator},
            "per_task": per_task,
            "deadline_first": deadline_first,
            "threads": threads,
            "record": record,
            "usable_controls": {name: one.usable(scenario) for name, one in CONTROLS.items()},
        }
        class_path = host.extension_class_path()
        spare_core = threads == 1 and cores > 1
        super().__init__("Batch", settings, blocks, sizes, host, class_path, timeout_s, spare_core)
        if trace:
            for column in TraceArrays.columns():
                self._blocks["trace"][column.name][:] = getattr(trace, column.name)
        if table:
            for name, values in table.arrays.items():
                self._blocks["table"][name][:] = values
        self.orders = Orders(self._blocks["orders"])
        self._outcomes = Heads(listing(self._blocks["outcomes"]))
        self._jobs = JobPage(self._blocks["job_page"]) if jobs else None
        self._job_page = self._blocks["job_page"]["facts"].reshape(-1, sizes["job_facts"])

    def state(self) -> State:
        record = self._snapshots.take()
        arrays: Array | WithJobs = record
        if self._jobs:
            arrays = WithJobs(record, self._job_list(self._jobs.listed.item()))
        state = State(arrays, self.scenario, self._constants)
        self._snapshots.prefetch(state, record)
        return state

    def _job_list(self, count: int) -> Array:
        """The file has the first page, and has it again afterwards."""
        room = len(self._job_page)
        pages = [self._job_page[:count].copy()]
        if count <= room:
            return pages[0]
        for first in range(room, count, room):
            self._call("writeJobs", first // room)
            pages.append(self._job_page[: count - first].copy())
        self._call("writeJobs", 0)
        return np.concatenate(pages)

    def mean_on_road(self, seed: int) -> float:
        """The task vehicles on the road in that seed's first episode, which need not be played."""
        return self._call("meanOnRoad", int(seed))

    def reset(self) -> None:
        self._snapshots.forget_reads()
        self._request(Command.RESET)

    def step(self, ranked: bool) -> Outcomes:
        waiting = self._request(Command.RANKED_STEP if ranked else Command.STEP)
        return self._drained(self._outcomes, waiting)
