"""The table with a row for each task."""

from math import nan

import pandas as pd

from offramp import Tier
from offramp.tally import Tally
from offramp_experiments.analysis.measures import share_on


def task_table(tally: Tally) -> pd.DataFrame:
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
        }
    )
