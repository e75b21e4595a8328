"""A study's results in Python: its tables, its figures and its LaTeX."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure

from offramp import SettingError
from offramp_experiments.analysis.old_summaries import labelled_summary
from offramp_experiments.analysis.results import MANIFEST, PAGE, ResultFolder
from offramp_experiments.report.figures.gallery import Gallery, plans_of
from offramp_experiments.report.latex import WIDTHS_PT, compact_table, latex_table
from offramp_experiments.report.notebook import notebook_html
from offramp_experiments.report.page import write_report
from offramp_experiments.report.styles import Style, style_named
from offramp_experiments.report.tables import paired_of, summary_of, tables_of
from offramp_experiments.report.view import StudyView, unknown
from offramp_experiments.report.words import listed

if TYPE_CHECKING:
    from offramp_experiments.explain.explanation import Explanation

Objects = Mapping[tuple[str | None, str], Any]
"""The agents that were given as Python objects, by experiment and label."""
_LEAST_WIDTH_IN = 2


class Results:
    """A finished study. Each table is a DataFrame. All but `summary` are read at their first use.

    A table for which the study had no rows is empty. The tables are yours to change: figures and
    LaTeX always come from the files in `path`.
    """

    def __init__(self, folder: ResultFolder, objects: Objects | None = None) -> None:
        self.path = folder.path.absolute()
        self._objects = objects or {}
        self._opened_at = self._version()
        self.summary = labelled_summary(folder).copy()
        """A row for each agent and setting: counts, means, and `*_ci95`, half of each interval."""

    def _version(self) -> tuple[int, int]:
        status = (self.path / MANIFEST).stat()
        return status.st_size, status.st_mtime_ns

    def _require_same_run(self) -> None:
        """Old results must never show the numbers of a later run."""
        if self._version() != self._opened_at:
            raise SettingError(
                f"A later run has changed {self.path}. Use the results that it gave, or "
                "load_results. Any numbers that it replaced are in a folder under replaced/."
            )

    @property
    def _folder(self) -> ResultFolder:
        self._require_same_run()
        return ResultFolder(self.path)

    def _table(self, name: str) -> pd.DataFrame:
        """A copy, since the columns that Arrow reads cannot be changed."""
        return self._folder.table(name).copy()

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """The same counts and means for each episode."""
        return self._table("episodes")

    @cached_property
    def tasks(self) -> pd.DataFrame:
        """Every task, if the study kept them."""
        if not (file := self._folder.path / "tasks.parquet").is_file():
            raise SettingError(
                f"{self.path} has no tasks.parquet, because the study did not keep its tasks. "
                "Run it with tasks=True, or with --tasks on the command line."
            )
        return pd.read_parquet(file)

    @cached_property
    def training(self) -> pd.DataFrame:
        """The points of each learning curve."""
        return self._table("training")

    @cached_property
    def paired(self) -> pd.DataFrame:
        """Each agent minus the best baseline that does not learn."""
        return self._table("paired")

    @cached_property
    def delays(self) -> pd.DataFrame:
        """For each agent and setting, the `service_s` that a `share` of completed tasks kept to."""
        return self._table("delays")

    @cached_property
    def timing(self) -> pd.DataFrame:
        """Each agent's wall time for a decision, and for a call that decides a batch."""
        return self._table("timing")

    @cached_property
    def facts(self) -> pd.DataFrame:
        """What the learners measured in training."""
        return self._table("facts")

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Each experiment's parameters, with their sources."""
        return self._table("parameters")

    @cached_property
    def _view(self) -> StudyView:
        return StudyView(self._folder)

    @property
    def _study(self) -> StudyView:
        self._require_same_run()
        return self._view

    @cached_property
    def _gallery(self) -> Gallery:
        return Gallery(self._study)

    def _style(self, name: str | None) -> Style:
        return style_named(name, self._study.definition.get("style"))

    @property
    def experiments(self) -> list[str]:
        """The experiments' names, in the study's order."""
        return [one.title for one in self._study.experiments]

    def figures(self, experiment: str | int | None = None) -> list[str]:
        """Lists the figures that the study has.

        Args:
            experiment: Its name, or its number from 1. By default, all experiments count.

        Returns:
            The names that `figure` takes.
        """
        study, style = self._study, self._style(None)
        with study.reading():
            views = study.experiments if experiment is None else [study.experiment(experiment)]
            return list(dict.fromkeys(one.name for view in views for one in plans_of(view, style)))

    def figure(
        self,
        name: str,
        experiment: str | int | None = None,
        *,
        style: str | None = None,
        agents: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        x: str | None = None,
        width_in: float | None = None,
    ) -> Figure:
        """A new Matplotlib figure, which keeps its style when you edit, show or save it.

        Args:
            name: One of `figures()`: a figure such as `convergence`, or a column such as `cost`.
            experiment: Its name, or its number from 1. A study with only one needs neither.
            style: `report` or `ieee`; by default the study's.
            agents: Only these, in this order, by label or by full name.
            at: Only the settings with these swept values, as in `{"vehicles": 20}`.
            x: The swept key on the x axis of a measure. The other keys make panels or lines.
            width_in: In place of the style's width. Both columns of an IEEE page are 7.16 inches.

        Returns:
            The figure. Save it with `savefig`.
        """
        chosen = self._style(style)
        if width_in is not None:
            if not width_in >= _LEAST_WIDTH_IN:
                raise SettingError(f"width_in must be at least {_LEAST_WIDTH_IN}, not {width_in}.")
            chosen = replace(chosen, width_in=width_in)
        with self._study.reading():
            view = self._study.experiment(experiment).narrowed(agents, at)
            if x is not None:
                view.grid.axis_of(x)
            plans = plans_of(view, chosen)
            if not plans:
                raise SettingError(
                    f"No such row of {view.title!r} has tasks, so it has no figures."
                )
            if not (plan := next((one for one in plans if one.name == name), None)):
                raise unknown("figure", name, [one.name for one in plans])
            said = self._gallery.fonts.advice
            figure = self._gallery.draw(plan, view, chosen, x)
        self._gallery.fonts.provide(figure)
        if self._gallery.fonts.advice != said:
            logging.getLogger(__name__).warning(self._gallery.fonts.advice)
        return figure

    def latex(
        self,
        measures: str | Sequence[str] | None = None,
        experiment: str | int | None = None,
        *,
        table: str = "summary",
        style: str | None = None,
        agents: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        width: str = "column",
    ) -> str:
        """A table's LaTeX, to put inside a `table` environment. It needs booktabs.

        Args:
            measures: The columns of `summary` or `paired` to show; by default the report's.
            experiment: Its name, or its number from 1. A study with only one needs neither.
            table: `summary`, `paired`, or another of the report's, such as `delays` or `timing`.
            style: `report` or `ieee`; by default the study's.
            agents: Only these, in this order, by label or by full name.
            at: Only the settings with these swept values, as in `{"vehicles": 20}`.
            width: In the style `ieee`, whether it must fit a `column` or the `page`.

        Returns:
            The LaTeX source.
        """
        chosen = self._style(style)
        if width not in WIDTHS_PT:
            raise unknown("width", width, list(WIDTHS_PT))
        with self._study.reading():
            view = self._study.experiment(experiment).narrowed(agents, at)
            tables = {one.name: one for one in tables_of(view, chosen)}
            if table not in tables:
                raise unknown("table", table, list(tables))
            if not measures:
                shown = tables[table]
            elif table == "summary":
                shown = summary_of(view, chosen.for_paper, view.measures_named(measures))
            elif table == "paired":
                shown = paired_of(view, view.measures_named(measures))
            else:
                raise SettingError("Only the tables summary and paired take a choice of measures.")
        return compact_table(shown.text, width) if chosen.for_paper else latex_table(shown.text)

    def report(self, style: str | None = None) -> Path:
        """Writes the page, the figures and the LaTeX tables anew.

        Args:
            style: `report` or `ieee`; by default the study's.

        Returns:
            The path of `report.html`.
        """
        write_report(self._folder, style)
        return self.path / PAGE

    def explain(
        self,
        agent: str,
        episode: int,
        task: int,
        *,
        seed: int | None = None,
        setting: str | None = None,
        experiment: str | None = None,
        using: Any = None,
    ) -> Explanation:
        """Replays one task, and tells what the agent saw and chose, and where the time went.

        Args:
            agent: Its label, or its full name.
            episode: As in `episodes`, from 0.
            task: Its id in that episode, as in `tasks`.
            seed: By default the study's first.
            setting: In a sweep, as in `vehicles=20`.
            experiment: Its name, if the agent is in several.
            using: The agent itself, if it was a Python object and these results were loaded.

        Returns:
            The task's story. Print it, or draw its `figure()`.
        """
        from offramp_experiments.explain.stored import explain_stored

        objects: Objects = self._objects if using is None else {(None, agent): using}
        chosen: dict[str, Any] = {"seed": seed, "setting": setting, "experiment": experiment}
        return explain_stored(self._folder, agent, episode, task, objects=objects, **chosen)

    def __repr__(self) -> str:
        if self._version() != self._opened_at:
            return f"<Results in {self.path}, which a later run has changed>"
        summary = self._study.table("summary")
        experiments, agents = (
            listed([repr(one) for one in summary[column].unique()], 8)
            for column in ("experiment", "agent")
        )
        return (
            f"<Results in {self.path}: {len(summary):,} rows; "
            f"experiments {experiments}; agents {agents}>"
        )

    def _repr_html_(self) -> str:
        with self._study.reading():
            return notebook_html(self._study)


def load_results(path: str | PathLike[str]) -> Results:
    """Opens the result folder of a finished study, and runs nothing.

    Args:
        path: The folder.

    Returns:
        The study's results.
    """
    folder = ResultFolder(Path(path).expanduser().absolute())
    folder.manifest()
    return Results(folder)
