"""The built-in engine against real EdgeCloudSim: live where it is linked, else from recordings.

Run as a script, with tests/ on PYTHONPATH, this records the traces again on the first linked build.
"""

import numpy as np
import pandas as pd
import pytest

from offramp import Placement, Status, Tier, load_scenario, vector_env
from offramp.controls import CONTROLS, usable_controls
from offramp_experiments.execution.task_records import task_table
from support import DATA, assert_same, finish, outcomes_of

TRACES = {
    "three-tier-randomss": ("randomss", "three-tier", {"slots": 15, "road.speed_factor": 20}),
    "three-tier-overload": ("edge,selector=ss-live", "three-tier", {"slots": 8, "vehicles": 40}),
    "partial-grid": ("grid", "partial", {"slots": 20}),
    "combined-equal-finish": ("equal-finish", "combined", {"slots": 10, "battery.capacity_j": 60}),
    "city-randomss": ("randomss", "city", {"slots": 15, "slot_s": 2, "arrivals": "poisson"}),
}


def trace(name, host):
    agent, scenario, changes = TRACES[name]
    ended = outcomes_of(agent, scenario, [7], host, **changes)
    table = task_table(load_scenario(scenario, changes).tally(ended, ended.env.max() + 1))
    return table[["task", "vehicle", "status", "server", "finished_s", "energy_j"]]


@pytest.mark.parametrize("name", TRACES)
def test_engine_matches_the_recorded_trace(name):
    recorded = pd.read_csv(DATA / f"{name}.csv")
    assert recorded["status"].nunique() >= 2
    pd.testing.assert_frame_equal(
        trace(name, "builtin"), recorded, check_dtype=False, rtol=0, atol=1e-6
    )


@pytest.mark.parametrize(
    ("agent", "scenario", "episodes"),
    [
        ("randomss,selector=ss-live", "three-tier", 32),
        ("grid", "partial", 136),
        ("equal-finish", "combined", 21),
        ("randomss", "city", 40),
    ],
)
def test_every_task_ends_alike(edgecloudsim, agent, scenario, episodes):
    ours, theirs = (
        outcomes_of(agent, scenario, range(episodes), host) for host in ("builtin", edgecloudsim)
    )
    assert len(ours.task) >= 100_000
    for column in ("env", "task", "status", "server"):
        np.testing.assert_array_equal(ours.arrays[column], theirs.arrays[column])
    for column, values in ours.arrays.items():
        np.testing.assert_allclose(values, theirs.arrays[column], rtol=0, atol=1e-6, err_msg=column)


def random_split_and_controls(state):
    draws = np.modf(state.luck[..., None] * 7.0 ** np.arange(6))[0]
    controls = dict(zip(CONTROLS, np.moveaxis(0.3 + 0.7 * draws[..., 1:], 2, 0), strict=True))
    controls["channel"] = (draws[..., 5] * 5).astype(int)
    kept = draws[..., 0] * 0.4
    return Placement(
        np.stack([state.own_server, state.rsu], axis=2),
        np.stack([kept, 1 - kept], axis=2),
        {name: controls[name] for name in usable_controls(state.scenario)},
    )


@pytest.mark.parametrize(
    ("sharing", "discipline", "late"),
    [("live", "shared", "finish"), ("queue", "fifo", "drop"), ("channels", "edf", "drop")],
)
def test_every_task_ends_alike_under_each_radio_and_queue(edgecloudsim, sharing, discipline, late):
    changes = {"radio.v2i.sharing": sharing, "edge.discipline": discipline, "late": late}
    ended = []
    for host in ("builtin", edgecloudsim):
        how = {"host": host, "autoreset": False, "observation": "none", "actions": "server"}
        with vector_env("highway", 2, slots=2500, record=True, **how, **changes) as env:
            ended.append(finish(env, random_split_and_controls))
    assert len(ended[0].task) == 100_000
    assert len(set(ended[0].status)) >= 2
    assert_same(*ended)


def random_tier(state):
    return (state.luck * 3).astype(int)


@pytest.mark.parametrize("timing", ["exact", "stock"])
def test_simlogger_counts_what_we_count(edgecloudsim, timing):
    with vector_env(num_envs=2, host=edgecloudsim, autoreset=False, timing=timing) as env:
        env.reset(seed=9)
        env.step(np.ones((2, 20), int))  # An abandoned episode must leave no trace.
        ended = finish(env, random_tier)
        logged = [env.batch.logged_totals(index) for index in range(2)]
    for index, totals in enumerate(logged):
        own = ended.env == index
        status, done = ended.status[own], own & (ended.status == Status.COMPLETED)
        ran = ended.tier_share[done].sum(axis=0)
        assert totals == pytest.approx(
            {
                "completedTask": done.sum(),
                "failedTask": 3200 - done.sum(),
                "uncompletedTask": 0,
                "serviceTime": (ended.finished_s - ended.created_s)[done].sum(),
                "QoE": 100 * ended.qoe[own].sum(),
                "completedTaskOnCloud": ran[Tier.CLOUD],
                "completedTaskOnEdge": ran[Tier.EDGE],
                "completedTaskOnMobile": ran[Tier.VEHICLE],
                "failedTaskDueToVmCapacity": (status == Status.VM_FULL).sum(),
                "failedTaskDuetoMobility": np.isin(
                    status, [Status.HANDOVER, Status.V2V_LOST]
                ).sum(),
                "refectedTaskDuetoWlanRange": (status == Status.NO_LINK).sum(),
            },
            rel=1e-9,
        )


@pytest.mark.parametrize(("agent", "scenario"), [("cloud", "three-tier"), ("grid", "partial")])
def test_stock_timing_is_off_by_milliseconds(edgecloudsim, agent, scenario):
    exact, stock = (
        outcomes_of(agent, scenario, [0], edgecloudsim, vehicles=3, timing=timing)
        for timing in ("exact", "stock")
    )
    np.testing.assert_array_equal(exact.task, stock.task)
    error_s = np.abs(stock.finished_s - exact.finished_s)[exact.status + stock.status == 0]
    assert error_s.max() > 1e-3
    assert np.median(error_s) < 0.02


if __name__ == "__main__":
    for name in TRACES:
        trace(name, "edgecloudsim").to_csv(DATA / f"{name}.csv", index=False, float_format="%.9f")
