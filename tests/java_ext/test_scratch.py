import errno
import os
import subprocess
import sys
import tempfile

import pytest

from offramp_java.owned import TemporaryFolder
from offramp_java.scratch import remove_abandoned

HOLDS_A_FOLDER = """
import sys
from offramp_java.owned import TemporaryFolder
with TemporaryFolder() as folder:
    (folder / "file").touch()
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_the_next_process_removes_the_folder_of_a_killed_one_but_not_of_a_living_one(tmp_path):
    command = [sys.executable, "-c", HOLDS_A_FOLDER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        subprocess.run(command, input=b"", check=True)
        holder.kill()
    assert len(list(tmp_path.glob("*/file"))) == 1
    subprocess.run(command, input=b"", check=True)
    assert list(tmp_path.iterdir()) == []


def test_other_folders_stay(tmp_path):
    with TemporaryFolder() as own:
        (clone := tmp_path / "offramp-main").mkdir()
        (clone / "file").touch()
        (tmp_path / f"offramp-link{own.suffix}").symlink_to(clone)
        (tmp_path / "offramp-of_other_machine.00000000").mkdir()
        before = set(tmp_path.rglob("*"))
        remove_abandoned()
        assert set(tmp_path.rglob("*")) == before


def test_a_folder_that_is_removed_before_it_is_locked_is_made_again(monkeypatch):
    make = tempfile.mkdtemp

    def make_and_lose(*arguments):
        monkeypatch.setattr(tempfile, "mkdtemp", make)
        made = make(*arguments)
        remove_abandoned()
        assert not os.path.exists(made)
        return made

    monkeypatch.setattr(tempfile, "mkdtemp", make_and_lose)
    with TemporaryFolder() as folder:
        assert folder.is_dir()


def test_without_locks_a_folder_stays_until_its_owner_removes_it(monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    with TemporaryFolder() as folder:
        remove_abandoned()
        assert folder.is_dir()
    assert not folder.exists()
