"""Means over tasks, intervals over seeds, and paired differences, for all rows at once."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from offramp_experiments.analysis.catalogue import ROW_KEY, Catalogue
from offramp_experiments.analysis.measures import (
    STORED,
    Count,
    Mean,
    Measure,
    OfEpisode,
    Percentile,
    Ratio,
)

ROW = ["experiment", "scenario", "host", "agent", "setting", "vehicles"]
_CARRIED = ("build", "training")
"""Texts that all episodes of a row share."""
_ROUNDING = 1e-13
"""Numbers that differ by less than this share of their size are the same sum in another order."""
_USUAL = Catalogue()


def pooled(episodes: pd.DataFrame, by: Any, catalogue: Catalogue = _USUAL) -> pd.DataFrame:
    """Counts are summed, and means are taken over all tasks of each group.

    A group of several episodes has no percentiles, since those cannot be pooled.
    """
    defined = {name: catalogue.definition_of(name) for name in episodes.columns}
    terms = {}
    for name, one in defined.items():
        if isinstance(one, Count | Mean | OfEpisode | Percentile):
            weight = episodes[one.over.column].to_numpy(float) if isinstance(one, Mean) else 1
            terms[name] = episodes[name].to_numpy(float, na_value=np.nan) * weight
    groups = pd.DataFrame(terms, episodes.index).groupby(by)
    sums, counts = groups.sum(min_count=1), groups.count()
    totals = {}
    for name in terms:
        one, column = defined[name], sums[name]
        if isinstance(one, Mean):
            column = column / sums[one.over.column]
        elif isinstance(one, OfEpisode):
            column = column / counts[name]
        elif isinstance(one, Percentile):
            column = column.where(counts[name] == 1)
        totals[name] = column
    for one in STORED:
        if isinstance(one, Ratio) and one.part.column in totals:
            part, rest = totals[one.part.column], totals[one.rest.column]
            totals[one.column] = part / (rest + part)
    return pd.DataFrame(totals)


def samples(episodes: pd.DataFrame) -> pd.DataFrame:
    """What one row's intervals are taken over: seeds, or the episodes of the only seed."""
    return pooled(episodes, episodes["seed" if episodes["seed"].nunique() > 1 else "episode"])


def half_widths(values: pd.DataFrame, by: Any) -> pd.DataFrame:
    """Student's 95% interval for the mean of each group; NaN with fewer than two values."""
    groups = values.groupby(by)
    error = groups.sem()
    error = error.mask(error < _ROUNDING * values.abs().groupby(by).max(), 0)
    return error * stdtrit(np.maximum(groups.count() - 1, 1), 0.975)


def _minus(own: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    gap = own - other.to_numpy()
    return gap.mask(gap.abs().lt(_ROUNDING * own.abs()), 0)


class Comparison:
    """The episodes of some whole settings. A row is one agent at one setting.

    `percentiles` has those of each row and seed, under the row's `experiment`, `setting` and
    `agent` and the `seed`, which is -1 for all seeds together.
    """

    def __init__(
        self,
        episodes: pd.DataFrame,
        catalogue: Catalogue = _USUAL,
        percentiles: pd.DataFrame | None = None,
    ) -> None:
        self._episodes = episodes = episodes.reset_index(drop=True)
        self._catalogue = catalogue
        self._row = episodes.groupby(ROW, sort=False, dropna=False).ngroup().rename("row")
        self._first = episodes[~self._row.duplicated()].reset_index(drop=True)
        self._by_seed = episodes["seed"].groupby(self._row).nunique() > 1
        sample = episodes["seed"].where(self._by_seed.to_numpy()[self._row], episodes["episode"])
        self._whole = pooled(episodes, self._row, catalogue)
        self._samples = pooled(episodes, [self._row, sample.rename("sample")], catalogue)
        if percentiles is not None:
            self._take(percentiles)
        self._measures = [
            name
            for name in self._whole.columns
            if isinstance(catalogue.definition_of(name), Measure)
        ]

    def _take(self, percentiles: pd.DataFrame) -> None:
        found = self._first[ROW_KEY].reset_index(names="row")
        found = found.merge(percentiles).drop(columns=ROW_KEY)
        together = found["seed"] < 0
        wholes = found[together].drop(columns="seed").set_index("row")
        seeds = found[~together & self._by_seed.to_numpy()[found["row"]]]
        self._whole = self._whole.fillna(wholes)
        self._samples = self._samples.fillna(
            seeds.rename(columns={"seed": "sample"}).set_index(["row", "sample"])
        )

    def _any(self, marked: pd.Series) -> pd.Series:
        return marked.groupby(self._row).any()

    @cached_property
    def _repeats(self) -> pd.Series:
        return ~self._any(self._episodes.reindex(columns=["repeats"])["repeats"] == 0)

    @cached_property
    def _setting(self) -> pd.Series:
        """The setting's number, for each row that has tasks."""
        ran = self._first[self._whole["tasks"] > 0]
        return ran.groupby(["experiment", "setting"], sort=False, dropna=False).ngroup()

    @cached_property
    def _best(self) -> pd.Series:
        """For each row that has tasks, the best baseline of its setting, or NaN with none.

        A baseline is an agent that does not learn. The best is the first by the ranking measure.
        """
        setting = self._setting
        score, chosen = pd.Series(np.inf, setting.index), pd.Series(False, setting.index)
        for measure in self._catalogue.rankings:
            if measure.column in self._whole:
                values = self._whole.loc[setting.index, measure.column]
                here = values.notna().groupby(setting).transform("any") & ~chosen
                score[here] = (-values if measure.higher_is_better else values).fillna(np.inf)
                chosen |= here
        baseline = ~self._any(self._episodes["learner"] == 1)[setting.index]
        return setting.map(score[baseline].groupby(setting[baseline]).idxmin())

    def _met_other_tasks(self, against: pd.Series) -> pd.Series:
        """Where a digest is missing, all agents meet the same tasks by construction."""
        digests = self._episodes.reindex(columns=["seed", "episode", "workload"]).join(self._row)
        digests = digests[digests["workload"].notna() & (digests["workload"] != "")]
        both = digests.assign(other=digests["row"].map(against)).merge(
            digests.rename(columns={"row": "other", "workload": "theirs"})
        )
        differing = both.loc[both["workload"] != both["theirs"], "row"]
        return pd.Series(against.index.isin(differing), against.index)

    @cached_property
    def _not_paired(self) -> pd.Series:
        """For each row that has tasks; empty if it and its baseline repeat and met the same."""
        rows = self._setting.index.to_series()
        against = self._best.fillna(rows.groupby(self._setting).transform("first")).astype(int)
        name = against.map(self._first["agent"]).astype(str)
        reason = pd.Series("", rows.index, str)
        for marked, text in (
            (self._met_other_tasks(against), "the tasks were not those that " + name + " met"),
            (~against.map(self._repeats).astype(bool), name + " does not repeat its results"),
            (~self._repeats[rows], "the same seed gave other results on a second try"),
        ):
            reason = reason.mask(marked, text)
        return reason

    def summary(self) -> pd.DataFrame:
        """A row for each agent and setting."""
        ran = self._episodes["seed"].where(self._episodes["tasks"].notna()).groupby(self._row)
        counts = [name for name in self._whole.columns if name not in self._measures]
        texts = self._first.reindex(columns=[*_CARRIED, "note"]).astype(object).fillna("")
        parts = (
            self._first[ROW],
            texts[list(_CARRIED)],
            pd.DataFrame({"seeds": ran.nunique(), "episodes": ran.count()}),
            self._whole.astype(dict.fromkeys(counts, "Int64")),
            half_widths(self._samples[self._measures], "row").add_suffix("_ci95"),
            self._repeats.astype(int).rename("repeats"),
            self._not_paired.reindex(self._first.index, fill_value="").rename("not_paired"),
            texts["note"],
        )
        return pd.concat(parts, axis=1)

    def paired(self) -> pd.DataFrame:
        """Each agent minus the best baseline of its setting, where both met the same tasks."""
        best = self._best.dropna().astype(int)
        best = best[(best != best.index) & (self._not_paired[best.index] == "")]
        every, whole = self._samples[self._measures], self._whole[self._measures]
        own = every[every.index.isin(best.index, level="row")]
        rows, sample = (own.index.get_level_values(name) for name in ("row", "sample"))
        theirs = every.reindex(pd.MultiIndex.from_arrays([best[rows], sample]))
        parts = (
            self._first.loc[best.index, ROW],
            best.map(self._first["agent"]).rename("baseline"),
            _minus(whole.loc[best.index], whole.loc[best]),
            half_widths(_minus(own, theirs), "row").add_suffix("_ci95"),
        )
        return pd.concat(parts, axis=1).reset_index(drop=True)
