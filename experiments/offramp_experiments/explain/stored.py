"""Finds a cell in a result folder, makes its agent again, and explains one of its tasks."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from offramp import SettingError
from offramp.errors import suggest
from offramp.problem import kind_of
from offramp.runtime.hosts import find_host
from offramp_agents.learning.global_seeds import globally_seeded
from offramp_agents.learning.training import Training
from offramp_agents.specs.objects import UserObject
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.analysis.catalogue import ROW_KEY
from offramp_experiments.analysis.results import ResultFolder, cells_in, slug
from offramp_experiments.execution.cell_work import episode_seeds, made
from offramp_experiments.explain.explanation import Explanation
from offramp_experiments.explain.replay import explain_task
from offramp_experiments.folder.growth import CELLS, CHECKPOINTS, REPLACED
from offramp_experiments.folder.store import Store
from offramp_experiments.study.cells import Cell
from offramp_experiments.study.fingerprint import listed

_KEYS = [*ROW_KEY, "seed"]
_TOTALS = ["tasks", "completed", "service_time_s", "qoe", "share_cloud", "share_edge"]


def _fits(setting: str, wanted: str) -> bool:
    """`wanted` may leave keys out, and name the rest in any order and by their last words."""
    parts = re.split(r"\s+(?=[\w.]+=)", wanted.strip())
    return all(re.search(rf"(^|[ .]){re.escape(part)}($| [\w.]+=)", setting) for part in parts)


def _one(rows: pd.DataFrame, column: str, wanted: Any) -> pd.DataFrame:
    """The rows with the one value of that column that is meant."""
    known = list(rows[column].unique())
    fitting = known if wanted is None else [one for one in known if one == wanted]
    if not fitting and column == "setting":
        fitting = [one for one in known if _fits(one, wanted)]
    if len(fitting) == 1:
        return rows[rows[column] == fitting[0]]
    choices = listed([repr(str(one)) for one in fitting or known])
    problem = f"The agent has more than one {column}" if fitting else f"No {column} is {wanted!r}"
    raise SettingError(f"{problem}. Choose with --{column}, from {choices}.")


def _episodes_of(folder: ResultFolder, agent: str, chosen: Mapping[str, Any]) -> pd.DataFrame:
    """The rows of one cell."""
    folder.manifest()
    rows = folder.table("episodes", [*_KEYS, "agent_name", "scenario", "host", *_TOTALS])
    rows = rows[rows["tasks"].notna()].astype({"seed": int})
    rows["agent_name"] = rows.get("agent_name", rows["agent"])
    by = "agent" if (rows["agent"] == agent).any() else "agent_name"
    if (own := rows[rows[by] == agent]).empty:
        raise SettingError(
            f"No agent {agent!r} ran there; {suggest(agent, rows['agent'].unique())}"
        )
    for column, wanted in chosen.items():
        own = _one(
            own, column, own["seed"].iloc[0] if (column, wanted) == ("seed", None) else wanted
        )
    return own[own["agent"] == own["agent"].iloc[0]]


class _Stored:
    """One cell of a result folder. Those of the first release list no cells."""

    def __init__(self, folder: ResultFolder, episodes: pd.DataFrame, using: Any) -> None:
        self._folder, self._manifest, row = folder, folder.manifest(), episodes.iloc[0]
        entries = cells_in(self._manifest)
        own = (one for one in entries if all(one[key] == row[key] for key in _KEYS))
        self._entry: Mapping[str, Any] = next(own, {})
        self._home = home = folder.path.resolve()
        if home.parent.name == REPLACED:
            self._home = home.parents[1]
        self._store = Store(self._home / CELLS) if self._entry else None
        self._setting = row["setting"]
        self.host = "builtin" if row["host"] == "builtin" else None
        """With no build linked, the built-in engine gives the same tasks."""
        problem = self._problem(row["scenario"], self._values(row["experiment"]))
        spec = self._spec(row["agent_name"], using)
        self.cell = Cell(row["experiment"], row["scenario"], problem, spec, row["agent"])
        self.cell = replace(self.cell, seed=int(row["seed"]), episodes=len(episodes))

    def _values(self, experiment: str) -> Any:
        place = {"experiment": experiment, "setting": self._setting}.items()
        return next(one["values"] for one in self._manifest["scenarios"] if place <= one.items())

    def _problem(self, name: str, values: Any) -> Any:
        return kind_of(name).parse(values, f"{self._folder.path}, {name}").linked()

    def _spec(self, name: str, using: Any) -> AgentSpec:
        beside = self._home / self._manifest["beside"] if self._entry else Path()
        if using is not None:
            own = UserObject.of(using)
            settings = name.removeprefix(own.name) if name.startswith(own.name) else ""
            return AgentSpec(own.name + settings, beside.resolve(), own)
        if self._entry.get("object"):
            raise SettingError(
                f"{name} was given as a Python object. Explain it from Python, as in "
                "load_results(folder).explain(agent, episode, task, using=MyAgent)."
            )
        return AgentSpec(name, beside.resolve())

    def _checkpoint(self) -> Path | None:
        """None if the agent has to be trained again."""
        cell, folder = self.cell, self._folder.path / CHECKPOINTS
        if not self._entry:
            name = slug(f"{cell.experiment} {self._setting} {cell.label} seed {cell.seed}")
            found = sorted(folder.glob(f"[0-9]*[0-9]-{name}")) if cell.agent_kind.reloads else []
            return found[0] if len(found) == 1 else None
        holder = self._store.training(self._entry["training"]) if self._store else None
        if holder is None:  # The stored cells were deleted.
            copy = folder / self._entry["checkpoint"]
            return copy if copy.is_dir() and cell.agent_kind.reloads else None
        return holder.checkpoint() if holder.record.reloads else None

    @contextmanager
    def agent(self) -> Iterator[Any]:
        """As it was before the evaluation."""
        cell = self.cell
        cell.agent_kind.refresh()
        checkpoint = self._checkpoint() if (learns := cell.agent_kind.learns) else None
        with made(cell, checkpoint) as agent:
            if learns and checkpoint is None:
                logging.getLogger(__name__).warning(
                    "%s cannot be loaded; it trains again.", cell.label
                )
                agent.train(Training(cell.problem, cell.seed))
            with globally_seeded(cell.seed):
                yield agent


def explain_stored(
    folder: ResultFolder,
    agent: str,
    episode: int,
    task: int,
    *,
    seed: int | None = None,
    setting: str | None = None,
    experiment: str | None = None,
    objects: Mapping[tuple[str | None, str], Any] | None = None,
) -> Explanation:
    """`agent` is a label or a full name, and `seed` is by default the study's first.

    `objects` has the agents that were given in Python, by experiment and label; None fits any
    experiment. A replay that differs from the stored episode is refused.
    """
    episodes = _episodes_of(
        folder, agent, {"experiment": experiment, "setting": setting, "seed": seed}
    )
    row, objects = episodes.iloc[0], objects or {}
    using = objects.get((None, agent), objects.get((row["experiment"], row["agent"])))
    stored = _Stored(folder, episodes, using)
    cell = stored.cell
    with stored.agent() as player:
        host = cell.agent_kind.host_of(player, cell.own_host() or find_host(stored.host))
        found = explain_task(player, cell.problem, episode_seeds(cell), episode, task, host)
    then, now = episodes.iloc[episode][_TOTALS].astype(float), found.totals[_TOTALS].astype(float)
    if differing := then.index[~np.isclose(then, now, rtol=1e-6, atol=0, equal_nan=True)].tolist():
        name = differing[0]
        raise SettingError(
            f"The replay is not the stored episode: {name} was {then[name]:.7g}, and is "
            f"{now[name]:.7g}. The agent, the scenario's files or offramp have changed since, or "
            "the agent does not repeat its choices."
        )
    where = " | ".join(filter(None, (*row[ROW_KEY], f"seed {cell.seed}")))
    return replace(found, text=f"{where}\n\n{found.text}")
