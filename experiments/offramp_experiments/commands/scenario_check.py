"""`offramp scenario NAME --check`: what a scenario implies, from a sample of its own tasks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offramp import (
    Interface,
    Placement,
    Scenario,
    SettingError,
    State,
    Tier,
    VectorEnv,
    load_scenario,
)
from offramp.rehearsal.outcomes import Predicted, predict
from offramp.state import CLOUD, DECLINE, NOBODY, Array

_SAMPLE = 2000
"""About this many tasks are drawn."""
_MOST_EPISODES, _MOST_STEPS = 32, 2000
_TIERS = {"own vehicle": Tier.LOCAL, "edge": Tier.EDGE, "cloud": Tier.CLOUD, "helper": Tier.VEHICLE}


class _Tasks(NamedTuple):
    """Arrays along the sampled tasks. `lone` is [fields of `Predicted`, tiers, tasks]."""

    input_bits: Array
    length_gi: Array
    deadline_s: Array
    v2i_bps: Array
    v2v_bps: Array
    lone: Array


@dataclass(frozen=True)
class Implied:
    """Rates are for one simulation."""

    tasks: _Tasks
    tasks_per_s: float
    capacity_gips: dict[Tier, float]
    """Of all cores of each tier that the scenario has."""
    radios: int
    """How many uploads the roadside carries at their full rates; 0 if it has no such limit."""

    @property
    def offered_gips(self) -> float:
        return self.tasks_per_s * float(self.tasks.length_gi.mean())

    @property
    def radio_load(self) -> float:
        """At the median rate, since a few deep fades would rule a mean time."""
        rates_bps = self.tasks.v2i_bps[self.tasks.v2i_bps > 0]
        offered_bps = self.tasks_per_s * self.tasks.input_bits.mean()
        return float(offered_bps / np.median(rates_bps) / self.radios)


def _server_in(state: State, tier: Tier) -> Array:
    """The own processor, the covering RSU's server, the cloud, or the helper with the best link."""
    if tier == Tier.VEHICLE and state.helper_server.shape[2]:
        best = state.helper_rate_bps.argmax(axis=2)[..., None]
        return np.take_along_axis(state.helper_server, best, axis=2)[..., 0]
    if tier == Tier.CLOUD and state.scenario.cloud:
        return np.full(state.active.shape, CLOUD)
    servers = {Tier.LOCAL: state.own_server, Tier.EDGE: state.rsu_server}
    return servers.get(tier, np.full(state.active.shape, NOBODY))


def _tasks_of(state: State) -> _Tasks:
    """An outcome is NaN where the tier is out of the task's reach."""
    lone = []
    for tier in _TIERS.values():
        server = _server_in(state, tier)
        linked = (server != NOBODY) & ((tier != Tier.CLOUD) | (state.rsu != NOBODY))
        lone.append(np.where(linked, predict(state, Placement.whole(server), alone=True), np.nan))
    v2v_bps = state.helper_rate_bps.max(axis=2, initial=0)
    sizes = state.input_bits, state.length_gi, state.deadline_s, state.v2i_rate_bps, v2v_bps
    deciding = state.active & ~state.over[:, None]
    return _Tasks(*(array[..., deciding] for array in (*sizes, np.stack(lone, axis=1))))


def _capacities(state: State) -> dict[Tier, float]:
    scenario, gips = state.scenario, (state.gips * state.vms * state.cores).mean(axis=0)
    first_service = scenario.servers - scenario.service_vehicles
    own = gips[1 + scenario.road.rsus : first_service].sum()
    tiers = {
        Tier.LOCAL: own,
        Tier.EDGE: gips[1 : 1 + scenario.road.rsus].sum(),
        Tier.CLOUD: gips[CLOUD],
        Tier.VEHICLE: gips[first_service:].sum(),
    }
    return {tier: float(total) for tier, total in tiers.items() if total > 0}


def _tasks_per_s(scenario: Scenario, on_road: float) -> float:
    """Vehicles of a trace make tasks only while they are on the road."""
    return scenario.tasks_per_slot / scenario.slot_s * (1 if scenario.workload else on_road)


def implied_by(scenario: Scenario) -> Implied:
    """Declines every task of some episodes, so that each one meets an empty system."""
    interface = Interface(pace="slot", actions="server", observation="none", reward="completion")
    episodes = int(np.clip(_SAMPLE / max(scenario.tasks_per_slot, 1) / 8, 1, _MOST_EPISODES))
    samples: list[_Tasks] = []
    on_road, count = [], 0
    with VectorEnv(scenario, interface, episodes, autoreset=False) as env:
        state = first = env.reset(seed=0)[1]["state"]
        # A table is read on, since its later rows may differ from its first.
        wanted = np.inf if scenario.workload else _SAMPLE
        while count < wanted and len(samples) < _MOST_STEPS and not state.over.all():
            samples.append(_tasks_of(state))
            on_road.append(state.on_road.mean())
            count += len(samples[-1].length_gi)
            state = env.step(Placement.whole(np.full(state.active.shape, DECLINE)))[4]["state"]
    if not count:
        raise SettingError("No task was made in a sample of this scenario's episodes.")
    v2i = scenario.radio.v2i
    each = round(v2i.bandwidth_hz / v2i.solo_hz) if v2i.divided else 0
    return Implied(
        _Tasks(*(np.concatenate(column, axis=-1) for column in zip(*samples, strict=True))),
        _tasks_per_s(scenario, float(np.mean(on_road))),
        _capacities(first),
        each * scenario.road.rsus,
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _table(title: str, heads: list[str], rows: dict[str, list[str]]) -> Iterator[str]:
    yield ""
    yield title
    for name, cells in ({"": heads} | rows).items():
        aligned = (cell.rjust(max(len(head), 6)) for cell, head in zip(cells, heads, strict=True))
        yield f"  {name:18}" + "  ".join(aligned)


def _loads(implied: Implied) -> Iterator[str]:
    names = {"own vehicles": Tier.LOCAL, "edge": Tier.EDGE, "cloud": Tier.CLOUD}
    names["service vehicles"] = Tier.VEHICLE
    gips = {
        name: implied.capacity_gips[one]
        for name, one in names.items()
        if one in implied.capacity_gips
    }
    gips["all together"] = sum(gips.values())
    rows = {name: [_number(one), _number(implied.offered_gips / one)] for name, one in gips.items()}
    if implied.radios and implied.tasks.v2i_bps.any():
        rows["RSU radios"] = ["", _number(implied.radio_load)]
    title = "Offered load over capacity, if all tasks went there. Above 1, it cannot keep up."
    yield from _table(title, ["GIPS", "load"], rows)


def _rates(tasks: _Tasks) -> Iterator[str]:
    rows = {}
    for name, rate_bps in (("to the RSU", tasks.v2i_bps), ("to a helper", tasks.v2v_bps)):
        if (linked := rate_bps > 0).any():
            mbps = np.percentile(rate_bps[linked], [5, 50, 95]) / 1e6
            rows[name] = [*map(_number, mbps), f"{linked.mean():.0%}"]
    title = "Rates in Mbit/s, alone on the air and at full power."
    yield from _table(title, ["5%", "median", "95%", "in reach"], rows)


def _lone(tasks: _Tasks, costs: bool) -> Iterator[str]:
    rows = {}
    for index, name in enumerate(_TIERS):
        reached = ~np.isnan(tasks.lone[0, index])
        if reached.any():
            lone = Predicted(*tasks.lone[:, index, reached])
            energy_j = lone.vehicle_energy_j + lone.server_energy_j
            columns = [lone.service_s, lone.vehicle_energy_j, energy_j] + [lone.cost] * costs
            on_time = (lone.completed > 0) & (lone.service_s <= tasks.deadline_s[reached])
            shown = lone.completed == lone.completed.max()  # Those that complete, if any do.
            medians = (_number(np.median(column[shown])) for column in columns)
            rows[name] = [*medians, f"{on_time.mean():.0%}"]
    heads = ["time (s)", "vehicle (J)", "in all (J)", *["cost"] * costs, "on time"]
    yield from _table("A whole task, alone and with default controls: medians.", heads, rows)


def check_text(name: str) -> str:
    scenario = load_scenario(name)
    implied = implied_by(scenario)
    tasks = implied.tasks
    lines = [
        f"{_number(implied.tasks_per_s)} tasks a second. In a sample of {len(tasks.length_gi):,}, "
        f"the mean task has {_number(tasks.input_bits.mean() / 1e6)} Mbit, "
        f"{_number(tasks.length_gi.mean())} GI and {_number(tasks.deadline_s.mean())} s to finish.",
        *_loads(implied),
        *_rates(tasks),
        *_lone(tasks, scenario.objective is not None),
    ]
    return "\n".join(lines) + "\n"
