"""The menu on shared processors: every server that `greedy` weighs, from the same forecast."""

import numpy as np

from offramp import Interface, Placement, Scenario, State
from offramp.layout import DECLINE, NOBODY, Array
from offramp.prediction import energy_j
from offramp_agents.candidate.menu import Offer, Picker, squashed
from offramp_agents.forecast import Forecast, Turn, listed_work_gi, sharing_s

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
    """The offers of one slot. Arrays of candidates have the axes [envs, ways, k].

    The first way sends the whole task. Where tasks divide, a second keeps a part on the vehicle.
    """

    def __init__(self, state: State, ways: int) -> None:
        self.state, self.ways = state, ways
        self.forecast = forecast = Forecast(state)
        shape = forecast.server.shape
        self._task = np.empty((_TASK_FEATURES, *shape[:2]), np.float32)
        self._fixed = np.empty((_FIXED_FEATURES, *shape), np.float32)
        for into, values in zip(self._task, _task_features(state), strict=True):
            into[:] = values
        for into, values in zip(self._fixed, _fixed_features(forecast), strict=True):
            into[:] = values
        self._joules = energy_j(state, forecast.server, forecast.way, np.zeros(1))
        self._on_vehicle = self._fixed[2] > 0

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

    def offer(self, turn: Turn, sent: Array) -> Offer:
        state, forecast, task = self.state, self.forecast, turn.task

        def each(values: Array) -> Array:
            return values.astype(np.float32)[:, None]

        sent = sent.astype(np.float32)
        deadline_s = each(np.maximum(state.deadline_s[task], 1e-9)[:, None])
        gips, length_gi = each(forecast.gips[task]), each(state.length_gi[task][:, None]) * sent
        cores = each(forecast.cores[task])
        slot_gi = gips * cores * state.scenario.slot_s
        left_gi = turn.left_gi.astype(np.float32)[:, :, None]
        others_gi = np.minimum(left_gi, length_gi).sum(axis=0) / each(forecast.vms[task])
        latency_s = each((forecast.way.latency_s * (1 + forecast.way.cloud))[task])
        wire_s = each(turn.upload_s + (forecast.way.backhaul_s + forecast.way.result_s)[task])
        compute_s = sharing_s(length_gi, others_gi, gips, cores)
        finish_s = latency_s + sent * wire_s + compute_s
        lateness = np.minimum(finish_s / deadline_s, 3)
        filled = each(turn.held) + sent * each(forecast.share[task])
        rejected = filled > 1 + 1e-6
        joules = each(self._joules[task] + state.power_w[task][:, None] * turn.upload_s)
        joules = sent * joules + (1 - sent) * joules[..., -1:]
        linked_s = np.where(self._on_vehicle[task][:, None], finish_s, sent * each(turn.upload_s))
        reference_j = state.scenario.utility.reference_j if state.scenario.utility else np.inf
        live = [
            lateness / 2,
            np.clip(2.5 * lateness - 2, 0, 1),
            rejected,
            np.minimum(filled, 1.5),
            squashed(length_gi / (gips * deadline_s)),
            squashed(sent * each(turn.arrival_s) / deadline_s),
            squashed(others_gi / slot_gi),
            squashed(left_gi.sum(axis=0) / slot_gi),
            squashed((left_gi > 0).sum(axis=0, dtype=np.float32) / 3),
            squashed((left_gi > length_gi).sum(axis=0, dtype=np.float32) / 2),
            np.minimum(joules / reference_j, 2),
            np.minimum(linked_s / each(np.maximum(forecast.way.limit_s[task], 1e-9)), 1),
            1 - sent,
            np.zeros(1),  # Marks the last candidate, which declines.
        ]
        envs, ways, servers = lateness.shape
        described = np.empty((_FIXED_FEATURES + _LIVE_FEATURES, envs, ways, servers), np.float32)
        described[:_FIXED_FEATURES] = self._fixed[:, *task][:, :, None]
        for into, values in zip(described[_FIXED_FEATURES:], live, strict=True):
            into[:] = values
        features = np.zeros((ServerMenu.features, envs, ways * servers + 1), np.float32)
        features[:_TASK_FEATURES] = self._task[:, *task, None]
        features[_TASK_FEATURES:, :, :-1] = described.reshape(len(described), envs, -1)
        features[-1, :, -1] = 1
        allowed = turn.usable[:, None].repeat(ways, axis=1)
        if ways > 1:
            allowed[:, 1] &= sent[:, 1] < 1
            allowed[:, 1, -1] = False
        advice = _with_last(-_SHARPNESS * (lateness + rejected), -_SHARPNESS)
        return Offer(features, _with_last(allowed, True), advice, task[1])


def _with_last(values: Array, last: float) -> Array:
    flat = values.reshape(len(values), -1)
    return np.concatenate([flat, np.full((len(flat), 1), last, flat.dtype)], axis=1)


class ServerMenu:
    interface = Interface(actions="server", observation="none", jobs=True)
    features = _TASK_FEATURES + _FIXED_FEATURES + _LIVE_FEATURES

    def __init__(self, scenario: Scenario) -> None:
        self._ways = 2 if scenario.divisible and scenario.local else 1

    def place(self, state: State, pick: Picker) -> Placement:
        slot = _Slot(state, self._ways)
        forecast = slot.forecast
        servers = forecast.server.shape[2]
        server, share = np.full(state.active.shape, NOBODY), np.ones(state.active.shape)
        for turn in forecast.turns():
            sent = slot.sent(turn)
            offer = slot.offer(turn, sent)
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
