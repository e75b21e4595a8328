"""Each agent's colour, marker, dash and hatch, which it keeps throughout a study."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.colors import to_hex, to_rgb

_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),  # Okabe and Ito's.
    *("#332288", "#b2182b", "#707070", "#8c510a", "#999933", "#7b3294"),
)
_MARKERS = "os^Dv><dphPX*+x"
_THIN = "PX*+x"
"""These are drawn larger, to be as easy to see as the others."""
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2, 1.5), (8, 2), (4, 1, 1, 1, 1, 1))
_HATCHES = (
    *("", "////", "\\\\\\\\", "xxxx", "....", "||||", "----", "++++"),
    *("oo", "**", "xx", "\\\\", "//", "..", "++"),
)
MOST_LOOKS = len(_MARKERS)
"""So many agents can be told apart without colour."""
MOST_SHADES = 6


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dash: tuple[float, ...]
    hatch: str
    hollow: bool = False

    @classmethod
    def number(cls, number: int) -> Look:
        return cls(*(each[number % len(each)] for each in (_COLOURS, _MARKERS, _DASHES, _HATCHES)))  # type: ignore[arg-type]

    @property
    def line(self) -> dict[str, Any]:
        return {
            "color": self.colour,
            "marker": self.marker,
            "markersize": rcParams["lines.markersize"] * (1.4 if self.marker in _THIN else 1),
            "linestyle": (0, self.dash) if self.dash else "-",
            "markerfacecolor": "white" if self.hollow else self.colour,
        }

    @property
    def bar(self) -> dict[str, Any]:
        return {"facecolor": self.colour, "edgecolor": "white", "hatch": self.hatch, "lw": 0}

    def shade(self, number: int, count: int) -> Look:
        """For one of an agent's several lines: its marker, and its colour from light to dark."""
        darkness = np.linspace(-0.25, 0.7, count)[number]
        colour = np.array(to_rgb(self.colour)) * (1 - abs(darkness)) + max(-darkness, 0)
        own = Look.number(number)
        return replace(
            own, colour=to_hex(tuple(colour)), marker=self.marker, hollow=number % 2 == 1
        )


def looks_of(summary: pd.DataFrame) -> dict[tuple[str, str], Look]:
    """By experiment and label. An agent is known again by its label, or else by its full name.

    The first experiment's agents count up from 0 and later ones count down from -1, so that
    another agent at the end of either group changes nobody's look.
    """
    known: dict[tuple[str, str], int] = {}
    numbers: dict[tuple[str, str], int] = {}
    taken = set()
    rows = summary[["experiment", "agent", "agent_name"]].drop_duplicates(["experiment", "agent"])
    first, lowest = rows["experiment"].iloc[0], 0
    for experiment, label, name in rows.itertuples(index=False):
        number = known.get(("label", label), known.get(("name", name)))
        if experiment == first:
            number = len(numbers)
        elif number is None or (experiment, number) in taken:
            number = lowest = lowest - 1
        numbers[experiment, label] = number
        taken.add((experiment, number))
        known.setdefault(("label", label), number)
        known.setdefault(("name", name), number)
    return {key: Look.number(number) for key, number in numbers.items()}
