"""The report's picture of the road: a strip for a loop, and maps for a trace."""

import numpy as np
import pandas as pd
from matplotlib.collections import PatchCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Circle

from offramp_experiments.analysis.measures import Measure, percentage, significant
from offramp_experiments.report.figures.canvas import Canvas, keep_within, number_axis
from offramp_experiments.report.figures.sheet import Sheet

_LOADS = {
    "load": percentage("value", "Edge load"),
    "backlog_s": Measure("value", "Edge backlog (ms)", 1000),
}


def road(canvas: Canvas, rows: pd.DataFrame) -> Sheet:
    """At the last of the settings in `rows`."""
    setting = rows["setting"].iloc[-1]
    rows = rows[rows["setting"] == setting]
    rows = rows[rows["seed"] == rows["seed"].iloc[0]]
    one = rows[rows["agent"] == rows["agent"].iloc[0]]
    draw = _maps if (one["kind"] == "street").any() else _loop
    draw(canvas, one, rows[rows["kind"].isin(_LOADS)], canvas.view.grid.title(setting))
    return canvas.finish()


def _maps(canvas: Canvas, one: pd.DataFrame, servers: pd.DataFrame, setting: str) -> None:
    """A map for each agent, with each RSU's circle coloured by its load."""
    streets, circles, vehicles = (
        one[one["kind"] == kind] for kind in ("street", "radius_m", "vehicle")
    )
    servers = canvas.agents(servers, canvas.style.most_panels)
    agents = list(servers.groupby("agent", sort=False))
    columns = min(len(agents), 2 if len(agents) == 4 or canvas.style.for_paper else 3)
    height_in = canvas.style.width_in * min(0.7 if canvas.style.for_paper else 0.5, 0.8 / columns)
    panels = canvas.panels(len(agents), columns, height_in, sharey=True)
    canvas.sheet.set_layout_engine("constrained")  # It makes room for the colour bar.
    canvas.legend_title = setting
    load = _LOADS[servers["kind"].iloc[0]]
    norm = Normalize(0, max(servers["value"].max() * load.scale, 1))
    for panel, (agent, own) in zip(panels, agents, strict=True):
        shapes = [Circle((x, y), r) for x, y, r in circles[["x_m", "y_m", "value"]].to_numpy()]
        discs = PatchCollection(
            shapes, cmap="YlGnBu", norm=norm, alpha=0.55, edgecolor="0.4", lw=0.5
        )
        discs.set_array(own["value"].to_numpy() * load.scale)
        panel.add_collection(discs)
        panel.scatter(streets["x_m"], streets["y_m"], marker="s", color="0.55", s=2, lw=0)
        size = min(40, 1500 / len(circles)) * min(1, height_in / 3)
        canvas.legend = {
            "RSU": panel.scatter(circles["x_m"], circles["y_m"], size, "k", marker="^"),
            "Vehicle": panel.scatter(vehicles["x_m"], vehicles["y_m"], size / 3, "#cb181d"),
        }
        panel.set_aspect("equal", "datalim")
        canvas.name(panel, str(agent), "x (m)", "y (m)")
    canvas.sheet.colorbar(discs, ax=panels, label=load.label, shrink=0.7)


def _loop(canvas: Canvas, one: pd.DataFrame, servers: pd.DataFrame, setting: str) -> None:
    segments, vehicles = one[one["kind"] == "speed_kmh"], one[one["kind"] == "vehicle"]
    length_m = 2 * segments["x_m"].iloc[0] * len(segments)
    height_in = 0.6 * canvas.style.panel_in
    strip, bars = canvas.panels(2, 1, height_in, sharex=True, height_ratios=[1, 2])
    canvas.legend_title = setting
    for x_m, speed in zip(segments["x_m"], segments["value"], strict=True):
        half_m = length_m / len(segments) / 2
        slowness = 1 - speed / max(segments["value"].max(), 1e-9)
        strip.axvspan(x_m - half_m, x_m + half_m, color="k", alpha=0.05 + 0.2 * slowness, lw=0)
        if 9 * len(segments) <= canvas.characters(canvas.panel_in[0]):
            where = strip.get_xaxis_transform()
            strip.text(x_m, 1.03, f"{significant(speed)} km/h", ha="center", transform=where)
    for x_m, y_m, radius_m in one[one["kind"] == "radius_m"][["x_m", "y_m", "value"]].to_numpy():
        middles_m = x_m + length_m * np.arange(-1, 2)
        strip.hlines(
            [y_m] * 3, middles_m - radius_m, middles_m + radius_m, "#009e73", lw=5, alpha=0.4
        )
    units = servers.drop_duplicates("x_m")
    size = 20 if canvas.style.for_paper else 45
    canvas.legend = {
        "RSU": strip.scatter(units["x_m"], units["y_m"], size, "k", marker="^"),
        "Vehicle": strip.scatter(vehicles["x_m"], vehicles["y_m"], size / 2, "#cb181d", marker=">"),
    }
    strip.set(ylabel="y (m)", ymargin=0.25)
    number_axis(strip, "y", most=3)
    agents = list(canvas.agents(servers).groupby("agent", sort=False))
    closest_m = np.diff(np.sort(units["x_m"])).min(initial=length_m / len(units))
    step_m = 0.8 * max(closest_m, length_m / len(units) / 4) / len(agents)
    load = _LOADS[servers["kind"].iloc[0]]
    for index, (agent, own) in enumerate(agents):
        at = own["x_m"] + (index - (len(agents) - 1) / 2) * step_m
        drawn = bars.bar(at, own["value"] * load.scale, step_m, **canvas.look(str(agent)).bar)
        canvas.legend[f"{agent} "] = drawn[0]  # With the space, no label can be one of ours.
    bars.set(xlim=(0, length_m), xlabel="x (m)", ylabel=load.label)
    keep_within(bars, "y", *load.shown_range)
    number_axis(bars, "x", most=canvas.most_ticks())
    number_axis(bars, "y", most=4)
