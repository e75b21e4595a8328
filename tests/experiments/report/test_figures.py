"""Figures and tables for papers, and results in Python."""

import re
import shutil
from html import escape
from io import BytesIO, StringIO

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from rich.console import Console

from latex_tools import compiled, needs_latex
from made_up_results import made_up
from offramp import SettingError
from offramp_experiments.analysis.results import ResultFolder
from offramp_experiments.execution.terminal import print_summary
from offramp_experiments.results import load_results
from support import DATA

BANDWIDTH = "radio.v2i.bandwidth_hz"
AGENTS = {"Ours": "mappo,episodes=500", "Greedy": "greedy", "Edge": "edge"}
ODD = ["_x", "$a$", "=1+1", "<b>", "1.10", "NA", "nan", "[red]a:smile:", "a--b"]
LONG = "myopic,controls=[frequency, bandwidth, compute],checkpoint=" + "/long_path" * 12
TWO_KEYS = {"vehicles": [20, 5, 10], BANDWIDTH: [1e7, 5e6]}
EXPERIMENTS = {
    "plain": {"agents": AGENTS},
    "two": {"agents": AGENTS, "sweep": TWO_KEYS},
    "rates": {
        "agents": ["mappo"],
        "sweep": {"agent.learning_rate": [1e-4, 1e-3, 1e-2], "vehicles": [5, 9]},
    },
    "names": {"agents": {"Last": "edge", "New": "local"}, "sweep": {"discipline": ["fifo", "edf"]}},
    "once": {"agents": AGENTS, "sweep": {"vehicles": [5, 10]}, "train_at": {"vehicles": 7}},
    "odd": {"agents": [*ODD, LONG, LONG + "2"], "sweep": {"vehicles": {"$b$": 1, "_y": 2}}},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    metrics = {"my_cost": {"label": "My cost (%)"}}
    folder = made_up(tmp_path_factory.mktemp("all"), EXPERIMENTS, metrics=metrics, style="ieee")
    return load_results(folder.path)


def texts(artists):
    return [one.get_text() for one in artists]


def looks(figure):
    """Of the lines in its legend."""
    legend = figure.legends[0]
    each = (
        (one.get_color(), one.get_marker(), one.get_linestyle()) for one in legend.legend_handles
    )
    return dict(zip(texts(legend.texts), each, strict=True))


def pdf_of(figure):
    figure.savefig(file := BytesIO(), format="pdf")
    return file.getvalue()


def test_two_keys_make_sorted_panels_with_the_summarys_numbers(results):
    figure = results.figure("my_cost", "two")
    assert [one.get_title() for one in figure.axes] == [
        f"V2I bandwidth: {one} MHz" for one in (5, 10)
    ]
    panel = figure.axes[0]
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("Vehicles", "My cost (%)")
    rows = results.summary.query("experiment == 'two' and agent == 'Greedy'").set_index("setting")
    expected = [
        (one, rows["my_cost"][f"vehicles={one} {BANDWIDTH}=5000000.0"]) for one in (5, 10, 20)
    ]
    np.testing.assert_allclose(panel.containers[1].lines[0].get_xydata().astype(float), expected)


def test_the_user_chooses_the_agents_the_setting_and_the_x_axis(results):
    chosen = {"agents": ["edge", "Ours"], "at": {"vehicles": 10}}
    figure = results.figure("cost", 2, **chosen)
    assert texts(figure.legends[0].texts) == ["Edge", "Ours"]
    assert [one.get_xlabel() for one in figure.axes] == ["V2I bandwidth (MHz)"]
    assert texts(figure.axes[0].get_xticklabels()) == ["5", "10"]
    assert len(results.figure("cost", "two", x=BANDWIDTH).axes) == 3
    one = results.figure("distribution", "two", at={"vehicles": 5, BANDWIDTH: "10 MHz"})
    rows = results.delays.query(
        f"setting == 'vehicles=5 {BANDWIDTH}=10000000.0' and agent == 'Ours'"
    )
    expected = rows[["service_s", "share"]].to_numpy()[:-1] * [1000, 1]
    np.testing.assert_allclose(one.axes[0].lines[0].get_xydata(), expected)


def test_one_agent_has_a_family_of_lines_and_learning_rates_a_log_axis(results):
    figure = results.figure("cost", "rates")
    assert [one.get_xscale() for one in figure.axes] == ["log"]
    assert figure.legends[0].get_title().get_text() == "mappo by Vehicles"
    assert list(looks(figure)) == ["5", "9"]
    assert len(set(looks(figure).values())) == 2


def test_the_breakdowns_bars_add_up_to_the_service_time(results):
    bars = results.figure("breakdown", "plain").axes[0].containers
    ends = [one.get_x() + one.get_width() for one in bars[-1]]
    assert ends == pytest.approx(1000 * results.summary["service_time_s"][:3])


def test_an_agent_keeps_its_look_in_every_figure_and_when_others_are_appended(results, tmp_path):
    lines = looks(results.figure("cost", "two"))
    assert len({marker for _, marker, _ in lines.values()}) == len(AGENTS)
    assert looks(results.figure("distribution", "once")) == lines
    assert looks(results.figure("convergence", "plain")) == {"Ours": lines["Ours"]}
    bars = results.figure("cost", "plain").axes[0].patches
    assert [to_hex(one.get_facecolor()) for one in bars] == [one[0] for one in lines.values()]
    assert len({one.get_hatch() for one in bars}) == len(AGENTS)
    later = looks(results.figure("distribution", "names"))
    assert later["Last"] == lines["Edge"]
    grown = {
        name: one | {"agents": dict(one["agents"]) | {"Z": "z"}}
        for name, one in EXPERIMENTS.items()
        if name in ("plain", "names")
    }
    before = {name: EXPERIMENTS[name] for name in grown}
    old, new = (
        looks(load_results(made_up(tmp_path, one).path).figure("distribution", "names"))
        for one in (before, grown)
    )
    assert old.items() < new.items()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "experiment"),
    [("cost", "two"), ("cost", "names"), ("cost", "odd"), ("breakdown", "odd"), ("tail", "rates")],
)
def test_an_ieee_figure_is_a_column_wide_with_all_its_text_inside_in_8_pt(
    results, name, experiment
):
    figure = results.figure(name, experiment)
    pdf = pdf_of(figure)
    assert re.search(rb"/MediaBox \[ 0 0 252 ", pdf)
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert {one.get_size() for one in figure.findobj(Text) if one.get_text()} == {8}
    with figure.styled():
        figure.draw_without_rendering()
        box, legend = figure.get_tightbbox(), figure.legends[0].get_window_extent()
        assert not any(legend.overlaps(one.get_tightbbox()) for one in figure.axes)
    assert 0 <= box.x0 < box.x1 <= 3.5
    assert 0 <= box.y0 < box.y1 <= figure.get_figheight()


def test_a_figure_ignores_the_users_settings_and_can_be_edited(results):
    usual = pdf_of(results.figure("cost", "odd"))
    theirs = {"font.size": 20, "pdf.fonttype": 3, "savefig.bbox": "tight", "font.family": "serif"}
    with matplotlib.rc_context(theirs):
        figure = results.figure("cost", "odd")
        assert pdf_of(figure) == usual
        assert matplotlib.rcParams["font.size"] == 20
    figure.axes[0].set_ylabel("Mine")
    assert pdf_of(figure) != usual
    assert figure._repr_png_()[0].startswith(b"\x89PNG")


def test_the_tables_can_be_changed_and_the_figures_keep_to_the_files(results):
    own = load_results(results.path)
    before = own.latex("cost", 1)
    for table in (own.summary, own.episodes):
        table.loc[0, "cost"] = 99
    assert own.summary["cost"][0] == own.episodes["cost"][0] == 99
    assert own.latex("cost", 1) == before


def test_labels_stay_text_everywhere(results):
    figure = results.figure("cost", "odd")
    shown = [*figure.legends[0].texts, *figure.axes[0].get_xticklabels()]
    assert texts(shown[: len(ODD)] + shown[-2:]) == [*ODD, "$b$", "_y"]
    assert len(set(texts(shown))) == len(shown)
    assert not any(one.get_parse_math() for one in shown)
    console = Console(file=StringIO(), soft_wrap=True)
    print_summary(console, ResultFolder(results.path))
    html = results._repr_html_()
    for label in ODD:
        assert f" {label} " in console.file.getvalue()
        assert f"<td>{escape(label).replace('$', '<span>$</span>')}</td>" in html


@needs_latex
def test_compact_tables_fit_a_column_or_the_page(results, tmp_path):
    body = ""
    for name, table in (
        ("two", "summary"),
        ("two", "paired"),
        ("two", "breakdown"),
        ("odd", "summary"),
        ("odd", "intervals"),
    ):
        for width, kind in (("column", "table"), ("page", "table*")):
            text = results.latex(experiment=name, table=table, width=width)
            body += f"\\begin{{{kind}}}\n{text}\\end{{{kind}}}Text.\\clearpage\n"
    head = r"\documentclass{IEEEtran}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(head + body + r"\end{document}")
    assert "Overfull \\hbox" not in compiled(tmp_path / "t.tex")


def test_latex_takes_a_choice_of_measures_and_has_a_column_for_each_key(results):
    lines = results.latex(["service_p95_s", "my_cost"], "two", style="report").splitlines()
    assert lines[2] == (
        r"Vehicles & V2I bandwidth (MHz) & Agent & Host & 95th percentile (ms) & My cost (\%) \\"
    )
    assert lines[4].startswith("5 & 5 & Ours")
    at_one = results.latex("cost", "two", style="report", at={"vehicles": 10}).splitlines()
    assert (at_one[2].split(" & ")[0], len(at_one[4:-2])) == ("V2I bandwidth (MHz)", 6)
    assert r"My cost (\%)" in results.latex(experiment="two", table="paired", style="report")


@pytest.mark.parametrize(
    ("call", "choices"),
    [
        (lambda results: results.figure("cots", 1), "'convergence'"),
        (lambda results: results.figure("cost"), "'plain', 'two'"),
        (lambda results: results.figure("cost", "tow"), "'plain', 'two'"),
        (lambda results: results.figure("cost", 1, style="acm"), "report, ieee"),
        (lambda results: results.figure("cost", 1, agents=["our"]), "'Ours', 'Greedy'"),
        (lambda results: results.figure("cost", 2, at={"vehicles": 6}), "5, 10, 20"),
        (lambda results: results.figure("cost", 2, x="cars"), f"vehicles, {BANDWIDTH}"),
        (lambda results: results.latex("cots", 1), "'my_cost'"),
        (lambda results: results.latex(None, 1, table="sum"), "'summary'"),
        (lambda results: results.tasks, "--tasks"),
    ],
)
def test_a_wrong_name_gets_the_choices(results, call, choices):
    with pytest.raises(SettingError, match=choices):
        call(results)


def test_the_page_has_delays_labels_the_ranking_and_where_learners_trained(tmp_path):
    study = {"metrics": {"mine": {"label": "Mine"}}, "rank_by": "mine"}
    results = load_results(made_up(tmp_path, {"e": EXPERIMENTS["once"]}, **study).path)
    page = results.report().read_text()
    for text in (
        "<td>Ours</td><td>mappo,episodes=500</td>",
        "trained once for each seed, at Vehicles: 7.",
        "The best is chosen by Mine.",
        "over completed tasks only",
        *("99th percentile (ms)", "Fairness of delay", "Queue (ms)", "Time per decision (µs)"),
    ):
        assert text in page
    timed = [one.name for one in tmp_path.glob("tables/*") if "per decision" in one.read_text()]
    assert timed == ["1-e-timing.tex"]
    assert len(results.figure("convergence", at={"vehicles": 5}).axes[0].lines) == 1


def test_no_outdated_file_of_ours_stays_and_no_users_file_goes(tmp_path):
    def report(name, agents, style):
        made_up(tmp_path, {name: {"agents": agents}})
        for table in ("training", "delays", "timing"):
            (tmp_path / f"{table}.csv").unlink()
        load_results(tmp_path).report(style)
        return {str(one.relative_to(tmp_path)) for one in tmp_path.glob("*/**/*") if one.is_file()}

    first = report("old", ["a", "gone"], "ieee")
    assert {"figures/ieee/1-old-cost.pdf", "tables/ieee/1-old-paired.tex"} < first
    results = load_results(tmp_path)
    assert (
        pdf_of(results.figure("cost", style="ieee"))
        == (tmp_path / "figures/ieee/1-old-cost.pdf").read_bytes()
    )
    (mine := tmp_path / "figures/ieee/1-old-mine.pdf").write_text("mine")
    with (tmp_path / ".report-files").open("a") as names:
        names.write("summary.csv\nfigures/../summary.csv\n")
    second = report("new", ["a"], "report")
    assert {one for one in second if "old" in one} == {"figures/ieee/1-old-mine.pdf"}
    assert {"figures/1-new-measures.pdf", "figures/ieee/1-new-cost.pdf"} < second
    assert not any("gone" in one.read_text() for one in tmp_path.glob("tables/**/*.tex"))
    assert mine.read_text() == "mine"
    assert (tmp_path / "summary.csv").is_file()


@pytest.mark.parametrize(
    ("shape", "left_out"),
    [
        ({"agents": [f"a{one}" for one in range(600)]}, "30 of the 600 agents"),
        (
            {
                "agents": ["a", "b"],
                "sweep": {"vehicles": list(range(30)), "slots": list(range(10))},
            },
            "6 of the 10 settings",
        ),
    ],
)
def test_a_large_study_is_shown_in_part_and_says_so(tmp_path, shape, left_out):
    results = load_results(made_up(tmp_path, {"e": shape}).path)
    assert left_out in results.figure("cost", style="ieee").get_suptitle()
    console = Console(file=StringIO())
    print_summary(console, ResultFolder(tmp_path))
    assert "first 200 of 600 rows" in console.file.getvalue()
    assert "first 40 of 600 rows" in results._repr_html_()
    assert len(results._repr_html_()) < 40_000


def test_a_folder_of_the_first_release_reports_in_the_ieee_style(tmp_path):
    results = load_results(shutil.copytree(DATA / "format-1" / "results", tmp_path / "results"))
    assert "ieee/2-By-transmit-power-Figure-4b-qoe.pdf" in results.report("ieee").read_text()
    assert results.figure("qoe", 2).axes[0].get_xlabel() == "Transmit power (W)"
    assert results.delays.empty
    assert "distribution" not in results.figures()
