"""What tables and figures show of a summary, and what they say about it."""

import shutil
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from rich.console import Console

from agent_tools import ROOT, TEN_LINES, checkpoint
from offramp import Status, load_scenario
from offramp.tally import is_late
from offramp_experiments.analysis.measures import (
    ENERGY,
    FAIRNESS,
    HEADLINE,
    QOE,
    SERVICE_TIME,
    UTILITY,
)
from offramp_experiments.analysis.old_summaries import labelled_summary
from offramp_experiments.analysis.results import ResultFolder, write_csv
from offramp_experiments.execution.evaluation import episode_table
from offramp_experiments.execution.terminal import print_summary
from offramp_experiments.report.caveats import Trained, how_trained, interval_notes
from offramp_experiments.results import load_results
from study_tools import paired, run, summarise
from support import outcomes_of


def episodes(agent, setting="", **columns):
    """Two seeds so far apart that every interval passes its measure's range."""
    labels = {"experiment": "e", "scenario": "s", "host": "builtin", "vehicles": 1, "learner": 0}
    labels |= {"agent": agent, "setting": setting, "training": "none", "seed": [0, 1], "episode": 0}
    counts = {"tasks": 10, "completed": [9, 5], "failed": [1, 5], "failed_no_link": [1, 5]}
    means = {measure.column: [0.1, 0.5] for measure in HEADLINE} | {"share_edge": 1.0}
    return pd.DataFrame(labels | counts | means | columns)


def stored(folder, *rows, **manifest):
    """The results of these episodes. Their manifest does not say what was swept."""
    table = pd.concat(rows, ignore_index=True)
    write_csv(summarise(table), folder / "summary.csv")
    if len(differences := paired(table)):
        write_csv(differences, folder / "paired.csv")
    study = {"name": "s", "seeds": [0, 1], "notes": [], "experiments": []}
    known = {"format": 1, "study": study, "host": "one host", "train_host": "", "versions": {}}
    ResultFolder(folder).write_manifest(known | {"scenarios": []} | manifest)
    return load_results(folder)


def shown(folder, *rows, **manifest):
    """The report and the terminal's text for these episodes."""
    page = stored(folder, *rows, **manifest).report()
    console = Console(file=StringIO(), soft_wrap=True)
    print_summary(console, ResultFolder(folder))
    return page.read_text(), console.file.getvalue()


@pytest.mark.parametrize(
    ("measure", "value", "text"),
    [
        (ENERGY, 0.0034, "0.00340"),
        (ENERGY, 2.5e-9, "2.50e-09"),
        (ENERGY, 9.996, "10.0"),
        (ENERGY, 99.96, "100"),
        (ENERGY, 0.0, "0"),
        (SERVICE_TIME, 0.0004, "0.400"),
        (SERVICE_TIME, 12.3456, "12346"),
        (QOE, 0.9996, "99.96"),
        (QOE, 0.9999993, "99.9999"),
        (QOE, -0.9996, "-99.96"),
        (QOE, 1.0, "100"),
        (QOE, 1 - 1e-11, "99.999999999"),
        (QOE, 1 - 2e-16, "100"),
        (FAIRNESS[0], 1 - 1e-16, "1.00"),
        (UTILITY, -0.00004, "-4.00e-05"),
    ],
)
def test_a_number_has_three_significant_digits_and_no_false_end(measure, value, text):
    assert measure.text(value) == text


def test_an_interval_has_its_own_three_digits():
    assert QOE.text(0.999, 0.000123, "+") == "+99.9 ± 0.0123"


def test_late_tasks_are_the_completed_ones_that_lost_qoe():
    scenario = load_scenario("three-tier", {"vehicles": 20, "slots": 30})
    ended = outcomes_of("randomss", scenario, range(2))
    late = (ended.status == Status.COMPLETED) & (ended.qoe < 1)
    table = episode_table(scenario.tally(ended, 2))
    assert table["late"].tolist() == np.bincount(ended.env[late]).tolist()
    assert table["late_rate"].tolist() == pytest.approx(table["late"] / 600)
    assert (table[["late", "failed"]] > 0).all(axis=None)
    assert is_late(np.array([0.1 + 0.2, 0.3 + 2e-9]), np.array(0.3)).tolist() == [False, True]


@pytest.mark.parametrize("settings", [[""], ["vehicles=1", "vehicles=2"]], ids=["bars", "lines"])
def test_every_measure_is_drawn_and_nothing_outside_its_range(tmp_path, settings):
    results = stored(tmp_path, *(episodes("a", one) for one in settings))
    summary, axis = results.summary, int(len(settings) > 1)
    for panel, measure in zip(results.figure("measures").axes, HEADLINE, strict=True):
        assert (panel.get_xlabel(), panel.get_ylabel())[axis] == measure.label
        low, high = measure.shown_range
        reach = summary[measure.interval][0] * measure.scale * np.array([-1, 1])
        whole = summary[measure.column][0] * measure.scale + reach
        assert whole[0] < low or whole[1] > high
        for bar in panel.collections[0].get_segments():
            assert bar[:, axis] == pytest.approx(whole.clip(low, high))
            assert low <= bar[0, axis] < bar[1, axis] <= high
        start, end = (panel.get_xlim(), panel.get_ylim())[axis]
        assert low <= start < end <= high


def test_a_learning_curves_axes_keep_to_their_ranges(tmp_path):
    curve = episodes("a", qoe=[0.0, 1.0], seed=0, episodes=[1, 100], reward=0.0, cost=np.nan)
    write_csv(curve, tmp_path / "training.csv")
    panel = stored(tmp_path, episodes("a")).figure("convergence").axes[-1]
    assert (panel.get_xlim()[0], *panel.get_ylim()) == (0, 0, 100)


def test_a_figure_says_what_it_leaves_out(tmp_path):
    rows = (episodes(agent, f"vehicles={one}") for one in range(13) for agent in "ab")
    assert "12 of the 13 settings" in stored(tmp_path, *rows).figure("fates").get_suptitle()


def test_any_cause_is_shown_and_the_warm_up_is_none(tmp_path):
    causes = [status.name.lower() for status in Status if status] + ["declined", "some_other"]
    rows = episodes("a", **{f"failed_{one}": 1 for one in [*causes, "in_warm_up"]})
    page, _ = shown(tmp_path, rows)
    legend = [text.get_text() for text in load_results(tmp_path).figure("fates").legends[0].texts]
    assert len(legend) == 1 + len(set(causes))
    assert {"Failed: Declined", "Failed: Some other"} < set(legend)
    assert all(f"{one.removeprefix('Failed: ')} (%)</th>" in page for one in legend[1:])


def test_with_one_build_rows_do_not_name_it(tmp_path):
    page, terminal = shown(tmp_path, *(episodes(agent, build="/one") for agent in "ab"))
    assert "/one" not in page + terminal
    assert "Evaluated on one host," in page
    assert "Every agent met the same tasks" in page


def test_rows_name_their_builds_and_say_why_they_are_not_paired(tmp_path):
    logged = {"logged_completed": 3, "logged_failed": 5}
    texts = shown(
        tmp_path,
        episodes("a", build="/one", workload="007", **logged),
        episodes("b", build="/one", workload="7", **logged),
        episodes("c", build="/two", experiment="f", repeats=0),
        evaluated_on=["this", "that"],
    )
    for text in texts:
        assert all(one in text for one in ("/one", "/two", "Failed by SimLogger", "62.5 ± 0"))
        assert "No paired differences for b: the tasks were not those that a met." in text
        assert "No paired differences for c: the same seed gave other results" in text
        assert "Every agent met the same tasks" not in text
    assert "Evaluated on this and on that," in texts[0]
    assert not (tmp_path / "paired.csv").exists()


def test_each_row_says_how_its_agent_was_trained_even_in_an_older_folder(tmp_path):
    (stored := tmp_path / "stored").mkdir()
    checkpoint("mappo,episodes=1,envs=1,shared=true", stored)
    own = f"{ROOT}/examples/own_reward.py:ThriftyMappo"
    expected = {
        "mappo,episodes=1,envs=1": "each seed",
        f"{own},episodes=1,envs=1": "each seed",
        f"{own},checkpoint=stored": "checkpoint",
        "stored": "checkpoint",
        "candidate-ppo:pretrained": "checkpoint",
        TEN_LINES: "outside",
        "greedy": "none",
    }
    experiment = {"scenario": "three-tier", "set": {"vehicles": 2, "slots": 4}}
    experiment["agents"] = list(expected)
    (tmp_path / "s.yaml").write_text(f"seeds: [0, 1]\nepisodes: 1\nexperiments: [{experiment}]")
    said = run(tmp_path / "s.yaml", out=tmp_path / "out")
    for text in (said, (tmp_path / "out" / "report.html").read_text()):
        assert text.count("includes the luck of training") == 1
        assert "One checkpoint for all seeds, so this leaves out the luck of training" in text
    folder = ResultFolder(tmp_path / "out")
    summary = folder.table("summary")
    assert summary.set_index("agent")["training"].to_dict() == expected
    write_csv(
        summary.drop(columns=["training", "build", "not_paired"]), folder.path / "summary.csv"
    )
    pd.testing.assert_frame_equal(labelled_summary(folder), summary, check_like=True)


@pytest.mark.parametrize(("facts", "kind"), [(True, Trained.TUNED), (False, Trained.NEVER)])
def test_a_stock_policy_counts_as_tuned_if_tuning_chose_something(facts, kind):
    assert how_trained("stock:NEXT_FIT", trained=True, learner=False, facts=facts) == kind


def test_one_seed_leaves_out_the_luck_of_training_and_one_episode_has_no_interval():
    rows = episodes("a", seed=0, episode=[0, 1], training="each seed")
    [text] = interval_notes(summarise(rows))
    assert (
        text
        == "Over 2 episodes of one seed. Trained once, so this leaves out the luck of training."
    )
    [text] = interval_notes(summarise(rows[:1]))
    assert text.startswith("No interval")


def write_font(file, characters):
    """Each is a triangle."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 700))
    pen.lineTo((800, 0))
    pen.closePath()
    font, glyphs = FontBuilder(1000), dict.fromkeys((".notdef", "triangle"), pen.glyph())
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(dict.fromkeys(map(ord, characters), "triangle"))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    names = {"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"}
    font.setupNameTable(names)
    font.setupOS2()
    font.setupPost()
    font.save(file)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "font"), [("导航", "Noto Sans CJK"), ("นำทาง", "fonts-noto-core")]
)
def test_a_name_gets_an_installed_font_or_one_line_of_advice(
    tmp_path, monkeypatch, caplog, name, font
):
    installed = [str(shutil.copy(__file__, tmp_path / "no font.ttf"))]
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: installed)
    shown(tmp_path, episodes(name))
    [line] = caplog.messages
    assert font in line
    assert "\n" not in line
    caplog.clear()
    write_font(tmp_path / "new.ttf", name)
    installed.append(str(tmp_path / "new.ttf"))
    shown(tmp_path, episodes(name))
    assert caplog.messages == []
    for figure in ("measures", "fates"):
        assert b"Triangles" in (tmp_path / f"figures/1-e-{figure}.pdf").read_bytes()


def test_a_figure_without_a_legend_gives_the_advice_too(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert not stored(tmp_path, episodes("导航")).figure("qoe").legends
    [line] = caplog.messages
    assert "Noto Sans CJK" in line


@pytest.mark.filterwarnings("error")
def test_a_long_name_leaves_room_for_the_figure(tmp_path):
    name = "/a/long/path/to/a/checkpoint" * 6
    assert name in shown(tmp_path, episodes(name), episodes("b"))[0]
