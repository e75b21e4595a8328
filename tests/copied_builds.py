"""Builds of EdgeCloudSim that are copies of parts of a linked one."""

import shutil

from offramp.runtime.builds import build_at
from offramp.runtime.class_files import Mentions


def copy_of(build, home, classes="bin", roots=None):
    """With `roots`, it has only the classes that those reach, as a build of one application has."""
    shutil.copytree(build.classes, home / classes)
    if roots:
        reached = set().union(*(Mentions.of(one, [build.classes]).names for one in roots))
        for file in (home / classes).rglob("*.class"):
            if ".".join(file.relative_to(home / classes).with_suffix("").parts) not in reached:
                file.unlink()
    (home / "lib").mkdir()
    for jar in build.class_path[1:]:
        (home / "lib" / jar.name).symlink_to(jar)
    (home / "scripts").symlink_to(build.checkout / "scripts")
    return build_at(home)


def release_of(build):
    """v5.0 and v5.1 have the same CloudSim, but draw other random numbers."""
    if build.cloudsim == "cloudsim-4.0":
        return "v4.0"
    return "v5.1" if b"nextSeed" in build.class_file("utils.SimUtils").read_bytes() else "v5.0"
