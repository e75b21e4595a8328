"""The report's figures. Each takes one experiment's rows, and is None if they show nothing."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from math import ceil
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from offramp_experiments.measures import ENERGY, FAILED, QOE, SERVICE_TIME, Measure, modelled

CAUSE_LABELS = {
    "no_link": "No link",
    "vm_full": "VM full",
    "handover": "Left the RSU",
    "v2v_lost": "V2V lost",
    "deadline": "Deadline",
    "battery_empty": "Battery empty",
    "off_road": "Left the road",
}
_TIER_COLOURS = {"cloud": "#08519c", "edge": "#6baed6", "vehicle": "#31a354", "local": "#c7e9c0"}
_CAUSE_COLOURS = ("#636363", "#cb181d", "#9e9ac8", "#e377c2", "#fd8d3c", "#8c6d31", "#17becf")
_MARKERS = "osD^v<>PX*"
_WIDTH = 10
_MOST_PANELS = 12
_LOADS = {"load": ("Edge load (%)", 100), "backlog_s": ("Edge backlog (ms)", 1000)}


def style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(
        {
            "font.size": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 9.5,
            "legend.frameon": False,
            "pdf.fonttype": 42,
            "svg.hashsalt": "offramp",
            "text.parse_math": False,
        }
    )


def _panels(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(_WIDTH, rows * height + 0.5), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def _legend(figure: Figure, panels: Iterable[Axes]) -> Figure:
    entries: dict[str, Any] = {}
    for panel in panels:
        handles, labels = panel.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    columns = max(1, min(8, 120 // (8 + max(map(len, entries), default=0))))
    if entries:
        figure.legend(
            list(entries.values()), list(entries), loc="outside lower center", ncols=columns
        )
    return figure


def _names(rows: pd.DataFrame) -> pd.Series:
    """An agent's name, with its host where the agent ran on several."""
    several = rows.groupby("agent")["host"].transform("nunique") > 1
    return rows["agent"].mask(several, rows["agent"] + " on " + rows["host"])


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
    numbers = pd.to_numeric(pd.Series(values), errors="coerce")
    places = numbers if numbers.notna().all() else numbers.index
    return keys[0], list(values), list(places)


def _compare(summary: pd.DataFrame, shown: Sequence[Measure]) -> Figure:
    """A line for each agent over a sweep, or else a bar."""
    settings, names = list(summary["setting"].unique()), _names(summary)
    columns = len(shown) if len(shown) <= 3 else 2
    height = 2.9 if len(settings) > 1 else 0.9 + 0.22 * len(summary)
    figure, panels = _panels(ceil(len(shown) / columns), columns, height, sharey=len(settings) == 1)
    label, ticks, places = _axis(settings)
    for panel in panels[len(shown) :]:
        panel.set_axis_off()
    for panel, measure in zip(panels, shown, strict=False):
        for index, (name, rows) in enumerate(summary.groupby(names, sort=False)):
            mean, width = (
                rows[measure.column] * measure.scale,
                rows[measure.interval] * measure.scale,
            )
            if len(settings) == 1:
                panel.barh(-index, mean, xerr=width, color=f"C{index}", capsize=2)
                continue
            at = [places[settings.index(setting)] for setting in rows["setting"]]
            marker = _MARKERS[index % len(_MARKERS)]
            panel.errorbar(at, mean, width, marker=marker, ms=4, capsize=2, label=f" {name}")
        if len(settings) == 1:
            panel.set_yticks(-np.arange(names.nunique()), names.unique())
            panel.set_xlabel(measure.label)
        else:
            panel.set_xticks(places, ticks)
            panel.set(xlabel=label, ylabel=measure.label)
            panel.grid(alpha=0.25)
    return _legend(figure, panels)


def measures(summary: pd.DataFrame) -> Figure:
    return _compare(summary, modelled(summary, (QOE, FAILED, SERVICE_TIME, ENERGY)))


def applications(summary: pd.DataFrame) -> Figure | None:
    each = [
        Measure(column, f"QoE of {column.removeprefix('app_qoe_')} (%)", 100, 1, True)
        for column in summary.columns
        if column.startswith("app_qoe_") and f"{column}_ci95" in summary
    ]
    shown = modelled(summary, each)[:_MOST_PANELS]
    return _compare(summary, shown) if len(shown) > 1 else None


def convergence(training: pd.DataFrame, summary: pd.DataFrame) -> Figure | None:
    """A column for each setting; or, with one learner, one column with a line for each setting."""
    if training.empty:
        return None
    by_column, by_line = "setting", "agent"
    if training["agent"].nunique() == 1 and training["setting"].nunique() > 1:
        by_column, by_line = by_line, by_column
    groups = list(training.groupby(by_column, sort=False))[-5:]
    second = QOE if training["qoe"].notna().any() else FAILED
    figure, panels = _panels(2, len(groups), 2.2, sharex=True, sharey="row")
    lines = list(summary[by_line].unique())  # An agent keeps its colour in the other figures.
    for column, (title, group) in enumerate(groups):
        panels[column].set_title(_short(str(title)))
        panels[len(groups) + column].set_xlabel("Training episodes")
        for row, measure in enumerate((Measure("reward", "Reward per task", 1, 3, True), second)):
            panel = panels[row * len(groups) + column]
            panels[row * len(groups)].set_ylabel(measure.label)
            panel.grid(alpha=0.25)
            for name, curves in group.groupby(by_line, sort=False):
                points = curves.groupby(curves.groupby("seed").cumcount())
                episodes, colour = points["episodes"].mean(), f"C{lines.index(name)}"
                low, mean, high = (
                    points[measure.column].agg(["min", "mean", "max"]).to_numpy().T * measure.scale
                )
                panel.plot(episodes, mean, color=colour, lw=1.1, label=f" {name}")
                panel.fill_between(episodes, low, high, color=colour, alpha=0.2, lw=0)
    return _legend(figure, panels)


def fates(summary: pd.DataFrame) -> Figure | None:
    done = summary["completed"] / summary["tasks"]
    parts = {
        f"Ran: {tier}": (summary.get(f"share_{tier}", 0) * done, colour)
        for tier, colour in _TIER_COLOURS.items()
    } | {
        f"Failed: {label}": (summary.get(f"failed_{cause}", 0) / summary["tasks"], colour)
        for (cause, label), colour in zip(CAUSE_LABELS.items(), _CAUSE_COLOURS, strict=True)
    }
    parts = {
        label: (100 * share.fillna(0), colour)
        for label, (share, colour) in parts.items()
        if share.any()
    }
    if not parts:
        return None
    names = list(_names(summary).unique())
    settings = list(summary["setting"].unique())[-_MOST_PANELS:]
    columns = len(settings) if len(settings) <= 5 else 4
    figure, panels = _panels(
        ceil(len(settings) / columns), columns, 0.9 + 0.22 * len(names), sharey=True
    )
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
    return _legend(figure, panels)


def road(rows: pd.DataFrame, summary: pd.DataFrame) -> Figure | None:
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
    agents = list(servers.groupby("agent", sort=False))[:_MOST_PANELS]
    columns = 2 if len(agents) == 4 else min(len(agents), 3)
    figure, panels = _panels(
        ceil(len(agents) / columns), columns, min(5, 7.5 / columns), sharey=True
    )
    label, scale = _LOADS[servers["kind"].iloc[0]]
    norm = Normalize(0, max(servers["value"].max() * scale, 1))
    for panel in panels[len(agents) :]:
        panel.set_axis_off()
    for panel, (agent, own) in zip(panels, agents, strict=False):
        shapes = [Circle((x, y), r) for x, y, r in circles[["x_m", "y_m", "value"]].to_numpy()]
        discs = PatchCollection(
            shapes, cmap="YlGnBu", norm=norm, alpha=0.55, edgecolor="0.4", lw=0.5
        )
        discs.set_array(own["value"].to_numpy() * scale)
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
    figure.colorbar(discs, ax=panels, label=label, shrink=0.7)
    return _legend(figure, panels)


def _loop(one: pd.DataFrame, servers: pd.DataFrame, setting: str, colours: list[str]) -> Figure:
    segments, vehicles = one[one["kind"] == "speed_kmh"], one[one["kind"] == "vehicle"]
    length_m = 2 * segments["x_m"].iloc[0] * len(segments)
    figure, (strip, bars) = _panels(2, 1, 1.7, sharex=True, height_ratios=[1, 2])
    for x_m, speed in zip(segments["x_m"], segments["value"], strict=True):
        half_m = length_m / len(segments) / 2
        slowness = 1 - speed / max(segments["value"].max(), 1e-9)
        strip.axvspan(x_m - half_m, x_m + half_m, color="k", alpha=0.05 + 0.2 * slowness, lw=0)
        if len(segments) <= 12:
            where = strip.get_xaxis_transform()
            strip.text(x_m, 1.03, f"{speed:.0f} km/h", ha="center", transform=where, size=8)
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
    label, scale = _LOADS[servers["kind"].iloc[0]]
    for index, (agent, own) in enumerate(agents):
        at = own["x_m"] + (index - (len(agents) - 1) / 2) * step_m
        bars.bar(
            at,
            own["value"] * scale,
            step_m,
            color=f"C{colours.index(str(agent))}",
            label=f" {agent}",
        )
    bars.set(xlim=(0, length_m), xlabel=f"x (m)   {setting}".strip())
    bars.set_ylabel(label)
    return _legend(figure, (strip, bars))
