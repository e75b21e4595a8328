"""The standard environments, plug-ins and served agents on an attached application."""

import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import offramp
from agent_tools import OWN, TEN_LINES
from kiosk import build_kiosk
from offramp import ActionError, SettingError
from offramp.attach import AppEnv, load_application
from offramp_agents.remote.service import serving
from offramp_agents.specs.registry import AgentSpec
from support import app_tasks

pytestmark = pytest.mark.filterwarnings("ignore:.*(Box observation space m|not having a spec)")
SHORT = {"minutes": 1, "warm_up_minutes": 0, "vehicles": 20}


@pytest.fixture(scope="module")
def name(edgecloudsim, tmp_path_factory):
    return f"app:{build_kiosk(tmp_path_factory.mktemp('kiosk'), edgecloudsim)}"


def test_the_api_tests_pass(name):
    with offramp.parallel_env(name, **SHORT) as env:
        parallel_api_test(env)
        assert env.agents == []
    parallel_seed_test(lambda: offramp.parallel_env(name, **SHORT))
    with offramp.gymnasium_env(name, **SHORT) as env:
        check_env(env)


def test_each_device_is_paid_for_its_own_tasks(name):
    paid, earned = np.zeros(20), np.zeros(20)
    with AppEnv(load_application(name, SHORT)) as arrays:
        info = arrays.reset(seed=3)[1]
        while info["active"].any():
            info = arrays.step([0])[4]
            np.add.at(earned, info["outcomes"].vehicle, 2 * info["outcomes"].reward)
    functions = {"reward": lambda ended: 2 * ended.reward, "observation": lambda s: s.obs[..., :2]}
    with offramp.parallel_env(name, **SHORT, **functions) as env:
        assert env.reset(seed=3)[0]["vehicle_0"].shape == (2,)
        while env.agents:
            paid += list(env.step(dict.fromkeys(env.agents, 0))[1].values())
    assert earned.sum() > 0
    assert paid == pytest.approx(earned)


def test_the_vector_env_restarts_each_simulation_by_itself(name):
    envs = offramp.gymnasium_vector_env(name, 2, **SHORT)
    envs.reset(seed=0)
    ended = np.array([envs.step(np.zeros(2, int))[3] for _ in range(600)])
    envs.close()
    assert ended.any(axis=0).all()
    assert (ended[:, 0] != ended[:, 1]).any()


def test_a_plug_in_acts_the_same_in_process_and_served(name):
    application, spec = load_application(name, SHORT).linked(), AgentSpec(f"{OWN}:by_luck")
    [here] = app_tasks(spec.make(application), application, [0])
    with serving(spec) as address:
        [served] = app_tasks(AgentSpec(address).make(application), application, [0])
    assert set(here.target) == {0, 1}
    pd.testing.assert_frame_equal(here, served, check_exact=True)


def test_what_does_not_fit_an_application_is_refused(name):
    application = load_application(name, SHORT).linked()
    with pytest.raises(SettingError, match="no `interface`"):
        AgentSpec(TEN_LINES).make(application)
    with pytest.raises(ActionError, match=r"Agent .*Faulty.*not a finite number"):
        list(app_tasks(AgentSpec(f"{OWN}:Faulty,fault=nan").make(application), application, [0]))
    for settings in ({"selector": "ss"}, {"reward": "utility"}, {"render_mode": "rgb_array"}):
        with pytest.raises(SettingError, match="An application"):
            offramp.parallel_env(name, **SHORT, **settings)
