"""A process's temporary folder, which goes with the process even if that is killed."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_JANITOR = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Takes all that `tempfile` makes meanwhile. A helper removes it when its input closes."""
    before, folder = tempfile.tempdir, tempfile.mkdtemp(prefix="offramp-")
    command = [sys.executable, "-I", "-S", "-c", _JANITOR, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        tempfile.tempdir = folder
        try:
            yield Path(folder).resolve()
        finally:
            tempfile.tempdir = before
