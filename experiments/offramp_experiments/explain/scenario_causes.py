"""Why a scenario's task failed: a few sentences for each `Status`, in the task's own numbers."""

from collections.abc import Callable, Mapping
from math import isnan

from offramp import Status, Tier
from offramp.state import NOBODY
from offramp_experiments.explain.scenario_facts import Facts
from offramp_experiments.explain.wording import number, percent, seconds

_DOING = {
    "wait_s": "waiting for the radio",
    "upload_s": "being uploaded",
    "backhaul_s": "on the fibre to its server",
    "queue_s": "waiting for a core",
    "compute_s": "being computed",
    "return_s": "on its way back",
}


class _Failure:
    """Of the part that made the task fail."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.task, self.decision = facts, facts.task, facts.decision
        self.part = facts.parts[self.task["failed_part"]]
        self.server = facts.name(self.part.server)
        self.it = "the task" if len(facts.parts) == 1 else f"its {percent(self.part.share)} part"
        self.after = f"{seconds(self.part.end_s)} after the task's creation"
        self.refused = not isnan(self.task["foreseen_s"])
        self.range = f"{number(facts.scenario.radio.v2v_range_m)} m"

    def _booking(self) -> str:
        return (
            f"With the earlier reservations, {self.it} would have ended on {self.server} after "
            f"{seconds(self.task['foreseen_s'])}."
        )

    def _when(self) -> str:
        sending = self.task["failed_phase"] == "upload_s"
        event = "upload of" if sending else "result of"
        return f"When the {event} {self.it} {'ended' if sending else 'was ready'}, {self.after},"

    def _gap(self) -> str:
        place = f"({number(self.task['x_m'])}, {number(self.task['y_m'])}) m"
        return (
            f"No RSU covered the vehicle at {place}, so the edge and the cloud were out of reach."
        )

    def _taken(self) -> str:
        collaboration = self.facts.scenario.collaboration
        if collaboration and collaboration.exclusive:
            return "A helper serves one task a slot, and an earlier task may have taken it."
        return ""

    def _nobody(self) -> str:
        said = [f"The decision named no server (id -1) for {self.it}."]
        said += [self._gap()] * int(self.task["rsu"] == NOBODY)
        if self.facts.helpers():
            said.append(self._taken())
        elif self.facts.scenario.helpers:
            said.append(f"No vehicle that would serve was within {self.range}.")
        return " ".join(filter(None, said))

    def _faint(self) -> str:
        full_w = self.decision.of_task("power_w") if self.decision else 0
        if not full_w or not (power := self.task["control_power"]) < 1:
            return f"The vehicle's radio had a rate of 0, so {self.it} could not be sent."
        return (
            f"At {percent(power)} of its {number(full_w)} W, the vehicle would have needed over 18 "
            f"hours to send {self.it}."
        )

    def no_link(self) -> str:
        server = self.part.server
        if server == NOBODY:
            return self._nobody()
        if self.facts.tier(server) != Tier.VEHICLE:
            return self._gap() if self.task["rsu"] == NOBODY else self._faint()
        meant = f"The decision sent {self.it} to {self.server}"
        if server not in self.facts.helpers():
            return f"{meant}, which was not within {self.range}, or would not serve."
        return f"{meant}. {self._taken() or self._faint()}"

    def vm_full(self) -> str:
        if isnan(held := self.task["vm_held_share"]):
            return f"The orchestrator found no VM for the task, {self.after}."
        tier = self.facts.tier(self.part.server)
        shares = self.facts.scenario.applications[self.task["application"]].vm_share_pct
        whole_pct = getattr(shares, (Tier.VEHICLE if tier == Tier.LOCAL else tier).name.lower())
        needed = self.part.share * whole_pct / 100
        return (
            f"When {self.it} reached {self.server}, {self.after}, other tasks held {percent(held)} "
            f"of the VM. It needed {percent(needed)}, and {percent(held + needed)} is over 100%."
        )

    def handover(self) -> str:
        rsu = f"RSU {self.task['rsu']}"
        stay = ""
        if self.decision:
            speed_mps, dwell_s = map(self.decision.of_task, ("speed_mps", "dwell_s"))
            stay = (
                f" At the decision it drove at {number(speed_mps)} m/s, and at that speed its time "
                f"left at {rsu} was {seconds(dwell_s)}."
            )
        if self.refused:
            return f"{self._booking()} That is after the vehicle would leave {rsu}.{stay}"
        if self.task["failed_phase"] == "upload_s":
            return f"{self._when()} the vehicle had left {rsu}, which was receiving it.{stay}"
        return f"{self._when()} the vehicle was in a gap, where no RSU could deliver it.{stay}"

    def v2v_lost(self) -> str:
        contact = ""
        if helper := self.facts.helpers().get(self.part.server):
            contact = (
                f" At the decision they were {number(helper.distance_m)} m apart, and their time "
                f"left in range at those velocities was {seconds(helper.contact_s)}."
            )
        if self.refused:
            return f"{self._booking()} By then the two would be over {self.range} apart.{contact}"
        return f"{self._when()} {self.server} was over {self.range} away.{contact}"

    def deadline(self) -> str:
        deadline = f"deadline of {seconds(self.task['deadline_s'])}"
        if self.refused:
            return f"{self._booking()} That is after its {deadline}, so nothing was reserved."
        if not self.part.end_s:
            return (
                f"At a frequency of {number(self.task['control_frequency'])}, its own processor "
                f"would have needed over 18 hours for {self.it}."
            )
        return (
            f"This scenario drops a task at its {deadline}, and {self.it} was then still "
            f"{_DOING[self.task['failed_phase']]}."
        )

    def battery_empty(self) -> str:
        vehicle = self.facts.vehicle_of(self.part.server)
        charge = percent(self.facts.of_server("battery", self.part.server))
        return (
            f"The battery of vehicle {vehicle} was empty when {self.it} was to be computed there, "
            f"{self.after}."
            + (f" At the decision its charge was {charge}." if self.decision else "")
        )

    def off_road(self) -> str:
        who = f"vehicle {self.task['vehicle']}"
        if self.facts.tier(self.part.server) == Tier.VEHICLE:
            who += f" or its helper, vehicle {self.facts.vehicle_of(self.part.server)},"
        return f"{self._when()} {who} had left the road."


CAUSES: Mapping[Status, Callable[[Facts], str]] = {
    Status.NO_LINK: lambda facts: _Failure(facts).no_link(),
    Status.VM_FULL: lambda facts: _Failure(facts).vm_full(),
    Status.HANDOVER: lambda facts: _Failure(facts).handover(),
    Status.V2V_LOST: lambda facts: _Failure(facts).v2v_lost(),
    Status.DEADLINE: lambda facts: _Failure(facts).deadline(),
    Status.BATTERY_EMPTY: lambda facts: _Failure(facts).battery_empty(),
    Status.OFF_ROAD: lambda facts: _Failure(facts).off_road(),
    Status.DECLINED: lambda facts: "The agent chose not to run it, so it used no time or energy.",
}
