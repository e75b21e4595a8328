"""Finds a JDK that is new enough."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from offramp_java import JavaError

OLDEST_JAVA = 17
_ANSWER_S = 30
_PACKAGES = """
  Debian, Ubuntu:  sudo apt install default-jdk-headless
  Fedora:          sudo dnf install java-latest-openjdk-devel
  conda:           conda install -c conda-forge openjdk"""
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


def _has_javac(home: Path) -> bool:
    return os.path.isfile(home / "bin" / "javac")


def _released_at(home: Path) -> Jdk | None:
    """The JDK that the folder's `release` file describes."""
    try:
        release = (home / "release").read_text(errors="replace")
    except OSError:
        return None
    version = re.search(r'^JAVA_VERSION="(\d[^"]*)"', release, re.MULTILINE)
    return Jdk(home.resolve(), version[1]) if version and _has_javac(home) else None


@cache
def _reported_by(tool: Path) -> Jdk | None:
    """The JDK that a java or javac says it runs on. That takes a JVM's start, so it is kept."""
    show = ("-J" if tool.name == "javac" else "") + "-XshowSettings:properties"
    try:
        said = subprocess.run(
            [tool, show, "-version"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_ANSWER_S,
        ).stdout
    except OSError, subprocess.TimeoutExpired:
        return None
    home, version = (
        re.search(rf"^\s*java\.{name} = ({value})", os.fsdecode(said), re.MULTILINE)
        for name, value in (("home", ".+"), ("version", r"\d.*"))
    )
    if not (home and version):
        return None
    folder = Path(home[1].removesuffix("/jre"))  # Java 8 names the JRE inside its JDK.
    return Jdk(folder.resolve(), version[1]) if _has_javac(folder) else None


def _behind(tool: Path) -> Jdk | None:
    """The tool may be a JDK's own, a link to that, or a shim such as those of asdf and macOS."""
    if not os.path.isfile(tool):
        return None
    return _released_at(tool.resolve().parent.parent) or _reported_by(tool.absolute())


def _jdk_at(home: Path) -> Jdk | None:
    return _released_at(home) or _behind(home / "bin" / "javac")


def installed_jdks() -> list[Jdk]:
    """In order of preference. OFFRAMP_JDK, if set, is the only one considered."""
    if forced := os.environ.get("OFFRAMP_JDK"):
        if not (jdk := _jdk_at(Path(forced))):
            raise JavaError(
                f"OFFRAMP_JDK is {forced}, which is not a JDK: it has no bin/javac that works."
            )
        return [jdk]
    jdks = [_jdk_at(Path(home))] if (home := os.environ.get("JAVA_HOME")) else []
    if tool := shutil.which("javac") or shutil.which("java"):
        jdks.append(_behind(Path(tool)))
    for folder, pattern in _INSTALL_FOLDERS:
        jdks += map(_jdk_at, sorted(Path(os.path.expanduser(folder)).glob(pattern)))
    return list(dict.fromkeys(filter(None, jdks)))


def find_jdk(at_least: int = OLDEST_JAVA, needed_by: str = "offramp") -> Jdk:
    jdks = installed_jdks()
    for jdk in jdks:
        if jdk.feature >= at_least:
            return jdk
    found = ", ".join(jdk.version for jdk in jdks) or "none (a JRE is not enough)"
    raise JavaError(
        f"{needed_by} needs a JDK of version {at_least} or newer; found {found}. "
        f"Install one, or point JAVA_HOME at it.{_PACKAGES if at_least == OLDEST_JAVA else ''}"
    )
