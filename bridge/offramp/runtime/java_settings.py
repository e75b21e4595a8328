"""A scenario's values as Java reads them: lists numbered, and every default worked out."""

from typing import Any

from offramp.problem import FIRST_TRAINING_SEED
from offramp.scenario.keys import Hardware, Scenario
from offramp.scenario.road import TRACE_KEYS
from offramp.traces import Trace
from offramp.traces.stretches import stretches_of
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
    values = scenario.model_dump(
        exclude={"road": {"sites", "trace", *TRACE_KEYS}, "workload": True}
    )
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
        stretches = stretches_of(scenario, trace)
        values["replay"] = {
            "bounds_m": trace.bounds_m,
            "duration_s": trace.duration_s,
            "training_starts_s": tuple(stretches.training.ravel().tolist()),
            "evaluation_starts_s": tuple(stretches.evaluation.ravel().tolist()),
            "shuffled": road.trace_shuffle,
        }
    return values | {"circles": road.covered_by_circles, "first_training_seed": FIRST_TRAINING_SEED}
