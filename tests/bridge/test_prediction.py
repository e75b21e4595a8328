"""The prediction against the simulator: exact for a lone task."""

import numpy as np
import pytest

from offramp import Placement, Status, Tier, vector_env
from offramp.splitting import branches
from predictions import forecast_s, predicted_j
from support import exactly, finish, states_of

LONE = {
    "vehicles": 1,
    "slots": 1,
    "service_vehicles": 3,
    "collaboration": None,
    "road.speed_factor": 0,
    "road.length_m": 600,
    "road.rsus": 2,
    "edge": {"cores": 2, "vms": 2},
    "cloud.power_w": 90,
    "applications": {
        "navigation": {"deadline_s": 9},
        "risk_assessment": None,
        "infotainment": None,
    },
}
DISCIPLINES = {
    "shared": {},
    "reserved": {"discipline": "reserved", "radio.v2i.shared": False, "radio.v2v.shared": False},
}


@pytest.fixture(scope="module", params=DISCIPLINES)
def env(request):
    changes = LONE | DISCIPLINES[request.param]
    with vector_env("combined", autoreset=False, jobs=True, **changes) as env:
        yield env


def servers_of(state):
    rsu = state.rsu.item()
    return {
        "cloud": (0, Tier.CLOUD),
        "covering edge": (rsu, Tier.EDGE),
        "other edge": (3 - rsu, Tier.EDGE),
        "helper": (state.helper_server.item(0), Tier.VEHICLE),
        "own": (state.own_server.item(), Tier.LOCAL),
    }


@pytest.mark.parametrize("where", ["cloud", "covering edge", "other edge", "helper", "own"])
def test_a_whole_task_takes_the_predicted_time_and_energy(env, where):
    state = env.reset(seed=0)[1]["state"]
    server, tier = servers_of(state)[where]
    whole = Placement.whole(np.array([[server]]))
    ended = finish(env, lambda state: whole)
    delay_s, feasible = branches(state, whole.server).outcome(whole.share)
    assert (ended.status.item(), ended.tier_share[0, tier]) == (Status.COMPLETED, 1)
    assert feasible.item()
    assert delay_s.item() == pytest.approx(ended.finished_s.item(), abs=1e-8)
    assert forecast_s(state, server) == pytest.approx(ended.finished_s.item(), abs=1e-8)
    assert predicted_j(state, whole.server[..., 0]).item() == exactly(ended.energy_j.item())


def test_a_split_task_ends_with_its_last_predicted_part(env):
    state = env.reset(seed=0)[1]["state"]
    servers = servers_of(state)
    server = np.array([[[servers[where][0] for where in ("own", "cloud", "helper")]]])
    split = Placement(server, np.array([[[0.1, 0.6, 0.3]]]))
    ended = finish(env, lambda state: split)
    delay_s, _ = branches(state, split.server).outcome(split.share)
    assert delay_s.item() == pytest.approx(ended.finished_s.item(), abs=1e-8)


@pytest.mark.parametrize("server", [-3, 18])
def test_an_unknown_server_is_refused(server):
    state = next(states_of("three-tier", 1, vehicles=1))
    with pytest.raises(IndexError, match="no server with that id"):
        branches(state, np.array([[[server]]]))
