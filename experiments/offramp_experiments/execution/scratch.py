"""A process's temporary folder, which goes with the process even if that is killed."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from offramp_java.owned import TemporaryFolder

# It forks to be nobody's child, because Ray kills the children of a worker that it ends.
_JANITOR = """
import os, shutil, sys
if os.fork() == 0:
    sys.stdin.read()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Takes all that `tempfile` makes meanwhile. A helper removes it when its input closes."""
    before = tempfile.tempdir
    with TemporaryFolder() as folder:
        command = [sys.executable, "-I", "-S", "-c", _JANITOR, str(folder)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as janitor:
            janitor.wait()
            tempfile.tempdir = str(folder)
            try:
                yield folder
            finally:
                tempfile.tempdir = before
