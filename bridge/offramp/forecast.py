"""What each server would do with a task, as a slot's vehicles pick their servers in turn.

A compiled loop starts a `forecast_of` each simulation. Then, for each task in turn, it takes the
`outlook_at` each candidate and `book`s its pick, which the later tasks will see.
"""

from typing import Any, NamedTuple

import numpy as np

from offramp import prediction
from offramp.compiled import compiled
from offramp.jobs import JobFact
from offramp.prediction import Facts, Route, in_loop
from offramp.scenario.keys import Scenario
from offramp.state import CLOUD, NOBODY, Array, State, Tier

WORK, ARRIVAL, _SHARE, DUE = range(4)
"""The columns of a forecast's `jobs`. The first three are those of `State.job_list`."""
NONE_LISTED: Any = np.intp(0)
"""For a batch's first forecast. A plain 0 would have `forecast_of` compiled once more."""


class Traffic(NamedTuple):
    """What a forecast reads beside the facts: two values of the scenario, then of the state."""

    exclusive: bool
    """Whether a helper serves only one task in a slot."""
    battery_j: float
    """A battery's capacity; 0 where batteries never drain."""
    slot: Array
    edge_server: Array
    covered: Array
    backlog_s: Array
    job_list: Array


def _helper_limits(scenario: Scenario) -> tuple[bool, float]:
    rules = scenario.collaboration
    return rules is not None and rules.exclusive, float(scenario.battery.capacity_j or 0)


def traffic_of(state: State) -> Traffic:
    """Needs a state that lists the jobs."""
    columns = state.slot, state.edge_server, state.covered, state.backlog_s, state.job_list
    return Traffic._make(state.constant(_helper_limits) + columns)


@compiled
def candidates(edges: Array, helpers: Array, own_server: Array) -> Array:
    """[rows, k] for one simulation: the cloud, the edge servers, the helpers and the own processor.

    Places that are not used hold -1.
    """
    rows, first_helper = len(own_server), 1 + edges.shape[1]
    server = np.empty((rows, first_helper + helpers.shape[1] + 1), np.intp)
    for row in range(rows):
        server[row, 0], server[row, -1] = CLOUD, own_server[row]
        for index in range(edges.shape[1]):
            server[row, 1 + index] = edges[row, index]
        for index in range(helpers.shape[1]):
            server[row, first_helper + index] = helpers[row, index]
    return server


class Forecast(NamedTuple):
    """One simulation's servers, with the slot's picks added as they are made."""

    env: int
    candidates: Array
    jobs: Array
    """A row for each job, with room after each server's jobs for all that it may be given."""
    first_job: Array
    """[servers], like the rest."""
    job_count: Array
    uploads: Array
    coming_gi: Array
    """The work that is on its way."""
    engaged: Array
    """Marks the exclusive helpers that have been picked."""
    listed: int
    """How many of the state's jobs belong to this simulation and the ones before it."""


@compiled
def _spread(job_list: Array, count: Array, offered: Array) -> tuple[Array, Array, Array]:
    """A forecast's `jobs` and `first_job`, and the work that is left at each server."""
    first_job, work_gi = np.zeros(len(count), np.intp), np.zeros(len(count))
    room = np.zeros(len(count), np.intp)
    for server in offered.flat:
        if server != NOBODY:
            room[server] += 1
    jobs = np.empty((len(job_list) + offered.size, 4))
    place = listed = 0
    for server in range(len(count)):
        first_job[server] = place
        for job in range(count[server]):
            for column in range(3):
                jobs[place + job, column] = job_list[listed + job, column]
            jobs[place + job, DUE] = job_list[listed + job, JobFact.DUE_S.value]
            work_gi[server] += job_list[listed + job, WORK]
        listed += count[server]
        place += count[server] + room[server]
    return jobs, first_job, work_gi


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def forecast_of(facts: Facts, traffic: Traffic, env: int, listed: int) -> Forecast:
    """`listed` is that of the previous simulation's forecast, or `NONE_LISTED`."""
    offered = candidates(traffic.edge_server[env], facts.helper_server[env], facts.own_server[env])
    count, uploads = facts.job_count[env].copy(), facts.uploads[env].copy()
    end = listed + count.sum()
    if end > len(traffic.job_list):
        raise ValueError("A forecast needs the state's jobs: set `jobs=True` in the interface.")
    jobs, first_job, coming_gi = _spread(traffic.job_list[listed:end], count, offered)
    for server in range(len(count)):
        gips, cores, vms = facts.gips[env, server], facts.cores[env, server], facts.vms[env, server]
        coming_gi[server] -= traffic.backlog_s[env, server] * gips * cores * vms
    engaged = np.zeros(len(count), np.bool_)
    return Forecast(env, offered, jobs, first_job, count, uploads, coming_gi, engaged, end)


class Outlook(NamedTuple):
    """A whole task's way to a server, and the VM that it would get there."""

    server: int
    way: Route
    usable: bool
    """False where the task would find no link, or be refused by a vehicle."""
    upload_s: float
    arrival_s: float
    share: float
    """Of a VM, which the task would hold."""
    gips: float
    cores: int
    vms: int
    queues: bool
    """Whether the task would wait for the others there, and not run beside them."""


@in_loop
def _helper_refuses(
    facts: Facts, traffic: Traffic, forecast: Forecast, row: int, server: int
) -> bool:
    """Any charge admits one part, but of several the last to arrive may find none left."""
    env, coming_gi = forecast.env, forecast.coming_gi[server]
    if forecast.engaged[server]:
        return True
    if traffic.battery_j == 0 or facts.compute_w[env, server] <= 0 or coming_gi <= 1e-6:
        return False
    # The charge is a float32, so a little less than it shows is counted on.
    charge_j = facts.battery[env, server] * (1 - 1e-6) * traffic.battery_j
    lasts_gi = charge_j * facts.gips[env, server] / facts.compute_w[env, server]
    return coming_gi + facts.length_gi[env, row] >= lasts_gi


@in_loop
def outlook_at(
    facts: Facts, traffic: Traffic, forecast: Forecast, row: int, server: int
) -> Outlook:
    env = forecast.env
    way = prediction.route(facts, env, row, server)
    usable = way.reachable
    if way.tier == Tier.LOCAL:
        usable = prediction.local_room(facts, env, row) >= 1
    elif way.tier == Tier.VEHICLE and usable:
        usable = not _helper_refuses(facts, traffic, forecast, row, server)
    # Vehicles that pick later share the radio too, unless it takes them in turn.
    busiest = facts.uploads[env, way.radio] + traffic.covered[env, way.radio]
    if facts.network.v2i_in_turn and way.tier <= Tier.EDGE:
        busiest = 0
    sharers = max(forecast.uploads[way.radio] + 1, busiest) - (way.queued_s > 0) * (busiest > 0)
    upload_s = prediction.upload_s(way, sharers)
    return Outlook(
        server=server,
        way=way,
        usable=usable,
        upload_s=upload_s,
        arrival_s=way.queued_s + upload_s + (way.backhaul_s + way.latency_s),
        share=prediction.vm_share(facts, env, row, server, way.tier),
        gips=max(facts.gips[env, server], 1e-9),
        cores=max(facts.cores[env, server], 1),
        vms=max(facts.vms[env, server], 1),
        queues=not prediction.is_shared(facts, env, server),
    )


class Company(NamedTuple):
    """The other jobs that a task would find at a server, when it arrives."""

    others_gi: float
    """What its VM would do for them before the task ends."""
    held: float
    """The share of a VM that they hold."""
    left_gi: float
    jobs: int
    longer_jobs: int
    """Those that have more left than the task's length."""


@in_loop
def company_at(forecast: Forecast, outlook: Outlook, length_gi: Any) -> Company:
    """The amounts of work have the precision of `length_gi`."""
    real = type(length_gi)
    first, count = forecast.first_job[outlook.server], forecast.job_count[outlook.server]
    others_gi = all_gi = real(0)
    held, jobs, longer_jobs = 0.0, 0, 0
    pace_gips = outlook.gips * outlook.vms / max(count / outlook.cores, 1.0)
    for job in range(first, first + count):
        served_gi = max(outlook.arrival_s - forecast.jobs[job, ARRIVAL], 0.0) * pace_gips
        left_gi = max(forecast.jobs[job, WORK] - served_gi, 0.0)
        held += forecast.jobs[job, _SHARE] * (left_gi > 0)
        others_gi += real(left_gi) if outlook.queues else min(real(left_gi), length_gi)
        all_gi += real(left_gi)
        jobs += left_gi > 0
        longer_jobs += real(left_gi) > length_gi
    return Company(others_gi / real(outlook.vms), held / outlook.vms, all_gi, jobs, longer_jobs)


@in_loop
def book(
    facts: Facts, traffic: Traffic, forecast: Forecast, row: int, outlook: Outlook, portion: float
) -> None:
    """Adds that portion of the row's task to the server of the outlook."""
    server, work_gi = outlook.server, portion * facts.length_gi[forecast.env, row]
    job = forecast.first_job[server] + forecast.job_count[server]
    forecast.jobs[job, WORK] = work_gi
    forecast.jobs[job, ARRIVAL] = portion * outlook.arrival_s
    forecast.jobs[job, _SHARE] = portion * outlook.share
    forecast.jobs[job, DUE] = facts.deadline_s[forecast.env, row]
    forecast.job_count[server] += 1
    if outlook.way.tier != Tier.LOCAL:
        forecast.uploads[outlook.way.radio] += 1
    if outlook.way.tier == Tier.VEHICLE:
        forecast.coming_gi[server] += work_gi
        forecast.engaged[server] |= traffic.exclusive and work_gi > 0
