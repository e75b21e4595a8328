"""What a learner is given to train with, and the learning curve that it leaves."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np

from offramp import Interface, Scenario, SettingError, VectorEnv
from offramp.envs.vector import Info
from offramp.problem import FIRST_TRAINING_SEED, Problem
from offramp.runtime.hosts import Host
from offramp.runtime.storage import SNAPSHOT_EVERY_S
from offramp.state import Array, Ended

EPISODES_PER_SEED = 2**20
MAX_SEED = 2**32 - 1
_MOST_MARKS = 100


def evaluation_seed(seed: int, episode: int) -> int:
    """Always below every seed that training uses."""
    return seed * EPISODES_PER_SEED + episode


@dataclass
class Training:
    """What a learner's `train` is given. It also keeps the learning curve."""

    scenario: Problem
    """What to train on: a scenario or an application."""
    seed: int = 0
    """For the learner's own random numbers."""
    host: str | Host = "builtin"
    threads: int | None = None
    on_progress: Callable[[float], None] = lambda share: None
    curve: list[dict[str, float]] = field(default_factory=list)
    """A point for each call of `progress`, with means over the tasks since the one before.

    If the first call is that at the end, the curve gets up to 100 points at even intervals.
    """
    device: str = "cpu"
    """Where networks and their updates belong, as torch names it."""
    snapshot_file: Path | None = None
    """Where snapshots go. With None, `snapshot` stores nothing and `resume` finds nothing."""
    snapshot_every_s: float = SNAPSHOT_EVERY_S

    def __post_init__(self) -> None:
        self._stored_at = time.monotonic()
        self._slots = 0
        self._sums = np.zeros(5)
        self._marks: list[tuple[int, Array]] = []
        """The slots and the sums at even intervals, for a learner that never calls `progress`."""
        self._slots_per_mark = 1

    @property
    def env_seed(self) -> int:
        """The seed for the first `reset`. Its episodes are never used for evaluation."""
        return FIRST_TRAINING_SEED + evaluation_seed(self.seed, 0)

    @property
    def _with_slots(self) -> Scenario:
        if self.scenario.kind != "scenario":
            raise SettingError("Open an application with offramp.gymnasium_env(training.scenario).")
        return cast(Scenario, self.scenario)

    def open(self, interface: Interface, num_envs: int, autoreset: bool = True) -> VectorEnv:
        """Opens a vector environment of the scenario, whose tasks enter the learning curve.

        Learners bootstrap at the time limit, so its last step does not pay for unfinished tasks. If
        yours does not, set `env.pay_in_flight = True`.

        Args:
            interface: What the learner observes, decides and earns.
            num_envs: The number of simulations.
            autoreset: Whether the step that ends an episode also starts the next one.

        Returns:
            The environment. Reset it with `env_seed`.
        """
        env = _WatchedEnv(
            self._with_slots,
            interface,
            num_envs,
            self.host,
            autoreset=autoreset,
            pay_in_flight=False,
            threads=self.threads,
        )
        env.training = self
        return env

    def progress(self, share: float) -> None:
        """Moves the progress bar, and adds a point to the learning curve.

        Args:
            share: How much of the training is done, from 0 to 1.
        """
        marks = self._marks if share >= 1 and not self.curve else []
        before = np.zeros_like(self._sums)
        for slots, sums in [*marks, (self._slots, self._sums)]:
            if self._add_point(slots, sums - before):
                before = sums
        if self.curve:
            self._sums, self._marks = self._sums - before, []
        self.on_progress(share)

    def _add_point(self, slots: int, sums: Array) -> bool:
        tasks, failed, qoe, rewards, reward = sums.tolist()
        if tasks and rewards:
            self.curve.append(
                {
                    "episodes": slots / self._with_slots.slots,
                    "reward": reward / rewards,
                    "qoe": qoe / tasks,
                    "failure_rate": failed / tasks,
                }
            )
        return bool(tasks and rewards)

    def record(self, episodes: int, reward: Array, ended: Ended) -> None:
        """Adds a point to the curve, for a learner that opens its own environments.

        Args:
            episodes: The number of episodes so far.
            reward: The rewards since the last point.
            ended: The outcomes of the tasks since the last point.
        """
        self.curve.append(
            {
                "episodes": episodes,
                "reward": float(reward.mean()),
                "qoe": float(ended.qoe.mean()),
                "failure_rate": float(ended.status.astype(bool).mean()),
            }
        )

    def snapshot(self, state: Callable[[], Any]) -> None:
        """Marks a point from which a stopped training could go on.

        Args:
            state: Returns what to store: dicts, lists, numbers, text, arrays and tensors. It is
                called only when a snapshot is due, by default once a minute.
        """
        if self.snapshot_file is None or time.monotonic() < self._stored_at + self.snapshot_every_s:
            return
        from offramp_agents.learning.snapshot import write_snapshot  # It loads torch.

        counts = self._slots, self._sums, self._marks, self._slots_per_mark
        write_snapshot(self.snapshot_file, (state(), self.curve, counts))
        self._stored_at = time.monotonic()

    def resume(self) -> Any:
        """Reads the latest snapshot, and takes the learning curve back to that moment.

        Returns:
            The state that `snapshot` last stored, or None.
        """
        if self.snapshot_file is None or not self.snapshot_file.exists():
            return None
        from offramp_agents.learning.snapshot import read_snapshot

        state, self.curve[:], counts = read_snapshot(self.snapshot_file)
        self._slots, self._sums, self._marks, self._slots_per_mark = counts
        return state

    def _count(self, info: Info, slots: int) -> None:
        ended, rewards = info["outcomes"], info["credit"].value
        self._slots += slots
        failed = np.count_nonzero(ended.status)
        self._sums += np.array(
            [len(ended.status), failed, ended.qoe.sum(), len(rewards), rewards.sum()]
        )
        if not self.curve and self._slots >= (len(self._marks) + 1) * self._slots_per_mark:
            self._marks.append((self._slots, self._sums.copy()))
            if len(self._marks) == _MOST_MARKS:
                self._marks, self._slots_per_mark = self._marks[1::2], 2 * self._slots_per_mark


_WATCHING: WeakValueDictionary[str, Training] = WeakValueDictionary()


class _WatchedEnv(VectorEnv):
    """A copy in the same process, such as SuperSuit makes, adds to the same curve."""

    training: Training | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        key = f"{os.getpid()} {id(self.training)}"
        if self.training is not None:
            _WATCHING[key] = self.training
        return *super().__reduce__(), key

    def __setstate__(self, key: str) -> None:
        self.training = _WATCHING.get(key)

    def step(self, actions: Any, priority: Any = None) -> tuple[Array, Array, Array, Array, Info]:
        before = self._state
        result = super().step(actions, priority)
        if self.training is None:
            return result
        assert before is not None
        # Parts of episodes count, or the curve would have steps where a batch ends together.
        reached = np.where(result[3][:, 0], self.scenario.slots, result[4]["state"].slot)
        self.training._count(result[4], int((reached - before.slot).sum()))
        return result
