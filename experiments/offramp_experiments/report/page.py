"""Builds report.html, with its figures and tables, from a result folder's stored tables."""

import logging
from base64 import b64encode
from dataclasses import dataclass, field
from io import BytesIO

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from offramp import SettingError
from offramp_experiments.analysis.claims import judge
from offramp_experiments.analysis.display import display_table, paddings, summary_table
from offramp_experiments.analysis.measures import (
    HEADLINE,
    SHOWN,
    cause_shares,
    modelled,
    percentage,
)
from offramp_experiments.analysis.old_summaries import labelled_summary
from offramp_experiments.analysis.results import ResultFolder, slug
from offramp_experiments.report import canvas, figures
from offramp_experiments.report.caveats import interval_notes, pairing_notes
from offramp_experiments.report.fonts import Fonts
from offramp_experiments.report.latex import latex_table
from offramp_experiments.report.road_figure import road_figure


@dataclass
class _Section:
    """One experiment. Adding a table or a figure also writes its file."""

    folder: ResultFolder
    fonts: Fonts
    title: str
    stem: str
    items: list[dict[str, object]] = field(default_factory=list)

    def add_table(self, name: str, caption: str, shown: pd.DataFrame, labels: int) -> None:
        file = f"tables/{self.stem}-{name}.tex"
        self.folder.subfolder("tables")
        (self.folder.path / file).write_text(latex_table(shown, labels), encoding="utf-8")
        columns = [zip(texts, paddings(texts), strict=True) for _, texts in shown.items()]
        self.items.append(
            {
                "name": name,
                "caption": caption,
                "file": file,
                "head": list(shown),
                "rows": list(zip(*columns, strict=True)),
                "labels": labels,
            }
        )

    def add_figure(self, name: str, caption: str, figure: Figure | None) -> None:
        if figure is None:
            return
        file, picture = f"figures/{self.stem}-{name}.pdf", BytesIO()
        self.folder.subfolder("figures")
        with self.fonts.drawing(figure):
            figure.savefig(picture, format="svg", metadata={"Date": None})
            figure.set_layout_engine("none")
            figure.savefig(self.folder.path / file, metadata={"CreationDate": None})
        svg = b64encode(picture.getvalue()).decode()
        self.items.append({"name": name, "caption": caption, "file": file, "svg": svg})


def _causes(summary: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    shares = cause_shares(summary)
    seen = [percentage(label, label) for label in shares.columns if shares[label].any()]
    return display_table(summary[["setting", "agent"]].join(shares), seen, ("setting", "agent"))


def _fill(section: _Section, tables: dict[str, pd.DataFrame], study: pd.DataFrame) -> None:
    """From one experiment's tables, and the summary of the whole study."""
    summary = tables["summary"]
    means = f"Means over all tasks of {summary['episodes'].max():.0f} episodes, with 95% intervals."
    definitions = [one.meaning for one in modelled(summary, SHOWN) if one.meaning]
    section.add_table("summary", " ".join([means, *definitions]), *summary_table(summary, study))
    ran = summary[summary["tasks"] > 0]
    if ran.empty:
        return
    notes = interval_notes(ran)
    shown = pd.DataFrame({"Agents": list(notes.values()), "Interval": list(notes)})
    section.add_table("intervals", "What each row's interval covers.", shown, 2)
    section.items += [{"notice": text} for text in pairing_notes(ran)]
    section.add_figure(
        "measures",
        "The same measures. An interval is cut where the measure's range ends.",
        figures.measures(ran),
    )
    section.add_figure("applications", "QoE of each application.", figures.applications(ran))
    if len(tables["paired"]):
        section.add_table(
            "paired",
            "Each agent minus the best baseline that does not learn, on the same episodes.",
            *display_table(tables["paired"], HEADLINE, ("setting", "agent", "baseline"), sign="+"),
        )
    section.add_figure(
        "convergence",
        "Reward per task in training, exploration included: the mean and range over seeds. "
        "Learners with different rewards cannot be ranked by it; the lower row can rank them.",
        figures.convergence(tables["training"], ran),
    )
    section.add_figure(
        "fates",
        "Where the work of completed tasks ran, and why the others failed.",
        figures.fates(ran),
    )
    section.add_table("causes", "Failures by cause, as a share of all tasks.", *_causes(ran))
    section.add_figure(
        "road",
        "The road in the first episode of the last setting: the vehicles that have a task at half "
        "time, and each edge server's mean over the episode.",
        road_figure(tables["road"], ran),
    )
    if len(facts := tables["facts"]):
        shown = facts[["setting", "agent", "seed", "fact", "value"]].rename(columns=str.capitalize)
        shown["Seed"] = shown["Seed"].map("{:.0f}".format)
        shown["Value"] = shown["Value"].map("{:,.10g}".format)
        section.add_table("facts", "What the learners measured in training.", shown, 4)
    if len(parameters := tables["parameters"]):
        shown = parameters[["key", "text", "source"]].set_axis(["Key", "Value", "Source"], axis=1)
        section.add_table("parameters", "Parameters and their sources.", shown, 3)


def write_report(folder: ResultFolder, style: str | None = None) -> None:
    manifest = folder.manifest()
    names = ("paired", "training", "road", "facts", "parameters")
    sections, fonts = [], Fonts()
    try:
        summary = labelled_summary(folder)
        tables = {"summary": summary} | {name: folder.table(name) for name in names}
        with canvas.style():
            for number, title in enumerate(summary["experiment"].unique(), start=1):
                sections.append(_Section(folder, fonts, title, f"{number}-{slug(title)}"))
                own = {name: one[one["experiment"] == title] for name, one in tables.items()}
                _fill(sections[-1], own, summary)
        claims = judge(summary, tables["training"], manifest, folder.table("episodes"))
    except KeyError as column:
        raise SettingError(f"A table in {folder.path} has lost its column {column}.") from None
    pages = Environment(
        loader=PackageLoader("offramp_experiments", "report"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    page = pages.get_template("page.html.j2").render(
        manifest=manifest,
        study=manifest["study"],
        evaluated_on=manifest.get("evaluated_on") or [manifest["host"]],
        all_paired=(summary["not_paired"] == "").all(),
        sections=sections,
        claims=[[(text, 0) for text in row] for row in claims],
        fitted=bool({"three-tier", "combined", "city"} & set(summary["scenario"])),
    )
    (folder.path / "report.html").write_text(page, encoding="utf-8")
    if fonts.advice:
        logging.getLogger(__name__).warning(fonts.advice)
