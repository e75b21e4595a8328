"""Builds report.html, with its figures and tables, from a result folder's stored tables."""

from base64 import b64encode
from dataclasses import dataclass, field
from io import BytesIO

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from offramp import SettingError
from offramp_experiments import figures
from offramp_experiments.canvas import style
from offramp_experiments.claims import judge
from offramp_experiments.evaluation import CAUSES
from offramp_experiments.latex import latex_table
from offramp_experiments.measures import HEADLINE, Measure, display_table
from offramp_experiments.results import ResultFolder, slug
from offramp_experiments.road_figure import road_figure

_CAUSE_MEASURES = [
    Measure(f"failed_{cause}", f"{figures.CAUSE_LABELS[cause]} (%)", 100, 2, False)
    for cause in CAUSES
]


@dataclass
class _Section:
    """One experiment. Adding a table or a figure also writes its file."""

    folder: ResultFolder
    title: str
    stem: str
    items: list[dict[str, object]] = field(default_factory=list)

    def add_table(self, name: str, caption: str, shown: pd.DataFrame, labels: int) -> None:
        file = f"tables/{self.stem}-{name}.tex"
        self.folder.subfolder("tables")
        (self.folder.path / file).write_text(latex_table(shown, labels), encoding="utf-8")
        rows = shown.to_numpy().tolist()
        self.items.append(
            {
                "name": name,
                "caption": caption,
                "file": file,
                "head": list(shown),
                "rows": rows,
                "labels": labels,
            }
        )

    def add_figure(self, name: str, caption: str, figure: Figure | None) -> None:
        if figure is None:
            return
        file, picture = f"figures/{self.stem}-{name}.pdf", BytesIO()
        self.folder.subfolder("figures")
        figure.savefig(picture, format="svg", metadata={"Date": None})
        figure.set_layout_engine("none")
        figure.savefig(self.folder.path / file, metadata={"CreationDate": None})
        svg = b64encode(picture.getvalue()).decode()
        self.items.append({"name": name, "caption": caption, "file": file, "svg": svg})


def _causes(summary: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    seen = [one for one in _CAUSE_MEASURES if one.column in summary and summary[one.column].any()]
    shares = summary[["setting", "agent"]].copy()
    for one in seen:
        shares[one.column] = summary[one.column] / summary["tasks"]
        shares[one.interval] = float("nan")
    return display_table(shares, seen, ("setting", "agent"))


def _fill(section: _Section, tables: dict[str, pd.DataFrame]) -> None:
    summary = tables["summary"]
    section.add_table(
        "summary",
        f"Means over all tasks of {summary['episodes'].max():.0f} episodes, with 95% intervals. "
        "Service time is over completed tasks.",
        *display_table(summary, HEADLINE, ("setting", "agent", "host")),
    )
    ran = summary[summary["tasks"] > 0]
    if ran.empty:
        return
    section.add_figure(
        "measures", "The same measures, with their intervals.", figures.measures(ran)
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


def write_report(folder: ResultFolder) -> None:
    manifest = folder.manifest()
    names = ("summary", "paired", "training", "road", "facts", "parameters")
    tables = {name: folder.table(name) for name in names}
    sections = []
    try:
        with style():
            for number, title in enumerate(tables["summary"]["experiment"].unique(), start=1):
                sections.append(_Section(folder, title, f"{number}-{slug(title)}"))
                _fill(
                    sections[-1],
                    {name: one[one["experiment"] == title] for name, one in tables.items()},
                )
    except KeyError as column:
        raise SettingError(f"A table in {folder.path} has lost its column {column}.") from None
    pages = Environment(
        loader=PackageLoader("offramp_experiments", "."), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html.j2").render(
        manifest=manifest,
        study=manifest["study"],
        sections=sections,
        claims=judge(tables["summary"], tables["training"], manifest),
        fitted=bool({"three-tier", "combined", "city"} & set(tables["summary"]["scenario"])),
    )
    (folder.path / "report.html").write_text(page, encoding="utf-8")
