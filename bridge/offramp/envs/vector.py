"""The vector environment: a batch of simulations behind `reset` and `step`."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from offramp.actions import Placement, checked, numbers
from offramp.compiled import compiled
from offramp.errors import SettingError, SimulatorError
from offramp.interface import Interface, Wiring
from offramp.problem import FIRST_TRAINING_SEED
from offramp.rewards import AtDecision, Credit, OutcomeReward
from offramp.runtime.batch import Batch
from offramp.runtime.hosts import Host, find_host
from offramp.runtime.jvm import TIMEOUT_S
from offramp.scenario.keys import Scenario, load_scenario
from offramp.state import Array, Outcomes, State

Info = dict[str, Any]
MAX_ENVS = 65_536
MAX_SEED = 2**62
_NO_CREDIT = Credit._make(np.empty(0, kind) for kind in (np.int32, np.int32, np.int32, np.float64))


def random_training_seed() -> int:
    """For a first `reset` with no seed. It never replays the traffic that evaluation keeps."""
    return FIRST_TRAINING_SEED + secrets.randbits(60)


class _LiveBatch(Batch):
    def live_state(self) -> State:
        """The file itself, with no jobs listed. It costs nothing, but changes with every step."""
        record = self._blocks["state"].view()
        record.flags.writeable = False
        return State(record, self.scenario)


class VectorEnv:
    """A batch of simulations. `vector_env` opens one, and describes its arguments.

    Arrays have the axes [envs, rows]. There is a row for each task vehicle, or only one row if the
    pace is `task`.

    An episode ends by its time limit, so it is truncated and never terminated. With `autoreset`,
    the step that ends it also starts the next, and `info["final_obs"]` has the last observation.
    Without it, a finished simulation idles until `reset`.

    The last step runs the unfinished tasks to their end, and its reward includes theirs. The last
    observation still shows them, so a learner that adds its value sets `pay_in_flight=False`.
    `info["credit"]` and `info["outcomes"]` list them either way.

    With `record`, `info["outcomes"]` is a `Records`, which also has each task's full record.

    It pickles by its arguments: a copy is a new environment, which needs a `reset`.
    """

    def __init__(
        self,
        scenario: Scenario,
        interface: Interface,
        num_envs: int = 1,
        host: str | Host = "builtin",
        *,
        autoreset: bool = True,
        pay_in_flight: bool = True,
        record: bool = False,
        threads: int | None = None,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or not 1 <= num_envs <= MAX_ENVS:
            raise SettingError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {num_envs!r}.")
        self.scenario = scenario
        self.num_envs = int(num_envs)
        self.host = find_host(host)
        self.autoreset, self.pay_in_flight, self.record = autoreset, pay_in_flight, record
        self.interface = interface
        self._limits: dict[str, Any] = {"threads": threads, "timeout_s": timeout_s}
        self._wiring = Wiring(interface, scenario)
        self.scheme = self._wiring.scheme
        self.observation_name = self._wiring.observation_name
        self.batch = _LiveBatch(
            scenario,
            self.host,
            self.num_envs,
            per_task=self._wiring.per_task,
            deadline_first=self._wiring.deadline_first,
            jobs=self._wiring.jobs,
            record=bool(record),
            threads=threads,
            timeout_s=timeout_s,
        )
        self.rows = self.batch.rows
        self._lists_jobs = self._wiring.jobs
        self._seeded = False
        self._controlled = False
        self._state: State | None = None
        self._live = self.batch.live_state() if self._wiring.bundled else None
        """The bundled functions read this in place of each step's copy of the state."""
        self._next_state: Callable[[], State] = self.batch.state

    def __reduce__(self) -> tuple[Any, ...]:
        options = {name: getattr(self, name) for name in ("autoreset", "pay_in_flight", "record")}
        arguments = self.scenario, self.interface, self.num_envs, self.host
        return partial(type(self), **options, **self._limits), arguments

    def lend_states(self) -> None:
        """Saves copying, for a caller that keeps no `info["state"]` beyond the next step."""
        if (live := self._live) is not None and not self._lists_jobs:
            self._next_state = lambda: live

    def reset(
        self, *, seed: int | Sequence[int] | Array | None = None, which: bool | Array = True
    ) -> tuple[Array, Info]:
        """Starts new episodes.

        Args:
            seed: Simulation i gets `seed + i`, or `seed[i]` from a list. With None, each starts the
                next episode of its seed, and the first call draws a seed.
            which: A mask [envs] of the simulations to reset. The others go on. The first call must
                reset all.

        Returns:
            `(obs, info)`. `obs` is float32 [envs, rows, features]. `info` has `state`, `active` and
            `action_mask`.
        """
        orders = self.batch.orders
        if seed is None and self._seeded:
            return self.restart(orders.episode + 1, which)
        if not (self._seeded or np.all(which)):
            raise SimulatorError("The first reset() must start every simulation.")
        seed = random_training_seed() if seed is None else seed
        np.copyto(orders.seed, self._seeds(seed), where=which)
        self._seeded = True
        return self.restart(0, which)

    def restart(self, episode: int | Array, which: bool | Array = True) -> tuple[Array, Info]:
        """Starts a given episode of the seeds that `reset` has set.

        Args:
            episode: Its number from 0, for all simulations or as an array [envs].
            which: A mask [envs] of the simulations to restart. The others go on.

        Returns:
            `(obs, info)`, as from `reset`.
        """
        if not self._seeded:
            raise SimulatorError("Call reset() before restart().")
        orders = self.batch.orders
        np.copyto(orders.episode, episode, where=which)
        orders.restart[:] = which
        self._state = None
        self.batch.reset()
        info: Info = {}
        return self._observe(self._next_state(), info), info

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
        """Places the waiting tasks, and simulates until the next decision.

        Args:
            actions: An action for each row, in the form that the interface names, or a `Placement`.
                A wrong one raises `ActionError`, and the episode does not move.
            priority: Numbers [envs, rows]. The task with the lower number is served first.

        Returns:
            `(obs, reward, terminated, truncated, info)`. The middle three are [envs, rows]. `info`
            has the keys of `reset`, and also `outcomes` and `credit`.
        """
        if self._state is None:
            raise SimulatorError("Call reset() before step(), and again after an interrupted step.")
        before = self._live or self._state
        placement = self._order(before, actions, priority)
        reward, shape = self._wiring.reward, before.active.shape
        self._state = None
        if isinstance(reward, AtDecision):
            credit = self._credit_decisions(reward, before, placement)
            outcomes = self.batch.step(priority is not None)
        else:
            outcomes = self.batch.step(priority is not None)
            credit = self._credit_outcomes(reward, outcomes)
        state = self._next_state()
        truncated = np.zeros(shape, bool)
        info: Info = {"outcomes": outcomes, "credit": credit}
        if np.count_nonzero(state.over):
            truncated[state.over] = True
            if not (self.pay_in_flight or isinstance(reward, AtDecision)):
                in_time = outcomes.finished_s <= state.time_s[outcomes.env]
                in_time |= ~state.over[outcomes.env]
                credit = Credit._make(column[in_time] for column in credit)
            if self.autoreset:
                state = self._start_again(state, info)
        if len(credit.value):
            earned = _sum_by_row(credit.env, credit.row, credit.value, *shape)
        else:
            earned = np.zeros(shape, np.float32)
        return self._observe(state, info), earned, np.zeros(shape, bool), truncated, info

    def _start_again(self, last: State, info: Info) -> State:
        """The simulations that are over start their next episodes."""
        info["final_obs"] = self._wiring.observe(self._live or last)
        info["final_action_mask"] = self.scheme.mask(self._live or last)
        self.batch.orders.restart[:] = last.over
        self.batch.orders.episode[:] += last.over
        self.batch.reset()
        return self._next_state()

    def _order(self, state: State, actions: Any, priority: Any) -> Placement:
        if isinstance(actions, Placement):
            placement = checked(actions, state)
        else:
            placement = self.scheme.place(state, actions)
        orders = self.batch.orders
        if priority is not None:
            orders.priority[:] = numbers(priority, state.active.shape, state, "Priorities")
        parts = placement.share.shape[2]
        if parts == orders.share.shape[2]:
            orders.server[...] = placement.server
            orders.share[...] = placement.share
        else:
            orders.server[..., :parts] = placement.server
            orders.share[..., :parts] = placement.share
            orders.share[..., parts:] = 0
        if placement.controls or self._controlled:
            orders.set_controls(placement.controls)
            self._controlled = bool(placement.controls)
        return placement

    def _credit_decisions(self, reward: AtDecision, state: State, placement: Placement) -> Credit:
        values = np.ascontiguousarray(reward.function(state, placement), np.float64)
        return Credit(*_list_decisions(values, state.active, state.over, state.step))

    def _credit_outcomes(self, reward: OutcomeReward, outcomes: Outcomes) -> Credit:
        if not len(outcomes.env) and self._wiring.bundled:
            return _NO_CREDIT
        rows = outcomes.vehicle if self.rows > 1 else np.zeros(len(outcomes.env), np.int32)
        values = np.ascontiguousarray(reward(outcomes), np.float64)
        return Credit(outcomes.env, outcomes.step, rows, values)

    def _observe(self, state: State, info: Info) -> Array:
        """Also completes `info`."""
        self._state, seen = state, self._live or state
        info["state"], info["active"] = state, state.active
        info["action_mask"] = self.scheme.mask(seen)
        return self._wiring.observe(seen)

    def close(self) -> None:
        """Frees its simulations. A `with` block does this at its end."""
        self.batch.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@compiled
def _list_decisions(
    values: Array, active: Array, over: Array, step: Array
) -> tuple[Array, Array, Array, Array]:
    """The columns of a `Credit`, for the rows [envs, rows] whose tasks were placed."""
    envs, rows = active.shape
    places, listed = np.empty((3, envs * rows), np.int32), np.empty(envs * rows)
    count = 0
    for env in range(envs):
        for row in range(rows):
            if active[env, row] and not over[env]:
                places[0, count], places[1, count], places[2, count] = env, step[env], row
                listed[count] = values[env, row]
                count += 1
    return places[0, :count], places[1, :count], places[2, :count], listed[:count]


@compiled
def _sum_by_row(env: Array, row: Array, value: Array, envs: int, rows: int) -> Array:
    """float32 [envs, rows], added up in double precision."""
    total = np.zeros((envs, rows))
    for index in range(len(value)):
        total[env[index], row[index]] += value[index]
    return total.astype(np.float32)


def vector_env(
    scenario: str | Path | Scenario = "three-tier",
    num_envs: int = 1,
    *,
    host: str | Host = "builtin",
    interface: Interface | None = None,
    autoreset: bool = True,
    pay_in_flight: bool = True,
    record: bool = False,
    threads: int | None = None,
    timeout_s: float = TIMEOUT_S,
    **settings: Any,
) -> VectorEnv:
    """Opens a batch of simulations that step together.

    Args:
        scenario: A bundled name, a YAML file, or what `load_scenario` returned.
        num_envs: The number of simulations, from 1 to 65,536.
        host: What runs them: `builtin` or `edgecloudsim`.
        interface: What the agent observes, decides and earns. By default it follows from the
            scenario.
        autoreset: Whether the step that ends an episode also starts the next one.
        pay_in_flight: Whether an episode's last reward includes the tasks that end after the time
            limit. Set it to False if your learner bootstraps there.
        record: Whether `info["outcomes"]` has each task's full record.
        threads: The number of Java threads that step the batch. It does not change the results.
        timeout_s: How long to wait for an answer from Java before raising an error.
        **settings: Fields of `Interface`, such as `pace="task"`, or scenario keys, such as
            `vehicles=20`.

    Returns:
        The environment. Call `reset` before its first `step`.
    """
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
        pay_in_flight=pay_in_flight,
        record=record,
        threads=threads,
        timeout_s=timeout_s,
    )
