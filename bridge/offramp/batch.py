"""Python's end of a batch of Java simulations: the mapped file and the calls that step it."""

import mmap
import os
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from offramp.errors import HostError, SettingError, SimulatorError
from offramp.hosts import Host
from offramp.jvm import Jvm
from offramp.layout import Orders, Outcomes, State, Tier, describe, file_dtype
from offramp.scenario import Scenario
from offramp_java.compiler import join_paths

MAX_FILE_BYTES = 2**30
MAX_JOBS = 48
ROWS_PER_THREAD = {"builtin": 600, "edgecloudsim": 20}
"""With less to do in a step, waking another thread costs more than it saves."""


def _properties(values: Mapping[Any, Any], prefix: str = "") -> str:
    """The lines that Java's `Settings` reads. A section's own line gives its length."""
    lines = []
    for key, value in values.items():
        if isinstance(value, Mapping):
            lines += [f"{prefix}{key}={len(value)}", _properties(value, f"{prefix}{key}.")]
        elif isinstance(value, tuple):
            lines.append(f"{prefix}{key}={','.join(map(str, value))}")
        elif value is not None:
            lines.append(f"{prefix}{key}={value}")
    return "\n".join(lines)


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


def _close(jvm: Jvm, java: Any) -> None:
    if jvm.alive:
        with suppress(SimulatorError):
            jvm.call(java.close)
            jvm.call(jvm.gateway.detach, java)
    jvm.release()


class Batch:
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
        if file_dtype(_sizes(scenario, 1, per_task, jobs)).itemsize * envs > MAX_FILE_BYTES:
            raise SettingError(f"{envs:,} such simulations need over 1 GiB of arrays; use fewer.")
        dtype = file_dtype(sizes)
        if threads is None:
            threads = min(os.cpu_count() or 1, envs * self.rows // ROWS_PER_THREAD[host.name])
        values = scenario.model_dump()
        values["applications"] = dict(enumerate(values["applications"].values()))
        settings = {
            "scenario": values,
            "layout": describe(dtype) | {"sizes": sizes},
            "per_task": per_task,
            "deadline_first": deadline_first,
            "threads": max(1, min(threads, envs)),
        }
        self.jvm = Jvm.lease(host, timeout_s)
        try:
            extension = join_paths(host.extension_class_path())
            # The file loses its name as soon as both sides have mapped it.
            with tempfile.NamedTemporaryFile(prefix="offramp-") as file:
                file.write(bytes(dtype.itemsize))
                file.flush()
                memory = np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint8)
                self._java = self.jvm.call(self._open, _properties(settings), file.name, extension)
        except BaseException:
            self.jvm.release()
            raise
        self.close = weakref.finalize(self, _close, self.jvm, self._java)
        blocks = memory.view(dtype).reshape(())
        self.orders = Orders(blocks["orders"])
        self._outcomes = Outcomes(blocks["outcomes"])
        self._state_dtype = dtype["state"]
        self._state_bytes = memory[: self._state_dtype.itemsize]

    def _open(self, *arguments: str) -> Any:
        return self.jvm.gateway.jvm.offramp.gateway.Batch(*arguments)

    def _call(self, method: str, *arguments: Any) -> Any:
        if not self.close.alive:
            raise SimulatorError("The environment is closed.")
        return self.jvm.call(getattr(self._java, method), *arguments)

    def state(self) -> State:
        snapshot = np.frombuffer(self._state_bytes.tobytes(), self._state_dtype)
        return State(snapshot.reshape(()), self.scenario)

    def reset(self) -> None:
        self._call("reset")

    def step(self, ranked: bool) -> Outcomes:
        room = len(self._outcomes.task)
        waiting = self._call("step", ranked)
        pages = [self._outcomes.first(waiting)]
        while waiting > room:
            waiting = self._call("drain")
            pages.append(self._outcomes.first(waiting))
        return Outcomes.joined(pages)

    def logged_totals(self, env: int) -> dict[str, float]:
        """`SimLogger`'s own sums for the last finished episode; empty on the built-in host."""
        return dict(self._call("loggedTotals", env))
