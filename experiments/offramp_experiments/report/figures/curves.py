"""Learning curves, and the distribution of the service time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from offramp.state import Array
from offramp_experiments.analysis.measures import SERVICE_TIME, Measure
from offramp_experiments.report.figures.canvas import Canvas, Facet, keep_within, number_axis
from offramp_experiments.report.figures.sheet import Sheet

_MARKERS_ON_A_CURVE = 6
_WIDEST_LINEAR_RATIO = 30
_RAREST = 1e-3
"""A distribution ends where only this share of the tasks is slower."""


def _curve(canvas: Canvas, panel: Axes, facet: Facet, number: int, x: Array, y: Array) -> None:
    """With a few markers, at other places than those of its neighbours."""
    label, look, _ = facet.series[number]
    shares = (
        np.arange(_MARKERS_ON_A_CURVE) + (number + 0.5) / len(facet.series)
    ) / _MARKERS_ON_A_CURVE
    marked = np.unique((shares * len(x)).astype(int)).tolist()
    (canvas.legend[label],) = panel.plot(x, y, markevery=marked, label=label, **look.line)


def _learning(canvas: Canvas, panel: Axes, facet: Facet, measure: Measure) -> None:
    for number, (_, look, curves) in enumerate(facet.series):
        points = curves.groupby(curves.groupby("seed").cumcount())
        episodes = points["episodes"].mean().to_numpy(float)
        spread = points[measure.column].agg(["min", "mean", "max"]).astype(float)
        low, mean, high = spread.to_numpy().T * measure.scale
        _curve(canvas, panel, facet, number, episodes, mean)
        panel.fill_between(episodes, low, high, color=look.colour, alpha=0.2, lw=0)


def convergence(canvas: Canvas, training: pd.DataFrame, measures: Sequence[Measure]) -> Sheet:
    """The mean and the range over seeds. Several measures get a row of panels each."""
    alone = len(measures) == 1
    facets = canvas.facets(training, None, canvas.style.most_panels if alone else 5)
    count = len(measures) * len(facets)
    if alone:
        panels = canvas.panels(count, canvas.columns_for(count), sharex=True, sharey=True)
    elif len(facets) == 1:
        panels = canvas.panels(count, count)
    else:
        panels = canvas.panels(count, len(facets), 2.2, sharex=True, sharey="row")
    for row, measure in enumerate(measures):
        own = panels[row * len(facets) :][: len(facets)]
        for panel, facet in zip(own, facets, strict=True):
            _learning(canvas, panel, facet, measure)
            canvas.name(panel, "" if row else facet.title, "Training episodes", measure.label)
            number_axis(panel, "x", most=canvas.most_ticks())
            number_axis(panel, "y")
            panel.grid()
        keep_within(own[0], "y", *measure.shown_range)
    for panel in panels:
        panel.set_xlim(0, None)
    return canvas.finish()


def distribution(canvas: Canvas, delays: pd.DataFrame, tail: bool = False) -> Sheet:
    """The share of completed tasks within each service time; with `tail`, the share beyond it."""
    facets = canvas.facets(delays, None, canvas.style.most_panels)
    panels = canvas.panels(len(facets), canvas.columns_for(len(facets)), sharex=True, sharey=True)
    medians, starts, ends = [], [], []
    for panel, facet in zip(panels, facets, strict=True):
        for number, (_, _, rows) in enumerate(facet.series):
            shares, times = rows[["share", "service_s"]].to_numpy(float).T
            times = times * SERVICE_TIME.scale
            start, median = np.interp([0.01, 0.5], shares, times)
            starts.append(start)
            medians.append(median)
            kept = 1 - shares >= 0.99 * _RAREST
            ends.append(times[kept].max(initial=median))
            heights = 1 - shares if tail else shares
            _curve(canvas, panel, facet, number, times[kept], heights[kept])
    log = bool(max(ends) > _WIDEST_LINEAR_RATIO * min(medians) > 0)
    if log:
        panels[0].set_xlim(max(min(starts), min(medians) / 100) / 1.2, max(ends) * 1.2)
    else:
        panels[0].set_xlim(0, None)
    panels[0].set_ylim((_RAREST, 1.1) if tail else (0, 1.02))
    for panel, facet in zip(panels, facets, strict=True):
        name = "CCDF" if tail else "CDF"
        canvas.name(panel, facet.title, SERVICE_TIME.label, f"{name} of completed tasks")
        number_axis(panel, "x", log, canvas.most_ticks())
        number_axis(panel, "y", tail, 6 - 2 * tail)
        panel.grid()
    return canvas.finish()
