"""A study's own metrics: the user's functions, and what they give for an evaluation's episodes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from offramp import OfframpError, SettingError
from offramp.runtime.forks import ending_forks
from offramp.state import Array
from offramp.tally import Tally
from offramp_agents.specs import plugins
from offramp_agents.specs.guard import described
from offramp_agents.specs.objects import UserObject
from offramp_experiments.study.definition import Metric


class MetricError(OfframpError):
    """A metric failed. The cells and all other columns are stored."""


def _function(name: str, given: Any, beside: Path) -> Any:
    if not isinstance(given, str):
        return given
    try:
        plugins.refresh(given, beside)
        function = plugins.member(given, beside)
    except (Exception, SystemExit) as error:
        raise SettingError(f"Metric {name}: {described(error)}") from error
    if not callable(function):
        raise SettingError(f"Metric {name}: {given} is not a function.")
    return function


def load_metrics(metrics: Mapping[str, Metric], beside: Path) -> dict[str, UserObject]:
    """A stored cell knows each by its digest, so a new name or label computes nothing."""
    return {
        name: UserObject.of(_function(name, one.function, beside)) for name, one in metrics.items()
    }


def _numbers(given: Any, tasks: int) -> Array:
    if np.ma.is_masked(given):
        raise SettingError("it gave a masked array; give the mean of the tasks that count")
    values = np.asarray(given)
    if values.shape not in ((), (tasks,)) or values.dtype.kind not in "biuf":
        found = "None" if given is None else f"{values.dtype} of shape {values.shape}"
        raise SettingError(f"it must give a number for each of {tasks} tasks, or one, not {found}")
    if not np.isfinite(values).all():
        raise SettingError(f"it gave {'NaN' if np.isnan(values).any() else 'an infinite value'}")
    return values.astype(float)


class Scores:
    """Calls each metric once for each episode. One that fails is noted and called no more."""

    def __init__(self, metrics: Iterable[UserObject]) -> None:
        self._functions = {one.digest: one.fresh() for one in metrics}
        self.per = dict.fromkeys(self._functions, "")
        """`task` or `episode` for each metric that works; empty while it has met no task."""
        self.failures: dict[str, str] = {}

    def of(self, tally: Tally) -> tuple[dict[str, Array], dict[str, Array]]:
        """Each metric's values for the episodes, and for the tasks. NaN stands for none."""
        counts = tally.count()
        ends = np.cumsum(counts)  # The tasks are in the order of their episodes.
        by_episode = {digest: np.full(tally.episodes, np.nan) for digest in self._functions}
        by_task = {digest: np.full(ends[-1], np.nan) for digest in self._functions}
        for episode in np.flatnonzero(counts) if self.per else ():
            tasks = np.arange(ends[episode] - counts[episode], ends[episode])
            for digest in list(self.per):
                try:
                    values = self._call(digest, tally, tasks)
                except (Exception, SystemExit) as error:
                    del self.per[digest]
                    self.failures[digest] = f"in episode {episode}, {described(error)}"
                    continue
                by_episode[digest][episode] = values.mean()
                if values.ndim:
                    by_task[digest][tasks] = values
        return by_episode, by_task

    def _call(self, digest: str, tally: Tally, tasks: Array) -> Array:
        with ending_forks():
            given = self._functions[digest](tally.ended.among(tasks))  # It gets its own copy.
        values = _numbers(given, len(tasks))
        per = "task" if values.ndim else "episode"
        if self.per[digest] not in ("", per):
            raise SettingError("it gave a number for each task once, and a single one another time")
        self.per[digest] = per
        return values
