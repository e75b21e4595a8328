"""Vehicular task offloading as a vector environment, on EdgeCloudSim or a built-in engine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from offramp.envs.registration import register_with_gymnasium
from offramp.errors import ActionError, HostError, OfframpError, SettingError, SimulatorError

if TYPE_CHECKING:
    from offramp.actions import Placement, action_scheme
    from offramp.envs.gymnasium_envs import (
        GymnasiumEnv,
        GymnasiumVectorEnv,
        gymnasium_env,
        gymnasium_vector_env,
    )
    from offramp.envs.parallel import ParallelEnv, parallel_env
    from offramp.envs.vector import VectorEnv, vector_env
    from offramp.interface import Interface
    from offramp.records import Records
    from offramp.rewards import AtDecision
    from offramp.scenario.keys import Scenario, load_scenario
    from offramp.state import Outcomes, State, Status, Tier

__all__ = [
    "ActionError",
    "AtDecision",
    "GymnasiumEnv",
    "GymnasiumVectorEnv",
    "HostError",
    "Interface",
    "OfframpError",
    "Outcomes",
    "ParallelEnv",
    "Placement",
    "Records",
    "Scenario",
    "SettingError",
    "SimulatorError",
    "State",
    "Status",
    "Tier",
    "VectorEnv",
    "action_scheme",
    "gymnasium_env",
    "gymnasium_vector_env",
    "load_scenario",
    "parallel_env",
    "vector_env",
]

# Loaded on first use, so that a program loads Numba, PettingZoo and Py4J only if it needs them.
_MODULES = {
    "AtDecision": "rewards",
    "Interface": "interface",
    "Records": "records",
    **dict.fromkeys(("Placement", "action_scheme"), "actions"),
    **dict.fromkeys(
        ("GymnasiumEnv", "GymnasiumVectorEnv", "gymnasium_env", "gymnasium_vector_env"),
        "envs.gymnasium_envs",
    ),
    **dict.fromkeys(("Outcomes", "State", "Status", "Tier"), "state"),
    **dict.fromkeys(("ParallelEnv", "parallel_env"), "envs.parallel"),
    **dict.fromkeys(("Scenario", "load_scenario"), "scenario.keys"),
    **dict.fromkeys(("VectorEnv", "vector_env"), "envs.vector"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'offramp' has no attribute {name!r}")
    return getattr(import_module(f"offramp.{_MODULES[name]}"), name)


register_with_gymnasium()
