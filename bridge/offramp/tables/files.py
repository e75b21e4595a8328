"""Opens data files, gzipped or not, and checks their size before any of them is parsed."""

import codecs
import gzip
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, cast

import numpy as np

from offramp.errors import SettingError
from offramp.state import Array

MAX_BYTES = 4 * 10**9
MAX_EXPANSION = 200
"""Real traces unpack to 5 to 30 times their size."""
_CHUNK_BYTES = 2**20
_FREELY_EXPANDED_BYTES = 2**24
_GZIP = b"\x1f\x8b"
_LINES_PER_FILE = 2**32

Kind = Literal["empty", "xml", "parquet", "text"]


class FileError(SettingError):
    def __init__(self, path: Path | str, cause: str, line: int | None = None) -> None:
        end = "" if cause.endswith("?") else "."
        super().__init__(f"{path}{f', line {line}' if line else ''}: {cause}{end}")

    def __reduce__(self) -> tuple[type[SettingError], tuple[str]]:
        return SettingError, (str(self),)


@dataclass(frozen=True)
class Lines:
    """The file and the line that each row came from. A Parquet file's lines are its rows."""

    paths: Sequence[Path]
    codes: Array
    """The line, plus 2**32 times the index of the file."""

    @classmethod
    def joined(cls, parts: Sequence[Lines]) -> Lines:
        """From those of single files."""
        codes = [one.codes + index * _LINES_PER_FILE for index, one in enumerate(parts)]
        return cls([one.paths[0] for one in parts], np.concatenate(codes))

    def among(self, rows: Array) -> Lines:
        return Lines(self.paths, self.codes[rows])

    @property
    def files(self) -> Array:
        return self.codes // _LINES_PER_FILE

    def where(self, row: int) -> str:
        file, line = divmod(int(self.codes[row]), _LINES_PER_FILE)
        return f"{self.paths[file]}, line {line}"

    def error(self, row: int, cause: str) -> FileError:
        return FileError(self.where(row), cause)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, unpacked."""
    try:
        with path.open("rb") as stored:
            zipped = stored.peek(len(_GZIP)).startswith(_GZIP)
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stored) if zipped else stored)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError(path, f"the gzip file is damaged or cut short ({error})") from None
    except OSError as error:
        raise FileError(path, f"it cannot be read ({error.strerror or error})") from None


def kind_of(path: Path) -> Kind:
    """The content tells the format, whatever the name is."""
    with opened(path) as file:
        start = file.read(1024)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"BZh9", b"\xfd7zXZ", b"7z\xbc")):
        raise FileError(path, "it is a workbook or an archive; save it as CSV, or unpack it")
    if start.startswith(b"PAR1"):
        return "parquet"
    text = start.lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n")
    return "xml" if text.startswith(b"<") else "text" if text or len(start) == 1024 else "empty"


def _pieces(path: Path) -> Iterator[tuple[int, int]]:
    """The bytes and the rows of one piece of the file after another."""
    if (kind := kind_of(path)) == "parquet":
        from offramp.tables.reader import parquet_size

        yield parquet_size(path)
        return
    with opened(path) as file:
        stored = getattr(file, "fileobj", file)
        while chunk := file.read(_CHUNK_BYTES):
            if file.tell() > MAX_EXPANSION * stored.tell() + _FREELY_EXPANDED_BYTES:
                raise FileError(
                    path, f"it unpacks to over the limit of {MAX_EXPANSION} times its size"
                )
            characters = np.frombuffer(chunk, np.uint8)
            marks = b"<" if kind == "xml" else b"\n\r"
            rows = max(int(np.count_nonzero(characters == mark)) for mark in marks)
            if not rows and len(chunk) == _CHUNK_BYTES:
                raise FileError(path, f"a row is longer than the limit of {_CHUNK_BYTES:,} bytes")
            yield len(chunk), rows


def check_size(name: Path, paths: Sequence[Path], most_rows: int) -> None:
    """The limits hold for all the files together. Rows are lines, or the tags of an XML file."""
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise FileError(name, f"it is larger than the limit of {MAX_BYTES:,} bytes")
    size = rows = 0
    for more_bytes, more_rows in (piece for path in paths for piece in _pieces(path)):
        size, rows = size + more_bytes, rows + more_rows
        if size > MAX_BYTES:
            raise FileError(name, f"it unpacks to over the limit of {MAX_BYTES:,} bytes")
        if rows > most_rows + len(paths):  # Each may have a header.
            raise FileError(name, f"it has more than the limit of {most_rows:,} rows")


def version_of(paths: Sequence[Path]) -> tuple[tuple[Path, int, int], ...]:
    """A value that changes when any of the files does."""
    return tuple((path, (status := path.stat()).st_ctime_ns, status.st_size) for path in paths)
