"""What a placement would cost in time and energy, from the facts at its decision.

Each equation is one small function, for compiled loops to call:

    way = route(facts, env, row, server)
    joules = energy_j(facts, env, row, server, way, upload_s(way, 1))

`facts_of(state)` gives such a loop its `facts`. From Python, `offramp.splitting.branches` predicts
the times of a whole batch.
"""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from offramp.compiled import compiled
from offramp.scenario.keys import Scenario
from offramp.state import NOBODY, Array, Discipline, State, Tier

LEAST_AVAILABLE = 0.05
"""A full server is predicted to keep this share of its speed."""
SLACK_S = 1e-9
"""A finish this close to a limit has met it, as in the simulator."""
_ROUNDING = 1e-12
"""Lets shares that add up to exactly 100% fit. It is less than the least that a VM counts."""

in_loop = compiled(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For a function that takes many arrays, and that only compiled loops call. It cannot make arrays.

Numba would otherwise count a reference to each array at each call, which outweighs the arithmetic.
"""


class Network(NamedTuple):
    """A scenario's links."""

    has_cloud: bool
    v2i_shared: bool
    v2v_shared: bool
    wan_rate_bps: float
    wan_latency_s: float
    wan_power_w: float
    man_rate_bps: float
    man_latency_s: float
    man_power_w: float
    v2i_hz: float
    """The bandwidth of an upload that is alone on the air, like `v2v_hz`."""
    v2v_hz: float
    v2i_channels: int
    """How many uploads an RSU takes side by side before they slow each other."""
    v2i_in_turn: bool
    """Whether an RSU takes one upload at a time."""
    noise_per_hz: bool
    """Whether an upload with less bandwidth also has less noise."""


class Facts(NamedTuple):
    """All that a prediction reads: two things from the scenario, then columns of the state."""

    network: Network
    vm_shares: Array
    """[applications, 3]: the share of a cloud, edge and vehicle VM that a whole task holds."""
    active: Array
    application: Array
    input_bits: Array
    output_bits: Array
    length_gi: Array
    deadline_s: Array
    power_w: Array
    own_server: Array
    rsu: Array
    v2i_rate_bps: Array
    dwell_s: Array
    unsent_bits: Array
    helper_count: Array
    helper_server: Array
    helper_rate_bps: Array
    helper_contact_s: Array
    server_tier: Array
    discipline: Array
    gips: Array
    vms: Array
    cores: Array
    compute_w: Array
    held_share: Array
    wait_s: Array
    job_count: Array
    uploads: Array
    battery: Array


_columns = attrgetter(*Facts._fields[Facts._fields.index("active") :])


def _vm_shares(scenario: Scenario) -> Array:
    shares = [application.vm_share_pct for application in scenario.applications.values()]
    return np.array([(share.cloud, share.edge, share.vehicle) for share in shares]) / 100


def _constants(scenario: Scenario) -> tuple[Any, ...]:
    radio, fibres = scenario.radio, (scenario.wan, scenario.man)
    wired = [float(value) for one in fibres for value in (one.rate_bps, one.latency_s, one.power_w)]
    v2i = radio.v2i
    network = Network._make(
        (
            scenario.cloud is not None,
            v2i.divided,
            radio.v2v.divided,
            *wired,
            float(v2i.solo_hz),
            float(radio.v2v.solo_hz),
            v2i.channels if v2i.sharing == "channels" else 1,
            v2i.sharing == "queue",
            radio.noise_w_per_hz is not None,
        )
    )
    return network, _vm_shares(scenario)


def _adjustments(scenario: Scenario) -> tuple[bool, bool]:
    """Whether any processor queues, and whether uploads take turns or interfere."""
    queues = bool(scenario.disciplines & {"fifo", "edf"})
    return queues, scenario.radio.v2i.sharing in ("queue", "channels")


def _changed(facts: Facts, arrays: Mapping[str, Array]) -> Facts:
    for array in arrays.values():
        array.flags.writeable = False  # As the state's are, or the loops would compile again.
    return facts._replace(**arrays)  # type: ignore[arg-type]


def _rate_at(rate_bps: Array, bandwidth_hz: float, fraction: Array) -> Array:
    """Shannon's rate, with the signal that gave `rate_bps` scaled by that fraction."""
    nats_hz = bandwidth_hz / np.log(2)
    return nats_hz * np.log1p(fraction * np.expm1(rate_bps / nats_hz))


def _queue_waits(state: State) -> Array:
    """A part waits in a queue for the backlog, unless a core is free."""
    full = state.job_count >= state.vms * state.cores
    return np.where(state.discipline >= Discipline.FIFO, state.backlog_s * full, state.wait_s)


def _on_the_air(state: State, channel: Array | None) -> dict[str, Array]:
    """What a new upload meets under `queue` or `channels`, which replaces the count of uploads."""
    radio = state.scenario.radio
    uploads = np.where(state.server_tier == Tier.EDGE, 0, state.uploads)
    if radio.v2i.sharing == "queue":
        ahead_bits = np.maximum(state.unsent_bits, state.at(state.cell_bits, state.rsu))
        return {"uploads": uploads, "unsent_bits": ahead_bits}
    channel = state.vehicle % radio.v2i.channels if channel is None else channel.astype(np.intp)
    heard_w = state.interference_w[np.arange(len(channel))[:, None], state.rsu, channel]
    # An upload starts when its vehicle's last has ended, so it is not disturbed by that one.
    clear = 1 / (1 + heard_w * (state.unsent_bits == 0) / radio.noise_in(radio.v2i.solo_hz))
    rate_bps = _rate_at(state.v2i_rate_bps, radio.v2i.solo_hz, clear)
    return {"uploads": uploads, "v2i_rate_bps": rate_bps}


def plain_facts(state: State) -> Facts:
    """The state's own columns, for a loop that works out the queues and the interference itself."""
    return Facts._make(state.constant(_constants) + _columns(state))


def facts_of(state: State, channel: Array | None = None) -> Facts:
    """The state in the form that a compiled loop takes. `channel` is the control of that name."""
    facts, (queues, crowded_air) = plain_facts(state), state.constant(_adjustments)
    if queues:
        facts = _changed(facts, {"wait_s": _queue_waits(state)})
    if crowded_air:
        facts = _changed(facts, _on_the_air(state, channel))
    return facts


def energy_exponent(scenario: Scenario) -> float:
    """A local part's energy grows with this power of its `frequency`."""
    return 2.0 if scenario.local and scenario.local.kappa else -1.0


def controlled_facts(state: State, controls: Mapping[str, Array]) -> Facts:
    """`facts_of(state)`, with the powers, rates and speeds that a placement's controls give."""
    facts = facts_of(state, controls.get("channel"))
    changed: dict[str, Array] = {}
    if (power := controls.get("power")) is not None:
        network = facts.network
        changed |= {
            "power_w": facts.power_w * power,
            "v2i_rate_bps": _rate_at(facts.v2i_rate_bps, network.v2i_hz, power),
            "helper_rate_bps": _rate_at(facts.helper_rate_bps, network.v2v_hz, power[..., None]),
        }
    if (frequency := controls.get("frequency")) is not None:
        pace = np.ones(facts.gips.shape)
        np.put_along_axis(pace, state.own_server, np.where(state.active, frequency, 1), axis=1)
        watts = facts.compute_w * pace ** (1 + energy_exponent(state.scenario))
        changed |= {"gips": facts.gips * pace, "compute_w": watts}
    return _changed(facts, changed) if changed else facts


class Route(NamedTuple):
    """The way to a server for a whole task. A share scales all times but the latencies."""

    tier: int
    reachable: bool
    radio: int
    """The server whose radio receives the upload; -1 on the task's own vehicle, and in a gap."""
    shared: bool
    """Whether uploads divide that radio."""
    places: int
    """How many uploads it takes before they do."""
    rate_bps: float
    """Of an upload that is alone on the air, and then has `hertz` of bandwidth."""
    hertz: float
    thins_noise: bool
    """Whether an upload that shares the radio has less noise for it."""
    queued_s: float
    """Until the upload can start."""
    solo_upload_s: float
    backhaul_s: float
    latency_s: float
    """The propagation delay to the server."""
    result_s: float
    return_latency_s: float
    limit_s: float
    """How long the link to the server lasts."""


@in_loop
def tier_of(facts: Facts, env: int, row: int, server: int) -> int:
    """As the row's task sees it. A negative id is a vehicle that is not there."""
    if server < 0:
        return Tier.VEHICLE.value
    if server == facts.own_server[env, row]:
        return Tier.LOCAL.value
    return facts.server_tier[env, server]


@in_loop
def route(facts: Facts, env: int, row: int, server: int) -> Route:
    """The transfers of three-tier Eq. 3, 5 and 8."""
    network, bits = facts.network, facts.input_bits[env, row]
    tier = tier_of(facts, env, row, server)
    rate_bps = limit_s = backhaul_s = latency_s = result_s = return_latency_s = ahead_bits = 0.0
    hertz, places, thins_noise = network.v2v_hz, 1, network.noise_per_hz
    if tier == Tier.LOCAL:
        radio, shared, limit_s = NOBODY, False, np.inf
    elif tier == Tier.VEHICLE:
        radio, shared = server, network.v2v_shared
        for index in range(facts.helper_count[env, row]):
            if facts.helper_server[env, row, index] == server:
                rate_bps = facts.helper_rate_bps[env, row, index]
                limit_s = facts.helper_contact_s[env, row, index]
    else:
        radio, shared = facts.rsu[env, row], network.v2i_shared
        rate_bps, limit_s = facts.v2i_rate_bps[env, row], facts.dwell_s[env, row]
        hertz, places, ahead_bits = (
            network.v2i_hz,
            network.v2i_channels,
            facts.unsent_bits[env, row],
        )
        thins_noise &= places == 1 and not network.v2i_in_turn
        if tier == Tier.CLOUD:
            backhaul_s = bits * (1 / network.wan_rate_bps)
            latency_s = return_latency_s = network.wan_latency_s
            result_s = facts.output_bits[env, row] / network.wan_rate_bps
        elif server != radio:
            backhaul_s, latency_s = bits * (1 / network.man_rate_bps), network.man_latency_s
    linked = rate_bps > 0 and (tier != Tier.CLOUD or network.has_cloud)
    return Route(
        tier=tier,
        reachable=linked or tier == Tier.LOCAL,
        radio=radio,
        shared=shared,
        places=places,
        rate_bps=rate_bps,
        hertz=hertz,
        thins_noise=thins_noise,
        queued_s=ahead_bits / rate_bps if ahead_bits > 0 and rate_bps > 0 else 0.0,
        solo_upload_s=bits / rate_bps if rate_bps > 0 else 0.0,
        backhaul_s=backhaul_s,
        latency_s=latency_s,
        result_s=result_s,
        return_latency_s=return_latency_s,
        limit_s=limit_s,
    )


@compiled
def thinner_noise(snr: float, nats: float, portion: float) -> float:
    """How much faster each hertz is, if only that portion of the bandwidth brings noise."""
    return np.log(1 + snr / portion) / nats if snr > 1e-6 else np.log1p(snr / portion) / nats


@in_loop
def nats_of(way: Route) -> float:
    """ln(1 + the ratio of signal to noise), for an upload that is alone on the air."""
    return way.rate_bps * np.log(2) / way.hertz


@in_loop
def upload_s(way: Route, uploads: float) -> float:
    """Three-tier Eq. 2, with `uploads` on the radio, this one included."""
    if not way.shared or uploads <= way.places:
        return way.solo_upload_s
    sharers = uploads / way.places if way.places > 1 else float(uploads)
    if way.thins_noise and way.rate_bps > 0:
        sharers /= thinner_noise(np.expm1(nats_of(way)), nats_of(way), 1 / sharers)
    return way.solo_upload_s * sharers


@in_loop
def others_uploading(facts: Facts, env: int, way: Route) -> int:
    """The uploads under way that a new one would meet. It waits for its own vehicle's."""
    return max(facts.uploads[env, way.radio] - (way.queued_s > 0), 0)


@in_loop
def fibre_s(way: Route) -> float:
    """The time on the wired links, there and back."""
    return way.backhaul_s + way.result_s + (way.latency_s + way.return_latency_s)


@compiled
def finish_s(wait_s: Any, arrival_s: Any, compute_s: Any, return_s: Any) -> Any:
    """Work starts when it has arrived and the processor is free. Then its result returns."""
    return max(wait_s, arrival_s) + compute_s + return_s


@in_loop
def is_shared(facts: Facts, env: int, server: int) -> bool:
    """Whether its parts run side by side. Elsewhere they wait, and then have a core each."""
    return facts.discipline[env, server] == Discipline.SHARED


@in_loop
def vm_share(facts: Facts, env: int, row: int, server: int, tier: int) -> float:
    """The share of a VM that the whole task would hold. A reservation holds none."""
    if facts.discipline[env, server] == Discipline.RESERVED:
        return 0.0
    return facts.vm_shares[facts.application[env, row], min(tier, Tier.VEHICLE.value)]


@in_loop
def nominal_compute_s(facts: Facts, env: int, row: int, server: int) -> float:
    """For a whole task on an idle VM; 0 on a cloud that is not there."""
    gips = facts.gips[env, server]
    return facts.length_gi[env, row] / gips if gips > 0 else 0.0


@in_loop
def loaded_compute_s(facts: Facts, env: int, row: int, server: int) -> float:
    """The c/F of three-tier Eq. 3 and 5, where F is what the held shares leave, up to one core.

    A task there that holds no share adds its work instead, up to this task's own length.
    """
    nominal_s = nominal_compute_s(facts, env, row, server)
    if not is_shared(facts, env, server):
        return nominal_s
    cores = facts.cores[env, server]
    available = max(1 - facts.held_share[env, server], LEAST_AVAILABLE)
    jobs_per_core = facts.job_count[env, server] / max(facts.vms[env, server], 1) / cores
    unheld_s = min(jobs_per_core * nominal_s, facts.wait_s[env, server])
    return max(nominal_s, nominal_s / (available * cores) + unheld_s)


@compiled
def sharing_s(length_gi: Any, others_gi: Any, gips: Any, cores: Any) -> Any:
    """A task's time on a VM that does `others_gi` of other work meanwhile. It uses one core."""
    return max(length_gi, (length_gi + others_gi) / cores) / gips


@in_loop
def fibre_w(facts: Facts, way: Route) -> float:
    return facts.network.wan_power_w if way.tier == Tier.CLOUD else facts.network.man_power_w


@in_loop
def computing_j(facts: Facts, env: int, row: int, server: int) -> float:
    return facts.compute_w[env, server] * nominal_compute_s(facts, env, row, server)


@in_loop
def energy_j(facts: Facts, env: int, row: int, server: int, way: Route, sending_s: float) -> float:
    """Three-tier Eq. 4, 7 and 9, for a whole task that is admitted after that long an upload."""
    return (
        facts.power_w[env, row] * sending_s
        + fibre_w(facts, way) * fibre_s(way)
        + computing_j(facts, env, row, server)
    )


@compiled
def qoe(service_s: float, deadline_s: float, sensitivity: float) -> float:
    """Three-tier Eq. 12."""
    if service_s <= deadline_s:
        return 1.0
    return max(0.0, 2 - service_s / deadline_s) * (1 - sensitivity)


@compiled
def _room(whole_share: float, held_share: float, battery: float) -> float:
    """A local part has no way to travel, so an empty battery or a full VM is sure to refuse it."""
    if battery <= 0:
        return 0.0
    return (1 - held_share + _ROUNDING) / whole_share if whole_share > 0 else np.inf


@in_loop
def local_room(facts: Facts, env: int, row: int) -> float:
    """The largest share of the task that its own vehicle's processor would accept."""
    own = facts.own_server[env, row]
    whole_share = vm_share(facts, env, row, own, Tier.LOCAL.value)
    return _room(whole_share, facts.held_share[env, own], facts.battery[env, own])


class Branch(NamedTuple):
    """Times for a whole task on one server, from which those of any share follow."""

    wait_s: float
    send_s: float
    compute_s: float
    limit_s: float
    """The latest finish that the deadline and the link allow; 0 if there is no link."""
    latency_s: float
    """Spent before the processor whatever the share."""
    return_s: float
    """Spent after it."""
    room: float
    """The largest share that is not certain to be refused."""


@in_loop
def branch_along(
    facts: Facts, env: int, row: int, server: int, way: Route, sending_s: float
) -> Branch:
    """Exact on reserved processors, and an estimate from present loads on others."""
    waits = way.reachable and not is_shared(facts, env, server)
    return Branch(
        wait_s=facts.wait_s[env, server] if waits else 0.0,
        send_s=sending_s + way.backhaul_s,
        compute_s=max(loaded_compute_s(facts, env, row, server) + way.result_s, 1e-300),
        limit_s=min(way.limit_s, facts.deadline_s[env, row]) if way.reachable else 0.0,
        latency_s=way.queued_s + way.latency_s,
        return_s=way.return_latency_s,
        room=local_room(facts, env, row) if way.tier == Tier.LOCAL else np.inf,
    )


@in_loop
def branch_to(facts: Facts, env: int, row: int, server: int) -> Branch:
    """With the task's upload joining those that are under way."""
    way = route(facts, env, row, server)
    sending_s = upload_s(way, others_uploading(facts, env, way) + 1)
    return branch_along(facts, env, row, server, way, sending_s)


@compiled
def delay_s(branch: Branch, share: float) -> float:
    """Partial Eq. 8, 9 and 11. An unused branch takes no time."""
    if not share > 0:
        return 0.0
    arrival_s = branch.latency_s + share * branch.send_s
    return finish_s(branch.wait_s, arrival_s, share * branch.compute_s, branch.return_s)


@compiled
def keeps_limits(branch: Branch, share: float) -> bool:
    """Partial Eq. 17 to 19."""
    on_time = delay_s(branch, share) - branch.limit_s <= SLACK_S
    return on_time and share <= branch.room * (1 + _ROUNDING)


@compiled
def share_by(branch: Branch, time_s: float) -> float:
    """The largest share that the branch finishes by then and within its limits."""
    left_s = min(time_s, branch.limit_s) - branch.return_s
    after_wait = (left_s - branch.wait_s) / branch.compute_s
    after_upload = (left_s - branch.latency_s) / (branch.send_s + branch.compute_s)
    return min(max(0.0, min(after_wait, after_upload)), branch.room)


def _own_vm_shares(scenario: Scenario) -> Array:
    return _vm_shares(scenario) * (scenario.disciplines_of(scenario.local) != {"reserved"})


def own_processor_can_refuse(scenario: Scenario) -> bool:
    runs_out = scenario.battery.capacity_j is not None or scenario.battery.start[1] == 0
    fills = bool(_own_vm_shares(scenario)[:, Tier.VEHICLE].any())
    return scenario.local is not None and (runs_out or fills)


@compiled
def _rooms(shares: Array, application: Array, own: Array, held: Array, battery: Array) -> Array:
    room = np.empty(own.shape)
    for env in range(own.shape[0]):
        for row in range(own.shape[1]):
            whole_share, server = shares[application[env, row], Tier.VEHICLE.value], own[env, row]
            room[env, row] = _room(whole_share, held[env, server], battery[env, server])
    return room


def own_room(state: State) -> Array | None:
    """[envs, rows]: the largest share of each task that its own vehicle would accept.

    None stands for a scenario in which a vehicle never refuses.
    """
    if not state.constant(own_processor_can_refuse):
        return None
    shares = state.constant(_own_vm_shares)
    return _rooms(shares, state.application, state.own_server, state.held_share, state.battery)
