"""The cost that a plan would add to a board: its own task's, and that of the tasks it slows."""

from typing import NamedTuple

import numpy as np

from offramp.prediction import SLACK_S, in_loop
from offramp.rehearsal.board import LEGS, radio_station
from offramp.rehearsal.plans import (
    PLAN_FIELDS,
    Outcome,
    Weights,
    cost_of,
    forward_s,
    local_j,
    return_s,
    upload_at,
)
from offramp.rehearsal.stations import NONE, Board, Kind, Record, called
from offramp.state import Array
from offramp_agents.rules.myopic.meeting import (
    Meeting,
    Newcomer,
    on_channel,
    on_fixed_radio,
    on_live_radio,
    queueing,
    sharing,
)

WEIGHED_PLAN = np.dtype(
    [
        *PLAN_FIELDS,
        ("cheapest", "float64"),  # The frequency at which a lone local task costs least.
        ("penalty", "float64"),  # The cost of missing the deadline.
        # The tolls for sending the whole task to the roadside, and for each second on the air.
        ("toll", "float64"),
        ("air_toll", "float64"),
        ("overrun", "float64"),  # The toll for each second beyond its deadline and its slot.
        # The estimate.
        ("cost", "float64"),
        ("at_risk", "bool"),  # Of being late, or failing.
        ("end_s", "float64", (LEGS,)),
        ("pace_s", "float64", (LEGS,)),  # How each leg's end grows with its share.
    ],
    align=True,
)
LEAST_FREQUENCY = 1e-3
_UPLOAD_DOUBT, _COMPUTE_DOUBT = 0.3, 0.1
"""A plan keeps these shares of its waiting in hand, before a deadline or the end of a link."""
_SLOPE = 1e-3
"""Each deadline by which a plan overshoots adds this much of its penalty, to lead a search back."""


class Aims(NamedTuple):
    """What a search minimises, and what it may set."""

    weights: Weights
    noise_w: float
    shortest_gi: float
    """The least length that a task can have."""
    steepness: float
    """A task's `compute` weight falls with this power of its length."""
    slot_s: float
    to_come: float
    """How many tasks that are yet to come each job in flight stands for."""
    rsus: int
    parts: int
    power: bool
    frequency: bool
    bandwidth: bool
    compute: bool
    channels: int
    """How many it may choose from."""
    exclusive: bool
    """Whether a helper serves only one task in a slot."""


@in_loop
def _processor(board: Board, weights: Weights, server: int, new: Newcomer) -> Meeting:
    if board.stations[server].kind == Kind.SHARED:
        return sharing(board.jobs, board.stations[server], weights.failed, new, True)
    return queueing(board, weights, server, new)


@in_loop
def _upload(
    board: Board, aims: Aims, ways: Array, gains: Array, plan: Record, leg: int, ready_s: float
) -> Meeting:
    way, weights = ways[plan.way[leg]], aims.weights
    whole_s, snr, nats = upload_at(way, plan.power)
    number = radio_station(board, way.radio, plan.channel)
    kind = board.stations[number].kind
    new = Newcomer(ready_s, plan.share[leg] * whole_s, plan.bandwidth, plan.rank + leg, plan.due_s)
    if kind == Kind.LIVE:
        return on_live_radio(board, weights, number, new, snr, nats)
    if kind == Kind.IN_TURN:
        return queueing(board, weights, number, new)
    if kind == Kind.CHANNEL:
        loudness = plan.power * plan.power_w / aims.noise_w
        return on_channel(board, weights, number, new, snr, nats, way.radio, loudness, gains)
    own = 0
    for other in range(LEGS):
        own += plan.share[other] > 0 and ways[plan.way[other]].radio == way.radio
    return on_fixed_radio(board, weights, number, new, snr, nats, own)


@in_loop
def best_frequency(
    aims: Aims, way: Record, plan: Record, share: float, wait_s: float, others_s: float
) -> float:
    """For a local part that waits that long, where the task's other parts end at `others_s`.

    It need not end before them, and hurries for the deadline only if that pays.
    """
    if not (aims.frequency and plan.energy_exponent > 0):
        return 1.0
    work_s, weights = share * way.compute_s, aims.weights
    frequency = plan.cheapest
    if others_s > wait_s:
        frequency = max(min(frequency, work_s / (others_s - wait_s)), LEAST_FREQUENCY)
    if wait_s + work_s / frequency <= plan.due_s or max(others_s, wait_s + work_s) > plan.due_s:
        return frequency
    hurried = min(work_s / (plan.due_s - wait_s), 1.0)
    extra_j = local_j(way, plan, share, hurried) - local_j(way, plan, share, frequency)
    saved = weights.delay * (wait_s + work_s / frequency - plan.due_s) + plan.penalty
    return hurried if weights.vehicle_energy * extra_j <= saved else frequency


@in_loop
def _local(
    board: Board, aims: Aims, way: Record, plan: Record, leg: int, others_s: float
) -> Meeting:
    """Also sets the plan's frequency."""
    share, wait_s = plan.share[leg], board.stations[way.server].free_s
    work_s, busy = share * way.compute_s, board.stations[way.server].first != NONE
    if busy:
        new = Newcomer(0.0, work_s, 1.0, plan.rank + leg, plan.due_s)
        wait_s = _processor(board, aims.weights, way.server, new).end_s - work_s
    plan.frequency = best_frequency(aims, way, plan, share, wait_s, others_s)
    work_s /= plan.frequency
    if not busy:
        return Meeting(wait_s, wait_s + work_s, work_s, 0.0, 0.0)
    new = Newcomer(0.0, work_s, 1.0, plan.rank + leg, plan.due_s)
    return _processor(board, aims.weights, way.server, new)


@called
def weigh(board: Board, aims: Aims, ways: Array, gains: Array, plan: Record) -> None:
    """Sets the plan's estimate, and its `frequency`."""
    weights, local = aims.weights, NONE
    service_s = doubted_s = vehicle_j = server_j = harm = excess = 0.0
    ready_s = board.jobs[plan.before].end_s if plan.before != NONE else 0.0
    strict = board.drops
    for leg in range(LEGS):
        share, way = plan.share[leg], ways[plan.way[leg]]
        if not share > 0:
            continue
        station = board.stations[way.server]
        strict |= station.kind == Kind.RESERVED
        if way.radio == NONE:
            local = leg
            continue
        sent = _upload(board, aims, ways, gains, plan, leg, ready_s)
        out_s, back_s, work_s = forward_s(way, share), return_s(way, share), share * way.compute_s
        new = Newcomer(sent.end_s + out_s, work_s, plan.compute, plan.rank + leg, plan.due_s)
        run = _processor(board, weights, way.server, new)
        if board.stations[board.servers + way.radio].kind < Kind.DIVIDED:
            ready_s = sent.end_s
            upload_doubt_s = _UPLOAD_DOUBT * max(
                sent.end_s - share * upload_at(way, plan.power)[0], 0.0
            )
        else:
            upload_doubt_s = 0.0
        end_s = plan.end_s[leg] = run.end_s + back_s
        plan.pace_s[leg] = (sent.growing_s + run.growing_s) / share + way.backhaul_s + way.result_s
        waited_s = (run.end_s - new.release_s - work_s) * (station.kind != Kind.RESERVED)
        doubt_s = upload_doubt_s + _COMPUTE_DOUBT * waited_s
        service_s, doubted_s = max(service_s, end_s), max(doubted_s, end_s + doubt_s)
        vehicle_j += plan.power * plan.power_w * (sent.end_s - sent.start_s)
        server_j += share * way.compute_j + way.fibre_w * (out_s + back_s)
        harm += sent.harm + run.harm
        if way.server <= aims.rsus:
            harm += share * plan.toll + (sent.end_s - sent.start_s) * plan.air_toll
        beyond_s = max(
            sent.end_s + upload_doubt_s - way.upload_limit_s, end_s + doubt_s - way.limit_s
        )
        overfull = run.held + share * way.vm_share - station.vms - 1e-9 if way.vm_share else 0.0
        excess = max(excess, beyond_s / plan.due_s, overfull)
    if local != NONE:
        share, way = plan.share[local], ways[plan.way[local]]
        run = _local(board, aims, way, plan, local, service_s)
        plan.end_s[local], plan.pace_s[local] = run.end_s, run.growing_s / share
        service_s, doubted_s = max(service_s, run.end_s), max(doubted_s, run.end_s)
        vehicle_j += local_j(way, plan, share, plan.frequency)
        harm, excess = harm + run.harm, max(excess, share - way.room)
    overdue = (doubted_s - plan.due_s - SLACK_S / 2) / plan.due_s
    failed = excess > 0 or (strict and service_s > plan.due_s + SLACK_S / 2)
    cost = cost_of(Outcome(service_s, vehicle_j, server_j, failed), plan.due_s, weights) + harm
    cost += plan.overrun * max(service_s - max(aims.slot_s, plan.due_s), 0.0)
    if failed:
        cost += _SLOPE * weights.failed * max(excess, overdue)
    elif overdue > 0:
        in_doubt = service_s <= plan.due_s + SLACK_S
        cost += plan.penalty * (_SLOPE * overdue + in_doubt / 2)
    plan.at_risk = failed or overdue > 0
    plan.cost = cost if cost < np.inf else np.inf
