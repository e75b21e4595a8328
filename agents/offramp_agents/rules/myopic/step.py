"""Plans one simulation's step: each task in turn takes the plan that adds the least cost."""

from typing import NamedTuple

import numpy as np

from offramp import Tier
from offramp.compiled import compiled
from offramp.controls import LARGEST_WEIGHT
from offramp.forecast import candidates
from offramp.prediction import Facts, in_loop
from offramp.rehearsal.board import LEGS, Air, blank_board, lay_out_jobs
from offramp.rehearsal.plans import (
    WAY,
    book,
    cancel,
    describe_way,
    start_plan,
)
from offramp.rehearsal.stations import NONE, Board, Kind, Record, called, refresh
from offramp.state import DECLINE, NOBODY, Array
from offramp_agents.rules.myopic.added_cost import (
    LEAST_FREQUENCY,
    WEIGHED_PLAN,
    Aims,
    best_frequency,
)
from offramp_agents.rules.myopic.search import (
    BANDWIDTH_EXPONENT,
    BEST,
    Search,
    as_weight,
    improve,
)
from offramp_agents.rules.myopic.tolls import rent_for, set_tolls

TIE_BREAK = 0.5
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
def settle_frequency(board: Board, aims: Aims, ways: Array, plan: Record) -> None:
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


class Desk(NamedTuple):
    """Room to plan any one simulation of a batch."""

    board: Board
    ways: Array
    """[rows, candidates]"""
    plans: Array
    """[rows]"""
    trials: Array
    last: Array
    """[rows]: each vehicle's last upload."""


class Step(NamedTuple):
    """One simulation's tasks, with their plans booked on the desk's board."""

    env: int
    desk: Desk
    aims: Aims
    turns: Array
    """The rows that have a task, shortest first."""
    offered: Array
    gains: Array
    in_flight: int
    """How many parts of earlier tasks are on the board. They follow the rows' own."""


class Planned(NamedTuple):
    """A batch's plans, as a `Placement` takes them."""

    server: Array
    share: Array
    controls: Array
    """[5, envs, rows]"""


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def blank_desk(facts: Facts, air: Air, aims: Aims, edges: Array) -> tuple[Desk, Planned]:
    envs, rows = facts.active.shape
    ways = np.empty((rows, edges.shape[2] + facts.helper_server.shape[2] + 2), WAY)
    plans, trials = np.empty(rows, WEIGHED_PLAN), np.empty(3, WEIGHED_PLAN)
    server, share = np.full((envs, rows, aims.parts), DECLINE), np.zeros((envs, rows, aims.parts))
    controls = np.ones((5, envs, rows))
    controls[-1] = 0
    desk = Desk(blank_board(facts, air), ways, plans, trials, np.empty(rows, np.intp))
    return desk, Planned(server, share, controls)


@in_loop
def is_declined(plan: Record) -> bool:
    return not plan.share[0] + plan.share[1] + plan.share[2] > 0


@in_loop
def take_out(facts: Facts, step: Step, row: int) -> None:
    """Cancels the row's plan, and finds which ways the others leave open to it."""
    cancel(step.desk.board, row)
    if step.aims.exclusive:
        _mark_engaged(facts, step.desk.board, step.env, step.desk.ways[row], step.offered[row])


@in_loop
def put_in(step: Step, row: int) -> None:
    desk = step.desk
    book(desk.board, desk.ways[row], desk.plans[row], step.gains[row], step.aims.noise_w)


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def plan_step(
    facts: Facts, air: Air, aims: Aims, desk: Desk, env: int, edges: Array, jobs: Array, passes: int
) -> Step:
    """`jobs` is the state's list, from this simulation's first job on."""
    board, ways, plans, trials, last = desk
    in_flight = facts.job_count[env].sum()
    if in_flight > len(jobs):
        raise ValueError("myopic needs the state's jobs: set `jobs=True` in the interface.")
    lay_out_jobs(facts, air, board, env, last, jobs[:in_flight])
    for part in range(LEGS * len(plans), LEGS * len(plans) + in_flight):
        board.jobs[2 * part + 1].price = aims.weights.delay
        _set_penalty(board, aims, 2 * part + 1)
    offered = candidates(edges[env], facts.helper_server[env], facts.own_server[env])
    turns = np.argsort(facts.length_gi[env])
    turns = turns[facts.active[env][turns]]
    step = Step(env, desk, aims, turns, offered, air.rsu_gain[env], in_flight)
    for turn, row in enumerate(turns):
        start_plan(facts, air, env, row, last[row], plans[row])
        length_gi = facts.length_gi[env, row] * (1 + TIE_BREAK * turn / len(turns))
        _favour_short(aims, length_gi, plans[row])
        _prepare(facts, air, aims, env, row, offered[row], ways[row], plans[row])
    rent = 0.0
    for done in range(passes):
        if done == 1:
            rent = rent_for(facts, env, turns, plans)
        set_tolls(facts, aims, env, turns, plans, done == 0, rent)
        for row in turns:
            take_out(facts, step, row)
            refresh(board)
            trials[BEST] = plans[row]
            improve(Search(board, aims, ways[row], step.gains[row], trials, len(turns) == 1))
            plans[row] = trials[BEST]
            put_in(step, row)
            _set_prices(board, aims, ways[row], plans[row])
    return step


@called
def note_plans(step: Step, planned: Planned) -> None:
    board, ways, env = step.desk.board, step.desk.ways, step.env
    refresh(board)
    for row in step.turns:
        plan, server, share = (
            step.desk.plans[row],
            planned.server[env, row],
            planned.share[env, row],
        )
        settle_frequency(board, step.aims, ways[row], plan)
        for leg in range(step.aims.parts):
            share[leg] = plan.share[leg]
            server[leg] = ways[row, plan.way[leg]].server if plan.share[leg] else NOBODY
        if is_declined(plan):
            server[0], share[0] = DECLINE, 1.0
        chosen = plan.power, plan.frequency, plan.bandwidth, plan.compute, 1.0 * plan.channel
        for index in range(len(chosen)):
            planned.controls[index, env, row] = chosen[index]
