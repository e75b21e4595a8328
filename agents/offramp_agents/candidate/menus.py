"""Which menu a scenario gets."""

from offramp import Scenario
from offramp_agents.candidate.menu import Menu
from offramp_agents.candidate.server_menu import ServerMenu
from offramp_agents.candidate.split_menu import SplitMenu, UnsplitMenu


def family_of(scenario: Scenario) -> str:
    """`reserved` if the edge is, and else `shared`. Weights fit the menus of one family."""
    return "reserved" if scenario.edge_reserved else "shared"


def menu_for(scenario: Scenario) -> Menu:
    splits = scenario.divisible and scenario.local is not None
    if family_of(scenario) == "shared":
        return ServerMenu(scenario, splits)
    return SplitMenu() if splits else UnsplitMenu()
