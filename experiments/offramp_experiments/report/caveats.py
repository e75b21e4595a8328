"""What a reader must know of each row: what its interval covers, and whether it is paired."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import starmap

import pandas as pd

from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.rules.stock import PREFIX as STOCK
from offramp_agents.specs.recipes import AGENTS
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.report.words import listed

_MOST_NAMED = 20


class Trained(StrEnum):
    """How a row's agent came to be: the column `training`."""

    EACH_SEED = "each seed"
    TUNED = "tuned"
    CHECKPOINT = "checkpoint"
    OUTSIDE = "outside"
    NEVER = "none"


_WITH_SEEDS = {
    Trained.EACH_SEED: "Trained anew for each seed, so this includes the luck of training.",
    Trained.TUNED: "A stock policy, tuned anew for each seed, so this includes the luck of tuning.",
    Trained.CHECKPOINT: "One checkpoint for all seeds, so this leaves out the luck of training.",
    Trained.OUTSIDE: "Not trained in this study, so this leaves out the luck of any training.",
    Trained.NEVER: "A rule or a stock policy, which this study neither trains nor tunes.",
}
_WITH_ONE_SEED = _WITH_SEEDS | {
    Trained.EACH_SEED: "Trained once, so this leaves out the luck of training.",
    Trained.TUNED: "A stock policy, tuned once, so this leaves out the luck of tuning.",
    Trained.CHECKPOINT: "One checkpoint, so this leaves out the luck of training.",
}


def how_trained(agent: str, *, trained: bool, learner: bool, facts: bool) -> Trained:
    """From whether the study `trained` it, it is a `learner` at all, and training left `facts`."""
    spec = AgentSpec(agent)
    if spec.name.startswith(STOCK):
        return Trained.TUNED if facts else Trained.NEVER
    if trained:
        return Trained.EACH_SEED
    if learner or spec.name == PRETRAINED or "checkpoint" in spec.settings:
        return Trained.CHECKPOINT
    return Trained.NEVER if spec.name in AGENTS else Trained.OUTSIDE


def _coverage(seeds: float, episodes: float, half_width: float, training: Trained) -> str:
    if pd.isna(half_width):
        return "No interval: that needs tasks in two episodes, or with several seeds in two seeds."
    if seeds > 1:
        return f"Over {seeds:.0f} seeds. {_WITH_SEEDS[training]}"
    return f"Over {episodes:.0f} episodes of one seed. {_WITH_ONE_SEED[training]}"


def _by_text(rows: pd.DataFrame, texts: Iterable[str]) -> dict[str, str]:
    """Each text with the agents that it holds for, and their settings where that is not all."""
    rows = rows.assign(text=list(texts))
    mixed = rows.groupby("agent")["text"].transform("nunique") > 1
    names = rows["agent"].mask(mixed, rows["agent"] + " at " + rows["setting"])
    groups = names.groupby(rows["text"], sort=False)
    return {
        str(text): listed(list(agents.unique()), _MOST_NAMED, "; ")
        for text, agents in groups
        if text
    }


def interval_notes(rows: pd.DataFrame) -> dict[str, str]:
    """What the intervals of one experiment's summary are over, and for which agents."""
    ran = rows[rows["tasks"] > 0]
    each = ran[["seeds", "episodes", "failure_rate_ci95", "training"]].itertuples(index=False)
    return _by_text(ran, starmap(_coverage, each)) if len(ran) else {}


def pairing_notes(rows: pd.DataFrame) -> list[str]:
    """A sentence for each reason that one experiment's rows have no paired differences."""
    reasons = _by_text(rows, rows["not_paired"]).items()
    return [f"No paired differences for {agents}: {reason}." for reason, agents in reasons]
