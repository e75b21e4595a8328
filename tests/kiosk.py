"""A user's own small application, with its classes and files in a folder of its own."""

import subprocess
from pathlib import Path

import pytest

from offramp_java.compiler import join_paths

JAVA = Path(__file__).parent / "java"
DESCRIPTION = """\
factory: kiosk.KioskFactory
class_path: classes
config: config
targets: [edge, cloud]
"""
_WAYS = ("MATH", "NEW", "SPLITTABLE", "THREAD", "SHUFFLE", "CLOCK", "POISSON", "STATIC")
_WAYS += ("COUNTER", "TABLE")
DICE = [f"DICE_{way}" for way in _WAYS]
"""The policies that offramp can make repeat."""
PROPERTIES = {
    "simulation_time": 3,
    "warm_up_period": 0.5,
    "file_log_enabled": "true",
    "deep_file_log_enabled": "true",
    "orchestrator_policies": ",".join(["PARITY", "QUIT", "STRAY", *DICE, "DICE_SECURE"]),
    "simulation_scenarios": "MALL",
    "wan_propagation_delay": 0.05,
    "number_of_host_on_cloud_datacenter": 1,
    "number_of_vm_on_cloud_host": 1,
    **dict.fromkeys(("vm_load_check_interval", "location_check_interval"), 0.5),
    **{f"{end}_number_of_mobile_devices": 12 for end in ("min", "max")},
    "mobile_device_counter_size": 1,
    **{f"{link}_bandwidth": 100 for link in ("wlan", "wan")},
    **{f"attractiveness_L{level}_mean_waiting_time": 8 for level in (1, 2, 3)},
    **{
        f"{key}_for_{where}_vm": value
        for where in ("cloud", "mobile")
        for key, value in {"core": 1, "mips": 9000, "ram": 64, "storage": 64}.items()
    },
}


def _tags(**values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())


def _kiosk(index):
    machine = _tags(core=1, mips=4000, ram=64, storage=64)
    host = machine + _tags(VMs=f"<VM vmm='Xen'>{machine}</VM>")
    return (
        "<datacenter arch='x86' os='Linux' vmm='Xen'>"
        + _tags(costPerBw=0, costPerSec=0, costPerMem=0, costPerStorage=0)
        + _tags(location=_tags(x_pos=index, y_pos=0, wlan_id=index, attractiveness=0))
        + _tags(hosts=_tags(host=host))
        + "</datacenter>"
    )


def build_kiosk(folder, host):
    """Returns the path of its description."""
    if missing := host.build.missing(["network.MM1Queue", "utils.PoissonDistr"]):
        pytest.skip(f"the linked build lacks {', '.join(missing)}")
    config = folder / "config"
    config.mkdir(parents=True)
    lines = [f"{key}={value}\n" for key, value in PROPERTIES.items()]
    (config / "default_config.properties").write_text("".join(lines))
    (config / "edge_devices.xml").write_text(_tags(edge_devices=_kiosk(0) + _kiosk(1)))
    photo = _tags(usage_percentage=100, prob_cloud_selection=0, delay_sensitivity=0)
    photo += _tags(poisson_interarrival=3, active_period=20, idle_period=1, required_core=1)
    photo += _tags(data_upload=50, data_download=10, task_length=1500)
    photo += _tags(**{f"vm_utilization_on_{where}": 5 for where in ("edge", "cloud", "mobile")})
    applications = _tags(applications=f"<application name='PHOTO'>{photo}</application>")
    (config / "applications.xml").write_text(applications)
    javac = [host.jdk.tool("javac"), "-J-XX:TieredStopAtLevel=1", "--release", "17"]
    javac += ["-implicit:none", "-d", folder / "classes"]
    javac += ["-cp", join_paths(host.extension_class_path())]
    subprocess.run([*javac, *JAVA.rglob("*.java")], check=True)
    (folder / "kiosk.yaml").write_text(DESCRIPTION + f"build: {host.build.home}\n")
    return folder / "kiosk.yaml"
