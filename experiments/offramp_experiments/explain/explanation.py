"""What `explain_task` returns."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from io import BytesIO

import pandas as pd
from matplotlib.figure import Figure

from offramp_experiments.explain.timeline import Timeline


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The story of one task. Print it, or let Jupyter show it together with its picture."""

    text: str
    """The story, as `offramp explain` prints it."""
    record: pd.Series
    """The task's row of the table of tasks."""
    totals: pd.Series
    """The replayed episode's row of the table of episodes."""
    timeline: Timeline

    def figure(self) -> Figure:
        """Draws the task's times, with its creation, its deadline and its end.

        Returns:
            A new Matplotlib figure.
        """
        return self.timeline.figure()

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        figure, picture = self.figure(), BytesIO()
        figure.savefig(picture, format="png", dpi=120)
        source = f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"
        title = escape(self.timeline.title)
        return f'<pre>{escape(self.text)}</pre>\n<img src="{source}" alt="{title}">'
