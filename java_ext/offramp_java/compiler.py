"""Compiles offramp's own Java on first use, into a cache."""

import hashlib
import os
import subprocess
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from offramp_java import CompileError, JavaError
from offramp_java.cache import cached, checksum
from offramp_java.jdk import OLDEST_JAVA, Jdk
from offramp_java.owned import TemporaryFolder

SOURCES = Path(__file__).parent / "src" / "offramp"
CORE_PACKAGES = ("model", "engine", "episode", "loading", "gateway")
LINKED_PACKAGES = ("linked", "seeding")
_ENGLISH = "-Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8 -Dstderr.encoding=UTF-8"
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r"})


def join_paths(class_path: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, class_path))


def through_file(arguments: Iterable[object], folder: Path) -> str:
    """One argument for java or javac that stands for all of these, however long they are."""
    file = folder / "arguments"
    lines = (f'"{str(argument).translate(_ESCAPES)}"\n' for argument in arguments)
    file.write_text("".join(lines), encoding="utf-8", errors="surrogateescape")
    return f"@{file}"


def _version(entry: Path) -> object:
    """What changes with an entry of a class path. Jars are large, so they are not read."""
    if not entry.is_file():
        return checksum(entry)
    status = entry.stat()
    return status.st_size, status.st_mtime_ns


def compiled(
    packages: Sequence[str], jdk: Jdk, class_path: Sequence[Path], options: Sequence[str] = ()
) -> Path:
    """The folder with the classes of `packages` and their subpackages, and of nothing else."""
    sources = [file for name in packages for file in sorted((SOURCES / name).rglob("*.java"))]
    entries = [(str(entry), _version(entry)) for entry in class_path]
    key = hashlib.sha256(repr((jdk, entries, list(options))).encode())
    for source in sources:
        key.update(source.read_bytes())
    name = f"{packages[0]}-{key.hexdigest()[:20]}"
    return cached(name, partial(_javac, jdk, sources, class_path, options))


def _javac(
    jdk: Jdk, sources: list[Path], class_path: Sequence[Path], options: Sequence[str], classes: Path
) -> None:
    command = [jdk.tool("javac"), "-J-XX:TieredStopAtLevel=1", "--release", str(OLDEST_JAVA)]
    command += ["-encoding", "UTF-8", "-proc:none", "-implicit:none", "-Xmaxerrs", "100000"]
    # Java reads this variable last, so it overrules both the locale and the user's options.
    last_options = f"{os.environ.get('_JAVA_OPTIONS', '')} {_ENGLISH}"
    with TemporaryFolder() as scratch:
        paths = ["-sourcepath", scratch, "-classpath", join_paths(class_path), "-d", classes]
        try:
            result = subprocess.run(
                [*command, *options, through_file([*paths, *sources], scratch)],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"_JAVA_OPTIONS": last_options},
            )
        except OSError as error:
            raise JavaError(f"Could not run {command[0]}: {error.strerror}.") from None
    if result.returncode:
        lines = [line for line in result.stdout.splitlines() if not line.startswith("Picked up ")]
        heading = f"javac {jdk.version} could not compile offramp's Java:"
        raise CompileError("\n".join([heading, *lines[:20]]), "\n".join(lines))
