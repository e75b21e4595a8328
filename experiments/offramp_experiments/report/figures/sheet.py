"""A Matplotlib figure that takes its style along, wherever it is shown or saved."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from offramp_experiments.report.figures.fonts import Fonts
from offramp_experiments.report.styles import Style

_FONT = "STIXGeneral"
"""It comes with Matplotlib, looks like Times, and is much quicker to embed than DejaVu Sans."""
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_SCREEN_DPI = 100


def settings_of(style: Style) -> AbstractContextManager[None]:
    """Matplotlib's settings for a style, whatever the user's own are."""
    thin = 0.6 if style.for_paper else 0.8
    own = {
        "font.sans-serif": [_FONT],
        "font.size": style.font_pt,
        **dict.fromkeys(("axes.titlesize", "figure.titlesize", "figure.labelsize"), "medium"),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), thin),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size", "axes.titlepad"), 3),
        **dict.fromkeys(("xtick.major.pad", "ytick.major.pad", "axes.labelpad"), 2.5),
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titley": 1.0,
        "grid.color": "0.88",
        "grid.linewidth": thin - 0.1,
        "hatch.linewidth": 0.6,
        "legend.frameon": False,
        "legend.borderaxespad": 0.1,
        "legend.borderpad": 0.1,
        "legend.columnspacing": 1.2,
        "legend.handlelength": 2.6,
        "legend.handletextpad": 0.5,
        "legend.labelspacing": 0.3,
        "lines.linewidth": thin + 0.4,
        "lines.markeredgewidth": thin + 0.1,
        "lines.markersize": 3.8 if style.for_paper else 4.5,
        "savefig.dpi": 600 if style.for_paper else 200,
        "svg.hashsalt": "offramp",
        "text.hinting": "no_hinting",  # So that text is measured as wide as a PDF has it.
        "text.parse_math": False,
    }
    return matplotlib.style.context(own, after_reset=True)


class _AboveLegend(TightLayoutEngine):
    """Keeps the legend's room free. It takes half the time of Matplotlib's constrained layout."""

    def execute(self, fig: Figure) -> None:
        tops = [legend.get_window_extent().y1 / fig.bbox.height for legend in fig.legends]
        self.set(rect=(0, max(tops, default=0), 1, 1))
        super().execute(fig)


class Sheet(Figure):
    def __init__(self, style: Style, fonts: Fonts, size_in: tuple[float, float]) -> None:
        super().__init__(
            size_in, layout=_AboveLegend(pad=0.3 if style.for_paper else 0.6, w_pad=1, h_pad=1)
        )
        self._style, self._fonts, self._styled = style, fonts, False
        FigureCanvasAgg(self)

    @contextmanager
    def styled(self) -> Iterator[None]:
        """Ticks are made and fonts are embedded late, with the settings of that moment."""
        if self._styled:
            yield
            return
        self._styled = True
        try:
            with settings_of(self._style), self._fonts.drawing(self):
                yield
        finally:
            self._styled = False

    @contextmanager
    def _laid_out(self) -> Iterator[None]:
        """Once for all formats. Matplotlib would draw the whole figure once more for each."""
        with self.styled():
            if engine := self.get_layout_engine():
                engine.execute(self)
            self.set_layout_engine(None)
            try:
                yield
            finally:
                self.set_layout_engine(engine)

    def draw(self, renderer: RendererBase) -> None:
        with self.styled():
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        """Without a date in the file, so that the same results give the same bytes."""
        kind = options.get("format") or Path(str(fname)).suffix.lower().lstrip(".")
        if kind in _UNDATED:
            options.setdefault("metadata", _UNDATED[kind])
        with self._laid_out():
            super().savefig(fname, **options)

    def _bytes(self, kind: str, **options: Any) -> bytes:
        self.savefig(file := BytesIO(), format=kind, **options)
        return file.getvalue()

    def files(self, *kinds: str) -> list[bytes]:
        """The figure in these formats."""
        with self._laid_out():
            return [self._bytes(kind) for kind in kinds]

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """For Jupyter, which shows figures by itself only after pyplot has drawn one."""
        dpi = _SCREEN_DPI * (1.5 if self._style.for_paper else 1)
        return self._bytes("png", dpi=2 * dpi), {"width": round(self.get_figwidth() * dpi)}
