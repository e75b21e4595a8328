"""The account of a task of an EdgeCloudSim application, as far as its log tells."""

from collections.abc import Iterator
from typing import Any

from offramp.attach import Application, OwnPolicy
from offramp_experiments.explain.account import Account, Case
from offramp_experiments.explain.timeline import Bar
from offramp_experiments.explain.wording import bits, number, paragraph, percent, seconds, table

_REST = "the rest"


class ApplicationAccount(Account):
    def __init__(self, application: Application, agent: Any, case: Case) -> None:
        super().__init__(case)
        self.application = application
        self.policy = agent.policy if isinstance(agent, OwnPolicy) else None
        index = self.task["server"]
        self.target = list(application.targets)[index] if index >= 0 else None

    def place(self) -> str:
        return ""

    def seen(self) -> Iterator[str]:
        if self.decision:
            yield from self.observation(self.application.features, "the application")
        elif self.policy:
            yield paragraph(
                f"The application's own policy {self.policy} decided in the JVM. It asks the",
                "simulator for what it needs, so there is no observation.",
            )
        elif self.target is None:
            yield paragraph("The application ended the task without asking the agent.")
        else:
            yield paragraph(
                "The agent's network decided in the JVM. Its observation is not known, because the",
                "application did not come to the same task when it was run again.",
            )

    def _load(self, tier: str) -> str:
        """The mean over that tier's VMs."""
        assert self.decision is not None
        feature = self.application.features.index(f"{'own' if tier == 'local' else tier}_load")
        return percent(round(float(self.decision.observation[feature]), 3))

    def surroundings(self) -> Iterator[str]:
        if self.decision:
            targets = self.application.targets.items()
            rows = [(name, one.tier, self._load(one.tier)) for name, one in targets]
            yield table([("target", "tier", "mean load of the tier's VMs"), *rows])

    def chosen(self) -> Iterator[str]:
        who = "The JVM" if self.case.by_java else "The agent"
        if self.target is not None:
            yield paragraph(
                f"{who} decided on target {self.task['server']}, which is {self.target}."
            )
        elif self.policy:
            yield paragraph("The policy chose none of the listed targets, or was not asked.")

    def times_s(self) -> dict[str, float]:
        if not self.completed:
            return {}
        upload_s, backhaul_s, return_s = self.task[["upload_s", "backhaul_s", "return_s"]]
        rest_s = self.task["service_s"] - upload_s - backhaul_s - return_s
        return {"upload_s": upload_s, "backhaul_s": backhaul_s, _REST: rest_s, "return_s": return_s}

    def spent(self) -> Iterator[str]:
        if not self.completed:
            yield paragraph("EdgeCloudSim's log does not say how a failed task spent its time.")
        elif self.task["service_s"] > 0:
            yield self.time_table()
            yield self.time_notes()

    def why_long(self, name: str) -> str:
        task = self.task
        return {
            "upload_s": f"The logged delay of {bits(task['input_bits'])} on the WLAN or GSM link.",
            "backhaul_s": f"The logged delay of {bits(task['input_bits'])} on the MAN and the WAN.",
            _REST: "The service time less the logged delays, which EdgeCloudSim calls processing "
            "time. Its log does not separate waiting from computing.",
            "return_s": f"The logged delays of the result of {bits(task['output_bits'])}.",
        }[name]

    def why_failed(self) -> str:
        task, after = self.task, f"{seconds(self.elapsed_s)} after the task's creation"
        target = self.target or "its target"
        if task["status"] == "no_link":
            return (
                f"A link between the vehicle and {target} was saturated, or no WLAN was in range, "
                f"{after}. The task had {bits(task['input_bits'])} to send and "
                f"{bits(task['output_bits'])} to receive."
            )
        if task["status"] == "handover":
            return (
                f"The application logged a failure due to mobility, {after}: the vehicle had "
                "moved away from the access point that served the task."
            )
        said = (
            f"No VM of {target} had room for the task of {number(task['length_gi'])} GI, {after}."
        )
        if self.decision and self.target:
            load = self._load(self.application.targets[self.target].tier)
            said += f" At the decision, the mean load of all VMs of that tier was {load}."
        return said

    def other_bars(self) -> list[Bar]:
        if self.completed:
            return []
        return [Bar("until it failed", 0, self.elapsed_s, whole=True, failed=True)]
