"""How an agent meets a scenario: when it decides, what it sees and does, and what it earns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from offramp import user_functions
from offramp.action_forms import in_form
from offramp.actions import SCHEMES, ActionScheme, Placer, action_scheme
from offramp.controls import named_controls
from offramp.errors import SettingError, look_up
from offramp.observations import OBSERVATIONS, Observation, finishes
from offramp.rewards import REWARDS, AtDecision, Reward
from offramp.scenario.keys import Scenario
from offramp.selectors import SELECTORS, Selector, earliest


@dataclass(frozen=True)
class Interface:
    """When an agent decides, and what it observes, chooses and earns.

    Give the fields as keywords. A field that is left as None follows from the scenario.
    """

    pace: Literal["slot", "task"] | None = None
    """`slot`: all vehicles decide on one snapshot. `task`: each step decides one task."""
    order: Literal["turns", "deadline"] = "turns"
    """The order in which a slot's tasks are served: in turns, or earliest deadline first."""
    observation: str | Observation | None = None
    """A bundled name such as `tiers`, or a function of the state."""
    actions: str | type[ActionScheme] | Placer | None = None
    """What an action means: a bundled name such as `tier`, or what `action_scheme` returned."""
    selector: str | Selector | None = None
    """What picks a server in the chosen tier: a bundled name such as `ss`, or a function."""
    reward: str | Reward | None = None
    """A bundled name such as `utility`, a function of the outcomes, or an `AtDecision`."""
    jobs: bool = False
    """Whether the state lists the work at each server, which costs time. A forecast turns it on."""
    controls: str | Sequence[str] = ()
    """The controls that the agent sets, or "all". An action is then a dict, unless `flat`."""
    flat: bool = False
    """Whether an action is one array of numbers from 0 to 1, with or without controls."""

    def __post_init__(self) -> None:
        for key in ("observation", "actions", "selector", "reward"):
            value = getattr(self, key)
            if not (isinstance(value, str | AtDecision | None) or callable(value)):
                raise SettingError(f"{key} must be a name or a function, not {value!r:.60}.")
        names: Any = (self.controls,) if isinstance(self.controls, str) else self.controls
        if not isinstance(names, Collection) or not all(isinstance(one, str) for one in names):
            raise SettingError(f'controls must be a list of names, or "all", not {names!r:.60}.')
        object.__setattr__(self, "controls", tuple(names))
        if not isinstance(self.flat, bool):
            raise SettingError(f"flat must be True or False, not {self.flat!r:.60}.")

    @property
    def forecasts(self) -> bool:
        """Whether its selector or its observation reads the state's jobs."""
        selects = self.selector in ("earliest", earliest)
        return selects or self.observation in ("finishes", finishes)

    def completed(self, scenario: Scenario) -> Interface:
        reserved = scenario.all_reserved
        scored = "cost" if scenario.objective else "utility" if scenario.utility else None
        # `offload` and `resources` know nothing of helpers.
        roadside = scenario.objective is not None and not scenario.helpers
        splitting = "offload" if roadside else "grid"
        actions = self.actions or (splitting if scenario.divisible and scenario.local else "tier")
        observation = "splits" if actions in ("grid", "split") else "tiers"
        if observation == "tiers" and self.selector == "earliest":
            observation = "finishes"
        return replace(
            self,
            pace=self.pace or ("task" if reserved else "slot"),
            actions=actions,
            observation=self.observation
            or ("resources" if roadside or actions in ("offload", "spread") else observation),
            selector=self.selector or ("fastest" if reserved else "ss"),
            reward=self.reward or scored or ("delay" if reserved else "completion"),
            jobs=self.jobs or self.forecasts,
            controls=named_controls(self.controls, scenario),
        )


class Wiring:
    """An interface with its names looked up."""

    def __init__(self, interface: Interface, scenario: Scenario) -> None:
        given = interface.completed(scenario)
        assert given.selector is not None
        assert given.observation is not None
        assert given.actions is not None
        assert given.reward is not None
        self.jobs = given.jobs
        self.per_task = look_up("pace", str(given.pace), {"slot": False, "task": True})
        self.deadline_first = look_up("order", given.order, {"turns": False, "deadline": True})
        selector = given.selector
        if isinstance(selector, str):
            selector = look_up("selector", selector, SELECTORS)
        else:
            selector = user_functions.checked_selector(selector)
        observe = given.observation
        if isinstance(observe, str):
            observe = look_up("observation", observe, OBSERVATIONS)(selector)
        else:
            observe = user_functions.checked_observation(observe)
        scheme = given.actions
        if isinstance(scheme, str):
            scheme = look_up("action scheme", scheme, SCHEMES)
        elif not isinstance(scheme, type):
            scheme = action_scheme(scheme)
        if not (isinstance(given.actions, str) and isinstance(given.selector, str)):
            scheme = user_functions.checked_scheme(scheme)
        reward = given.reward
        if isinstance(reward, str):
            if ":" in reward:
                raise SettingError(
                    "reward takes a bundled name. For your own function, subclass the learner, as "
                    "examples/own_reward.py does."
                )
            reward = look_up("reward", reward, REWARDS)(scenario)
        else:
            reward = user_functions.checked_reward(reward)
        parts = given.selector, given.observation, given.actions, given.reward
        self.bundled = all(isinstance(part, str) for part in parts) and not given.forecasts
        """Whether every function is offramp's own, keeps nothing of a state, and reads no jobs."""
        self.observe: Observation = observe
        self.observation_name = given.observation if isinstance(given.observation, str) else None
        self.scheme: ActionScheme = in_form(
            scenario, scheme(scenario, selector), tuple(given.controls), given.flat
        )
        self.reward: Reward = reward
