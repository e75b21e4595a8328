"""Numbers with their units, paragraphs and short tables, as plain text."""

from collections.abc import Iterable, Sequence
from math import isinf
from textwrap import fill

import numpy as np
from rich.cells import cell_len

from offramp.state import Array

_WIDTH = 96
_INDENT = "  "
_MOST_VALUES = 120


def number(value: float) -> str:
    """Four significant digits, with no exponent for a large number."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def seconds(time_s: float) -> str:
    return "unlimited" if isinf(time_s) else f"{number(time_s)} s"


def clock(time_s: float) -> str:
    """A time since the episode's start."""
    return f"{time_s:,.3f} s"


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def bits(count: float) -> str:
    for unit, size in (("Gbit", 1e9), ("Mbit", 1e6), ("kbit", 1e3)):
        if count >= size:
            return f"{number(count / size)} {unit}"
    return f"{number(count)} bit"


def rate(rate_bps: float) -> str:
    return f"{bits(rate_bps)}/s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(values: Array) -> str:
    """One number, or several in brackets."""
    if not values.ndim:
        return number(float(values))
    shown = [number(float(value)) for value in np.ravel(values)[:_MOST_VALUES]]
    more = [f"and {values.size - len(shown):,} more"] * (values.size > len(shown))
    return f"[{', '.join(shown + more)}]"


def paragraph(*sentences: str) -> str:
    """Of those that are not empty."""
    text = " ".join(filter(None, sentences))
    return fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def table(rows: Iterable[Sequence[str]]) -> str:
    """Indented, with its columns in line."""
    cells = list(rows)
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "".join(
            _INDENT + cell + " " * (width - cell_len(cell))
            for cell, width in zip(row, widths, strict=True)
        )
        for row in cells
    )
    return "\n".join(line.rstrip() for line in lines)


def named_values(names: Sequence[str], values: Array) -> str:
    """A table in two columns, each read from the top down."""
    pairs = [
        (f"{index:>2} {name}", number(float(value)))
        for index, (name, value) in enumerate(zip(names, values, strict=True))
    ]
    half = (len(pairs) + 1) // 2
    right = [*pairs[half:], ("", "")]
    return table((*one, "", *other) for one, other in zip(pairs[:half], right, strict=False))


def section(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"{title}\n{'-' * len(title)}", *filter(None, blocks)])
