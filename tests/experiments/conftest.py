import sys

import pytest


@pytest.fixture
def home(tmp_path, monkeypatch, no_report):
    """An empty working folder for studies that draw nothing."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    return tmp_path
