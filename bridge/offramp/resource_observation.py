"""The observation `resources`: what an agent needs to set shares, power, speed and weights."""

import numpy as np

from offramp.compiled import compiled
from offramp.scenario.keys import Scenario
from offramp.scenario.quantities import BITS_PER_KB
from offramp.state import CLOUD, NOBODY, Array, State, radio_sizes
from offramp.workload import task_kinds

FEATURES = (
    "size",
    "length",
    "deadline",
    "local_time",
    "own_backlog",
    "signal",
    "upload_time",
    "own_unsent",
    "dwell",
    "cell_vehicles",
    "cell_uploads",
    "cell_unsent",
    "cell_tasks",
    "cell_bits",
    "cell_upload_time",
    "quicker_tasks",
    "quicker_upload_time",
    "edge_time",
    "edge_jobs",
    "edge_backlog",
    "edge_new_work",
)
"""Then the cloud's backlog, if there is one, and what `channels` adds. docs/observations.md says
what each means."""
_BASE = len(FEATURES)
_LEVELS_DB = -20, 50
"""The signal-to-noise ratios that show as 0 and as 1."""
_HALF_COUNT = 4
"""So many tasks or vehicles show as 0.5."""


def largest_task(scenario: Scenario) -> tuple[float, float, float]:
    """The largest size in bits, length and deadline of any application."""
    kinds = task_kinds(scenario)

    def largest(key: str) -> float:
        return float(max(getattr(kind, key)[1] for kind in kinds) or 1)

    return largest("input_kb") * BITS_PER_KB, largest("lengths_gi"), largest("deadline_s")


def _scales(scenario: Scenario) -> tuple[Array, bool]:
    values = *largest_task(scenario), scenario.radio.noise_in(scenario.radio.v2i.solo_hz)
    return np.array(values), scenario.cloud is not None


def feature_count(scenario: Scenario) -> int:
    """How many values a row has there."""
    return _count(scenario.cloud is not None, radio_sizes(scenario)["channels"])


def feature_names(scenario: Scenario) -> list[str]:
    """The name of each of them."""
    channels = range(radio_sizes(scenario)["channels"])
    return [
        *FEATURES,
        *["cloud_backlog"] * (scenario.cloud is not None),
        *["signal_at_best_other_rsu", "signal_at_second_other_rsu"] * bool(channels),
        *(f"{name}_{channel}" for name in ("interference", "own_turn") for channel in channels),
    ]


@compiled
def _count(has_cloud: bool, channels: int) -> int:
    return _BASE + has_cloud + (2 + 2 * channels if channels else 0)


def resources(state: State) -> Array:
    """The task, its vehicle, its link, its cell and its edge server: see `FEATURES`.

    A row with no task is all 0.
    """
    return _resources(
        state.active,
        state.input_bits,
        state.length_gi,
        state.deadline_s,
        state.power_w,
        state.own_server,
        state.rsu,
        state.rsu_server,
        state.v2i_gain,
        state.v2i_rate_bps,
        state.dwell_s,
        state.unsent_bits,
        state.rsu_gain,
        state.cell_bits,
        state.interference_w,
        state.gips,
        state.backlog_s,
        state.job_count,
        state.uploads,
        state.covered,
        *state.constant(_scales),
    )


@compiled(inline="always")
def _squashed(value: float, half: float) -> float:
    """From 0 up to 1, and 0.5 at `half`."""
    return 1 - half / (value + half)


@compiled(inline="always")
def _level(signal_to_noise: float) -> float:
    low_db, high_db = _LEVELS_DB
    return min(max((10 * np.log10(signal_to_noise) - low_db) / (high_db - low_db), 0.0), 1.0)


@compiled
def _resources(
    active: Array,
    input_bits: Array,
    length_gi: Array,
    deadline_s: Array,
    power_w: Array,
    own_server: Array,
    rsu: Array,
    rsu_server: Array,
    gain: Array,
    rate_bps: Array,
    dwell_s: Array,
    unsent_bits: Array,
    rsu_gain: Array,
    cell_bits: Array,
    interference_w: Array,
    gips: Array,
    backlog_s: Array,
    job_count: Array,
    uploads: Array,
    covered: Array,
    scales: Array,
    has_cloud: bool,
) -> Array:
    largest_bits, longest_gi, latest_s, noise_w = scales
    (envs, rows), servers, channels = active.shape, gips.shape[1], interference_w.shape[2]
    radio_at = _BASE + has_cloud
    seen = np.zeros((envs, rows, _count(has_cloud, channels)), np.float32)
    upload_s, rank, ahead_s = np.empty(rows), np.empty(rows, np.intp), np.empty(rows)
    tasks, sums = np.empty(servers, np.intp), np.empty((3, servers))
    bits, air_s, work_gi = sums[0], sums[1], sums[2]
    for env in range(envs):
        # What decides in this step, by cell and by server. The quickest upload comes first.
        tasks[:], sums[:] = 0, 0
        for row in range(rows):
            linked = active[env, row] and rsu[env, row] != NOBODY and rate_bps[env, row] > 0
            linked = linked and rsu_server[env, row] != NOBODY
            upload_s[row] = input_bits[env, row] / rate_bps[env, row] if linked else np.inf
        for row in np.argsort(upload_s, kind="mergesort"):  # type: ignore[assignment]
            if upload_s[row] < np.inf:
                cell = rsu[env, row]
                rank[row], ahead_s[row] = tasks[cell], air_s[cell]
                tasks[cell] += 1
                bits[cell] += input_bits[env, row]
                air_s[cell] += min(upload_s[row], deadline_s[env, row])
                work_gi[rsu_server[env, row]] += length_gi[env, row]

        for row in range(rows):
            if not active[env, row]:
                continue
            out, due_s, own = seen[env, row], deadline_s[env, row], own_server[env, row]
            out[0] = input_bits[env, row] / largest_bits
            out[1] = length_gi[env, row] / longest_gi
            out[2] = due_s / latest_s
            out[3] = out[4] = out[6] = out[17] = 1
            if own != NOBODY:
                out[3] = _squashed(length_gi[env, row] / gips[env, own], due_s)
                out[4] = _squashed(backlog_s[env, own], due_s / 2)
            if upload_s[row] == np.inf:
                continue
            cell, edge, rate = rsu[env, row], rsu_server[env, row], rate_bps[env, row]
            out[5] = _level(power_w[env, row] * gain[env, row] / noise_w)
            out[6] = _squashed(upload_s[row], due_s / 8)
            out[7] = _squashed(unsent_bits[env, row] / rate, due_s / 2)
            out[8] = _squashed(dwell_s[env, row], 4 * upload_s[row])
            out[9] = _squashed(covered[env, cell], _HALF_COUNT)
            out[10] = _squashed(uploads[env, cell], _HALF_COUNT)
            if cell_bits.shape[1]:
                out[11] = _squashed(cell_bits[env, cell], 2 * largest_bits)
            out[12] = _squashed(tasks[cell] - 1, _HALF_COUNT)
            out[13] = _squashed(bits[cell] - input_bits[env, row], 2 * largest_bits)
            out[14] = _squashed(air_s[cell] - min(upload_s[row], due_s), due_s / 2)
            out[15] = _squashed(rank[row], _HALF_COUNT)
            out[16] = _squashed(ahead_s[row], due_s / 8)
            out[17] = _squashed(length_gi[env, row] / gips[env, edge], due_s / 8)
            out[18] = _squashed(job_count[env, edge], _HALF_COUNT)
            out[19] = _squashed(backlog_s[env, edge], due_s / 2)
            out[20] = _squashed((work_gi[edge] - length_gi[env, row]) / gips[env, edge], due_s / 2)
            if has_cloud:
                out[_BASE] = _squashed(backlog_s[env, CLOUD], due_s / 2)
            if channels:
                loudest = second = 0.0
                for other in range(rsu_gain.shape[2]):
                    heard = 0.0 if other == cell else rsu_gain[env, row, other]
                    loudest, second = max(loudest, heard), max(second, min(loudest, heard))
                out[radio_at] = _level(power_w[env, row] * loudest / noise_w)
                out[radio_at + 1] = _level(power_w[env, row] * second / noise_w)
                for channel in range(channels):
                    heard = interference_w[env, cell, channel]
                    out[radio_at + 2 + channel] = _level(heard / noise_w)
                out[radio_at + 2 + channels + rank[row] % channels] = 1
    return seen
