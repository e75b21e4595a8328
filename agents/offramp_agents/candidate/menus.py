"""Which menu a scenario gets."""

from offramp import Scenario
from offramp_agents.candidate.menu import Menu
from offramp_agents.candidate.server_menu import ServerMenu
from offramp_agents.candidate.split_menu import SplitMenu, UnsplitMenu


def menu_for(scenario: Scenario) -> Menu:
    splits = scenario.divisible and scenario.local is not None
    if scenario.discipline == "shared":
        return ServerMenu(splits)
    return SplitMenu() if splits else UnsplitMenu()
