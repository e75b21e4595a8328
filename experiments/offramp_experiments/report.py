"""Builds report.html, with its figures and tables, from a result folder's stored tables."""

from offramp_experiments.results import ResultFolder


def write_report(folder: ResultFolder) -> None:
    (folder.path / "report.html").write_text(folder.table("summary").to_html(), encoding="utf-8")
