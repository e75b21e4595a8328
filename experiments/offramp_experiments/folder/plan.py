"""Which of a study's cells a folder lacks, and which of its results the study would change."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

from offramp import SettingError
from offramp_experiments.execution.cell_work import Setup
from offramp_experiments.folder.store import Record, Store, StoredCell
from offramp_experiments.study.cells import Cell
from offramp_experiments.study.fingerprint import Fingerprints, changes_between, listed

Entry = Mapping[str, Any]
"""A cell as study.json lists it."""
_SAME_ROW = (
    ("experiment", "setting", "agent", "seed"),
    ("scenario", "setting", "agent_name", "seed"),
)
"""By its labels, or by what they stand for."""
HOW_TO_UPDATE = (
    "choose another --out, or pass --update (update=True in Python), which keeps the present "
    "results under replaced/."
)


class OutdatedError(SettingError):
    """The run would change results that the folder holds."""


class Work(NamedTuple):
    cell: Cell
    record: Record
    """So far only its keys."""
    trained_in: StoredCell | None = None


class Plan:
    def __init__(self, cells: Sequence[Cell], setup: Setup, beside: Path) -> None:
        self.cells, self.fingerprints = cells, Fingerprints(setup, beside)
        self.keys = list(map(self.fingerprints.key, cells))
        self.distinct: dict[str, Cell] = {}
        """By their keys. Cells that differ only in labels have the same results, and run once."""
        for key, cell in zip(self.keys, cells, strict=True):
            self.distinct.setdefault(key, cell)
        self._asked = [one.digest for one in setup.metrics], setup.keep_tasks
        self._new: dict[str, StoredCell] = {}

    @cached_property
    def entries(self) -> list[Entry]:
        return [
            {
                "experiment": cell.experiment,
                "scenario": cell.problem_name,
                "setting": cell.setting,
                "agent": cell.label,
                "agent_name": cell.agent.text,
                "seed": cell.seed,
                "key": "" if cell.not_run else key,
                "training": self.training_key(cell) if cell.trains else "",
                "object": cell.agent.object is not None and not cell.agent.object.importable,
            }
            for cell, key in zip(self.cells, self.keys, strict=True)
        ]

    def training_key(self, cell: Cell) -> str:
        return self.fingerprints.key(cell.training)

    def note(self, stored: StoredCell) -> None:
        """A cell of this run counts as done even if a metric failed in it."""
        self._new[stored.record.key] = stored

    def stored(self, store: Store, key: str) -> StoredCell | None:
        return self._new.get(key) or store.find(key, *self._asked)

    def all_stored(self, store: Store) -> list[StoredCell]:
        """One for each cell, once no work is left."""
        return [cast(StoredCell, self.stored(store, key)) for key in self.keys]

    def trained_in(self, store: Store, key: str) -> StoredCell | None:
        """The stored cell with the checkpoint and the curve of that cell's agent."""
        cell, own = self.distinct[key], self.stored(store, key)
        if own and own.record.training:
            return own
        return store.training(self.training_key(cell)) if cell.trains else None

    def next_round(self, store: Store) -> list[Work]:
        """All that can be done now. A cell waits for a later round if another trains its agent."""
        work: list[Work] = []
        begun: set[str] = set()
        needed: dict[str, Cell] = {}
        for key, cell in self.distinct.items():
            done = self.stored(store, key)
            training = self.training_key(cell) if cell.trains else ""
            holder = store.training(training)
            if training and not holder and (done or cell.trained_by):
                needed.setdefault(training, cell.training)
            elif done or training in begun:
                continue
            elif holder and holder.record.reloads:
                work.append(Work(cell, Record(key), holder))
            elif cell.trained_by:
                raise SettingError(
                    f"{cell}: after `save` and `load` the agent does not act as it did after its "
                    "training, so train_at cannot test it. Save all that `act` uses, and draw "
                    "random numbers with info['state'].luck."
                )
            else:
                work.append(Work(cell, Record(key, training)))
                begun |= {training} - {""}
        alone = ((key, cell) for key, cell in needed.items() if key not in begun)
        return [*(Work(cell, Record(key, key)) for key, cell in alone), *work]

    def outdated(self, earlier: Sequence[Entry]) -> Iterator[tuple[Cell, Entry]]:
        """Each cell that would take the place of one of those, with other results."""
        known = {entry["key"] for entry in earlier} - {""}
        leaving = [one for one in earlier if one["key"] and one["key"] not in self.distinct]
        named = [one for one in leaving if not one["object"]]  # Unlike objects share a name.
        places = [
            {tuple(map(one.get, names)): one for one in among}
            for names, among in zip(_SAME_ROW, (leaving, named), strict=True)
        ]
        for cell, entry in zip(self.cells, self.entries, strict=True) if leaving else ():
            found = (
                place.get(tuple(map(entry.get, names)))
                for place, names in zip(places, _SAME_ROW, strict=True)
            )
            if (old := next(filter(None, found), None)) and entry["key"] not in known:
                yield cell, old

    def require_current(self, path: Path, store: Store, earlier: Sequence[Entry]) -> None:
        if not (outdated := list(self.outdated(earlier))):
            return
        changes: dict[str, None] = {}
        for cell, old in {
            (one.experiment, one.label): (one, old) for one, old in outdated
        }.values():
            for stored in store.versions(old["key"])[:1]:
                changes |= dict.fromkeys(
                    changes_between(stored.fingerprint(), self.fingerprints.of(cell))
                )
        agents = list(dict.fromkeys(cell.label for cell, _ in outdated))
        raise OutdatedError(
            f"{path} already exists, and {len(outdated)} of its cells are outdated: those of "
            f"{listed(agents)}. Changed since: {listed(list(changes)) or 'their inputs'}. "
            f"Undo that, {HOW_TO_UPDATE}"
        )

    def played_otherwise(self, store: Store, earlier: Sequence[Entry]) -> list[Cell]:
        """The cells that were played again, for tasks or a metric, and gave other results."""
        found = []
        for key, name in {entry["key"]: entry["stored"] for entry in earlier}.items():
            old, new = store.named.get(name), key in self.distinct and self.stored(store, key)
            if old and new and old is not new:
                then, now = (
                    one.table("episodes").select(one.record.columns).to_pandas()
                    for one in (old, new)
                )
                found += [] if then.equals(now) else [self.distinct[key]]
        return found
