"""Studies from Python. The command line calls these functions too."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from offramp import SettingError
from offramp.errors import suggest
from offramp.problem import Problem
from offramp.runtime.storage import SNAPSHOT_EVERY_S
from offramp_experiments.commands.console import plain_console
from offramp_experiments.execution.runner import run_study
from offramp_experiments.results import Objects, Results
from offramp_experiments.study.definition import MAX_CELLS, Study, load_study

MAX_JOBS = 1024
_MAY_HOLD_OBJECTS = ("scenario", "agents", "metrics")


def _as_in_a_file(value: Any, objects: bool = False) -> Any:
    """With lists for ranges, tuples and arrays, Python's own numbers, and text for paths."""
    if isinstance(value, Mapping):
        return {
            ", ".join(map(str, key)) if isinstance(key, tuple) else key: _as_in_a_file(
                own, objects or key in _MAY_HOLD_OBJECTS
            )
            for key, own in value.items()
        }
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        return _as_in_a_file(value.tolist(), objects)
    if isinstance(value, list | tuple | range):
        return [_as_in_a_file(one, objects) for one in value[: MAX_CELLS + 1]]
    if isinstance(value, PathLike):
        return fspath(value)
    if not (objects or isinstance(value, str | int | float | None)):
        raise SettingError(
            f"A study takes numbers, text, lists and dicts here, and not {value!r:.60}. To give "
            "an agent any other setting, use functools.partial."
        )
    return value


def run(
    study: str | PathLike[str] | Mapping[str, Any] = "demo",
    *,
    out: str | PathLike[str] | None = None,
    tasks: bool = False,
    update: bool = False,
    style: str | None = None,
    host: str | None = None,
    train_host: str = "builtin",
    jobs: int | None = None,
    ray: str | None = None,
    device: str = "cpu",
    tensorboard: bool = False,
    snapshot_every_s: float = SNAPSHOT_EVERY_S,
    quiet: bool = False,
) -> Results:
    """Trains and evaluates what the folder `out` lacks of a study, and writes tables and report.

    `study` is a bundled name, a YAML file, or a dict with the keys of such a file. In a dict,
    agents and metrics may be Python objects. The options are those of `offramp run`, and `quiet`
    prints nothing.
    """
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
        raise SettingError(f"jobs is a whole number from 1 to {MAX_JOBS}, not {jobs!r}.")
    if isinstance(study, Mapping):
        values = {"name": "study"} | _as_in_a_file(study)
        parsed, beside = Study.parse(values, str(values["name"])), Path()
    else:
        parsed, beside = load_study(fspath(study))
    folder = run_study(
        parsed,
        beside,
        plain_console(quiet),
        out=None if out is None else Path(out).expanduser(),
        keep_tasks=tasks,
        update=update,
        style=style,
        host=host,
        train_host=train_host,
        jobs=jobs,
        ray=ray,
        device=device,
        tensorboard=tensorboard,
        snapshot_every_s=snapshot_every_s,
    )
    objects: Objects = {
        (one.title, label): given
        for one in parsed.experiments
        for label, given in one.entrants
        if not isinstance(given, str)
    }
    return Results(folder, objects)


def compare(
    scenario: str | PathLike[str] | Problem,
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[Any, Any] | None = None,
    train_at: Mapping[str, Any] | None = None,
    seeds: Sequence[int] = (0,),
    episodes: int | None = None,
    metrics: Mapping[str, Any] | None = None,
    rank_by: str | None = None,
    labels: Mapping[Any, str] | None = None,
    name: str | None = None,
    **options: Any,
) -> Results:
    """Runs a study of one experiment, and takes the `options` of `run`.

    `agents` is a list, or a dict from label to agent. An agent is a name as on the command line,
    a class, a `functools.partial` of a class, an object with `act`, or a function `act(obs, info)`.
    A metric is a function of one episode's outcomes that gives a number for each task, or a single
    one. The other arguments are the keys of a study file.
    """
    if unknown := [key for key in options if key not in (run.__kwdefaults__ or {})]:
        known = [*(compare.__kwdefaults__ or {}), *(run.__kwdefaults__ or {})]
        raise SettingError(f"compare takes no {unknown[0]!r}; {suggest(unknown[0], known)}")
    experiment = {"scenario": scenario, "agents": agents, "name": name}
    experiment |= {"set": set or {}, "sweep": sweep or {}, "train_at": train_at or {}}
    given = {"episodes": episodes, "metrics": metrics, "rank_by": rank_by, "labels": labels}
    study = {"name": "compare", "experiments": [experiment], "seeds": seeds}
    return run(study | {key: value for key, value in given.items() if value is not None}, **options)
