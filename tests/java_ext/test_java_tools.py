"""Finding a JDK behind a shim, compiling, and the cache of classes."""

import errno
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from offramp_java import CompileError, JavaError, cache, compiler
from offramp_java.jdk import find_jdk

JDK = find_jdk()


def class_files(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.class")}


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(cache, "_uncached", [])
    return tmp_path / "cache"


class Builder:
    """Writes two small files, and counts how often."""

    runs = 0

    def __call__(self, classes):
        self.runs += 1
        (classes / "toy").mkdir(parents=True)
        for name in "AB":
            (classes / "toy" / f"{name}.class").write_text(name * 8)


def replace_with_file(path):
    shutil.rmtree(path)
    path.write_text("not a folder")


def replace_with_folder(path):
    path.unlink(missing_ok=True)
    path.mkdir()


DAMAGES = {
    "missing": lambda classes: (classes / "toy/A.class").unlink(),
    "truncated": lambda classes: os.truncate(classes / "toy/A.class", 3),
    "emptied": lambda classes: os.truncate(classes / "toy/A.class", 0),
    "zeroed": lambda classes: (classes / "toy/A.class").write_bytes(bytes(8)),
    "stray": lambda classes: (classes / "toy/C.class").write_text("C"),
    "no package": lambda classes: shutil.rmtree(classes / "toy"),
    "no checksum": lambda classes: (classes / "classes.sha256").unlink(),
    "folder for class": lambda classes: replace_with_folder(classes / "toy/A.class"),
    "file for folder": replace_with_file,
    "dead link": lambda classes: (shutil.rmtree(classes), classes.symlink_to("nowhere")),
    "folder for lock": lambda classes: (
        shutil.rmtree(classes),
        replace_with_folder(classes.parent / "javac.lock"),
    ),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_rebuilt_once(cache_folder, damage):
    build = Builder()
    classes = cache.cached("toy", build)
    whole = class_files(classes)
    DAMAGES[damage](classes)
    assert cache.cached("toy", build) == cache.cached("toy", build) == cache_folder / "toy"
    assert class_files(classes) == whole
    assert build.runs == 2
    assert {one.name for one in cache_folder.iterdir()} <= {"toy", "javac.lock"}


def test_threads_build_once(cache_folder):
    build = Builder()
    with ThreadPoolExecutor(4) as threads:
        found = set(threads.map(lambda _: cache.cached("toy", build), range(4)))
    assert (found, build.runs) == ({cache_folder / "toy"}, 1)


def test_a_read_only_cache_is_used_and_what_it_lacks_is_kept_elsewhere(cache_folder, monkeypatch):
    """Permissions do not bind root, so the calls that would write there are refused instead."""

    def refusing(call):
        def refuse(path, *arguments, **keywords):
            if Path(path).is_relative_to(cache_folder):
                raise OSError(errno.EROFS, "Read-only file system")
            return call(path, *arguments, **keywords)

        return refuse

    build = Builder()
    stored = cache.cached("toy", build)
    for name in ("open", "mkdir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    assert (cache.cached("toy", build), build.runs) == (stored, 1)
    other = cache.cached("other", build)
    assert class_files(other) == class_files(stored)
    assert (cache.cached("other", build), build.runs) == (other, 2)
    shutil.rmtree(other.parent)
    assert class_files(cache.cached("other", build)) == class_files(stored)


def test_a_user_with_no_home_gets_classes(cache_folder, monkeypatch):
    def homeless(name):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(cache, "user_cache_path", homeless)
    build = Builder()
    assert cache.cached("toy", build) == cache.cached("toy", build)
    assert (len(class_files(cache.cached("toy", build))), build.runs) == (2, 1)


def test_it_runs_where_no_cache_can_be_made_and_leaves_nothing(tmp_path):
    (tmp_path / "file").touch()
    script = (
        "import offramp, os, sys\n"
        "offramp.vector_env().close()\n"
        "[classes] = os.listdir(os.environ['TMPDIR'])\n"
        "if not os.fork():\n"
        "    sys.exit()\n"
        "os.wait()\n"
        "print(offramp.vector_env().reset(seed=0)[0].shape)\n"
        "assert os.listdir(os.environ['TMPDIR']) == [classes]\n"
    )
    (temporary := tmp_path / "tmp").mkdir()
    variables = {"XDG_CACHE_HOME": str(tmp_path / "file"), "TMPDIR": str(temporary)}
    said = subprocess.check_output([sys.executable, "-c", script], env=os.environ | variables)
    assert said == b"(1, 20, 13)\n"
    assert list(temporary.iterdir()) == []


@pytest.fixture
def write_package(tmp_path, monkeypatch, cache_folder):
    monkeypatch.setattr(compiler, "SOURCES", tmp_path / "src")

    def write(name, body):
        (tmp_path / "src" / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "src" / name / "A.java").write_text(
            f"package {name}; public class A {{{body}}}"
        )
        return [name]

    return write


def test_a_changed_class_in_a_folder_on_a_very_long_class_path_is_noticed(write_package, tmp_path):
    library = tmp_path / 'a "b" \\c #d é'
    class_path = [*(tmp_path / ("x" * 250) / f"{number}.jar" for number in range(600)), library]
    user = write_package("user", "int copy = library.A.VALUE;")
    found = []
    for value in (1, 2):
        package = write_package("library", f"public static final int VALUE = {value};")
        built = compiler.compiled(package, JDK, []) / "library/A.class"
        (library / "library").mkdir(parents=True, exist_ok=True)
        os.utime(shutil.copy(built, library / "library"), (0, 0))
        found.append(class_files(compiler.compiled(user, JDK, class_path)))
    assert found[0].keys() == found[1].keys() == {Path("user/A.class")}
    assert found[0] != found[1]


def test_a_compile_error_holds_every_diagnostic_in_english(write_package, monkeypatch):
    for variable in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"):
        monkeypatch.setenv(variable, "-Duser.language=ja -Duser.country=JP")
    package = write_package("wrong", "\n".join(f"Absent{n} field{n};" for n in range(150)))
    with pytest.raises(CompileError, match="could not compile") as caught:
        compiler.compiled(package, JDK, [])
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.output.count("error: cannot find symbol") == 150
    assert "Picked up" not in error.output
    assert len(str(error).splitlines()) == 21


@pytest.fixture
def shims(tmp_path, monkeypatch):
    """An empty folder, which is all of PATH. No JDK is known by another way."""
    monkeypatch.setattr("offramp_java.jdk._INSTALL_FOLDERS", ())
    for variable in ("JAVA_HOME", "OFFRAMP_JDK"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (tmp_path / "bin").mkdir()
    return tmp_path / "bin"


def write_script(file, text):
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


@pytest.mark.parametrize("tool", ["javac", "java"])
def test_a_jdk_is_found_behind_a_shim_that_goes_by_its_own_name(shims, tool):
    write_script(shims / "manager", f'exec "{JDK.home}/bin/${{0##*/}}" "$@"')
    (shims / tool).symlink_to("manager")
    assert find_jdk() == JDK


@pytest.mark.parametrize("variable", ["JAVA_HOME", "OFFRAMP_JDK"])
def test_a_variable_may_name_a_folder_of_shims(shims, variable, monkeypatch):
    write_script(shims / "javac", f'exec "{JDK.tool("javac")}" "$@"')
    monkeypatch.setenv("PATH", str(shims / "none"))
    monkeypatch.setenv(variable, str(shims.parent))
    assert find_jdk() == JDK


@pytest.mark.parametrize(
    "script",
    ["echo No version is set >&2; exit 126", "echo java.home = /none; echo java.version = 21"],
)
def test_a_shim_with_no_jdk_behind_it_is_passed_over(shims, script):
    write_script(shims / "javac", script)
    with pytest.raises(JavaError, match="found none"):
        find_jdk()
