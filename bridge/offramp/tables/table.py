"""A table's cells, read as text or as numbers, with errors that name the file and the line."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute as pc

from offramp.state import Array
from offramp.tables.files import FileError, Lines

_NUMBER = r"(?i)^[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)$"
_MAY_BE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_MISSPELT = 0.8


def _matches(cells: Any, pattern: str) -> Array:
    return pc.match_substring_regex(cells, pattern).to_numpy()


@dataclass(frozen=True)
class Table:
    names: Sequence[str]
    """As `plain_name` gives them. A column without a name has an empty one."""
    columns: Sequence[Any]
    """Arrow arrays: of text from a text file, and of any type from a Parquet file."""
    lines: Lines
    delimiter: str | None = None
    """None for a Parquet file."""
    header_line: int | None = None
    ends_line: bool = True
    """Whether its last row has a line end. If not, it may be cut short."""

    def __len__(self) -> int:
        return len(self.lines.codes)

    @classmethod
    def joined(cls, tables: Sequence[Table]) -> Table:
        """One below the other. They have the same names."""
        if len(tables) == 1:
            return tables[0]
        columns = [
            pa.chunked_array([part for one in tables for part in one.text(name).chunks], "string")
            for name in tables[0].names
        ]
        return replace(
            tables[-1], columns=columns, lines=Lines.joined([one.lines for one in tables])
        )

    def header_error(self, cause: str) -> FileError:
        return FileError(self.lines.paths[0], cause, self.header_line)

    def find(self, names: Collection[str]) -> list[int]:
        """The columns with any of these names, none of which may be there twice."""
        found = [index for index, name in enumerate(self.names) if name in names]
        for index in found:
            if self.names.count(self.names[index]) > 1:
                raise self.header_error(f"the column {self.names[index]} is there twice")
        return found

    def selected(self, columns: Mapping[str, int]) -> Table:
        """Only these columns, under new names."""
        kept = [self.columns[index] for index in columns.values()]
        return replace(self, names=list(columns), columns=kept)

    def by_key(self, keys: Mapping[str, str], required: Collection[str] = ()) -> Table:
        """The columns whose names are in `keys`, each under its key.

        Others are passed over, unless they may be meant for a key that has no column.
        """
        found: dict[str, int] = {}
        for index in self.find(keys):
            if found.setdefault(key := keys[self.names[index]], index) != index:
                raise self.header_error(f"the column {key} is there twice")
        absent = [key for key in dict.fromkeys(keys.values()) if key not in found]
        for name in (name for name in self.names if name not in keys):
            alike = [key for key in absent if key.split("_")[0] == name.split("_")[0]]
            for key in alike or get_close_matches(name, absent, cutoff=_MISSPELT):
                raise self.header_error(f"unknown column {name!r:.40}; did you mean {key!r}?")
        if missing := [key for key in required if key in absent]:
            raise self.header_error(f"the column {missing[0]} is missing")
        return self.selected(found)

    def among(self, rows: Array) -> Table:
        """The rows that a mask marks."""
        if rows.all():
            return self
        kept = [column.filter(rows) for column in self.columns]
        return replace(self, columns=kept, lines=self.lines.among(rows))

    def without_empty_rows(self) -> Table:
        filled = np.zeros(len(self), bool)
        for column in self.columns:
            if not filled.all():
                filled |= pc.not_equal(column, "").to_numpy()
        return self.among(filled)

    def cells(self, name: str) -> Any:
        return self.columns[self.names.index(name)]

    def text(self, name: str) -> Any:
        """An Arrow array, in which a missing value is empty text."""
        try:
            return self.cells(name).cast(pa.string()).fill_null("")
        except pa.ArrowException:
            raise self.header_error(f"the column {name} holds neither numbers nor text") from None

    def is_empty(self, name: str) -> Array:
        return pc.equal(self.text(name), "").to_numpy()

    def distinct(self, name: str) -> tuple[list[str], Array]:
        """A column's different texts, and each row's index among them."""
        values = pc.unique(cells := self.text(name))
        return values.to_pylist(), pc.index_in(cells, values).to_numpy()

    def require(self, name: str, fits: Array, rule: str) -> None:
        """Refuses the first row that does not fit."""
        if not fits.all():
            row = int(fits.argmin())
            cell = self.text(name)[row].as_py()
            raise self.lines.error(row, f"{name} is {f'{cell!r:.40}' if cell else 'empty'}, {rule}")

    def numbers(self, name: str) -> Array:
        """With decimal points or decimal commas. An empty cell is NaN."""
        cells = self.cells(name)
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            return cells.cast(pa.float64(), safe=False).to_numpy()
        cells, mark = self.text(name), "."
        try:
            numbers = cells.cast(pa.float64())
        except pa.ArrowInvalid:
            cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
            empty = self.is_empty(name)
            self.require(name, empty | _matches(cells, _NUMBER), "which is not a plain number")
            mark = self._decimal_mark(name)
            pointed = pc.replace_substring(cells, ",", ".")
            numbers = pc.if_else(empty, None, pointed).cast(pa.float64())
        self._refuse_thousands(name, mark)
        return numbers.to_numpy()

    def _decimal_mark(self, name: str) -> str:
        """That of the column's first number with one."""
        points, commas = (pc.match_substring(self.text(name), mark).to_numpy() for mark in ".,")
        mark, other = (",", points) if commas[(points | commas).argmax()] else (".", commas)
        rule = f"but earlier numbers have {mark!r}; use one decimal mark and no thousands separator"
        self.require(name, ~other, rule)
        return mark

    def _has_decimals(self, cells: Any, mark: str) -> bool:
        """Whether some number has this mark where it cannot part thousands."""
        for piece in (cells[:1000], cells):
            marked = piece.filter(pc.match_substring(piece, mark))
            if (_matches(marked, _NUMBER) & ~_matches(marked, _MAY_BE_THOUSANDS)).any():
                return True
        return False

    def _refuse_thousands(self, name: str, mark: str) -> None:
        """1.200 is a decimal if other numbers say so or, failing that, if the delimiter does."""
        cells = self.text(name)
        if self._has_decimals(cells, mark) or not pc.any(pc.match_substring(cells, mark)).as_py():
            return
        texts = [column for column in self.columns if pa.types.is_string(column.type)]
        used = [one for one in ".," if any(self._has_decimals(own, one) for own in texts)]
        if mark not in (used or ("," if self.delimiter == ";" else ".")):
            rule = "which may have a thousands separator; save the numbers without one"
            self.require(name, ~_matches(cells, _MAY_BE_THOUSANDS), rule)
