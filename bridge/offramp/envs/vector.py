"""The vector environment: a batch of simulations behind `reset` and `step`."""

import secrets
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from offramp.actions import Placement, checked, numbers
from offramp.errors import SettingError, SimulatorError
from offramp.interface import Interface, Wiring
from offramp.rewards import AtDecision, Credit
from offramp.runtime.batch import Batch
from offramp.runtime.hosts import Host, find_host
from offramp.runtime.jvm import TIMEOUT_S
from offramp.scenario.keys import Scenario, load_scenario
from offramp.state import Array, Outcomes, State

Info = dict[str, Any]
MAX_ENVS = 65_536
MAX_SEED = 2**62


class VectorEnv:
    """Arrays have the axes [envs, rows]: a row per task vehicle, or one row at the task pace.

    An episode ends by its time limit, so it is truncated and never terminated. With `autoreset`,
    the step that ends it also starts the next, and `info["final_obs"]` has the last observation.
    Without, a finished simulation idles until `reset`.
    """

    def __init__(
        self,
        scenario: Scenario,
        interface: Interface,
        num_envs: int = 1,
        host: str | Host = "builtin",
        *,
        autoreset: bool = True,
        threads: int | None = None,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or not 1 <= num_envs <= MAX_ENVS:
            raise SettingError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {num_envs!r}.")
        self.scenario = scenario
        self.num_envs = int(num_envs)
        self.host = find_host(host)
        self.autoreset = autoreset
        self._wiring = Wiring(interface, scenario)
        self.scheme = self._wiring.scheme
        self.batch = Batch(
            scenario,
            self.host,
            self.num_envs,
            per_task=self._wiring.per_task,
            deadline_first=self._wiring.deadline_first,
            jobs=interface.jobs,
            threads=threads,
            timeout_s=timeout_s,
        )
        self.rows = self.batch.rows
        self._seeded = False
        self._controlled = False
        self._state: State | None = None

    def reset(self, *, seed: int | Sequence[int] | Array | None = None) -> tuple[Array, Info]:
        """Simulation i gets `seed + i`, or `seed[i]`. With none, each starts its next episode."""
        orders = self.batch.orders
        if seed is None and self._seeded:
            return self.restart(orders.episode + 1)
        orders.seed[:] = self._seeds(secrets.randbits(61) if seed is None else seed)
        self._seeded = True
        return self.restart(0)

    def restart(self, episode: int | Array, which: bool | Array = True) -> tuple[Array, Info]:
        """The simulations that `which` marks start that episode of their seeds, counted from 0."""
        if not self._seeded:
            raise SimulatorError("Call reset() before restart().")
        orders = self.batch.orders
        np.copyto(orders.episode, episode, where=which)
        orders.restart[:] = which
        self._state = None
        self.batch.reset()
        return self._observe(self.batch.state())

    def _seeds(self, seed: int | Sequence[int] | Array) -> Array:
        seeds = np.asarray(seed)
        if (
            seeds.dtype.kind not in "iu"
            or seeds.shape not in ((), (self.num_envs,))
            or not 0 <= seeds.min() <= seeds.max() <= MAX_SEED
        ):
            raise SettingError(
                f"A seed is a whole number from 0 to 2**62, or a list of {self.num_envs} such; "
                f"got {seed!r:.60}."
            )
        return seeds if seeds.ndim else int(seeds) + np.arange(self.num_envs)

    def step(self, actions: Any, priority: Any = None) -> tuple[Array, Array, Array, Array, Info]:
        """Takes an action per row, or a `Placement`. Lower `priority` is served first."""
        before = self._state
        if before is None:
            raise SimulatorError("Call reset() before step(), and again after an interrupted step.")
        placement = self._order(before, actions, priority)
        self._state = None
        outcomes = self.batch.step(ranked=priority is not None)
        credit = self._credit(before, placement, outcomes)
        state = self.batch.state()
        over = state.over
        extra: Info = {"outcomes": outcomes, "credit": credit}
        if self.autoreset and np.count_nonzero(over):
            extra["final_obs"] = self._wiring.observe(state)
            extra["final_action_mask"] = self.scheme.mask(state)
            self.batch.orders.restart[:] = over
            self.batch.orders.episode[:] += over
            self.batch.reset()
            state = self.batch.state()
        observation, info = self._observe(state)
        shape = state.active.shape
        reward = np.bincount(credit.env * self.rows + credit.row, credit.value, state.active.size)
        truncated = over[:, None].repeat(self.rows, axis=1)
        reward = reward.reshape(shape).astype(np.float32)
        return observation, reward, np.zeros(shape, bool), truncated, info | extra

    def _order(self, state: State, actions: Any, priority: Any) -> Placement:
        if isinstance(actions, Placement):
            placement = checked(actions, state)
        else:
            placement = self.scheme.place(state, actions)
        orders = self.batch.orders
        if priority is not None:
            orders.priority[:] = numbers(priority, state.active.shape, state, "Priorities")
        parts = placement.share.shape[2]
        orders.server[..., :parts] = placement.server
        orders.share[..., :parts] = placement.share
        if parts < self.scenario.parts:
            orders.share[..., parts:] = 0
        if placement.controls or self._controlled:
            orders.set_controls(placement.controls)
            self._controlled = bool(placement.controls)
        return placement

    def _credit(self, before: State, placement: Placement, outcomes: Outcomes) -> Credit:
        reward = self._wiring.reward
        if isinstance(reward, AtDecision):
            env, row = np.nonzero(before.active & ~before.over[:, None])
            return Credit(env, before.step[env], row, reward.function(before, placement)[env, row])
        rows = outcomes.vehicle if self.rows > 1 else np.zeros(len(outcomes.vehicle), np.int32)
        return Credit(outcomes.env, outcomes.step, rows, reward(outcomes))

    def _observe(self, state: State) -> tuple[Array, Info]:
        self._state = state
        info = {"state": state, "active": state.active, "action_mask": self.scheme.mask(state)}
        return self._wiring.observe(state), info

    def close(self) -> None:
        self.batch.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def vector_env(
    scenario: str | Path | Scenario = "three-tier",
    num_envs: int = 1,
    *,
    host: str | Host = "builtin",
    interface: Interface | None = None,
    autoreset: bool = True,
    threads: int | None = None,
    timeout_s: float = TIMEOUT_S,
    **settings: Any,
) -> VectorEnv:
    """Opens `num_envs` simulations. `settings` are `Interface` fields or scenario keys."""
    own = {
        field.name: settings.pop(field.name)
        for field in fields(Interface)
        if field.name in settings
    }
    return VectorEnv(
        load_scenario(scenario, settings),
        replace(interface or Interface(), **own),
        num_envs,
        host,
        autoreset=autoreset,
        threads=threads,
        timeout_s=timeout_s,
    )
