"""Turns a host's name into the JDK and classes that run it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from py4j.java_gateway import find_jar_path

from offramp.builds import HOME_VARIABLE, Build, linked_builds
from offramp.errors import HostError, look_up
from offramp_java import JavaError
from offramp_java.compiler import CORE_PACKAGES, compiled
from offramp_java.jdk import OLDEST_JAVA, Jdk, find_jdk

HOW_TO_LINK = f"run `offramp link PATH` on a built checkout, or set {HOME_VARIABLE}"


@contextmanager
def as_host_error() -> Iterator[None]:
    try:
        yield
    except JavaError as error:
        raise HostError(str(error)) from None


@dataclass(frozen=True)
class Host:
    jdk: Jdk
    build: Build | None = None

    @property
    def name(self) -> str:
        return "edgecloudsim" if self.build else "builtin"

    def __str__(self) -> str:
        if self.build is None:
            return f"the built-in engine (JDK {self.jdk.version})"
        return f"EdgeCloudSim at {self.build.home} ({self.build.cloudsim}, JDK {self.jdk.version})"

    def gateway_class_path(self, javac_options: Sequence[str] = ()) -> list[Path]:
        py4j = Path(find_jar_path()).resolve()
        with as_host_error():
            return [compiled(CORE_PACKAGES, self.jdk, [py4j], javac_options), py4j]

    def extension_class_path(self, javac_options: Sequence[str] = ()) -> list[Path]:
        """What each simulation loads for itself; nothing on the built-in host."""
        if self.build is None:
            return []
        needs = [*self.gateway_class_path(), *self.build.class_path]
        with as_host_error():
            extension = compiled(["edgecloudsim"], self.jdk, needs, javac_options)
        return [extension, *self.build.class_path]


def host_on(build: Build | None) -> Host:
    with as_host_error():
        if build is None:
            return Host(find_jdk())
        build.check()
        return Host(
            find_jdk(max(OLDEST_JAVA, build.java_needed), f"EdgeCloudSim at {build.home}"), build
        )


def _first_usable_build() -> Host:
    problems = []
    for build in linked_builds():
        try:
            return host_on(build)
        except HostError as error:
            problems.append(str(error))
    raise HostError("\n".join(problems) or f"No EdgeCloudSim build is linked: {HOW_TO_LINK}.")


def find_host(host: str | Host | None) -> Host:
    """With no name: EdgeCloudSim if a build is linked, else the built-in engine."""
    if isinstance(host, Host):
        return host
    if host is None:
        host = "edgecloudsim" if linked_builds() else "builtin"
    finders = {"builtin": lambda: host_on(None), "edgecloudsim": _first_usable_build}
    return look_up("host", host, finders)()
