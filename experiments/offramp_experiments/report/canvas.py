"""The look and the frame that all figures share."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from rich.cells import cell_len

MOST_PANELS = 12
_WIDTH = 10


def style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(
        {
            "font.size": 9,
            "axes.formatter.useoffset": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 9.5,
            "legend.frameon": False,
            "svg.hashsalt": "offramp",
            "text.parse_math": False,
        }
    )


def new_figure(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(_WIDTH, rows * height + 0.5), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def keep_within(panel: Axes, axis: Literal["x", "y"], low: float, high: float) -> None:
    """Cuts the margins of an axis at the range of what it shows. Call it after the last plot."""
    start, end = getattr(panel, f"get_{axis}lim")()
    getattr(panel, f"set_{axis}lim")(max(start, low), min(end, high))


def say_if_cut(figure: Figure, shown: Sequence[Any], total: int, what: str) -> None:
    if len(shown) < total:
        figure.suptitle(f"Only {len(shown)} of the {total} {what} fit here. The tables have all.")


def with_legend(figure: Figure, panels: Iterable[Axes]) -> Figure:
    entries: dict[str, Any] = {}
    for panel in panels:
        handles, labels = panel.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    columns = max(1, min(8, 120 // (8 + max(map(cell_len, entries), default=0))))
    if entries:
        figure.legend(
            list(entries.values()), list(entries), loc="outside lower center", ncols=columns
        )
    return figure
