"""Which keys a scenario does not read, because of its other keys, and why."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from offramp.scenario.road import LOOP_KEYS, SERVER_KEYS, TRACE_KEYS

if TYPE_CHECKING:
    from offramp.scenario.keys import Scenario

Row = tuple[object, list[str], str]
"""A condition, the keys or sections that are unread if it holds, and the reason.

NAME stands for any application, and N for any site.
"""


def _has_own_timing(scenario: Scenario) -> bool:
    return scenario.arrivals in ("periodic", "poisson") or scenario.workload is not None


def _may_idle(scenario: Scenario) -> bool:
    """Whether a task vehicle with a processor can be free while another has a task."""
    pauses = scenario.task_probability < 1 or _has_own_timing(scenario) or scenario.road.trace
    return bool(scenario.local and scenario.vehicles > 1 and pauses)


def may_have_helpers(scenario: Scenario) -> bool:
    """Whether any vehicle can ever compute for another."""
    return bool(scenario.service_vehicles or (scenario.helpers and _may_idle(scenario)))


def _road(scenario: Scenario) -> Iterator[Row]:
    road = scenario.road
    yield road.trace, [f"road.{key}" for key in LOOP_KEYS], "road.trace replaces the loop"
    yield not road.trace, [f"road.{key}" for key in TRACE_KEYS], "there is no road.trace"
    fallbacks = {"y_m": "road.rsu_y_m", "radius_m": "road.rsu_radius_m"}
    fallbacks |= {key: f"edge.{key}" for key in SERVER_KEYS}
    for own, key in [*fallbacks.items(), ("power_w", "edge.kappa")]:
        sites = [site for site in road.sites or () if site.vms != 0 or own not in SERVER_KEYS]
        everywhere = sites and all(getattr(site, own) is not None for site in sites)
        yield everywhere, [key], f"every one of road.sites has its own {own}"
    yield (
        road.rsus == 1,
        ["man", "selection.threshold", "selection.edge_weights", "selection.edge_distance_m"],
        "with one RSU, no task moves to another",
    )
    yield (
        road.served_rsus == 1,
        ["selection.threshold", "selection.edge_weights", "selection.edge_distance_m"],
        "only one RSU has a server",
    )
    yield min(road.lanes_y_m) >= 0, ["road.two_way"], "none of road.lanes_y_m is negative"
    for index, site in enumerate(road.sites or ()):
        keys = [f"road.sites.{index}.{key}" for key in SERVER_KEYS if key != "vms"]
        yield site.vms == 0, keys, "that site has no server"


def _workload(scenario: Scenario) -> Iterator[Row]:
    timed, names = _has_own_timing(scenario), list(scenario.applications)
    listed = scenario.workload is not None
    running = len(names) if scenario.application_mix == "all" or listed else scenario.vehicles
    sizes = ("input_kb", "output_kb", "length_gi", "cycles_per_bit", "deadline_s", "interval_s")
    yield (
        listed,
        ["arrivals", "task_probability", "application_mix"]
        + [f"applications.NAME.{key}" for key in sizes],
        "workload lists the tasks",
    )
    yield (
        all(scenario.applications[name].interval_s for name in names[:running]),
        ["task_probability"],
        "every application that runs has an interval_s",
    )
    yield (
        not timed,
        ["slotted"],
        "arrivals is neither periodic nor poisson, and there is no workload",
    )
    yield timed and len(names) == 1, ["application_mix"], "there is one application"
    for name in names[running:]:
        yield (
            True,
            [f"applications.{name}"],
            "no vehicle runs it: there are fewer vehicles than applications, and "
            "application_mix is not all",
        )


def _servers(scenario: Scenario) -> Iterator[Row]:
    yield (
        not scenario.cloud,
        ["wan", "applications.NAME.vm_share_pct.cloud"],
        "there is no cloud",
    )
    yield (
        not scenario.cloud,
        ["applications.NAME.output_kb"],
        "only a result from the cloud takes time, and there is no cloud",
    )
    yield (
        scenario.all_reserved,
        ["applications.NAME.vm_share_pct"],
        "tasks hold no share of a VM under `discipline: reserved`",
    )
    yield (
        scenario.all_reserved,
        ["late", "objective.late"],
        "under `discipline: reserved` a task fails and is never late",
    )
    yield scenario.late == "drop", ["objective.late"], "under `late: drop` a task is never late"
    yield not scenario.service_vehicles, ["service"], "service_vehicles is 0"
    yield (
        not (scenario.local or scenario.service_vehicles),
        ["battery", "applications.NAME.vm_share_pct.vehicle"],
        "no vehicle computes: local is null and service_vehicles is 0",
    )


def _helpers(scenario: Scenario) -> Iterator[Row]:
    helped, test = may_have_helpers(scenario), scenario.collaboration
    yield (
        not helped,
        [
            "radio.v2v",
            "radio.v2v_range_m",
            "selection.vehicle_weights",
            "collaboration.threshold",
            "collaboration.battery_low",
            "collaboration.battery_high",
            "collaboration.exclusive",
        ],
        "no vehicle computes for another: service_vehicles is 0, and no idle vehicle collaborates",
    )
    yield (
        not _may_idle(scenario),
        ["collaboration.idle_vehicles"],
        "no task vehicle with a processor is ever idle while another has a task",
    )
    yield (
        test and test.threshold == 0,
        ["collaboration.battery_low", "collaboration.battery_high"],
        "collaboration.threshold is 0, so every vehicle passes",
    )
    yield scenario.helpers == 1, ["selection.vehicle_weights"], "there is one vehicle to pick from"
    yield (
        scenario.road.rsus == 1 and (not helped or scenario.helpers == 1),
        ["selection.candidates"],
        "there is one RSU, and at most one vehicle to pick from",
    )


def _distances(scenario: Scenario) -> Iterator[Row]:
    for name in ("v2i", "v2v"):
        channel, key = getattr(scenario.radio, name), f"radio.{name}.path_loss"
        law = channel.law(scenario.radio.carrier_hz)
        yield not channel.deviation_db, [f"radio.{name}.shadowing_m"], "there is no shadowing"
        flat = law and law.per_decade_db == 0
        yield flat, [f"{key}.reference_m", f"{key}.distance"], "per_decade_db is 0"
    yield (
        scenario.selection.edge_weights[1] == 0,
        ["selection.edge_distance_m"],
        "selection.edge_weights gives distance no weight",
    )


def _radio(scenario: Scenario) -> Iterator[Row]:
    v2i, v2v = scenario.radio.v2i, scenario.radio.v2v
    yield v2i.sharing != "fixed", ["radio.v2i.shared"], "radio.v2i.sharing is not fixed"
    yield v2i.sharing != "channels", ["radio.v2i.channels"], "radio.v2i.sharing is not channels"
    yield (
        not (v2i.needs_carrier or (v2v.needs_carrier and may_have_helpers(scenario))),
        ["radio.carrier_hz"],
        "no link in use has one of the tr37885 laws",
    )


def _energy(scenario: Scenario) -> Iterator[Row]:
    battery, test = scenario.battery, scenario.collaboration
    yield (
        not (scenario.local or (scenario.service and scenario.service.spends_energy)),
        ["battery.capacity_j"],
        "no vehicle that computes spends energy: local is null and service.power_w is 0",
    )
    tested = test and test.threshold > 0 and may_have_helpers(scenario)
    yield (
        not (battery.capacity_j or tested or battery.start[1] == 0),
        ["battery.start"],
        "there is no battery.capacity_j, and no collaborator's charge is tested",
    )


def _rewards(scenario: Scenario) -> Iterator[Row]:
    weights = scenario.utility
    yield (
        not weights,
        ["applications.NAME.sensitivity"],
        "QoE is not modelled without a `utility` section",
    )
    yield (
        scenario.all_reserved and scenario.local,
        ["applications.NAME.sensitivity"],
        "under `discipline: reserved` a task fails and is never late",
    )
    yield (
        scenario.late == "drop" and scenario.local,
        ["applications.NAME.sensitivity"],
        "under `late: drop` a task is never late",
    )
    yield (
        not weights or scenario.local,
        ["applications.NAME.tier_weights", "applications.NAME.no_link_penalty"],
        "only the shaped reward reads it, which needs a `utility` section and `local: null`",
    )
    yield (
        weights and weights.qoe_weight == 1,
        ["utility.reference_j"],
        "utility.qoe_weight is 1, so energy has no weight",
    )


_TABLE = (_road, _workload, _servers, _helpers, _distances, _radio, _energy, _rewards)


def unread_keys(scenario: Scenario) -> dict[str, str]:
    """The dotted keys and sections that nothing reads, each with the first reason for that."""
    rows = [row for topic in _TABLE for row in topic(scenario)]
    return {key: reason for holds, keys, reason in reversed(rows) if holds for key in keys}
