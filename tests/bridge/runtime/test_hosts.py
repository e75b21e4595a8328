"""Finding a JDK and a build, and saying what is missing."""

from pathlib import Path

import numpy as np
import psutil
import pytest

from offramp import HostError, SettingError, vector_env
from offramp.runtime.hosts import find_host, host_on
from offramp_java.jdk import Jdk


def installed(monkeypatch, *versions):
    jdks = [Jdk(Path(version), version) for version in versions]
    monkeypatch.setattr("offramp_java.jdk.installed_jdks", lambda: jdks)


def test_no_jdk(monkeypatch):
    installed(monkeypatch)
    with pytest.raises(HostError, match="needs a JDK of version 17 or newer; found none"):
        vector_env()


def test_the_first_jdk_that_fits_is_chosen(monkeypatch):
    installed(monkeypatch, "1.8.0_402", "11.0.2", "21-ea", "25")
    assert find_host("builtin").jdk.feature == 21


def test_unlinked(unlinked):
    assert find_host(None).name == "builtin"
    with pytest.raises(HostError, match="offramp link"):
        find_host("edgecloudsim")


def test_a_build_needs_a_jdk_that_loads_it(edgecloudsim, monkeypatch):
    needed = max(17, edgecloudsim.build.java_needed)
    installed(monkeypatch, str(needed - 1))
    with pytest.raises(HostError, match=f"version {needed} or newer; found {needed - 1}"):
        host_on(edgecloudsim.build)


def test_a_long_episode_and_many_vms_start_in_little_memory(edgecloudsim):
    large = {"slots": 1_000_000, "slot_s": 0.05, "road.rsus": 20, "edge.vms": 1000}
    with vector_env(host=edgecloudsim, timeout_s=299, **large) as env:  # In a JVM of its own.
        env.reset(seed=0)
        assert env.step(np.ones((1, 20), int))[4]["state"].slot == 1
        assert psutil.Process(env.batch.jvm.process.pid).memory_info().rss < 2**29


def test_too_many_vms_are_refused(edgecloudsim):
    with pytest.raises(SettingError, match="limit on the edgecloudsim host is 500,000"):
        vector_env(host=edgecloudsim, **{"road.rsus": 1000, "edge.vms": 1000})
