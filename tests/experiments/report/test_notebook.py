"""The example notebook, and the page that it fills."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from agent_tools import ROOT
from latex_tools import compiled, needs_latex
from offramp_experiments import load_results

NOTEBOOK = ROOT / "examples" / "paper.ipynb"


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """The folder that it ran in, and what its cells showed."""
    home, notebook = tmp_path_factory.mktemp("paper"), nbformat.read(NOTEBOOK, as_version=4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OFFRAMP_QUICK", "1")
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": home}}).execute()
    return home, [output for cell in notebook.cells for output in cell.get("outputs", ())]


def test_it_is_stored_without_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(NOTEBOOK, as_version=4).cells)


def test_it_shows_its_results_and_six_figures_and_warns_of_nothing(ran):
    home, outputs = ran
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in one for one in shown) == 6
    assert any(">Within 200 ms (%)</th>" in one.get("text/html", "") for one in shown)
    assert [output["text"] for output in outputs if output.get("name") == "stderr"] == []
    trained = load_results(home / "paper-results").training["agent"].unique()
    assert list(trained) == ["Ours", "No channel state", "No splitting"]


@needs_latex
def test_its_figures_and_table_fit_a_two_column_page(ran):
    home, _ = ran
    shutil.copy(NOTEBOOK.with_suffix(".tex"), home)
    log = compiled(home / "paper.tex")
    assert "Overfull" not in log
    assert log.count("Requested size: 252.94") == 6  # 3.5 inches in TeX's points: not scaled.
