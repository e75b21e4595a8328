"""Opens a trace, gzipped or not, and checks its size before any of it is parsed."""

import codecs
import gzip
import zlib
from pathlib import Path
from typing import BinaryIO, cast

from offramp.traces.fcd import read_fcd
from offramp.traces.samples import Samples, TraceError
from offramp.traces.table import read_table

MAX_BYTES = 4 * 10**9
MAX_ROWS = 20_000_000
"""Lines of a table, or tags of an XML file."""
MAX_EXPANSION = 200
"""Real traces unpack to 5 to 30 times their size."""
_CHUNK_BYTES = 2**20
_FREELY_EXPANDED_BYTES = 2**24
_GZIP = b"\x1f\x8b"


def _check_size(file: BinaryIO, stored: BinaryIO, row_marks: tuple[bytes, ...]) -> None:
    rows = 0
    while chunk := file.read(_CHUNK_BYTES):
        found = max(map(chunk.count, row_marks))
        rows += found
        if file.tell() > MAX_EXPANSION * stored.tell() + _FREELY_EXPANDED_BYTES:
            raise TraceError(f"it unpacks to over the limit of {MAX_EXPANSION} times its size")
        if file.tell() > MAX_BYTES:
            raise TraceError(f"it unpacks to over the limit of {MAX_BYTES:,} bytes")
        if rows > MAX_ROWS:
            raise TraceError(f"it has more than the limit of {MAX_ROWS:,} rows")
        if not found and len(chunk) == _CHUNK_BYTES:
            raise TraceError(f"a row is longer than the limit of {_CHUNK_BYTES:,} bytes")


def read_samples(path: Path) -> Samples:
    """The content tells the format, whatever the name is."""
    if path.stat().st_size > MAX_BYTES:
        raise TraceError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    with path.open("rb") as stored:
        zipped = stored.peek(len(_GZIP)).startswith(_GZIP)
        file = cast(BinaryIO, gzip.GzipFile(fileobj=stored) if zipped else stored)
        try:
            if not (start := file.read(1024)):
                raise TraceError("it is empty")
            xml = start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<")
            file.seek(0)
            _check_size(file, stored, (b"<",) if xml else (b"\n", b"\r"))
            file.seek(0)
            return read_fcd(file) if xml else read_table(file)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise TraceError(f"the gzip file is damaged or cut short ({error})") from None
