"""The rule that candidate-ppo imitates before it learns: that agent's menus, with no network."""

from offramp import Placement, Scenario
from offramp.envs.vector import Info
from offramp.settings import Settings
from offramp.state import Array
from offramp_agents.candidate.menu import BY_ADVICE
from offramp_agents.candidate.menus import menu_for


class DeadlineGreedy:
    """Takes the candidate with the earliest predicted finish, and gives up on a late task."""

    class Config(Settings):
        pass

    def __init__(self, scenario: Scenario, config: Config) -> None:
        self._menu = menu_for(scenario)
        self.interface = self._menu.interface

    def act(self, obs: Array, info: Info) -> Placement:
        return self._menu.place(info["state"], BY_ADVICE)
