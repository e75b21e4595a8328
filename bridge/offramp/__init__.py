"""Vehicular task offloading as a vector environment, on EdgeCloudSim or a built-in engine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from offramp.errors import ActionError, HostError, OfframpError, SettingError, SimulatorError

if TYPE_CHECKING:
    from offramp.interface import Interface
    from offramp.layout import Outcomes, State, Status, Tier
    from offramp.scenario import Scenario, load_scenario
    from offramp.vector import VectorEnv, vector_env

__all__ = [
    "ActionError",
    "HostError",
    "Interface",
    "OfframpError",
    "Outcomes",
    "Scenario",
    "SettingError",
    "SimulatorError",
    "State",
    "Status",
    "Tier",
    "VectorEnv",
    "load_scenario",
    "vector_env",
]

# Loaded on first use, so that the command line starts without NumPy.
_MODULES = {
    "Interface": "interface",
    **dict.fromkeys(("Outcomes", "State", "Status", "Tier"), "layout"),
    **dict.fromkeys(("Scenario", "load_scenario"), "scenario"),
    **dict.fromkeys(("VectorEnv", "vector_env"), "vector"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'offramp' has no attribute {name!r}")
    return getattr(import_module(f"offramp.{_MODULES[name]}"), name)
