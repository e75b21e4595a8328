"""Which keys a scenario does not read, because of its other keys, and why."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from offramp.scenario.road import LOOP_KEYS, TRACE_KEYS

if TYPE_CHECKING:
    from offramp.scenario.keys import Scenario

Row = tuple[object, list[str], str]
"""A condition, the keys or sections that are unread if it holds, and the reason.

NAME stands for any application, and N for any site.
"""


def _has_own_timing(scenario: "Scenario") -> bool:
    return scenario.arrivals in ("periodic", "poisson")


def _may_idle(scenario: "Scenario") -> bool:
    """Whether a task vehicle with a processor can be free while another has a task."""
    pauses = scenario.task_probability < 1 or _has_own_timing(scenario) or scenario.road.trace
    return bool(scenario.local and scenario.vehicles > 1 and pauses)


def may_have_helpers(scenario: "Scenario") -> bool:
    """Whether any vehicle can ever compute for another."""
    return bool(scenario.service_vehicles or (scenario.helpers and _may_idle(scenario)))


def _road(scenario: "Scenario") -> Iterator[Row]:
    road = scenario.road
    yield road.trace, [f"road.{key}" for key in LOOP_KEYS], "road.trace replaces the loop"
    yield not road.trace, [f"road.{key}" for key in TRACE_KEYS], "there is no road.trace"
    fallbacks = {"y_m": "road.rsu_y_m", "radius_m": "road.rsu_radius_m"}
    fallbacks |= {key: f"edge.{key}" for key in type(scenario.edge).model_fields}
    for own, key in fallbacks.items():
        everywhere = road.sites and all(getattr(site, own) is not None for site in road.sites)
        yield everywhere, [key], f"every one of road.sites has its own {own}"
    yield (
        road.rsus == 1,
        ["man", "selection.threshold", "selection.edge_weights", "selection.edge_distance_m"],
        "with one RSU, no task moves to another",
    )


def _workload(scenario: "Scenario") -> Iterator[Row]:
    timed, names = _has_own_timing(scenario), list(scenario.applications)
    running = len(names) if scenario.application_mix == "all" else scenario.vehicles
    yield (
        all(scenario.applications[name].interval_s for name in names[:running]),
        ["task_probability"],
        "every application that runs has an interval_s",
    )
    yield not timed, ["slotted"], "arrivals is neither periodic nor poisson"
    yield timed and len(names) == 1, ["application_mix"], "there is one application"
    for name in names[running:]:
        yield (
            True,
            [f"applications.{name}"],
            "no vehicle runs it: there are fewer vehicles than applications, and "
            "application_mix is not all",
        )


def _servers(scenario: "Scenario") -> Iterator[Row]:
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
        scenario.discipline == "reserved",
        ["applications.NAME.vm_share_pct"],
        "tasks hold no share of a VM under `discipline: reserved`",
    )
    yield not scenario.service_vehicles, ["service"], "service_vehicles is 0"
    yield (
        not (scenario.local or scenario.service_vehicles),
        ["battery", "applications.NAME.vm_share_pct.vehicle"],
        "no vehicle computes: local is null and service_vehicles is 0",
    )


def _helpers(scenario: "Scenario") -> Iterator[Row]:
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


def _distances(scenario: "Scenario") -> Iterator[Row]:
    for name in ("v2i", "v2v"):
        law, key = getattr(scenario.radio, name).path_loss, f"radio.{name}.path_loss"
        flat = law and law.per_decade_db == 0
        yield flat, [f"{key}.reference_m", f"{key}.distance"], "per_decade_db is 0"
    yield (
        scenario.selection.edge_weights[1] == 0,
        ["selection.edge_distance_m"],
        "selection.edge_weights gives distance no weight",
    )


def _energy(scenario: "Scenario") -> Iterator[Row]:
    battery, test = scenario.battery, scenario.collaboration
    yield (
        not scenario.utility,
        ["cloud.power_w", "edge.power_w", "road.sites.N.power_w", "man.power_w", "wan.power_w"],
        "energy is not modelled without a `utility` section",
    )
    yield (
        not (scenario.utility or battery.capacity_j),
        ["local.power_w", "service.power_w"],
        "energy is not modelled without a `utility` section or battery.capacity_j",
    )
    yield (
        not (scenario.local or (scenario.service and scenario.service.power_w)),
        ["battery.capacity_j"],
        "no vehicle that computes spends energy: local is null and service.power_w is 0",
    )
    tested = test and test.threshold > 0 and may_have_helpers(scenario)
    yield (
        not (battery.capacity_j or tested or battery.start[1] == 0),
        ["battery.start"],
        "there is no battery.capacity_j, and no collaborator's charge is tested",
    )


def _rewards(scenario: "Scenario") -> Iterator[Row]:
    weights = scenario.utility
    yield (
        not weights,
        ["applications.NAME.sensitivity"],
        "QoE is not modelled without a `utility` section",
    )
    yield (
        scenario.discipline == "reserved" and scenario.local,
        ["applications.NAME.sensitivity"],
        "under `discipline: reserved` a task fails and is never late",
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


_TABLE = (_road, _workload, _servers, _helpers, _distances, _energy, _rewards)


def unread_keys(scenario: "Scenario") -> dict[str, str]:
    """The dotted keys and sections that nothing reads, each with the first reason for that."""
    rows = [row for topic in _TABLE for row in topic(scenario)]
    return {key: reason for holds, keys, reason in reversed(rows) if holds for key in keys}
