"""The measures that results report, and how each is shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Measure:
    column: str
    label: str
    scale: float
    digits: int
    higher_is_better: bool

    @property
    def interval(self) -> str:
        """The column with half the width of its 95% interval."""
        return f"{self.column}_ci95"

    def text(self, value: float, half_width: float = float("nan"), sign: str = "") -> str:
        if pd.isna(value):
            return ""
        mean = f"{value * self.scale:{sign}z.{self.digits}f}"
        return (
            mean if pd.isna(half_width) else f"{mean} ± {half_width * self.scale:.{self.digits}f}"
        )


QOE = Measure("qoe", "QoE (%)", 100, 1, True)
FAILED = Measure("failure_rate", "Failed (%)", 100, 1, False)
SERVICE_TIME = Measure("service_time_s", "Service time (ms)", 1000, 0, False)
ENERGY = Measure("energy_j", "Energy (J)", 1, 2, False)
UTILITY = Measure("utility", "Utility", 1, 3, True)
HEADLINE = (QOE, FAILED, SERVICE_TIME, ENERGY, UTILITY)


def modelled(rows: pd.DataFrame, measures: Sequence[Measure] = HEADLINE) -> list[Measure]:
    return [one for one in measures if one.column in rows and rows[one.column].notna().any()]


def display_table(
    rows: pd.DataFrame, measures: Sequence[Measure], labels: Sequence[str], sign: str = ""
) -> tuple[pd.DataFrame, int]:
    """The rows as text, without empty columns, and how many of its columns are labels."""
    shown = {name.capitalize(): rows[name] for name in labels if (rows[name] != "").any()}
    count = len(shown)
    for measure in modelled(rows, measures):
        pairs = zip(rows[measure.column], rows[measure.interval], strict=True)
        shown[measure.label] = pd.Series([measure.text(*pair, sign) for pair in pairs], rows.index)
    if "note" in rows and (rows["note"] != "").any():
        shown["Note"] = rows["note"]
    return pd.DataFrame(shown), count
