"""The report, in a real browser where there is one."""

import csv
import os
import re
import shutil
import subprocess
from io import StringIO

import pandas as pd
import pytest
from rich.console import Console

from offramp import SettingError
from offramp_experiments.analysis.display import TextTable
from offramp_experiments.analysis.measures import QOE
from offramp_experiments.analysis.results import ResultFolder, write_csv
from offramp_experiments.execution.runner import run_study
from offramp_experiments.report.latex import latex_table
from offramp_experiments.report.page import write_report
from offramp_experiments.study.definition import load_study
from support import DATA

NASTY = "=1+1 <script>alert(1)</script> $x^{ & 50%_"
STUDY = f"""
seeds: [0, 1]
episodes: 3
notes: ["{NASTY}"]
experiments:
  - name: "{NASTY}"
    scenario: three-tier
    set:
      slots: 8
      applications:
        "{NASTY}": {{input_kb: 10, length_gi: 1, deadline_s: 1}}
    sweep: {{vehicles: [4, 12]}}
    agents: ["mappo,episodes=2,envs=1", randomss, greedy]
  - scenario: partial
    set: {{slots: 4}}
    agents: [local, grid]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("study")
    (home / "my study.yaml").write_text(STUDY)
    study, beside = load_study(str(home / "my study.yaml"))
    return run_study(study, beside, Console(file=StringIO()), out=home / "out", host="builtin")


def made_files(folder):
    patterns = ("report.html", "figures/*.pdf", "tables/*.tex")
    return {file: file.read_bytes() for pattern in patterns for file in folder.path.glob(pattern)}


def test_it_is_rebuilt_from_the_stored_tables(folder):
    before = made_files(folder)
    assert sum(content.startswith(b"%PDF") for content in before.values()) == 12
    for file in before:
        file.unlink()
    write_report(folder)
    assert made_files(folder) == before


def test_users_text_stays_text_in_csv_and_latex(folder):
    assert pd.read_csv(folder.path / "summary.csv")["experiment"][0] == f"'{NASTY}"
    assert folder.table("summary")["experiment"][0] == NASTY
    latex = next(folder.path.glob("tables/1-*-parameters.tex")).read_text()
    assert r"\$x\textasciicircum{}\{ \& 50\%\_" in latex


def test_users_text_stays_text_in_html(folder):
    page = (folder.path / "report.html").read_text()
    assert "<script" not in page
    assert "<h2>=1+1 &lt;script&gt;alert(1)&lt;/script&gt; $x^{ &amp; 50%_</h2>" in page


@pytest.mark.parametrize("name", ["a\r=1+1", "a\n=1+1", 'a",=1+1', "\t=1", "'a", "@a", "NA", "007"])
def test_a_name_stays_one_cell_of_text_in_csv(name, tmp_path):
    table = pd.DataFrame({"agent": [name], f"app_qoe_{name}": [0.5]})
    write_csv(table, tmp_path / "summary.csv")
    with (tmp_path / "summary.csv").open(newline="") as file:
        head, row = csv.reader(file)
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in head + row)
    assert ResultFolder(tmp_path).table("summary").to_dict() == table.to_dict()


def test_a_name_stays_one_cell_of_text_in_latex():
    names = pd.DataFrame({"Agent": ["[a]\r\r\f\x00\\input{b}"]})
    assert "\n{[}a]    \\textbackslash{}input\\{b\\} \\\\\n" in latex_table(TextTable(names, 1))


@pytest.mark.parametrize("micro", ["\N{MICRO SIGN}", "\N{GREEK SMALL LETTER MU}"])
def test_each_spelling_of_micro_that_a_unit_may_have_is_maths_in_latex(micro):
    slots = pd.DataFrame({f"Slot length ({micro}s)": ["500"]})
    assert r"Slot length ($\mu$s)" in latex_table(TextTable(slots, 1))


def test_late_tasks_are_in_every_table(folder):
    episodes, summary = folder.table("episodes"), folder.table("summary")
    assert summary["late"].sum() == episodes["late"].sum() > 0
    assert summary["late_rate"].tolist() == pytest.approx(summary["late"] / summary["tasks"])
    assert folder.table("paired")["late_rate_ci95"].notna().all()
    for name in ("summary", "paired"):
        assert r"Late (\%)" in next(folder.path.glob(f"tables/1-*-{name}.tex")).read_text()


def test_parameters_name_their_source(folder):
    sources = folder.table("parameters").drop_duplicates("key").set_index("key")["source"]
    keys = ["road.rsus", "radio.v2i.bandwidth_hz", "wan.rate_bps", "slots", "vehicles"]
    assert sources[keys].tolist() == ["paper", "fitted", "sample_app5", "this study", "this study"]


def test_a_changed_scenario_says_nothing_about_the_papers(folder):
    assert 'id="claims"' not in (folder.path / "report.html").read_text()


def test_a_stored_result_folder_of_format_1_opens_and_judges_claims(tmp_path):
    stored = shutil.copytree(DATA / "format-1" / "results", tmp_path / "results")
    write_report(ResultFolder(stored))
    page = (stored / "report.html").read_text()
    rows = dict(re.findall(r"<td>three-tier</td><td>(.*?)</td><td>.*?</td><td>(.*?)</td>", page))
    qoe = (
        pd.read_csv(stored / "summary.csv")
        .query("setting.str.startswith('vehicles')")
        .set_index(["agent", "vehicles"])["qoe"]
    )
    assert qoe["madrlss"].min() > 0.82
    assert "82.7 ± 3.37" in page
    assert rows["MADRLSS keeps QoE above 82% from 5 to 20 vehicles."] == "undecided"
    assert rows["It keeps failures under 11%."] == "holds"
    assert "<td>madrlss; mad3qnss; madrl-default; mappo</td><td>Over 3 seeds. Trained anew" in page
    assert qoe["madrlss", 20] < qoe["greedy", 20]
    assert rows["Not claimed: it beats the simple rule greedy."] == "does not hold"
    assert rows["Its reward rises with the transmit power."] == "not measured"


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_shows_every_figure_and_runs_no_users_script(folder, tmp_path):
    """The page is alone in its folder, and a second page looks into it."""
    shutil.copy(folder.path / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(
        """<iframe src="report.html" width="1200" onload="const page = this.contentDocument;
        document.body.textContent = [page.title, page.scripts.length,
          [...page.images].filter(image => image.naturalWidth > 0).length,
          page.documentElement.scrollWidth <= 1200, page.querySelector('h2').textContent.length,
          page.querySelector('.summary td.number').textContent].join('|')"></iframe>"""
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run(
        [*command, (tmp_path / "probe.html").as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    first = folder.table("summary").iloc[0]
    qoe = QOE.text(first["qoe"], first["qoe_ci95"])
    assert f"offramp: my study|0|12|true|{len(NASTY)}|{qoe}" in shown


def test_empty_rows_in_a_stored_table_are_passed_over_and_a_total_is_refused(tmp_path):
    saved = (DATA / "format-1" / "results" / "summary.csv").read_text()
    commas = "," * saved.splitlines()[0].count(",")
    (tmp_path / "summary.csv").write_text(f"{saved}{commas}\n")
    assert len(ResultFolder(tmp_path).table("summary")) == len(saved.splitlines()) - 1
    (tmp_path / "summary.csv").write_text(f"{saved}Total{commas}\n")
    with pytest.raises(SettingError, match="a row has no agent"):
        ResultFolder(tmp_path).table("summary")
