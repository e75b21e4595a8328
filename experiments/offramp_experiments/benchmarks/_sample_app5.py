"""Times the user's stock sample_app5, with no Python in its loop."""

import re
import subprocess
import time

from offramp.errors import SimulatorError
from offramp.runtime.builds import PACKAGE, linked_builds
from offramp.runtime.hosts import host_on
from offramp_experiments.benchmarks import Timing, once_a_round
from offramp_java.compiler import join_paths, through_file
from offramp_java.owned import TemporaryFolder

NAME = "stock sample_app5"
_MAIN = "applications.sample_app5.VehicularMainApp"
# With no warm-up, every task that it handles is counted. Nothing is logged to files.
_CHANGES = """
min_number_of_mobile_devices=1800
max_number_of_mobile_devices=1800
orchestrator_policies=RANDOM
warm_up_period=0
file_log_enabled=false
"""


def time_stock() -> Timing:
    """RANDOM at 1,800 vehicles, by the application's own `main` and config files."""
    builds = [build for build in linked_builds() if not build.missing([_MAIN])]
    if not builds:
        return Timing(NAME, note=f"no linked build has {PACKAGE}.{_MAIN}")
    build, config = builds[0], builds[0].checkout / "scripts" / "sample_app5" / "config"
    with TemporaryFolder() as scratch:
        properties = scratch / "default_config.properties"
        properties.write_bytes((config / properties.name).read_bytes() + _CHANGES.encode())
        (scratch / "weka").symlink_to(config / "weka")
        class_path = through_file(["-cp", join_paths(build.class_path)], scratch)
        command = [host_on(build).jdk.tool("java"), class_path]
        command += [f"{PACKAGE}.{_MAIN}", str(properties), str(config / "edge_devices.xml")]
        command += [str(config / "applications.xml"), str(scratch), "1"]
        lines, started, ended = [], 0.0, 0.0
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=scratch
        ) as java:
            for line in java.stdout or ():
                lines.append(line)
                started = time.perf_counter() if line.startswith("Scenario started") else started
                ended = time.perf_counter() if line.startswith("# of tasks") else ended
    tasks = re.search(r"^# of tasks \(Edge/Cloud/Mobile\): (\d+)", "".join(lines), re.MULTILINE)
    if not tasks:
        raise SimulatorError("sample_app5 did not finish:\n" + "".join(lines[-15:]))
    return Timing(NAME, int(tasks[1]) / (ended - started), note="RANDOM, 1,800 vehicles")


stock_rate = once_a_round(time_stock)
