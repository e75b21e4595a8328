"""A task's plan is its placement with its controls. It is booked on a board, and has an outcome."""

from typing import NamedTuple

import numpy as np

from offramp import prediction
from offramp.compiled import compiled
from offramp.prediction import SLACK_S, Facts, in_loop
from offramp.rehearsal.board import LEGS, Air, radio_station, usual_channel
from offramp.rehearsal.stations import NONE, Board, Kind, Record, called, enter, leave, record
from offramp.scenario.keys import Scenario
from offramp.state import Array, Tier

# A whole task's way to one server, at full power and speed. `radio` is -1 on the own vehicle. The
# upload must end by `upload_limit_s`, and the part by `limit_s`. `room` is as in `Branch`.
WAY = record(
    float64="upload_s snr nats backhaul_s latency_s compute_s result_s return_latency_s "
    "upload_limit_s limit_s room vm_share fibre_w compute_j",
    int32="server radio",
    bool="reachable",
)
PLAN_FIELDS = [
    # Of the task. `before` is its vehicle's last upload.
    *record(float64="rank due_s power_w energy_exponent", int64="row before").descr,
    # The controls.
    *record(float64="power frequency bandwidth compute", int64="channel").descr,
    # Each leg is a share of the task, and the index of its way.
    ("share", "float64", (LEGS,)),
    ("way", "int64", (LEGS,)),
]
PLAN = np.dtype(PLAN_FIELDS, align=True)
CONTROL_FIELDS = ("power", "frequency", "bandwidth", "compute", "channel")
"""The order in which compiled loops take and give a plan's controls."""


class Weights(NamedTuple):
    """A scenario's `objective`, in the form that compiled code takes."""

    delay: float
    vehicle_energy: float
    server_energy: float
    late: float
    failed: float


def weights_of(scenario: Scenario) -> Weights:
    return Weights._make(float(getattr(scenario.objective, name)) for name in Weights._fields)


class Outcome(NamedTuple):
    service_s: float
    vehicle_j: float
    server_j: float
    failed: bool


@compiled
def cost_of(outcome: Outcome, deadline_s: float, weights: Weights) -> float:
    """A failed task counts as taking at least until its deadline."""
    energy = weights.vehicle_energy * outcome.vehicle_j + weights.server_energy * outcome.server_j
    if outcome.failed:
        return weights.delay * max(outcome.service_s, deadline_s) + energy + weights.failed
    late = outcome.service_s > deadline_s + SLACK_S
    return weights.delay * outcome.service_s + energy + weights.late * late


@in_loop
def describe_way(facts: Facts, air: Air, env: int, row: int, server: int, way: Record) -> None:
    route = prediction.route(facts, env, row, server)
    way.server, way.radio, way.reachable = server, route.radio, route.reachable
    way.upload_s, way.snr, way.nats = route.solo_upload_s, np.expm1(route.nats), route.nats
    way.backhaul_s, way.latency_s = route.backhaul_s, route.latency_s
    way.result_s, way.return_latency_s = route.result_s, route.return_latency_s
    way.compute_s = prediction.nominal_compute_s(facts, env, row, server)
    way.compute_j = prediction.computing_j(facts, env, row, server)
    way.fibre_w = prediction.fibre_w(facts, route)
    way.vm_share = prediction.vm_share(facts, env, row, server, route.tier)
    way.room = prediction.local_room(facts, env, row) if route.tier == Tier.LOCAL else np.inf
    booked = facts.discipline[env, server] == Kind.RESERVED
    needs_link = booked or air.rules.gaps or route.tier == Tier.VEHICLE
    way.upload_limit_s, way.limit_s = route.limit_s, route.limit_s if needs_link else np.inf


@in_loop
def start_plan(facts: Facts, air: Air, env: int, row: int, before: int, plan: Record) -> None:
    """With no legs yet, and the controls at their defaults."""
    plan.row, plan.before, plan.rank = row, before, LEGS * air.task[env, row]
    plan.due_s, plan.power_w = facts.deadline_s[env, row], facts.power_w[env, row]
    plan.energy_exponent, plan.channel = air.rules.energy_exponent, usual_channel(air, env, row)
    plan.power = plan.frequency = plan.bandwidth = plan.compute = 1.0
    for leg in range(LEGS):
        plan.share[leg], plan.way[leg] = 0.0, 0


@in_loop
def upload_at(way: Record, power: float) -> tuple[float, float, float]:
    """The way's `upload_s`, `snr` and `nats` at that fraction of the power."""
    if power == 1:
        return way.upload_s, way.snr, way.nats
    nats = np.log1p(power * way.snr)
    return way.upload_s * way.nats / nats, power * way.snr, nats


@in_loop
def forward_s(way: Record, share: float) -> float:
    """From the end of the upload to the server."""
    return way.latency_s + share * way.backhaul_s


@in_loop
def return_s(way: Record, share: float) -> float:
    return way.return_latency_s + share * way.result_s


@in_loop
def local_j(way: Record, plan: Record, share: float, frequency: float) -> float:
    """kappa f^2 for each cycle, or else a constant power for a longer time."""
    factor = frequency * frequency if plan.energy_exponent > 0 else 1 / frequency
    return share * way.compute_j * factor


@in_loop
def _is_refused(ways: Array, plan: Record) -> bool:
    """Whether the task fails at its decision."""
    for leg in range(LEGS):
        way = ways[plan.way[leg]]
        if plan.share[leg] > 0 and not (way.reachable and way.room > 0):
            return True
    return False


@called
def book(board: Board, ways: Array, plan: Record, gains: Array, noise_w: float) -> None:
    """Adds the plan's jobs. `gains` [listeners] are the task's to each RSU."""
    if _is_refused(ways, plan):
        return
    before = plan.before
    for leg in range(LEGS):
        share, way, part = plan.share[leg], ways[plan.way[leg]], LEGS * plan.row + leg
        if not share > 0:
            continue
        job = enter(board, 2 * part + 1, way.server, share * way.compute_s, plan.rank + leg)
        job.gap_s, job.vm_share = return_s(way, share), share * way.vm_share
        job.due_s, job.limit_s, job.new = plan.due_s, way.limit_s - job.gap_s, True
        if way.radio == NONE:
            job.work_s /= plan.frequency
            continue
        job.weight, job.release_s = plan.compute, -1.0  # Its upload tells it when it arrives.
        whole_s, snr, nats = upload_at(way, plan.power)
        station = radio_station(board, way.radio, plan.channel)
        job = enter(board, 2 * part, station, share * whole_s, plan.rank + leg)
        job.weight, job.snr, job.nats, job.rsu = plan.bandwidth, snr, nats, way.radio
        job.due_s, job.limit_s, job.new = plan.due_s, way.upload_limit_s, True
        job.gap_s = forward_s(way, share)
        if board.stations[station].kind < Kind.DIVIDED:
            job.before, before = before, 2 * part
        for rsu in range(len(gains)):
            board.heard[part, rsu] = plan.power * plan.power_w * gains[rsu] / noise_w


@in_loop
def cancel(board: Board, row: int) -> None:
    for index in range(2 * LEGS * row, 2 * LEGS * (row + 1)):
        leave(board, index)


@called
def outcome_of(board: Board, ways: Array, plan: Record) -> Outcome:
    """Of a plan that was booked, once the board is refreshed."""
    if _is_refused(ways, plan):
        return Outcome(0.0, 0.0, 0.0, True)
    service_s = vehicle_j = server_j = 0.0
    failed = False
    for leg in range(LEGS):
        share, way, part = plan.share[leg], ways[plan.way[leg]], LEGS * plan.row + leg
        if not share > 0:
            continue
        upload, job = board.jobs[2 * part], board.jobs[2 * part + 1]
        if job.failed and board.stations[way.server].kind == Kind.RESERVED:
            return Outcome(0.0, 0.0, 0.0, True)
        done = share * (1 - job.left_s / job.work_s) if job.left_s > 0 else share
        back_s = job.gap_s if done == share else 0.0
        service_s, failed = max(service_s, job.end_s + back_s), failed or job.failed
        if way.radio == NONE:
            vehicle_j += local_j(way, plan, done, plan.frequency)
            continue
        vehicle_j += plan.power * plan.power_w * (upload.end_s - upload.start_s)
        if not upload.failed:
            server_j += done * way.compute_j + way.fibre_w * (upload.gap_s + back_s)
    if board.drops and service_s > plan.due_s + SLACK_S / 2:
        return Outcome(plan.due_s, vehicle_j, server_j, True)
    return Outcome(service_s, vehicle_j, server_j, failed)
