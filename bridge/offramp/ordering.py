"""Sorts a batch's tasks, which end step by step, into whole episodes, using little more memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from offramp.state import Array, Ended

Columns = dict[str, Array]
_STEPS_PER_PIECE = 4096
"""A step's few outcomes take far more memory by themselves than in a long list."""
_TASKS_PER_PIECE = 32_768
"""While some steps are joined, their tasks are in memory twice. A larger step is a piece."""


def _pieces(steps: Iterable[Ended]) -> Iterator[Columns]:
    """The columns of some steps at a time."""
    waiting: list[Ended] = []
    tasks = 0
    for step in steps:
        count = len(step.task)
        if len(waiting) == _STEPS_PER_PIECE or (waiting and tasks + count > _TASKS_PER_PIECE):
            yield dict(step.joined(waiting).arrays)
            waiting, tasks = [], 0
        if count or not waiting:
            waiting.append(step)
            tasks += count
    yield dict(waiting[0].joined(waiting).arrays)


def _groups(counts: Array, most_tasks: int) -> Iterator[range]:
    """Runs of simulations with fewer tasks than that, or else single ones."""
    start = tasks = 0
    for env, count in enumerate(counts.tolist()):
        if env > start and tasks + count >= most_tasks:
            yield range(start, env)
            start, tasks = env, 0
        tasks += count
    yield range(start, len(counts))


def _gathered(pieces: list[Columns], envs: range, last: bool) -> Columns:
    """The `last` group empties the pieces column by column, so that only one is there twice."""
    rows = [np.flatnonzero((one["env"] >= envs.start) & (one["env"] < envs.stop)) for one in pieces]

    def column(name: str) -> Array:
        return np.concatenate(
            [one[name].take(at, axis=0) for one, at in zip(pieces, rows, strict=True)]
        )

    order = np.lexsort((column("task"), column("env")))
    columns = {}
    for name in list(pieces[0]):
        columns[name] = column(name).take(order, axis=0)
        for piece in pieces if last else ():
            del piece[name]
    return columns


def in_order(
    steps: Iterable[Ended], episodes: range, most_tasks: int = 0
) -> Iterator[tuple[range, Columns]]:
    """Groups of simulations, each with its tasks by episode and task.

    Simulation i played `episodes[i]`, which becomes its tasks' `env`. Any further ones are left
    out. A group has fewer than `most_tasks` tasks, unless it is a single simulation.
    """
    pieces, wanted = list(_pieces(steps)), len(episodes)
    counts = np.sum([np.bincount(one["env"], minlength=wanted)[:wanted] for one in pieces], axis=0)
    for envs in _groups(counts, most_tasks):
        columns = _gathered(pieces, envs, last=envs.stop == wanted)
        columns["env"] += episodes.start
        yield envs, columns
