"""Turns a text or Parquet file into a `Table`. Arrow does the parsing."""

import codecs
import csv
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import compute as pc
from pyarrow import csv as arrow_csv

from offramp.state import Array
from offramp.tables.files import FileError, Lines, kind_of, opened
from offramp.tables.layout import HEAD_LINES, Layout, find_layout, plain_name
from offramp.tables.table import Table

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""In order of preference. The library's own order goes by language, which numbers lack."""
_LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n|\Z)")
_BLOCK_BYTES = 2**22


def read_text(path: Path) -> bytes:
    """The file as UTF-8."""
    with opened(path) as file:
        fitting = from_bytes(file.read(), threshold=float("inf"), cp_isolation=_ENCODINGS)
    text = min(fitting, key=lambda one: _ENCODINGS.index(one.encoding))
    encoded = bytes(text.raw) if text.encoding == "utf_8" else text.output()
    return encoded.removeprefix(codecs.BOM_UTF8)


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    from pyarrow import parquet

    with opened(path) as file:
        try:
            yield parquet.ParquetFile(file)
        except pa.ArrowException, OSError:
            raise FileError(path, "the Parquet file is damaged or cut short") from None


def parquet_size(path: Path) -> tuple[int, int]:
    """Its bytes when unpacked, and its rows."""
    with _parquet(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        return sum(group.total_byte_size for group in groups), file.metadata.num_rows


def _read_parquet(path: Path) -> Table:
    with _parquet(path) as file:
        cells = file.read()
    names = [plain_name(name) for name in cells.column_names]
    return Table(names, cells.columns, Lines([path], np.arange(1, len(cells) + 1)))


def _single_spaced(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    for end in (b"\n", b"\r"):
        text = text.replace(end + b" ", end).replace(b" " + end, end)
    return text.strip(b" ")


def _parse(text: bytes, start: int, layout: Layout) -> tuple[Any, list[int], Any]:
    """The cells as text, the rows that were passed over, and the first of another width, if any."""
    passed: list[int] = []
    misfits: list[Any] = []

    def on_other_width(row: Any) -> str:
        if row.text.strip(f'{layout.delimiter} \t"') and not row.text.startswith(("#", "%")):
            misfits.append(row)
            return "error"
        passed.append(row.number - 1)
        return "skip"

    names = [str(index) for index in range(len(layout.names))]
    try:
        cells = arrow_csv.read_csv(
            pa.py_buffer(text).slice(start) if start < len(text) else pa.py_buffer(b"\n"),
            # With threads, Arrow would not number the rows.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=layout.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None, passed, next(iter(misfits), None)
    return cells, passed, None


def _misfit(path: Path, text: bytes, start: int, layout: Layout, row: Any) -> FileError:
    if row is None:
        return FileError(path, "a row does not end; is a quote left open?")
    own = re.compile(rb"(?<![^\r\n])%s(?![^\r\n])" % re.escape(row.text[:200].encode()))
    found = own.search(text, start) if text.find(b'"', start) >= 0 else None
    above = text.count(b"\n", start, found.start()) if found else 0
    cause = f"it has {row.actual_columns} values, and the table has {row.expected_columns} columns"
    if row.text.count('"') % 2:
        cause = "a quote is left open"
    elif row.actual_columns < row.expected_columns:
        cause += "; is it cut short?"
    return FileError(path, cause, layout.skipped + max(row.number, above + 1))


def _line_numbers(path: Path, cells: Any, passed: list[int], skipped: int, quotes: int) -> Array:
    lines = np.arange(skipped + 1, skipped + 1 + len(cells) + len(passed))
    lines = np.delete(lines, passed) if passed else lines
    if quotes and len(cells):  # A quoted cell may hold line breaks.
        breaks = sum(pc.count_substring(one, "\n").to_numpy() for one in cells.columns)
        lines += np.cumsum(breaks) - breaks
        if quotes % 2 and np.any(breaks):
            raise FileError(path, "a quote is left open", lines[np.argmax(breaks)])
    return lines


def _read_delimited(path: Path, known: Collection[str]) -> Table:
    text = read_text(path)
    head = [line for line, _ in zip(_LINE.finditer(text), range(HEAD_LINES), strict=False)]
    try:
        layout = find_layout([line[1].decode() for line in head], known)
    except csv.Error:
        layout = None
    if layout is None:
        cause = "it holds no table with commas, semicolons, tabs or spaces between its values"
        raise FileError(path, cause)
    start = head[layout.skipped - 1].end() if layout.skipped else 0
    if layout.delimiter == " ":
        text, start = _single_spaced(text[start:]), 0
    cells, passed, misfit = _parse(text, start, layout)
    if cells is None:
        raise _misfit(path, text, start, layout, misfit)
    quotes = text.count(b'"', start) if b'"' in text else 0
    lines = Lines([path], _line_numbers(path, cells, passed, layout.skipped, quotes))
    columns = cells.columns
    if not text.isascii() or any(blank in text for blank in (b" ", b"\t")):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    if quotes:  # Arrow keeps the quotes of a cell that begins with a space.
        columns = [pc.utf8_trim(column, '"') for column in columns]
    header_line = layout.skipped if any(layout.names) else None
    ends_line = text.endswith((b"\n", b"\r"))
    table = Table(layout.names, columns, lines, layout.delimiter, header_line, ends_line)
    return table.without_empty_rows()


def read_table(path: Path, known: Collection[str]) -> Table:
    """`known` are names that the header may have, as `plain_name` gives them."""
    match kind_of(path):
        case "parquet":
            return _read_parquet(path)
        case "text":
            return _read_delimited(path, known)
        case kind:
            raise FileError(path, "it is empty" if kind == "empty" else "it is XML, not a table")
