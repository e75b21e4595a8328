"""What all figures share: panels, a legend, and a line that says what did not fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from rich.cells import cell_len

from offramp_experiments.report.figures.fonts import Fonts
from offramp_experiments.report.figures.looks import MOST_LOOKS, MOST_SHADES, Look
from offramp_experiments.report.figures.sheet import Sheet
from offramp_experiments.report.styles import Style
from offramp_experiments.report.view import ExperimentView
from offramp_experiments.report.words import distinct, tidy, wrapped

Direction = Literal["x", "y"]
MOST_BARS = 30
_POINTS_PER_INCH = 72
_CHARACTER_EM = 0.5
"""The width to allow for a character, as a share of the font's size."""


class Series(NamedTuple):
    """A line or a bar."""

    label: str
    look: Look
    rows: pd.DataFrame


class Facet(NamedTuple):
    """What one panel shows."""

    title: str
    series: list[Series]


def keep_within(panel: Axes, axis: Direction, low: float, high: float) -> None:
    """Cuts the margins of an axis at the range of what it shows. Call it after the last plot."""
    start, end = getattr(panel, f"get_{axis}lim")()
    getattr(panel, f"set_{axis}lim")(max(start, low), min(end, high))


def number_axis(panel: Axes, direction: Direction, log: bool = False, most: int = 5) -> None:
    """With about `most` plain numbers. A log axis usually needs maths, which is off."""
    axis = getattr(panel, f"{direction}axis")
    if log:
        getattr(panel, f"set_{direction}scale")("log")
        decades = np.ptp(np.log10(getattr(panel, f"get_{direction}lim")()))
        subs = next((one for one in ((1, 2, 5), (1, 3)) if decades * len(one) <= most + 1), (1,))
        axis.set_major_locator(LogLocator(subs=subs, numticks=most + 3))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(_tick)
    else:
        axis.set_major_locator(MaxNLocator(most + 1, steps=[1, 2, 5, 10]))


def _tick(value: float, place: int) -> str:
    return tidy(value)


def _close_up(holder: Artist) -> None:
    """The lines of wrapped texts, which the font would set far apart."""
    for text in holder.findobj(Text):
        if "\n" in text.get_text():
            text.set_linespacing(1.1)


def _with_hosts(rows: pd.DataFrame) -> pd.Series:
    """An agent's label, with its host where the agent ran on several."""
    if "host" not in rows or rows["host"].nunique() < 2:
        return rows["agent"]
    several = rows.groupby("agent")["host"].transform("nunique") > 1
    return rows["agent"].mask(several, rows["agent"] + " on " + rows["host"])


@dataclass
class Canvas:
    """One figure of one experiment, while it is drawn."""

    view: ExperimentView
    style: Style
    fonts: Fonts
    looks: Mapping[tuple[str, str], Look]
    x: str | None = None
    """The swept key to draw along, where the user chose one."""
    legend: dict[str, Any] = field(default_factory=dict)
    legend_title: str = ""
    _left_out: list[str] = field(default_factory=list)

    def characters(self, width_in: float) -> int:
        """About how many fit."""
        each_pt = self.style.font_pt * _CHARACTER_EM
        return max(1, int(width_in * _POINTS_PER_INCH / each_pt))

    def lines_in(self, lines: float) -> float:
        return 1.2 * lines * self.style.font_pt / _POINTS_PER_INCH

    def some[T](self, every: Sequence[T], most: int, what: str, spread: bool = True) -> list[T]:
        """At most `most`: evenly spread, or the first. The figure will say so."""
        if len(every) <= most:
            return list(every)
        self._left_out.append(f"{most} of the {len(every):,} {what}")
        places = np.linspace(0, len(every) - 1, most).round() if spread else range(most)
        return [every[int(at)] for at in places]

    def look(self, agent: str) -> Look:
        return self.looks[self.view.title, agent]

    def agents(self, rows: pd.DataFrame, most: int = MOST_LOOKS) -> pd.DataFrame:
        """The rows of as many agents as fit, or of all that the user chose."""
        if self.view.agents:
            return rows
        return rows[
            rows["agent"].isin(self.some(list(rows["agent"].unique()), most, "agents", False))
        ]

    def facets(
        self, rows: pd.DataFrame, along: int | None, panels: int, bars: bool = False
    ) -> list[Facet]:
        """A panel for each setting, apart from the axis `along`, with a series for each agent.

        A single agent has a series for each setting, or for each step of the last axis.
        """
        grid = self.view.grid_of(rows)
        rows = self.agents(rows, MOST_BARS if bars else MOST_LOOKS)
        others = [axis for axis in grid.varying(rows) if axis != along]
        family = others if rows["agent"].nunique() == 1 else []
        if family and not bars and grid.titles(rows, family).nunique() > MOST_SHADES:
            family = family[-1:]
        if family:
            agent = rows["agent"].iloc[0]
            names = grid.titles(rows, family, named=bars)
            shown = self.some(list(names.unique()), MOST_BARS if bars else MOST_SHADES, "values")
            looks = {one: self.look(agent).shade(at, len(shown)) for at, one in enumerate(shown)}
            by = "" if bars else " by " + ", ".join(grid.axes[one].name for one in family)
            self.legend_title = agent + by
        else:
            names = _with_hosts(rows)
            first = ~names.duplicated()
            looks = dict(zip(names[first], map(self.look, rows["agent"][first]), strict=True))
        titles = grid.titles(rows, [axis for axis in others if axis not in family])
        found = []
        for title in self.some(list(titles.unique()), panels, "panels" if family else "settings"):
            here = (titles == title) & names.isin(looks)
            each = rows[here].groupby(names[here], sort=False)
            found.append(Facet(title, [Series(str(one), looks[one], own) for one, own in each]))
        return found

    def columns_for(self, panels: int) -> int:
        if self.style.for_paper and self.style.width_in < 5:
            return min(panels, 3 if panels == 3 else 2)
        return {4: 2 if self.style.for_paper else 4, 5: 3, 6: 3}.get(panels, min(panels, 4))

    def panels(
        self, count: int, columns: int, height_in: float | None = None, **sharing: Any
    ) -> list[Axes]:
        """Starts the figure. `height_in` is that of each row of panels."""
        rows = ceil(count / columns)
        usual_in = self.style.panel_in * (0.8 if self.style.for_paper and rows > 1 else 1)
        self.panel_in = (self.style.width_in - 0.45) / columns - 0.1, height_in or usual_in
        self.sheet = Sheet(self.style, self.fonts, (self.style.width_in, rows * self.panel_in[1]))
        panels = list(self.sheet.subplots(rows, columns, squeeze=False, **sharing).flat)
        for at in range(count, len(panels)):
            panels[at].remove()
            panels[at - columns].tick_params(labelbottom=True)
        self._panels, self._columns = panels[:count], columns
        return self._panels

    def name(self, panel: Axes, title: str = "", x: str = "", y: str = "") -> None:
        """Long names are wrapped. Panels that share an axis share its name."""
        across, up = (self.characters(one) for one in self.panel_in)
        at = self._panels.index(panel)
        panel.set_title(wrapped(title, across + 2, 4))
        if (
            at + self._columns >= len(self._panels)
            or len(panel.get_shared_y_axes().get_siblings(panel)) == 1
        ):
            panel.set_xlabel(wrapped(x, across + 2))
        if at % self._columns == 0 or not panel.get_shared_y_axes().joined(
            panel, self._panels[at - 1]
        ):
            panel.set_ylabel(wrapped(y, up))

    def most_ticks(self) -> int:
        """On a horizontal axis of numbers."""
        return int(np.clip(self.characters(self.panel_in[0]) // 8, 2, 5))

    def bar_names(self, facets: Sequence[Facet]) -> tuple[dict[str, str], float]:
        """The text beside each horizontal bar, and the height of a panel with all of them."""
        labels = list(dict.fromkeys(one.label for facet in facets for one in facet.series))
        width = self.characters(self.style.width_in * (0.45 if len(facets) == 1 else 0.3))
        texts = distinct(wrapped(one, min(width, 50)) for one in labels)
        lines = max(text.count("\n") + 1 for text in texts)
        height_in = self.lines_in(3 + 1.5 * (len(facets) > 1) + len(labels) * (lines + 0.6))
        return dict(zip(labels, texts, strict=True)), height_in

    def _grow(self, more_in: float) -> None:
        self.sheet.set_figheight(self.sheet.get_figheight() + more_in)

    def _add_legend(self) -> None:
        """In as few rows as fit."""
        own_layout = isinstance(self.sheet.get_layout_engine(), TightLayoutEngine)
        room = self.characters(self.style.width_in)
        width = min(70, room - 10 if len(self.legend) <= MOST_SHADES else room // 2 - 6)
        texts = distinct(wrapped(one, width, 3) for one in self.legend)
        usual = np.mean([max(map(cell_len, text.split("\n"))) for text in texts])
        fewest = min(len(texts), ceil(len(texts) * (0.8 * usual + 7) / room))
        for rows in range(fewest, len(texts) + 1):
            self.sheet.legends.clear()
            legend = self.sheet.legend(
                list(self.legend.values()),
                [" "] * len(texts),
                loc="lower center" if own_layout else "outside lower center",
                ncols=ceil(len(texts) / rows),
                title=wrapped(self.legend_title, room, 2) or None,
            )
            for entry, text in zip(legend.texts, texts, strict=True):
                entry.set_text(text)  # Matplotlib drops a label that starts with an underscore.
            _close_up(legend)
            with self.sheet.styled():
                box = legend.get_window_extent()
            if box.width < self.sheet.bbox.width:
                break
        self._grow(box.height / self.sheet.dpi)

    def finish(self) -> Sheet:
        if self.legend:
            self._add_legend()
        if self._left_out:
            said = f"Only {' and '.join(self._left_out)} fit here. The tables have all."
            text = wrapped(said, self.characters(self.style.width_in))
            self._grow(self.lines_in(text.count("\n") + 2))
            self.sheet.suptitle(text, y=1 - 0.03 / self.sheet.get_figheight())
        _close_up(self.sheet)
        return self.sheet
