"""A batch of simulations of one scenario, on either host."""

import os

from offramp.errors import HostError
from offramp.hosts import Host
from offramp.layout import BLOCKS, Orders, Outcomes, State, Tier
from offramp.mapped import MappedBatch
from offramp.scenario import Scenario

MAX_JOBS = 48
ROWS_PER_THREAD = {"builtin": 600, "edgecloudsim": 20}
"""With less to do in a step, waking another thread costs more than it saves."""


def _sizes(scenario: Scenario, envs: int, per_task: bool, jobs: bool) -> dict[str, int]:
    rows = 1 if per_task else scenario.vehicles
    return {
        "envs": envs,
        "rows": rows,
        "edges": min(scenario.selection.candidates, scenario.road.rsus),
        "helpers": min(scenario.selection.candidates, max(1, scenario.helpers)),
        "servers": scenario.servers,
        "jobs": MAX_JOBS if jobs else 0,
        "parts": scenario.parts,
        "tiers": len(Tier),
        "outcomes": 2 * envs * scenario.vehicles,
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
        threads: int | None,
        timeout_s: float,
    ) -> None:
        if scenario.timing == "stock" and host.build is None:
            raise HostError("timing=stock is CloudSim's, so it needs the edgecloudsim host.")
        self.scenario = scenario
        sizes = _sizes(scenario, envs, per_task, jobs)
        self.rows = sizes["rows"]
        if threads is None:
            threads = min(os.cpu_count() or 1, envs * self.rows // ROWS_PER_THREAD[host.name])
        values = scenario.model_dump()
        values["applications"] = dict(enumerate(values["applications"].values()))
        settings = {
            "scenario": values | {"orchestrator": host.orchestrator},
            "per_task": per_task,
            "deadline_first": deadline_first,
            "threads": max(1, min(threads, envs)),
        }
        class_path = host.extension_class_path()
        super().__init__("Batch", settings, BLOCKS, sizes, host, class_path, timeout_s)
        self.orders = Orders(self._blocks["orders"])
        self._outcomes = Outcomes(self._blocks["outcomes"])

    def state(self) -> State:
        return State(self._snapshot(), self.scenario)

    def reset(self) -> None:
        self._call("reset")

    def step(self, ranked: bool) -> Outcomes:
        return self._drained(self._outcomes, self._call("step", ranked))
