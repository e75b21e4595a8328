"""The strong baseline: each vehicle in turn takes the server with the earliest predicted finish."""

import numpy as np

from offramp import Interface, Scenario, SettingError, State
from offramp.layout import CLOUD, Array
from offramp.prediction import route
from offramp.settings import Settings
from offramp.vector import Info

_REJECTED_S = 1e9


def _candidates(state: State) -> Array:
    """[envs, rows, k]: the cloud, the edge servers, the vehicles in range and the own processor."""
    cloud = np.full((*state.active.shape, 1), CLOUD)
    helpers = state.helper_server[..., : state.helper_count.max()]
    own = state.own_server[..., None][..., : state.scenario.local is not None]
    return np.concatenate([cloud, state.edge_server, helpers, own], axis=2)


def _vm_shares(state: State, server: Array) -> tuple[Array, Array]:
    """The share that a row's task would hold at each server, and the VMs that are there."""
    scenario = state.scenario
    kind = (server > CLOUD).astype(np.intp) + (server > scenario.road.rsus)
    shares = [application.vm_share_pct for application in scenario.applications.values()]
    table = np.array([(share.cloud, share.edge, share.vehicle) for share in shares]) / 100
    return table[state.application[..., None], kind], np.maximum(state.at(state.vms, server), 1)


class _Jobs:
    """The work at each server, with this slot's picks added as they are made."""

    def __init__(self, state: State) -> None:
        envs, servers, room = state.job_work_gi.shape
        self._first = np.arange(envs) * servers
        self._count = np.minimum(state.job_count, room).ravel()
        depth = self._count.max()
        # [work, arrival and share; jobs; envs x servers]
        self._table = np.zeros((3, depth + state.active.shape[1], envs * servers))
        for index, listed in enumerate((state.job_work_gi, state.job_arrival_s, state.job_share)):
            self._table[index, :depth] = listed[..., :depth].reshape(envs * servers, depth).T

    def expected(self, server: Array, at_s: Array, gips: Array) -> tuple[Array, Array]:
        """Each job's work [jobs, envs, k] that is left by then, and the shares that they hold."""
        cells = server + self._first[:, None]
        count = self._count[cells]
        work_gi, arrival_s, share = self._table[:, : count.max()].take(cells, axis=2)
        served_gi = np.maximum(0, at_s - arrival_s) * (gips / np.maximum(count, 1))
        left_gi = np.maximum(0, work_gi - served_gi)
        return left_gi, (share * (left_gi > 0)).sum(axis=0)

    def add(self, server: Array, placed: Array, *job: Array) -> None:
        cells = (server + self._first)[placed]
        self._table[:, self._count[cells], cells] = [values[placed] for values in job]
        self._count[cells] += 1


class Greedy:
    """Sees the work that is running at, or on its way to, every server that a task can reach."""

    class Config(Settings):
        pass

    interface = Interface(actions="server", observation="none", jobs=True)

    def __init__(self, scenario: Scenario, config: Config) -> None:
        if scenario.discipline != "shared":
            raise SettingError("it needs a scenario with `discipline: shared`")

    def act(self, obs: Array, info: Info) -> Array:
        state: State = info["state"]
        envs, rows = state.active.shape
        env = np.arange(envs)
        server = _candidates(state)
        way = route(state, server)
        share, vms = _vm_shares(state, server)
        busy_cores = np.minimum(state.cores, 1 + state.job_count / np.maximum(state.vms, 1))
        gips = np.maximum(state.at(state.gips * busy_cores, server), 1e-9)
        onward_s = way.backhaul_s + way.latency_s
        return_s = np.where(way.reachable, way.fibre_s - onward_s, np.inf)
        jobs = _Jobs(state)
        uploads = state.uploads.copy()
        busiest = state.uploads + state.covered  # Vehicles that pick later share the radio too.
        chosen = np.zeros((envs, rows), np.intp)
        for turn in range(rows):
            row = (state.slot + turn) % rows
            task = env, row
            length_gi = state.length_gi[task]
            radio = env[:, None], way.radio[task]
            sharing = np.where(way.shared[task], np.maximum(uploads[radio] + 1, busiest[radio]), 1)
            arrival_s = way.solo_upload_s[task] * sharing + onward_s[task]
            left_gi, held = jobs.expected(server[task], arrival_s, gips[task] * vms[task])
            others_gi = np.minimum(left_gi, length_gi[:, None]).sum(axis=0) / vms[task]
            finish_s = arrival_s + (length_gi[:, None] + others_gi) / gips[task] + return_s[task]
            rejected = held / vms[task] + share[task] > 1 + 1e-9
            index = (finish_s + _REJECTED_S * rejected).argmin(axis=1)
            best, placed = (env, row, index), state.active[task]
            chosen[task] = server[best]
            jobs.add(server[best], placed, length_gi, arrival_s[env, index], share[best])
            uploads[env, way.radio[best]] += placed & (way.radio[best] >= 0)
        return chosen
