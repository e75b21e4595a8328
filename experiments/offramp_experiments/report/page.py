"""Builds report.html, with its figures and tables, from a result folder's stored tables."""

import logging
from base64 import b64encode
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import pandas as pd

from offramp_experiments.analysis.claims import judge
from offramp_experiments.analysis.display import TextTable
from offramp_experiments.analysis.results import ResultFolder, slug
from offramp_experiments.report.figures.gallery import Gallery, Plan, plans_of
from offramp_experiments.report.files import ReportFiles
from offramp_experiments.report.html import html_table, render
from offramp_experiments.report.latex import compact_table, latex_table
from offramp_experiments.report.styles import STYLES, Style, style_named
from offramp_experiments.report.tables import Table, caveats_of, tables_of, training_note
from offramp_experiments.report.view import ExperimentView, StudyView
from offramp_experiments.report.words import listed

_MOST_ROWS = 500
_MOST_DRAWN = 50
"""Experiments. A figure takes longer than all of an experiment's tables."""
_MOST_SEEDS = 20
_ORDER = ("agents", "summary", "paired", "delays", "breakdown", "causes", "timing")
"""Of the tables that figures follow."""


@dataclass
class _Section:
    """One experiment in one style: what the page shows of it, and its files."""

    view: ExperimentView
    style: Style
    gallery: Gallery
    on_page: bool
    items: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    def _keep(self, folder: str, name: str, ending: str, content: bytes) -> str:
        """Under a name of its own, even where two metrics differ only in case or in script."""
        stem = f"{folder}/{self.style.subfolder}{self.view.stem}-{slug(name)}"
        names = (f"{stem}{f'-{number}' * (number > 1)}.{ending}" for number in count(1))
        taken = {one.lower() for one in self.files}
        file = next(one for one in names if one.lower() not in taken)
        self.files[file] = content
        return file

    def add_table(self, table: Table) -> None:
        text = compact_table(table.text) if self.style.for_paper else latex_table(table.text)
        file, wide = self._keep("tables", table.name, "tex", text.encode()), ""
        if self.style.for_paper and (other := compact_table(table.text, "page")) != text:
            wide = self._keep("tables", f"wide-{table.name}", "tex", other.encode())
        item = {"name": table.name, "caption": table.caption, "file": file, "wide": wide}
        self.items.append(item | {"table": html_table(table.text, _MOST_ROWS)})

    def add_figure(self, plan: Plan) -> None:
        figure = self.gallery.draw(plan, self.view, self.style)
        pdf, *svg = figure.files("pdf", *["svg"] * self.on_page)
        file = self._keep("figures", plan.name, "pdf", pdf)
        item = {"name": plan.name, "caption": plan.caption, "file": file}
        self.items.append(item | {"svg": b64encode(b"".join(svg)).decode()})

    def add_notices(self, *texts: str) -> None:
        self.items += [{"notice": text} for text in texts if text]

    def fill(self) -> None:
        view = self.view
        tables = {table.name: table for table in tables_of(view, self.style)}
        plans = plans_of(view, self.style) if view.number <= _MOST_DRAWN else []
        self.add_notices(training_note(view))
        if view.number > _MOST_DRAWN:
            self.add_notices(
                f"Only the first {_MOST_DRAWN} experiments have figures here. "
                "In Python, results.figure draws any other."
            )
        for name in dict.fromkeys((*_ORDER, *tables)):
            if name in tables:
                self.add_table(tables.pop(name))
            if name == "summary" and "intervals" in tables:
                self.add_table(tables.pop("intervals"))
                self.add_notices(*caveats_of(view)[1])
            for plan in plans:
                if plan.written and plan.beside == name:
                    self.add_figure(plan)


def _claims(study: StudyView) -> dict[str, Any] | None:
    summary, training = study.table("summary"), study.table("training")
    rows = judge(summary, training, study.manifest, lambda one: study.folder.table("episodes", one))
    cells = pd.DataFrame(rows, columns=["Paper", "Claim", "Measured", "Verdict"])
    return html_table(TextTable(cells, 4), len(rows)) if rows else None


def _page(study: StudyView, style: Style, sections: list[_Section]) -> str:
    manifest, summary = study.manifest, study.table("summary")
    return render(
        "page",
        manifest=manifest,
        study=study.definition,
        seeds=listed(list(map(str, study.definition["seeds"])), _MOST_SEEDS),
        paper=style.for_paper,
        evaluated_on=manifest.get("evaluated_on") or [manifest["host"]],
        all_paired=(summary["not_paired"] == "").all(),
        sections=sections,
        claims=_claims(study),
        fitted=bool({"three-tier", "combined", "city"} & set(summary["scenario"])),
    )


def write_report(folder: ResultFolder, style: str | None = None) -> None:
    """In the style `report` or `ieee`; by default in the study's own.

    Files that an earlier report wrote in the other style are brought up to date too.
    """
    study, files = StudyView(folder), ReportFiles(folder.path)
    chosen, gallery = style_named(style, study.definition.get("style")), Gallery(study)
    with study.reading():
        sections = [
            _Section(view, one, gallery, on_page=one == chosen)
            for one in STYLES.values()
            if one == chosen or files.has(one)
            for view in study.experiments
        ]
        for section in sections:
            section.fill()
        page = _page(study, chosen, [one for one in sections if one.on_page])
    files.replace({name: file for one in sections for name, file in one.files.items()}, page)
    if gallery.fonts.advice:
        logging.getLogger(__name__).warning(gallery.fonts.advice)
