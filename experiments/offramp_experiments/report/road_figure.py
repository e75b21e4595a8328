"""The report's picture of the road: a strip for a loop, and maps for a trace."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.collections import PatchCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from offramp_experiments.analysis.measures import Measure, percentage, significant
from offramp_experiments.report.canvas import (
    MOST_PANELS,
    keep_within,
    new_figure,
    say_if_cut,
    with_legend,
)

_LOADS = {
    "load": percentage("value", "Edge load"),
    "backlog_s": Measure("value", "Edge backlog (ms)", 1000),
}


def road_figure(rows: pd.DataFrame, summary: pd.DataFrame) -> Figure | None:
    if rows.empty:
        return None
    setting = rows["setting"].iloc[-1]
    rows = rows[(rows["setting"] == setting) & (rows["seed"] == rows["seed"].iloc[0])]
    one = rows[rows["agent"] == rows["agent"].iloc[0]]
    servers = rows[rows["kind"].isin(_LOADS)]
    if (one["kind"] == "street").any():
        return _maps(one, servers, setting)
    return _loop(one, servers, setting, list(summary["agent"].unique()))


def _maps(one: pd.DataFrame, servers: pd.DataFrame, setting: str) -> Figure:
    """A map for each agent, with each RSU's circle coloured by its load."""
    streets, circles, vehicles = (
        one[one["kind"] == kind] for kind in ("street", "radius_m", "vehicle")
    )
    agents = list(servers.groupby("agent", sort=False))[:MOST_PANELS]
    columns = 2 if len(agents) == 4 else min(len(agents), 3)
    figure, panels = new_figure(
        ceil(len(agents) / columns), columns, min(5, 7.5 / columns), sharey=True
    )
    load = _LOADS[servers["kind"].iloc[0]]
    say_if_cut(figure, agents, servers["agent"].nunique(), "agents")
    norm = Normalize(0, max(servers["value"].max() * load.scale, 1))
    for panel in panels[len(agents) :]:
        panel.set_axis_off()
    for panel, (agent, own) in zip(panels, agents, strict=False):
        shapes = [Circle((x, y), r) for x, y, r in circles[["x_m", "y_m", "value"]].to_numpy()]
        discs = PatchCollection(
            shapes, cmap="YlGnBu", norm=norm, alpha=0.55, edgecolor="0.4", lw=0.5
        )
        discs.set_array(own["value"].to_numpy() * load.scale)
        panel.add_collection(discs)
        panel.scatter(streets["x_m"], streets["y_m"], marker="s", color="0.55", s=2, lw=0)
        size = min(40, 1500 / len(circles))
        panel.scatter(circles["x_m"], circles["y_m"], marker="^", color="k", s=size, label="RSU")
        panel.scatter(
            vehicles["x_m"], vehicles["y_m"], color="#cb181d", s=size / 3, label="Vehicle"
        )
        panel.set(title=agent, aspect="equal", xlabel=f"x (m)   {setting}".strip())
    for panel in panels[::columns]:
        panel.set_ylabel("y (m)")
    figure.colorbar(discs, ax=panels, label=load.label, shrink=0.7)
    return with_legend(figure, panels)


def _loop(one: pd.DataFrame, servers: pd.DataFrame, setting: str, colours: list[str]) -> Figure:
    segments, vehicles = one[one["kind"] == "speed_kmh"], one[one["kind"] == "vehicle"]
    length_m = 2 * segments["x_m"].iloc[0] * len(segments)
    figure, (strip, bars) = new_figure(2, 1, 1.7, sharex=True, height_ratios=[1, 2])
    for x_m, speed in zip(segments["x_m"], segments["value"], strict=True):
        half_m = length_m / len(segments) / 2
        slowness = 1 - speed / max(segments["value"].max(), 1e-9)
        strip.axvspan(x_m - half_m, x_m + half_m, color="k", alpha=0.05 + 0.2 * slowness, lw=0)
        if len(segments) <= 12:
            where = strip.get_xaxis_transform()
            strip.text(
                x_m, 1.03, f"{significant(speed)} km/h", ha="center", transform=where, size=8
            )
    for x_m, y_m, radius_m in one[one["kind"] == "radius_m"][["x_m", "y_m", "value"]].to_numpy():
        middles_m = x_m + length_m * np.arange(-1, 2)
        strip.hlines(
            [y_m] * 3, middles_m - radius_m, middles_m + radius_m, "#009e73", lw=5, alpha=0.4
        )
    units = servers.drop_duplicates("x_m")
    strip.scatter(units["x_m"], units["y_m"], marker="^", color="k", s=45, label="RSU")
    strip.scatter(
        vehicles["x_m"], vehicles["y_m"], marker=">", color="#cb181d", s=22, label="Vehicle"
    )
    strip.set(ylabel="y (m)", ymargin=0.25)
    agents = list(servers.groupby("agent", sort=False))
    closest_m = np.diff(np.sort(units["x_m"])).min(initial=length_m / len(units))
    step_m = 0.8 * max(closest_m, length_m / len(units) / 4) / len(agents)
    load = _LOADS[servers["kind"].iloc[0]]
    for index, (agent, own) in enumerate(agents):
        at = own["x_m"] + (index - (len(agents) - 1) / 2) * step_m
        bars.bar(
            at,
            own["value"] * load.scale,
            step_m,
            color=f"C{colours.index(str(agent))}",
            label=f" {agent}",
        )
    bars.set(xlim=(0, length_m), xlabel=f"x (m)   {setting}".strip())
    bars.set_ylabel(load.label)
    keep_within(bars, "y", *load.shown_range)
    return with_legend(figure, (strip, bars))
