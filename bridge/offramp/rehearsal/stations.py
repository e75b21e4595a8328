"""Radios and processors as stations that serve jobs. A part is an upload job, then a computing job.

Times count from the decision. A job's work is the time that it would take alone at its station.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from offramp.compiled import compiled
from offramp.prediction import SLACK_S, in_loop, thinner_noise
from offramp.state import Array

NONE = -1
"""In place of a job or a station."""
Record = Any
"""One element of an array of records. A compiled loop changes it in place."""
called = compiled(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Like `in_loop`, for a long function: it is compiled once, and not into each of its callers."""


class Kind(IntEnum):
    """How a station serves. The first four are those of `Discipline`."""

    SHARED = 0
    RESERVED = 1
    FIFO = 2
    EDF = 3
    IN_TURN = 4
    """The radio `queue`."""
    LIVE = 5
    CHANNEL = 6
    DIVIDED = 7
    """A radio with fixed rates, which the uploads at their start divide."""
    UNDIVIDED = 8


def record(**kinds: str) -> np.dtype[np.void]:
    """A record with the fields that are named for each type, as in `float64="start_s end_s"`."""
    return np.dtype([(name, kind) for kind in kinds for name in kinds[kind].split()], align=True)


# `first` starts the list of its jobs, which is in order of arrival unless their times are `stale`.
# It starts nothing before `free_s`, and `rivals` uploads that are not jobs share it.
STATION = record(float64="free_s", int32="kind first cores vms rivals", bool="stale thins_noise")
JOB = record(
    # Given: `gap_s` passes between its end and the next stage, and it fails if it ends after
    # `limit_s`. `rank` is the order of the decisions. `price` is what a second's delay costs,
    # and `penalty` what missing `due_s` does.
    # Found: it has the station from `start_s` to `end_s`, and uses `used_s` of the station's whole
    # time. Served evenly, it would have begun at `ramp_s`.
    float64="release_s work_s weight rank due_s limit_s gap_s vm_share snr nats price penalty "
    "start_s ramp_s end_s used_s left_s speed",
    # `before` is the upload that its vehicle must finish first.
    int32="station next before rsu",
    bool="present failed new",
)


class Board(NamedTuple):
    """One simulation's stations and jobs. Part i has the jobs 2i and 2i + 1."""

    stations: Array
    """Each server's processor, then each server's radio, then the channels."""
    jobs: Array
    heard: Array
    """[parts, listeners]: an upload's power at each RSU, as a multiple of the noise."""
    open: Array
    """Room for the numbers of one station's jobs."""
    rates: Array
    """And for a value for each of them."""
    servers: int
    drops: bool


@in_loop
def enter(board: Board, index: int, station: int, work_s: float, rank: float) -> Record:
    """Adds a job that is ready now and has no limits, and returns it."""
    job, place = board.jobs[index], board.stations[station]
    job.station, job.next, job.before, job.rsu = station, place.first, NONE, 0
    place.first, place.stale = index, True
    job.work_s, job.rank, job.weight = work_s, rank, 1.0
    job.release_s = job.gap_s = job.vm_share = job.snr = job.nats = job.end_s = 0.0
    job.price = job.penalty = 0.0
    job.due_s = job.limit_s = np.inf
    job.new = job.failed = False
    return job


@in_loop
def leave(board: Board, index: int) -> None:
    job = board.jobs[index]
    if job.station == NONE:
        return
    place = board.stations[job.station]
    if place.first == index:
        place.first = job.next
    else:
        earlier = place.first
        while board.jobs[earlier].next != index:
            earlier = board.jobs[earlier].next
        board.jobs[earlier].next = job.next
    place.stale, job.station = True, NONE


@compiled
def place_in_line(kind: int, release_s: float, due_s: float, rank: float) -> float:
    """A queue serves the job with the least value first. A backlog has the rank -1."""
    if rank < 0:
        return rank
    if kind == Kind.FIFO:
        return release_s + rank * 1e-15
    return due_s + rank * 1e-15 if kind == Kind.EDF else rank


@compiled
def band_speed(thins_noise: bool, snr: float, nats: float, portion: float) -> float:
    """The rate of an upload with that portion of the bandwidth, over its rate with all of it."""
    if thins_noise and 0 < portion < 1:
        return portion * thinner_noise(snr, nats, portion)
    return portion


@compiled
def disturbed_speed(snr: float, nats: float, interference: float) -> float:
    """The same for an upload that meets interference, which is a multiple of the noise."""
    return np.log1p(snr / (1 + interference)) / nats if interference > 0 else 1.0


@in_loop
def _share_cores(board: Board, count: int, cores: int) -> None:
    """By weight, and no job gets more than one."""
    for at in range(count):
        board.jobs[board.open[at]].speed = 0.0
    free = cores
    while True:
        weights, capped = 0.0, 0
        for at in range(count):
            job = board.jobs[board.open[at]]
            if job.present and job.speed < 1:
                weights += job.weight
        for at in range(count):
            job = board.jobs[board.open[at]]
            if job.present and job.speed < 1:
                job.speed = min(free * job.weight / weights, 1.0)
                capped += job.speed == 1
        free -= capped
        if capped == 0 or free <= 0:
            return


@in_loop
def _fill_cores(board: Board, count: int, station: Record, now_s: float) -> None:
    """Gives the free cores to the first in line. A strict order also waits for a job to arrive."""
    strict = station.kind == Kind.RESERVED or station.kind == Kind.IN_TURN
    free = station.cores
    for at in range(count):
        free -= board.jobs[board.open[at]].speed > 0
    for _ in range(min(free, count)):
        first, least = NONE, np.inf
        for at in range(count):
            job = board.jobs[board.open[at]]
            if job.speed == 0 and (job.present or strict):
                place = place_in_line(station.kind, job.release_s, job.due_s, job.rank)
                if first == NONE or place < least:
                    first, least = board.open[at], place
        if first == NONE or not board.jobs[first].present:
            return
        job = board.jobs[first]
        job.speed = 1.0
        if station.kind == Kind.RESERVED and job.new:
            last_s = min(job.due_s - job.gap_s, job.limit_s)
            if now_s + job.work_s > last_s + SLACK_S:
                job.failed = True


@in_loop
def _set_speeds(board: Board, count: int, station: Record, now_s: float, uploads: int) -> None:
    if station.kind == Kind.SHARED or station.kind == Kind.LIVE:
        _share_cores(board, count, station.cores)
    elif station.kind <= Kind.IN_TURN:
        _fill_cores(board, count, station, now_s)
    else:
        for at in range(count):
            job = board.jobs[board.open[at]]
            job.speed = job.present / (uploads if station.kind == Kind.DIVIDED else 1)


@in_loop
def _progress(board: Board, count: int, station: Record, index: int) -> float:
    """The work that the job does in a second, with the part of the station that it has."""
    job = board.jobs[index]
    if station.kind != Kind.CHANNEL:
        return band_speed(station.thins_noise, job.snr, job.nats, job.speed)
    interference = 0.0
    for at in range(count):
        other = board.open[at]
        if other != index and board.jobs[other].present:
            interference += board.heard[other // 2, job.rsu]
    return disturbed_speed(job.snr, job.nats, interference)


@in_loop
def _admit(board: Board, count: int, station: Record, now_s: float) -> float:
    """Lets in the jobs that have arrived, and returns when the next does. A full VM refuses."""
    next_s = np.inf
    for at in range(count):
        job = board.jobs[board.open[at]]
        if job.present:
            continue
        if job.before != NONE:
            job.release_s = board.jobs[job.before].end_s
        ready_s = max(job.release_s, station.free_s)
        if ready_s > now_s:
            next_s = min(next_s, ready_s)
            continue
        job.present = True
        if job.vm_share > 0:
            held = 0.0
            for other in range(count):
                there = board.jobs[board.open[other]]
                held += there.vm_share * (there.present and not there.failed)
            job.failed = held > station.vms + 1e-9
    return next_s


@in_loop
def _open_jobs(board: Board, station: Record) -> int:
    """Lists the jobs that will come, and counts them."""
    count, index = 0, station.first
    while index != NONE:
        job = board.jobs[index]
        job.left_s, job.speed, job.used_s, job.ramp_s = job.work_s, 0.0, 0.0, 0.0
        job.start_s = job.end_s = np.inf
        job.present = job.failed = False
        upload = board.jobs[index - index % 2]
        if index % 2 and upload.station != NONE and upload.failed:
            job.failed, job.start_s, job.end_s = True, upload.end_s, upload.end_s
        else:
            board.open[count] = index
            count += 1
        index = job.next
    return count


@in_loop
def _close(board: Board, index: int, now_s: float) -> None:
    """Ends a job, and tells the next stage of its part."""
    job = board.jobs[index]
    job.end_s, job.start_s = now_s, min(job.start_s, now_s)
    job.failed |= job.left_s > 0 or now_s > job.limit_s
    job.ramp_s = 2 * job.ramp_s / job.used_s - now_s if job.used_s > 0 else now_s
    if index % 2 == 0:
        computing = board.jobs[index + 1]
        if computing.station != NONE and computing.release_s != now_s + job.gap_s:
            computing.release_s = now_s + job.gap_s
            board.stations[computing.station].stale = True


@in_loop
def _sort_by_arrival(jobs: Array, station: Record) -> None:
    index, station.first = station.first, NONE
    while index != NONE:
        job, earlier, later = jobs[index], NONE, station.first
        while later != NONE and jobs[later].release_s < job.release_s:
            earlier, later = later, jobs[later].next
        if earlier == NONE:
            station.first = index
        else:
            jobs[earlier].next = index
        index, job.next = job.next, later


@called
def serve(board: Board, number: int) -> None:
    """Times a station's jobs, event by event."""
    station, rates = board.stations[number], board.rates
    station.stale = False
    count = _open_jobs(board, station)
    now_s, uploads = 0.0, count + station.rivals
    while count > 0:
        next_s = _admit(board, count, station, now_s)
        _set_speeds(board, count, station, now_s, uploads)
        for at in range(count):
            job = board.jobs[board.open[at]]
            rates[at] = _progress(board, count, station, board.open[at]) if job.speed > 0 else 0.0
            if job.failed:
                next_s = now_s
            elif rates[at] > 0:
                next_s = min(next_s, now_s + job.left_s / rates[at])
            if board.drops:
                next_s = min(next_s, max(job.due_s + SLACK_S, now_s))
        kept = 0
        for at in range(count):
            index = board.open[at]
            job, done = board.jobs[index], False
            if rates[at] > 0 and not job.failed:
                done = now_s + job.left_s / rates[at] <= next_s
                job.left_s = 0.0 if done else job.left_s - rates[at] * (next_s - now_s)
                job.start_s = min(job.start_s, now_s)
                job.used_s += job.speed * (next_s - now_s)
                job.ramp_s += job.speed * (next_s - now_s) * (now_s + next_s) / 2
            dropped = board.drops and next_s >= job.due_s + SLACK_S
            if done or dropped or job.failed or not next_s < np.inf:
                _close(board, index, next_s)
            else:
                board.open[kept] = index
                kept += 1
        count, now_s = kept, next_s
    _sort_by_arrival(board.jobs, station)


@called
def refresh(board: Board) -> None:
    """Brings all times up to date: the radios first, since processors wait for them."""
    for number in range(len(board.stations) - 1, -1, -1):
        if board.stations[number].stale:
            serve(board, number)
