"""Features of the other tasks: how busy they keep the road, and what a placement would do to them.

Times are measured in deadlines and work in what servers do meanwhile, so none depends on the slot.
"""

from typing import NamedTuple

import numpy as np

from offramp import Scenario, Tier, prediction
from offramp.compiled import compiled
from offramp.forecast import ARRIVAL, DUE, WORK, Forecast, Outlook, Traffic
from offramp.prediction import Facts, in_loop
from offramp.scenario.quantities import BITS_PER_KB
from offramp.state import NOBODY, Array, Discipline
from offramp.workload import table_of
from offramp_agents.candidate.menu import squashed

TASK_FEATURES, CANDIDATE_FEATURES = 7, 12
_MOST_COMPARED = 32
"""At a server with more jobs, every few of them stand for the rest."""


class Means(NamedTuple):
    """Of a scenario's tasks."""

    demand_gips: float
    """The work that arrives in a second."""
    length_gi: float
    deadline_s: float
    vehicle_bps: float
    """What one vehicle's tasks bring in a second."""
    vehicle_hz: float
    """How many tasks it makes in a second."""


def means_of(scenario: Scenario) -> Means:
    if scenario.workload is not None:
        table = table_of(scenario)
        rate = np.full(len(table.time), 1 / (scenario.slots * scenario.slot_s))
        length_gi, deadline_s, input_kb = table.length_gi, table.deadline_s, table.input_kb
    else:
        kinds = scenario.applications.values()
        rate = 1 / np.array(scenario.intervals_s())
        rate *= scenario.tasks_per_slot / scenario.slot_s / rate.sum()
        length_gi = np.array([kind.mean_length_gi for kind in kinds])
        deadline_s = np.array([np.mean(kind.deadline_s) for kind in kinds])
        input_kb = np.array([np.mean(kind.input_kb) for kind in kinds])
    means = (max(float(rate @ one / rate.sum()), 1e-9) for one in (length_gi, deadline_s))
    bits = BITS_PER_KB * float(rate @ input_kb)
    each = bits / scenario.vehicles, float(rate.sum()) / scenario.vehicles
    return Means(float(rate @ length_gi), next(means), next(means), *each)


def capacity_gips(scenario: Scenario) -> float:
    """Of all its processors together, on average."""
    counted = [(scenario.cloud, 1), (scenario.service, scenario.service_vehicles)]
    counted += [(scenario.local, scenario.vehicles), *((one, 1) for one in scenario.edge_servers())]
    return sum(n * float(np.mean(one.gips)) * one.vms * one.cores for one, n in counted if one)


class Crowd(NamedTuple):
    """One simulation's tasks during a step."""

    able_gips: float
    """Of all servers together."""
    backlog_gi: float
    step_gi: float
    """The work of the step's tasks."""
    undecided_gi: Array
    """[1]: of those whose turn is still to come."""
    undecided_at: Array
    """[servers]: how many of those each RSU covers."""
    end_s: Array
    """When each of the forecast's jobs would end if no other came."""


@in_loop
def _comes_first(discipline: int, job: Array, arrival_s: float, due_s: float) -> bool:
    """Whether a queue serves the job before one with that arrival and that deadline."""
    if discipline == Discipline.EDF:
        return job[DUE] <= due_s
    return job[ARRIVAL] <= arrival_s


@compiled(_nrt=False)
def foresee_ends(facts: Facts, forecast: Forecast, crowd: Crowd, server: int) -> None:
    """Brings `end_s` up to date for that server's jobs."""
    env, jobs = forecast.env, forecast.jobs
    first, count = forecast.first_job[server], forecast.job_count[server]
    gips, discipline = max(facts.gips[env, server], 1e-9), facts.discipline[env, server]
    cores = max(facts.cores[env, server] * facts.vms[env, server], 1)
    stride = 1 + count // _MOST_COMPARED
    for job in range(first, first + count):
        work_gi, arrival_s, others_gi = jobs[job, WORK], jobs[job, ARRIVAL], 0.0
        for other in range(first, first + count, stride):
            if other == job:
                continue
            if discipline == Discipline.SHARED:
                others_gi += stride * min(jobs[other, WORK], work_gi)
            elif _comes_first(discipline, jobs[other], arrival_s, jobs[job, DUE]):
                others_gi += stride * jobs[other, WORK]
        if discipline == Discipline.SHARED:
            crowd.end_s[job] = arrival_s + prediction.sharing_s(work_gi, others_gi, gips, cores)
        else:
            crowd.end_s[job] = max(arrival_s, others_gi / (gips * cores)) + work_gi / gips


@compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def crowd_of(facts: Facts, forecast: Forecast, present: Array) -> Crowd:
    env, servers = forecast.env, facts.gips.shape[1]
    able_gips = backlog_gi = step_gi = 0.0
    for server in range(servers):
        cores = facts.vms[env, server] * facts.cores[env, server]
        able_gips += facts.gips[env, server] * cores * present[env, server]
        first = forecast.first_job[server]
        for job in range(first, first + forecast.job_count[server]):
            backlog_gi += forecast.jobs[job, WORK]
    undecided_at = np.zeros(servers, np.intp)
    for row in range(facts.active.shape[1]):
        if facts.active[env, row]:
            step_gi += facts.length_gi[env, row]
            if facts.rsu[env, row] != NOBODY:
                undecided_at[facts.rsu[env, row]] += 1
    end_s = np.empty(len(forecast.jobs))
    crowd = Crowd(able_gips, backlog_gi, step_gi, np.full(1, step_gi), undecided_at, end_s)
    for server in range(servers):
        if forecast.job_count[server]:
            foresee_ends(facts, forecast, crowd, server)
    return crowd


@in_loop
def take_turn(facts: Facts, crowd: Crowd, env: int, row: int) -> None:
    crowd.undecided_gi[0] -= facts.length_gi[env, row]
    if facts.rsu[env, row] != NOBODY:
        crowd.undecided_at[facts.rsu[env, row]] -= 1


@in_loop
def task_features(
    facts: Facts, traffic: Traffic, means: Means, crowd: Crowd, env: int, row: int
) -> tuple[float, ...]:
    able_gi, rsu = crowd.able_gips * means.deadline_s, facts.rsu[env, row]
    cell_bps = 0.0 if rsu == NOBODY else traffic.covered[env, rsu] * means.vehicle_bps
    return (
        squashed(means.demand_gips / crowd.able_gips) * 3 - 1,
        squashed(2 * crowd.backlog_gi / able_gi),
        squashed(2 * crowd.step_gi / able_gi),
        squashed(4 * max(crowd.undecided_gi[0], 0.0) / able_gi),
        squashed(facts.length_gi[env, row] / means.length_gi) * 2 - 0.5,
        squashed(facts.deadline_s[env, row] / means.deadline_s),
        squashed(cell_bps / max(facts.v2i_rate_bps[env, row], 1.0)),
    )


class _Meeting(NamedTuple):
    """A part's stay at a server, beside the jobs that are there."""

    finish_s: float
    made_late: float
    """How many of them it would take past their deadlines."""
    pressed: float
    """The summed squares of the shares of their slack that it would use up."""
    left_gi: float


@in_loop
def _meet(
    facts: Facts,
    forecast: Forecast,
    crowd: Crowd,
    outlook: Outlook,
    length_gi: float,
    arrival_s: float,
    deadline_s: float,
) -> _Meeting:
    server, jobs, cores = outlook.server, forecast.jobs, outlook.cores * outlook.vms
    first, discipline = forecast.first_job[server], facts.discipline[forecast.env, server]
    last = first + forecast.job_count[server]
    staying = 0
    for job in range(first, last):
        staying += crowd.end_s[job] > arrival_s
    pace_gips = outlook.gips * cores if staying >= cores else np.inf  # A free core slows nobody.
    others_gi = all_gi = made_late = pressed = 0.0
    for job in range(first, last):
        end_s = crowd.end_s[job]
        if end_s <= arrival_s:
            continue
        stay_s = max(end_s - jobs[job, ARRIVAL], 1e-12)
        left_gi = jobs[job, WORK] * min((end_s - arrival_s) / stay_s, 1.0)
        all_gi += left_gi
        if discipline == Discipline.SHARED:
            delay_gi = min(left_gi, length_gi)
            others_gi += delay_gi
        elif _comes_first(discipline, jobs[job], arrival_s, deadline_s):
            others_gi += left_gi
            continue
        else:
            delay_gi = length_gi
        slack_s = jobs[job, DUE] - end_s - outlook.way.return_latency_s
        if slack_s >= 0:
            used = delay_gi / pace_gips / (slack_s + 1e-9)
            made_late += used > 1
            pressed += min(used, 1.0) ** 2
    if discipline == Discipline.SHARED:
        compute_s = prediction.sharing_s(length_gi, others_gi, outlook.gips, cores)
    else:
        compute_s = others_gi / pace_gips + length_gi / outlook.gips
    return _Meeting(arrival_s + compute_s, made_late, pressed, all_gi)


class Stay(NamedTuple):
    """A share of a task at a server, if all the step's undecided tasks in its cell sent too."""

    sending: int
    """The uploads that its radio has so far."""
    coming: int
    upload_s: float
    finish_s: float
    met: _Meeting


@in_loop
def stay_at(
    facts: Facts, forecast: Forecast, crowd: Crowd, row: int, outlook: Outlook, share: float
) -> Stay:
    env, way = forecast.env, outlook.way
    length_gi, deadline_s = share * facts.length_gi[env, row], max(facts.deadline_s[env, row], 1e-9)
    sending = 0 if way.tier == Tier.LOCAL else forecast.uploads[way.radio]
    by_radio = way.tier <= Tier.EDGE and not facts.network.v2i_in_turn
    coming = crowd.undecided_at[way.radio] if by_radio else 0
    upload_s = prediction.upload_s(way, sending + 1 + coming)
    arrival_s = way.queued_s + way.latency_s + share * (upload_s + way.backhaul_s)
    met = _meet(facts, forecast, crowd, outlook, length_gi, arrival_s, deadline_s)
    finish_s = met.finish_s + way.return_latency_s + share * way.result_s
    return Stay(sending, coming, share * upload_s, finish_s, met)


@in_loop
def candidate_features(
    facts: Facts, crowd: Crowd, env: int, row: int, outlook: Outlook, share: float, stay: Stay
) -> tuple[float, ...]:
    way, met, finish_s = outlook.way, stay.met, stay.finish_s
    length_gi, deadline_s = share * facts.length_gi[env, row], max(facts.deadline_s[env, row], 1e-9)
    lateness = min(finish_s / deadline_s, 3.0)
    able_gips = outlook.gips * outlook.cores * outlook.vms
    solo = share * way.solo_upload_s * way.shared / deadline_s
    linked_s = way.queued_s + stay.upload_s if way.tier <= Tier.EDGE else finish_s
    return (
        lateness / 2,
        min(max(5 * lateness - 4.5, 0.0), 1.0),
        squashed(max(deadline_s - finish_s, 0.0) * able_gips / max(length_gi, 1e-9) / 2),
        min(met.made_late, 3.0) / 2,
        min(met.pressed, 3.0) / 2,
        squashed(2 * met.left_gi / (able_gips * deadline_s)),
        squashed(5 * able_gips / crowd.able_gips),
        squashed(4 * solo * stay.sending),
        squashed(4 * solo * stay.coming),
        1.0 * (linked_s > way.limit_s),
        1.0 * outlook.queues,
        1 - 1 / (outlook.cores * outlook.vms),
    )
