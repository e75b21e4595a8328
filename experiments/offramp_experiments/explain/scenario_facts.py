"""A scenario's task with its parts, servers and links, looked up in its record and the state."""

from typing import Any, NamedTuple

from offramp import Scenario, Tier
from offramp.scenario.keys import MAX_PARTS
from offramp.state import NOBODY
from offramp_experiments.execution.task_records import part_column
from offramp_experiments.explain.account import Case


class Part(NamedTuple):
    server: int
    share: float
    end_s: float
    """Since the task's creation."""


class Helper(NamedTuple):
    """A vehicle that was in range and would serve."""

    distance_m: float
    rate_bps: float
    contact_s: float


class Facts:
    def __init__(self, scenario: Scenario, case: Case) -> None:
        assert case.start is not None
        self.scenario, self.task, self.decision = scenario, case.record, case.decision
        self._moment = case.decision.moment if case.decision else case.start
        self.parts = {
            index: Part(int(server), share, finished_s - self.task["created_s"])
            for index in range(MAX_PARTS)
            for server, share, finished_s in [
                [self.task[part_column(index, name)] for name in ("server", "share", "finished_s")]
            ]
            if share > 0
        }
        """By their index in the placement."""

    def of_server(self, column: str, server: int) -> Any:
        """At the decision. If the agent was not asked, only a server's equipment is still true."""
        return getattr(self._moment.state, column)[self._moment.env, server]

    def vehicle_of(self, server: int) -> int:
        """The vehicles' processors are the last servers."""
        scenario = self.scenario
        return server - scenario.servers + scenario.vehicles + scenario.service_vehicles

    def tier(self, server: int) -> Tier:
        tier = Tier(self.of_server("server_tier", server))
        own = tier == Tier.VEHICLE and self.vehicle_of(server) == self.task["vehicle"]
        return Tier.LOCAL if own else tier

    def name(self, server: int) -> str:
        if server == NOBODY:
            return "no server"
        return {
            Tier.CLOUD: "the cloud",
            Tier.EDGE: f"edge server {server}",
            Tier.VEHICLE: f"vehicle {self.vehicle_of(server)} (server {server})",
            Tier.LOCAL: "its own processor",
        }[self.tier(server)]

    def helpers(self) -> dict[int, Helper]:
        """By server id, the nearest first. Empty if the agent was not asked."""
        if (decision := self.decision) is None:
            return {}
        columns = (decision.of_task(f"helper_{name}") for name in ("server", *Helper._fields))
        return {
            int(server): Helper(*map(float, link))
            for server, *link in zip(*columns, strict=True)
            if server != NOBODY
        }

    def alone_bps(self, server: int) -> float | None:
        """The rate of an upload for that server, alone on the air at full power, if it is known."""
        if self.tier(server) == Tier.VEHICLE:
            helper = self.helpers().get(server)
            return helper.rate_bps if helper else None
        return float(self.decision.of_task("v2i_rate_bps")) if self.decision else None
