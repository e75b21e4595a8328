"""The picture of one task's times."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from offramp_experiments.explain.wording import clock, seconds
from offramp_experiments.report.figures.fonts import Fonts
from offramp_experiments.report.figures.sheet import Sheet, settings_of
from offramp_experiments.report.styles import STYLES

_FARTHEST_DEADLINE = 5
"""In service times. With a later one in the picture, the bars would be too small to read."""
_TITLE_WIDTH = 90


class Bar(NamedTuple):
    name: str
    start_s: float
    length_s: float
    whole: bool = False
    """Whether it is a whole life, and not one of the times that make one up."""
    failed: bool = False


@dataclass(frozen=True)
class Timeline:
    """Times count from the task's creation, except `created_s`."""

    title: str
    bars: Sequence[Bar]
    created_s: float
    deadline_s: float | None
    end_s: float

    def _shown_s(self) -> float:
        deadline_s = self.deadline_s or 0
        if self.end_s and deadline_s > _FARTHEST_DEADLINE * self.end_s:
            return self.end_s
        return max(self.end_s, deadline_s) or 1

    def _draw_bars(self, panel: Axes) -> None:
        for row, bar in enumerate(self.bars):
            colour, hatch = ("white", "///") if bar.whole else ("#4d7fa8", None)
            if bar.length_s > 0:
                panel.barh(
                    row, bar.length_s, 0.6, bar.start_s, fc=colour, ec="#333333", hatch=hatch
                )
            if bar.failed:
                panel.plot(
                    bar.start_s + bar.length_s, row, "kX", ms=10, mec="white", label="failure"
                )
        rows = range(len(self.bars))
        panel.set_yticks(rows, [bar.name for bar in self.bars])
        panel.set_ylim(len(rows) - 0.4, -0.6)
        lengths = panel.secondary_yaxis("right")
        lengths.set_yticks(rows, [seconds(bar.length_s) for bar in self.bars])
        lengths.spines["right"].set_visible(False)
        for axes in (panel, lengths):
            axes.tick_params("y", length=0)

    def _draw_marks(self, panel: Axes) -> None:
        shown_s = self._shown_s()
        panel.axvline(0, color="black", ls=":", lw=1.2, label="creation")
        panel.axvline(self.end_s, color="black", lw=1.2, label=f"end, {seconds(self.end_s)}")
        if self.deadline_s is not None:
            label = f"deadline, {seconds(self.deadline_s)}"
            label += " (beyond the picture)" if self.deadline_s > shown_s else ""
            panel.axvline(self.deadline_s, color="#a50f15", ls="--", lw=1.8, label=label)
        panel.set_xlim(-0.02 * shown_s, 1.03 * shown_s)

    def figure(self) -> Figure:
        with settings_of(style := STYLES["report"]):
            figure = Sheet(style, Fonts(), (8, 1.5 + 0.3 * len(self.bars)))
            figure.set_layout_engine("constrained")
            panel = figure.subplots()
            self._draw_bars(panel)
            self._draw_marks(panel)
            panel.spines["left"].set_visible(False)
            panel.grid(axis="y", color="#e5e5e5")
            panel.set_axisbelow(True)
            panel.set_xlabel(f"Seconds since the task's creation at {clock(self.created_s)}")
            figure.suptitle(fill(self.title, _TITLE_WIDTH))
            figure.legend(loc="outside lower center", ncols=4)
        return figure
