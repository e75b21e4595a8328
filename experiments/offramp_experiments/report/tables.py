"""Which tables an experiment has, what each is called, and what its caption says."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from offramp_experiments.analysis.display import (
    TextTable,
    display_table,
    has_several_builds,
    summary_table,
    swept_columns,
)
from offramp_experiments.analysis.measures import (
    FAIRNESS,
    PERCENTILES,
    PHASES,
    SERVICE_TIME,
    Measure,
    cause_shares,
    modelled,
    percentage,
)
from offramp_experiments.report.caveats import Trained, interval_notes, pairing_notes
from offramp_experiments.report.grid import Grid
from offramp_experiments.report.styles import Style
from offramp_experiments.report.view import TIMES, ExperimentView
from offramp_experiments.study.sweep import Point, Step


class Table(NamedTuple):
    name: str
    caption: str
    text: TextTable


def _caption(first: str, rows: pd.DataFrame, measures: Sequence[Measure]) -> str:
    return " ".join([first, *(one.meaning for one in modelled(rows, measures) if one.meaning)])


def summary_of(
    view: ExperimentView, paper: bool = False, measures: Sequence[Measure] = ()
) -> Table:
    """A paper's table names no host, unless the study had several."""
    rows, places, measures = view.summary, view.study.places, measures or view.catalogue.shown
    if paper:
        labels = ["agent", *["host"] * (has_several_builds(places) and rows["host"].nunique() > 1)]
        text = display_table(rows, measures, labels, view.free)
    else:
        text = summary_table(rows, places, measures, view.free)
    means = f"Means over all tasks of {rows['episodes'].max():.0f} episodes, with 95% intervals."
    return Table("summary", _caption(means, rows, measures), text)


def paired_of(view: ExperimentView, measures: Sequence[Measure] = ()) -> Table:
    rows, measures = view.table("paired"), measures or view.catalogue.headline
    caption = "Each agent minus the best baseline that does not learn, on the same episodes. "
    caption += f"The best is chosen by {view.catalogue.ranking(view.ran).label}."
    return Table(
        "paired", caption, display_table(rows, measures, ("agent", "baseline"), view.free, "+")
    )


def caveats_of(view: ExperimentView) -> tuple[dict[str, str], list[str]]:
    """What the intervals cover, and why rows are not paired."""
    rows = view.summary.assign(setting=view.grid.titles(view.summary))
    return interval_notes(rows), pairing_notes(rows)


def training_note(view: ExperimentView) -> str:
    """Empty unless the experiment has `train_at`."""
    if not view.train_at:
        return ""
    setting = Point((Step(dict(view.train_at)),)).setting
    grid = Grid.of(
        [setting], view.study.sweeps.get(view.title), view.study.definition.get("labels")
    )
    return (
        f"Learners were trained once for each seed, at {grid.title(setting)}. They were then "
        "evaluated at every setting without further training."
    ) + " Stock policies were still tuned at each." * bool(
        (view.summary["training"] == Trained.TUNED).any()
    )


def notes_under(view: ExperimentView) -> list[str]:
    """The lines under a summary that stands alone."""
    intervals, pairing = caveats_of(view)
    lines = [f"{agents}: {text}" for text, agents in intervals.items()]
    return list(filter(None, (*lines, *pairing, training_note(view))))


def _of_delays(view: ExperimentView) -> Iterator[Table]:
    ran = view.ran
    if modelled(ran, spread := (*PERCENTILES, *FAIRNESS)):
        first = "The service time that 95% and 99% of completed tasks stayed within, and fairness."
        text = display_table(ran, (SERVICE_TIME, *spread), ["agent"], view.free)
        yield Table("delays", _caption(first, ran, spread), text)
    if modelled(ran, PHASES):
        text = display_table(ran, (*PHASES, SERVICE_TIME), ["agent"], view.free)
        yield Table("breakdown", "The mean service time of completed tasks, by phase.", text)


def _causes(view: ExperimentView) -> Table:
    shares = cause_shares(view.ran)
    seen = [percentage(label, label) for label in shares.columns if shares[label].any()]
    text = display_table(view.ran[["setting", "agent"]].join(shares), seen, ["agent"], view.free)
    return Table("causes", "Failures by cause, as a share of all tasks.", text)


def _timing(view: ExperimentView, rows: pd.DataFrame) -> Table:
    caption = (
        "Wall time inside each agent during evaluation, without its first call. One call decides "
        "the tasks of a whole batch of simulations, so a task that is decided alone takes longer. "
        "These times depend on the machine and differ from run to run. Agents that decide inside "
        "the JVM have no row."
    )
    return Table("timing", caption, display_table(rows, TIMES, ["agent"], view.free))


def _facts(view: ExperimentView, facts: pd.DataFrame) -> Table:
    swept = swept_columns(facts, view.grid_of(facts))
    columns = [
        ("Agent", list(facts["agent"])),
        ("Seed", [f"{seed:.0f}" for seed in facts["seed"]]),
        ("Fact", list(facts["fact"])),
        ("Value", [f"{value:,.10g}" for value in facts["value"]]),
    ]
    text = TextTable.of([*swept, *columns], len(swept) + 3, len(swept))
    return Table("facts", "What the learners measured in training.", text)


def _words(name: str, caption: str, rows: pd.DataFrame, headings: Sequence[str]) -> Table:
    return Table(name, caption, TextTable(rows.set_axis(list(headings), axis=1), len(headings)))


def tables_of(view: ExperimentView, style: Style) -> Iterator[Table]:
    names = view.summary[["agent", "agent_name"]].drop_duplicates()
    if (names["agent"] != names["agent_name"]).any():
        yield _words("agents", "The agent behind each label.", names, ("Label", "Agent"))
    yield summary_of(view, style.for_paper)
    if view.ran.empty:
        return
    notes = pd.DataFrame([(agents, text) for text, agents in caveats_of(view)[0].items()])
    yield _words("intervals", "What each row's interval covers.", notes, ("Agents", "Interval"))
    if len(view.table("paired")):
        yield paired_of(view)
    yield from _of_delays(view)
    yield _causes(view)
    if len(timing := view.table("timing")):
        yield _timing(view, timing)
    if len(facts := view.table("facts")):
        yield _facts(view, facts)
    if len(parameters := view.table("parameters")):
        rows = parameters[["key", "text", "source"]]
        yield _words(
            "parameters", "Parameters and their sources.", rows, ("Key", "Value", "Source")
        )
