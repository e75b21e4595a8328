"""Each task in turn takes the server with the earliest predicted finish."""

import numpy as np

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
from offramp.prediction import (
    SLACK_S,
    Facts,
    facts_of,
    fibre_s,
    finish_s,
    in_loop,
    sharing_s,
    tier_of,
)
from offramp.state import NOBODY, Array, State, Tier

ANY_TIER = 99
_NOT_NOTED = np.zeros((0, 0, 0))
_REJECTED_S = 1e9


@in_loop
def cost_s(forecast: Forecast, outlook: Outlook, length_gi: float) -> float:
    """The predicted finish, or far later if the VM is expected to be full."""
    way, company = outlook.way, company_at(forecast, outlook, length_gi)
    compute_s = sharing_s(length_gi, company.others_gi, outlook.gips, outlook.cores)
    return_s = fibre_s(way) - (way.backhaul_s + way.latency_s)
    rejected = company.held + outlook.share > 1 + 1e-9
    return finish_s(0.0, outlook.arrival_s, compute_s, return_s) + _REJECTED_S * rejected


@compiled
def _pick_in_turn(facts: Facts, traffic: Traffic, tier: Array, by_tier_s: Array) -> Array:
    """Unless `by_tier_s` is empty, it gets each task's earliest finish in each tier."""
    envs, rows = facts.active.shape
    chosen, listed, noting = np.full((envs, rows), NOBODY), NONE_LISTED, len(by_tier_s) > 0
    for env in range(envs):
        forecast = forecast_of(facts, traffic, env, listed)
        listed = forecast.listed
        for turn in range(rows):
            row = (traffic.slot[env] + turn) % rows
            if not facts.active[env, row]:
                continue
            best_s, length_gi, wanted = np.inf, facts.length_gi[env, row], tier[env, row]
            for index in range(forecast.candidates.shape[1]):
                server = forecast.candidates[row, index]
                if server == NOBODY:
                    continue
                own = tier_of(facts, env, row, server) if noting or wanted != ANY_TIER else ANY_TIER
                if wanted != ANY_TIER and own != wanted:
                    continue
                limit_s = (by_tier_s[env, row, own] if noting else best_s) + SLACK_S
                if length_gi > limit_s * facts.gips[env, server] > 0:
                    continue  # It would be slower even if it were idle and next door.
                outlook = outlook_at(facts, traffic, forecast, row, server)
                if not outlook.usable or outlook.arrival_s + length_gi / outlook.gips > limit_s:
                    continue
                time_s = cost_s(forecast, outlook, length_gi)
                if noting:
                    by_tier_s[env, row, own] = min(by_tier_s[env, row, own], time_s)
                if time_s < best_s:
                    chosen[env, row], best_s = server, time_s
            if chosen[env, row] != NOBODY:
                outlook = outlook_at(facts, traffic, forecast, row, chosen[env, row])
                book(facts, traffic, forecast, row, outlook, 1.0)
    return chosen


def earliest_servers(state: State, tier: Array | int = ANY_TIER) -> Array:
    """[envs, rows]: within each task's tier, or nobody. It needs a state that lists the jobs."""
    tiers = np.full(state.active.shape, tier, np.int64)
    return _pick_in_turn(facts_of(state), traffic_of(state), tiers, _NOT_NOTED)


def earliest_finishes_s(state: State) -> Array:
    """[envs, rows, tiers], if each task before it takes its earliest server. Infinite for none."""
    by_tier_s = np.full((*state.active.shape, len(Tier)), np.inf)
    tiers = np.full(state.active.shape, ANY_TIER, np.int64)
    _pick_in_turn(facts_of(state), traffic_of(state), tiers, by_tier_s)
    return by_tier_s
