"""Finding a JDK and a build, and saying what is missing."""

import shutil
from pathlib import Path

import pytest

from offramp import HostError, vector_env
from offramp.builds import build_at
from offramp.hosts import find_host, host_on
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


def test_missing_classes_and_jars_are_named(edgecloudsim, tmp_path):
    build = build_at(tmp_path / "mon café")
    shutil.copytree(edgecloudsim.build.home / "bin", build.home / "bin")
    (build.home / "lib").mkdir()
    with pytest.raises(HostError, match=r"cloudsim\*\.jar"):
        host_on(build)
    for jar in (edgecloudsim.build.home / "lib").glob("*.jar"):
        (build.home / "lib" / jar.name).symlink_to(jar)
    with vector_env(host=host_on(build)) as env:
        assert env.reset(seed=0)[0].shape == (1, 20, 13)
    build.class_file("edge_server.EdgeVM").unlink()
    with pytest.raises(HostError, match=r"lacks.*edge_server\.EdgeVM"):
        host_on(build)
