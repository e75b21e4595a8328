"""The user's built EdgeCloudSim checkouts. offramp only ever reads them."""

import json
import os
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from platformdirs import user_config_path

from offramp.errors import HostError
from offramp.runtime.class_files import java_of

HOME_VARIABLE = "EDGECLOUDSIM_HOME"
PACKAGE = "edu.boun.edgecloudsim"
HOST_CLASSES = (
    "core.SimManager",
    "core.SimSettings",
    "core.ScenarioFactory",
    "cloud_server.CloudServerManager",
    "cloud_server.CloudVM",
    "edge_client.MobileDeviceManager",
    "edge_client.Task",
    "edge_client.mobile_processing_unit.MobileServerManager",
    "edge_client.mobile_processing_unit.MobileVM",
    "edge_orchestrator.EdgeOrchestrator",
    "edge_server.EdgeHost",
    "edge_server.EdgeServerManager",
    "edge_server.EdgeVM",
    "mobility.MobilityModel",
    "network.NetworkModel",
    "task_generator.LoadGeneratorModel",
    "utils.SimLogger",
    "utils.SimUtils",
)
"""Every application reaches these, so a build of any one has them."""
_CLOUDSIM = "org.cloudbus.cloudsim.core.CloudSim"
_DEEPEST_CLASSES = 4
"""As in build/classes/java/main."""


def _file_of(name: str) -> str:
    return f"{PACKAGE}.{name}".replace(".", "/") + ".class"


def _newest_first(jar: Path) -> tuple[str, list[int]]:
    library, *_ = re.split(r"[-_]v?\d", jar.stem)
    return library, [-int(number) for number in re.findall(r"\d+", jar.stem[len(library) :])]


@dataclass(frozen=True)
class Build:
    home: Path
    """The folder that the user linked: a checkout, or the folder of its classes."""

    @cached_property
    def classes(self) -> Path:
        """bin/ or, without it, the one folder that an IDE or a build tool wrote."""
        if not self.home.is_dir():
            raise HostError(f"The EdgeCloudSim folder {self.home} does not exist.")
        manager = Path(_file_of("core.SimManager"))
        if (self.home / "bin" / manager).is_file():
            return self.home / "bin"
        found = sorted(
            file.parents[len(manager.parts) - 1]
            for depth in range(_DEEPEST_CLASSES + 1)
            for file in self.home.glob("*/" * depth + str(manager))
        )
        if not found:
            raise HostError(
                f"{self.home} is not a built EdgeCloudSim checkout: no folder in it has the class "
                f"{PACKAGE}.core.SimManager. Build it by EdgeCloudSim's own instructions."
            )
        if len(found) > 1 and self.home not in found:
            folders = ", ".join(map(str, found))
            raise HostError(f"{self.home} holds several builds; link one of {folders}.")
        return found[0]

    @cached_property
    def checkout(self) -> Path:
        """The folder with lib/ and scripts/."""
        for folder in (self.home, self.classes, *self.classes.parents):
            if any(folder.glob("lib/[cC]loud[sS]im*.jar")):
                return folder
        raise HostError(f"{self.home / 'lib'} has no cloudsim*.jar.")

    @cached_property
    def _jars(self) -> list[Path]:
        """Where there are several versions of a library, Java takes the first."""
        jars = filter(zipfile.is_zipfile, sorted((self.checkout / "lib").rglob("*.jar")))
        return sorted(jars, key=_newest_first)

    def _jars_with(self, prefix: str, class_name: str) -> list[Path]:
        named = [jar for jar in self._jars if jar.name.lower().startswith(prefix)]
        if found := [jar for jar in named if java_of(class_name, [jar]) is not None]:
            return found
        raise HostError(f"{self.checkout / 'lib'} has no readable {prefix}*.jar.")

    @cached_property
    def _cloudsim_jar(self) -> Path:
        """CloudSim's versions differ, so among several it is the one that the scripts name."""
        jars = self._jars_with("cloudsim", _CLOUDSIM)
        if len(jars) == 1:
            return jars[0]
        scripts = b"".join(file.read_bytes() for file in self.checkout.glob("scripts/*/*.sh"))
        if len(named := [jar for jar in jars if os.fsencode(jar.name) in scripts]) != 1:
            raise HostError(
                f"{self.checkout / 'lib'} has {' and '.join(jar.name for jar in jars)}. Keep only "
                "the CloudSim that the classes were built with."
            )
        return named[0]

    @property
    def class_path(self) -> list[Path]:
        return list(dict.fromkeys([self.classes, self._cloudsim_jar, *self._jars]))

    @property
    def cloudsim(self) -> str:
        return self._cloudsim_jar.stem

    def class_file(self, name: str) -> Path:
        """`name` is below EdgeCloudSim's package, as in `core.SimManager`."""
        return self.classes / _file_of(name)

    def missing(self, classes: Sequence[str] = HOST_CLASSES) -> list[str]:
        return [name for name in classes if not self.class_file(name).is_file()]

    def check(self) -> None:
        if missing := self.missing():
            raise HostError(
                f"{self.classes} is not a whole build of EdgeCloudSim v4.0 to v5.1. It lacks, "
                f"under {PACKAGE}: {', '.join(missing)}."
            )
        _ = self._cloudsim_jar
        self._jars_with("commons-math3", "org.apache.commons.math3.random.Well19937a")

    @property
    def java_needed(self) -> int:
        """The oldest Java that loads both its classes and its CloudSim."""
        classes = f"{PACKAGE}.core.SimManager", _CLOUDSIM
        return max(java_of(name, self.class_path) or 0 for name in classes)


def links_file() -> Path:
    return user_config_path("offramp") / "links.json"


def _has_links() -> bool:
    try:
        return links_file().is_file()
    except RuntimeError:  # The user has no home.
        return False


def linked_builds() -> list[Build]:
    """Those in EDGECLOUDSIM_HOME if it is set, else those that `offramp link` remembered."""
    homes = [home for home in os.environ.get(HOME_VARIABLE, "").split(os.pathsep) if home]
    if not homes and _has_links():
        try:
            homes = json.loads(links_file().read_bytes())["builds"]
        except ValueError, KeyError, TypeError:
            raise HostError(f"{links_file()} is damaged; run `offramp link` again.") from None
    return [build_at(home) for home in homes]


def build_at(home: str | Path) -> Build:
    return Build(Path(home).expanduser().resolve())


def remember(builds: Sequence[Build]) -> None:
    links_file().parent.mkdir(parents=True, exist_ok=True)
    links_file().write_text(json.dumps({"builds": [str(build.home) for build in builds]}))
