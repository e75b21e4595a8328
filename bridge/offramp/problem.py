"""What an agent is asked to solve: one of our scenarios, or an EdgeCloudSim application.

The kind is decided once, by `kind_of`. All other code asks the problem. This module is below both
kinds, so they import what opens and plays them only when that is called for.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self

from offramp.settings import Settings

if TYPE_CHECKING:
    from offramp.actions import ActionScheme
    from offramp.envs.vector import Info
    from offramp.interface import Interface
    from offramp.records import Recorded
    from offramp.runtime.builds import Build
    from offramp.runtime.hosts import Host
    from offramp.state import Array, Block, Ended
    from offramp.tally import Tally

APP_PREFIX = "app:"
FIRST_TRAINING_SEED = 2**60
"""Smaller seeds belong to evaluation. On a trace, the two replay different stretches."""
ProblemKind = Literal["scenario", "application"]
Sweep = Mapping[str, Sequence[Mapping[str, Any]]]
"""Each axis by its name, with the changes that each of its steps makes."""
Watcher = Callable[[dict[str, Any]], None]


class Environment(Protocol):
    """A batch of simulations of either kind. Arrays have the axes [envs, rows]."""

    num_envs: int
    rows: int
    autoreset: bool
    observation_name: str | None
    """None unless the observation is a bundled one."""

    @property
    def scenario(self) -> Problem: ...

    @property
    def scheme(self) -> ActionScheme: ...

    def reset(self, *, seed: int | Sequence[int] | Array | None) -> tuple[Array, Info]: ...

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]: ...

    def close(self) -> None: ...


class Wired(Protocol):
    """How an agent sees a problem's state, and how its actions are read."""

    @property
    def scheme(self) -> ActionScheme: ...

    @property
    def observe(self) -> Callable[..., Array]: ...


class Player(Protocol):
    @property
    def interface(self) -> Interface: ...

    def act(self, obs: Array, info: Info) -> Any: ...


class Problem(Settings):
    kind: ClassVar[ProblemKind]
    """Its key in tables that have an entry for each kind, such as an algorithm's classes."""
    usual_episodes: ClassVar[int]
    """For an evaluation that names no number."""
    needs_edgecloudsim: ClassVar[bool]
    has_road: ClassVar[bool]
    """Whether there is a road to draw."""
    takes_placements: ClassVar[bool]
    """Whether an agent may answer with a `Placement`."""
    restarts_singly: ClassVar[bool]
    """Whether one simulation of a batch can start its next episode while the others go on."""

    if TYPE_CHECKING:

        @property
        def vehicles(self) -> int | None: ...

    # Loading

    @classmethod
    @abstractmethod
    def load(cls, source: Named, changes: Mapping[str, Any], beside: Path = Path()) -> Problem:
        """With `changes` under plain or dotted keys. Paths are relative to `beside`."""

    @classmethod
    def load_sweep(
        cls, source: Named, changes: Mapping[str, Any], sweep: Sweep, beside: Path, title: str
    ) -> Sequence[Problem]:
        """One for each of the sweep's `points`. Errors about the whole sweep carry the `title`."""
        return [cls.load(source, {**changes, **point}, beside) for point in points(sweep)]

    @abstractmethod
    def linked(self) -> Self:
        """With its files found and checked. Raises `NotLinkedError` if no build can run it."""

    # What it depends on

    @abstractmethod
    def files(self) -> list[Path]:
        """The files and folders that it refers to."""

    @abstractmethod
    def with_files(self, mapping: Mapping[Path, Path]) -> Self:
        """The same problem, with each of its `files` that is in `mapping` replaced."""

    def with_builds(self, mapping: Mapping[Build, Build]) -> Self:
        """The same problem, on a copy of its EdgeCloudSim build if `mapping` has one."""
        return self

    def own_host(self) -> Host | None:
        """The host that it must run on. None if the user may choose."""
        return None

    @property
    def stock_timing(self) -> bool:
        """Whether it asks the chosen host for CloudSim's rounding, which only EdgeCloudSim has."""
        return False

    def require_fit(self, host: Host) -> None:
        """Refuses a chosen host that cannot run it."""

    # Describing it

    @abstractmethod
    def most_like(self) -> str:
        """The name of the bundled weights that fit it."""

    def used_values(self) -> dict[str, Any]:
        """Its settings, section by section, without those that another key makes void."""
        return self.model_dump()

    def stock_policies(self) -> Sequence[str]:
        """The policies that it brings along."""
        return ()

    def notes(self, name: str) -> list[str]:
        """What a reader of its results must know. `name` is what the user calls it."""
        return []

    # Meeting an agent

    @abstractmethod
    def completed(self, interface: Interface) -> Interface:
        """With its defaults filled in. Refuses an interface that it cannot offer."""

    @abstractmethod
    def wiring(self, interface: Interface) -> Wired:
        """The interface with its names looked up."""

    @abstractmethod
    def info_arrays(self) -> dict[str, list[str]]:
        """The names of the arrays in each block of a step's `info`."""

    @abstractmethod
    def info_block(self, key: Literal["state", "outcomes"], arrays: Mapping[str, Array]) -> Block:
        """That entry of `info`, from its arrays."""

    def decides_for(self, agent: object) -> bool:
        """Whether the JVM takes this agent's decisions, so that its `act` is never called."""
        return False

    # Running it

    @classmethod
    @abstractmethod
    def open(cls, source: Named, num_envs: int, settings: Mapping[str, Any]) -> Environment:
        """`settings` are the problem's keys, and options of its environment."""

    @abstractmethod
    def play(
        self,
        agent: Player,
        seeds: Sequence[int],
        host: Host | None = None,
        threads: int | None = None,
        watch: Watcher | None = None,
    ) -> Iterator[Recorded]:
        """The record of every task of the episodes with these seeds, some whole episodes at a time.

        `env` is the index in `seeds`, and tasks are in order. The host is by default the built-in
        one, or the problem's own. `watch` sees the `info` of each call of `act` in the first batch.
        """

    @abstractmethod
    def tally(self, ended: Ended, episodes: int) -> Tally:
        """The tasks that count among those that `play` gave, for episodes 0 to `episodes`."""

    def traffic(self, seeds: Sequence[int], host: Host | None = None) -> dict[str, Array]:
        """Measures of each of these episodes that no agent can change."""
        return {}

    def repeats(self, agent: Player, seed: int) -> bool | None:
        """Whether a seed gives the same episode twice. None where that needs no trial."""
        return None


Named = str | Path | Problem
"""A bundled name, a file, either of them after `app:`, or a loaded problem."""


def points(sweep: Sweep) -> Iterator[dict[str, Any]]:
    """Every combination of the values. An empty sweep has one point."""
    for steps in product(*sweep.values()):
        yield {key: value for step in steps for key, value in step.items()}


def kind_of(source: Named) -> type[Problem]:
    if isinstance(source, Problem):
        return type(source)
    if str(source).startswith(APP_PREFIX):
        from offramp.attach.application import Application

        return Application
    from offramp.scenario.keys import Scenario

    return Scenario


def open_problem(source: Named, num_envs: int = 1, **settings: Any) -> Environment:
    """The environment that the Gymnasium and PettingZoo views wrap."""
    return kind_of(source).open(source, num_envs, settings)
