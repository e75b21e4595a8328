from contextlib import closing

import numpy as np
import pytest

import offramp
from offramp import SettingError

pytest.importorskip("stable_baselines3")

from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from offramp_agents.libraries.sb3_env import sb3_vec_env

SMALL = {"vehicles": 4, "slots": 3, "task_probability": 0.7}


@pytest.mark.parametrize("pace", ["task", "slot"])
def test_it_equals_the_librarys_own_over_single_envs(pace):
    settings = SMALL | {"pace": pace}
    single = [lambda: offramp.gymnasium_env("highway", pay_in_flight=False, **settings)] * 3
    with (
        closing(VecMonitor(sb3_vec_env("highway", 3, **settings))) as ours,
        closing(VecMonitor(DummyVecEnv(single))) as theirs,
    ):
        ours.seed(5)
        theirs.seed(5)
        assert np.array_equal(ours.reset(), theirs.reset())
        for _ in range(30):
            actions = np.full((3, *ours.action_space.shape), 0.3)
            (*got, infos), (*wanted, their_infos) = ours.step(actions), theirs.step(actions)
            assert all(map(np.array_equal, got, wanted, strict=True))
            for index in np.flatnonzero(got[2]):
                for key in ("terminal_observation", "TimeLimit.truncated"):
                    assert np.array_equal(infos[index][key], their_infos[index][key])
        assert ours.episode_count >= 6


def test_maskable_ppo_trains_on_it():
    contrib = pytest.importorskip("sb3_contrib")
    with closing(
        sb3_vec_env("three-tier", 4, actions="server", reward="predicted", **SMALL)
    ) as env:
        buffer = contrib.MaskablePPO("MlpPolicy", env, n_steps=16).learn(64).rollout_buffer
    assert not buffer.action_masks.all()
    assert buffer.action_masks[np.arange(64), buffer.actions.ravel().astype(int)].all()


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [({"controls": "power"}, "flat=True"), ({"autoreset_mode": "NextStep"}, "SameStep")],
)
def test_what_the_library_cannot_take_is_refused(settings, remedy):
    with pytest.raises(SettingError, match=remedy):
        sb3_vec_env("highway", **settings)
