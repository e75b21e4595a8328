"""Server selectors: from the tier of each task [envs, rows] to a server id, or -1 for nobody."""

from collections.abc import Callable
from functools import partial

import numpy as np

from offramp.layout import CLOUD, NOBODY, Array, State, Tier

Selector = Callable[[State, Array], Array]
_EDGE, _VEHICLE = int(Tier.EDGE), int(Tier.VEHICLE)  # NumPy is slow to read an enum.
_AMONG = Tier.EDGE, Tier.VEHICLE
_UNCHOSEN = np.array([CLOUD, NOBODY, NOBODY, NOBODY])


def load_score(short_term_load: Array, weight: float) -> Array:
    """The first term of three-tier Eq. 27 and 28, with 1 added to keep it finite."""
    return weight / (1.0 + short_term_load)


def distance_score(distance_m: Array, weight: float, scale_m: float) -> Array:
    """The second term of three-tier Eq. 27 and 28, likewise."""
    return weight / (1 + distance_m.astype(np.float64) / scale_m)


def _fixed(state: State, tier: Array) -> Array:
    """The server of each tier where nothing is chosen. In a gap, the edge is the nearest RSU."""
    edge = state.rsu
    if state.scenario.road.covered_by_circles:
        nearest = state.edge_distance_m.argmin(axis=2, keepdims=True)
        edge = np.where(
            edge == NOBODY, np.take_along_axis(state.edge_server, nearest, 2)[..., 0], edge
        )
    server = np.where(tier == _EDGE, edge, _UNCHOSEN.take(tier))
    if state.scenario.local:
        np.copyto(server, state.own_server, where=tier == int(Tier.LOCAL))
    return server


class _Choice:
    """The tasks that must choose among edge servers, or among vehicles, as flat lists."""

    def __init__(self, state: State, choosing: Array, among: Tier) -> None:
        rules = state.scenario.selection
        self.where = choosing.ravel().nonzero()[0]
        self.env = self.where // choosing.shape[1]
        if among == Tier.EDGE:
            servers, distance_m = state.edge_server, state.edge_distance_m
            (self.weight, nearness), scale_m = rules.edge_weights, rules.edge_distance_m
        else:
            servers, distance_m = state.helper_server, state.helper_distance_m
            self.weight, nearness = rules.vehicle_weights
            scale_m = state.scenario.radio.v2v_range_m
        self.servers = servers.reshape(choosing.size, -1).take(self.where, axis=0)
        distance_m = distance_m.reshape(choosing.size, -1).take(self.where, axis=0)
        self.nearness = distance_score(distance_m, nearness, scale_m)
        self.nearness[self.servers == NOBODY] = -np.inf
        self.cells = self.servers + (self.env * state.load.shape[1])[:, None]

    def best(self, short_term_load: Array, tasks: slice | Array = slice(None)) -> Array:
        """Given flat [envs x servers] loads. Ties go to the lowest id."""
        scores = load_score(short_term_load.take(self.cells[tasks]), self.weight)
        scores += self.nearness[tasks]
        return self.servers[tasks][np.arange(len(scores)), scores.argmax(axis=1)]


def _choosing(state: State, tier: Array) -> tuple[Array, Array]:
    """The tasks that leave an overloaded RSU, and those that have a vehicle to pick."""
    overloaded = state.at(state.load > state.scenario.selection.threshold, state.rsu)
    migrating = state.active & (tier == _EDGE) & overloaded & (state.rsu != NOBODY)
    return migrating, (tier == _VEHICLE) & (state.helper_count > 0)


def ss(state: State, tier: Array) -> Array:
    """The paper's SS: the previous slot's load, and the covering RSU stays a candidate."""
    server = _fixed(state, tier)
    for choosing, among in zip(_choosing(state, tier), _AMONG, strict=True):
        if np.count_nonzero(choosing):
            choice = _Choice(state, choosing, among)
            server.put(choice.where, choice.best(state.last_slot_picks))
    return server


def ss_live(state: State, tier: Array) -> Array:
    """SS that also counts this slot's earlier picks, and leaves out the overloaded RSU."""
    server = _fixed(state, tier)
    short_term_load = (state.last_slot_picks + state.picks).ravel().astype(np.float64)
    migrating, helped = map(partial(_Choice, state), _choosing(state, tier), _AMONG)
    migrating.nearness[migrating.servers == state.rsu.ravel()[migrating.where, None]] = -np.inf
    staying = state.active & (tier == _EDGE) & (state.rsu != NOBODY)
    staying.ravel()[migrating.where] = False
    _pick_in_turn(state, migrating, np.flatnonzero(staying), short_term_load, server.ravel())
    _pick_in_turn(state, helped, np.empty(0, np.intp), short_term_load, server.ravel())
    return server


def _pick_in_turn(
    state: State, choice: _Choice, settled: Array, short_term_load: Array, server: Array
) -> None:
    """Round k decides the k-th chooser of every simulation, after the picks that precede it.

    `settled` holds the flat rows whose server is already known, and which only add to the load.
    """
    if not len(choice.where):
        return
    envs, rows = state.active.shape
    turn = (np.arange(rows) - state.slot[:, None]) % rows + np.arange(envs)[:, None] * rows
    chooses = np.zeros((envs, rows), np.int16)
    chooses.ravel()[turn.ravel()[choice.where]] = 1
    earlier = (chooses.cumsum(axis=1, dtype=np.int16) - chooses).ravel()[turn.ravel()]
    rounds = int(earlier[choice.where].max()) + 1
    settled_cells = server[settled] + settled // rows * state.scenario.servers
    for counted, tasks in zip(
        _by_round(earlier[settled], rounds), _by_round(earlier[choice.where], rounds), strict=True
    ):
        np.add.at(short_term_load, settled_cells[counted], 1.0)
        picked = server[choice.where[tasks]] = choice.best(short_term_load, tasks)
        short_term_load[picked + choice.env[tasks] * state.scenario.servers] += 1


def _by_round(round_of: Array, rounds: int) -> list[Array]:
    order = round_of.argsort(kind="stable")
    ends = round_of[order].searchsorted(np.arange(rounds + 1)).tolist()
    return [order[ends[index] : ends[index + 1]] for index in range(rounds)]


def _with_helper(state: State, tier: Array, index: Array) -> Array:
    helper = np.take_along_axis(state.helper_server, index[..., None], axis=2)[..., 0]
    return np.where(tier == _VEHICLE, helper, _fixed(state, tier))


def default(state: State, tier: Array) -> Array:
    """The covering RSU, or a random vehicle in range."""
    return _with_helper(state, tier, (state.selector_luck * state.helper_count).astype(np.intp))


def fastest(state: State, tier: Array) -> Array:
    """The covering RSU, or the vehicle in range with the fastest processor."""
    gips = np.where(state.helper_server == NOBODY, 0, state.at(state.gips, state.helper_server))
    return _with_helper(state, tier, gips.argmax(axis=2))


SELECTORS: dict[str, Selector] = {
    "ss": ss,
    "ss-live": ss_live,
    "default": default,
    "fastest": fastest,
}
