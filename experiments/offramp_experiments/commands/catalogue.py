"""Lists what is bundled."""

from pathlib import Path

from rich.console import Console

from offramp.attach import application
from offramp.scenario import keys as scenario
from offramp.selectors import SELECTORS
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.rules import stock
from offramp_agents.specs.recipes import recipes_for
from offramp_experiments.study import definition as study


def _first_comments(folder: Path) -> dict[str, str]:
    return {
        file.stem: file.read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")
        for file in sorted(folder.glob("*.yaml"))
    }


def print_catalogue(console: Console) -> None:
    agents = recipes_for("scenario")
    sections = {
        "Scenarios": _first_comments(scenario.BUNDLED),
        "Studies": _first_comments(study.BUNDLED),
        "Learners": {name: one.summary for name, one in agents.items() if one.learns},
        "Trained": {PRETRAINED: "for any scenario or application"},
        "Baselines": {name: one.summary for name, one in agents.items() if not one.learns},
        "Applications": {
            f"app:{file.stem}": "" for file in sorted(application.BUNDLED.glob("*.yaml"))
        },
        "Agents for applications": {
            name: one.summary for name, one in recipes_for("application").items()
        }
        | {"stock:POLICY": "the application's own policy"},
        "Stock orchestrators": {stock.PREFIX + name: "" for name in stock.POLICIES},
        "Selectors": {name: str(one.__doc__) for name, one in SELECTORS.items()},
    }
    for title, entries in sections.items():
        console.print(title)
        for name, summary in entries.items():
            console.print(f"  {name:25}{summary}".rstrip())
