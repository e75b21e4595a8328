"""Three-way splits: the servers on offer, and when each share of a task would finish."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from offramp.prediction import loaded_compute_s, own_room, reserved_wait_s, route
from offramp.selectors import Selector
from offramp.state import Array, State, Tier

GRID = (
    np.array(
        [(10 - edge - other, edge, other) for other in range(11) for edge in range(11 - other)]
    )
    / 10
)
"""Every split in tenths: [66, 3]. The first 11 use no helper."""
SLACK_S = 1e-9
"""A finish this close to a limit has met it, as in the simulator."""


@lru_cache(maxsize=1)  # The observation, the agent and the action scheme all ask.
def split_servers(state: State, selector: Selector) -> Array:
    """The local, edge and helper server: [envs, rows, 3]."""
    picks = [
        selector(state, np.full(state.active.shape, tier)) for tier in (Tier.EDGE, Tier.VEHICLE)
    ]
    return np.stack([state.own_server, *picks], axis=2)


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

    def delay_s(self, share: Array) -> Array:
        """Partial Eq. 8, 9 and 11. An unused branch takes no time."""
        start_s = np.maximum(self.wait_s, self.latency_s + share * self.send_s)
        return np.where(share > 0, start_s + share * self.compute_s + self.return_s, 0)

    def share_by(self, time_s: Array) -> Array:
        """The largest share that each branch finishes by then and within its limit."""
        left_s = np.minimum(time_s, self.limit_s) - self.return_s
        after_wait = (left_s - self.wait_s) / self.compute_s
        after_upload = (left_s - self.latency_s) / (self.send_s + self.compute_s)
        share = np.maximum(0, np.minimum(after_wait, after_upload))
        return share if self.room is None else np.minimum(share, self.room)

    def outcome(self, share: Array) -> tuple[Array, Array]:
        """Partial Eq. 13 and 17 to 19: the task's delay, and whether every limit holds."""
        delay_s = self.delay_s(share)
        excess_s = delay_s - self.limit_s
        if self.room is not None:
            excess_s = np.where(share > self.room * (1 + 1e-12), np.inf, excess_s)
        return delay_s.max(axis=-1), excess_s.max(axis=-1) <= SLACK_S


def branches(state: State, server: Array) -> Branches:
    """Exact on reserved processors, and an estimate from present loads on shared ones."""
    return _branches(state, server.astype(np.intp, copy=False).tobytes())


@lru_cache(maxsize=1)  # The observation and the reward ask about the same servers.
def _branches(state: State, server_ids: bytes) -> Branches:
    server = np.frombuffer(server_ids, np.intp).reshape(*state.active.shape, -1)
    way = route(state, server)
    upload_s = way.upload_s(state.at(state.uploads, way.radio) + 1)
    if (room := own_room(state)) is not None:
        room = np.where(server == state.own_server[..., None], room[..., None], np.inf)
    return Branches(
        wait_s=reserved_wait_s(state, server) * way.reachable,
        send_s=upload_s + way.backhaul_s,
        compute_s=np.maximum(loaded_compute_s(state, server) + way.result_s, 1e-300),
        limit_s=np.minimum(way.limit_s, state.deadline_s[..., None]) * way.reachable,
        latency_s=way.latency_s,
        return_s=way.latency_s * way.cloud,
        room=room,
    )
