import subprocess
from functools import cache
from pathlib import Path

import pytest

from offramp.runtime.hosts import find_host
from offramp_java.compiler import join_paths


@pytest.fixture(scope="session")
def new_driver(jvm, tmp_path_factory):
    """Makes an object of a class in drivers/, in the JVM that is given or the built-in one."""
    builtin, classes = find_host("builtin"), tmp_path_factory.mktemp("drivers")
    javac = [builtin.jdk.tool("javac"), "-J-XX:TieredStopAtLevel=1", "--release", "17"]
    javac += ["-d", classes, "-cp", join_paths(builtin.gateway_class_path())]
    subprocess.run([*javac, *Path(__file__).parent.glob("drivers/*.java")], check=True)

    @cache
    def loader(running):
        java = running.gateway.jvm
        system = java.ClassLoader.getSystemClassLoader()
        return java.offramp.loading.SimulationLoader(str(classes), system)

    return lambda name, running=jvm: loader(running).loadClass(f"drivers.{name}").newInstance()
