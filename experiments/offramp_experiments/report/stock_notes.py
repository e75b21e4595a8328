"""What a reader must know about a study's stock rows."""

from collections.abc import Sequence

from offramp.attach import Application
from offramp_agents.rules.stock import StockSpec
from offramp_experiments.study.definition import Cell

_ON_OUR_SCENARIO = (
    "The stock rows are the linked build's own orchestrator classes, on the same tasks as the "
    "other agents. Unless a row sets them, the cloud share of each application, the moment at "
    "which the VM is picked and the reading of a WAN probe were tuned on training episodes. "
    "Handicaps remain: they know no service vehicles and do not split tasks, they see running "
    "tasks but not those on their way, and sample_app2's thresholds are fixed in its code. They "
    "were made for tasks that arrive one by one; `arrivals=staggered` gives them that."
)
_ON_AN_APPLICATION = (
    "An application runs unmodified, and only the choice of target is replaced. Tasks of the "
    "warm-up, and those in flight at the stop, are left out. SimLogger's own totals also count "
    "what the first link rejects during the warm-up (`logged_failed` in summary.csv)."
)


def _misspelt(name: str, application: Application) -> list[str]:
    own = application.own_properties()
    keys = [key for key in own if "propogation" in key]
    keys = [key for key in keys if key.replace("propogation", "propagation") not in own]
    text = f"{name}: its properties spell {' and '.join(keys)}, which EdgeCloudSim does not read, "
    return [text + "so those delays are 0. The file was run as it is."] if keys else []


def stock_notes(cells: Sequence[Cell]) -> list[str]:
    notes = []
    for cell in cells:
        if cell.not_run:
            notes.append(f"Some rows were not run. {cell.not_run}")
        elif isinstance(cell.scenario, Application):
            notes += [_ON_AN_APPLICATION, *_misspelt(cell.scenario_name, cell.scenario)]
        elif isinstance(cell.agent, StockSpec):
            notes.append(_ON_OUR_SCENARIO)
    return list(dict.fromkeys(notes))
