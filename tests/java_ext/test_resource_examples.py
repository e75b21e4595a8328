"""Radios, queues and controls against exact cases, and against a second simulator of the rules."""

import json
import random
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from offramp import Placement, Status, load_scenario, vector_env
from offramp.controls import usable_controls
from plain_simulator import simulate
from support import DATA, finish

CASES = [
    SimpleNamespace(**case, cores=1)
    for case in json.loads((DATA / "resource_examples.json").read_text())
]


def scenario_of(case, folder):
    tasks = pd.DataFrame(case.tasks)
    tasks[["time", "vehicle", "input_kb", "length_gi", "deadline_s"]].to_csv(
        folder / "tasks.csv", index=False
    )
    places = [(t, f"v{i}", *xy) for i, xy in enumerate(case.vehicles_xy_m) for t in (0, 1000)]
    pd.DataFrame(places, columns=["time", "vehicle", "x", "y"]).to_csv(
        folder / "places.csv", index=False
    )
    v2i = {"bandwidth_hz": case.bandwidth_hz, "sharing": case.sharing, "fading": "none"}
    v2i |= {"shadowing_db": 0} | ({"channels": case.channels} if case.sharing == "channels" else {})
    changes = {
        "vehicles": len(case.vehicles_xy_m),
        "slots": int(tasks.time.max() / 0.5) + 1,
        "late": case.late,
        "workload": "tasks.csv",
        "road": {"trace": "places.csv", "trace_start_s": 0, "trace_shuffle": False},
        "road.sites": [{"x_m": x, "y_m": y, "radius_m": 2000} for x, y in case.sites_xy_m],
        "radio": {"power_w": case.power_w, "noise_w_per_hz": case.noise_w_per_hz, "v2i": v2i},
        "edge": {"gips": case.edge_gips, "discipline": case.edge_discipline, "cores": case.cores},
        "local": {"gips": case.local_gips, "discipline": case.local_discipline},
        "local.kappa": case.kappa,
    }
    return load_scenario("highway", changes, folder)


def played(case, folder, host, pace="slot"):
    scenario, tasks = scenario_of(case, folder), pd.DataFrame(case.tasks)

    def act(state):
        sent = tasks.offloaded.to_numpy()[state.task]
        controls = {name: tasks[name].to_numpy()[state.task] for name in usable_controls(scenario)}
        servers = np.stack([state.own_server, state.rsu], axis=2)
        return Placement(servers, np.stack([1 - sent, sent], axis=2), controls)

    how = {"observation": "none", "actions": "server", "pace": pace}
    with vector_env(scenario, host=host, autoreset=False, **how) as env:
        ended = finish(env, act)
    return [
        {"status": Status(status).name.lower(), "finished_s": end_s, "vehicle_energy_j": spent_j}
        for status, end_s, spent_j in zip(
            ended.status, ended.finished_s, ended.vehicle_energy_j, strict=True
        )
    ]


def assert_agree(found, expected):
    assert len(found) == len(expected)
    for task, (one, other) in enumerate(zip(found, expected, strict=True)):
        assert one == pytest.approx(other, abs=1e-6), task


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.sharing)
def test_the_exact_cases(host, case, tmp_path):
    assert_agree(played(case, tmp_path, host), case.expected)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.sharing)
def test_the_plain_simulator_gives_the_exact_cases(case):
    assert_agree(simulate(case), case.expected)


def long_case(sharing, edge_discipline, late, cores):
    draw = random.Random(f"{sharing} {edge_discipline} {late} {cores}")
    tasks = [
        {
            "time": time,
            "vehicle": draw.randrange(8),
            "input_kb": (size_kb := draw.uniform(25, 125)),
            "length_gi": size_kb / 125,
            "deadline_s": draw.uniform(0.3, 0.9),
            "offloaded": draw.choice([0, 0.5, 0.7, 1, 1]),
            "power": draw.choice([0.1, 0.5, 1]),
            "frequency": draw.choice([0.6, 0.8, 1]),
            "bandwidth": draw.choice([1, 2, 3]),
            "compute": draw.choice([1, 1, 2, 9]),
            "channel": draw.randrange(2),
        }
        for time in sorted(draw.uniform(0, 12) for _ in range(250))
    ]
    own = {"sharing": sharing, "edge_discipline": edge_discipline, "late": late, "cores": cores}
    own |= {"vehicles_xy_m": [(draw.uniform(0, 1000), 4) for _ in range(8)], "tasks": tasks}
    own |= {"local_discipline": draw.choice(["fifo", "edf", "shared"]), "edge_gips": 4 / cores}
    return SimpleNamespace(**vars(CASES[0]) | own)


@pytest.mark.parametrize(
    "settings",
    list(
        product(
            ["live", "queue", "channels"], ["shared", "fifo", "edf"], ["finish", "drop"], [1, 3]
        )
    ),
    ids=str,
)
def test_long_cases_agree_with_the_plain_simulator(settings, tmp_path):
    case = long_case(*settings)
    pace = "task" if case.cores > 1 else "slot"
    assert_agree(played(case, tmp_path, "builtin", pace), simulate(case))
