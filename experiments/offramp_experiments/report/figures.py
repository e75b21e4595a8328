"""The report's figures. Each takes one experiment's rows, and is None if they show nothing."""

import re
from collections.abc import Sequence
from itertools import cycle
from math import ceil, inf
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from offramp.scenario.units import kind_of
from offramp.state import Array
from offramp_experiments.analysis.catalogue import Catalogue
from offramp_experiments.analysis.measures import (
    REWARD,
    Measure,
    cause_shares,
    modelled,
    names_in,
    qoe_of,
    share_on,
)
from offramp_experiments.report.canvas import (
    MOST_PANELS,
    keep_within,
    new_figure,
    say_if_cut,
    with_legend,
)

_TIER_COLOURS = ("#08519c", "#6baed6", "#31a354", "#c7e9c0")
_CAUSE_COLOURS = (
    "#636363",
    "#cb181d",
    "#9e9ac8",
    "#e377c2",
    "#fd8d3c",
    "#8c6d31",
    "#17becf",
    "#e7ba52",
)
_NAME_WIDTH = 50
"""Longer names are wrapped, or they would leave the panels no room."""
_WIDEST_LINEAR_RATIO = 15
_MARKERS = "osD^v<>PX*"


def _names(rows: pd.DataFrame) -> pd.Series:
    """An agent's name, with its host where the agent ran on several."""
    several = rows.groupby("agent")["host"].transform("nunique") > 1
    names = rows["agent"].mask(several, rows["agent"] + " on " + rows["host"])
    return names.map(lambda name: fill(name, _NAME_WIDTH))


def _short(setting: str) -> str:
    """With only the last word of each dotted key."""
    return re.sub(r"(?<!\S)[^\s=]*\.(?=[^\s=.]*=)", "", setting)


def _axis(settings: Sequence[str]) -> tuple[str, list[str], list[float]]:
    """The label, tick texts and positions for swept settings."""
    keys, _, values = zip(*(_short(setting).partition("=") for setting in settings), strict=True)
    if any("=" in value for value in values):
        return (
            "",
            [_short(setting).replace(" ", "\n") for setting in settings],
            list(range(len(settings))),
        )
    label, ticks = keys[0], list(values)
    amounts, _, units = zip(*(value.partition(" ") for value in values), strict=True)
    if len(set(units)) == 1 and units[0] and kind_of(label):  # As in 5 MHz and 10 MHz.
        label, ticks = f"{label.rpartition('_')[0] or label} ({units[0]})", list(amounts)
    numbers = pd.to_numeric(pd.Series(ticks), errors="coerce")
    places = numbers if numbers.notna().all() else numbers.index
    return label, ticks, list(places)


def _with_reach(rows: pd.DataFrame, measure: Measure) -> tuple[Array, Array]:
    """The means as shown, and [2, rows] how far their intervals reach within the range."""
    mean, width = rows[[measure.column, measure.interval]].to_numpy(float).T * measure.scale
    ends = np.clip([mean - width, mean + width], *measure.shown_range)
    return mean, np.abs(ends - mean)


def _spans_decades(rows: pd.DataFrame, measure: Measure) -> bool:
    """Whether one agent's means would flatten the others' lines. Percentages never do."""
    means = rows[measure.column]
    return measure.high == inf and bool(means.max() > _WIDEST_LINEAR_RATIO * means.min() > 0)


def _compare(summary: pd.DataFrame, shown: Sequence[Measure]) -> Figure:
    """A line for each agent over a sweep, or else a bar."""
    settings, names = list(summary["setting"].unique()), _names(summary)
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    height = 2.9 if len(settings) > 1 else 0.9 + 0.22 * len(summary)
    figure, panels = new_figure(
        ceil(len(shown) / columns), columns, height, sharey=len(settings) == 1
    )
    label, ticks, places = _axis(settings)
    for panel in panels[len(shown) :]:
        panel.set_axis_off()
    for panel, measure in zip(panels, shown, strict=False):
        for index, (name, rows) in enumerate(summary.groupby(names, sort=False)):
            mean, reach = _with_reach(rows, measure)
            if len(settings) == 1:
                panel.barh(-index, mean, xerr=reach, color=f"C{index}", capsize=2)
                continue
            at = [places[settings.index(setting)] for setting in rows["setting"]]
            marker = _MARKERS[index % len(_MARKERS)]
            drawn = panel.errorbar(
                at, mean, reach, marker=marker, ms=4, capsize=2, label=f" {name}"
            )
            drawn.lines[0].set_clip_on(False)  # A mean on the end of the range keeps its marker.
        if len(settings) > 1 and _spans_decades(summary, measure):
            panel.set_yscale("log")
            panel.yaxis.set_major_formatter("{x:g}")  # The usual one needs maths, which is off.
            panel.yaxis.set_minor_formatter("")
            panel.set_ylim(bottom=summary[measure.column].min() * measure.scale / 1.5)
        else:
            keep_within(panel, "x" if len(settings) == 1 else "y", *measure.shown_range)
        if len(settings) == 1:
            panel.set_yticks(-np.arange(names.nunique()), names.unique())
            panel.set_xlabel(measure.label)
        else:
            panel.set_xticks(places, ticks)
            panel.set(xlabel=label, ylabel=measure.label)
            panel.grid(alpha=0.25)
    return with_legend(figure, panels)


def measures(summary: pd.DataFrame) -> Figure:
    return _compare(summary, modelled(summary))


def applications(summary: pd.DataFrame) -> Figure | None:
    each = modelled(summary, [qoe_of(name) for name in names_in(summary, qoe_of)])
    if len(each) < 2:
        return None
    figure = _compare(summary, shown := each[:MOST_PANELS])
    say_if_cut(figure, shown, len(each), "applications")
    return figure


def convergence(training: pd.DataFrame, summary: pd.DataFrame) -> Figure | None:
    """A column for each setting; or, with one learner, one column with a line for each setting."""
    if training.empty:
        return None
    by_column, by_line = "setting", "agent"
    if training["agent"].nunique() == 1 and training["setting"].nunique() > 1:
        by_column, by_line = by_line, by_column
    groups = list(training.groupby(by_column, sort=False))[-5:]
    second = Catalogue().ranking(training)
    figure, panels = new_figure(2, len(groups), 2.2, sharex=True, sharey="row")
    say_if_cut(figure, groups, training[by_column].nunique(), f"{by_column}s")
    lines = list(summary[by_line].unique())  # An agent keeps its colour in the other figures.
    for column, (title, group) in enumerate(groups):
        panels[column].set_title(_short(str(title)))
        panels[len(groups) + column].set_xlabel("Training episodes")
        for row, measure in enumerate((REWARD, second)):
            panel = panels[row * len(groups) + column]
            panels[row * len(groups)].set_ylabel(measure.label)
            panel.grid(alpha=0.25)
            for name, curves in group.groupby(by_line, sort=False):
                points = curves.groupby(curves.groupby("seed").cumcount())
                episodes, colour = points["episodes"].mean(), f"C{lines.index(name)}"
                low, mean, high = (
                    points[measure.column].agg(["min", "mean", "max"]).to_numpy().T * measure.scale
                )
                dot = "o" if len(mean) == 1 else ""
                panel.plot(episodes, mean, color=colour, marker=dot, lw=1.1, label=f" {name}")
                panel.fill_between(episodes, low, high, color=colour, alpha=0.2, lw=0)
    keep_within(panels[-1], "x", 0, inf)
    keep_within(panels[-1], "y", *second.shown_range)
    return with_legend(figure, panels)


def fates(summary: pd.DataFrame) -> Figure | None:
    done = summary["completed"] / summary["tasks"]
    tiers, causes = names_in(summary, share_on), cause_shares(summary).items()
    parts = {
        f"Ran: {tier}": (summary[share_on(tier).column] * done, colour)
        for tier, colour in zip(tiers, cycle(_TIER_COLOURS))
    } | {
        f"Failed: {label}": (share, colour)
        for (label, share), colour in zip(causes, cycle(_CAUSE_COLOURS))
    }
    parts = {
        label: (100 * share.fillna(0), colour)
        for label, (share, colour) in parts.items()
        if share.any()
    }
    if not parts:
        return None
    names = list(_names(summary).unique())
    settings = list(summary["setting"].unique())[-MOST_PANELS:]
    columns = len(settings) if len(settings) <= 5 else 4
    figure, panels = new_figure(
        ceil(len(settings) / columns), columns, 0.9 + 0.22 * len(names), sharey=True
    )
    say_if_cut(figure, settings, summary["setting"].nunique(), "settings")
    for panel in panels[len(settings) :]:
        panel.set_axis_off()
    for panel, setting in zip(panels, settings, strict=False):
        rows = summary["setting"] == setting
        at = [-names.index(name) for name in _names(summary)[rows]]
        left = np.zeros(len(at))
        for label, (share, colour) in parts.items():
            panel.barh(at, share[rows], left=left, color=colour, label=label)
            left += share[rows].to_numpy()
        panel.set(title=_short(setting), xlim=(0, 100), xlabel="Tasks (%)")
        panel.set_yticks(-np.arange(len(names)), names)
    return with_legend(figure, panels)
