"""Transfers that are replanned and tasks that are cancelled, on both hosts."""

from contextlib import ExitStack
from functools import cache

import pytest
from test_ties import round_scenario

from offramp import load_scenario
from offramp.runtime.hosts import find_host
from offramp.runtime.java_settings import java_settings
from offramp.runtime.jvm import Jvm
from offramp.runtime.mapped import _properties
from offramp_java.compiler import join_paths

CLOUD, EDGE = 0, 1
# Two tasks. Each uploads for 1 s at 1 W, and would compute alone for 2 s at 10 W. The WAN takes
# 1 s there and 0.5 s back, at 4 W.
PAIR = {
    "vehicles": 2,
    "slots": 1,
    "road": {"rsus": 1, "speed_factor": 0},
    "radio": {"power_w": 1, "noise_w": 1, "v2v.shared": False},
    "radio.v2i": {"bandwidth_hz": 8e6, "shared": False},
    "wan": {"rate_bps": 8e6, "latency_s": 0, "power_w": 4},
    "edge": {"gips": 1, "power_w": 10},
    "cloud": {"gips": 1, "power_w": 10},
    "applications.risk_assessment": None,
    "applications.infotainment": None,
    "applications.navigation": {
        "input_kb": 1000,
        "output_kb": 500,
        "length_gi": 2,
        "deadline_s": 10,
    },
}


@pytest.fixture(scope="module")
def meddler(new_driver):
    """Starts an episode of a scenario on a host."""

    @cache
    def loader_and_class(host, jvm):
        java = jvm.gateway.jvm
        system = java.ClassLoader.getSystemClassLoader()
        if host.build is None:
            return system, "offramp.engine.Engine"
        own = java.offramp.loading.SimulationLoader(join_paths(host.extension_class_path()), system)
        return own, "offramp.edgecloudsim.EdgeCloudSimHost"

    with ExitStack() as leases:
        jvm_of = cache(lambda host: leases.enter_context(Jvm.lease(host)))
        yield lambda host, scenario: new_driver("Meddler", jvm_of(host)).open(
            *loader_and_class(host, jvm_of(host)), _properties(java_settings(scenario, None))
        )


def pair(meddler, host, server, **changes):
    episode = meddler(host, load_scenario("three-tier", PAIR | changes))
    episode.placeAll(server)
    return episode


def finish(episode):
    """The lines of its log, as words. No part, upload, VM share or work may be left over."""
    lines = [line.split() for line in episode.finish().splitlines()]
    assert lines[-1] == ["left", "0.0"]
    return lines


def fates(episode):
    """Each task's id, status, end and energy, in the order in which they ended."""
    ended = [line[1:] for line in finish(episode) if line[0] == "ended"]
    return [
        (int(task), status, *(round(float(value), 8) for value in rest))
        for task, status, *rest in ended
    ]


@pytest.mark.parametrize(
    ("plans", "expected"),
    [
        ([(0.25, 0.25)], [(0, 4, 20.5), (1, 4.5, 21)]),
        ([(0.5, 1.5)], [(1, 4, 21), (0, 5, 22)]),
        ([(0.25, 3.0), (0.5, 0.125), (0.5, 1.5), (1.0, 1.0)], [(1, 4, 21), (0, 5, 22)]),
    ],
    ids=["sooner", "later", "twice-to-one-end"],
)
def test_a_replanned_upload_ends_once_and_pays_for_its_time(meddler, host, plans, expected):
    episode = pair(meddler, host, EDGE)
    for now_s, left_s in plans:
        episode.replanTask(0, now_s, left_s)
    assert fates(episode) == [(task, "COMPLETED", *rest) for task, *rest in expected]


@pytest.mark.parametrize(
    ("discipline", "server", "at_s", "used_j", "other"),
    [
        pytest.param("shared", EDGE, 0.25, 0.25, (3, 21), id="uploading"),
        pytest.param("shared", EDGE, 2.0, 6, (3.5, 21), id="computing"),
        pytest.param("shared", CLOUD, 1.5, 3, (4.5, 27), id="on-the-wan"),
        pytest.param("shared", CLOUD, 6.25, 26, (6.5, 27), id="returning"),
        pytest.param("reserved", EDGE, 0.5, 0.5, (5, 21), id="booked-uploading"),
        pytest.param("reserved", CLOUD, 1.5, 3, (6.5, 27), id="booked-on-the-wan"),
        pytest.param("reserved", EDGE, 2.0, 11, (5, 21), id="booked-computing"),
    ],
)
def test_a_cancelled_task_leaves_and_pays_for_what_it_used(
    meddler, host, discipline, server, at_s, used_j, other
):
    episode = pair(meddler, host, server, discipline=discipline)
    episode.cancelTask(0, at_s)
    episode.cancelTask(0, at_s)
    assert fates(episode) == [(0, "DEADLINE", at_s, used_j), (1, "COMPLETED", *other)]


def test_a_task_that_ends_in_the_instant_of_its_cancelling_has_completed(meddler, host):
    episode = pair(meddler, host, EDGE, vehicles=1)
    episode.cancelTask(0, 3.0)
    assert fates(episode) == [(0, "COMPLETED", 3, 21)]


@pytest.mark.parametrize(("at_s", "left_j"), [(1.25, 4.5), (2.0, 0)])
def test_a_battery_gets_back_what_was_not_used(meddler, host, at_s, left_j):
    changes = {"vehicles": 1, "battery.capacity_j": 17}
    local = {"local": {"gips": 0.5, "power_w": 10}}
    episode = pair(meddler, host, 2, **changes, **local)
    episode.cancelTask(0, at_s)
    assert float(
        next(line[1] for line in finish(episode) if line[0] == "battery")
    ) == pytest.approx(left_j / 17)


def test_a_stock_datacenter_gives_up_a_cancelled_cloudlet(meddler, edgecloudsim):
    episode = pair(meddler, edgecloudsim, EDGE, timing="stock")
    episode.cancelTask(0, 2.0)
    assert [at_s for _, _, at_s, _ in fates(episode)] == pytest.approx([2, 3.5], abs=0.05)


def test_both_hosts_keep_one_order_when_reports_replan_and_cancel(meddler, edgecloudsim):
    met = set()
    for seed in range(100):
        logs = []
        for host in (find_host("builtin"), edgecloudsim):
            episode = meddler(host, round_scenario(seed)[0])
            episode.playAtRandom(seed)
            logs.append(finish(episode))
        assert logs[0] == logs[1], seed
        met.update(line[1] for line in logs[0] if line[0] in ("replan", "cancel"))
    assert met >= {"DUE", "WAITING", "RADIO", "BACKHAUL", "COMPUTE", "RETURN"}
