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
    """Runs a study: trains, evaluates on unseen episodes, and writes the tables and the report.

    Only the cells that the folder `out` lacks are run.

    Args:
        study: A bundled name, a YAML file, or a dict with the keys of such a file. In a dict,
            agents and metrics may be Python objects.
        out: A new folder, or one to resume or add to. By default, one under `results/`.
        tasks: Whether to store every task's record too.
        update: Whether to run outdated cells again. The results that they replace are kept.
        style: `report` or `ieee`; by default the study's.
        host: Where agents are evaluated: `builtin` or `edgecloudsim`. The default is `edgecloudsim`
            if a build is linked.
        train_host: Where learners train.
        jobs: The number of processes, which does not change the results. By default one for each
            core, up to 8, or the whole cluster.
        ray: The address of a Ray cluster to run the cells on.
        device: Where learners train: `cpu`, `cuda` or `cuda:NUMBER`.
        tensorboard: Whether to write learning curves for TensorBoard as they grow.
        snapshot_every_s: How often a training stores its state.
        quiet: Whether to print nothing.

    Returns:
        The study's results.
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
    """Trains the learners among some agents, then evaluates all on the same unseen episodes.

    Args:
        scenario: A bundled name, a YAML file, a loaded scenario, or `app:NAME`.
        agents: A list, or a dict from label to agent. An agent is a name as on the command line, a
            class, a `functools.partial` of a class, an object with `act`, or a function `act(obs,
            info)`.
        set: Scenario keys, each with one new value.
        sweep: Scenario keys, each with a list of values. Every combination is run. A key
            `agent.NAME` is a setting of the agents.
        train_at: Values of swept keys at which learners train. By default they train anew at each
            point.
        seeds: Each seed trains every learner anew, and has its own evaluation episodes.
        episodes: Evaluation episodes for each seed. By default 100, or 3 for an application.
        metrics: Your own measures, by name. Each is a function of one episode's outcomes that gives
            a number for each task, or a single one.
        rank_by: The measure that says which agent is best. By default the cost, or QoE, or the
            failures.
        labels: Names for the swept keys, for tables and axes.
        name: The experiment's heading in the report.
        **options: Those of `run`, such as `out` and `jobs`.

    Returns:
        The study's results.
    """
    if unknown := [key for key in options if key not in (run.__kwdefaults__ or {})]:
        known = [*(compare.__kwdefaults__ or {}), *(run.__kwdefaults__ or {})]
        raise SettingError(f"compare takes no {unknown[0]!r}; {suggest(unknown[0], known)}")
    experiment = {"scenario": scenario, "agents": agents, "name": name}
    experiment |= {"set": set or {}, "sweep": sweep or {}, "train_at": train_at or {}}
    given = {"episodes": episodes, "metrics": metrics, "rank_by": rank_by, "labels": labels}
    study = {"name": "compare", "experiments": [experiment], "seeds": seeds}
    return run(study | {key: value for key, value in given.items() if value is not None}, **options)
