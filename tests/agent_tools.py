"""What the tests of plug-in, served and contained agents share."""

import sys
from pathlib import Path

import pytest

from offramp import ActionError, VectorEnv, load_scenario
from offramp_agents.learning.training import Training, evaluation_seed
from offramp_agents.protocol import AgentError, close
from offramp_agents.specs.registry import AgentSpec
from support import outcomes_of

ROOT = Path(__file__).parents[1]
OWN = ROOT / "tests/agents_for_tests.py"
TEN_LINES = f"{ROOT}/examples/own_agent.py:EdgeUnlessBusy"
SMALL = load_scenario("three-tier", {"vehicles": 8, "slots": 12})
OFFRAMP = [sys.executable, "-m", "offramp_experiments"]
FAULTS = {
    "nan": "not a finite number",
    "shape": "shape",
    "range": "from 0 to 2",
    "none": "must be numbers",
    "crash": r"KeyError: 'oops' \(.*agents_for_tests.py, line \d+\)",
}


def outcomes(text, scenario=SMALL, episodes=3, host="builtin"):
    """Every task of the evaluation episodes, after any training."""
    spec = AgentSpec(str(text))
    agent = spec.make(scenario)
    try:
        if spec.learns:
            agent.train(Training(scenario))
        seeds = [evaluation_seed(0, episode) for episode in range(episodes)]
        return outcomes_of(agent, scenario, seeds, host)
    finally:
        close(agent)


def checkpoint(text, folder, scenario=SMALL):
    agent = AgentSpec(text).make(scenario)
    agent.train(Training(scenario))
    agent.save(folder)
    return folder


def assert_survives_fault(text, message):
    """The agent's second answer is refused in its name, and the episode then goes on."""
    agent = AgentSpec(text).make(SMALL)
    with VectorEnv(SMALL, agent.interface, 2) as env:
        obs, _, _, _, info = env.step(agent.act(*env.reset(seed=0)))
        with pytest.raises((ActionError, AgentError), match=message) as refusal:
            agent.act(obs, info)
        assert str(refusal.value).startswith(f"Agent {text}: ")
        assert list(env.step(agent.act(obs, info))[4]["state"].step) == [2, 2]
    close(agent)
