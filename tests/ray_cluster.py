"""Two Ray nodes on loopback, each with a temporary folder of its own, that call no other host."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from platformdirs import user_cache_path

PRIVATE = {
    # Keeps Ray on loopback, and from looking up its route to a public address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # A head still reports that its reports are off, unless it has no URL to send that to.
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",
    "RAY_AUTH_MODE": "disabled",
}


@contextmanager
def two_nodes():
    """The address, and the folder of the nodes' folders."""
    with TemporaryDirectory(prefix="ray", dir="/tmp") as home:  # Sockets need short paths.
        # Without this file, a head asks cloud metadata addresses where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        own = {"HOME": home, "RAY_TMPDIR": home, "XDG_CACHE_HOME": str(user_cache_path())}
        with psutil.Popen(
            [sys.executable, __file__],
            cwd=home,
            env=os.environ | PRIVATE | own,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as launcher:
            try:
                address = next(line for line in launcher.stdout if line.startswith("127.0.0.1:"))
                yield address.strip(), Path(home)
            finally:
                for process in [launcher, *launcher.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


def _serve():
    from ray.cluster_utils import Cluster

    cluster = Cluster(enable_token_auth=False)
    for name in ("a", "b"):
        Path(name).mkdir()
        os.environ["TMPDIR"] = str(Path(name).absolute())
        cluster.add_node(
            node_ip_address="127.0.0.1",
            include_dashboard=False,
            no_monitor=True,
            dashboard_agent_listen_port=0,
            resources={"TPU": 0},  # Ray would ask a metadata address about a TPU that it found.
        )
    print(cluster.address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _serve()
