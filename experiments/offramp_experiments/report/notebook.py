"""What a study's results look like in Jupyter."""

from offramp_experiments.report.html import html_table, render
from offramp_experiments.report.tables import notes_under, summary_of
from offramp_experiments.report.view import StudyView
from offramp_experiments.report.words import clipped

_MOST_EXPERIMENTS = 8
_MOST_ROWS = 40
_MOST_NOTES = 8
_MOST_CHARACTERS = 120


def notebook_html(study: StudyView) -> str:
    """Each experiment's summary, cut to a size that a notebook can carry."""
    experiments = [
        {
            "title": clipped(view.title, _MOST_CHARACTERS),
            "table": html_table(summary_of(view).text, _MOST_ROWS, _MOST_CHARACTERS),
            "notes": [
                clipped(one, 5 * _MOST_CHARACTERS) for one in notes_under(view)[:_MOST_NOTES]
            ],
        }
        for view in study.experiments[:_MOST_EXPERIMENTS]
    ]
    more = len(study.experiments) - len(experiments)
    html = render("notebook", experiments=experiments, more=more, path=study.folder.path)
    # MathJax finds no formula whose two dollar signs are in different elements.
    return html.replace("$", "<span>$</span>")
