"""Measures with their intervals: lines over a sweep, or else a bar for each agent."""

from collections.abc import Sequence
from math import inf
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from rich.cells import cell_len

from offramp.state import Array
from offramp_experiments.analysis.measures import Measure
from offramp_experiments.report.figures.canvas import (
    MOST_BARS,
    Canvas,
    Facet,
    keep_within,
    number_axis,
)
from offramp_experiments.report.figures.sheet import Sheet
from offramp_experiments.report.grid import Grid, ShownAxis
from offramp_experiments.report.words import clipped, distinct, wrapped

_WIDEST_LINEAR_RATIO = 15
_WIDEST_BAR_RATIO = 100
_MOST_NAMED_STEPS = 12
_MOST_MARKED_STEPS = 25
_WHISKERS: dict[str, Any] = {"ecolor": "black", "elinewidth": 0.7, "capsize": 2, "capthick": 0.7}


def _with_reach(rows: pd.DataFrame, measure: Measure) -> tuple[Array, Array]:
    """The means as shown, and [2, rows] how far their intervals reach within the range."""
    mean, width = (
        rows[column].to_numpy(float, na_value=np.nan) * measure.scale
        if column in rows
        else np.full(len(rows), np.nan)
        for column in (measure.column, measure.interval)
    )
    ends = np.clip([mean - width, mean + width], *measure.shown_range)
    return mean, np.abs(ends - mean)


def _means(facets: Sequence[Facet], measure: Measure) -> pd.Series:
    means = (_with_reach(one.rows, measure)[0] for facet in facets for one in facet.series)
    return pd.Series(np.concatenate(list(means)))


def _spans(means: pd.Series, measure: Measure, ratio: float) -> bool:
    """Whether one agent's means would flatten the others'. Percentages never do."""
    return measure.high == inf and bool(means.max() > ratio * means.min() > 0)


def _is_geometric(numbers: Sequence[float]) -> bool:
    """Whether a log axis spreads them more evenly, as it does learning rates."""
    if len(numbers) < 3 or not numbers[-1] >= 30 * numbers[0] > 0:
        return False
    plain, logs = (np.diff(one) / np.ptp(one) for one in (np.array(numbers), np.log(numbers)))
    return bool(logs.max() < plain.max())


def _along(canvas: Canvas, grid: Grid, rows: pd.DataFrame) -> int | None:
    """The x axis: the user's, or the longest that has an order. None if nothing varies."""
    if canvas.x is not None:
        return grid.axis_of(canvas.x)
    varying = grid.varying(rows)
    return max(
        varying, key=lambda at: (grid.axes[at].ordered, len(grid.axes[at].ticks)), default=None
    )


def _mark_steps(canvas: Canvas, panel: Axes, axis: ShownAxis, places: dict[int, float]) -> None:
    """A tick at each step, as far as their texts have room."""
    room, at = canvas.characters(canvas.panel_in[0] - 0.3), np.array(list(places.values()))
    ticks = [axis.ticks[step] for step in places]
    if axis.numbers is None:
        each = room // len(at) + 1
        if max(cell_len(word) for tick in ticks for word in tick.split() or [""]) <= each:
            panel.set_xticks(at, distinct(wrapped(tick, each) for tick in ticks))
        else:
            texts = distinct(clipped(tick, 20) for tick in ticks)
            panel.set_xticks(at, texts, rotation=45, ha="right", rotation_mode="anchor")
        panel.set_xlim(-0.5, len(at) - 0.5)
        return
    log = _is_geometric(axis.numbers)
    number_axis(panel, "x", log, canvas.most_ticks())
    if len(at) <= _MOST_NAMED_STEPS or len(axis.keys) > 1:
        shares = np.log(at) if log else at
        across = room * (shares - shares[0]) / (np.ptp(shares) or 1)
        kept = [0]
        for step in range(1, len(at)):
            if across[step] - across[kept[-1]] > len(ticks[step] + ticks[kept[-1]]) / 2 + 0.5:
                kept.append(step)
        panel.set_xticks(at[kept], [ticks[step] for step in kept])


def _over_steps(
    canvas: Canvas, panel: Axes, facet: Facet, measure: Measure, at: pd.Series, kind: str
) -> None:
    """`at` has each row's place on the x axis. `kind` is lines, bars or points."""
    slot = 0.8 / len(facet.series)
    for number, (label, look, rows) in enumerate(facet.series):
        mean, reach = _with_reach(rows, measure)
        x = at.loc[rows.index].to_numpy(float)
        if kind != "lines":
            x = x + slot * (number - (len(facet.series) - 1) / 2)
        if kind == "bars":
            bars = panel.bar(x, mean, 0.92 * slot, yerr=reach, error_kw=_WHISKERS, **look.bar)
            canvas.legend[label] = bars[0]
            continue
        line: dict[str, Any] = look.line | ({"linestyle": "none"} if kind == "points" else {})
        canvas.legend[label] = Line2D([], [], **line)
        if len(x) > _MOST_MARKED_STEPS:
            panel.plot(x, mean, markevery=(number / 100, 0.15), label=label, **line)
            band = mean - reach[0], mean + reach[1]
            panel.fill_between(x, *band, color=look.colour, alpha=0.2, lw=0)
        else:
            drawn = panel.errorbar(x, mean, reach, capsize=2, elinewidth=0.7, label=label, **line)
            drawn.lines[0].set_clip_on(False)  # A mean on the end of the range keeps its marker.
            drawn.lines[0].set_in_layout(False)


def _columns(canvas: Canvas, measures: int) -> int:
    return 2 if measures == 4 else canvas.columns_for(measures)


def _swept(canvas: Canvas, rows: pd.DataFrame, measures: Sequence[Measure], along: int) -> None:
    grid, style = canvas.view.grid, canvas.style
    axis, steps = grid.axes[along], pd.Series(grid.steps(rows)[:, along], rows.index)
    shown = sorted(steps.unique())
    if axis.numbers is None:
        shown = canvas.some(shown, _MOST_NAMED_STEPS, "values")
    places = {step: axis.numbers[step] if axis.numbers else at for at, step in enumerate(shown)}
    most = style.most_panels if len(measures) == 1 else style.most_columns
    facets = canvas.facets(rows[steps.isin(shown)], along, most)
    if len(facets) == 1:
        panels = canvas.panels(len(measures), _columns(canvas, len(measures)))
    elif len(measures) == 1:
        panels = canvas.panels(len(facets), canvas.columns_for(len(facets)), sharey=True)
    else:
        panels = canvas.panels(len(measures) * len(facets), len(facets), 2, sharey="row")
    few = len(shown) * len(facets[0].series) * canvas.columns_for(len(facets)) <= MOST_BARS
    kind = "lines" if axis.ordered else "bars" if few else "points"
    for number, measure in enumerate(measures):
        own = panels[number * len(facets) :][: len(facets)]
        for panel, facet in zip(own, facets, strict=True):
            _over_steps(canvas, panel, facet, measure, steps.map(places), kind)
        means = _means(facets, measure)
        log = kind != "bars" and _spans(means, measure, _WIDEST_LINEAR_RATIO)
        if log:
            own[0].set_ylim(means.min() / 1.5, min(own[0].get_ylim()[1], 3 * means.max()) * 1.3)
        else:
            keep_within(own[0], "y", *measure.shown_range)
        for panel, facet in zip(own, facets, strict=True):
            number_axis(panel, "y", log)
            _mark_steps(canvas, panel, axis, places)
            canvas.name(panel, "" if number else facet.title, axis.heading, measure.label)
            panel.grid(axis="both" if axis.ordered else "y")


def _unswept(canvas: Canvas, rows: pd.DataFrame, measures: Sequence[Measure]) -> None:
    (facet,) = canvas.facets(rows, None, 1, bars=True)
    names, height_in = canvas.bar_names([facet])
    panels = canvas.panels(len(measures), _columns(canvas, len(measures)), height_in, sharey=True)
    for panel, measure in zip(panels, measures, strict=True):
        means = _means([facet], measure)
        log = _spans(means, measure, _WIDEST_BAR_RATIO)  # A bar's length means nothing there.
        for at, (label, look, _) in enumerate(facet.series):
            if log:
                panel.plot(means[at], -at, label=label, **look.line)
            else:
                panel.barh(-at, means[at], 0.75, label=label, **look.bar)
        reach = np.hstack([_with_reach(one.rows, measure)[1] for one in facet.series])
        panel.errorbar(means, -np.arange(len(names)), xerr=reach, fmt="none", **_WHISKERS)
        if log:
            panel.set_xlim(means.min() / 2, means.max() * 2)
        else:
            keep_within(panel, "x", *measure.shown_range)
        number_axis(panel, "x", log, min(canvas.most_ticks(), 5))
        panel.set_xlabel(wrapped(measure.label, canvas.characters(0.65 * canvas.panel_in[0])))
        panel.set_yticks(-np.arange(len(names)), list(names.values()))
        panel.set_ylim(0.4 - len(names), 0.6)
        panel.tick_params(axis="y", length=0)
        panel.grid(axis="both" if log else "x")


def compared(canvas: Canvas, rows: pd.DataFrame, measures: Sequence[Measure]) -> Sheet:
    """A panel for each measure. Further swept keys give more panels, or one agent more lines."""
    measures = canvas.some(measures, canvas.style.most_panels, "measures", spread=False)
    if (along := _along(canvas, canvas.view.grid, rows)) is None:
        _unswept(canvas, rows, measures)
    else:
        _swept(canvas, rows, measures, along)
    return canvas.finish()
