"""The menu where the edge is not reserved: the servers and the forecast of `greedy`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from offramp import Interface, Placement, Scenario, State, Tier, prediction
from offramp.compiled import compiled
from offramp.forecast import (
    NONE_LISTED,
    Company,
    Forecast,
    Outlook,
    Traffic,
    book,
    company_at,
    forecast_of,
    outlook_at,
    traffic_of,
)
from offramp.prediction import Facts, in_loop
from offramp.state import DECLINE, NOBODY, Array
from offramp_agents.candidate import crowd
from offramp_agents.candidate.crowd import Crowd, Means
from offramp_agents.candidate.menu import (
    Offer,
    Picker,
    blank_offer,
    describe,
    describe_task,
    needs_features,
    pick,
    squashed,
)

_KEPT_BUSY = 0.95
"""A part that stays on its vehicle fills this share of a slot, or of the deadline if less."""
_SHARPNESS = 6
"""The heuristic prefers the earliest finish, and declines a task that would be late."""
_FIRST_OF_TASK, _FIRST_OF_CANDIDATE = 8, 21
"""The features that the first checkpoints read. The later ones come after each group."""
_TASK_FEATURES = _FIRST_OF_TASK + crowd.TASK_FEATURES
_LATER_OF_CANDIDATE = _TASK_FEATURES + _FIRST_OF_CANDIDATE
_FEATURES = _LATER_OF_CANDIDATE + crowd.CANDIDATE_FEATURES + 1
_FIRST = [*range(_FIRST_OF_TASK), *range(_TASK_FEATURES, _LATER_OF_CANDIDATE), _FEATURES - 1]
_IN_SLOTS = {_FIRST[index] for index in (1, 2, 3, 4, 6, 12, 13, 22, 23)}
"""These change with the slot's length, so new networks leave them out."""
_LATEST = [column for column in range(_FEATURES) if column not in _IN_SLOTS]
_READINGS = {len(one): one for one in (_FIRST, _LATEST)}


class _Context(NamedTuple):
    """What the menu reads beside the facts and the traffic."""

    splits: bool
    has_cost: bool
    """If so, an early finish counts, and not only one that is on time."""
    slot_s: float
    reference_j: float
    mean_demand_gi: float
    """Stands for a slot's work where a step shows only some of its tasks; otherwise negative."""
    sensitivity: Array
    """[applications]"""
    server_present: Array
    last_slot_picks: Array
    rsu_server: Array
    means: Means


def _constants(scenario: Scenario) -> tuple[bool, float, float, float, Array]:
    return (
        scenario.objective is not None,
        float(scenario.slot_s),
        float(scenario.utility.reference_j) if scenario.utility else np.inf,
        -1.0
        if scenario.arrivals == "together" and not scenario.workload
        else crowd.means_of(scenario).demand_gips * scenario.slot_s,
        np.array([kind.sensitivity for kind in scenario.applications.values()], np.float64),
    )


class _Road(NamedTuple):
    """How busy a whole simulation is."""

    demand: float
    """The slot's new work, over what all servers can do in a slot."""
    backlog: float
    """The earlier work that is left, likewise."""
    edge_gi: float
    """What an edge server does in a slot, on average."""


@in_loop
def _road(facts: Facts, context: _Context, env: int, job_list: Array) -> _Road:
    able_gi = edge_gi = demand_gi = left_gi = 0.0
    edges = 0
    for server in range(facts.gips.shape[1]):
        cores = facts.vms[env, server] * facts.cores[env, server]
        slot_gi = facts.gips[env, server] * cores * context.slot_s
        slot_gi *= context.server_present[env, server]
        able_gi += slot_gi
        if facts.server_tier[env, server] == Tier.EDGE and cores:
            edge_gi, edges = edge_gi + slot_gi, edges + 1
    for row in range(facts.active.shape[1]):
        demand_gi += facts.length_gi[env, row]
    if context.mean_demand_gi >= 0:
        demand_gi = context.mean_demand_gi
    for job in range(len(job_list)):
        left_gi += job_list[job, 0]
    return _Road(demand_gi / able_gi, left_gi / able_gi, edge_gi / edges)


@in_loop
def _task_features(
    facts: Facts, traffic: Traffic, context: _Context, road: _Road, env: int, row: int, turn: int
) -> tuple[float, ...]:
    own, rsu = facts.own_server[env, row], facts.rsu[env, row]
    return (
        context.sensitivity[facts.application[env, row]],
        squashed(facts.deadline_s[env, row] / context.slot_s),
        squashed(road.demand) * 3 - 1,
        squashed(road.backlog),
        turn / facts.active.shape[1],
        1.0 if own == NOBODY else facts.battery[env, own],
        squashed(facts.length_gi[env, row] / road.edge_gi) * 2,
        0.0 if rsu == NOBODY else squashed(traffic.covered[env, rsu] / 5),
    )


class _Prospect(NamedTuple):
    """How a share of a task would fare at a server. The numbers are float32."""

    sent: Any
    length_gi: Any
    company: Company
    finish_s: Any
    lateness: Any
    """The finish over the deadline, up to 3."""
    filled: Any
    """The shares that would then be held of its VM."""
    rejected: Any


@in_loop
def _prospect(
    facts: Facts, forecast: Forecast, row: int, outlook: Outlook, share: float
) -> _Prospect:
    """In the network's single precision, which also decides `deadline-greedy`'s ties."""
    single, env, way = np.float32, forecast.env, outlook.way
    sent = single(share)
    length_gi = single(facts.length_gi[env, row]) * sent
    company = company_at(forecast, outlook, length_gi)
    gips, cores = single(outlook.gips), single(outlook.cores)
    compute_s = prediction.sharing_s(length_gi, company.others_gi, gips, cores)
    wire_s = single(outlook.upload_s + (way.backhaul_s + way.result_s))
    travel_s = single(way.queued_s + way.latency_s + way.return_latency_s) + sent * wire_s
    finish_s = prediction.finish_s(single(0), travel_s, compute_s, single(0))
    lateness = min(finish_s / single(max(facts.deadline_s[env, row], 1e-9)), single(3))
    filled = single(company.held) + sent * single(outlook.share)
    rejected = single(filled > single(1 + 1e-6))
    return _Prospect(sent, length_gi, company, finish_s, lateness, filled, rejected)


@in_loop
def _candidate_features(
    facts: Facts,
    traffic: Traffic,
    context: _Context,
    env: int,
    row: int,
    outlook: Outlook,
    prospect: _Prospect,
) -> tuple[float, ...]:
    server, way, company, sent = outlook.server, outlook.way, prospect.company, prospect.sent
    deadline_s = max(facts.deadline_s[env, row], 1e-9)
    slot_gi = outlook.gips * outlook.cores * context.slot_s
    joules = sent * prediction.energy_j(facts, env, row, server, way, outlook.upload_s)
    if sent < 1:
        own = facts.own_server[env, row]
        home = prediction.route(facts, env, row, own)
        joules += (1 - sent) * prediction.energy_j(facts, env, row, own, home, 0.0)
    on_vehicle = way.tier in (Tier.VEHICLE.value, Tier.LOCAL.value)
    linked_s = prospect.finish_s if on_vehicle else sent * outlook.upload_s
    return (
        1.0 * (way.tier == Tier.CLOUD),
        1.0 * (server == context.rsu_server[env, row]),
        1.0 * on_vehicle,
        1.0 * (way.tier == Tier.LOCAL),
        squashed(facts.length_gi[env, row] / (outlook.gips * context.slot_s)),
        squashed(context.last_slot_picks[env, server] / 2),
        squashed(traffic.covered[env, server] / 3),
        1.0 * facts.battery[env, server],
        prospect.lateness / 2,
        min(max(2.5 * prospect.lateness - 2, 0.0), 1.0),
        1.0 * prospect.rejected,
        min(prospect.filled, 1.5),
        squashed(prospect.length_gi / (outlook.gips * deadline_s)),
        squashed(sent * outlook.arrival_s / deadline_s),
        squashed(company.others_gi / slot_gi),
        squashed(company.left_gi / slot_gi),
        squashed(company.jobs / 3),
        squashed(company.longer_jobs / 2),
        min(joules / context.reference_j, 2.0),
        min(linked_s / max(way.limit_s, 1e-9), 1.0),
        1.0 - sent,
    )


@in_loop
def _share_to_send(
    facts: Facts, context: _Context, forecast: Forecast, row: int, home: Outlook
) -> float:
    """What is left if the vehicle keeps itself busy, or 1 if that is too little or all of it."""
    env, length_gi = forecast.env, facts.length_gi[forecast.env, row]
    busy_s = _KEPT_BUSY * min(facts.deadline_s[env, row], context.slot_s)
    free_gi = busy_s * home.gips - company_at(forecast, home, length_gi).left_gi
    kept = min(free_gi / max(length_gi, 1e-12), prediction.local_room(facts, env, row))
    return 1 - kept if 0.02 < kept < 1 else 1.0


@in_loop
def _list_candidates(
    facts: Facts,
    traffic: Traffic,
    context: _Context,
    forecast: Forecast,
    row: int,
    rest: float,
    others: Crowd,
    described: bool,
    offer: Offer,
    servers: Array,
    shares: Array,
) -> int:
    """Offers each usable server the whole task, then each remote one the `rest`. Counts them."""
    env, count = forecast.env, 0
    for splitting in range(2 if rest < 1 else 1):
        share = rest if splitting else 1.0
        for index in range(forecast.candidates.shape[1]):
            server = forecast.candidates[row, index]
            if server == NOBODY or (splitting and server == facts.own_server[env, row]):
                continue
            outlook = outlook_at(facts, traffic, forecast, row, server)
            if not outlook.usable:
                continue
            prospect = _prospect(facts, forecast, row, outlook, share)
            lateness = prospect.lateness
            if splitting and context.has_cost:  # The task also waits for the part that is kept.
                kept = _KEPT_BUSY * min(context.slot_s / facts.deadline_s[env, row], 1.0)
                lateness = max(lateness, np.float32(kept))
            offer.advice[count] = np.float32(-_SHARPNESS) * (lateness + prospect.rejected)
            if described:
                own = _candidate_features(facts, traffic, context, env, row, outlook, prospect)
                describe(offer, count, _TASK_FEATURES, own)
                later = crowd.candidate_features(facts, forecast, others, row, outlook, share)
                describe(offer, count, _LATER_OF_CANDIDATE, later)
            servers[count], shares[count] = server, share
            count += 1
    offer.advice[count] = -_SHARPNESS
    return count


@compiled
def _place_in_turn(
    facts: Facts, traffic: Traffic, context: _Context, picker: Picker
) -> tuple[Array, Array]:
    """The server of each task and the share that it gets: [envs, rows]. The vehicle keeps the rest.

    A task that has nowhere to go fails for that reason, and not as declined.
    """
    envs, rows = facts.active.shape
    chosen, sent, listed = np.full((envs, rows), NOBODY), np.ones((envs, rows)), NONE_LISTED
    described = needs_features(picker)
    for env in range(envs):
        forecast = forecast_of(facts, traffic, env, listed)
        road = _road(facts, context, env, traffic.job_list[listed : forecast.listed])
        listed, most = forecast.listed, 2 * forecast.candidates.shape[1]
        others = crowd.crowd_of(facts, forecast, context.server_present, described)
        offer = blank_offer(most, _FEATURES)
        servers, shares = np.empty(most, np.intp), np.empty(most)
        for turn in range(rows):
            row = (traffic.slot[env] + turn) % rows
            if not facts.active[env, row]:
                continue
            crowd.take_turn(facts, others, env, row)
            home = outlook_at(facts, traffic, forecast, row, forecast.candidates[row, -1])
            rest = _share_to_send(facts, context, forecast, row, home) if context.splits else 1.0
            count = _list_candidates(
                facts,
                traffic,
                context,
                forecast,
                row,
                rest,
                others,
                described,
                offer,
                servers,
                shares,
            )
            if count == 0:
                continue
            if described:
                task = _task_features(facts, traffic, context, road, env, row, turn)
                later = crowd.task_features(facts, traffic, context.means, others, env, row)
                describe_task(offer, count, task + later)
            index = pick(picker, offer, count, turn, env, row)
            if index == count:
                chosen[env, row] = DECLINE
                continue
            chosen[env, row], sent[env, row] = servers[index], shares[index]
            outlook = outlook_at(facts, traffic, forecast, row, servers[index])
            book(facts, traffic, forecast, row, outlook, shares[index])
            if shares[index] < 1:
                book(facts, traffic, forecast, row, home, 1 - shares[index])
            if described:
                crowd.foresee_ends(facts, forecast, others, outlook.server)
                if shares[index] < 1:
                    crowd.foresee_ends(facts, forecast, others, home.server)
    return chosen, sent


class ServerMenu:
    """With `splits`, each remote server is also offered what the vehicle cannot do in a slot."""

    interface = Interface(actions="server", observation="none", jobs=True)
    features = _FEATURES
    readings: Mapping[int, Sequence[int]] = _READINGS

    def __init__(self, splits: bool) -> None:
        self._splits = splits

    def place(self, state: State, picker: Picker) -> Placement:
        constants = state.constant(_constants)
        columns = state.server_present, state.last_slot_picks, state.rsu_server
        context = _Context(self._splits, *constants, *columns, state.constant(crowd.means_of))
        server, sent = _place_in_turn(
            prediction.facts_of(state), traffic_of(state), context, picker
        )
        if not self._splits:
            return Placement(server[..., None], sent[..., None])
        # The kept part goes first, so that the upload cannot empty the battery before it starts.
        return Placement(
            np.stack([state.own_server, server], axis=2), np.stack([1 - sent, sent], axis=2)
        )
