"""Turns a host's name into the JDK and classes that run it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from py4j.java_gateway import find_jar_path

from offramp.errors import HostError, look_up
from offramp.runtime.builds import HOME_VARIABLE, PACKAGE, Build, linked_builds
from offramp.runtime.class_files import Mentions, java_of
from offramp.runtime.java_failures import compile_failure
from offramp_java import CompileError, JavaError
from offramp_java.compiler import CORE_PACKAGES, LINKED_PACKAGES, compiled
from offramp_java.jdk import OLDEST_JAVA, Jdk, find_jdk

HOW_TO_LINK = f"run `offramp link PATH` on a built checkout, or set {HOME_VARIABLE}"

BASIC_ORCHESTRATOR = f"{PACKAGE}.edge_orchestrator.BasicEdgeOrchestrator"


class NotLinkedError(HostError):
    """No linked build has a class of EdgeCloudSim's own. A study marks such rows "not run"."""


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
    user_class_path: tuple[Path, ...] = ()
    """The user's own classes and jars, beside the build's."""
    orchestrator: Mapping[str, Any] | None = field(default=None, hash=False)
    """The settings of an `EdgeOrchestrator` that places the tasks, whatever the actions are."""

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

    def extension_class_path(
        self, javac_options: Sequence[str] = (), packages: Sequence[str] = ("edgecloudsim",)
    ) -> list[Path]:
        """What each simulation loads for itself; nothing on the built-in host."""
        if self.build is None:
            return []
        linked = [*self.user_class_path, *self.build.class_path]
        needs = [*self.gateway_class_path(), *linked]
        with as_host_error():
            try:
                extension = compiled([*packages, *LINKED_PACKAGES], self.jdk, needs, javac_options)
            except CompileError as error:
                if javac_options:
                    raise
                raise HostError(
                    f"EdgeCloudSim at {self.build.home} differs from v4.0 to v5.1, which offramp "
                    f"extends: {compile_failure(error.output)}."
                ) from None
        return [extension, *linked]

    def mentions(self, class_name: str) -> Mentions:
        """Of a class of the user's or of the build's, and of theirs that it uses."""
        assert self.build is not None
        return Mentions.of(class_name, [*self.user_class_path, self.build.classes])


def host_on(build: Build | None) -> Host:
    with as_host_error():
        if build is None:
            return Host(find_jdk())
        build.check()
        return Host(
            find_jdk(max(OLDEST_JAVA, build.java_needed), f"EdgeCloudSim at {build.home}"), build
        )


def _usable(builds: Sequence[Build]) -> list[Build]:
    """Those that are whole. It is an error if none is."""
    usable, problems = [], []
    for build in builds:
        try:
            build.check()
            usable.append(build)
        except HostError as error:
            problems.append(str(error))
    if not usable:
        raise HostError("\n".join(problems))
    return usable


def _application_with(class_name: str) -> str:
    """Of EdgeCloudSim's applications, only sample_app1 uses the core's own orchestrator."""
    _, found, rest = class_name.partition(f"{PACKAGE}.applications.")
    return rest.partition(".")[0] if found else "sample_app1"


def host_with(
    class_name: str, user_class_path: Sequence[Path] = (), build: Build | None = None
) -> Host:
    """This build, or the first linked one, on which the class can be loaded."""
    for entry in user_class_path:
        if not entry.exists():
            raise HostError(f"The class path entry {entry} does not exist.")
    builds = [build] if build else linked_builds()
    if not builds:
        raise NotLinkedError(f"No EdgeCloudSim build is linked: {HOW_TO_LINK}.")
    for one in _usable(builds):
        if (needed := java_of(class_name, [*user_class_path, *one.class_path])) is not None:
            jdk = host_on(one).jdk
            with as_host_error():
                jdk = jdk if jdk.feature >= needed else find_jdk(needed, class_name)
            return Host(jdk, one, tuple(entry.resolve() for entry in user_class_path))
    ours = class_name.startswith((f"{PACKAGE}.applications.", BASIC_ORCHESTRATOR))
    if ours and not user_class_path:
        raise NotLinkedError(
            f"No linked EdgeCloudSim build has the class {class_name}. It comes with "
            f"{_application_with(class_name)}: build that application, and link the build."
        )
    raise HostError(f"The class {class_name} is neither in a linked build nor on `class_path`.")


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
