"""Parquet files of tasks, which are written and joined a piece at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import parquet

from offramp.runtime.storage import writing
from offramp_experiments.folder.store import TASKS, StoredCell

_ROWS_A_GROUP = 2**16


@contextmanager
def task_writer(file: Path) -> Iterator[Callable[[pyarrow.Table | pd.DataFrame], None]]:
    """There is no file unless it is given a task. Small pieces are gathered into one row group."""
    writers: list[parquet.ParquetWriter] = []
    waiting: list[pyarrow.Table] = []

    def flush() -> None:
        with writing(file):
            if not writers:
                file.parent.mkdir(exist_ok=True)
                texts = [one.name for one in waiting[0].schema if "string" in str(one.type)]
                writers.append(parquet.ParquetWriter(file, waiting[0].schema, use_dictionary=texts))
            writers[0].write_table(pyarrow.concat_tables(waiting), _ROWS_A_GROUP)
        waiting.clear()

    def write(tasks: pyarrow.Table | pd.DataFrame) -> None:
        if len(tasks):
            waiting.append(pyarrow.table(tasks).replace_schema_metadata())
        if sum(map(len, waiting)) >= _ROWS_A_GROUP or len(waiting) >= 100:
            flush()

    try:
        yield write
        if waiting:
            flush()
    finally:
        with writing(file):
            for writer in writers:
                writer.close()


def join_tasks(
    file: Path, cells: Sequence[StoredCell], labels: pd.DataFrame, metrics: Mapping[str, str]
) -> None:
    """Each cell's tasks behind its row of `labels`. `metrics` are digests by their names."""
    fronts = pyarrow.Table.from_pandas(labels, preserve_index=False)
    with task_writer(file) as write:
        for number, cell in enumerate(cells):
            if not (cell.folder / TASKS).is_file():
                continue
            digests = {*cell.record.metrics, *cell.record.failures}
            with parquet.ParquetFile(cell.folder / TASKS) as source:
                ours = [name for name in source.schema_arrow.names if name not in digests]
                names = [f"sweep.{one}" if one in ours else one for one in fronts.column_names]
                names += [*ours, *(f"metric.{one}" if one in ours else one for one in metrics)]
                for group in range(source.num_row_groups):
                    tasks = source.read_row_group(group)
                    columns = fronts.take(np.full(len(tasks), number)).columns
                    columns += [tasks[name] for name in (*ours, *metrics.values())]
                    write(pyarrow.table(columns, names))
