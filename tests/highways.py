"""Changes that give `highway` each kind of radio, processor, road and workload."""

OBJECTIVE = {"objective": {"delay": 1, "vehicle_energy": 0.1, "failed": 2}}
HELPERS = {"service_vehicles": 12, "service": {"gips": 6, "power_w": 5}}
TABLE = [
    {"time": 0.1 * at, "vehicle": at % 3, "input_kb": 60, "length_gi": 0.5, "deadline_s": 0.5}
    for at in range(20)
]
SITES = [{"x_m": 500}, {"x_m": 1500, "vms": 0}]
KINDS = {
    "fixed": {"radio.v2i.sharing": "fixed"},
    "queue": {"radio.v2i.sharing": "queue"},
    "channels": {"radio.v2i.sharing": "channels"},
    "fifo": {"edge.discipline": "fifo", "edge.cores": 2, "edge.gips": 5},
    "edf": {"edge.discipline": "edf", "applications.task.deadline_s": [0.3, 0.9]},
    "shared vehicle": {"local.discipline": "shared", "edge.vms": 2},
    "reserved edge": {
        "discipline": "reserved",
        "radio.v2i": {"sharing": "fixed", "shared": False},
    },
    "drop": {"late": "drop"},
    "cloud": {"cloud": {"gips": 100}, "edge.gips": 4, "wan.latency_s": 0.02},
    "helpers": HELPERS | {"edge.gips": 4},
    "relays": {"road.rsu_radius_m": 520, "road.sites": SITES, "edge.gips": 40},
    "gaps": {"road.rsu_radius_m": 180},
    "whole": {"divisible": False},
    "no processor": {"local": None},
    "poisson": {"arrivals": "poisson"},
    "table": {"workload": TABLE},
}
