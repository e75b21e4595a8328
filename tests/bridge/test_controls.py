"""A decision's named controls, and `power` against values worked out by hand."""

from functools import partial

import numpy as np
import pytest

from offramp import ActionError, Interface, Placement, Status, Tier, load_scenario, vector_env
from offramp.controls import CONTROLS, control_space, usable_controls
from offramp_agents.remote.service import serving
from offramp_agents.specs.registry import AgentSpec
from support import assert_same, exactly, finish, outcomes_of

# At 15 W the signal is 15 times the noise, so the rate is 4 bits per hertz; at 3 W it is 2.
LONE = {
    "vehicles": 1,
    "service_vehicles": 1,
    "slots": 1,
    "road.speed_factor": 0,
    "radio.v2v_range_m": 10_000,
    "radio.power_w": 15,
    "radio.noise_w": 1,
    "radio.v2i": {"bandwidth_hz": 8e6, "shared": False},
    "radio.v2v": {"bandwidth_hz": 4e6, "shared": False},
    "edge": {"gips": 8, "power_w": 0},
    "service": {"gips": 8, "power_w": 0},
    "applications.navigation": {"input_kb": 1000, "length_gi": 1, "deadline_s": 5},
}


class Quiet:
    """Sends every task to its RSU with a fifth of the power."""

    interface = Interface(observation="none", actions="server", reward="completion")

    def act(self, obs, info):
        return Placement.whole(info["state"].rsu, power=np.full(info["active"].shape, 0.2))


def lone_task(host, server, powers, **changes):
    """The outcomes of a task in each slot, each sent with the next of `powers`, or with none."""

    def act(state):
        power = powers[state.slot[0]]
        return Placement.whole(server(state), **{} if power is None else {"power": [[power]]})

    changes = LONE | {"slots": len(powers), "slot_s": 5} | changes
    with vector_env(host=host, autoreset=False, **changes) as env:
        return finish(env, act)


@pytest.mark.parametrize("discipline", ["shared", "reserved"])
@pytest.mark.parametrize(
    ("server", "full_s"),
    [(lambda state: state.rsu, 0.25), (lambda state: state.helper_server[..., 0], 0.5)],
    ids=["v2i", "v2v"],
)
def test_power_sets_the_rate_and_the_energy_of_its_step_only(host, server, full_s, discipline):
    ended = lone_task(host, server, [None, 0.2, None, 1], discipline=discipline)
    upload_s = full_s * np.array([1, 2, 1, 1])
    assert ended.finished_s - ended.created_s == exactly(upload_s + 1 / 8)
    assert ended.energy_j == exactly(np.array([15, 3, 15, 15]) * upload_s)


def test_an_upload_too_faint_to_end_has_no_link(host):
    ended = lone_task(host, lambda state: state.rsu, [1e-300, 1e-9, 1e-4])
    assert ended.status.tolist() == [Status.NO_LINK, Status.NO_LINK, Status.COMPLETED]


def test_controls_travel_over_grpc():
    with serving(AgentSpec(f"{__file__}:Quiet")) as name:
        ended = outcomes_of(name, "three-tier", [0], **LONE)
    assert (ended.finished_s[0], ended.energy_j[0]) == exactly((0.625, 1.5))


def test_each_task_gets_its_own_value_and_idle_rows_are_ignored():
    def act(state):
        quiet = (state.vehicle + np.arange(2)[:, None]) % 2 == 1
        power = np.where(state.active, np.where(quiet, 0.2, 1), np.nan)
        return Placement.whole(state.rsu, power=power).declining(np.zeros_like(quiet))

    others = dict.fromkeys(["applications.risk_assessment", "applications.infotainment"])
    changes = LONE | others | {"vehicles": 3, "slots": 8, "task_probability": 0.6}
    with vector_env(num_envs=2, autoreset=False, **changes) as env:
        ended = finish(env, act)
    assert 0 < len(ended.task) < 2 * 3 * 8
    assert ended.energy_j == exactly(np.where((ended.vehicle + ended.env) % 2, 1.5, 3.75))


@pytest.mark.parametrize("name", CONTROLS)
def test_the_stated_default_is_what_the_simulator_does_unasked(name):
    def halves(state, **controls):
        server = np.stack([state.own_server, state.rsu], axis=2)
        return Placement(server, np.full(server.shape, 0.5), controls)

    sharing = {"radio.v2i.sharing": "channels" if name == "channel" else "live"}
    with vector_env("highway", autoreset=False, slots=4, **sharing) as env:
        default = np.arange(20)[None] % 5 if name == "channel" else np.ones((1, 20))
        assert_same(finish(env, partial(halves, **{name: default})), finish(env, halves))


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"power": [[0]]}, "power must be above 0 and at most 1"),
        ({"power": [[1.01]]}, "power must be above 0 and at most 1"),
        ({"power": [[np.nan]]}, "nan at .0, 0.: power must be"),
        ({"power": 0.5}, r"power must be numbers of shape \(1, 1\)"),
        ({"volume": [[1]]}, "no control 'volume'; choose from power"),
    ],
)
def test_wrong_controls_are_refused_and_change_nothing(controls, message):
    with vector_env(**LONE) as env:
        rsu = env.reset(seed=0)[1]["state"].rsu
        with pytest.raises(ActionError, match=message):
            env.step(Placement.whole(rsu, **controls))
        assert env.step(Placement.whole(rsu))[4]["outcomes"].energy_j == exactly([3.75])


@pytest.mark.parametrize(
    ("sharing", "name", "value", "message"),
    [
        ("live", "frequency", 1.5, "frequency must be above 0 and at most 1"),
        ("live", "bandwidth", 0, "bandwidth must be above 0"),
        ("live", "compute", np.inf, "compute must be above 0"),
        ("live", "channel", 0, "channel needs `radio.v2i.sharing: channels`"),
        ("queue", "bandwidth", 1, "bandwidth needs `radio.v2i.sharing: live`"),
        *[("channels", "channel", one, "whole number from 0 to 4") for one in (5, -1, 0.5, np.nan)],
    ],
)
def test_a_wrong_or_unusable_control_leaves_the_episode_as_it_was(sharing, name, value, message):
    changes = {"radio.v2i.sharing": sharing, "slots": 1, "autoreset": False}
    with vector_env("highway", **changes) as env:
        expected = finish(env, lambda state: Placement.whole(state.rsu))
        rsu = env.reset(seed=0)[1]["state"].rsu
        with pytest.raises(ActionError, match=message):
            env.step(Placement.whole(rsu, **{name: np.full(rsu.shape, value)}))
        assert sorted(env.step(Placement.whole(rsu))[4]["outcomes"].cost) == sorted(expected.cost)


def test_a_scenario_names_the_controls_that_it_can_use():
    assert usable_controls(load_scenario("three-tier")) == ("power", "compute")
    assert usable_controls(load_scenario("partial")) == ("power", "frequency")
    with pytest.raises(ActionError, match="frequency needs a `local` processor"):
        control_space(load_scenario("three-tier"), ["frequency"])


def test_both_ends_of_the_space_complete():
    box = control_space(load_scenario("three-tier"), ["power"])["power"]
    ended = lone_task("builtin", lambda state: state.rsu, [box.low, box.high])
    assert ended.status.tolist() == [Status.COMPLETED, Status.COMPLETED]


def test_the_state_names_each_servers_tier():
    with vector_env("combined", vehicles=2, service_vehicles=1, **{"road.rsus": 2}) as env:
        tiers = env.reset(seed=0)[1]["state"].server_tier
    assert tiers.tolist() == [[Tier.CLOUD] + 2 * [Tier.EDGE] + 3 * [Tier.VEHICLE]]


@pytest.mark.parametrize("tier", [Tier.EDGE, Tier.VEHICLE])
def test_a_predicted_reward_follows_the_power(tier):
    with vector_env(autoreset=False, discipline="reserved", reward="delay", **LONE) as env:
        state = env.reset(seed=0)[1]["state"]
        server = state.rsu if tier == Tier.EDGE else state.helper_server[..., 0]
        _, reward, _, _, info = env.step(Placement.whole(server, power=[[0.2]]))
    assert info["outcomes"].finished_s.item() == exactly(0.625 if tier == Tier.EDGE else 1.125)
    assert reward.item() == pytest.approx(-info["outcomes"].finished_s.item() / 5)
