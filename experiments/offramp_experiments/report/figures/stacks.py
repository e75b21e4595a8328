"""Stacked bars: what became of the tasks, and what their service time was spent on."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd

from offramp_experiments.analysis.measures import (
    PHASES,
    SERVICE_TIME,
    cause_shares,
    names_in,
    share_on,
)
from offramp_experiments.report.figures.canvas import Canvas, number_axis
from offramp_experiments.report.figures.sheet import Sheet

_TIERS = (("#08519c", ""), ("#9ecae1", ""), ("#31a354", ""), ("#edf8e9", ""))
"""Colours and hatches. Tiers differ in lightness, and every failure is hatched."""
_CAUSES = (
    ("#bdbdbd", "////"),
    ("#fb6a4a", "xxxx"),
    ("#bcbddc", "\\\\\\\\"),
    ("#f4b6da", "...."),
    ("#fdae6b", "||||"),
    ("#c9a66b", "----"),
    ("#9edae5", "++++"),
    ("#f0d58c", "oo"),
)
_PHASES = (
    ("#f0f0f0", "...."),
    ("#9ecae1", "////"),
    ("#08519c", ""),
    ("#fdae6b", "xxxx"),
    ("#74c476", ""),
    ("#f4b6da", "\\\\\\\\"),
)
Parts = Mapping[str, tuple[pd.Series, tuple[str, str]]]
"""By label: the part's length in each row, and its colour and hatch."""


def _stacked(
    canvas: Canvas, rows: pd.DataFrame, parts: Parts, label: str, end: float | None
) -> Sheet:
    facets = canvas.facets(rows, None, canvas.style.most_panels, bars=True)
    names, height_in = canvas.bar_names(facets)
    narrow = canvas.style.for_paper and len(facets) <= 3
    columns = 1 if narrow else canvas.columns_for(len(facets))
    panels = canvas.panels(len(facets), columns, height_in, sharex=True, sharey=True)
    beside_in = canvas.style.width_in * max(map(len, "\n".join(names.values()).split("\n")))
    beside_in /= canvas.characters(canvas.style.width_in)
    canvas.panel_in = (canvas.style.width_in - beside_in) / columns - 0.15, height_in
    places = {name: -at for at, name in enumerate(names)}
    for panel, facet in zip(panels, facets, strict=True):
        at = np.array([places[one.label] for one in facet.series])
        index, left = [one.rows.index[0] for one in facet.series], np.zeros(len(at))
        for part, (lengths, (colour, hatch)) in parts.items():
            own = lengths.loc[index].to_numpy(float)
            if (seen := own > 0).any():
                bars = panel.barh(
                    at[seen], own[seen], 0.75, left[seen], fc=colour, ec="0.15", lw=0.4, hatch=hatch
                )
                bars.set_label(part)
                canvas.legend[part] = bars[0]
                for bar in bars:
                    bar.sticky_edges.x[:] = [0]
                left += own
        canvas.name(panel, facet.title, label)
        number_axis(panel, "x", most=min(canvas.most_ticks(), 5))
        panel.set_yticks(list(places.values()), list(names.values()))
        panel.tick_params(axis="y", length=0)
    panels[0].set(xlim=(0, end), ylim=(0.4 - len(names), 0.6))
    canvas.legend = {part: canvas.legend[part] for part in parts if part in canvas.legend}
    return canvas.finish()


def fates(canvas: Canvas, summary: pd.DataFrame) -> Sheet:
    done = summary["completed"] / summary["tasks"]
    tiers, causes = names_in(summary, share_on), cause_shares(summary).items()
    parts = {
        f"Ran: {tier}": (100 * (summary[share_on(tier).column] * done).fillna(0), look)
        for tier, look in zip(tiers, cycle(_TIERS))
    } | {
        f"Failed: {label}": (100 * share, look)
        for (label, share), look in zip(causes, cycle(_CAUSES))
    }
    return _stacked(canvas, summary, parts, "Tasks (%)", 100)


def breakdown(canvas: Canvas, summary: pd.DataFrame) -> Sheet:
    """An application may record only some phases. The rest of its time is then a part too."""
    parts = {
        phase.label.partition(" (")[0]: (summary[phase.column].fillna(0) * phase.scale, look)
        for phase, look in zip(PHASES, cycle(_PHASES))
        if phase.column in summary
    }
    whole = summary[SERVICE_TIME.column] * SERVICE_TIME.scale
    rest = whole - sum(lengths for lengths, _ in parts.values())
    parts["Other"] = rest.where(rest > 1e-3 * whole, 0), ("white", "")
    return _stacked(canvas, summary, parts, SERVICE_TIME.label, None)
