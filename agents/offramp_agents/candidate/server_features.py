"""What the network sees of a task and its candidates, where the edge is not reserved."""

from typing import NamedTuple

import numpy as np

from offramp import Scenario, State, Tier, prediction
from offramp.compiled import compiled
from offramp.forecast import Forecast, Outlook, Traffic
from offramp.prediction import Facts, in_loop
from offramp.rehearsal.board import Air, air_of
from offramp.rehearsal.stations import Kind
from offramp.state import NOBODY, Array
from offramp_agents.candidate import crowd, uplink
from offramp_agents.candidate.crowd import Crowd, Means, Stay
from offramp_agents.candidate.menu import Offer, describe, describe_task, squashed
from offramp_agents.candidate.prospect import Prospect
from offramp_agents.candidate.uplink import Sending, Uplinks

_OF_TASK = (8, crowd.TASK_FEATURES, 4)
_OF_CANDIDATE = (21, crowd.CANDIDATE_FEATURES, 7)
"""Each has three groups: from the forecast, from the other jobs, and from the uplinks."""
_TASK_FEATURES = sum(_OF_TASK)
FEATURES = _TASK_FEATURES + sum(_OF_CANDIDATE) + 1


def _columns(groups: int) -> list[int]:
    own = range(_TASK_FEATURES, _TASK_FEATURES + sum(_OF_CANDIDATE[:groups]))
    return [*range(sum(_OF_TASK[:groups])), *own, FEATURES - 1]


_IN_SLOTS = {_columns(1)[index] for index in (1, 2, 3, 4, 6, 12, 13, 22, 23)}
"""These change with the slot's length, so only networks with the first group alone read them."""
_LATER = [[column for column in _columns(groups) if column not in _IN_SLOTS] for groups in (2, 3)]
READS_TURN = len(_columns(1))
"""A network with this many inputs sees a task's turn among all rows, so it needs them all."""
READINGS = {len(one): one for one in (_columns(1), *_LATER)}


class Context(NamedTuple):
    """What the menu reads beside the facts and the traffic."""

    has_cost: bool
    """If so, an early finish counts, and not only one that is on time."""
    slot_s: float
    reference_j: float
    mean_demand_gi: float
    """Stands for a slot's work where a step shows only some of its tasks; otherwise negative."""
    sensitivity: Array
    """[applications]"""
    means: Means
    server_present: Array
    last_slot_picks: Array
    rsu_server: Array
    air: Air


def _constants(scenario: Scenario) -> tuple[bool, float, float, float, Array, Means]:
    means, whole_slots = crowd.means_of(scenario), scenario.arrivals == "together"
    return (
        scenario.objective is not None,
        float(scenario.slot_s),
        float(scenario.utility.reference_j) if scenario.utility else np.inf,
        -1.0 if whole_slots and not scenario.workload else means.demand_gips * scenario.slot_s,
        np.array([kind.sensitivity for kind in scenario.applications.values()], np.float64),
        means,
    )


def context_of(state: State) -> Context:
    columns = state.server_present, state.last_slot_picks, state.rsu_server, air_of(state)
    return Context._make(state.constant(_constants) + columns)


class _Road(NamedTuple):
    """How busy a whole simulation is."""

    demand: float
    """The slot's new work, over what all servers can do in a slot."""
    backlog: float
    """The earlier work that is left, likewise."""
    edge_gi: float
    """What an edge server does in a slot, on average."""


class Scene(NamedTuple):
    """One simulation during a step, beside its forecast."""

    road: _Road
    crowd: Crowd
    uplinks: Uplinks
    finish_s: Array
    """Of each of the present task's candidates, if no later task of the step used its radio."""


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def scene_of(facts: Facts, context: Context, forecast: Forecast, candidates: int) -> Scene:
    env, edge_gips, edges = forecast.env, 0.0, 0
    for server in range(facts.gips.shape[1]):
        cores = facts.vms[env, server] * facts.cores[env, server]
        if facts.server_tier[env, server] == Tier.EDGE and cores:
            edge_gips, edges = edge_gips + facts.gips[env, server] * cores, edges + 1
    others = crowd.crowd_of(facts, forecast, context.server_present)
    able_gi = others.able_gips * context.slot_s
    demand_gi = context.mean_demand_gi if context.mean_demand_gi >= 0 else others.step_gi
    road = _Road(
        demand_gi / able_gi, others.backlog_gi / able_gi, edge_gips * context.slot_s / edges
    )
    return Scene(road, others, uplink.no_uplinks(facts, context.air), np.empty(candidates))


@in_loop
def _task_features(
    facts: Facts, traffic: Traffic, context: Context, road: _Road, env: int, row: int, turn: int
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


@in_loop
def _candidate_features(
    facts: Facts,
    traffic: Traffic,
    context: Context,
    env: int,
    row: int,
    outlook: Outlook,
    prospect: Prospect,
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
def _radio_features(air: Air) -> tuple[float, ...]:
    kind = air.rules.v2i_kind
    return (
        1.0 * air.rules.drops,
        1.0 * (kind == Kind.IN_TURN),
        1.0 * (kind == Kind.LIVE),
        1.0 * (kind == Kind.CHANNEL),
    )


@in_loop
def _uplink_features(
    facts: Facts,
    traffic: Traffic,
    context: Context,
    env: int,
    row: int,
    outlook: Outlook,
    stay: Stay,
    sending: Sending,
    finish_s: float,
) -> tuple[float, ...]:
    rules, deadline_s = context.air.rules, max(facts.deadline_s[env, row], 1e-9)
    sensitivity = 1.0 if rules.drops else context.sensitivity[facts.application[env, row]]
    roadside, way = outlook.way.tier <= Tier.EDGE, outlook.way
    arriving = traffic.covered[env, way.radio] * context.means.vehicle_hz if roadside else 0.0
    return (
        min(finish_s / deadline_s, 3.0) / 2,
        prediction.qoe(finish_s, deadline_s, sensitivity),
        prediction.qoe(stay.finish_s, deadline_s, sensitivity),
        min(sending.made_late, 3.0) / 2,
        min(sending.pressed, 3.0) / 2,
        squashed(arriving * sending.upload_s / 4),
        1.0 * (rules.gaps and roadside and finish_s > way.limit_s),
    )


@in_loop
def describe_candidate(
    facts: Facts,
    traffic: Traffic,
    context: Context,
    forecast: Forecast,
    scene: Scene,
    row: int,
    outlook: Outlook,
    prospect: Prospect,
    share: float,
    sending: Sending,
    offer: Offer,
    index: int,
) -> None:
    """`sending` is that of this share to the roadside."""
    env, first = forecast.env, _TASK_FEATURES
    stay = crowd.stay_at(facts, forecast, scene.crowd, row, outlook, share)
    if outlook.way.tier > Tier.EDGE:
        sending = Sending(stay.upload_s, 0.0, 0.0)
    finish_s = scene.finish_s[index] = stay.finish_s - stay.upload_s + sending.upload_s
    own = _candidate_features(facts, traffic, context, env, row, outlook, prospect)
    among = crowd.candidate_features(facts, scene.crowd, env, row, outlook, share, stay)
    sent = _uplink_features(facts, traffic, context, env, row, outlook, stay, sending, finish_s)
    describe(offer, index, first, own)
    describe(offer, index, first + len(own), among + sent)


@in_loop
def complete_offer(
    facts: Facts,
    traffic: Traffic,
    context: Context,
    scene: Scene,
    env: int,
    row: int,
    turn: int,
    offer: Offer,
    count: int,
) -> None:
    """Adds the task's own features to its `count` candidates."""
    own = _task_features(facts, traffic, context, scene.road, env, row, turn)
    among = crowd.task_features(facts, traffic, context.means, scene.crowd, env, row)
    describe_task(offer, count, own + among + _radio_features(context.air))
