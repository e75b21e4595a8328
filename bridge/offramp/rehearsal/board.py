"""Makes the board of a state, with the work that is already in flight on it."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from offramp import prediction
from offramp.compiled import compiled
from offramp.jobs import JobFact
from offramp.prediction import Facts, in_loop
from offramp.rehearsal.stations import JOB, NONE, STATION, Board, Kind, called, enter
from offramp.scenario.keys import Scenario
from offramp.scenario.road import Road
from offramp.state import CLOUD, Array, Discipline, State, Tier

LEGS = 3
"""The most parts that a task can have. Those of row r are the board's parts 3r to 3r + 2."""
_SUMMED_PER_CORE = 4
"""Without the list of jobs, at most this many for each core stand for a server's backlog."""
_RADIOS = {"live": Kind.LIVE, "queue": Kind.IN_TURN, "channels": Kind.CHANNEL}


class Rules(NamedTuple):
    """What a rehearsal reads of the scenario."""

    v2i_kind: int
    v2v_kind: int
    channels: int
    """0 unless uploads interfere."""
    noise_w: float
    """Of an upload that is alone at an RSU."""
    drops: bool
    gaps: bool
    """Whether a vehicle that leaves its RSU may find no other to deliver its result."""
    energy_exponent: float


class Air(NamedTuple):
    """What it reads of the state, beside the facts."""

    rules: Rules
    task: Array
    vehicle: Array
    rsu_gain: Array
    cell_bits: Array
    interference_w: Array
    backlog_s: Array


def _has_gaps(road: Road) -> bool:
    if road.trace or not road.covered_by_circles:
        return road.covered_by_circles
    edges_m = (
        min(road.lanes_y_m) - road.lane_width_m / 2,
        max(road.lanes_y_m) + road.lane_width_m / 2,
    )
    spans = []
    for x_m, y_m, radius_m in road.circles():
        half_m = sqrt(max(radius_m**2 - max((y_m - edge_m) ** 2 for edge_m in edges_m), 0))
        for lap_m in (-road.length_m, 0, road.length_m):
            spans.append((x_m + lap_m - half_m, x_m + lap_m + half_m))
    covered_m = 0.0
    for start_m, end_m in sorted(spans):
        if start_m <= covered_m:
            covered_m = max(covered_m, end_m)
    return covered_m < road.length_m


def _rules(scenario: Scenario) -> Rules:
    radio, v2i = scenario.radio, scenario.radio.v2i
    fixed = [Kind.DIVIDED if one.shared else Kind.UNDIVIDED for one in (v2i, radio.v2v)]
    return Rules(
        v2i_kind=_RADIOS.get(v2i.sharing, fixed[0]).value,
        v2v_kind=fixed[1].value,
        channels=v2i.channels if v2i.sharing == "channels" else 0,
        noise_w=float(radio.noise_in(v2i.solo_hz)),
        drops=scenario.late == "drop",
        gaps=_has_gaps(scenario.road),
        energy_exponent=prediction.energy_exponent(scenario),
    )


def air_of(state: State) -> Air:
    radio = state.rsu_gain, state.cell_bits, state.interference_w
    return Air(state.constant(_rules), state.task, state.vehicle, *radio, state.backlog_s)


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def blank_board(facts: Facts, air: Air) -> Board:
    """With room for any one simulation of the batch."""
    (envs, rows), servers, rules = facts.active.shape, facts.gips.shape[1], air.rules
    in_flight = 0
    for env in range(envs):
        listed = 0
        for server in range(servers):
            listed += facts.job_count[env, server]
        in_flight = max(in_flight, listed)
    parts = (LEGS + 1) * rows + in_flight + air.cell_bits.shape[1] + rules.channels
    return Board(
        np.empty(2 * servers + rules.channels, STATION),
        np.empty(2 * parts, JOB),
        np.empty((parts, air.rsu_gain.shape[2])),
        np.empty(parts, np.intp),
        np.empty(parts),
        servers,
        rules.drops,
    )


@in_loop
def _clear(facts: Facts, air: Air, board: Board, env: int) -> None:
    for index in range(len(board.jobs)):
        board.jobs[index].station = NONE
    for number in range(len(board.stations)):
        station, server = board.stations[number], number % board.servers
        station.first, station.cores, station.vms, station.rivals = NONE, 1, 1, 0
        station.free_s, station.stale, station.thins_noise = 0.0, False, False
        if number < board.servers:
            station.kind, station.vms = facts.discipline[env, server], facts.vms[env, server]
            station.cores = max(station.vms * facts.cores[env, server], 1)
            if station.kind == Kind.RESERVED:
                station.free_s = facts.wait_s[env, server]
        elif number < 2 * board.servers:
            roadside = facts.server_tier[env, server] == Tier.EDGE
            station.kind = air.rules.v2i_kind if roadside else air.rules.v2v_kind
            station.rivals = facts.uploads[env, server]
            station.thins_noise = facts.network.noise_per_hz
        else:
            station.kind = Kind.CHANNEL.value


@in_loop
def radio_station(board: Board, radio: int, channel: int) -> int:
    """The station of an upload to that server's radio."""
    if board.stations[board.servers + radio].kind == Kind.CHANNEL:
        return 2 * board.servers + channel
    return board.servers + radio


@in_loop
def usual_channel(air: Air, env: int, row: int) -> int:
    return air.vehicle[env, row] % max(air.rules.channels, 1)


@in_loop
def _enter_upload(
    facts: Facts, board: Board, part: int, rsu: int, channel: int, bits: float, snr: float
) -> None:
    """One that is in flight, and ahead of all new ones. It disturbs nobody yet."""
    nats = np.log1p(snr)
    work_s = bits * np.log(2) / (facts.network.v2i_hz * nats)
    job = enter(board, 2 * part, radio_station(board, rsu, channel), work_s, -1.0)
    job.snr, job.nats, job.rsu = snr, nats, rsu
    for listener in range(board.heard.shape[1]):
        board.heard[part, listener] = 0


@in_loop
def _sum_up_radios(facts: Facts, air: Air, board: Board, env: int, last: Array) -> int:
    """An upload for each row's unsent bits, and one for the rest of each cell or channel."""
    rows, rules = facts.active.shape[1], air.rules
    part, all_bits, uploads, mean_nats, linked = LEGS * rows, 0.0, 0, 0.0, 0
    unlisted_bits = board.rates  # By cell.
    for cell in range(air.cell_bits.shape[1]):
        unlisted_bits[cell] = air.cell_bits[env, cell]
        all_bits, uploads = all_bits + unlisted_bits[cell], uploads + facts.uploads[env, cell]
    for row in range(rows):
        nats = facts.v2i_rate_bps[env, row] * np.log(2) / facts.network.v2i_hz
        mean_nats, linked = mean_nats + nats, linked + (nats > 0)
        rsu, bits = facts.rsu[env, row], facts.unsent_bits[env, row]
        if nats > 0 and bits > 0:
            _enter_upload(
                facts, board, part, rsu, usual_channel(air, env, row), bits, np.expm1(nats)
            )
            unlisted_bits[rsu] -= bits
            last[row] = 2 * part
            part += 1
    if not (linked and all_bits > 0):
        return part
    snr = np.expm1(mean_nats / linked)
    for channel in range(rules.channels):
        _enter_upload(facts, board, part, 1, channel, all_bits / max(uploads, 1), snr)
        for rsu in range(board.heard.shape[1]):
            board.heard[part, rsu] = air.interference_w[env, rsu, channel] / rules.noise_w
        part += 1
    for cell in range(0 if rules.channels else air.cell_bits.shape[1]):
        if unlisted_bits[cell] >= 1:
            _enter_upload(facts, board, part, cell, 0, unlisted_bits[cell], snr)
            board.jobs[2 * part].weight = max(facts.uploads[env, cell], 1)
            part += 1
    return part


@called
def lay_out_sums(facts: Facts, air: Air, board: Board, env: int, last: Array) -> None:
    """Stands in for the work in flight with what every state shows: backlogs and unsent bits.

    `last` [rows] receives each vehicle's last upload.
    """
    _clear(facts, air, board, env)
    for row in range(len(last)):
        last[row] = NONE
    part = _sum_up_radios(facts, air, board, env, last)
    for server in range(board.servers):
        station, running = board.stations[server], facts.job_count[env, server]
        if station.kind == Kind.RESERVED or not air.backlog_s[env, server] > 0:
            continue
        count = min(running, _SUMMED_PER_CORE * station.cores)
        for _ in range(count):
            work_s = air.backlog_s[env, server] * station.cores / count
            job = enter(board, 2 * part + 1, server, work_s, -1.0)
            job.weight = running / count
            job.vm_share = facts.held_share[env, server] * station.vms / count
            part += 1


@in_loop
def _enter_listed(
    facts: Facts, air: Air, board: Board, env: int, server: int, part: int, listed: Array
) -> None:
    network, rank = facts.network, LEGS * listed[JobFact.TASK.value]
    work_s = listed[JobFact.WORK_GI.value] / facts.gips[env, server]
    job = enter(board, 2 * part + 1, server, work_s, rank)
    job.release_s, job.due_s = listed[JobFact.ARRIVAL_S.value], listed[JobFact.DUE_S.value]
    job.weight, job.vm_share = listed[JobFact.WEIGHT.value], listed[JobFact.SHARE.value]
    job.gap_s = network.wan_latency_s if server == CLOUD else 0.0
    bits, rsu = listed[JobFact.UNSENT_BITS.value], int(listed[JobFact.RECEIVER.value])
    if not bits > 0:
        return
    channel, snr = int(listed[JobFact.CHANNEL.value]), listed[JobFact.SIGNAL_W.value]
    _enter_upload(facts, board, part, rsu, channel, bits, snr / air.rules.noise_w)
    upload = board.jobs[2 * part]
    upload.rank = rank + (job.release_s == 0)  # One that waits has no time of arrival yet.
    upload.weight, upload.due_s = listed[JobFact.BANDWIDTH.value], job.due_s
    if server == CLOUD:
        upload.gap_s = network.wan_latency_s + bits / network.wan_rate_bps
    elif server != rsu:
        upload.gap_s = network.man_latency_s + bits / network.man_rate_bps
    for listener in range(board.heard.shape[1]):  # The state has only the sum at other RSUs.
        all_heard = air.interference_w[env, listener, channel] / air.rules.noise_w
        board.heard[part, listener] = upload.snr if listener == rsu else min(all_heard, upload.snr)


@in_loop
def _last_upload(board: Board, first: int, job_list: Array, vehicle: float, rank: float) -> int:
    """The vehicle's last upload among the listed ones that rank before `rank`."""
    last = NONE
    for at in range(len(job_list)):
        job = board.jobs[2 * (first + at)]
        own = job.station != NONE and job_list[at, JobFact.VEHICLE.value] == vehicle
        if own and job.rank < rank and (last == NONE or job.rank > board.jobs[last].rank):
            last = 2 * (first + at)
    return last


@called
def lay_out_jobs(
    facts: Facts, air: Air, board: Board, env: int, last: Array, job_list: Array
) -> None:
    """Like `lay_out_sums`, job by job. `job_list` is this simulation's, with all of `JobFact`."""
    _clear(facts, air, board, env)
    first, at = LEGS * len(last), 0
    for server in range(board.servers):
        for _ in range(facts.job_count[env, server]):
            if facts.discipline[env, server] != Discipline.RESERVED:
                _enter_listed(facts, air, board, env, server, first + at, job_list[at])
            at += 1
    for at in range(len(job_list)):
        job, vehicle = board.jobs[2 * (first + at)], job_list[at, JobFact.VEHICLE.value]
        if job.station != NONE:
            job.before = _last_upload(board, first, job_list, vehicle, job.rank)
    for row in range(len(last)):
        last[row] = NONE
        if facts.unsent_bits[env, row] > 0:
            last[row] = _last_upload(board, first, job_list, 1.0 * air.vehicle[env, row], np.inf)
