"""What the libraries' agents share: their settings, their actions and their checkpoint."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete
from pydantic import Field, model_validator

from offramp import Interface, OfframpError, Scenario, SettingError
from offramp.actions import SCHEMES
from offramp.controls import CONTROLS, named_controls, usable_controls
from offramp.envs.spaces import TaskActions
from offramp.envs.vector import Info
from offramp.errors import look_up, suggest
from offramp.settings import Settings, merged, refuse_ambiguous
from offramp.state import Array
from offramp_agents.learning.checkpoint import Description, read_checkpoint, write_checkpoint
from offramp_agents.learning.networks import one_thread
from offramp_agents.learning.training import Training
from offramp_agents.libraries.levels import in_levels
from offramp_agents.protocol import AgentError

CLIP = 10.0
"""Standardised observations and rewards are cut off at so many deviations."""
LEAST_VARIANCE = 1e-8
_OVERSHOOT = 1.25
"""A tanh never reaches -1 or 1, but an agent must be able to send all of a task, or none."""
CONTROLS_IN_LEVELS = ("power", "frequency")
"""For an algorithm that can only choose, since each further control multiplies the choices."""


class LibraryConfig(Settings):
    episodes: int = Field(160, ge=1, le=10**8)
    """The training budget."""
    envs: int = Field(ge=1, le=4096)
    """Simulations that train side by side."""
    observation: str | None = None
    selector: str | None = None
    reward: str | None = None
    actions: str | None = None
    controls: str | list[str] | None = None
    share_levels: int = Field(6, ge=2, le=101)
    control_levels: int = Field(3, ge=1, le=100)
    """How many values of each are on offer to an algorithm that can only choose."""
    symlog: bool = False
    """Whether it learns from sign(r) log(1 + |r|) in place of r. By default it does for costs."""
    decay: bool = True
    """Whether the learning rate falls linearly to 0."""
    library: dict[str, Any] = Field(default_factory=dict)
    """Every other setting. They go to the library."""

    @model_validator(mode="before")
    @classmethod
    def _other_keys_are_the_librarys(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not isinstance(values.get("library", {}), dict):
            return values
        others = {key: value for key, value in values.items() if key not in cls.model_fields}
        refuse_ambiguous(others)
        own = {key: value for key, value in values.items() if key in cls.model_fields}
        return own | {"library": merged(values.get("library", {}), others)}


@contextmanager
def _library_at_work() -> Iterator[None]:
    """Keeps the caller's random numbers, and reports a setting that the library refuses."""
    try:
        with one_thread(), torch.random.fork_rng(devices=[]):
            yield
    except OfframpError:
        raise
    except (ValueError, TypeError, AssertionError, RuntimeError, ArithmeticError) as error:
        reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        raise AgentError(f"the library stopped with {reason}. Check the settings.") from error


class LibraryAgent(ABC):
    """The library's policy sees standardised observations. It chooses, or gives -1 to 1."""

    algorithm: ClassVar[str]
    takes: ClassVar[Literal["choices", "numbers", "either"]]
    usual_controls: ClassVar[tuple[str, ...]] = tuple(CONTROLS)
    """Those that it sets on a scenario with an `objective`, as far as that has them."""
    pace: ClassVar[Literal["slot", "task"]]
    receiver: ClassVar[Callable[..., Any]]
    """The library's class that takes its settings."""
    defaults: ClassVar[Mapping[str, Any]] = {}
    """Where ours differ from the library's."""
    reserved: ClassVar[tuple[str, ...]] = ()
    """The receiver's arguments that are not for the user to set."""

    policy: torch.nn.Module
    mean: Array
    variance: Array
    """Of each feature in training."""

    def __init__(self, scenario: Scenario, config: LibraryConfig) -> None:
        self.scenario, self.seed = scenario, 0
        self.config = self._completed(config)
        self.interface = self._interface()
        self._actions = TaskActions(scenario.wiring(self.interface).scheme)
        space: Any = self._actions.space()
        self.chooses = isinstance(space, Discrete)
        self.outputs = int(space.n if self.chooses else space.shape[0])
        self.action_space = space if self.chooses else Box(-1, 1, space.shape, np.float32)
        with _library_at_work():
            self._fresh_policy(1)  # So that a wrong setting shows before a study starts.

    @abstractmethod
    def _fresh_policy(self, features: int) -> torch.nn.Module: ...

    @abstractmethod
    def _train(self, training: Training) -> None:
        """Sets `policy`, `mean` and `variance`."""

    @abstractmethod
    def _decide(self, seen: Array, info: Info) -> Array:
        """Members of `action_space` [envs, rows, ...], with no exploration."""

    @classmethod
    def library_settings(cls) -> set[str]:
        """The names of those that it hands on to the library."""
        return inspect.signature(cls.receiver).parameters.keys() - set(cls.reserved)

    def _completed(self, config: LibraryConfig) -> LibraryConfig:
        """With every default filled in, so that a checkpoint does not depend on them."""
        known = self.library_settings()
        for key in config.library.keys() - known:
            choices = sorted(known | type(config).model_fields.keys() - {"library"})
            raise SettingError(f"unknown setting {key!r}; {suggest(key, choices)}")
        scenario, actions = self.scenario, config.actions
        if actions is None:
            name = Interface().completed(scenario).actions
            if name == "offload" and self.takes != "choices":
                actions = "spread"
            elif name == "grid" and self.takes == "numbers":
                actions = "split"
        usual = Interface(actions=actions, observation=config.observation).completed(scenario)
        shape = look_up("action scheme", str(usual.actions), SCHEMES).shape
        if self.takes == "choices" and shape not in ((), (1,)):
            raise SettingError(
                f"it chooses from a list, and {usual.actions} is {shape[0]} numbers: "
                "set actions=grid or actions=offload"
            )
        controls = config.controls
        if controls is None:
            usable = usable_controls(scenario) if scenario.objective else ()
            controls = [name for name in usable if name in self.usual_controls]
        filled = {
            "actions": usual.actions,
            "observation": usual.observation,
            "selector": config.selector
            or ("ss-live" if usual.selector == "ss" else usual.selector),
            "reward": config.reward or usual.reward,
            "symlog": config.symlog
            if "symlog" in config.model_fields_set
            else bool(scenario.objective),
            "controls": list(named_controls(controls, scenario)),
            "library": merged(self.defaults, config.library),
        }
        return config.model_copy(update=filled)

    def _interface(self) -> Interface:
        config = self.config
        name, controls = str(config.actions), config.controls or []
        shared: dict[str, Any] = config.model_dump(include={"observation", "selector", "reward"})
        if not (SCHEMES[name].shape or controls or self.takes == "numbers"):
            return Interface(self.pace, actions=name, **shared)
        if self.takes == "choices":
            levels = in_levels(name, controls, config.share_levels, config.control_levels)
            return Interface(self.pace, actions=levels, **shared)
        return Interface(self.pace, actions=name, controls=controls, flat=True, **shared)

    def standardised(self, obs: Array) -> Array:
        if obs.shape[-1] != len(self.mean):
            raise SettingError(
                f"It was trained on {len(self.mean)} features, and this scenario shows "
                f"{obs.shape[-1]}: train it on this one."
            )
        seen = (obs - self.mean) / np.sqrt(self.variance + LEAST_VARIANCE)
        return seen.clip(-CLIP, CLIP).astype(np.float32)

    def compressed(self, reward: Array) -> Array:
        """A queue that grows makes costs of 100 times the usual, which would drown all others."""
        return np.sign(reward) * np.log1p(np.abs(reward)) if self.config.symlog else reward

    def open_choices(self, info: Info) -> Array:
        """bool [envs, rows, outputs], for an agent that `chooses`."""
        return np.asarray(self._actions.mask(info), bool)

    def in_space(self, actions: Array) -> Array:
        """From `action_space` to the environment's, whose numbers run from 0 to 1."""
        return actions if self.chooses else ((_OVERSHOOT * actions + 1) / 2).clip(0, 1)

    def for_scheme(self, actions: Array, info: Info) -> Any:
        """From `action_space` to what `VectorEnv.step` takes."""
        return self._actions.decode(info["state"], self.in_space(actions))

    def act(self, obs: Array, info: Info) -> Any:
        with one_thread(), torch.no_grad():
            return self.for_scheme(self._decide(self.standardised(obs), info), info)

    def train(self, training: Training) -> None:
        self.seed = training.seed
        with _library_at_work():
            torch.manual_seed(training.seed)
            self._train(training)

    def save(self, folder: Path) -> None:
        description = Description(
            algorithm=self.algorithm,
            config=self.config.model_dump(mode="json"),
            widths=[len(self.mean), self.outputs],
            seed=self.seed,
            scenario=self.scenario,
        )
        weights = {name: one.detach().clone() for name, one in self.policy.named_parameters()}
        moments = {"mean": torch.tensor(self.mean), "variance": torch.tensor(self.variance)}
        write_checkpoint(folder, description, weights | moments)

    def load(self, folder: Path) -> None:
        self.restore(*read_checkpoint(folder, self.scenario.kind))

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        self.seed = description.seed
        with _library_at_work():
            self.policy = self._fresh_policy(description.widths[0])
        wanted = dict(self.policy.named_parameters())
        stored = {name: one for name, one in weights.items() if name not in ("mean", "variance")}
        if _shapes(wanted) != _shapes(stored):
            raise SettingError(
                "its networks were made for other actions, vehicles or settings: train it anew"
            )
        for name, parameter in wanted.items():
            parameter.data.copy_(stored[name])
        self.mean, self.variance = weights["mean"].numpy(), weights["variance"].numpy()


def _shapes(tensors: Mapping[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {name: one.shape for name, one in tensors.items()}
