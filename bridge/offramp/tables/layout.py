"""Finds where a table starts below any titles, what parts its cells, and its columns' names."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

HEAD_LINES = 40
_DELIMITERS = "\t;|, "
"""In this order, because cells that an earlier one parts often hold a later one."""
_NUMERIC = re.compile(r"[-+]?\.?\d[-+\d.,:/eETZ ]*")


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    """One for each column. All are empty if there is no header."""
    skipped: int
    """Lines above the first row, with the header."""


def plain_name(name: str) -> str:
    """`Time (s)` is `time_s`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower()))


def _cells(line: str, delimiter: str) -> list[str]:
    line = " ".join(line.split()) if delimiter == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])]


def _numbers(cells: Sequence[str]) -> int:
    return sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells)


def _with_header(lines: Sequence[str], delimiter: str, line: int) -> Layout:
    """The header or the rows may end in delimiters that the other lacks."""
    names = [plain_name(cell) for cell in _cells(lines[line].lstrip("#%"), delimiter)]
    rows = (cells for text in lines[line + 1 :] if any(cells := _cells(text, delimiter)))
    first = next(rows, names)
    shorter, longer = sorted((names, first), key=len)
    if not any(longer[len(shorter) :]):
        names = (names + [""] * len(first))[: len(first)]
    return Layout(delimiter, names, line + 1)


def _named_header(lines: Sequence[str], known: Collection[str]) -> Layout | None:
    """The line with the most `known` names, if it has two. A title may have them between spaces."""
    for delimiters in (_DELIMITERS[:-1], _DELIMITERS[-1:]):
        scores = {
            (delimiter, line): sum(plain_name(cell) in known for cell in _cells(text, delimiter))
            for line, text in enumerate(lines)
            for delimiter in delimiters
            if delimiter in text and not text.lstrip()[:1].isdigit()
        }
        if scores and scores[best := max(scores, key=scores.__getitem__)] > 1:
            return _with_header(lines, *best)
    return None


def find_layout(lines: Sequence[str], known: Collection[str]) -> Layout | None:
    """From a file's first lines. Without `known` names, the table starts where the numbers do."""
    if layout := _named_header(lines, known):
        return layout
    for delimiter in _DELIMITERS:
        rows = [[] if text.startswith(("#", "%")) else _cells(text, delimiter) for text in lines]
        numeric = [line for line, cells in enumerate(rows) if _numbers(cells) > 1]
        if numeric:
            ((width, _),) = Counter(len(rows[line]) for line in numeric).most_common(1)
            wide = [line for line in range(numeric[0]) if len(rows[line]) == width]
            worded = [line for line in wide if any(rows[line]) and not _numbers(rows[line])]
            if worded:
                return _with_header(lines, delimiter, worded[-1])
            return Layout(delimiter, [""] * width, min(wide + numeric))
    return None
