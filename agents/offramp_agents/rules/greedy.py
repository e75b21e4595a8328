"""The strong baseline: each vehicle in turn takes the server with the earliest predicted finish."""

from offramp import Interface, Scenario, SettingError
from offramp.earliest import earliest_servers
from offramp.envs.vector import Info
from offramp.settings import Settings
from offramp.state import Array
from offramp_agents.rules.pacing import quickest_pace


class Greedy:
    """Sees the work that is running at, or on its way to, every server that a task can reach."""

    class Config(Settings):
        pass

    def __init__(self, scenario: Scenario, config: Config) -> None:
        if scenario.all_reserved:
            raise SettingError("it needs a scenario with `discipline: shared`, `fifo` or `edf`")
        interface = Interface(actions="server", observation="none", jobs=True)
        self.interface = quickest_pace(interface, scenario)

    def act(self, obs: Array, info: Info) -> Array:
        return earliest_servers(info["state"])
