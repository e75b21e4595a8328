"""What a network in the JVM is told about each target, and the rule that acts on it."""

import numpy as np
import pandas as pd
import pytest

from offramp.attach import AppBatch, AppStatus, OwnPolicy, load_application
from offramp_agents.candidate.app_episode import play_episode
from offramp_agents.specs.registry import AgentSpec
from support import app_tasks


def sample(name, host, **changes):
    short = {"minutes": 1, "warm_up_minutes": 0, "vehicles": 300, "build": str(host.build.home)}
    return load_application(name, short | changes).linked()


def seconds(squashed):
    return squashed / (1 - squashed)


def watched(application, policy):
    return play_episode(application, {"policy": policy}, 3)


@pytest.mark.parametrize("name", [f"sample_app{one}" for one in range(1, 6)] + ["tutorial2"])
def test_forecasting_changes_nothing(edgecloudsim, name):
    application = sample(name, edgecloudsim, minutes=0.6)
    policy = application.policies[-1 if name == "sample_app3" else 0]
    (stock,) = app_tasks(OwnPolicy(policy), application, [3])
    stock = stock[stock["status"] != AppStatus.UNFINISHED].sort_values("task")
    episode = watched(application, policy)
    order = np.argsort(episode.ended.task)
    np.testing.assert_array_equal(episode.ended.finished_s[order], stock["finished_s"])
    assert episode.obs.shape[1] == len(application.features_and_forecasts)
    assert np.isfinite(episode.obs).all()


@pytest.mark.parametrize("name", [f"sample_app{one}" for one in range(1, 5)])
def test_forgetting_tasks_changes_nothing(edgecloudsim, name):
    application = sample(name, edgecloudsim)
    policy = OwnPolicy(application.policies[-1])
    keeping = application.model_copy(update={"forget_tasks": False})
    assert application.forget_tasks
    pd.testing.assert_frame_equal(
        *(app_tasks(policy, one, [0])[0] for one in (application, keeping))
    )


def test_the_time_alone_is_the_length_over_a_cores_speed(kiosk):
    episode = watched(load_application(kiosk).linked(), "PARITY")
    expected = episode.ended.length_gi[:, None] / [4, 9]
    np.testing.assert_allclose(seconds(episode.forecast("alone")), expected, rtol=1e-3, atol=1e-6)


def test_neighbours_and_crowds_are_the_tasks_in_flight(edgecloudsim):
    application = sample("sample_app3", edgecloudsim, vehicles=20)
    episode = watched(application, "ONLY_MOBILE")
    ended = episode.ended
    (every,) = app_tasks(OwnPolicy("ONLY_MOBILE"), application, [3])
    expected = [
        (
            (every["vehicle"] == own) & (every["created_s"] < now) & ~(every["finished_s"] <= now)
        ).sum()
        for own, now in zip(ended.vehicle, ended.created_s, strict=True)
    ]
    assert max(expected) > 2
    np.testing.assert_allclose(4 * seconds(episode.chosen("neighbours")), expected, atol=1e-3)
    np.testing.assert_allclose(seconds(episode.chosen("crowd")), expected, atol=1e-3)
    np.testing.assert_array_equal(episode.chosen("blocked"), ended.status == AppStatus.VM_FULL)


@pytest.mark.parametrize(("probe", "error"), [(True, 0.25), (False, 0.35)])
def test_the_forecast_is_near_the_service_time(edgecloudsim, probe, error):
    episode = watched(sample("sample_app2", edgecloudsim, probe=probe), "NETWORK_BASED")
    done = episode.ended.completed
    ratio = seconds(episode.chosen("service")[done]) / episode.ended.service_s[done]
    assert np.median(abs(np.log(ratio))) < error


def test_a_network_that_reads_forecasts_sees_the_usual_observation_first(kiosk):
    application = load_application(kiosk).linked()
    seen = []
    for names in (application.features, application.features_and_forecasts):
        blank = [(np.zeros((2, len(names))), np.zeros(2))]
        with AppBatch(application, network=blank, drawn=True) as batch:
            batch.start([0])
            batch.step()
            seen.append(batch.trajectory.obs[0, : batch.trajectory.count[0]].copy())
    np.testing.assert_array_equal(seen[0], seen[1][:, : len(application.features)])


@pytest.mark.parametrize(("cloud_mips", "target"), [(500, 0), (900_000, 1)])
def test_quickest_sends_long_tasks_to_the_faster_target(kiosk, cloud_mips, target):
    idle = {"overrides.mips_for_cloud_vm": cloud_mips, "vehicles": 3}
    application = load_application(kiosk, idle).linked()
    (tasks,) = app_tasks(AgentSpec("quickest").make(application), application, [0])
    assert (tasks["target"][tasks["length_gi"] > 2] == target).mean() > 0.9
