"""Scenarios drawn at random, so that one set of weights learns to serve roads that it never saw."""

from contextlib import suppress
from functools import cache
from math import exp, log
from pathlib import Path
from typing import Any

import numpy as np

from offramp import Scenario, SettingError, load_scenario
from offramp.scenario.keys import resolve_scenario
from offramp_agents.candidate.crowd import capacity_gips, means_of

_MOST_VEHICLES, _MOST_IN_CITY = 80, 36
_EPISODE_S = 40
_bundled = cache(load_scenario)


class _Dice:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def chance(self, share: float) -> bool:
        return bool(self._random.random() < share)

    def between(self, low: float, high: float) -> float:
        """Each ratio is as likely as any other. Three digits are kept."""
        return float(f"{exp(self._random.uniform(log(low), log(high))):.3g}")

    def whole(self, low: int, high: int) -> int:
        return int(self._random.integers(low, high + 1))

    def one_of(self, *values: Any) -> Any:
        return values[self.whole(0, len(values) - 1)]

    def around(self, middle: float) -> list[float]:
        spread = self.one_of(0.1, 0.1, 0.3, 0.6)
        return [middle * (1 - spread), middle * (1 + spread)]


def _hardware(dice: _Dice) -> dict[str, Any]:
    cores = dice.one_of(1, 1, 1, 2, 4)
    edge_gips = dice.between(20, 100) / cores**0.5
    values: dict[str, Any] = {
        "discipline": dice.one_of(*["shared"] * 6, "fifo", "fifo", "edf"),
        "late": "drop" if dice.chance(0.15) else "finish",
        "edge": {"gips": edge_gips, "cores": cores, "vms": dice.one_of(1, 1, 1, 2, 3)},
        "cloud": {"gips": dice.between(60, 400), "vms": dice.one_of(1, 1, 2, 3, 6)},
        "wan": {"latency_s": dice.between(0.005, 0.3), "rate_bps": dice.between(2e7, 1e9)},
        "man": {"latency_s": dice.between(0.002, 0.1), "rate_bps": dice.between(1e8, 2e9)},
        "service_vehicles": dice.one_of(0, dice.whole(1, 14), dice.whole(1, 14)),
        "service": {"gips": dice.between(6, 40)},
    }
    if dice.chance(0.3):
        values["edge"]["gips"] = dice.around(edge_gips)
    if dice.chance(0.15):
        values["cloud"] = None
    if dice.chance(0.4):
        values["local"] = {"gips": dice.between(2, 15), "power_w": 10}
        values["divisible"] = dice.chance(0.6)
        if dice.chance(0.5):
            values["collaboration"] = _bundled("combined").model_dump()["collaboration"]
            values["battery"] = {"start": [0.2, 1], "capacity_j": dice.between(200, 4000)}
    return values


def _radio(dice: _Dice) -> dict[str, Any]:
    v2i: dict[str, Any] = {"bandwidth_hz": dice.between(1e7, 8e7)}
    v2i["sharing"] = dice.one_of(*["fixed"] * 5, "live", "live", "queue")
    radio = {"v2i": v2i, "v2v_range_m": dice.between(150, 700)}
    radio["v2v"] = {"bandwidth_hz": dice.between(5e6, 4e7)}
    if dice.chance(0.35):
        v2i["fading"] = "rayleigh"
    if dice.chance(0.25):
        radio["noise_w_per_hz"], v2i["path_loss"] = 3.2e-20, "tr36885-v2i"
        if dice.chance(0.3):
            v2i |= {"sharing": "channels", "channels": dice.whole(2, 6)}
    return {"radio": radio}


def _loop(dice: _Dice) -> dict[str, Any]:
    rsus, apart_m = dice.whole(2, 16), dice.between(300, 1300)
    speeds = [dice.between(15, 120) for _ in range(dice.whole(1, 10))]
    road = {"rsus": rsus, "length_m": rsus * apart_m, "segment_speeds_kmh": speeds}
    if dice.chance(0.25):
        road["rsu_radius_m"] = apart_m * dice.between(0.3, 0.6)
    return {"road": road}


def _applications(dice: _Dice, usual: Scenario) -> dict[str, Any]:
    """Three-tier's own, each somewhat changed, or from one to four new ones."""
    kinds: dict[str, Any] = {}
    holds = dice.one_of(0, 2, 2, dice.between(0.7, 4))
    if dice.chance(0.5):
        size, time = dice.between(0.3, 1.6), dice.between(0.7, 2)
        for name, kind in usual.applications.items():
            kinds[name] = {
                "input_kb": dice.around(size * float(np.mean(kind.input_kb))),
                "length_gi": dice.around(kind.mean_length_gi * dice.between(0.6, 1.6)),
                "deadline_s": time * float(np.mean(kind.deadline_s)) * dice.between(0.8, 1.25),
            }
    else:
        scale_gi = dice.between(1, 20)
        for number in range(dice.whole(1, 4)):
            length_gi = scale_gi * dice.between(0.35, 2.8)
            deadline_s = (0.05 + length_gi / 40) * dice.between(1.8, 9)
            kinds[f"kind{number}"] = {
                "input_kb": dice.around(deadline_s * dice.between(150, 2500)),
                "output_kb": deadline_s * dice.between(5, 100),
                "length_gi": dice.around(length_gi),
                "deadline_s": dice.around(deadline_s) if dice.chance(0.3) else deadline_s,
                "sensitivity": dice.one_of(0, 0.25, 0.5, 0.8, 1),
            }
    for kind in kinds.values():
        edge = min(holds * float(np.mean(kind["length_gi"])), 60)
        kind["vm_share_pct"] = {"cloud": edge / 5, "edge": edge, "vehicle": min(2.5 * edge, 100)}
    return {"applications": dict.fromkeys(usual.applications) | kinds}


def _at_utilisation(scenario: Scenario, utilisation: float, most: int) -> Scenario:
    """With the chance of a task, and if need be the fleet, that load the servers about so much."""
    more = utilisation * capacity_gips(scenario) / means_of(scenario).demand_gips
    vehicles = min(max(scenario.vehicles, round(scenario.vehicles * more)), most)
    chance = min(more * scenario.vehicles / vehicles, 1)
    changes = {"vehicles": vehicles, "task_probability": float(f"{chance:.3g}")}
    return resolve_scenario(scenario, changes, Path()).scenario


def drawn_scenario(seed: int) -> Scenario:
    """A road with its own hardware, radios, backhaul, slots, arrivals, tasks and load.

    Training draws with seeds from 2^60, so smaller ones give scenarios that it never met.
    """
    dice = _Dice(seed)
    while True:
        in_city = dice.chance(0.2)
        base = _bundled("city" if in_city else "three-tier")
        slot_s = dice.one_of(0.5, dice.between(0.05, 1), dice.between(0.05, 1))
        values = {
            "vehicles": dice.whole(8, _MOST_IN_CITY),
            "slot_s": slot_s,
            "slots": round(_EPISODE_S / slot_s),
            "arrivals": dice.one_of(*["together"] * 6, "staggered", "periodic", "poisson"),
            **_hardware(dice),
            **_radio(dice),
            **({} if in_city else _loop(dice)),
            **_applications(dice, base),
        }
        with suppress(SettingError):  # Such as a link that is too slow for any task.
            scenario = resolve_scenario(base, values, Path()).scenario
            most = _MOST_IN_CITY if in_city else _MOST_VEHICLES
            return _at_utilisation(scenario, dice.between(0.35, 1.9), most).linked()


def drawn_highway(seed: int) -> Scenario:
    """`highway` with its own radio, edge servers, tasks, objective and load."""
    dice = _Dice(seed)
    input_kb, delay = dice.between(40, 110), dice.between(0.3, 0.9)
    values = {
        "vehicles": dice.whole(10, 40),
        "arrivals": dice.one_of(*["together"] * 6, "staggered", "poisson"),
        "late": "drop" if dice.chance(0.15) else "finish",
        "radio.v2i.sharing": dice.one_of(*["live", "channels"] * 3, "fixed", "queue"),
        "radio.v2i.bandwidth_hz": dice.between(2e6, 1e7),
        "edge.gips": dice.between(4, 14),
        "edge.discipline": dice.one_of(*["shared"] * 6, "fifo", "edf"),
        "local.gips": dice.between(0.6, 2),
        "applications.task.input_kb": dice.around(input_kb),
        "applications.task.deadline_s": dice.between(0.35, 1.2),
        "objective": {"delay": delay, "vehicle_energy": 1 - delay, "late": dice.between(0.1, 1)},
    }
    return resolve_scenario(_bundled("highway"), values, Path()).scenario
