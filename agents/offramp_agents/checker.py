"""Checks that an agent keeps the protocol, and that its results can be repeated."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np

from offramp import Scenario, VectorEnv
from offramp.controls import CONTROLS
from offramp.state import Array
from offramp_agents.learning.training import Training
from offramp_agents.protocol import Agent, AgentError, Learner, close
from offramp_agents.specs.guard import Guarded
from offramp_agents.specs.registry import AgentSpec
from offramp_java.owned import TemporaryFolder

_SEEDS = [0, 1, 2]


def _placements(agent: Agent, scenario: Scenario, seeds: list[int]) -> Array:
    """The servers, shares and controls of each task in the last seed's episode."""
    placed = []
    with VectorEnv(scenario, agent.interface, len(seeds), autoreset=False) as env:
        obs, info = env.reset(seed=seeds)
        orders = env.batch.orders
        while not (state := info["state"]).over.all():
            obs, _, _, _, info = env.step(agent.act(obs, info))
            controls = [
                np.where(orders.controlled[0], orders.arrays[name], control.default)[..., None]
                for name, control in CONTROLS.items()
            ]
            servers = orders.server * (orders.share > 0)
            parts = np.concatenate([servers, orders.share, *controls], axis=2)
            placed.append(parts[-1, state.active[-1] & ~state.over[-1]])
    return np.concatenate(placed)


def _checks(spec: AgentSpec, scenario: Scenario, opened: ExitStack) -> Iterator[str]:
    def made(spec: AgentSpec) -> Agent:
        agent: Agent = spec.make(scenario)
        opened.callback(close, agent)
        if spec.learns:
            assert isinstance(agent, Learner)
            agent.train(Training(scenario))
        return agent

    def expect_same(agent: Agent, seeds: list[int], otherwise: str) -> None:
        placed = _placements(agent, scenario, seeds)
        if placed.shape != first.shape or not np.allclose(placed, first, rtol=0, atol=1e-5):
            raise AgentError(f"Agent {spec.text}: {otherwise}.")

    spec.refuse_stock()
    agent = made(spec)
    yield "it is made and trains" if spec.learns else "it is made"
    folder = opened.enter_context(TemporaryFolder())
    if spec.learns and isinstance(agent, Learner):
        agent.save(folder)
    first = _placements(agent, scenario, _SEEDS)
    yield f"it gives valid actions for {len(_SEEDS)} whole episodes at once"
    luck = "draw with info['state'].luck, and seed training with training.seed"
    expect_same(made(spec), _SEEDS, f"a second one acts otherwise on the same episodes; {luck}")
    yield "a second one repeats it"
    expect_same(agent, _SEEDS[-1:], f"an episode's actions depend on other episodes; {luck}")
    yield "an episode alone goes as it does in a batch"
    if any(folder.iterdir()):
        own = isinstance(agent, Guarded)
        text = f"{spec.text},checkpoint={folder}" if own else str(folder)
        expect_same(made(AgentSpec(text, spec.beside)), _SEEDS, "it acts otherwise once loaded")
        yield "its checkpoint loads and repeats it"


def check_agent(agent: str, scenario: Scenario) -> Iterator[str]:
    """Checks that an agent keeps the protocol and repeats its results. Learners train twice.

    Nothing runs until you iterate, as in `list(check_agent(...))`. The first check that fails
    raises an `OfframpError`.

    Args:
        agent: Its name, as on the command line.
        scenario: What `load_scenario` returned.

    Yields:
        A sentence for each check that passes.
    """
    with ExitStack() as opened:
        yield from _checks(AgentSpec(agent), scenario, opened)
