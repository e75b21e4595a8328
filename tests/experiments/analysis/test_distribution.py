import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from offramp_experiments.analysis.distribution import SHARES, Distribution


@given(st.lists(st.lists(st.floats(1e-9, 1e6) | st.floats(1, 1.01)), min_size=1, max_size=4))
def test_joined_distributions_have_the_quantiles_of_all_their_times(parts):
    joined = Distribution.joined([Distribution.of(np.array(part)) for part in parts])
    times = np.concatenate(parts)
    assert joined.count.sum() == len(times)
    exact = np.quantile(times, SHARES) if len(times) else np.full(len(SHARES), np.nan)
    assert joined.quantiles(SHARES) == pytest.approx(exact, rel=1e-3, nan_ok=True)


def test_a_million_times_take_little_room_and_equal_ones_stay_exact():
    spread = Distribution.of(np.random.default_rng(0).lognormal(-2, 1, 10**6))
    assert len(spread.count) < 10_000
    assert Distribution.of(np.array([0, 0.25, 0.25])).quantiles(np.array([0, 1])).tolist() == [
        0,
        0.25,
    ]
