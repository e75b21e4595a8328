"""Means with their 95% intervals, sums of them, and what an interval decides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from offramp_experiments.analysis.statistics import half_widths


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    UNDECIDED = "undecided"


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """One part that fails refutes the whole, and it holds only if every part does."""
    found = set(verdicts)
    if Verdict.FAILS in found:
        return Verdict.FAILS
    return Verdict.HOLDS if found == {Verdict.HOLDS} else Verdict.UNDECIDED


@dataclass(frozen=True)
class Estimate:
    mean: float
    half_width: float
    """NaN where there is no interval."""
    samples: pd.Series | None = None
    """By seed or by episode, where the result folder still has them."""

    @classmethod
    def over(cls, samples: pd.Series) -> Estimate:
        (half_width,) = half_widths(samples.to_frame("x"), np.zeros(len(samples)))["x"]
        return cls(samples.mean(), half_width, samples)

    def above(self, limit: float, or_equal: bool = False) -> Verdict:
        """Undecided if the interval has values on both sides of the limit, or there is none."""
        ends = self.mean - self.half_width, self.mean + self.half_width
        passes = {end >= limit if or_equal else end > limit for end in ends}
        if pd.isna(ends[0]) or len(passes) == 2:
            return Verdict.UNDECIDED
        return Verdict.HOLDS if passes.pop() else Verdict.FAILS


def weighted_sum(terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """Its interval is paired if all terms have samples of the same seeds or episodes.

    Otherwise the half widths add up, which is wide enough however the terms depend on each other.
    """
    mean = sum(weight * one.mean for weight, one in terms)
    samples = [weight * one.samples for weight, one in terms if one.samples is not None]
    if len(samples) == len(terms) and all(one.index.equals(samples[0].index) for one in samples):
        summed = Estimate.over(pd.concat(samples, axis=1).sum(axis=1, skipna=False))
        return Estimate(mean, summed.half_width, summed.samples)
    return Estimate(mean, sum(abs(weight) * one.half_width for weight, one in terms))


def lead(own: Estimate, other: Estimate, higher_is_better: bool = True) -> Estimate:
    """By how much `own` is better than `other`."""
    sign = 1 if higher_is_better else -1
    return weighted_sum([(sign, own), (-sign, other)])
