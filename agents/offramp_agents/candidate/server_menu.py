"""The menu where the edge is not reserved: the servers and the forecast of `greedy`."""

from collections.abc import Mapping, Sequence

import numpy as np

from offramp import Interface, Placement, Scenario, State, Tier, prediction
from offramp.compiled import compiled
from offramp.forecast import (
    NONE_LISTED,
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
from offramp_agents.candidate import crowd, uplink
from offramp_agents.candidate.menu import Offer, Picker, blank_offer, pick
from offramp_agents.candidate.prospect import prospect_at
from offramp_agents.candidate.server_features import (
    FEATURES,
    READINGS,
    Context,
    Scene,
    complete_offer,
    context_of,
    describe_candidate,
    scene_of,
)
from offramp_agents.candidate.uplink import Sending
from offramp_agents.rules.pacing import quickest_pace

_KEPT_BUSY = 0.95
"""A part that stays on its vehicle fills this share of a slot, or of the deadline if less."""
_SHARPNESS = 6
"""The heuristic prefers the earliest finish, and declines a task that would be late."""


@in_loop
def _share_to_send(
    facts: Facts, context: Context, forecast: Forecast, row: int, home: Outlook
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
    context: Context,
    forecast: Forecast,
    scene: Scene | None,
    row: int,
    rest: float,
    offer: Offer,
    servers: Array,
    shares: Array,
) -> int:
    """Offers each usable server the whole task, then each remote one the `rest`. Counts them."""
    env, count = forecast.env, 0
    for splitting in range(2 if rest < 1 else 1):
        share, sending = rest if splitting else 1.0, Sending(0.0, 0.0, 0.0)
        for index in range(forecast.candidates.shape[1]):
            server = forecast.candidates[row, index]
            if server == NOBODY or (splitting and server == facts.own_server[env, row]):
                continue
            outlook = outlook_at(facts, traffic, forecast, row, server)
            if not outlook.usable:
                continue
            prospect = prospect_at(facts, forecast, row, outlook, share)
            lateness = prospect.lateness
            if splitting and context.has_cost:  # The task also waits for the part that is kept.
                kept = _KEPT_BUSY * min(context.slot_s / facts.deadline_s[env, row], 1.0)
                lateness = max(lateness, np.float32(kept))
            offer.advice[count] = np.float32(-_SHARPNESS) * (lateness + prospect.rejected)
            if scene is not None:
                way = outlook.way
                if way.tier <= Tier.EDGE and not sending.upload_s:  # All these use one radio.
                    sending = uplink.send(
                        facts, context.air, scene.uplinks, env, row, way, share, False
                    )
                describe_candidate(
                    facts,
                    traffic,
                    context,
                    forecast,
                    scene,
                    row,
                    outlook,
                    prospect,
                    share,
                    sending,
                    offer,
                    count,
                )
            servers[count], shares[count] = server, share
            count += 1
    offer.advice[count] = -_SHARPNESS
    return count


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _take_turns(
    facts: Facts,
    traffic: Traffic,
    context: Context,
    forecast: Forecast,
    scene: Scene | None,
    picker: Picker,
    splits: bool,
    chosen: Array,
    sent: Array,
) -> None:
    """Places one simulation's tasks. With no `scene`, it describes no candidate."""
    env, rows, most = forecast.env, len(chosen), 2 * forecast.candidates.shape[1]
    offer, servers, shares = blank_offer(most, FEATURES), np.empty(most, np.intp), np.empty(most)
    for turn in range(rows):
        row = (traffic.slot[env] + turn) % rows
        if not facts.active[env, row]:
            continue
        if scene is not None:
            crowd.take_turn(facts, scene.crowd, env, row)
        home = outlook_at(facts, traffic, forecast, row, forecast.candidates[row, -1])
        rest = _share_to_send(facts, context, forecast, row, home) if splits else 1.0
        count = _list_candidates(
            facts, traffic, context, forecast, scene, row, rest, offer, servers, shares
        )
        if count == 0:
            continue
        if scene is not None:
            complete_offer(facts, traffic, context, scene, env, row, turn, offer, count)
        index = pick(picker, offer, count, turn, env, row)
        if index == count:
            chosen[row] = DECLINE
            continue
        chosen[row], sent[row] = servers[index], shares[index]
        outlook = outlook_at(facts, traffic, forecast, row, servers[index])
        book(facts, traffic, forecast, row, outlook, shares[index])
        if shares[index] < 1:
            book(facts, traffic, forecast, row, home, 1 - shares[index])
        if scene is not None:
            crowd.foresee_ends(facts, forecast, scene.crowd, outlook.server)
            if shares[index] < 1:
                crowd.foresee_ends(facts, forecast, scene.crowd, home.server)
            if outlook.way.tier <= Tier.EDGE:
                uplinks, way = scene.uplinks, outlook.way
                uplink.send(facts, context.air, uplinks, env, row, way, shares[index], True)
                uplinks.uploads[row].slack_s = facts.deadline_s[env, row] - scene.finish_s[index]


@compiled
def _place_in_turn(
    facts: Facts,
    traffic: Traffic,
    context: Context,
    picker: Picker,
    splits: bool,
    described: bool | None,
) -> tuple[Array, Array]:
    """The server of each task and the share that it gets: [envs, rows]. The vehicle keeps the rest.

    A task that has nowhere to go fails for that reason, and not as declined. With `described` as
    None, the features are not even compiled.
    """
    chosen, sent = np.full(facts.active.shape, NOBODY), np.ones(facts.active.shape)
    listed = NONE_LISTED
    for env in range(len(chosen)):
        forecast = forecast_of(facts, traffic, env, listed)
        listed, most = forecast.listed, 2 * forecast.candidates.shape[1]
        scene = None if described is None else scene_of(facts, context, forecast, most)
        _take_turns(
            facts, traffic, context, forecast, scene, picker, splits, chosen[env], sent[env]
        )
    return chosen, sent


class ServerMenu:
    """With `splits`, each remote server is also offered what the vehicle cannot do in a slot."""

    features = FEATURES
    readings: Mapping[int, Sequence[int]] = READINGS

    def __init__(self, scenario: Scenario, splits: bool) -> None:
        interface = Interface(actions="server", observation="none", jobs=True)
        self.interface, self._splits = quickest_pace(interface, scenario), splits

    def place(self, state: State, picker: Picker) -> Placement:
        given = prediction.facts_of(state), traffic_of(state), context_of(state), picker
        described = True if len(picker.network.widths) else None
        server, sent = _place_in_turn(*given, self._splits, described)
        if not self._splits:
            return Placement(server[..., None], sent[..., None])
        # The kept part goes first, so that the upload cannot empty the battery before it starts.
        return Placement(
            np.stack([state.own_server, server], axis=2), np.stack([1 - sent, sent], axis=2)
        )
