"""The baseline for a cost: each task in turn takes the plan that adds the least predicted cost."""

from dataclasses import replace
from math import log

import numpy as np
from pydantic import Field

from offramp import ActionError, Interface, Placement, Scenario, SettingError, Tier
from offramp.compiled import compiled
from offramp.controls import LARGEST_WEIGHT, usable_control, usable_controls
from offramp.envs.vector import Info
from offramp.forecast import candidates
from offramp.prediction import Facts, in_loop, plain_facts
from offramp.rehearsal.board import LEGS, Air, air_of, blank_board, lay_out_jobs
from offramp.rehearsal.plans import (
    CONTROL_FIELDS,
    WAY,
    book,
    cancel,
    describe_way,
    start_plan,
    weights_of,
)
from offramp.rehearsal.stations import NONE, Board, Kind, Record, refresh
from offramp.settings import Settings
from offramp.state import DECLINE, NOBODY, Array
from offramp.workload import task_kinds
from offramp_agents.rules.myopic.added_cost import (
    LEAST_FREQUENCY,
    WEIGHED_PLAN,
    Aims,
    best_frequency,
)
from offramp_agents.rules.myopic.search import (
    BANDWIDTH_EXPONENT,
    BEST,
    LEAST_WEIGHT,
    Search,
    as_weight,
    improve,
)
from offramp_agents.rules.myopic.tolls import rent_for, set_tolls, to_come

_TIE_BREAK = 0.5
"""A step's last task counts as this much longer, so that tasks of one length also take turns."""


@in_loop
def _cheapest_frequency(aims: Aims, home: Record) -> float:
    """(delay / (2 vehicle_energy kappa))^(1/3), as a fraction of the processor's speed."""
    price = 2 * aims.weights.vehicle_energy * home.compute_j / home.compute_s
    if not price > aims.weights.delay:
        return 1.0
    return max((aims.weights.delay / price) ** (1 / 3), LEAST_FREQUENCY)


@in_loop
def _prepare(
    facts: Facts,
    air: Air,
    aims: Aims,
    env: int,
    row: int,
    offered: Array,
    ways: Array,
    plan: Record,
) -> None:
    """Describes the ways to the task's candidates, and completes a plan that has been started."""
    for index in range(len(offered)):
        way = ways[index]
        way.reachable = False
        if offered[index] != NOBODY:
            describe_way(facts, air, env, row, offered[index], way)
            way.reachable &= way.room > 0
    home = ways[len(ways) - 1]
    booked = home.reachable and facts.discipline[env, home.server] == Kind.RESERVED
    plan.penalty = aims.weights.failed if air.rules.drops or booked else aims.weights.late
    plan.cheapest = _cheapest_frequency(aims, home) if home.reachable else 1.0


@in_loop
def _favour_short(aims: Aims, length_gi: float, plan: Record) -> None:
    """Weights so far apart that a processor serves the shortest task first."""
    weight = as_weight(LARGEST_WEIGHT * (aims.shortest_gi / length_gi) ** aims.steepness)
    if aims.compute:
        plan.compute = weight
    if aims.bandwidth:
        plan.bandwidth = weight**BANDWIDTH_EXPONENT


@in_loop
def _set_penalty(board: Board, aims: Aims, index: int) -> None:
    job = board.jobs[index]
    if job.station != NONE:
        strict = board.drops or board.stations[job.station].kind == Kind.RESERVED
        job.penalty = aims.weights.failed if strict else aims.weights.late


@in_loop
def _set_prices(board: Board, aims: Aims, ways: Array, plan: Record) -> None:
    """What a second's delay of each of a booked plan's jobs would cost its task.

    Its parts end together, so they share the weight on delay. A local part that may then run more
    slowly gives some of it back.
    """
    weights, first = aims.weights, LEGS * plan.row
    kept = plan.share[0] * (ways[plan.way[0]].radio == NONE)
    price = weights.delay
    if 0 < kept < 1 and plan.frequency < plan.cheapest:
        price *= max(1 - (plan.frequency / plan.cheapest) ** 3, 0.3) / (1 - kept)
    for leg in range(LEGS):
        board.jobs[2 * (first + leg)].price = weights.vehicle_energy * plan.power * plan.power_w
        board.jobs[2 * (first + leg) + 1].price = price * plan.share[leg]
        _set_penalty(board, aims, 2 * (first + leg) + 1)


@in_loop
def _mark_engaged(facts: Facts, board: Board, env: int, ways: Array, offered: Array) -> None:
    """Closes the ways to the exclusive helpers that other tasks of this step have taken."""
    for index in range(len(ways) - 1):
        server = offered[index]
        if server != NOBODY and facts.server_tier[env, server] == Tier.VEHICLE:
            ways[index].reachable = board.stations[board.servers + server].first == NONE


@in_loop
def _settle_frequency(board: Board, aims: Aims, ways: Array, plan: Record) -> None:
    """Fits the local part to the times that the other parts have, now that all tasks are placed."""
    first, home = LEGS * plan.row, ways[plan.way[0]]
    if not (0 < plan.share[0] < 1 and home.radio == NONE):
        return
    others_s, local = 0.0, board.jobs[2 * first + 1]
    for leg in range(1, LEGS):
        if plan.share[leg] > 0:
            job = board.jobs[2 * (first + leg) + 1]
            others_s = max(others_s, job.end_s + job.gap_s)
    if not local.failed:
        wait_s = max(local.end_s - local.work_s, 0.0)
        plan.frequency = best_frequency(aims, home, plan, plan.share[0], wait_s, others_s)


@compiled
def _plan_in_turn(
    facts: Facts, air: Air, aims: Aims, edges: Array, job_list: Array, passes: int
) -> tuple[Array, Array, Array]:
    """The servers and shares [envs, rows, parts], and the controls [5, envs, rows]."""
    envs, rows = facts.active.shape
    server, share = np.full((envs, rows, aims.parts), DECLINE), np.zeros((envs, rows, aims.parts))
    controls, board, listed = np.ones((5, envs, rows)), blank_board(facts, air), 0
    controls[-1] = 0
    ways = np.empty((rows, edges.shape[2] + facts.helper_server.shape[2] + 2), WAY)
    plans, trials = np.empty(rows, WEIGHED_PLAN), np.empty(3, WEIGHED_PLAN)
    last = np.empty(rows, np.intp)
    for env in range(envs):
        first, listed = listed, listed + facts.job_count[env].sum()
        if listed > len(job_list):
            raise ValueError("myopic needs the state's jobs: set `jobs=True` in the interface.")
        lay_out_jobs(facts, air, board, env, last, job_list[first:listed])
        for part in range(LEGS * rows, LEGS * rows + listed - first):
            board.jobs[2 * part + 1].price = aims.weights.delay
            _set_penalty(board, aims, 2 * part + 1)
        offered = candidates(edges[env], facts.helper_server[env], facts.own_server[env])
        turns = np.argsort(facts.length_gi[env])
        turns = turns[facts.active[env][turns]]
        for turn, row in enumerate(turns):
            start_plan(facts, air, env, row, last[row], plans[row])
            length_gi = facts.length_gi[env, row] * (1 + _TIE_BREAK * turn / len(turns))
            _favour_short(aims, length_gi, plans[row])
            _prepare(facts, air, aims, env, row, offered[row], ways[row], plans[row])
        rent = 0.0
        for done in range(passes):
            if done == 1:
                rent = rent_for(facts, env, turns, plans)
            set_tolls(facts, aims, env, turns, plans, done == 0, rent)
            for row in turns:
                cancel(board, row)
                refresh(board)
                if aims.exclusive:
                    _mark_engaged(facts, board, env, ways[row], offered[row])
                trials[BEST] = plans[row]
                improve(
                    Search(board, aims, ways[row], air.rsu_gain[env, row], trials, len(turns) == 1)
                )
                plans[row] = trials[BEST]
                book(board, ways[row], plans[row], air.rsu_gain[env, row], aims.noise_w)
                _set_prices(board, aims, ways[row], plans[row])
        refresh(board)
        for row in turns:
            plan = plans[row]
            _settle_frequency(board, aims, ways[row], plan)
            for leg in range(aims.parts):
                share[env, row, leg] = plan.share[leg]
                server[env, row, leg] = (
                    ways[row, plan.way[leg]].server if plan.share[leg] else NOBODY
                )
            if not share[env, row].any():
                server[env, row, 0], share[env, row, 0] = DECLINE, 1.0
            chosen = plan.power, plan.frequency, plan.bandwidth, plan.compute, 1.0 * plan.channel
            for index in range(len(chosen)):
                controls[index, env, row] = chosen[index]
    return server, share, controls


def _checked_controls(names: tuple[str, ...] | None, scenario: Scenario) -> tuple[str, ...]:
    if names is None:
        return usable_controls(scenario)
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
        spread = (1 + _TIE_BREAK) * longest_gi / shortest_gi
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
        state = info["state"]
        facts, air = plain_facts(state), air_of(state)
        server, share, values = _plan_in_turn(
            facts, air, self._aims, state.edge_server, state.job_list, self._passes
        )
        controls = {name: values[CONTROL_FIELDS.index(name)] for name in self._controls}
        return Placement(server, share, controls)
