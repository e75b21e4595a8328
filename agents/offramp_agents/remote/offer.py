"""The arrays that a served agent may ask for."""

from offramp import Outcomes, Scenario, State
from offramp.attach import Application, AppOutcomes, AppState
from offramp.rewards import Credit
from offramp.state import Block


def _names(block: type[Block]) -> list[str]:
    return [column.name for column in block.columns()]


def on_offer(scenario: Scenario | Application) -> dict[str, list[str]]:
    """Their names, under their key in `info`."""
    if isinstance(scenario, Application):
        return {"state": _names(AppState), "outcomes": _names(AppOutcomes)}
    return {"state": _names(State), "outcomes": _names(Outcomes), "credit": list(Credit._fields)}
