"""The account of a task of one of our scenarios."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import Any

import numpy as np

from offramp import Scenario, Status, Tier
from offramp.observations import FEATURE_NAMES
from offramp.records import CONTROL_COLUMNS
from offramp.state import CLOUD, NOBODY, Discipline
from offramp.tally import PHASES
from offramp_experiments.explain.account import Account, Case
from offramp_experiments.explain.scenario_causes import CAUSES
from offramp_experiments.explain.scenario_facts import Facts, Part
from offramp_experiments.explain.timeline import Bar
from offramp_experiments.explain.witness import Decision
from offramp_experiments.explain.wording import (
    bits,
    counted,
    listed,
    number,
    paragraph,
    percent,
    rate,
    seconds,
    table,
)

_HELPERS_SHOWN = 3
_MEANINGS = {
    "tier": "An action is a tier: 0 is the cloud, 1 the edge, 2 another vehicle and 3 local.",
    "server": "An action is a server's id.",
    "grid": "An action is the index of one of the 66 splits in tenths.",
    "split": "An action is the shares for its own processor, the edge and another vehicle.",
    "offload": "An action is the share that goes to the edge.",
    "spread": "An action is the share that is sent, and how much of it goes to the first server.",
}
_QUEUES = {
    Discipline.RESERVED: "serves in the order of its reservations",
    Discipline.FIFO: "serves in the order of arrival",
    Discipline.EDF: "serves the earliest deadline first",
}


class ScenarioAccount(Account):
    def __init__(self, scenario: Scenario, agent: Any, case: Case) -> None:
        super().__init__(case)
        self.scenario, self.facts = scenario, Facts(scenario, case)
        self.interface = scenario.completed(agent.interface)

    @property
    def _last(self) -> Part:
        return self.facts.parts[self.task["last_part"]]

    def place(self) -> str:
        task = self.task
        cover = "where no RSU covers" if task["rsu"] == NOBODY else f"covered by RSU {task['rsu']}"
        return f"It was at ({number(task['x_m'])}, {number(task['y_m'])}) m, {cover}."

    def seen(self) -> Iterator[str]:
        if (decision := self.decision) is None:
            yield paragraph(
                "An EdgeCloudSim orchestrator decided in the JVM. It asks the simulator for what",
                "it needs, so there is no observation, and no copy of the state at this decision.",
            )
            return
        name = self.interface.observation
        if not decision.observation.size:
            yield paragraph("This agent takes no observation. It can read the state, shown below.")
        elif isinstance(name, str):
            yield from self.observation(
                FEATURE_NAMES[name](self.scenario), f"the observation {name}"
            )
        else:
            yield from self.observation(None, "its own observation function")
        if decision.mask is not None and len(closed := np.flatnonzero(~decision.mask)):
            yield paragraph(f"The mask closed these actions: {listed(closed)}.")

    def _servers_shown(self, decision: Decision) -> list[int]:
        """Those that were used, and the usual other choices."""
        near = [int(decision.of_task(name)) for name in ("own_server", "rsu_server")]
        near += [CLOUD] * (self.scenario.cloud is not None)
        near += list(self.facts.helpers())[:_HELPERS_SHOWN]
        used = [part.server for part in self.facts.parts.values()]
        return [server for server in dict.fromkeys(near + used) if server != NOBODY]

    def _server_row(self, server: int) -> tuple[str, ...]:
        def fact(column: str) -> Any:
            return self.facts.of_server(column, server)

        on_vehicle = self.facts.tier(server) in (Tier.VEHICLE, Tier.LOCAL)
        return (
            self.facts.name(server),
            f"{fact('vms') * fact('cores')} x {number(fact('gips'))} GIPS",
            Discipline(fact("discipline")).name.lower(),
            str(fact("job_count")),
            seconds(fact("backlog_s")),
            percent(round(fact("load"), 3)),
            percent(round(float(fact("battery")), 3)) if on_vehicle else "",
        )

    def _link_rows(self, decision: Decision, servers: list[int]) -> Iterator[tuple[str, ...]]:
        def row(name: str, server: int, rate_bps: float, lasts_s: float) -> tuple[str, ...]:
            return (
                name,
                rate(rate_bps),
                str(self.facts.of_server("uploads", server)),
                seconds(lasts_s),
            )

        if (rsu := self.task["rsu"]) != NOBODY:
            yield row(f"RSU {rsu}", rsu, *map(decision.of_task, ("v2i_rate_bps", "dwell_s")))
        for server, helper in self.facts.helpers().items():
            if server in servers:
                name = f"vehicle {self.facts.vehicle_of(server)}, {helper.distance_m:,.0f} m away"
                yield row(name, server, helper.rate_bps, helper.contact_s)

    def surroundings(self) -> Iterator[str]:
        if (decision := self.decision) is None:
            return
        if servers := self._servers_shown(decision):
            heading = "server", "cores", "discipline", "jobs", "backlog", "load", "battery"
            yield table([heading, *map(self._server_row, servers)])
        if links := list(self._link_rows(decision, servers)):
            yield table([("link to", "rate when alone", "uploads", "time in range"), *links])
        state, env = decision.moment
        others, unsent_bits = int(state.active[env].sum()) - 1, decision.of_task("unsent_bits")
        yield paragraph(
            "A server's jobs run there or are on their way. Its backlog is the time that it needs",
            "for the work that has arrived or is reserved.",
            f"The vehicle still had {bits(unsent_bits)} of earlier tasks to send."
            if unsent_bits
            else "",
            f"The same step also decided {counted(others, 'other task')}, which these numbers do "
            "not include."
            if others
            else "",
        )

    def _action(self) -> str:
        if self.decision is None:
            return "The JVM decided, so there is no raw action."
        if (action := self.decision.action) is None:
            return "The agent answered with a Placement, which names servers and shares itself."
        actions = self.interface.actions
        meaning = _MEANINGS.get(actions, "") if isinstance(actions, str) else ""
        if isinstance(action, Mapping):
            given = ", ".join(f"{name} = {listed(value)}" for name, value in action.items())
            return f"The agent answered with {given}. {meaning}"
        if self.interface.flat:
            meaning = "It is flat: first the numbers of the action itself, then of each control."
        return f"The agent's raw action was {listed(action)}. {meaning}"

    def chosen(self) -> Iterator[str]:
        if not (parts := self.facts.parts):
            yield paragraph(self._action(), "The task was declined.")
            return
        yield paragraph(self._action(), "The task was placed like this:")
        rows = [
            (str(index), self.facts.name(part.server), percent(part.share), seconds(part.end_s))
            for index, part in parts.items()
        ]
        yield table([("part", "on", "share", "ended after"), *rows])
        values = {name: self.task[column] for name, column in CONTROL_COLUMNS.items()}
        if acting := [f"{name} = {number(one)}" for name, one in values.items() if not isnan(one)]:
            yield paragraph(f"The controls in effect, set or by default: {', '.join(acting)}.")

    def times_s(self) -> dict[str, float]:
        return {name: self.task[name] for name in PHASES}

    def spent(self) -> Iterator[str]:
        if not self.elapsed_s:
            yield paragraph("The task ended at its decision, so all six times are 0.")
            return
        if len(self.facts.parts) > 1:
            yield paragraph(
                f"The times follow part {self.task['last_part']}, on",
                f"{self.facts.name(self._last.server)}, which ended last.",
            )
        yield self.time_table()
        yield self.time_notes()

    def _upload(self) -> str:
        part, size_bits = self._last, self._last.share * self.task["input_bits"]
        said = f"There were {bits(size_bits)} to send."
        if alone_bps := self.facts.alone_bps(part.server):
            said += f" Alone on the air at full power, that takes {seconds(size_bits / alone_bps)}."
        if not isnan(rate_bps := self.task["upload_rate_bps"]):
            said += f" The task was sent at a mean rate of {rate(rate_bps)}."
        return said

    def _queue(self) -> str:
        server = self._last.server
        order = _QUEUES[Discipline(self.facts.of_server("discipline", server))]
        said = f"It waited for a core of {self.facts.name(server)}, which {order}."
        if self.decision:
            backlog = seconds(self.facts.of_server("backlog_s", server))
            said += f" The backlog there was {backlog} at the decision."
        return said

    def _computing(self) -> str:
        part = self._last
        work_gi, gips = (
            part.share * self.task["length_gi"],
            self.facts.of_server("gips", part.server),
        )
        speed = f"{number(gips)} GIPS"
        frequency = self.task["control_frequency"]
        if self.facts.tier(part.server) == Tier.LOCAL and frequency < 1:
            gips, speed = gips * frequency, f"{speed} at a frequency of {number(frequency)}"
        alone_s = work_gi / gips
        said = f"Alone on a core of {speed}, {number(work_gi)} GI take {seconds(alone_s)}."
        shared = self.facts.of_server("discipline", part.server) == Discipline.SHARED
        slowdown = self.task["compute_s"] / alone_s
        if shared and slowdown > 1.001 and not self.scenario.stock_timing:
            said += f" Other tasks shared the processor, so it took {slowdown:.3g} times as long."
        return said

    def why_long(self, name: str) -> str:
        rsu, server = self.task["rsu"], self._last.server
        match name:
            case "wait_s" if self.scenario.radio.v2i.sharing == "queue":
                return (
                    "The vehicle and the RSU each handle one upload at a time, so it had to wait."
                )
            case "wait_s":
                return "The vehicle sends one upload at a time, and earlier ones came first."
            case "upload_s":
                return self._upload()
            case "backhaul_s":
                return f"The fibre carried it from RSU {rsu} to {self.facts.name(server)}."
            case "queue_s":
                return self._queue()
            case "compute_s":
                return self._computing()
        size = bits(self._last.share * self.task["output_bits"])
        return f"The fibre carried the result of {size} back from the cloud."

    def why_failed(self) -> str:
        status = Status[self.task["status"].upper()]
        dropped = status == Status.DEADLINE and self.elapsed_s > 0
        return CAUSES[status](self.facts) + (f" {self.longest_time()}" if dropped else "")

    def other_bars(self) -> list[Bar]:
        """A whole task has one only to show its failure."""
        parts, failed = self.facts.parts, self.task["failed_part"]
        return [
            Bar(
                f"{percent(part.share)} on {self.facts.name(part.server)}",
                0,
                part.end_s,
                whole=True,
                failed=index == failed,
            )
            for index, part in parts.items()
            if len(parts) > 1 or index == failed
        ]
