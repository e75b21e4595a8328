"""A learner that never calls `progress` still leaves a learning curve."""

import pickle

import numpy as np
import pytest

from offramp import Interface, ParallelEnv, load_scenario
from offramp_agents.learning.training import Training

SCENARIO = load_scenario("three-tier", {"vehicles": 4, "slots": 10})


def play(training, episodes):
    with training.open(Interface(), 1, autoreset=False) as env:
        env.reset(seed=training.env_seed)
        for episode in episodes:
            env.restart(episode)
            for _ in range(10):
                env.step(np.full((1, 4), 1 if episode < 15 else 2))
            training.snapshot(lambda: True)


def test_the_points_are_even_and_show_a_change_of_policy():
    play(training := Training(SCENARIO), range(30))
    training.progress(1)
    episodes, failed = np.array([[at["episodes"], at["failure_rate"]] for at in training.curve]).T
    assert episodes == pytest.approx(np.arange(1, 76) * 0.4)
    assert failed[episodes > 16].mean() > failed[episodes < 15].mean() + 0.1


def test_a_learner_that_calls_progress_gets_only_its_own_points():
    training = Training(SCENARIO)
    for share in (0.5, 1):
        play(training, range(3))
        training.progress(share)
    assert [point["episodes"] for point in training.curve] == [3, 6]


def test_a_resumed_curve_is_the_same(tmp_path):
    whole, stopped, resumed = (
        Training(SCENARIO, snapshot_file=file, snapshot_every_s=0)
        for file in (None, tmp_path / "snapshot", tmp_path / "snapshot")
    )
    play(whole, range(13))
    play(stopped, range(11))
    assert resumed.resume()
    play(resumed, range(11, 13))
    whole.progress(1)
    resumed.progress(1)
    assert resumed.curve == whole.curve


def test_a_pickled_copy_adds_to_the_curve():
    training = Training(SCENARIO)
    with ParallelEnv(training.open(Interface(), 1)) as env, pickle.loads(pickle.dumps(env)) as copy:
        copy.reset(seed=training.env_seed)
        while copy.agents:
            copy.step(dict.fromkeys(copy.agents, 1))
    training.progress(1)
    assert training.curve[-1]["episodes"] == 1
