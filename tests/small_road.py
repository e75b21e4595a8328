"""A road with round numbers, on which a task's times can be worked out by hand.

A task has 8 Mbit of input, 1 Mbit of output and 4 GI. Alone, its upload takes 1 s to an RSU and
0.5 s to a vehicle. The fibre takes 0.125 s to another RSU, 0.5 s to the cloud and 0.28125 s back.
It computes for 0.25 s in the cloud, 2 s at the edge, 1 s on the helper and 4 s on its own vehicle.
"""

import numpy as np
import pandas as pd

from offramp import Interface, Placement, load_scenario

CLOUD, NEAR, FAR, RELAY = range(4)
OWN, HELPER = 4, 10
"""Server ids. `OWN` is that of vehicle 0, and the others' follow it."""
FIRST, SECOND, RELAYED, IN_GAP, DRIVING, LEAVING = range(6)
_TRACKS = [
    *([(0, x_m), (99, x_m)] for x_m in (10, 20, 2000, 500)),
    [(0, 390), (99, 390 + 99 * 20)],  # Out of the RSU's and the helper's range after 0.5 s.
    [(0, 30), (0.75, 30)],
    [(0, 0), (99, 0)],
]
_SETTINGS = {
    "vehicles": 6,
    "service_vehicles": 1,
    "slots": 2,
    "divisible": True,
    "road": {"trace": "places.csv", "trace_start_s": 0, "trace_shuffle": False},
    "road.sites": [
        {"x_m": x_m, "y_m": 0, "radius_m": 400} | own
        for x_m, own in ((0, {}), (1000, {}), (2000, {"vms": 0}))
    ],
    "radio": {"power_w": 1, "noise_w": 1, "v2v_range_m": 395},
    "radio.v2i.bandwidth_hz": 8e6,
    "radio.v2v.bandwidth_hz": 16e6,
    "man": {"rate_bps": 128e6, "latency_s": 0.0625},
    "wan": {"rate_bps": 32e6, "latency_s": 0.25},
    "cloud.gips": 16,
    "edge.gips": 2,
    "service.gips": 4,
    "local": {"gips": 1},
}
RESERVED = {"discipline": "reserved", "radio.v2i.shared": False, "radio.v2v.shared": False}


def task(vehicle, shares, time=0, deadline_s=20, **controls):
    """`shares` is one server, or a share for each of several."""
    row = {"time": time, "vehicle": vehicle, "deadline_s": deadline_s, "application": "navigation"}
    row |= {"input_kb": 1000, "output_kb": 125, "length_gi": 4}
    return row, shares if isinstance(shares, dict) else {shares: 1}, controls


class Scripted:
    """Places each task as it was told."""

    interface = Interface(observation="none", actions="server", pace="slot")

    def __init__(self, tasks):
        self.server, self.share = np.zeros((len(tasks), 3), int), np.zeros((len(tasks), 3))
        for index, (_, shares, _) in enumerate(tasks):
            self.server[index, : len(shares)] = list(shares)
            self.share[index, : len(shares)] = list(shares.values())
        self.controls = pd.DataFrame([controls for *_, controls in tasks])

    def act(self, obs, info):
        task = info["state"].task
        controls = {name: values.to_numpy()[task] for name, values in self.controls.items()}
        return Placement(self.server[task], self.share[task], controls)


def small_road(folder, tasks, changes=None):
    """The scenario with these tasks, and the agent that places them."""
    places = [(t, f"v{i}", x_m, 0) for i, track in enumerate(_TRACKS) for t, x_m in track]
    pd.DataFrame(places, columns=["time", "vehicle", "x", "y"]).to_csv(
        folder / "places.csv", index=False
    )
    workload = {"workload": [row for row, *_ in tasks]}
    scenario = load_scenario("three-tier", _SETTINGS | workload | (changes or {}), folder)
    return scenario, Scripted(tasks)
