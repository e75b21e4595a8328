"""Where an episode may start: with enough vehicles, and apart for training and evaluation."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from offramp.errors import SettingError
from offramp.state import Array
from offramp.traces.trace import Trace

if TYPE_CHECKING:
    from offramp.scenario.keys import Scenario

TRAINING_SHARE = 2 / 3
"""Of the time that vehicles spend on the road."""
_SLACK_S = 1e-7
"""Less than Java's, which therefore finds every vehicle that is counted here."""


class Stretches(NamedTuple):
    """The times at which episodes may start, each as [ranges, 2]."""

    training: Array
    evaluation: Array
    shared_because: str
    """Why both replay the same traffic. Empty if they do not."""


class Presence(NamedTuple):
    """How many vehicles an episode can draw from, by its start."""

    times_s: Array
    counts: Array
    """From each of the times to the next."""

    def starts_s(self, fleet: int, low_s: float, high_s: float) -> Array:
        """[ranges, 2]: the starts between these two, if any, that have so many vehicles."""
        enough = np.diff(self.counts >= fleet, prepend=False, append=False)
        ranges_s = self.times_s[np.flatnonzero(enough)].reshape(-1, 2)
        ranges_s = np.stack([ranges_s[:, 0].clip(low_s), ranges_s[:, 1].clip(None, high_s)], axis=1)
        return ranges_s[ranges_s[:, 0] <= ranges_s[:, 1]]

    def most(self, low_s: float, high_s: float) -> int:
        between = (self.times_s[1:] >= low_s) & (self.times_s[:-1] <= high_s)
        return int(self.counts[:-1][between].max(initial=0))


def _counted(starts_s: Array, ends_s: Array) -> Presence:
    """How many of the ranges hold each time."""
    times_s = np.concatenate([starts_s, ends_s])
    order = np.argsort(times_s, kind="stable")
    return Presence(times_s[order], np.where(order < len(starts_s), 1, -1).cumsum())


def on_road(trace: Trace) -> Presence:
    """How many vehicles are on the road at each time."""
    return _counted(*trace.stays[1:])


def _presence(scenario: Scenario, trace: Trace) -> Presence:
    """A vehicle counts if it is on the road for a whole slot of the episode, as in TraceRoad."""
    vehicle, enters_s, leaves_s = trace.stays
    leaves_s = np.where(leaves_s < trace.duration_s, leaves_s, np.inf)  # It stops there.
    slot_s = scenario.slot_s - _SLACK_S
    kept = leaves_s - enters_s >= slot_s
    vehicle, high_s = vehicle[kept], leaves_s[kept] - slot_s
    low_s = enters_s[kept] + slot_s - scenario.slots * scenario.slot_s
    again = np.flatnonzero((vehicle[1:] == vehicle[:-1]) & (low_s[1:] <= high_s[:-1]))
    return _counted(np.delete(low_s, again + 1), np.delete(high_s, again))


def _cut_s(trace: Trace) -> float:
    """The end of the training stretch. It depends only on the trace, so a sweep keeps it."""
    times_s, counts = on_road(trace)
    driven_s = np.append(0, (counts[:-1] * np.diff(times_s)).cumsum())
    return float(np.interp(TRAINING_SHARE * driven_s[-1], driven_s, times_s).round())


def _ranges_s(scenario: Scenario, trace: Trace) -> tuple[tuple[float, float], ...]:
    """Of all starts and then, if the trace is long enough, of training's and of evaluation's."""
    if scenario.road.trace_start_s:
        return (scenario.road.trace_start_s,)
    episode_s, cut_s = scenario.slots * scenario.slot_s, _cut_s(trace)
    last_s = trace.duration_s - episode_s
    apart = ((0, cut_s - episode_s), (cut_s, last_s)) if episode_s <= cut_s <= last_s else ()
    return (0, max(0, last_s)), *apart


def moving_vehicles(scenario: Scenario) -> int:
    return scenario.vehicles + scenario.service_vehicles - scenario.parked_vehicles


def most_vehicles(scenario: Scenario, trace: Trace, slots: int) -> int:
    """The most task vehicles that episodes of fewer slots can have, in the same stretches."""
    shorter = scenario.model_copy(update={"slots": slots})
    presence, (whole, *apart) = _presence(shorter, trace), _ranges_s(shorter, trace)
    ranges_s = [whole] if stretches_of(scenario, trace).shared_because else apart
    others = moving_vehicles(scenario) - scenario.vehicles
    return min(presence.most(*one) for one in ranges_s) - others


def stretches_of(scenario: Scenario, trace: Trace) -> Stretches:
    """Refuses a trace that holds no episode of the scenario."""
    path, given = scenario.road.trace, scenario.road.trace_start_s
    last_slot_s = (given or (0, 0))[1] + (scenario.slots - 1) * scenario.slot_s
    if last_slot_s > trace.duration_s + _SLACK_S:
        raise SettingError(
            f"{path} lasts {trace.duration_s:g} s, and the last slot would start at "
            f"{last_slot_s:g} s; lower slots{' or road.trace_start_s' * bool(given)}."
        )
    presence, fleet = _presence(scenario, trace), moving_vehicles(scenario)
    ranges_s = _ranges_s(scenario, trace)
    whole, *apart = (presence.starts_s(fleet, *one) for one in ranges_s)
    if not len(whole):
        raise SettingError(
            f"{path} has at most {presence.most(*ranges_s[0]):,} vehicles in an episode"
            f"{' that starts in road.trace_start_s' * bool(given)}, and the scenario needs "
            f"{fleet:,} that move; lower vehicles or service_vehicles."
        )
    if apart and all(map(len, apart)):
        return Stretches(apart[0], apart[1], "")
    if apart:
        return Stretches(whole, whole, f"only one part of the trace has {fleet:,} vehicles")
    reason = "road.trace_start_s is set" if given else "the trace is too short to divide"
    return Stretches(whole, whole, reason)


def described(scenario: Scenario, trace: Trace) -> str:
    """Which traffic training and evaluation replay, as a sentence."""
    training, evaluation, reason = stretches_of(scenario, trace)

    def span(starts_s: Array) -> str:
        end_s = min(trace.duration_s, starts_s[-1, 1] + scenario.slots * scenario.slot_s)
        return f"{starts_s[0, 0]:,.0f} to {end_s:,.0f} s"

    if reason:
        return f"Training and evaluation share {span(training)} of the trace, because {reason}."
    return f"Training replays {span(training)} of the trace, and evaluation {span(evaluation)}."
