"""Compiles offramp's own Java on first use, into a cache."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from offramp_java import JavaError
from offramp_java.jdk import OLDEST_JAVA, Jdk

SOURCES = Path(__file__).parent / "src" / "offramp"
CORE_PACKAGES = ("model", "engine", "episode", "gateway")
LINKED_PACKAGES = ("linked", "seeding")


def join_paths(class_path: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, class_path))


def compiled(
    packages: Sequence[str], jdk: Jdk, class_path: Sequence[Path], options: Sequence[str] = ()
) -> Path:
    """The folder with the classes of `packages`. Nothing on the class path is ever compiled."""
    sources = [file for name in packages for file in sorted((SOURCES / name).glob("*.java"))]
    key = hashlib.sha256(repr((jdk, list(class_path), list(options))).encode())
    for entry in class_path:
        key.update(str(entry.stat().st_mtime_ns).encode())
    for source in sources:
        key.update(source.read_bytes())
    cache = user_cache_path("offramp", ensure_exists=True)
    classes = cache / f"{packages[0]}-{key.hexdigest()[:20]}"
    with FileLock(cache / "javac.lock"):
        if not classes.is_dir():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                _javac(jdk, sources, class_path, options, Path(scratch))
                Path(scratch, "classes").rename(classes)
    return classes


def _javac(
    jdk: Jdk, sources: list[Path], class_path: Sequence[Path], options: Sequence[str], scratch: Path
) -> None:
    command = [jdk.tool("javac"), "-J-XX:TieredStopAtLevel=1", "--release", str(OLDEST_JAVA)]
    command += ["-encoding", "UTF-8", "-proc:none", "-implicit:none", "-sourcepath", str(scratch)]
    command += ["-classpath", join_paths(class_path), "-d", str(scratch / "classes"), *options]
    result = subprocess.run(
        [*command, *map(str, sources)], capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        start = "\n".join(result.stderr.splitlines()[:20])
        raise JavaError(f"javac {jdk.version} could not compile offramp's Java:\n{start}")
