"""Three-way splits: the servers on offer, and when each share of a task would finish."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from offramp import prediction
from offramp.compiled import compiled
from offramp.placement import past_relays
from offramp.prediction import Branch, Facts, in_loop
from offramp.scenario.keys import Scenario
from offramp.selectors import Selector
from offramp.state import DECLINE, Array, State, Tier

GRID = (
    np.array(
        [(10 - edge - other, edge, other) for other in range(11) for edge in range(11 - other)]
    )
    / 10
)
"""Every split in tenths: [66, 3]. The first 11 use no helper."""
_TIMES = len(Branch._fields)


def split_servers(state: State, selector: Selector) -> Array:
    """The local, edge and helper server: [envs, rows, 3]."""
    shape = state.active.shape
    server = np.empty((*shape, 3), np.intp)
    server[..., 0] = state.own_server
    server[..., 1] = selector(state, np.full(shape, Tier.EDGE.value))
    server[..., 2] = selector(state, np.full(shape, Tier.VEHICLE.value))
    return server


@dataclass(frozen=True)
class Branches:
    """Times for a whole task on each of several servers: [..., k]."""

    wait_s: Array
    send_s: Array
    compute_s: Array
    limit_s: Array
    """The latest finish that the deadline and the link allow; 0 if there is no link."""
    latency_s: Array
    """Spent before the processor whatever the share."""
    return_s: Array
    """Spent after it."""
    room: Array | None = None
    """The largest share that is not certain to be refused, where there can be such a limit."""

    def table(self, *beside: Array | float) -> Array:
        """[columns, ..., k]: the arrays that `branch_in` reads, then any that broadcast to them."""
        times = self.wait_s, self.send_s, self.compute_s, self.limit_s, self.latency_s
        columns = *times, self.return_s, np.inf if self.room is None else self.room, *beside
        table = np.empty((len(columns), *np.broadcast(*columns).shape))
        for index, column in enumerate(columns):
            table[index] = column
        return table

    def _with_shares(self, share: Array | float) -> tuple[Array, Array]:
        table = self.table(share)
        delay_s, within = _delays(table.reshape(len(table), -1))
        return delay_s.reshape(table.shape[1:]), within.reshape(table.shape[1:])

    def delay_s(self, share: Array | float) -> Array:
        """When each branch finishes its share. An unused branch takes no time."""
        return self._with_shares(share)[0]

    def share_by(self, time_s: Array | float) -> Array:
        """The largest share that each branch finishes by then and within its limit."""
        table = self.table(time_s)
        return _shares_by(table.reshape(len(table), -1)).reshape(table.shape[1:])

    def outcome(self, share: Array | float) -> tuple[Array, Any]:
        """Partial Eq. 13 and 17 to 19: the task's delay, and whether every limit holds."""
        delay_s, within = self._with_shares(share)
        return delay_s.max(axis=-1), within.all(axis=-1)


@in_loop
def branch_in(table: Array, at: int) -> Branch:
    """One branch of a `Branches.table` that has been flattened to [columns, n]."""
    one = table[:, at]
    return Branch(one[0], one[1], one[2], one[3], one[4], one[5], one[6])


@compiled
def _delays(table: Array) -> tuple[Array, Array]:
    delay_s, within = np.empty(table.shape[1]), np.empty(table.shape[1], np.bool_)
    for at in range(table.shape[1]):
        branch, share = branch_in(table, at), table[_TIMES, at]
        delay_s[at] = prediction.delay_s(branch, share)
        within[at] = prediction.keeps_limits(branch, share)
    return delay_s, within


@compiled
def _shares_by(table: Array) -> Array:
    share = np.empty(table.shape[1])
    for at in range(table.shape[1]):
        share[at] = prediction.share_by(branch_in(table, at), table[_TIMES, at])
    return share


def _used_columns(scenario: Scenario) -> int:
    """How many fields of `Branches` can hold anything."""
    return _TIMES if prediction.own_processor_can_refuse(scenario) else _TIMES - 1


@compiled
def _branches(facts: Facts, server: Array) -> Array:
    envs, rows, parts = server.shape
    table = np.empty((_TIMES, envs, rows, parts))
    for env in range(envs):
        for row in range(rows):
            for part in range(parts):
                if not DECLINE <= server[env, row, part] < facts.gips.shape[1]:
                    raise IndexError("There is no server with that id.")
                branch = prediction.branch_to(facts, env, row, server[env, row, part])
                for column in range(_TIMES):
                    table[column, env, row, part] = branch[column]
    return table


def branches(state: State, server: Array, controls: Mapping[str, Array] | None = None) -> Branches:
    """Predicts the times of each row's task on some servers.

    They are exact for a lone task and on reserved processors. Otherwise they are an estimate from
    the present loads.

    Args:
        state: The state at the decision.
        server: Server ids [envs, rows, k].
        controls: A placement's controls. The times follow its `power`, `frequency` and `channel`.

    Returns:
        The times for the whole task on each server. Their `outcome(share)` gives the delay of a
        split, and whether it keeps every limit.
    """
    server = np.array(server, np.intp, order="C").reshape(*state.active.shape, -1)
    facts = prediction.controlled_facts(state, controls) if controls else prediction.facts_of(state)
    table = _branches(facts, past_relays(server, state))
    return Branches(*table[: state.constant(_used_columns)])
