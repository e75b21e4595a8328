"""The measures that results report, and how each is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf, nan

import pandas as pd

_SIGNIFICANT = 3
_MOST_DIGITS = 12
_CAUSE_LABELS = {
    "vm_full": "VM full",
    "handover": "Left the RSU",
    "v2v_lost": "V2V lost",
    "off_road": "Left the road",
}
"""Any other cause is labelled with its own name."""


def significant(value: float, sign: str = "", digits: int = _SIGNIFICANT) -> str:
    """With that many significant digits, or with all that stand before the point."""
    if value == 0:
        return "0"
    if abs(float(f"{value:.{digits}g}")) >= 10 ** (digits - 1):
        return f"{value:{sign}.0f}"
    return f"{value:{sign}#.{digits}g}"


@dataclass(frozen=True)
class Measure:
    column: str
    label: str
    scale: float = 1
    """From the stored value to the shown one."""
    higher_is_better: bool = False
    low: float = 0
    high: float = inf
    """No stored value can lie outside `low` and `high`."""

    @property
    def interval(self) -> str:
        """The column with half the width of its 95% interval."""
        return f"{self.column}_ci95"

    @property
    def shown_range(self) -> tuple[float, float]:
        return self.low * self.scale, self.high * self.scale

    def text(self, value: float, half_width: float = nan, sign: str = "") -> str:
        """A value just under the top of the range gets the digits that show it: 99.96, not 100."""
        if pd.isna(value):
            return ""
        shown, top, digits = value * self.scale, self.high * self.scale, _SIGNIFICANT
        while abs(shown) < top <= float(significant(abs(shown), "", digits)):
            if digits == _MOST_DIGITS:
                break
            digits += 1
        mean = significant(shown, sign, digits)
        return mean if pd.isna(half_width) else f"{mean} ± {significant(half_width * self.scale)}"


def percentage(column: str, name: str, higher_is_better: bool = False) -> Measure:
    return Measure(column, f"{name} (%)", 100, higher_is_better, high=1)


QOE = percentage("qoe", "QoE", higher_is_better=True)
FAILED = percentage("failure_rate", "Failed")
LATE = percentage("late_rate", "Late")
SERVICE_TIME = Measure("service_time_s", "Service time (ms)", 1000)
ENERGY = Measure("energy_j", "Energy (J)")
UTILITY = Measure("utility", "Utility", higher_is_better=True, low=-inf, high=1)
HEADLINE = (QOE, FAILED, LATE, SERVICE_TIME, ENERGY, UTILITY)
"""What every table and figure of a study shows, where the scenario models it."""
LOGGED_FAILED = percentage("logged_failure_rate", "Failed by SimLogger")
REWARD = Measure("reward", "Reward per task", higher_is_better=True, low=-inf)


def modelled(rows: pd.DataFrame, measures: Sequence[Measure] = HEADLINE) -> list[Measure]:
    return [one for one in measures if one.column in rows and rows[one.column].notna().any()]


def named_after(prefix: str, summary: pd.DataFrame) -> list[str]:
    """What follows the prefix in the names of columns, leaving out their intervals."""
    intervals = {f"{column}_ci95" for column in summary.columns}
    columns = [column for column in summary.columns if column not in intervals]
    return [column.removeprefix(prefix) for column in columns if column.startswith(prefix)]


def cause_shares(summary: pd.DataFrame) -> pd.DataFrame:
    """[rows, causes' labels]: each cause that the table counts, as a share of all tasks."""
    counts = {
        _CAUSE_LABELS.get(cause, cause.replace("_", " ").capitalize()): summary[f"failed_{cause}"]
        for cause in named_after("failed_", summary)
        if cause != "in_warm_up"  # It says when tasks failed, not why.
    }
    return pd.DataFrame(counts, summary.index).fillna(0).div(summary["tasks"], axis=0)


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
    beside = HEADLINE.index(FAILED) + 1
    return display_table(rows, [*HEADLINE[:beside], LOGGED_FAILED, *HEADLINE[beside:]], labels)


def paddings(column: Iterable[str]) -> list[int]:
    """The spaces after each text that bring the ± signs of a right-aligned column in line."""
    widths = [len(text.partition(" ± ")[2]) for text in column]
    most = max(widths, default=0)
    return [most - width if width else 0 for width in widths]
