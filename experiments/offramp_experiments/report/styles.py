"""The styles that a report comes in."""

from dataclasses import dataclass

from offramp import SettingError


@dataclass(frozen=True)
class Style:
    name: str
    for_paper: bool
    """Whether each figure has one measure, and tables are compact."""
    subfolder: str
    """Of `figures` and `tables`."""
    font_pt: float
    width_in: float
    panel_in: float
    """A panel's height."""
    most_columns: int
    most_panels: int


STYLES = {
    one.name: one
    for one in (
        Style("report", False, "", 11, 10, 2.7, 6, 12),
        Style("ieee", True, "ieee/", 8, 3.5, 2.0, 3, 6),
    )
}


def style_named(name: str | None, of_study: str | None = None) -> Style:
    if (name := name or of_study or "report") not in STYLES:
        raise SettingError(f"There is no style {name!r}; choose from {', '.join(STYLES)}.")
    return STYLES[name]
