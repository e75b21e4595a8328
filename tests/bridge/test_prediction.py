"""The prediction against the simulator: exact for a lone task."""

from itertools import product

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


STANDING = {"vehicles": 1, "slots": 1, "road.speed_factor": 0, "applications.task.deadline_s": 9}
RESOURCES = {
    **{name: {"radio.v2i.sharing": name} for name in ("fixed", "live", "queue", "channels")},
    "fifo": {"edge.discipline": "fifo", "edge.kappa": 1e-28},
    "edf": {"edge.discipline": "edf", "local.discipline": "edf", "local.power_w": 2},
    "relay": {"road": {"rsu_radius_m": 1001, "sites": [{"x_m": 0, "vms": 0}, {"x_m": 1}]}},
}


@pytest.mark.parametrize("changes", RESOURCES.values(), ids=RESOURCES)
def test_a_lone_task_follows_its_power_and_frequency(changes):
    controls = {"power": np.array([[0.2]]), "frequency": np.array([[0.6]])}
    with vector_env("highway", autoreset=False, jobs=True, **STANDING | changes) as env:
        for seed, name in product(range(2), ("own_server", "rsu")):
            state = env.reset(seed=seed)[1]["state"]
            whole = Placement.whole(getattr(state, name), **controls)
            ended = finish(env, lambda state, whole=whole: whole, seed)
            delay_s = branches(state, whole.server, controls).delay_s(1.0)
            assert delay_s.item() == pytest.approx(ended.finished_s.item(), abs=1e-8)
            joules = predicted_j(state, ended.server[None], controls)
            assert joules.item() == pytest.approx(ended.energy_j.item(), abs=1e-7)


def test_a_task_for_a_distant_relay_is_predicted_at_the_server_behind_it():
    sites = [{"x_m": 0, "radius_m": 1001, "gips": 2}, {"x_m": 1, "y_m": 9, "radius_m": 1, "vms": 0}]
    with vector_env("highway", autoreset=False, **STANDING, road={"sites": sites}) as env:
        state, whole = env.reset(seed=0)[1]["state"], Placement.whole(np.array([[2]]))
        ended = finish(env, lambda state: whole)
    assert ended.server.item() == state.rsu.item() == 1
    delay_s = branches(state, whole.server).delay_s(1.0)
    assert delay_s.item() == pytest.approx(ended.finished_s.item(), abs=1e-8)
    for unknown in (-3, state.scenario.servers):
        with pytest.raises(IndexError, match="no server with that id"):
            branches(state, np.array([[[unknown]]]))


@pytest.mark.parametrize("where", ["own_server", "rsu"])
@pytest.mark.parametrize("sharing", ["live", "queue", "channels"])
def test_a_task_waits_for_its_vehicles_last_upload_or_local_part(sharing, where):
    row = {"vehicle": 0, "input_kb": 2000, "length_gi": 0.05, "deadline_s": 9}
    changes = {"vehicles": 1, "slots": 1, "road.speed_factor": 0, "edge.cores": 2}
    changes |= {"radio.v2i": {"sharing": sharing, "fading": "none"}}
    changes |= {"workload": [row | {"time": 0}, row | {"time": 0.01}]}
    expected = []

    def act(state):
        server = getattr(state, where)
        if state.active.item():
            forecast = forecast_s(state, server.item())
            expected.append((branches(state, server).delay_s(1.0).item(), forecast))
        return Placement.whole(server)

    with vector_env("highway", autoreset=False, jobs=True, **changes) as env:
        ended = finish(env, act)
    first_s, second_s = ended.finished_s - ended.created_s
    assert second_s > 1.5 * first_s
    assert expected[1] == pytest.approx((second_s, second_s), abs=1e-7)


def test_an_upload_that_shares_a_radio_has_less_noise():
    changes = STANDING | {"vehicles": 3, "road.rsus": 1, "radio.v2i.sharing": "fixed"}
    with vector_env("highway", autoreset=False, pace="task", **changes) as env:
        state = env.reset(seed=0)[1]["state"]
        for _ in range(2):
            state = env.step(Placement.whole(state.rsu))[4]["state"]
        upload_s, task = branches(state, state.rsu).send_s.item(), state.task.item()
        ended = finish(env, lambda state: Placement.whole(state.rsu))
    assert upload_s * state.power_w.item() == pytest.approx(ended.vehicle_energy_j[task])


@pytest.mark.parametrize("server", [-3, 18])
def test_an_unknown_server_is_refused(server):
    state = next(states_of("three-tier", 1, vehicles=1))
    with pytest.raises(IndexError, match="no server with that id"):
        branches(state, np.array([[[server]]]))
