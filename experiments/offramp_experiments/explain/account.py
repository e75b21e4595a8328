"""The account of one task: its sections, and what is said alike for every kind of problem."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan

import pandas as pd

from offramp_experiments.explain.timeline import Bar, Timeline
from offramp_experiments.explain.witness import Decision, Moment
from offramp_experiments.explain.wording import (
    bits,
    clock,
    counted,
    listed,
    named_values,
    number,
    paragraph,
    percent,
    seconds,
    section,
    table,
)


@dataclass(frozen=True)
class Case:
    """What the replay found out."""

    record: pd.Series
    """The task's row of `task_table`."""
    late: bool
    seed: int
    decision: Decision | None
    """None where the agent was given no observation for this task."""
    start: Moment | None
    """The episode's first step, if Python saw it."""
    by_java: bool
    """Whether the JVM took the episode's decisions."""


class Account(ABC):
    """Each method that yields gives the paragraphs and tables of one section."""

    def __init__(self, case: Case) -> None:
        self.case, self.task, self.decision = case, case.record, case.decision
        self.elapsed_s: float = self.task["finished_s"] - self.task["created_s"]
        self.completed: bool = self.task["status"] == "completed"

    @abstractmethod
    def place(self) -> str:
        """A sentence on where the task's vehicle was, if that is known."""

    @abstractmethod
    def seen(self) -> Iterator[str]: ...

    @abstractmethod
    def surroundings(self) -> Iterator[str]: ...

    @abstractmethod
    def chosen(self) -> Iterator[str]: ...

    @abstractmethod
    def spent(self) -> Iterator[str]: ...

    @abstractmethod
    def times_s(self) -> dict[str, float]:
        """The times that follow each other from the task's creation, by name."""

    @abstractmethod
    def why_failed(self) -> str: ...

    @abstractmethod
    def why_long(self, name: str) -> str:
        """What one of `times_s` was spent on."""

    def other_bars(self) -> list[Bar]:
        """What went on beside `times_s`."""
        return []

    def observation(self, names: Sequence[str] | None, origin: str) -> Iterator[str]:
        assert self.decision is not None
        values = self.decision.observation
        yield paragraph(f"The agent got {counted(values.size, 'value')} from {origin}.")
        yield paragraph(listed(values)) if names is None else named_values(names, values)

    def time_table(self) -> str:
        total_s = sum(self.times_s().values())
        rows = [
            (name, seconds(time_s), percent(round(time_s / total_s, 3)))
            for name, time_s in self.times_s().items()
        ]
        return table([*rows, ("in all", seconds(total_s), "100%")])

    def time_notes(self) -> str:
        spent = (name for name, time_s in self.times_s().items() if time_s > 0)
        return "\n".join(paragraph(f"{name}:", self.why_long(name)) for name in spent)

    def _headline(self) -> str:
        task = self.task
        verdict = "completed late" if self.case.late else "completed"
        verdict = verdict if self.completed else f"failed with the status {task['status']}"
        return f"Task {task['task']} of episode {task['episode']} {verdict}"

    def _introduction(self) -> Iterator[str]:
        task = self.task
        deadline_s = task["deadline_s"]
        yield paragraph(
            f"Vehicle {task['vehicle']} created this task of the kind {task['application']} at "
            f"{clock(task['created_s'])}.",
            self.place(),
            f"The task has {bits(task['input_bits'])} of input, {bits(task['output_bits'])} of "
            f"output and a length of {number(task['length_gi'])} GI (billion instructions).",
            f"Its deadline is {seconds(deadline_s)} after its creation."
            if deadline_s
            else "It has no deadline.",
        )

    def longest_time(self) -> str:
        """Two sentences on the largest of `times_s`."""
        name, time_s = max(self.times_s().items(), key=lambda one: one[1])
        return f"Its largest time was {name}, with {seconds(time_s)}. {self.why_long(name)}"

    def _verdict(self) -> str:
        task, took = self.task, seconds(self.elapsed_s)
        if not self.completed:
            when = f"{took} after" if self.elapsed_s else "at"
            return f"The task ended as a failure {when} its creation."
        ended, spare_s = f"The task completed after {took}", task["deadline_s"] - self.elapsed_s
        if self.case.late:
            return f"{ended}, which is {seconds(-spare_s)} after its deadline."
        if task["deadline_s"]:
            return f"{ended}, with {seconds(max(spare_s, 0))} to spare."
        return f"{ended}."

    def _outcome(self) -> Iterator[str]:
        task = self.task
        why = self.longest_time() if self.case.late else ""
        yield paragraph(self._verdict(), why if self.completed else self.why_failed())
        figures = (
            ("QoE", task["qoe"], ""),
            ("cost", task["cost"], ""),
            ("energy of its own vehicle", task["vehicle_energy_j"], " J"),
            ("energy of all others", task["server_energy_j"], " J"),
        )
        yield table((name, number(one) + unit) for name, one, unit in figures if not isnan(one))

    def text(self) -> str:
        sections = {
            "The task": self._introduction(),
            "What the agent saw": self.seen(),
            "Servers and links at the decision": self.surroundings(),
            "What it chose": self.chosen(),
            "Where the time went": self.spent(),
            "The outcome": self._outcome(),
        }
        said = {title: list(blocks) for title, blocks in sections.items()}
        opening = f"{self._headline()}. The episode's seed is {self.case.seed}."
        return "\n\n".join([opening, *(section(*one) for one in said.items() if one[1])])

    def timeline(self) -> Timeline:
        bars, start_s = [], 0.0
        for name, time_s in self.times_s().items():
            bars.append(Bar(name, start_s, time_s))
            start_s += time_s
        task = self.task
        return Timeline(
            title=f"{self._headline()} ({task['application']}, vehicle {task['vehicle']})",
            bars=[*bars, *self.other_bars()],
            created_s=task["created_s"],
            deadline_s=task["deadline_s"] or None,
            end_s=self.elapsed_s,
        )
