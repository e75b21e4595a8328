"""What a placement would cost, from the facts at its decision."""

from dataclasses import dataclass

import numpy as np

from offramp.scenario.keys import Scenario
from offramp.state import CLOUD, NOBODY, Array, State, Tier

LEAST_AVAILABLE = 0.05
"""A full server is predicted to keep this share of its speed."""
_ROUNDING = 1e-12
"""Lets shares that add up to exactly 100% fit. It is less than the least that a VM counts."""


@dataclass(frozen=True)
class Route:
    """The way to servers [envs, rows, k] for a whole task. A share scales all but `latency_s`."""

    reachable: Array
    radio: Array
    """The server whose radio receives the upload; -1 on the task's own vehicle, and in a gap."""
    shared: Array
    """Whether uploads divide that radio."""
    solo_upload_s: Array
    backhaul_s: Array
    latency_s: Array
    """The propagation delay one way; a cloud task pays it twice."""
    result_s: Array
    limit_s: Array
    """How long the link to the server lasts."""
    cloud: Array

    def upload_s(self, uploads: Array) -> Array:
        """Three-tier Eq. 2, with `uploads` on the radio, this one included."""
        return self.solo_upload_s * np.where(self.shared, uploads, 1)

    @property
    def fibre_s(self) -> Array:
        return self.backhaul_s + self.result_s + self.latency_s * (1 + self.cloud)


def route(state: State, server: Array) -> Route:
    scenario = state.scenario
    cloud = server == CLOUD
    roadside = (server >= CLOUD) & (server <= scenario.road.rsus)
    migrates = roadside & ~cloud & (server != state.rsu[..., None])
    local = (server == state.own_server[..., None]) & (server != NOBODY)
    rate_bps = np.where(roadside, state.v2i_rate_bps[..., None], 0.0)
    limit_s = np.where(roadside, state.dwell_s[..., None], np.where(local, np.inf, 0.0))
    for index in range(state.helper_count.max()):
        helps = server == state.helper_server[..., index, None]
        np.copyto(rate_bps, state.helper_rate_bps[..., index, None], where=helps)
        np.copyto(limit_s, state.helper_contact_s[..., index, None], where=helps)
    bits = state.input_bits[..., None]
    return Route(
        reachable=local | (rate_bps > 0) & ~(cloud & (scenario.cloud is None)),
        radio=np.where(roadside, state.rsu[..., None], np.where(local, NOBODY, server)),
        shared=np.where(roadside, scenario.radio.v2i.shared, scenario.radio.v2v.shared),
        solo_upload_s=np.divide(bits, rate_bps, out=np.zeros(server.shape), where=rate_bps > 0),
        backhaul_s=bits * (cloud / scenario.wan.rate_bps + migrates / scenario.man.rate_bps),
        latency_s=cloud * scenario.wan.latency_s + migrates * scenario.man.latency_s,
        result_s=cloud * (state.output_bits[..., None] / scenario.wan.rate_bps),
        limit_s=limit_s,
        cloud=cloud,
    )


def vm_shares(scenario: Scenario) -> Array:
    """[applications, 3]: the share of a cloud, edge and vehicle VM that a whole task holds."""
    shares = [application.vm_share_pct for application in scenario.applications.values()]
    return np.array([(share.cloud, share.edge, share.vehicle) for share in shares]) / 100


def _own_processor_can_refuse(scenario: Scenario) -> bool:
    runs_out = scenario.battery.capacity_j is not None or scenario.battery.start[1] == 0
    fills = scenario.discipline == "shared" and bool(vm_shares(scenario)[:, Tier.VEHICLE].any())
    return scenario.local is not None and (runs_out or fills)


def own_room(state: State) -> Array | None:
    """[envs, rows]: the largest share of each task that its own vehicle would accept.

    A local part has no way to travel, so an empty battery or a full VM is certain to refuse it.
    None stands for a scenario in which neither can happen.
    """
    if not state.constant(_own_processor_can_refuse):
        return None
    room = np.full(state.active.shape, np.inf)
    if state.scenario.discipline == "shared":
        whole = state.constant(vm_shares)[state.application, Tier.VEHICLE]
        free = 1 - state.at(state.held_share, state.own_server) + _ROUNDING
        np.divide(free, whole, out=room, where=whole > 0)
    return np.where(state.at(state.battery, state.own_server) > 0, room, 0)


def nominal_compute_s(state: State, server: Array) -> Array:
    """For a whole task on an idle VM; 0 on a cloud that is not there."""
    gips = state.at(state.gips, server)
    return np.divide(state.length_gi[..., None], gips, out=np.zeros(server.shape), where=gips > 0)


def reserved_wait_s(state: State, server: Array) -> Array:
    """Until a reserved processor is free. A shared one starts a task at once."""
    if state.scenario.discipline == "shared":
        return np.zeros(server.shape)
    return state.at(state.wait_s, server)


def loaded_compute_s(state: State, server: Array) -> Array:
    """The c/F of three-tier Eq. 3 and 5, where F is what the held shares leave, up to one core.

    A task there that holds no share adds its work instead, up to this task's own length.
    """
    nominal_s = nominal_compute_s(state, server)
    if state.scenario.discipline == "reserved":
        return nominal_s
    cores = state.at(state.cores, server)
    available = np.maximum(1 - state.at(state.held_share, server), LEAST_AVAILABLE)
    compute_s = nominal_s / (available * cores)
    if np.count_nonzero(state.wait_s):
        jobs_per_core = state.at(state.job_count / np.maximum(state.vms, 1), server) / cores
        compute_s += np.minimum(jobs_per_core * nominal_s, state.at(state.wait_s, server))
    return np.maximum(nominal_s, compute_s)


def count_per_server(state: State, server: Array, counted: Array) -> Array:
    """How many of the entries [envs, ...] that are `counted` name each server: [envs, servers]."""
    envs, servers = state.load.shape
    cells = server.reshape(envs, -1) + np.arange(envs)[:, None] * servers
    counts = np.bincount(cells[counted.reshape(envs, -1)], minlength=envs * servers)
    return counts.reshape(envs, servers)


def qoe(service_s: Array, deadline_s: Array, sensitivity: Array) -> Array:
    """Three-tier Eq. 12, for predicted times."""
    with np.errstate(divide="ignore", invalid="ignore"):
        late = np.maximum(0, 2 - service_s / deadline_s) * (1 - sensitivity)
    return np.where(service_s <= deadline_s, 1.0, late)


def energy_j(state: State, server: Array, way: Route, upload_s: Array) -> Array:
    """Three-tier Eq. 4, 7 and 9, for a whole task that is admitted."""
    scenario = state.scenario
    fibre_w = np.where(way.cloud, scenario.wan.power_w, scenario.man.power_w)
    return (
        state.power_w[..., None] * upload_s
        + fibre_w * way.fibre_s
        + state.at(state.compute_w, server) * nominal_compute_s(state, server)
    )
