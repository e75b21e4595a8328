"""The rules and candidate-ppo on queues, tables of tasks, relaying RSUs and a cost."""

import pytest

from offramp import Status, load_scenario
from offramp_agents.learning.checkpoint import PRETRAINED
from offramp_agents.learning.training import Training
from offramp_agents.specs.registry import AgentSpec
from support import outcomes_of

TABLE = [
    {"time": 0.1 * at, "vehicle": at % 3, "input_kb": 60, "length_gi": 0.5, "deadline_s": 0.5}
    for at in range(20)
]
KINDS = {
    "highway": {},
    "fifo": {"discipline": "fifo"},
    "edf": {"edge.discipline": "edf", "local.discipline": "shared"},
    "table": {"workload": TABLE},
    "relays": {"road.rsu_radius_m": 520, "road.sites": [{"x_m": 500}, {"x_m": 1500, "vms": 0}]},
}
RULES = ["greedy", "deadline-greedy", "local-mec", "full", "equal-finish", PRETRAINED]


@pytest.mark.parametrize("changes", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("agent", RULES)
def test_it_costs_far_less_than_computing_locally(agent, changes):
    ours, local = (
        outcomes_of(one, "highway", [0], slots=6, vehicles=5, **changes) for one in (agent, "local")
    )
    assert (ours.status == Status.COMPLETED).mean() > 0.9
    assert ours.cost.mean() < local.cost.mean() / 3


def test_candidate_ppo_trains_on_a_table_by_its_cost():
    scenario = load_scenario("highway", KINDS["table"] | {"slots": 6})
    agent = AgentSpec("candidate-ppo,rounds=8,tasks=2000").make(scenario)
    agent.train(Training(scenario))
    assert outcomes_of(agent, scenario, [0]).cost.mean() < 0.1
