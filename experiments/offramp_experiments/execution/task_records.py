"""The table with a row for each task."""

from math import nan

import numpy as np
import pandas as pd

from offramp import Tier
from offramp.records import CONTROL_COLUMNS, Records
from offramp.scenario.keys import MAX_PARTS
from offramp.state import NOBODY, Array, Ended
from offramp.tally import PHASES, Tally
from offramp_experiments.analysis.measures import share_on

_TYPES = {
    column.name: "Int32" if column.type == "int32" else column.type for column in Records.columns()
}
"""Whole numbers get a type of pandas that can be missing."""
_FACTS = (
    *PHASES,
    *("input_bits", "output_bits", "length_gi", "x_m", "y_m", "rsu", "upload_rate_bps"),
    *CONTROL_COLUMNS.values(),
    *("last_part", "failed_part", "foreseen_s", "vm_held_share"),
)
_OF_UNUSED_PART = {"server": NOBODY, "share": 0, "finished_s": nan}


def part_column(part: int, fact: str) -> str:
    """The name of the column with the `server`, `share` or `finished_s` of a part, from 0."""
    return f"part{part}_{fact}"


def _column(ended: Ended, name: str, values: Array | None) -> pd.Series:
    """In the type of the record's column `name`. With no values, all are missing."""
    return pd.Series(values, pd.RangeIndex(len(ended.task)), _TYPES[name])


def _of_part(ended: Ended, part: int, fact: str) -> pd.Series:
    name = f"part_{fact}"
    if (values := ended.arrays.get(name)) is not None:
        unused = part >= values.shape[1]
        values = np.full(len(values), _OF_UNUSED_PART[fact]) if unused else values[:, part]
    return _column(ended, name, values)


def _failed_phase(ended: Ended) -> pd.Categorical[str]:
    index = ended.arrays.get("failed_phase", np.full(len(ended.task), -1))
    return pd.Categorical.from_codes(index, pd.Index(PHASES))


def task_table(tally: Tally) -> pd.DataFrame:
    """A row for each of the tally's tasks, as docs/tasks.md describes it.

    Every problem gives the same columns and types. What a problem cannot tell is missing.
    """
    ended = tally.ended
    return pd.DataFrame(
        {
            "episode": ended.env,
            "task": ended.task,
            "vehicle": ended.vehicle,
            "application": pd.Index(tally.task_kinds)[ended.application],
            "created_s": ended.created_s,
            "finished_s": ended.finished_s,
            "deadline_s": ended.deadline_s,
            "status": pd.Index(tally.statuses)[ended.status],
            "server": tally.server,
            "qoe": ended.qoe,
            "energy_j": tally.energy_j,
            "vehicle_energy_j": nan if tally.vehicle_energy_j is None else tally.vehicle_energy_j,
            "server_energy_j": nan if tally.server_energy_j is None else tally.server_energy_j,
            "cost": nan if tally.cost is None else tally.cost,
            **{share_on(tier.name.lower()).column: tally.tier_share[:, tier] for tier in Tier},
            "service_s": tally.service_s,
            **{name: _column(ended, name, ended.arrays.get(name)) for name in _FACTS},
            "failed_phase": _failed_phase(ended),
            **{
                part_column(part, fact): _of_part(ended, part, fact)
                for part in range(MAX_PARTS)
                for fact in _OF_UNUSED_PART
            },
        }
    )
