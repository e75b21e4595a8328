"""A batch's tasks come out as whole episodes, however they are grouped."""

import numpy as np
import pytest

from offramp import episodes, load_scenario, ordering
from offramp.records import Records
from offramp_agents.specs.registry import AgentSpec
from support import assert_same


@pytest.mark.parametrize(("most_tasks", "groups"), [(0, 5), (200, 3)])
def test_small_pieces_and_groups_give_the_same_tasks(monkeypatch, most_tasks, groups):
    scenario = load_scenario("combined", {"slots": 3})
    agent = AgentSpec("equal-finish").make(scenario)
    (whole,) = scenario.play(agent, range(5))
    monkeypatch.setattr(ordering, "_TASKS_PER_PIECE", 50)
    monkeypatch.setattr(episodes, "_TASKS_AT_A_TIME", most_tasks)
    monkeypatch.setitem(episodes._ENVS, "builtin", 4)  # The second batch has a spare simulation.
    played = list(scenario.play(agent, range(5)))
    assert len(played) == groups
    assert_same(whole, Records.joined(played))
    np.testing.assert_array_equal(whole.env * 90 + whole.task, np.arange(5 * 90))
