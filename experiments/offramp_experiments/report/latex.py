"""Tables for papers."""

import pandas as pd

_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: "{" + sign + "}" for sign in "[*"},  # After a row's end they would be arguments.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        **dict.fromkeys(map(chr, (*range(32), 127)), " "),
    }
)


def _row(cells: pd.Index | tuple[object, ...]) -> str:
    return " & ".join(str(cell).translate(_ESCAPES) for cell in cells) + r" \\"


def latex_table(shown: pd.DataFrame, labels: int) -> str:
    """A `tabular` with booktabs rules, whose first `labels` columns are text."""
    columns = "l" * labels + "r" * (len(shown.columns) - labels)
    head = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", _row(shown.columns), r"\midrule"]
    body = map(_row, shown.itertuples(index=False))
    return "\n".join([*head, *body, r"\bottomrule", r"\end{tabular}", ""])
