"""Both hosts on scenarios of round numbers, where many events fall in the same instant."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

from offramp import Interface, Placement, Scenario, Status, VectorEnv
from offramp.controls import usable_controls
from offramp.state import CLOUD
from support import assert_same, outcomes_of

SCENARIOS, BATCHES = 1000, 4
SHARES = np.array([(4, 0, 0), (0, 4, 0), (0, 0, 4), (2, 2, 0), (0, 2, 2), (2, 1, 1)]) / 4


def round_scenario(seed):
    """Every computation, transfer, deadline and slot lasts a whole number of 1/16 s or so."""
    pick = random.Random(seed).choice
    shared = pick([True, True, False])

    def hardware(**more):
        return {"gips": pick([2, 4, 8]), "cores": pick([1, 1, 2]), "power_w": pick([0, 8])} | more

    def channel():  # The signal is as strong as the noise, so the rate is the bandwidth.
        return {"bandwidth_hz": pick([4e6, 8e6, 16e6]), "shared": shared and pick([True, False])}

    def fibre():
        return {"rate_bps": pick([8e6, 16e6]), "latency_s": pick([0, 0.125, 0.25]), "power_w": 4}

    def application():
        share = pick([0, 25, 50, 100])
        return {
            "input_kb": pick([125, 250, 500]),
            "output_kb": pick([0, 250]),
            "length_gi": pick([0.5, 1, 2, 4]),
            "deadline_s": pick([0.5, 1, 2]),
            "sensitivity": 0.5,
            "vm_share_pct": dict.fromkeys(("cloud", "edge", "vehicle"), share),
        }

    values = {
        "vehicles": pick([1, 2, 4, 8]),
        "service_vehicles": pick([0, 1, 2]),
        "task_probability": pick([1, 1, 0.5]),
        "slots": 5,
        "slot_s": pick([0.25, 0.5, 1]),
        "arrivals": pick(["together", "together", "staggered"]),
        "divisible": pick([True, False]),
        "discipline": "shared" if shared else "reserved",
        "road": {"length_m": 400, "rsus": pick([1, 2, 4]), "segment_speeds_kmh": [pick([36, 180])]},
        "radio": {
            "power_w": 1,
            "noise_w": 1,
            "v2v_range_m": 100,
            "v2i": channel(),
            "v2v": channel(),
        },
        "man": fibre(),
        "wan": fibre(),
        "cloud": hardware(vms=pick([1, 2])),
        "edge": hardware(vms=pick([1, 2])),
        "service": hardware(),
        "local": hardware(),
        "applications": {name: application() for name in "ab"[: pick([1, 2])]},
        "battery": {"capacity_j": pick([None, None, 8])},
        "utility": {"qoe_weight": 0.5, "reference_j": 1},
    }
    return Scenario.parse(values, f"scenario {seed}"), pick(["slot", "task"])


def with_resources(seed):
    """The same with queues, radios whose rates change, relays and drops at the deadline."""
    scenario, pace = round_scenario(seed)
    pick, values = random.Random(-seed).choice, scenario.model_dump()
    for kind in ("cloud", "edge", "service", "local"):
        values[kind]["discipline"] = pick(["shared", "fifo", "edf", *[None] * (kind == "local")])
    values["radio"]["v2i"] |= {"sharing": pick(["live", "queue", "channels"]), "channels": 2}
    values["late"], values["objective"] = pick(["finish", "drop"]), {"delay": 1, "failed": 1}
    if pick([True, False, False]):
        sites = [{"x_m": 100, "vms": 0}, {"x_m": 200}, {"x_m": 300, "vms": pick([0, 1])}]
        values["road"] |= {"rsus": 3, "sites": sites, "rsu_radius_m": 80}
    return Scenario.parse(values, f"scenario {seed}"), pace


def controls_of(state):
    """Round values, which differ from task to task. Another power would make no round rate."""
    values = {"frequency": [1, 0.5], "bandwidth": [1, 3], "compute": [1, 1, 2], "channel": [0, 1]}
    names = set(usable_controls(state.scenario)) & set(values) if state.scenario.objective else ()
    return {name: np.take(values[name], state.task // len(name), mode="wrap") for name in names}


def anywhere(state):
    """A split among the vehicle, the cloud or any edge server, and the first helper."""
    scenario = state.scenario
    roadside = CLOUD + (state.selector_luck * (1 + scenario.road.rsus)).astype(int)
    server = np.stack([state.own_server, roadside, state.helper_server[..., 0]], axis=2)
    if scenario.divisible:
        return Placement(server, SHARES[(state.luck * len(SHARES)).astype(int)], controls_of(state))
    return Placement.whole(
        np.take_along_axis(server, (state.luck * 3).astype(int)[..., None], 2)[..., 0],
        **controls_of(state),
    )


def history(scenario, pace, host, seed):
    """The state at each decision, and the outcomes of each step."""
    interface = Interface(
        pace, observation="none", actions="server", reward="completion", jobs=True
    )
    with VectorEnv(scenario, interface, 1, host, autoreset=False) as env:
        info, steps = env.reset(seed=seed)[1], []
        while not (state := info["state"]).over.all():
            info = env.step(anywhere(state))[4]
            steps.append(SimpleNamespace(state=state, ended=info["outcomes"]))
    return steps


@pytest.mark.parametrize("draw", [round_scenario, with_resources])
@pytest.mark.parametrize("batch", range(BATCHES))
def test_round_scenarios_have_the_same_states_and_fates(edgecloudsim, batch, draw):
    ties, causes = 0, set()
    for seed in range(batch, SCENARIOS, BATCHES):
        scenario, pace = draw(seed)
        ours, theirs = (history(scenario, pace, host, seed) for host in ("builtin", edgecloudsim))
        for one, other in zip(ours, theirs, strict=True):
            for block in ("state", "ended"):
                mine, its = getattr(one, block), getattr(other, block)
                for name in (column.name for column in mine.columns()):
                    pair = getattr(mine, name), getattr(its, name)
                    assert pair[0].tobytes() == pair[1].tobytes(), (seed, name)
            causes.update(one.ended.status.tolist())
        decisions = [step.state.time_s[0] for step in ours]
        done = [step.ended.finished_s[step.ended.status == Status.COMPLETED] for step in ours]
        ties += np.isin(np.concatenate(done), decisions).any()
    assert ties > SCENARIOS / BATCHES / (2 if draw is round_scenario else 3)
    assert len(causes) >= 6


def test_a_task_that_ends_at_a_decision_has_left_its_vm(host):
    changes = {
        "vehicles": 1,
        "slots": 20,
        "local.gips": 6,
        "applications.risk_assessment": None,
        "applications.infotainment": None,
        "applications.navigation": {"length_gi": 3, "vm_share_pct.vehicle": 100},
    }
    assert (outcomes_of("local", "three-tier", [0], host, **changes).qoe == 1).all()


def test_parts_that_fill_a_slot_end_alike(edgecloudsim):
    changes = {"vehicles": 20, "arrivals": "staggered", "slots": 30}
    ours, theirs = (
        outcomes_of("candidate-ppo:pretrained", "combined", [0, 1], host, **changes)
        for host in ("builtin", edgecloudsim)
    )
    assert_same(ours, theirs)
