"""Tables for papers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from offramp_experiments.analysis.display import TextTable
from offramp_experiments.report.words import width_em, wrapped

WIDTHS_PT = {"column": 252, "page": 516}
"""Those of IEEEtran."""
_FONT_PT = 8
_GAP_PT = 6
_LEAST_PARAGRAPH_PT = 30
_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: "{" + sign + "}" for sign in "[*"},  # After a row's end they would be arguments.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        **dict.fromkeys("\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}", r"$\mu$"),
        "\N{EN DASH}": "--",
        "`": r"\textasciigrave{}",
        **dict.fromkeys(map(chr, (*range(32), 127)), " "),
    }
)


def _escaped(text: str) -> str:
    """Two hyphens of a name stay two, and do not become a dash."""
    return "{}".join(part.translate(_ESCAPES) for part in re.split(r"(?<=-)(?=-)", text))


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _tabular(columns: str, head: Iterable[str], body: Iterable[str]) -> list[str]:
    top = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", _row(head), r"\midrule"]
    return [*top, *body, r"\bottomrule", r"\end{tabular}"]


def latex_table(table: TextTable) -> str:
    """A `tabular` with booktabs rules, as wide as its contents."""
    columns = "".join("l" if table.is_text(at) else "r" for at in range(table.cells.shape[1]))
    body = (_row(map(_escaped, row)) for row in table.cells.itertuples(index=False))
    return "\n".join([*_tabular(columns, map(_escaped, table.cells.columns), body), ""])


class _Column(NamedTuple):
    kind: str
    head: str
    cells: list[str]
    width_pt: float
    """With the gap beside it."""


def _width_pt(texts: Iterable[str]) -> float:
    return _FONT_PT * max(map(width_em, set(texts)), default=0)


def _head(name: str, room_pt: float, side: str) -> tuple[str, float]:
    """Stacked where it is wider than its column's cells, and its width."""
    longest = min(max(map(len, name.split() or [""])), 14)
    fits = _width_pt([name]) <= room_pt
    lines = [name] if fits else wrapped(name, max(longest, int(room_pt / 4), 1), 6).split("\n")
    stacked = r" \\ ".join(map(_escaped, lines))
    if len(lines) > 1:
        stacked = rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
    return stacked, _width_pt(lines)


def _numbers(name: str, texts: Sequence[str]) -> _Column:
    """Two columns of LaTeX, so that the ± signs stand in line."""
    pairs = [text.partition(" ± ")[::2] for text in texts]
    means, widths = ([pair[at].replace("-", "+") for pair in pairs] for at in (0, 1))
    own_pt = _width_pt(means) + any(widths) * _width_pt(f"±  {one}" for one in widths)
    head, head_pt = _head(name, own_pt, "c" if any(widths) else "r")
    width_pt = max(own_pt, head_pt) + _GAP_PT
    signed = [[re.sub(r"^[-+]", r"$\g<0>$", one) for one in pair] for pair in pairs]
    if not any(widths):
        return _Column("r", head, [mean for mean, _ in signed], width_pt)
    cells = [f"{mean} & " + (rf"\,$\pm$\,{width}" if width else "") for mean, width in signed]
    return _Column("r@{}l", rf"\multicolumn{{2}}{{c}}{{{head}}}", cells, width_pt)


def _names(name: str, texts: Sequence[str], most_pt: float) -> _Column:
    """A paragraph of at most that width, if the names are long."""
    own_pt = _width_pt(texts)
    head, head_pt = _head(name, min(own_pt, most_pt), "l")
    if own_pt <= max(most_pt, head_pt):
        return _Column("l", head, list(map(_escaped, texts)), max(own_pt, head_pt) + _GAP_PT)
    most_pt = int(max(most_pt, head_pt)) + 1
    cells = [
        rf"\parbox[t]{{{most_pt}pt}}{{\raggedright\strut {_breakable(text, most_pt)}\strut}}"
        for text in texts
    ]
    return _Column("l", head, cells, most_pt + _GAP_PT)


def _breakable(text: str, width_pt: float) -> str:
    """A line may end after a comma or a slash, and anywhere in a word that is too long for one."""
    pieces = re.split(r"(?<=[ ,/])", text)
    small = (
        one for piece in pieces for one in ([piece] if _width_pt([piece]) < width_pt else piece)
    )
    return "".join(
        _escaped(one) + ("" if one.endswith(" ") else r"\allowbreak{}") for one in small if one
    )


def _fair_share(widths: Sequence[float], room_pt: float) -> float:
    """The greatest width at which to wrap, so that all columns fit. Narrow ones leave room."""
    for done, width in enumerate(sorted(widths)):
        if width > (share := room_pt / (len(widths) - done)):
            return max(share, _LEAST_PARAGRAPH_PT)
        room_pt -= width
    return max(widths, default=0)


def _blocks(columns: Sequence[_Column], room_pt: float) -> Iterator[list[_Column]]:
    block: list[_Column] = []
    for column in columns:
        if block and sum(one.width_pt for one in (*block, column)) > room_pt:
            yield block
            block = []
        block.append(column)
    yield block


def compact_table(table: TextTable, width: str = "column") -> str:
    """In 8 pt, for an IEEE column or page. Measures that do not fit go on in a block below."""
    room_pt = WIDTHS_PT[width] - 4 + _GAP_PT
    columns, starts = table.columns, table.starts()
    for at in range(table.swept * any(starts)):
        name, texts = columns[at]
        columns[at] = name, [one * (row == 0 or starts[row]) for row, one in enumerate(texts)]
    rest = [
        _names(*column, 90) if table.is_text(at) else _numbers(*column)
        for at, column in enumerate(columns)
        if at >= table.labels
    ]
    widths = [
        max(_width_pt(texts), _head(name, 0, "l")[1]) for name, texts in columns[: table.labels]
    ]
    numbers_pt = [one.width_pt for one in rest]
    kept_pt = max(max(numbers_pt, default=0), min(sum(numbers_pt), 0.5 * room_pt))
    most_pt = _fair_share(widths, room_pt - kept_pt - (_GAP_PT + 1) * len(widths))
    labels = [_names(*column, most_pt) for column in columns[: table.labels]]
    lines = [rf"{{\footnotesize\setlength{{\tabcolsep}}{{{_GAP_PT // 2}pt}}%"]
    for number, block in enumerate(_blocks(rest, room_pt - sum(one.width_pt for one in labels))):
        shown = [*labels, *block]
        rows = zip(*(one.cells for one in shown), strict=True)
        body = (
            r"\addlinespace " * start + _row(row) for row, start in zip(rows, starts, strict=True)
        )
        kinds = "@{}" + "".join(one.kind for one in shown) + "@{}"
        lines += [r"\par\medskip"] * (number > 0) + _tabular(
            kinds, (one.head for one in shown), body
        )
    return "\n".join([*lines, r"\par}", ""])
