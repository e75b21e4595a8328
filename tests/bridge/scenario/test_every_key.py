"""Every scenario key either changes an episode or is refused. The keys come from the schema."""

import hashlib
from functools import cache

import numpy as np
import pytest

from offramp import HostError, Scenario, SettingError, Tier, load_scenario, vector_env
from offramp.scenario.inheritance import with_scenario_changes
from offramp.scenario.needless_keys import values_of
from offramp_experiments.commands.scenario_keys import root_key
from support import DATA

KEYS = {key.name: key for key in root_key().below()}
PLACE = {"x_m": 200, "y_m": 0, "radius_m": 150, "gips": 9, "vms": 2, "cores": 2, "power_w": 3}
ROW = {"time": 0.1, "vehicle": 0, "input_kb": 90, "length_gi": 1, "deadline_s": 0.3}
ROWS = [ROW | {"time": step / 10, "vehicle": step % 20, "length_gi": 20} for step in range(20)] * 9
BASES = {
    "three-tier": ("three-tier", {"slots": 6, "vehicles": 60, "service_vehicles": 60}),
    "partial": ("partial", {"slots": 6}),
    "combined": ("combined", {"slots": 6, "vehicles": 120, "service_vehicles": 60}),
    "city": ("city", {"slots": 10}),
    "alone": (
        "partial",
        {
            "slots": 4,
            "arrivals": "poisson",
            "slotted": True,
            "applications.task.interval_s": 2,
            "collaboration": None,
            "road.sites": [{**PLACE, "power_w": None}],
        },
    ),
    "roadside": (
        "three-tier",
        {
            "slots": 6,
            "vehicles": 9,
            "applications.navigation.length_gi": 100,
            "service_vehicles": 0,
            "road": {"length_m": 400, "sites": [PLACE]},
        },
    ),
    "highway": (
        "highway",
        {
            "slots": 4,
            "vehicles": 120,
            "selection.threshold": 0.1,
            "service_vehicles": 9,
            "service": {"gips": 2, "kappa": 1e-27},
            "cloud": {"gips": 2, "kappa": 1e-27},
            "edge.kappa": 1e-28,
            "local.gips": 1.5,
            "radio.v2i.sharing": "channels",
        },
    ),
    "gps": (
        "three-tier",
        {
            "slots": 6,
            "vehicles": 2,
            "service_vehicles": 0,
            "road": {"trace": DATA / "gps.csv", "sites": [{"x_m": 0, "radius_m": 900}]},
        },
    ),
    "listed": (
        "three-tier",
        {"slots": 4, "service_vehicles": 60, "road.rsus": 1, "workload": ROWS},
    ),
}
OTHERS = {
    "workload": [[ROW], None],
    "workload.N.application": ["infotainment"],
    "radio.v2i.path_loss": ["tr36885-v2i", "tr37885-urban"],
    "radio.v2v.path_loss": ["tr36885-v2i", "tr37885-urban"],
    "radio.v2i.shadowing_db": [5],
    "radio.v2v.shadowing_db": [5],
    "parked_at_m": [[[5, 5]]],
    "road.trace": [DATA / "sumo.xml", None],
    "road.trace_columns": [["vehicle", "time", "lat", "lon"]],
    "road.trace_area": [[0, 0, 1100, 800]],
    "road.trace_gap_s": [0.9],
    "road.trace_top_speed_kmh": [50],
    "road.trace_origin": [[10.001, 50]],
    "road.sites": [[{"x_m": 77, "radius_m": 300}]],
}
"""Values for the keys whose kind does not suggest one."""


def other_values(key, value):
    """Far from the present value, so that a short episode shows the change."""
    if key in OTHERS:
        return [other for other in OTHERS[key] if other != value]
    if names := KEYS[key].names:
        return [other for other in names if other != value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [other for other in (value + 1, value - 1, 1) if other != value]
    if isinstance(value, tuple):
        ends = [(0,) * (len(value) - 1) + (1,), (1,) + (0,) * (len(value) - 1)]
        return [[one / 8 + 0.01 for one in value], *map(list, ends)]
    return (
        [2, 0.5, 300]
        if value is None
        else [value / 8, value / 8 + 0.01, value * 8 + 0.9, 0.79, 0.99]
    )


def mixed_tiers(state):
    """Half of the tasks go to the edge, so that RSUs fill and tasks move between them."""
    scenario = state.scenario
    tiers = [Tier.EDGE, Tier.VEHICLE, Tier.EDGE]
    tiers += [Tier.CLOUD] * bool(scenario.cloud) + [Tier.LOCAL] * bool(scenario.local)
    return np.take(tiers, (state.luck * len(tiers)).astype(int))


@cache
def episode(text):
    """Digests of what an agent sees, and of what becomes of its tasks and what they earn."""
    scenario = Scenario.model_validate_json(text)
    seen, earned = hashlib.sha256(), hashlib.sha256()
    rewards = [None, "shaped"] if scenario.utility and not scenario.local else [None]
    for reward in rewards:
        how = {"pace": "slot", "actions": "tier", "selector": "ss", "reward": reward}
        with vector_env(scenario, 3, autoreset=False, threads=1, **how) as env:
            obs, info = env.reset(seed=0)
            seen.update(str(scenario.parts).encode())
            while not info["state"].over.all():
                seen.update(obs.tobytes() + info["state"].arrays.tobytes())
                obs, paid, *_, info = env.step(mixed_tiers(info["state"]))
                for array in (paid, *info["outcomes"].arrays.values()):
                    earned.update(array.tobytes())
    return seen.digest(), earned.digest()


@cache
def base_named(name):
    return load_scenario(*BASES[name])


def played(scenario):
    return episode(scenario.model_dump_json())


def verdict(name, one):
    """`changes`, `unread` or `invalid`, or `silent` if the key is taken and does nothing."""
    base, found = base_named(name), "invalid"
    for other in other_values(one.pattern, one.value):
        change = {one.key: other}
        try:
            changed = load_scenario(base, change)
            if played(changed) != played(base):
                return "changes"
            found = "silent" if other != one.field.default and other is not None else found
        except HostError:
            continue
        except SettingError as error:
            if f"{one.key} has no effect" in str(error):
                unchecked = Scenario.parse(
                    with_scenario_changes(base.model_dump(), change, DATA, ""), "unchecked"
                )
                assert played(unchecked)[1] == played(base)[1], f"{one.key} is refused, but is read"
                return "unread"
    return found


@cache
def verdicts(name):
    """For each key that the base has: of its first application and its first site."""
    first = {}
    for one in values_of(base_named(name)):
        if one.pattern in OTHERS or not any(KEYS[one.pattern].children()):
            first.setdefault(one.pattern, one)
    wanted = "road.trace" if name == "gps" else ""  # It is too small for the other keys to show.
    keys = (key for key in first if key.startswith(wanted) and key != "format")
    return {key: verdict(name, first[key]) for key in keys}


@pytest.mark.parametrize("name", BASES)
def test_a_key_changes_something_or_is_refused(name):
    assert [key for key, found in verdicts(name).items() if found == "silent"] == []


def test_every_key_of_the_schema_changes_some_scenario():
    keys = {name for name, key in KEYS.items() if name in OTHERS or not any(key.children())}
    read = {key for name in BASES for key, found in verdicts(name).items() if found == "changes"}
    # Three have a single legal value, and the other timing is refused without EdgeCloudSim.
    assert keys - read == {"format", "local.vms", "service.vms", "timing"}
