"""Which figures an experiment has, what each is called, and what its caption says."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from offramp_experiments.analysis.measures import (
    FAIRNESS,
    PERCENTILES,
    PHASES,
    REWARD,
    Measure,
    modelled,
    names_in,
    qoe_of,
)
from offramp_experiments.report.figures.canvas import Canvas
from offramp_experiments.report.figures.curves import convergence, distribution
from offramp_experiments.report.figures.fonts import Fonts
from offramp_experiments.report.figures.looks import Look, looks_of
from offramp_experiments.report.figures.measures import compared
from offramp_experiments.report.figures.road import road
from offramp_experiments.report.figures.sheet import Sheet, settings_of
from offramp_experiments.report.figures.stacks import breakdown, fates
from offramp_experiments.report.styles import Style
from offramp_experiments.report.view import TIMES, ExperimentView, StudyView

_CUT = "An interval is cut where the measure's range ends."
_CURVES = "in training, exploration included: the mean and range over seeds."
_MOST_APPLICATION_FILES = 12


@dataclass(frozen=True)
class Plan:
    """A figure that has something to show."""

    name: str
    caption: str
    draw: Callable[[Canvas], Sheet]
    written: bool = True
    """Whether the report holds it. The others are drawn on request."""
    beside: str = ""
    """The table that it follows on the page."""


def _comparing(
    name: str,
    caption: str,
    rows: pd.DataFrame,
    measures: Sequence[Measure],
    written: bool,
    beside: str,
) -> Plan:
    return Plan(name, caption, partial(compared, rows=rows, measures=measures), written, beside)


def _of_measures(view: ExperimentView, paper: bool) -> Iterator[Plan]:
    ran, headline = view.ran, modelled(view.ran, view.catalogue.headline)
    yield _comparing("measures", f"The same measures. {_CUT}", ran, headline, not paper, "summary")
    each = modelled(ran, [qoe_of(name) for name in names_in(ran, qoe_of)])
    if len(each) > 1:
        yield _comparing(
            "applications", "QoE of each application.", ran, each, not paper, "summary"
        )
    filed = dict.fromkeys((*PERCENTILES, *FAIRNESS), "delays")
    filed |= dict.fromkeys(
        (*headline, *each[:_MOST_APPLICATION_FILES] * (len(each) > 1)), "summary"
    )
    beside = {one.column: table for one, table in filed.items()}
    for column, one in ({one.column: one for one in headline} | view.measures).items():
        caption = " ".join(filter(None, (f"{one.label}, with 95% intervals.", one.meaning, _CUT)))
        yield _comparing(
            column, caption, ran, [one], paper and column in beside, beside.get(column, "")
        )


def _of_training(view: ExperimentView, paper: bool) -> Iterator[Plan]:
    if (training := view.table("training")).empty:
        return
    ranking = view.catalogue.ranking(training)
    caption = f"{REWARD.label} {_CURVES} Learners with different rewards cannot be ranked by it"
    caption += "." if paper else f"; {ranking.label} can rank them."
    both = [REWARD] if paper else modelled(training, [REWARD, ranking]) or [REWARD]
    yield Plan(
        "convergence",
        caption,
        partial(convergence, training=training, measures=both),
        beside="paired",
    )
    for one in modelled(training, view.catalogue.headline):
        draw = partial(convergence, training=training, measures=[one])
        written = paper and one.column == ranking.column
        yield Plan(f"convergence_{one.column}", f"{one.label} {_CURVES}", draw, written, "paired")


def _of_delays(view: ExperimentView, paper: bool) -> Iterator[Plan]:
    over = (
        "It is over completed tasks only, so read it beside the share that failed. "
        "Each curve ends at its 99.9th percentile."
    )
    if len(delays := view.table("delays")):
        caption = f"The share of tasks that took at most a given service time. {over}"
        yield Plan("distribution", caption, partial(distribution, delays=delays), beside="delays")
        caption = f"The share of tasks that took longer than a given service time. {over}"
        yield Plan(
            "tail", caption, partial(distribution, delays=delays, tail=True), paper, "delays"
        )
    if modelled(view.ran, PHASES):
        caption = "What the mean service time of completed tasks was spent on."
        yield Plan("breakdown", caption, partial(breakdown, summary=view.ran), beside="delays")


def plans_of(view: ExperimentView, style: Style) -> list[Plan]:
    """A measure comes before a figure of ours that has the same name."""
    if view.ran.empty:
        return []
    paper = style.for_paper
    plans = [*_of_measures(view, paper), *_of_training(view, paper), *_of_delays(view, paper)]
    caption = "Where the work of completed tasks ran, and why the others failed."
    plans.append(Plan("fates", caption, partial(fates, summary=view.ran), beside="breakdown"))
    if len(rows := view.table("road")):
        caption = (
            "The road in the first episode of one setting: the vehicles that have a task at "
            "half time, and each edge server's mean over the episode."
        )
        plans.append(Plan("road", caption, partial(road, rows=rows), beside="causes"))
    if times := modelled(rows := view.table("timing"), TIMES):
        caption = "Wall time inside the agent for each task that it decided."
        plans.append(_comparing("timing", caption, rows, times[:1], paper, "timing"))
        plans += [_comparing(one.column, one.label, rows, [one], False, "") for one in times]
    return plans


class Gallery:
    """Draws one study's figures, so that they share their fonts and their agents' looks."""

    def __init__(self, study: StudyView) -> None:
        self._study = study
        self.fonts = Fonts()

    @cached_property
    def _looks(self) -> dict[tuple[str, str], Look]:
        return looks_of(self._study.table("summary"))

    def draw(self, plan: Plan, view: ExperimentView, style: Style, x: str | None = None) -> Sheet:
        with settings_of(style):
            return plan.draw(Canvas(view, style, self.fonts, self._looks, x))
