import gc

import pytest
from hypothesis import HealthCheck, settings

from kiosk import build_kiosk
from offramp.errors import HostError
from offramp.runtime.builds import linked_builds
from offramp.runtime.hosts import NotLinkedError, find_host, host_on
from offramp.runtime.jvm import Jvm

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_unconfigure():
    """The command line freezes what is loaded, which torch's libraries would report as leaked."""
    gc.unfreeze()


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


@pytest.fixture(scope="session")
def kiosk(edgecloudsim, tmp_path_factory):
    """The description of a user's own application."""
    return build_kiosk(tmp_path_factory.mktemp("a user's = földer"), edgecloudsim)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A build of one application lacks the classes of the others."""
    try:
        return (yield)
    except NotLinkedError as error:
        if "edgecloudsim" not in item.fixturenames:
            raise
        pytest.skip(str(error))


@pytest.fixture(params=["builtin", *LINKED])
def host(request):
    return find_host(request.param)


@pytest.fixture
def unlinked(monkeypatch, tmp_path):
    monkeypatch.delenv("EDGECLOUDSIM_HOME", raising=False)
    monkeypatch.setattr("offramp.runtime.builds.user_config_path", lambda name: tmp_path / "config")


@pytest.fixture
def no_report(monkeypatch):
    """Figures take most of a small study's time."""
    monkeypatch.setattr("offramp_experiments.execution.runner.write_report", lambda folder: None)
