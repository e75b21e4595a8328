"""Server selectors: from the tier of each task [envs, rows] to a server id, or -1 for nobody."""

from collections.abc import Callable

import numpy as np

from offramp.state import CLOUD, NOBODY, Array, State, Tier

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

    def __init__(self, state: State, where: Array, among: Tier) -> None:
        """`where` lists flat rows."""
        rules, (envs, rows) = state.scenario.selection, state.active.shape
        if among == Tier.EDGE:
            servers, distance_m = state.edge_server, state.edge_distance_m
            (self.weight, nearness), scale_m = rules.edge_weights, rules.edge_distance_m
        else:
            servers, distance_m = state.helper_server, state.helper_distance_m
            self.weight, nearness = rules.vehicle_weights
            scale_m = state.scenario.radio.v2v_range_m
        self.servers = servers.reshape(envs * rows, -1).take(where, axis=0)
        distance_m = distance_m.reshape(envs * rows, -1).take(where, axis=0)
        self.nearness = distance_score(distance_m, nearness, scale_m)
        self.nearness[self.servers == NOBODY] = -np.inf
        self.first_cell = where // rows * state.load.shape[1]
        self.cells = self.servers + self.first_cell[:, None]
        self._starts = np.arange(0, self.cells.size, self.cells.shape[1])

    def scores(self, short_term_load: Array, tasks: slice = slice(None)) -> Array:
        """[tasks, candidates], given flat [envs x servers] loads."""
        scores = load_score(short_term_load.take(self.cells[tasks]), self.weight)
        scores += self.nearness[tasks]
        return scores

    def best(self, short_term_load: Array, tasks: slice = slice(None)) -> Array:
        """The cells of the picks. Ties go to the lowest id."""
        cells, scores = self.cells[tasks], self.scores(short_term_load, tasks)
        return cells.take(scores.argmax(axis=1) + self._starts[: len(cells)])


def helpers_are_contested(state: State) -> bool:
    """Whether several tasks of one step could ask for a helper that serves only one."""
    rules = state.scenario.collaboration
    return rules is not None and rules.exclusive and state.active.shape[1] > 1


def _one_helper_each(state: State, where: Array, scores: Array) -> Array:
    """In turn, each of the flat rows `where` gets its best-scored helper that is still free.

    All ask at once, and whoever loses a helper to an earlier turn asks again.
    """
    (envs, rows), servers = state.active.shape, state.load.shape[1]
    helpers = state.helper_server.reshape(envs * rows, -1)[where]
    scores = np.where(helpers == NOBODY, -np.inf, scores)
    asker, turn = np.arange(len(where)), state.task.take(where)
    earliest = np.full(envs * servers, np.iinfo(turn.dtype).max, turn.dtype)
    while True:
        index = scores.argmax(axis=1)
        asks = scores[asker, index] > -np.inf
        cell = helpers[asker, index] + where // rows * servers
        np.minimum.at(earliest, cell[asks], turn[asks])
        if not np.count_nonzero(lost := asks & (earliest[cell] < turn)):
            return np.where(asks, helpers[asker, index], NOBODY)
        scores[lost, index[lost]] = -np.inf


def _choosing(state: State, tier: Array) -> tuple[Array, Array]:
    """The tasks that leave an overloaded RSU, and those that have a vehicle to pick."""
    overloaded = state.at(state.load > state.scenario.selection.threshold, state.rsu)
    migrating = state.active & (tier == _EDGE) & overloaded & (state.rsu != NOBODY)
    return migrating, (tier == _VEHICLE) & (state.helper_count > 0)


def ss(state: State, tier: Array) -> Array:
    """The paper's SS: the previous slot's load, and the covering RSU stays a candidate."""
    server = _fixed(state, tier)
    for choosing, among in zip(_choosing(state, tier), _AMONG, strict=True):
        _pick_at_once(state, choosing, among, state.last_slot_picks, server)
    return server


def _pick_at_once(
    state: State, choosing: Array, among: Tier, short_term_load: Array, server: Array
) -> None:
    if len(where := choosing.ravel().nonzero()[0]):
        choice = _Choice(state, where, among)
        if among == Tier.VEHICLE and helpers_are_contested(state):
            server.put(where, _one_helper_each(state, where, choice.scores(short_term_load)))
        else:
            server.put(where, choice.best(short_term_load) - choice.first_cell)


def ss_live(state: State, tier: Array) -> Array:
    """SS that also counts this slot's earlier picks, and leaves out the overloaded RSU."""
    server = _fixed(state, tier)
    short_term_load = (state.last_slot_picks + state.picks).ravel().astype(np.float64)
    for choosing, among in zip(_choosing(state, tier), _AMONG, strict=True):
        if among == Tier.VEHICLE and helpers_are_contested(state):
            _pick_at_once(state, choosing, among, short_term_load, server)  # No pick is repeated.
        elif np.count_nonzero(choosing):
            _pick_in_turn(state, choosing, among, tier, short_term_load, server)
    return server


def _pick_in_turn(
    state: State, choosing: Array, among: Tier, tier: Array, short_term_load: Array, server: Array
) -> None:
    """Round k decides the k-th chooser of every simulation, after the picks that precede it."""
    envs, rows = choosing.shape
    first_row = np.arange(0, envs * rows, rows)[:, None]
    in_turn = ((np.arange(rows) + state.slot[:, None]) % rows + first_row).ravel()
    chooses = choosing.take(in_turn)
    earlier = chooses.reshape(envs, rows).cumsum(axis=1, dtype=np.int16).ravel() - chooses
    rounds = int(earlier[chooses].max()) + 1

    def by_round(wanted: Array) -> tuple[Array, list[slice]]:
        order = earlier[wanted].argsort(kind="stable")
        ends = earlier[wanted][order].searchsorted(np.arange(rounds + 1)).tolist()
        return in_turn[wanted][order], list(map(slice, ends, ends[1:]))

    where, choosers = by_round(chooses)
    choice, picked = _Choice(state, where, among), np.empty(len(where), np.intp)
    if at_edge := among == Tier.EDGE:
        choice.nearness[choice.servers == state.rsu.take(where)[:, None]] = -np.inf
        staying = state.active & (tier == _EDGE) & (state.rsu != NOBODY) & ~choosing
        settled, stayers = by_round(staying.take(in_turn))
        settled_cells = server.take(settled) + settled // rows * state.load.shape[1]
    for number, tasks in enumerate(choosers):
        if at_edge:
            np.add.at(short_term_load, settled_cells[stayers[number]], 1.0)
        cells = picked[tasks] = choice.best(short_term_load, tasks)
        np.add.at(short_term_load, cells, 1.0)
    server.put(where, picked - choice.first_cell)


def _with_helper(state: State, tier: Array, index: Array) -> Array:
    helper = np.take_along_axis(state.helper_server, index[..., None], axis=2)[..., 0]
    return np.where(tier == _VEHICLE, helper, _fixed(state, tier))


def _with_free_helper(state: State, tier: Array, scores: Array) -> Array:
    """For contested helpers, with their scores [envs, rows, helpers]."""
    server, choosing = _fixed(state, tier), (tier == _VEHICLE) & (state.helper_count > 0)
    server[choosing] = _one_helper_each(state, np.flatnonzero(choosing), scores[choosing])
    return server


def default(state: State, tier: Array) -> Array:
    """The covering RSU, or a random vehicle in range."""
    drawn = (state.selector_luck * state.helper_count).astype(np.intp)
    if helpers_are_contested(state):  # If the drawn one is taken, the next in the list serves.
        listed = state.helper_server.shape[2]
        return _with_free_helper(state, tier, -((np.arange(listed) - drawn[..., None]) % listed))
    return _with_helper(state, tier, drawn)


def fastest(state: State, tier: Array) -> Array:
    """The covering RSU, or the vehicle in range with the fastest processor."""
    gips = np.where(state.helper_server == NOBODY, 0, state.at(state.gips, state.helper_server))
    if helpers_are_contested(state):
        return _with_free_helper(state, tier, gips)
    return _with_helper(state, tier, gips.argmax(axis=2))


SELECTORS: dict[str, Selector] = {
    "ss": ss,
    "ss-live": ss_live,
    "default": default,
    "fastest": fastest,
}
