"""The menu on shared processors: every server that `greedy` weighs, from the same forecast."""

from functools import cached_property

import numpy as np

from offramp import Interface, Placement, Scenario, State
from offramp.prediction import energy_j
from offramp.state import DECLINE, NOBODY, Array
from offramp_agents.candidate.menu import Offer, Picker, squashed
from offramp_agents.rules.forecast import Forecast, Turn, listed_work_gi, sharing_s

_KEPT_BUSY = 0.95
"""A part that stays on its vehicle fills this share of a slot, or of the deadline if less."""
_SHARPNESS = 6
"""The heuristic prefers the earliest finish, and declines a task that would be late."""
_TASK_FEATURES, _FIXED_FEATURES, _LIVE_FEATURES = 8, 8, 14


def _mean_demand_gi(scenario: Scenario) -> float:
    """The work that a slot brings on average."""
    kinds = scenario.applications.values()
    timed = scenario.arrivals in ("periodic", "poisson")
    users = scenario.vehicles / (1 if scenario.application_mix == "all" else len(kinds))
    usual_tasks = scenario.vehicles * scenario.task_probability / len(kinds)
    return sum(
        (users * scenario.slot_s / kind.interval_s if timed and kind.interval_s else usual_tasks)
        * (sum(kind.length_gi) / 2)
        for kind in kinds
    )


def _task_features(state: State) -> list[Array]:
    """[envs, rows] each: the task, and how busy the whole road is."""
    scenario = state.scenario
    able_gi = state.gips * state.vms * state.cores * state.server_present * scenario.slot_s
    slot_gi = able_gi.sum(axis=1, keepdims=True)
    edge_gi = able_gi[:, 1 : 1 + scenario.road.rsus].mean(axis=1, keepdims=True)
    demand_gi = state.length_gi.sum(axis=1, keepdims=True)
    if scenario.arrivals != "together":  # A step then shows only a part of its slot's tasks.
        demand_gi[:] = state.constant(_mean_demand_gi)
    rows = state.active.shape[1]
    return [
        state.per_application("sensitivity"),
        squashed(state.deadline_s / scenario.slot_s),
        squashed(demand_gi / slot_gi) * 3 - 1,
        squashed(listed_work_gi(state).sum(axis=1, keepdims=True) / slot_gi),
        (np.arange(rows) - state.slot[:, None]) % rows / rows,
        np.where(state.own_server == NOBODY, 1, state.at(state.battery, state.own_server)),
        squashed(state.length_gi / edge_gi) * 2,
        squashed(state.at(state.covered, state.rsu) / 5) * (state.rsu != NOBODY),
    ]


def _fixed_features(forecast: Forecast) -> list[Array]:
    """[envs, rows, k] each: what the slot's earlier picks do not change."""
    state, server, way = forecast.state, forecast.server, forecast.way
    return [
        way.cloud,
        server == state.rsu[..., None],
        server > state.scenario.road.rsus,
        way.radio == NOBODY,
        squashed(state.length_gi[..., None] / (forecast.gips * state.scenario.slot_s)),
        squashed(state.at(state.last_slot_picks, server) / 2),
        squashed(state.at(state.covered, server) / 3),
        state.at(state.battery, server),
    ]


class _Slot:
    """What one slot's offers have in common.

    The first way sends the whole task. Where tasks divide, a second keeps a part on the vehicle.
    """

    def __init__(self, state: State, ways: int) -> None:
        self.state, self.ways = state, ways
        self.forecast = Forecast(state)

    @cached_property
    def task_features(self) -> Array:
        shape = self.state.active.shape
        return _stacked(_task_features(self.state), (_TASK_FEATURES, *shape))

    @cached_property
    def fixed_features(self) -> Array:
        shape = self.forecast.server.shape
        return _stacked(_fixed_features(self.forecast), (_FIXED_FEATURES, *shape))

    @cached_property
    def joules(self) -> Array:
        """Without the upload."""
        return energy_j(self.state, self.forecast.server, self.forecast.way, np.zeros(1))

    def sent(self, turn: Turn) -> Array:
        """[envs, ways, 1]: the share of the task that goes to the candidate."""
        state = self.state
        sent = np.ones((len(turn.task[0]), self.ways, 1))
        if self.ways > 1:
            busy_s = _KEPT_BUSY * np.minimum(state.deadline_s[turn.task], state.scenario.slot_s)
            free_gi = busy_s * self.forecast.gips[turn.task][:, -1] - turn.left_gi[..., -1].sum(0)
            kept = free_gi / np.maximum(state.length_gi[turn.task], 1e-12)
            if self.forecast.own_room is not None:
                kept = np.minimum(kept, self.forecast.own_room[turn.task])
            sent[:, 1, 0] -= np.where((kept > 0.02) & (kept < 1), kept, 0)
        return sent


class _Candidates:
    """One turn's candidates. Their arrays have the axes [envs, ways, k]."""

    def __init__(self, slot: _Slot, turn: Turn, sent: Array) -> None:
        state, forecast, way, task = slot.state, slot.forecast, slot.forecast.way, turn.task
        self.slot, self.turn = slot, turn
        self.sent = sent = sent.astype(np.float32)
        self.deadline_s = _each(np.maximum(state.deadline_s[task], 1e-9)[:, None])
        self.gips, self.cores = _each(forecast.gips[task]), _each(forecast.cores[task])
        self.length_gi = _each(state.length_gi[task][:, None]) * sent
        self.left_gi = turn.left_gi.astype(np.float32)[:, :, None]
        vms = _each(forecast.vms[task])
        self.others_gi = np.minimum(self.left_gi, self.length_gi).sum(axis=0) / vms
        latency_s = _each(way.latency_s[task] * (1 + way.cloud[task]))
        wire_s = _each(turn.upload_s + (way.backhaul_s[task] + way.result_s[task]))
        compute_s = sharing_s(self.length_gi, self.others_gi, self.gips, self.cores)
        self.finish_s = latency_s + sent * wire_s + compute_s
        self.lateness = np.minimum(self.finish_s / self.deadline_s, 3)
        self.filled = _each(turn.held) + sent * _each(forecast.share[task])
        self.rejected = self.filled > 1 + 1e-6

    def offer(self) -> Offer:
        allowed = self.turn.usable[:, None].repeat(self.slot.ways, axis=1)
        if self.slot.ways > 1:
            allowed[:, 1] &= self.sent[:, 1] < 1
            allowed[:, 1, -1] = False
        advice = _with_last(-_SHARPNESS * (self.lateness + self.rejected), -_SHARPNESS)
        return Offer(self._features, _with_last(allowed, True), advice, self.turn.task[1])

    def _live_features(self) -> list[Array]:
        slot, turn, sent, left_gi = self.slot, self.turn, self.sent, self.left_gi
        scenario, task = slot.state.scenario, turn.task
        slot_gi = self.gips * self.cores * scenario.slot_s
        joules = _each(slot.joules[task] + slot.state.power_w[task][:, None] * turn.upload_s)
        joules = sent * joules + (1 - sent) * joules[..., -1:]
        on_vehicle = slot.forecast.server[task] > scenario.road.rsus
        linked_s = np.where(on_vehicle[:, None], self.finish_s, sent * _each(turn.upload_s))
        reference_j = scenario.utility.reference_j if scenario.utility else np.inf
        return [
            self.lateness / 2,
            np.clip(2.5 * self.lateness - 2, 0, 1),
            self.rejected,
            np.minimum(self.filled, 1.5),
            squashed(self.length_gi / (self.gips * self.deadline_s)),
            squashed(sent * _each(turn.arrival_s) / self.deadline_s),
            squashed(self.others_gi / slot_gi),
            squashed(left_gi.sum(axis=0) / slot_gi),
            squashed((left_gi > 0).sum(axis=0, dtype=np.float32) / 3),
            squashed((left_gi > self.length_gi).sum(axis=0, dtype=np.float32) / 2),
            np.minimum(joules / reference_j, 2),
            np.minimum(linked_s / _each(np.maximum(slot.forecast.way.limit_s[task], 1e-9)), 1),
            1 - sent,
            np.zeros(1),  # Marks the last candidate, which declines.
        ]

    def _features(self) -> Array:
        slot, task = self.slot, self.turn.task
        envs, ways, servers = self.lateness.shape
        described = np.empty((_FIXED_FEATURES + _LIVE_FEATURES, envs, ways, servers), np.float32)
        described[:_FIXED_FEATURES] = slot.fixed_features[:, *task][:, :, None]
        for into, values in zip(described[_FIXED_FEATURES:], self._live_features(), strict=True):
            into[:] = values
        features = np.zeros((ServerMenu.features, envs, ways * servers + 1), np.float32)
        features[:_TASK_FEATURES] = slot.task_features[:, *task, None]
        features[_TASK_FEATURES:, :, :-1] = described.reshape(len(described), envs, -1)
        features[-1, :, -1] = 1
        return features


def _each(values: Array) -> Array:
    """[envs, k] for each way."""
    return values.astype(np.float32)[:, None]


def _stacked(features: list[Array], shape: tuple[int, ...]) -> Array:
    stack = np.empty(shape, np.float32)
    for into, values in zip(stack, features, strict=True):
        into[:] = values
    return stack


def _with_last(values: Array, last: float) -> Array:
    flat = values.reshape(len(values), -1)
    return np.concatenate([flat, np.full((len(flat), 1), last, flat.dtype)], axis=1)


class ServerMenu:
    interface = Interface(actions="server", observation="none", jobs=True)
    features = _TASK_FEATURES + _FIXED_FEATURES + _LIVE_FEATURES

    def __init__(self, splits: bool) -> None:
        self._ways = 2 if splits else 1

    def place(self, state: State, pick: Picker) -> Placement:
        slot = _Slot(state, self._ways)
        forecast = slot.forecast
        servers = forecast.server.shape[2]
        server, share = np.full(state.active.shape, NOBODY), np.ones(state.active.shape)
        for turn in forecast.turns():
            sent = slot.sent(turn)
            offer = _Candidates(slot, turn, sent).offer()
            way, index = np.divmod(pick(offer), servers)
            taken = way < self._ways
            portion = share[turn.task] = sent[turn.task[0], way * taken, 0]
            # A task that has nowhere to go fails for that reason, and not as declined.
            unplaced = np.where(offer.allowed[:, :-1].any(axis=1), DECLINE, NOBODY)
            server[turn.task] = np.where(taken, forecast.server[(*turn.task, index)], unplaced)
            forecast.book(turn, index, portion * taken)
            if self._ways > 1:
                forecast.book(turn, np.full_like(index, servers - 1), 1 - portion)
        if self._ways == 1:
            return Placement.whole(server)
        # The kept part goes first, so that the upload cannot empty the battery before it starts.
        return Placement(
            np.stack([state.own_server, server], axis=2), np.stack([1 - share, share], axis=2)
        )
