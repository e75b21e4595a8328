"""Hands a trace's files to the reader of their format."""

from collections.abc import Sequence
from pathlib import Path

from offramp.tables.files import FileError, check_size, kind_of
from offramp.traces.fcd import read_fcd
from offramp.traces.ns2 import is_ns2, read_ns2
from offramp.traces.samples import Reading, Samples

MAX_ROWS = 20_000_000
"""Lines of text, rows of Parquet, or tags of XML."""


def read_samples(name: Path, paths: Sequence[Path], reading: Reading) -> Samples:
    """`name` is the file, or the pattern that gave the `paths`."""
    check_size(name, paths, MAX_ROWS)
    filled = [path for path in paths if kind_of(path) != "empty"]
    if not filled:
        raise FileError(name, "it is empty")
    first, *others = filled
    if kind_of(first) == "xml" and not others:
        reading.refuse(name, "it is XML", "columns", "time_unit")
        return read_fcd(first)

    # These load Arrow.
    from pyarrow import default_memory_pool

    from offramp.tables.reader import read_table, read_text
    from offramp.traces.columns import KNOWN
    from offramp.traces.table import samples_in

    if not others and kind_of(first) == "text" and is_ns2(first):
        reading.refuse(name, "it holds ns-2 movements", "columns", "time_unit")
        return read_ns2(first, read_text(first))
    samples = samples_in(
        name, (read_table(path, KNOWN) for path in filled), reading, paths != [name]
    )
    default_memory_pool().release_unused()  # Or Arrow would keep what the cells took.
    if paths != [name]:
        samples.facts["Files"] = f"{len(paths):,}, of which {len(paths) - len(filled):,} are empty"
    return samples
