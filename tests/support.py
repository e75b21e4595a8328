"""Helpers that several test files share."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from offramp import Tier, load_scenario, vector_env
from offramp.records import Records
from offramp.runtime.hosts import find_host
from offramp.state import State
from offramp_agents.specs.registry import AgentSpec

DATA = Path(__file__).parent / "data"


def examples(name):
    """Parametrises `case` with the worked examples of one equation."""
    cases = json.loads((DATA / "worked_examples.json").read_text().replace('"inf"', "Infinity"))
    return pytest.mark.parametrize(
        "case", [SimpleNamespace(**case) for case in cases[name]], ids=lambda case: case.note
    )


def exactly(value):
    return pytest.approx(value, rel=1e-9, abs=1e-12)


def outcomes_of(agent, scenario, seeds, host="builtin", **changes):
    """Every task of those episodes, in order."""
    scenario = load_scenario(scenario, changes)
    if isinstance(agent, str):
        agent = AgentSpec(agent).make(scenario)
    return Records.joined(list(scenario.play(agent, list(seeds), find_host(host), threads=1)))


def app_tasks(agent, application, seeds):
    """Every task of each of those episodes, as a table."""
    played = application.play(agent, seeds)
    return [pd.DataFrame(ended.arrays).drop(columns="env") for ended in played]


def finish(env, act, seed=0):
    """Plays an environment that does not reset itself to its end."""
    _, info = env.reset(seed=seed)
    steps = []
    while not info["state"].over.all():
        *_, info = env.step(act(info["state"]))
        steps.append(info["outcomes"])
    ended = steps[0].joined(steps)
    order = np.lexsort((ended.task, ended.env))
    return ended.among(order)


def states_of(scenario, envs, tier=Tier.EDGE, **changes):
    """The state at each decision of episodes in which every task goes to one tier."""
    with vector_env(scenario, envs, autoreset=False, **changes) as env:
        _, info = env.reset(seed=0)
        while not info["state"].over.all():
            yield info["state"]
            *_, info = env.step(np.full(info["active"].shape, tier))


def assert_same(one, other):
    for name, array in one.arrays.items():
        np.testing.assert_array_equal(array, other.arrays[name], err_msg=name)


def java_channel(model, bandwidth_hz, shared, noise_w, law):
    """A link with fixed rates, and no shadowing or fading."""
    fixed = model.radio.Sharing.FIXED
    return model.radio.Channel(bandwidth_hz, shared, fixed, 1, noise_w, 0.0, law, None, False)


def made_state(scenario, **arrays):
    """A state of one simulation, from its arrays without the first axis."""
    return State({name: np.array([value]) for name, value in arrays.items()}, scenario)


def offramp(*arguments, cwd=None, **variables):
    command = [sys.executable, "-m", "offramp_experiments", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=os.environ | variables
    )
