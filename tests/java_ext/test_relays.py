"""RSUs that have no server of their own."""

import numpy as np
import pytest

from offramp import SettingError, Status, load_scenario, vector_env
from support import assert_same, exactly, finish, outcomes_of

SITES = [{"x_m": 1600}, {"x_m": 5000, "vms": 0}, {"x_m": 8400, "vms": 0}]
ONE_SERVER = {"road": {"rsu_radius_m": 1700, "sites": SITES}, "slots": 10}


def test_an_rsu_relays_to_the_nearest_server_round_the_loop():
    sites = [{"x_m": 100}, {"x_m": 5000, "vms": 0}, {"x_m": 7000}, {"x_m": 9500, "vms": 0}]
    road = load_scenario("three-tier", {"road": {"rsu_radius_m": 900, "sites": sites}}).road
    assert road.relays() == [0, 2, 2, 0]


def test_a_relayed_task_crosses_the_man(host):
    task = {"input_kb": 1000, "length_gi": 4, "deadline_s": 5}
    changes = ONE_SERVER | {"vehicles": 1, "slots": 1, "applications.navigation": task}
    with vector_env(num_envs=12, host=host, autoreset=False, actions="server", **changes) as env:
        state = env.reset(seed=0)[1]["state"]
        ended = finish(env, lambda state: state.rsu)
    rsu = state.rsu[:, 0]
    assert set(rsu) == {1, 2, 3}
    assert (state.rsu_server == 1).all()
    assert (state.edge_server == 1).all()
    assert (ended.server == 1).all()
    relay_s = np.where(rsu == 1, 0, 8e6 / 1e9 + 0.01)
    assert ended.finished_s == exactly(8e6 / state.v2i_rate_bps[:, 0] + relay_s + 4 / 40)


@pytest.mark.parametrize("agent", ["edge", "edge,selector=default", "greedy", "deadline-greedy"])
def test_rules_use_the_one_server(agent):
    ended = outcomes_of(agent, "three-tier", [0], **ONE_SERVER)
    assert np.mean(ended.status == Status.COMPLETED) > 0.1
    assert not np.isin(ended.server, [2, 3]).any()


def test_an_rsu_relays_to_a_reserved_server():
    alone = {"discipline": "reserved", "radio.v2i.shared": False, "radio.v2v.shared": False}
    ended = outcomes_of("edge", "three-tier", [0], **ONE_SERVER, **alone)
    assert set(ended.server[ended.status == Status.COMPLETED]) == {1}


def test_both_hosts_agree(edgecloudsim):
    assert_same(
        *(
            outcomes_of("randomss", "three-tier", [0], one, **ONE_SERVER)
            for one in ("builtin", edgecloudsim)
        )
    )


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ([{"x_m": 1, "vms": 0}], "no server to relay to"),
        ([{"x_m": 1}, {"x_m": 9, "vms": 0, "gips": 3}], "sites.1.gips has no effect"),
    ],
)
def test_sites_that_make_no_sense_are_refused(sites, message):
    with pytest.raises(SettingError, match=message):
        load_scenario("three-tier", {"road": {"rsu_radius_m": 900, "sites": sites}})
