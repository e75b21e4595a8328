"""Measures as tables of text, for the terminal and the report."""

from collections.abc import Iterable, Sequence

import pandas as pd

from offramp_experiments.analysis.measures import SHOWN, Measure, modelled


def display_table(
    rows: pd.DataFrame, measures: Sequence[Measure], labels: Sequence[str], sign: str = ""
) -> tuple[pd.DataFrame, int]:
    """The rows as text, without empty columns, and how many of its columns are labels."""
    shown = {name.capitalize(): rows[name] for name in labels if (rows[name] != "").any()}
    count = len(shown)
    for measure in modelled(rows, measures):
        pairs = rows.reindex(columns=[measure.column, measure.interval]).to_numpy(float)
        texts = [measure.text(value, half_width, sign) for value, half_width in pairs]
        shown[measure.label] = pd.Series(texts, rows.index)
    if "note" in rows and (rows["note"] != "").any():
        shown["Note"] = rows["note"]
    return pd.DataFrame(shown), count


def summary_table(rows: pd.DataFrame, study: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Some `rows` of the summary `study`, with their builds if it ran on several, or two hosts."""
    places = study[study["tasks"].notna()][["host", "build"]].drop_duplicates()
    labels = ["setting", "agent", "host", *["build"] * (len(places) > 1)]
    return display_table(rows, SHOWN, labels)


def paddings(column: Iterable[str]) -> list[int]:
    """The spaces after each text that bring the ± signs of a right-aligned column in line."""
    widths = [len(text.partition(" ± ")[2]) for text in column]
    most = max(widths, default=0)
    return [most - width if width else 0 for width in widths]
