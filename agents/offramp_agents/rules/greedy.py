"""The strong baseline: each vehicle in turn takes the server with the earliest predicted finish."""

import numpy as np

from offramp import Interface, Scenario, SettingError
from offramp.envs.vector import Info
from offramp.settings import Settings
from offramp.state import NOBODY, Array
from offramp_agents.rules.forecast import Forecast

_REJECTED_S = 1e9


class Greedy:
    """Sees the work that is running at, or on its way to, every server that a task can reach."""

    class Config(Settings):
        pass

    interface = Interface(actions="server", observation="none", jobs=True)

    def __init__(self, scenario: Scenario, config: Config) -> None:
        if scenario.discipline != "shared":
            raise SettingError("it needs a scenario with `discipline: shared`")

    def act(self, obs: Array, info: Info) -> Array:
        forecast = Forecast(info["state"])
        chosen = np.zeros(info["active"].shape, np.intp)
        for turn in forecast.turns():
            cost_s = np.where(turn.usable, turn.finish_s + _REJECTED_S * turn.rejected, np.inf)
            index = cost_s.argmin(axis=1)
            linked = turn.usable[turn.task[0], index]
            chosen[turn.task] = np.where(linked, forecast.server[*turn.task, index], NOBODY)
            forecast.book(turn, index, linked)
        return chosen
