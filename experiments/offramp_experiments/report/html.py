"""Fills the templates. Every text is escaped on its way in."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from offramp_experiments.analysis.display import TextTable, paddings
from offramp_experiments.report.words import clipped

_SHORT = 30
"""A table with no longer text wraps none."""


@cache
def _templates() -> Environment:
    loader = PackageLoader("offramp_experiments", "report")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html.j2").render(**values)


def html_table(table: TextTable, most_rows: int, most_characters: int = 2000) -> dict[str, Any]:
    """What the macro in table.html.j2 takes."""
    shown = table._replace(cells=table.cells.head(most_rows))
    columns = [[clipped(one, most_characters) for one in texts] for _, texts in shown.columns]
    padded = (zip(texts, paddings(texts), strict=True) for texts in columns)
    return {
        "head": [clipped(str(name), most_characters) for name in table.cells.columns],
        "numbers": [not table.is_text(at) for at in range(len(columns))],
        "rows": list(zip(shown.starts(), zip(*padded, strict=True), strict=True)),
        "short": all(len(text) <= _SHORT for texts in columns for text in texts),
        "total": len(table.cells),
    }
