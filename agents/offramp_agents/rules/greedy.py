"""The strong baseline: each vehicle in turn takes the server with the earliest predicted finish."""

import numpy as np

from offramp import Interface, Scenario, SettingError
from offramp.compiled import compiled
from offramp.envs.vector import Info
from offramp.prediction import SLACK_S, Facts, facts_of, fibre_s, finish_s, in_loop, sharing_s
from offramp.settings import Settings
from offramp.state import NOBODY, Array
from offramp_agents.rules.forecast import (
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
def _pick_in_turn(facts: Facts, traffic: Traffic) -> Array:
    envs, rows = facts.active.shape
    chosen, listed = np.full((envs, rows), NOBODY), NONE_LISTED
    for env in range(envs):
        forecast = forecast_of(facts, traffic, env, listed)
        listed = forecast.listed
        for turn in range(rows):
            row = (traffic.slot[env] + turn) % rows
            if not facts.active[env, row]:
                continue
            best_s, length_gi = np.inf, facts.length_gi[env, row]
            for index in range(forecast.candidates.shape[1]):
                server = forecast.candidates[row, index]
                if server == NOBODY or length_gi > (best_s + SLACK_S) * facts.gips[env, server] > 0:
                    continue  # It would be slower even if it were idle and next door.
                outlook = outlook_at(facts, traffic, forecast, row, server)
                idle_s = outlook.arrival_s + length_gi / outlook.gips
                if not outlook.usable or idle_s > best_s + SLACK_S:
                    continue
                time_s = cost_s(forecast, outlook, length_gi)
                if time_s < best_s:
                    chosen[env, row], best_s = server, time_s
            if chosen[env, row] != NOBODY:
                outlook = outlook_at(facts, traffic, forecast, row, chosen[env, row])
                book(facts, traffic, forecast, row, outlook, 1.0)
    return chosen


class Greedy:
    """Sees the work that is running at, or on its way to, every server that a task can reach."""

    class Config(Settings):
        pass

    interface = Interface(actions="server", observation="none", jobs=True)

    def __init__(self, scenario: Scenario, config: Config) -> None:
        if scenario.all_reserved:
            raise SettingError("it needs a scenario with `discipline: shared`, `fifo` or `edf`")

    def act(self, obs: Array, info: Info) -> Array:
        state = info["state"]
        return _pick_in_turn(facts_of(state), traffic_of(state))
