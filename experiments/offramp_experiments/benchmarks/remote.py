"""Decisions a second for one agent in this process, and served over gRPC by another."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack

from offramp import Scenario, SimulatorError, VectorEnv, load_scenario
from offramp_agents.learning.training import Training
from offramp_agents.protocol import Agent, Learner, close
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.benchmarks import Timing
from offramp_java.owned import TemporaryFolder


def _episode_s(agent: Agent, env: VectorEnv) -> float:
    obs, info = env.reset(seed=0)
    started = time.perf_counter()
    for _ in range(env.scenario.slots):
        obs, _, _, _, info = env.step(agent.act(obs, info))
    return time.perf_counter() - started


def _pair(label: str, name: str, scenario: Scenario, envs: int, turns: int) -> Iterator[Timing]:
    """The two take turns on the same episodes, so that a drift in the machine's speed hits both."""
    command = [
        "-m",
        "offramp_experiments",
        "serve",
        name,
        "--listen=127.0.0.1:0",
        "--stop-with-stdin",
    ]
    with ExitStack() as opened:
        server = opened.enter_context(
            subprocess.Popen(
                [sys.executable, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        )
        if not (announced := server.stdout and server.stdout.readline()):
            raise SimulatorError("`offramp serve` did not start.")
        agents = [AgentSpec(text).make(scenario) for text in (name, announced.split()[-1])]
        opened.callback(close, agents[1])
        env = opened.enter_context(VectorEnv(scenario, agents[0].interface, envs, autoreset=False))
        times = [[_episode_s(agent, env) for agent in agents] for _ in range(2 * turns)]
    decisions = turns * envs * scenario.vehicles * scenario.slots
    here_s, served_s = map(sum, zip(*times[turns:], strict=True))  # The first half warms up.
    size = f"{envs} x {scenario.vehicles} vehicles"
    here = Timing(f"{label} in process, {size}", decisions / here_s)
    yield here
    yield Timing(f"{label} over gRPC, {size}", decisions / served_s, here)


def run(envs: int = 64, turns: int = 5) -> Iterator[Timing]:
    scenario = load_scenario("three-tier")
    with TemporaryFolder() as folder:
        learner = AgentSpec("mappo,episodes=1,envs=1").make(scenario)
        assert isinstance(learner, Learner)
        learner.train(Training(scenario))
        learner.save(folder)
        yield from _pair("mappo", str(folder), scenario, envs, turns)
    yield from _pair("randomss", "randomss", scenario, envs, turns)
