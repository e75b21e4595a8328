"""The uploads that a step has sent to the roadside so far, and what one more would do to them.

The forecast of `greedy` expects every covered vehicle to send. In a crowded cell it therefore finds
all tasks late, even where some could be on time. These times count only the tasks that were placed.
"""

from typing import NamedTuple

import numpy as np

from offramp import prediction
from offramp.compiled import compiled
from offramp.prediction import Facts, Route, in_loop
from offramp.rehearsal.board import Air, usual_channel
from offramp.rehearsal.stations import NONE, Kind, Record, called, disturbed_speed, record
from offramp.state import Array

# `solo_s` is its time alone on the air, and `slack_s` the delay that would make its task late.
# `interference` is that of the step's other uploads, over the noise that it met already.
_UPLOAD = record(float64="solo_s slack_s snr nats interference", int64="earlier")


class Uplinks(NamedTuple):
    """Those that meet, in one cell or on one channel, form a list."""

    uploads: Array
    """[rows]"""
    latest: Array
    """The row that starts each list."""


class Sending(NamedTuple):
    upload_s: float
    made_late: float
    """How many of the step's tasks it would take past their deadlines."""
    pressed: float
    """The summed squares of the shares of their slack that it would use up."""


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def no_uplinks(facts: Facts, air: Air) -> Uplinks:
    lists = air.rules.channels or facts.gips.shape[1]
    return Uplinks(np.empty(facts.active.shape[1], _UPLOAD), np.full(lists, NONE))


@in_loop
def _list_of(air: Air, env: int, row: int, way: Route) -> int:
    return usual_channel(air, env, row) if air.rules.channels else way.radio


@in_loop
def _loudness(facts: Facts, air: Air, env: int, sender: int, row: int) -> float:
    """The sender's power at the RSU of `row`, over that row's own."""
    rsu, gains, power_w = facts.rsu[env, row], air.rsu_gain, facts.power_w
    return power_w[env, sender] * gains[env, sender, rsu] / power_w[env, row] / gains[env, row, rsu]


@in_loop
def _disturbed_s(upload: Record, more: float) -> float:
    return upload.solo_s / disturbed_speed(upload.snr, upload.nats, upload.interference + more)


@in_loop
def _in_flight(facts: Facts, air: Air, env: int, way: Route, solo_s: float) -> float:
    """How many uploads like this one those from earlier steps amount to."""
    count = prediction.others_uploading(facts, env, way)
    if air.rules.v2i_kind != Kind.LIVE:
        return count
    return min(air.cell_bits[env, way.radio] / way.rate_bps / solo_s, count)


@called
def send(
    facts: Facts,
    air: Air,
    uplinks: Uplinks,
    env: int,
    row: int,
    way: Route,
    share: float,
    booking: bool,
) -> Sending:
    """For that share of the row's task. With `booking`, the later tasks will meet it."""
    kind, own = air.rules.v2i_kind, uplinks.uploads[row]
    own.solo_s, own.nats = max(share * way.solo_upload_s, 1e-12), prediction.nats_of(way)
    own.snr, own.interference = np.expm1(own.nats), 0.0
    sharers, made_late, pressed = 1 + _in_flight(facts, air, env, way, own.solo_s), 0.0, 0.0
    index = own.earlier = uplinks.latest[_list_of(air, env, row, way)]
    while index != NONE and kind != Kind.UNDIVIDED:
        other, more = uplinks.uploads[index], 0.0
        if kind == Kind.CHANNEL:
            own.interference += own.snr * _loudness(facts, air, env, index, row)
            more = other.snr * _loudness(facts, air, env, row, index)
            delay_s = _disturbed_s(other, more) - _disturbed_s(other, 0.0)
        elif kind == Kind.IN_TURN:
            sharers, delay_s = sharers + other.solo_s / own.solo_s, 0.0
        elif kind == Kind.LIVE:
            delay_s = min(other.solo_s, own.solo_s)
            sharers += delay_s / own.solo_s
        else:
            sharers, delay_s = sharers + 1, other.solo_s
        if other.slack_s >= 0:
            used = delay_s / (other.slack_s + 1e-9)
            made_late, pressed = made_late + (used > 1), pressed + min(used, 1.0) ** 2
        if booking:
            other.slack_s -= delay_s
            other.interference += more
        index = other.earlier
    if booking:
        uplinks.latest[_list_of(air, env, row, way)] = row
    if kind == Kind.CHANNEL:
        return Sending(min(_disturbed_s(own, 0.0), 1e9), made_late, pressed)
    return Sending(share * prediction.upload_s(way, sharers), made_late, pressed)
