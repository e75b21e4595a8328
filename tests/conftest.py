import pytest
from hypothesis import HealthCheck, settings

from offramp.builds import linked_builds
from offramp.errors import HostError
from offramp.hosts import find_host, host_on
from offramp.jvm import Jvm

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _linked():
    for build in linked_builds():
        try:
            yield pytest.param(host_on(build), id=build.cloudsim)
        except HostError as error:
            yield pytest.param(None, marks=pytest.mark.skip(reason=str(error)))


LINKED = list(_linked()) or [
    pytest.param(None, id="unlinked", marks=pytest.mark.skip(reason="no EdgeCloudSim is linked"))
]


@pytest.fixture(scope="session", autouse=True)
def jvm():
    """One warm JVM, which every built-in environment of the tests shares."""
    with Jvm.lease(find_host("builtin")) as shared:
        yield shared


@pytest.fixture(scope="session")
def model(jvm):
    """The Java package offramp.model."""
    return jvm.gateway.jvm.offramp.model


@pytest.fixture(scope="session", params=LINKED)
def edgecloudsim(request):
    """The host of each linked build."""
    with Jvm.lease(request.param):
        yield request.param


@pytest.fixture(params=["builtin", *LINKED])
def host(request):
    return find_host(request.param)


@pytest.fixture
def unlinked(monkeypatch, tmp_path):
    monkeypatch.delenv("EDGECLOUDSIM_HOME", raising=False)
    monkeypatch.setattr("offramp.builds.user_config_path", lambda name: tmp_path / "config")
