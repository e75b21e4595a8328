"""The rules of docs/resources.md for standing vehicles, as plainly as possible and slowly.

It shares no code with the Java model. At each event it works out every rate afresh.
"""

import math
from types import SimpleNamespace

NEARLY = 1e-12


def _gain(vehicle_xy, site_xy):
    return 10 ** (-(128.1 + 37.6 * math.log10(max(1, math.dist(vehicle_xy, site_xy)) / 1000)) / 10)


def _parts(case, task):
    gains = [_gain(case.vehicles_xy_m[task.vehicle], site) for site in case.sites_xy_m]
    rsu = gains.index(max(gains))
    common = {"task": task, "rsu": rsu, "gains": gains, "running": False, "arrived": task.time}
    if kept := 1 - task.offloaded:
        work = kept * task.length_gi
        yield SimpleNamespace(**common, server=("local", task.vehicle), bits=0, work=work)
    if sent := task.offloaded:
        bits, work = sent * task.input_kb * 8000, sent * task.length_gi
        yield SimpleNamespace(**common, server=("edge", rsu), bits=bits, work=work)


def _upload_rates(case, unsent):
    """`unsent` is in the order of the decisions."""

    def first(part, same):
        return next(one for one in unsent if same(one) == same(part)) is part

    sending = [part for part in unsent if first(part, lambda one: one.task.vehicle)]
    if case.sharing == "queue":
        sending = [part for part in sending if first(part, lambda one: one.rsu)]
    for part in sending:
        hertz, disturbed = case.bandwidth_hz, 0
        if case.sharing == "live":
            weights = sum(one.task.bandwidth for one in sending if one.rsu == part.rsu)
            hertz *= part.task.bandwidth / weights
        if case.sharing == "channels":
            hertz /= case.channels
            for one in sending:
                if one is not part and one.task.channel == part.task.channel:
                    disturbed += case.power_w * one.task.power * one.gains[part.rsu]
        signal = case.power_w * part.task.power * part.gains[part.rsu]
        yield part, hertz * math.log2(1 + signal / (case.noise_w_per_hz * hertz + disturbed))


def _core_shares(here, discipline, cores, local):
    if discipline != "shared":
        by_deadline = discipline == "edf"
        waiting = sorted(
            (part for part in here if not part.running),
            key=lambda one: (one.task.due if by_deadline else one.arrived, one.task.id),
        )
        for part in waiting[: cores - (len(here) - len(waiting))]:
            part.running = True
        yield from ((part, 1) for part in here if part.running)
        return
    weights = [1 if local else part.task.compute for part in here]
    for weight, part in sorted(zip(weights, here, strict=True), key=lambda pair: -pair[0]):
        share = min(1, cores * weight / sum(weights))
        cores -= share
        weights.remove(weight)
        yield part, share


def _speeds(case, arrived):
    for server in dict.fromkeys(part.server for part in arrived):
        here, local = [part for part in arrived if part.server == server], server[0] == "local"
        discipline = case.local_discipline if local else case.edge_discipline
        for part, share in _core_shares(here, discipline, 1 if local else case.cores, local):
            yield part, share * (case.local_gips * part.task.frequency if local else case.edge_gips)


def simulate(case):
    """Each task's status, finish and vehicle energy."""
    tasks = [
        SimpleNamespace(**one, id=index, due=one["time"] + one["deadline_s"], energy=0, end=None)
        for index, one in enumerate(case.tasks)
    ]
    coming, parts, now, dropped = list(tasks), [], 0, set()
    while coming or parts:
        rates = list(_upload_rates(case, [part for part in parts if part.bits]))
        speeds = list(_speeds(case, [part for part in parts if not part.bits]))
        steps = [part.bits / rate for part, rate in rates]
        steps += [part.work / speed for part, speed in speeds]
        steps += [part.task.due - now for part in parts if case.late == "drop"]
        step = min(steps + [task.time - now for task in coming[:1]])
        now += step
        for part, rate in rates:
            part.task.energy += case.power_w * part.task.power * step
            part.bits = 0 if part.bits / rate < step + NEARLY else part.bits - rate * step
            part.arrived = now
        for part, speed in speeds:
            if part.server[0] == "local":
                hertz = case.local_gips * part.task.frequency * 1e9
                part.task.energy += case.kappa * hertz**2 * speed * step * 1e9
            part.work = 0 if part.work / speed < step + NEARLY else part.work - speed * step
        for part in parts:
            part.task.end = now
            if part.work and case.late == "drop" and now > part.task.due - NEARLY:
                dropped.add(part.task.id)
        parts = [part for part in parts if part.work and part.task.id not in dropped]
        while coming and coming[0].time < now + NEARLY:
            parts += _parts(case, coming.pop(0))
    return [
        {
            "status": "deadline" if task.id in dropped else "completed",
            "finished_s": task.end,
            "vehicle_energy_j": task.energy,
        }
        for task in tasks
    ]
