"""Controls as actions: as a dict and as one flat array, through every interface."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

import offramp
from offramp import ActionError, Interface, Placement, SettingError, load_scenario, vector_env
from offramp.resource_observation import FEATURES, resources
from offramp_agents.checker import check_agent
from offramp_agents.protocol import AgentError
from offramp_agents.remote.service import serving
from offramp_agents.specs.registry import AgentSpec
from support import assert_same, finish, outcomes_of

pytestmark = pytest.mark.filterwarnings("ignore:.*(Box observation space m|symmetric and normal)")
SMALL = {"vehicles": 6, "slots": 4}
CHANNELS = {"radio.v2i.sharing": "channels"}
CASES = [
    ("highway", {}),
    ("highway", {"controls": "all", "task_probability": 0.6}),
    ("highway", {"controls": "all", "actions": "tier"} | CHANNELS),
    ("highway", {"controls": "all", "actions": "server", "flat": True} | CHANNELS),
    ("highway", {"actions": "spread", "task_probability": 0.6}),
    ("three-tier", {"flat": True}),
    ("partial", {"actions": "split", "controls": "frequency"}),
    ("partial", {"actions": "split", "controls": ["power"], "flat": True}),
]


def by_hand(state):
    sent = state.luck
    server = np.stack([state.own_server, state.rsu], axis=2)
    return Placement(
        server,
        np.stack([1 - sent, sent], axis=2),
        frequency=0.1 + 0.9 * state.selector_luck,
        compute=1e-6 ** (1 - sent),
        channel=state.task % 5,
    )


def as_dict(state):
    return {"action": state.luck, **by_hand(state).controls}


def as_flat(state):
    fractions = np.stack([state.luck, state.selector_luck, state.luck], axis=2)
    return np.concatenate([fractions, 0.2 + 0.3 * np.eye(5)[state.task % 5]], axis=2)


class Keyed:
    interface = Interface(controls=["channel", "compute", "frequency"], selector="default")

    def act(self, obs, info):
        return as_dict(info["state"])


class Flat:
    interface = replace(Keyed.interface, flat=True)

    def act(self, obs, info):
        return as_flat(info["state"])


class OwnEyes(Flat):
    interface = replace(Flat.interface, observation=lambda state: state.luck[..., None])


class Broken(Keyed):
    def act(self, obs, info):
        return super().act(obs, info) | {"compute": info["state"].luck * np.nan}


class Restless(Keyed):
    def act(self, obs, info):
        speed = np.random.default_rng().uniform(0.5, 1, obs.shape[:2])
        return super().act(obs, info) | {"frequency": speed}


@pytest.mark.parametrize("agent", ["Keyed", "Flat", "OwnEyes"])
def test_each_form_does_what_the_placement_does_in_process_and_over_grpc(agent):
    with vector_env("highway", autoreset=False, **SMALL, **CHANNELS) as env:
        expected = finish(env, by_hand)
    here = outcomes_of(f"{__file__}:{agent}", "highway", [0], **SMALL, **CHANNELS)
    assert here.cost == pytest.approx(expected.cost, rel=1e-9)
    with serving(AgentSpec(f"{__file__}:{agent}")) as name:
        assert_same(outcomes_of(name, "highway", [0], **SMALL, **CHANNELS), here)


def test_a_wrong_control_names_the_agent_too():
    with serving(AgentSpec(f"{__file__}:Broken")) as served:
        for name in (f"{__file__}:Broken", served):
            with pytest.raises(offramp.OfframpError, match=r"Broken.*nan at .0, 0.: compute must"):
                outcomes_of(name, "highway", [0], **SMALL, **CHANNELS)


def test_the_checker_compares_controls():
    scenario = load_scenario("highway", SMALL | CHANNELS)
    assert len(list(check_agent(f"{__file__}:Keyed", scenario))) == 4
    with pytest.raises(AgentError, match="a second one acts otherwise"):
        list(check_agent(f"{__file__}:Restless", scenario))


def corner(space, end):
    if isinstance(space, Dict):
        return {key: corner(part, end) for key, part in space.items()}
    return getattr(space, end) if isinstance(space, Box) else space.sample()


@pytest.mark.parametrize(("scenario", "settings"), CASES)
def test_every_view_passes_its_checks_and_takes_the_corners_of_its_space(scenario, settings):
    settings = SMALL | settings
    with offramp.parallel_env(scenario, **settings) as env:
        parallel_api_test(env)
        infos = env.reset(seed=0)[1]
        env.step({v: env.action_space(v).sample(infos[v].get("action_mask")) for v in env.agents})
        for end in ("low", "high"):
            env.step({v: corner(env.action_space(v), end) for v in env.agents})
    with offramp.gymnasium_env(scenario, **settings) as env:
        check_env(env, skip_render_check=True)
        env.step(env.action_space.sample(env.reset(seed=0)[1].get("action_mask")))
    for pace in ("slot", "task"):
        env = offramp.gymnasium_vector_env(scenario, 2, pace=pace, **settings)
        env.reset(seed=0)
        for end in ("low", "high", "low", "high"):
            obs, reward, *_ = env.step(corner(env.action_space, end))
            assert obs in env.observation_space
            assert np.isfinite(reward).all()
        env.close()


def test_the_spaces_of_highway():
    share = Box(0, 1, (1,))
    with gymnasium.make("offramp/Highway-v0") as env:
        assert (env.observation_space.shape, env.action_space) == ((len(FEATURES),), share)
    with offramp.gymnasium_env("highway", controls=["power", "channel"], **CHANNELS) as env:
        assert env.action_space == Dict(action=share, power=Box(0.01, 1, (1,)), channel=Discrete(5))
    with offramp.gymnasium_env("highway", controls="all", flat=True) as env:
        assert env.action_space == Box(0, 1, (5,))


def test_flat_choices_are_read_by_argmax():
    def tiers(state):
        return (state.luck * 3).astype(int)

    with vector_env(autoreset=False, **SMALL) as env:
        expected = finish(env, tiers)
    with vector_env(autoreset=False, flat=True, **SMALL) as env:
        assert_same(finish(env, lambda state: 0.4 + 0.1 * np.eye(3)[tiers(state)]), expected)


HALF = np.array([0.5])
GOOD = {"action": HALF, "power": HALF}


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (GOOD | {"power": HALF * np.nan}, "nan.*power|power.*nan"),
        (GOOD | {"power": HALF * 3}, "1.5.*power|power.*1.5"),
        (GOOD | {"power": HALF * 0}, "power"),
        (GOOD | {"power": np.ones(2)}, "power"),
        (GOOD | {"action": HALF * 3}, "1.5.*share|action.*1.5"),
        (GOOD | {"channel": HALF}, "channel needs `radio.v2i.sharing: channels`"),
        (GOOD | {"compute": HALF}, "compute is not among the `controls`"),
        ({"action": HALF}, "power is missing"),
        (HALF, "must be a dict with the keys action, power"),
    ],
)
def test_a_wrong_dict_is_named_and_moves_nothing(wrong, message):
    def batched(action):
        if isinstance(action, dict):
            return {key: value[None] for key, value in action.items()}
        return action[None]

    views = {
        offramp.gymnasium_env: lambda action: action,
        offramp.parallel_env: lambda action: {"vehicle_0": action},
        offramp.gymnasium_vector_env: batched,
        vector_env: lambda action: batched(batched(action)),
    }
    for make, wrapped in views.items():
        env = make("highway", controls="power", vehicles=1)
        env.reset(seed=0)
        expected = str(env.step(wrapped(GOOD))[:2])
        env.reset(seed=0)
        with pytest.raises(ActionError, match=message):
            env.step(wrapped(wrong))
        assert str(env.step(wrapped(GOOD))[:2]) == expected
        env.close()


@pytest.mark.parametrize("value", [np.nan, -0.1, 1.1])
def test_a_wrong_flat_number_names_its_control(value):
    settings = {"controls": "all", "flat": True, "vehicles": 1}
    action = np.array([1, 1, value, 1, 1])
    with offramp.gymnasium_env("highway", **settings) as env:
        env.reset(seed=0)
        with pytest.raises(ActionError, match="number 2, for frequency, must be from 0 to 1"):
            env.step(action)
        assert env.view.state.step == 0
    with offramp.parallel_env("highway", **settings) as env:
        env.reset(seed=0)
        with pytest.raises(ActionError, match="number 2, for frequency"):
            env.step({"vehicle_0": action})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"controls": "frequency"}, "frequency needs a `local` processor"),
        ({"controls": ["volume"]}, "no control 'volume'"),
        ({"controls": 3}, "controls must be a list of names"),
        ({"flat": "yes"}, "flat must be True or False"),
        ({"flat": True, "actions": lambda state, server: server}, "Say which actions"),
    ],
)
def test_wrong_settings_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        vector_env("three-tier", **settings)


@pytest.mark.parametrize("rsus", [1, 4])
def test_spread_gives_the_shortest_tasks_the_idlest_servers(rsus):
    with vector_env("highway", actions="spread", vehicles=2, **{"road.rsus": rsus}) as env:
        state = env.reset(seed=0)[1]["state"]
        placed = env.scheme.place(state, np.tile([0.8, 0.25], (1, 2, 1)))
        with pytest.raises(ActionError, match="both shares must be from 0 to 1"):
            env.step(np.tile([0.8, 1.25], (1, 2, 1)))
    shares = [0.2, 0.2, 0.6] if rsus > 1 else [0.2, 0.8, 0]
    assert placed.share[0] == pytest.approx(np.array([shares] * 2))
    assert (placed.server[..., 0] == state.own_server).all()
    assert set(placed.server[..., 1:][placed.share[..., 1:] > 0]) == set(range(1, rsus + 1))
    assert placed.server[0, state.length_gi.argmin(), 1] == state.rsu[0, state.length_gi.argmin()]


def test_the_observation_shows_the_cell_mates_of_this_step():
    with vector_env("highway", 3, task_probability=0.8) as env:
        obs, info = env.reset(seed=0)
    state, seen = info["state"], dict(zip(FEATURES, np.moveaxis(obs, 2, 0), strict=True))
    active, upload_s = state.active, state.input_bits / state.v2i_rate_bps
    mates = (state.rsu[..., None] == state.rsu[:, None]) & active[:, None] & ~np.eye(20, dtype=bool)
    quicker = mates & (upload_s[:, None] < upload_s[..., None])
    for name, value, half in [
        ("cell_tasks", mates.sum(axis=2), 4),
        ("quicker_tasks", quicker.sum(axis=2), 4),
        ("cell_bits", (mates * state.input_bits[:, None]).sum(axis=2), 2e6),
        ("edge_new_work", (mates * state.length_gi[:, None]).sum(axis=2) / 10, 0.25),
        ("upload_time", upload_s, 0.5 / 8),
    ]:
        assert seen[name][active] == pytest.approx((value / (value + half))[active], abs=1e-6)
    assert not obs[~active].any()


def test_the_observation_shows_each_channels_interference():
    with vector_env("highway", pace="task", controls="channel", **CHANNELS) as env:
        env.reset(seed=0)
        obs = env.step({"action": [[1]], "channel": [[3]]})[0]
    assert obs[0, 0, len(FEATURES) + 2 :][:5].nonzero()[0].tolist() == [3]


ROWS = [{"time": 0, "vehicle": 1, "input_kb": 900, "length_gi": 7, "deadline_s": 2}]
SITES = [
    {"x_m": 300, "y_m": 0, "radius_m": 300},
    {"x_m": 1500, "y_m": 0, "radius_m": 400, "vms": 0},
]


@pytest.mark.parametrize(
    ("scenario", "changes"),
    [
        *[("highway", {"radio.v2i.sharing": one}) for one in ("fixed", "queue", "channels")],
        ("highway", {"workload": ROWS}),
        ("highway", {"road.sites": SITES, "slots": 4}),
        ("three-tier", {}),
    ],
)
def test_the_observation_stays_between_0_and_1(scenario, changes):
    settings = {"actions": "tier", "observation": "resources", "slots": 4} | changes
    with vector_env(scenario, 2, **settings) as env:
        obs, info = env.reset(seed=0)
        assert obs[..., 0].max() > 0.5
        for _ in range(4):
            assert 0 <= obs.min() <= obs.max() <= 1
            np.testing.assert_array_equal(obs, resources(info["state"]))
            obs, *_, info = env.step(np.ones(obs.shape[:2], int))
