"""When a new job would end at a station, and what the others there would lose by it.

These are estimates from the others' present times. They take one look at each of them, where
serving the station again would take one at each event.
"""

from typing import NamedTuple

import numpy as np

from offramp.prediction import SLACK_S, in_loop, thinner_noise
from offramp.rehearsal.plans import Weights
from offramp.rehearsal.stations import (
    NONE,
    Board,
    Kind,
    Record,
    band_speed,
    called,
    disturbed_speed,
    place_in_line,
)
from offramp.state import Array


class Newcomer(NamedTuple):
    """The fields of a job that has not been booked."""

    release_s: float
    work_s: float
    weight: float
    rank: float
    due_s: float


class Meeting(NamedTuple):
    start_s: float
    end_s: float
    growing_s: float
    """The part of its time there that grows with its work."""
    harm: float
    """The cost that it adds to the other tasks."""
    held: float
    """The VM shares of the jobs that it meets."""


@in_loop
def _left_s(job: Record, time_s: float) -> float:
    """The station's time that the job still needs then."""
    if time_s <= job.ramp_s:
        return job.used_s
    return job.used_s * (job.end_s - time_s) / (job.end_s - job.ramp_s)


@in_loop
def _crosses(job: Record, delay_s: float, limit_s: float) -> bool:
    return job.end_s <= limit_s + SLACK_S < job.end_s + delay_s


@in_loop
def _harm(jobs: Array, failed: float, index: int, delay_s: float) -> float:
    """The cost of delaying a job, where failing costs `failed`.

    An upload passes on as much of its delay as its part would not have waited anyway.
    """
    job, harm = jobs[index], 0.0
    if job.failed:
        return 0.0
    if index % 2 == 0:
        harm = job.price * delay_s + failed * _crosses(job, delay_s, job.limit_s)
        job = jobs[index + 1]
        delay_s -= max(job.ramp_s - job.release_s, 0.0)
        if delay_s <= 0 or job.failed:
            return harm
    harm += job.penalty * _crosses(job, delay_s, job.due_s - job.gap_s)
    return harm + job.price * delay_s + failed * _crosses(job, delay_s, job.limit_s)


@called
def sharing(jobs: Array, station: Record, failed: float, new: Newcomer, harms: bool) -> Meeting:
    """Of two jobs that share by weight, each delays the other by the work it does meanwhile."""
    others_s = growing_s = harm = held = 0.0
    met, per_weight, per_core = 0, 1 / new.weight, 1 / station.cores
    end_s, index = new.release_s + new.work_s, station.first
    while index != NONE:
        job, at = jobs[index], index
        index = job.next
        reach_s = end_s + job.end_s - 2 * job.release_s - job.used_s  # Its wait extends that.
        if job.end_s <= new.release_s or reach_s <= 0:
            continue
        ratio, own_s, left_s = job.weight * per_weight, new.work_s, _left_s(job, new.release_s)
        if harms:
            harm += _harm(jobs, failed, at, min(own_s, left_s / ratio, reach_s) * per_core)
        if job.release_s > new.release_s:  # It meets only what is left of the new one.
            own_s *= max(end_s - job.release_s, 0.0) / (end_s - new.release_s)
        others_s += min(left_s, own_s * ratio)
        growing_s += own_s * ratio * (own_s * ratio < left_s)
        met, held = met + 1, held + job.vm_share
        end_s = new.release_s + max(new.work_s, (new.work_s + others_s) * per_core)
    growing_s = max(new.work_s, (new.work_s + growing_s) * per_core)
    return Meeting(new.release_s, end_s, growing_s, harm * (met >= station.cores), held)


@called
def queueing(board: Board, weights: Weights, number: int, new: Newcomer) -> Meeting:
    """It starts when those ahead have left a core free, and pushes back those behind."""
    station = board.stations[number]
    strict = station.kind == Kind.RESERVED or station.kind == Kind.IN_TURN
    own_place = place_in_line(station.kind, new.release_s, new.due_s, new.rank)
    start_s = max(new.release_s, station.free_s)
    free_s, ahead, held = start_s, 0, 0.0
    latest_s = board.rates  # The latest ends of those ahead, one for each core, in rising order.
    for later in range(2 if station.kind == Kind.EDF else 1):
        index = station.first
        while index != NONE:
            job = board.jobs[index]
            index = job.next
            if job.end_s <= start_s or (not strict and (job.release_s > start_s) != later):
                continue
            held += job.vm_share
            running = not strict and job.start_s <= start_s
            if not (
                running
                or place_in_line(station.kind, job.release_s, job.due_s, job.rank) < own_place
            ):
                continue
            if later and job.release_s > free_s:
                continue
            ahead = _note_end(latest_s, ahead, station.cores, job.end_s)
            free_s = latest_s[0] if ahead == station.cores else start_s
    harm, behind, first_s = 0.0, 0, np.inf
    end_s = free_s + new.work_s
    for counting in range(2):
        index = station.first
        while index != NONE:
            job, at = board.jobs[index], index
            index = job.next
            place = place_in_line(station.kind, job.release_s, job.due_s, job.rank)
            if job.end_s <= free_s or (place < own_place if strict else job.start_s < free_s):
                continue
            if not counting:
                behind, first_s = behind + (job.start_s < end_s), min(first_s, job.start_s)
            elif behind + ahead - (free_s > start_s) >= station.cores:
                waits_s = job.start_s - job.release_s  # One that comes to an idle core has none.
                delay_s = min(end_s - first_s, end_s + waits_s - job.release_s)
                harm += _harm(board.jobs, weights.failed, at, max(delay_s, 0.0) / station.cores)
    return Meeting(free_s, end_s, new.work_s, harm, held)


@in_loop
def _note_end(latest_s: Array, count: int, most: int, end_s: float) -> int:
    """Keeps the `most` latest ends in rising order, and counts them."""
    if count == most:
        if end_s <= latest_s[0]:
            return count
        count -= 1
        for at in range(count):
            latest_s[at] = latest_s[at + 1]
    at = count
    while at > 0 and latest_s[at - 1] > end_s:
        latest_s[at] = latest_s[at - 1]
        at -= 1
    latest_s[at] = end_s
    return count + 1


@in_loop
def on_live_radio(
    board: Board, weights: Weights, number: int, new: Newcomer, snr: float, nats: float
) -> Meeting:
    """As on a shared processor, but a narrow band has less noise, so it needs less of the radio."""
    station, work_s = board.stations[number], new.work_s
    if station.thins_noise and station.first != NONE:
        taken_s = sharing(board.jobs, station, weights.failed, new, False).end_s - new.release_s
        if work_s < 0.95 * taken_s:
            work_s /= thinner_noise(snr, nats, work_s / taken_s)
    thinned = Newcomer(new.release_s, work_s, new.weight, new.rank, new.due_s)
    return sharing(board.jobs, station, weights.failed, thinned, True)


@called
def on_fixed_radio(
    board: Board, weights: Weights, number: int, new: Newcomer, snr: float, nats: float, own: int
) -> Meeting:
    """The step's uploads divide it with those under way. The plan has `own` of them."""
    station, harm, time_s = board.stations[number], 0.0, new.work_s
    if station.kind == Kind.DIVIDED:
        others, index = station.rivals, station.first
        while index != NONE:
            others, index = others + 1, board.jobs[index].next
        time_s /= band_speed(station.thins_noise, snr, nats, 1 / (others + own))
        index = station.first
        while index != NONE:
            harm += _harm(board.jobs, weights.failed, index, board.jobs[index].end_s / others)
            index = board.jobs[index].next
    return Meeting(0.0, time_s, time_s, harm, 0.0)


@called
def on_channel(
    board: Board,
    weights: Weights,
    number: int,
    new: Newcomer,
    snr: float,
    nats: float,
    rsu: int,
    loudness: float,
    gains: Array,
) -> Meeting:
    """It slows the others on its channel, which then disturb it for longer.

    It arrives at each RSU with `loudness` times its gain there, as a multiple of the noise.
    """
    count, index = 0, board.stations[number].first
    while index != NONE:
        job = board.jobs[index]
        if job.end_s > new.release_s and job.used_s > 0:
            nats_now = job.nats * (job.work_s - job.left_s) / job.used_s
            sinr = np.expm1(nats_now)
            slowed = np.log1p(sinr / (1 + loudness * gains[job.rsu] * sinr / job.snr))
            board.open[count], board.rates[count] = index, nats_now / slowed if slowed > 0 else 1e9
            count += 1
        index = job.next
    now_s, left_s = new.release_s, new.work_s
    while left_s > 0 and now_s < np.inf:
        next_s, interference = np.inf, 0.0
        for at in range(count):
            job = board.jobs[board.open[at]]
            from_s = max(job.start_s, new.release_s)
            until_s = from_s + (job.end_s - from_s) * board.rates[at]
            if from_s > now_s:
                next_s = min(next_s, from_s)
            elif until_s > now_s:
                next_s = min(next_s, until_s)
                interference += board.heard[board.open[at] // 2, rsu]
        speed = disturbed_speed(snr, nats, interference)
        if now_s + left_s / speed <= next_s:
            now_s, left_s = now_s + left_s / speed, 0.0
        else:
            now_s, left_s = next_s, left_s - speed * (next_s - now_s)
    harm = 0.0
    for at in range(count):
        job, stretch = board.jobs[board.open[at]], board.rates[at]
        from_s = max(job.start_s, new.release_s)
        together_s = min((job.end_s - from_s) * stretch, now_s - from_s)
        if together_s > 0:
            harm += _harm(
                board.jobs, weights.failed, board.open[at], together_s * (1 - 1 / stretch)
            )
    return Meeting(new.release_s, now_s, now_s - new.release_s, harm, 0.0)
