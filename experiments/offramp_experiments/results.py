"""A study's results in Python."""

from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd

from offramp import SettingError
from offramp_experiments.analysis.old_summaries import labelled_summary
from offramp_experiments.analysis.results import ResultFolder
from offramp_experiments.report.page import write_report


class Results:
    """A result folder. Each table is a DataFrame that is read when it is first used."""

    def __init__(self, folder: ResultFolder) -> None:
        self._folder = folder
        self.path = folder.path

    @cached_property
    def summary(self) -> pd.DataFrame:
        return labelled_summary(self._folder)

    @cached_property
    def episodes(self) -> pd.DataFrame:
        return self._folder.table("episodes")

    @cached_property
    def training(self) -> pd.DataFrame:
        return self._folder.table("training")

    @cached_property
    def paired(self) -> pd.DataFrame:
        return self._folder.table("paired")

    @cached_property
    def tasks(self) -> pd.DataFrame:
        if not (file := self.path / "tasks.parquet").is_file():
            raise SettingError(
                f"{self.path} has no tasks.parquet. Run the study with tasks=True, or with --tasks."
            )
        return pd.read_parquet(file)

    def report(self, style: str | None = None) -> Path:
        write_report(self._folder, style)
        return self.path / "report.html"


def load_results(path: str | PathLike[str]) -> Results:
    """Opens the result folder of a finished study."""
    folder = ResultFolder(Path(path))
    folder.manifest()
    return Results(folder)
