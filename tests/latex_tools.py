"""Compiles LaTeX, where the machine has it."""

import shutil
import subprocess

import pytest


def _installed():
    if not (shutil.which("pdflatex") and shutil.which("kpsewhich")):
        return False
    files = ["IEEEtran.cls", "booktabs.sty"]
    return subprocess.run(["kpsewhich", *files], capture_output=True).returncode == 0


needs_latex = pytest.mark.skipif(
    not _installed(), reason="pdflatex, IEEEtran or booktabs is not installed"
)


def compiled(source):
    """The log. The PDF lies beside the source."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source.name]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, timeout=120)
    log = source.with_suffix(".log").read_text(errors="replace")
    assert done.returncode == 0, log[-3000:]
    return log
