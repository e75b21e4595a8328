"""What each server would do with a task, as a slot's vehicles pick their servers in turn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from offramp import State
from offramp.prediction import count_per_server, own_room, route, vm_shares
from offramp.selectors import helpers_are_contested
from offramp.state import CLOUD, NOBODY, Array


def candidates(state: State) -> Array:
    """[envs, rows, k]: the cloud, the edge servers, the vehicles in range and the own processor."""
    cloud = np.full((*state.active.shape, 1), CLOUD)
    helpers = state.helper_server[..., : state.helper_count.max()]
    own = state.own_server[..., None][..., : state.scenario.local is not None]
    return np.concatenate([cloud, state.edge_server, helpers, own], axis=2)


def _vm_shares(state: State, server: Array) -> tuple[Array, Array]:
    """The share that a row's task would hold at each server, and the VMs that are there."""
    scenario = state.scenario
    kind = (server > CLOUD).astype(np.intp) + (server > scenario.road.rsus)
    table = state.constant(vm_shares)
    return table[state.application[..., None], kind], np.maximum(state.at(state.vms, server), 1)


def listed_work_gi(state: State) -> Array:
    """[envs, servers]: what is left of all that runs at each server or is on its way."""
    count = state.job_count
    cells = np.arange(count.size).repeat(count.ravel())
    return np.bincount(cells, state.job_list[:, 0], count.size).reshape(count.shape)


def sharing_s(length_gi: Array, others_gi: Array, gips: Array, cores: Array) -> Array:
    """A task's time on a VM that does `others_gi` of other work meanwhile. It uses one core."""
    return np.maximum(length_gi, (length_gi + others_gi) / cores) / gips


class _Jobs:
    """The work at each server, with this slot's picks added as they are made.

    Each server has a stretch of one table: its jobs, then a zero more than it can get picks.
    """

    def __init__(self, state: State, possible_picks: Array) -> None:
        envs, servers = state.job_count.shape
        self._first = np.arange(envs) * servers
        self._count = state.job_count.flatten()
        room = self._count + possible_picks.ravel() + 1
        self._start = room.cumsum() - room
        # [work, arrival and share; places]
        self._table = np.zeros((3, room.sum()))
        listed_before = self._count.cumsum() - self._count
        place = (self._start - listed_before).repeat(self._count) + np.arange(len(state.job_list))
        self._table[:, place] = state.job_list.T

    def expected(
        self, server: Array, at_s: Array, gips: Array, cores: Array
    ) -> tuple[Array, Array]:
        """Each job's work [jobs, envs, k] that is left by then, and the shares that they hold."""
        cells = server + self._first[:, None]
        count = self._count[cells]
        place = np.minimum(np.arange(count.max())[:, None, None], count)
        place += self._start[cells]
        left_gi, served_gi, share = self._table.take(place, axis=1)
        np.subtract(at_s, served_gi, out=served_gi).clip(0, out=served_gi)
        served_gi *= gips / np.maximum(count / cores, 1)
        np.subtract(left_gi, served_gi, out=left_gi).clip(0, out=left_gi)
        share *= left_gi > 0
        return left_gi, share.sum(axis=0)

    def add(self, server: Array, placed: Array, *job: Array) -> None:
        cells = (server + self._first)[placed]
        self._table[:, self._start[cells] + self._count[cells]] = [values[placed] for values in job]
        self._count[cells] += 1


class _Helpers:
    """Which helpers the work that is already bound for them leaves free for more."""

    def __init__(self, state: State) -> None:
        scenario = state.scenario
        self._exclusive = helpers_are_contested(state)
        self._is_helper = np.arange(scenario.servers) > scenario.road.rsus
        running_gi = state.backlog_s * state.gips * state.cores * state.vms
        self._coming_gi = listed_work_gi(state) - running_gi
        self._picked = np.zeros(running_gi.shape, bool)
        self._charge_gi = np.full(running_gi.shape, np.inf)
        if capacity_j := scenario.battery.capacity_j:
            # The charge is a float32, so a little less than it shows is counted on.
            charge_j = state.battery.astype(np.float64) * (1 - 1e-6) * capacity_j
            drains = self._is_helper & (state.compute_w > 0)
            np.divide(charge_j * state.gips, state.compute_w, out=self._charge_gi, where=drains)

    def would_refuse(self, at: tuple[Array, Array], length_gi: Array) -> Array:
        """Any charge admits one part, but of several the last to arrive may find none left."""
        coming_gi = self._coming_gi[at]
        runs_out = (coming_gi > 1e-6) & (coming_gi + length_gi >= self._charge_gi[at])
        return runs_out | self._picked[at]

    def add(self, at: tuple[Array, Array], length_gi: Array) -> None:
        self._coming_gi[at] += length_gi
        self._picked[at] |= self._exclusive & self._is_helper[at[1]] & (length_gi > 0)


@dataclass(frozen=True)
class Turn:
    """One row of each simulation, with its whole task on each candidate: [envs, k]."""

    task: tuple[Array, Array]
    """Indexes [envs, rows] arrays."""
    upload_s: Array
    arrival_s: Array
    left_gi: Array
    """[jobs, envs, k]: what will be left of each other task there, on arrival."""
    held: Array
    """The shares that they will hold of a VM."""
    finish_s: Array
    rejected: Array
    """Whether the VM is expected to be full."""
    usable: Array
    """False where the whole task would find no link, or be refused by a vehicle."""


class Forecast:
    """Needs a state that lists the jobs. Take each of `turns`, and `book` its pick."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.server = candidates(state)
        self.way = route(state, self.server)
        self.share, self.vms = _vm_shares(state, self.server)
        self.gips = np.maximum(state.at(state.gips, self.server), 1e-9)
        self.cores = np.maximum(state.at(state.cores, self.server), 1)
        self._jobs = _Jobs(state, count_per_server(state, self.server, self.way.reachable))
        self._uploads = state.uploads.copy()
        self.own_room = own_room(state)
        self._usable = self.way.reachable.copy()
        if self.own_room is not None:
            self._usable[..., -1] &= self.own_room >= 1
        can_refuse = helpers_are_contested(state) or state.scenario.battery.capacity_j
        self._helpers = _Helpers(state) if can_refuse and state.helper_count.any() else None

    def turns(self) -> Iterator[Turn]:
        state, way = self.state, self.way
        envs, rows = state.active.shape
        env = np.arange(envs)
        onward_s = way.backhaul_s + way.latency_s
        return_s = way.fibre_s - onward_s
        busiest = state.uploads + state.covered  # Vehicles that pick later share the radio too.
        for turn in range(rows):
            task = env, (state.slot + turn) % rows
            if not state.active[task].any():
                continue
            length_gi, gips, vms = state.length_gi[task][:, None], self.gips[task], self.vms[task]
            cores = self.cores[task]
            radio = env[:, None], way.radio[task]
            sharing = np.maximum(self._uploads[radio] + 1, busiest[radio])
            upload_s = way.solo_upload_s[task] * np.where(way.shared[task], sharing, 1)
            arrival_s = upload_s + onward_s[task]
            left_gi, held = self._jobs.expected(self.server[task], arrival_s, gips * vms, cores)
            others_gi = np.minimum(left_gi, length_gi).sum(axis=0) / vms
            finish_s = arrival_s + sharing_s(length_gi, others_gi, gips, cores) + return_s[task]
            rejected = held / vms + self.share[task] > 1 + 1e-9
            usable = self._usable[task]
            if self._helpers is not None:
                usable &= ~self._helpers.would_refuse(radio, length_gi) | (radio[1] == NOBODY)
            yield Turn(task, upload_s, arrival_s, left_gi, held / vms, finish_s, rejected, usable)

    def book(self, turn: Turn, index: Array, portion: Array | float = 1) -> None:
        """Adds that portion of each simulation's task to its candidate `index`."""
        env = turn.task[0]
        picked, placed = (*turn.task, index), self.state.active[turn.task] & (portion > 0)
        job = self.state.length_gi[turn.task], turn.arrival_s[env, index], self.share[picked]
        self._jobs.add(self.server[picked], placed, *(portion * value for value in job))
        radio = self.way.radio[picked]
        self._uploads[env, radio] += placed & (radio >= 0)
        if self._helpers is not None:
            self._helpers.add((env, radio), portion * job[0] * (placed & (radio >= 0)))
