"""The user's built EdgeCloudSim checkouts. offramp only ever reads them."""

import json
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from offramp.errors import HostError

HOME_VARIABLE = "EDGECLOUDSIM_HOME"
PACKAGE = "edu.boun.edgecloudsim"
HOST_CLASSES = (
    "core.SimManager",
    "core.SimSettings",
    "core.ScenarioFactory",
    "cloud_server.CloudServerManager",
    "cloud_server.CloudVM",
    "cloud_server.CloudVmAllocationPolicy_Custom",
    "edge_client.CpuUtilizationModel_Custom",
    "edge_client.MobileDeviceManager",
    "edge_client.Task",
    "edge_client.mobile_processing_unit.MobileServerManager",
    "edge_client.mobile_processing_unit.MobileHost",
    "edge_client.mobile_processing_unit.MobileVM",
    "edge_client.mobile_processing_unit.MobileVmAllocationPolicy_Custom",
    "edge_orchestrator.EdgeOrchestrator",
    "edge_server.EdgeHost",
    "edge_server.EdgeServerManager",
    "edge_server.EdgeVM",
    "edge_server.EdgeVmAllocationPolicy_Custom",
    "mobility.MobilityModel",
    "network.NetworkModel",
    "task_generator.LoadGeneratorModel",
    "utils.SimLogger",
)


@dataclass(frozen=True)
class Build:
    home: Path

    @property
    def class_path(self) -> list[Path]:
        return [self.home / "bin", *sorted((self.home / "lib").glob("*.jar"))]

    def class_file(self, name: str) -> Path:
        """`name` is below EdgeCloudSim's package, as in `core.SimManager`."""
        return self.home / "bin" / (f"{PACKAGE}.{name}".replace(".", "/") + ".class")

    def _jar(self, name: str) -> Path:
        jars = sorted((self.home / "lib").glob(f"{name}*.jar"))
        if len(jars) != 1 or not zipfile.is_zipfile(jars[0]):
            raise HostError(f"{self.home / 'lib'} must hold exactly one readable {name}*.jar.")
        return jars[0]

    @property
    def cloudsim(self) -> str:
        return self._jar("cloudsim").stem

    def missing(self, classes: Sequence[str] = HOST_CLASSES) -> list[str]:
        return [name for name in classes if not self.class_file(name).is_file()]

    def check(self) -> None:
        if not self.home.is_dir():
            raise HostError(f"The EdgeCloudSim folder {self.home} does not exist.")
        if not self.class_file("core.SimManager").is_file():
            raise HostError(
                f"{self.home} is not a built EdgeCloudSim checkout: bin/ has no "
                f"{PACKAGE}.core.SimManager. Build it by EdgeCloudSim's own instructions."
            )
        self._jar("cloudsim")
        self._jar("commons-math3")
        if missing := self.missing():
            raise HostError(f"{self.home / 'bin'} lacks, under {PACKAGE}: {', '.join(missing)}.")

    @property
    def java_needed(self) -> int:
        """The oldest Java that loads both its classes and its CloudSim."""
        classes = f"{PACKAGE}.core.SimManager", "org.cloudbus.cloudsim.core.CloudSim"
        return max(java_of(name, self.class_path) or 0 for name in classes)


def java_of(class_name: str, class_path: Sequence[Path]) -> int | None:
    """The oldest Java that loads a class, or None if it is not on this class path."""
    file = class_name.replace(".", "/") + ".class"
    for entry in class_path:
        root = zipfile.Path(entry) if zipfile.is_zipfile(entry) else entry
        if (root / file).is_file():
            return int.from_bytes((root / file).read_bytes()[6:8]) - 44
    return None


def links_file() -> Path:
    return user_config_path("offramp") / "links.json"


def linked_builds() -> list[Build]:
    """Those in EDGECLOUDSIM_HOME if it is set, else those that `offramp link` remembered."""
    homes = [home for home in os.environ.get(HOME_VARIABLE, "").split(os.pathsep) if home]
    if not homes and links_file().is_file():
        try:
            homes = json.loads(links_file().read_bytes())["builds"]
        except (ValueError, KeyError, TypeError):
            raise HostError(f"{links_file()} is damaged; run `offramp link` again.") from None
    return [build_at(home) for home in homes]


def build_at(home: str | Path) -> Build:
    return Build(Path(home).expanduser().resolve())


def remember(builds: Sequence[Build]) -> None:
    links_file().parent.mkdir(parents=True, exist_ok=True)
    links_file().write_text(json.dumps({"builds": [str(build.home) for build in builds]}))
