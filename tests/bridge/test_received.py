"""A served agent's compiled loops never see arrays that do not fit together."""

import numpy as np
import pytest

from offramp import SettingError, State
from support import states_of


@pytest.fixture(scope="module")
def sent():
    state = list(states_of("three-tier", 2, slots=3, jobs=True))[-1]
    return state.scenario, {one.name: getattr(state, one.name) for one in State.columns()}


def test_a_real_state_passes(sent):
    scenario, arrays = sent
    state = scenario.info_block("state", arrays)
    assert len(arrays["job_list"])
    assert all(getattr(state, name) is array for name, array in arrays.items())


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("load", lambda array: array[:, :3], "along `servers`"),
        ("length_gi", lambda array: array[:1], "along `envs`"),
        ("rsu", lambda array: array.astype(float), "must be int32"),
        ("rsu", lambda array: array + 100, "from -1 to below 11"),
        ("application", lambda array: array - 1, "from 0 to below 3"),
        ("helper_count", lambda array: array + 8, "from 0 to below 8"),
        ("selector_luck", lambda array: array * np.nan, "from 0 to below 1"),
        ("job_list", lambda array: array[1:], "along `listed`"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(sent, name, spoil, message):
    scenario, arrays = sent
    state = scenario.info_block("state", arrays | {name: spoil(arrays[name])})
    assert state.active.shape == (2, 20)
    with pytest.raises(SettingError, match=message):
        getattr(state, name)
