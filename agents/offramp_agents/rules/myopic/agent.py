"""The baseline for a cost: each task in turn takes the plan that adds the least predicted cost."""

from collections.abc import Callable
from dataclasses import replace
from math import log
from typing import Any

import numpy as np
from pydantic import Field

from offramp import ActionError, Interface, Placement, Scenario, SettingError, State
from offramp.compiled import compiled
from offramp.controls import LARGEST_WEIGHT, usable_control, usable_controls
from offramp.envs.vector import Info
from offramp.prediction import Facts, plain_facts
from offramp.rehearsal.board import Air, air_of
from offramp.rehearsal.plans import (
    CONTROL_FIELDS,
    weights_of,
)
from offramp.settings import Settings
from offramp.state import Array
from offramp.workload import task_kinds
from offramp_agents.rules.myopic.added_cost import (
    Aims,
)
from offramp_agents.rules.myopic.search import (
    LEAST_WEIGHT,
)
from offramp_agents.rules.myopic.step import TIE_BREAK, Planned, blank_desk, note_plans, plan_step
from offramp_agents.rules.myopic.tolls import to_come


@compiled
def _plan_in_turn(
    facts: Facts, air: Air, aims: Aims, edges: Array, jobs: Array, passes: int
) -> Planned:
    desk, planned = blank_desk(facts, air, aims, edges)
    for env in range(len(edges)):
        step = plan_step(facts, air, aims, desk, env, edges, jobs, passes)
        note_plans(step, planned)
        jobs = jobs[step.in_flight :]
    return planned


def _checked_controls(names: tuple[str, ...] | None, scenario: Scenario) -> tuple[str, ...]:
    if names is None:
        return tuple(name for name in usable_controls(scenario) if name in CONTROL_FIELDS)
    try:
        for name in names:
            usable_control(name, scenario)
    except ActionError as error:
        raise SettingError(f"controls: {error}") from None
    return names


class Myopic:
    """Counts a task's own cost and that of the tasks it slows. It sees no task in advance."""

    class Config(Settings):
        controls: tuple[str, ...] | None = None
        """Those that it sets. By default, all that the scenario can use."""
        passes: int = Field(2, ge=1, le=100)
        """How often each task of a step has its turn. After the first, it sees all the others."""

    interface = Interface(actions="server", observation="none", jobs=True)

    def __init__(self, scenario: Scenario, config: Config) -> None:
        if scenario.objective is None:
            raise SettingError("it needs a scenario with an `objective`, such as objective.delay=1")
        self._controls, self._passes = _checked_controls(config.controls, scenario), config.passes
        if scenario.edge_reserved:  # Urgent tasks must book first.
            self.interface = replace(self.interface, pace="task", order="deadline")
        v2i, lengths_gi = scenario.radio.v2i, [kind.lengths_gi for kind in task_kinds(scenario)]
        longest_gi = float(np.max(lengths_gi))
        shortest_gi = max(float(np.min(lengths_gi)), longest_gi / 1e4)
        spread = (1 + TIE_BREAK) * longest_gi / shortest_gi
        self._aims = Aims(
            weights=weights_of(scenario),
            noise_w=float(scenario.radio.noise_in(v2i.solo_hz)),
            shortest_gi=shortest_gi,
            steepness=log(LARGEST_WEIGHT / LEAST_WEIGHT) / log(spread),
            slot_s=float(scenario.slot_s),
            to_come=to_come(scenario),
            rsus=scenario.road.rsus,
            parts=scenario.parts,
            power="power" in self._controls,
            frequency="frequency" in self._controls,
            bandwidth="bandwidth" in self._controls,
            compute="compute" in self._controls,
            channels=v2i.channels if "channel" in self._controls else 0,
            exclusive=scenario.collaboration is not None and scenario.collaboration.exclusive,
        )

    def act(self, obs: Array, info: Info) -> Placement:
        return self.placed_by(_plan_in_turn, info["state"])

    def placed_by(self, loop: Callable[..., Planned], state: State, *more: Any) -> Placement:
        """`loop` takes the arguments of `_plan_in_turn`, and then `more`."""
        given = plain_facts(state), air_of(state), self._aims, state.edge_server, state.job_list
        server, share, values = loop(*given, self._passes, *more)
        controls = {name: values[CONTROL_FIELDS.index(name)] for name in self._controls}
        return Placement(server, share, controls)
