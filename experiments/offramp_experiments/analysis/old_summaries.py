"""Gives the summary of a result folder from version 0.1 the labels that it lacks."""

import pandas as pd

from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.specs.recipes import AGENTS
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.analysis.results import ResultFolder
from offramp_experiments.report.caveats import how_trained

_KEYS = ["experiment", "agent"]


def _agents_in(table: pd.DataFrame) -> set[tuple[str, str]]:
    return set(table.reindex(columns=_KEYS).itertuples(index=False, name=None))


def _was_trained(spec: AgentSpec, learner: bool, has_curve: bool) -> bool:
    if recipe := AGENTS.get(spec.name):
        return recipe.learns
    own_class = ":" in spec.name and spec.name != PRETRAINED
    return has_curve or (learner and own_class and "checkpoint" not in spec.settings)


def _training(folder: ResultFolder, summary: pd.DataFrame) -> list[str]:
    """From the agents' names, and from what a training leaves in the other tables."""
    episodes = folder.table("episodes", columns := [*_KEYS, "learner"]).reindex(columns=columns)
    learners = _agents_in(episodes[episodes["learner"] == 1])
    curves, facts = (_agents_in(folder.table(name, _KEYS)) for name in ("training", "facts"))
    found = []
    for key in summary[_KEYS].itertuples(index=False, name=None):
        agent, learner = key[1], key in learners
        trained = _was_trained(AgentSpec(agent), learner, key in curves)
        found.append(how_trained(agent, trained=trained, learner=learner, facts=key in facts).value)
    return found


def labelled_summary(folder: ResultFolder) -> pd.DataFrame:
    summary = folder.table("summary")
    if "agent_name" not in summary and "agent" in summary:
        summary["agent_name"] = summary["agent"]
    if "training" not in summary:
        summary["training"] = _training(folder, summary)
    return summary.assign(**{name: "" for name in ("build", "not_paired") if name not in summary})
