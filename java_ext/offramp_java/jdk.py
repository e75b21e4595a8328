"""Finds a JDK that is new enough."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from offramp_java import JavaError

OLDEST_JAVA = 17
_INSTALL_FOLDERS = (
    ("/usr/lib/jvm", "*"),
    ("/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
    ("~/.sdkman/candidates/java", "*"),
)


@dataclass(frozen=True)
class Jdk:
    home: Path
    version: str

    @property
    def feature(self) -> int:
        """17 for version 17.0.15, and 8 for 1.8.0."""
        return int(re.split(r"\D", self.version.removeprefix("1."))[0])

    def tool(self, name: str) -> str:
        return str(self.home / "bin" / name)


def _jdk_at(home: Path) -> Jdk | None:
    if not (home / "bin" / "javac").is_file() or not (home / "release").is_file():
        return None
    version = re.search(r'^JAVA_VERSION="(\d[^"]*)"', (home / "release").read_text(), re.MULTILINE)
    return Jdk(home.resolve(), version[1]) if version else None


def installed_jdks() -> list[Jdk]:
    """In order of preference. OFFRAMP_JDK, if set, is the only one considered."""
    if forced := os.environ.get("OFFRAMP_JDK"):
        if not (jdk := _jdk_at(Path(forced))):
            raise JavaError(f"OFFRAMP_JDK is {forced}, which is not a JDK: it has no bin/javac.")
        return [jdk]
    homes = [Path(home)] if (home := os.environ.get("JAVA_HOME")) else []
    if javac := shutil.which("javac"):
        homes.append(Path(javac).resolve().parent.parent)
    for folder, pattern in _INSTALL_FOLDERS:
        homes += sorted(Path(folder).expanduser().glob(pattern))
    return list(dict.fromkeys(filter(None, map(_jdk_at, homes))))


def find_jdk(at_least: int = OLDEST_JAVA, needed_by: str = "offramp") -> Jdk:
    jdks = installed_jdks()
    for jdk in jdks:
        if jdk.feature >= at_least:
            return jdk
    found = ", ".join(jdk.version for jdk in jdks) or "none (a JRE is not enough)"
    raise JavaError(
        f"{needed_by} needs a JDK of version {at_least} or newer; found {found}. "
        "Install one, or point JAVA_HOME at it."
    )
