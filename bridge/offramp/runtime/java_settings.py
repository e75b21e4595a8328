"""A scenario's values as Java reads them: lists numbered, and every default worked out."""

from typing import Any

from offramp.scenario.keys import Hardware, Scenario
from offramp.traces import Trace
from offramp.workload import task_kinds


def _hardware(kind: Hardware | None, scenario: Scenario) -> dict[str, Any]:
    return (
        kind.model_dump() | {"discipline": kind.discipline or scenario.discipline} if kind else {}
    )


def _applications(scenario: Scenario) -> list[dict[str, Any]]:
    return [
        kind.model_dump() | {"length_gi": kind.lengths_gi, "interval_s": kind.interval_s or usual_s}
        for kind, usual_s in zip(task_kinds(scenario), scenario.intervals_s(), strict=True)
    ]


def _sites(scenario: Scenario) -> list[dict[str, Any]]:
    road = scenario.road
    return [
        circle._asdict() | _hardware(server, scenario) | {"relay": relay}
        for circle, server, relay in zip(
            road.circles(), scenario.edge_servers(), road.relays(), strict=True
        )
    ]


def java_settings(scenario: Scenario, trace: Trace | None) -> dict[str, Any]:
    road, radio = scenario.road, scenario.radio
    values = scenario.model_dump(exclude={"road": {"sites", "trace"}, "workload": True})
    lists = {
        "applications": _applications(scenario),
        "sites": _sites(scenario),
        "parked_at_m": [{"xy": place} for place in scenario.parked_at_m],
    }
    values |= {key: dict(enumerate(entries)) for key, entries in lists.items()}
    for key in ("cloud", "service", "local"):
        values[key] = _hardware(getattr(scenario, key), scenario) or None
    for key in ("v2i", "v2v"):
        values["radio"][key] = getattr(radio, key).in_numbers(radio.carrier_hz)
    if trace:
        spare_s = max(0, trace.duration_s - scenario.slots * scenario.slot_s)
        values["replay"] = {
            "bounds_m": trace.bounds_m,
            "duration_s": trace.duration_s,
            "start_s": road.trace_start_s or (0, spare_s),
            "shuffled": road.trace_shuffle,
        }
    return values | {"circles": road.covered_by_circles}
