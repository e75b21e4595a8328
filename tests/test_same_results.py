"""Rules, observations and rewards give the recorded results, task for task.

Whole numbers are recorded as a digest, and real ones as a sum in which each has its own weight.
After a change that is meant to alter results, `python tests/test_same_results.py` records them.
"""

import hashlib
import json
import math
from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from copied_builds import release_of
from offramp import SettingError, load_scenario, vector_env
from offramp.attach import load_application
from offramp.runtime.builds import linked_builds
from offramp_agents.specs.registry import AgentSpec
from support import DATA, app_tasks, outcomes_of

FILE = DATA / "same_results.json"
RECORDED = json.loads(FILE.read_text())
SEEDS = [0, 1]

NO_SHARES = {
    f"applications.{name}.vm_share_pct": {"cloud": 0, "edge": 0, "vehicle": 0}
    for name in ("navigation", "risk_assessment", "infotainment")
}
BUNDLED = {
    "three-tier": ("three-tier", {"slots": 40}),
    "city": ("city", {"slots": 24}),
    "combined": ("combined", {"slots": 16}),
    "partial": ("partial", {"slots": 8}),
}
VARIANTS = {
    "overload": ("three-tier", {"slots": 24, "vehicles": 40}),
    "no-shares": ("three-tier", {"slots": 12, "vehicles": 40, **NO_SHARES}),
    "poisson": ("three-tier", {"slots": 8, "arrivals": "poisson"}),
    "small-batteries": ("combined", {"slots": 16, "battery.capacity_j": 60}),
}
SCENARIOS = BUNDLED | VARIANTS | {"highway": ("highway", {})}

SELECTORS = ["ss", "ss-live", "default", "fastest"]
RULES = ["edge", "cloud", "local", "greedy", "deadline-greedy"]
RULES += ["local-mec", "full", "grid", "equal-finish", "deadline-first"]
RULES += [f"randomss,selector={name}" for name in SELECTORS]
IN_VARIANTS = ["randomss", "randomss,selector=ss-live", "greedy", "deadline-greedy", "grid"]
AT_TASK_PACE = ["randomss,pace=task", "greedy,pace=task", "deadline-greedy,pace=task"]
REWARDS = {
    "utility": ["three-tier", "combined"],
    "shaped": ["three-tier", "city", "overload"],
    "delay": ["partial"],
    "delay-strict": ["partial"],
    "completion": ["three-tier", "partial"],
}
FIRST_WEIGHTS = {"three-tier": "three-tier", "city": "three-tier", "combined": "combined"}
FIRST_WEIGHTS |= {"overload": "overload", "highway": "highway"}
"""Weights that were once bundled, and read fewer features. Users' checkpoints are like them."""
ON_SAMPLE_APP5 = ["link-budget", "stock:PREDICTIVE"]


def digest(*arrays):
    whole = np.concatenate([np.ravel(array).astype("<i8") for array in arrays])
    return hashlib.sha256(whole.tobytes()).hexdigest()[:12]


def total(values):
    """Weights from 1 to 2 show any value that moves, and any two that change places."""
    values = np.nan_to_num(np.ravel(values).astype(float), nan=-1, posinf=-2, neginf=-3)
    return math.fsum(values * (1 + np.arange(len(values)) * 0.6180339887 % 1))


def played(agent, where):
    scenario, changes = SCENARIOS[where]
    return outcomes_of(agent, scenario, SEEDS, **changes)


def rule_results(rule, where):
    ended = played(rule, where)
    return {
        "status": digest(ended.status),
        "server": digest(ended.server),
        "finished_s": total(ended.finished_s),
        "energy_j": total(ended.energy_j),
    }


def random_steps(where, **interface):
    """Each observation, mask and reward of an episode of random legal actions."""
    scenario, changes = SCENARIOS[where]
    changes = changes | {"slots": 6}
    draws, steps = np.random.RandomState(0), []
    with vector_env(scenario, len(SEEDS), autoreset=False, **changes, **interface) as env:
        obs, info = env.reset(seed=SEEDS)
        while not info["state"].over.all():
            seen = obs[info["active"]], info["action_mask"][info["active"]]
            actions = (info["action_mask"] * draws.uniform(1, 2, info["action_mask"].shape)).argmax(
                2
            )
            obs, reward, _, _, info = env.step(actions)
            steps.append((*seen, reward))
    return [np.concatenate(arrays) for arrays in zip(*steps, strict=True)]


def observation_results(pace, where):
    obs, masks, _ = random_steps(where, pace=pace)
    features = {str(index): float(f"{total(one):.8g}") for index, one in enumerate(obs.T)}
    return {"masks": digest(masks)} | features


def reward_results(reward, where):
    return {"rewards": float(f"{total(random_steps(where, reward=reward)[2]):.8g}")}


def network_picks(agent, where):
    """One character for the server of each of the first tasks."""
    scenario, changes = SCENARIOS[where]
    if where in FIRST_WEIGHTS:
        agent = str(DATA / "first-weights" / FIRST_WEIGHTS[where])
    ended = outcomes_of(agent, scenario, [0], **changes | {"slots": 10})
    return "".join(chr(ord("0") + 1 + server) for server in ended.server[:200].tolist())


def application_results(agent, build):
    short = {"vehicles": 300, "minutes": 0.5, "warm_up_minutes": 0.1, "build": str(build.home)}
    application = load_application("sample_app5", short).linked()
    (tasks,) = app_tasks(AgentSpec(agent).make(application), application, [0])
    return {
        "status": digest(tasks["status"]),
        "target": digest(tasks["target"]),
        "finished_s": total(tasks["finished_s"]),
    }


def near(recorded, **tolerance):
    return {
        name: one if isinstance(one, str) else pytest.approx(one, **tolerance)
        for name, one in recorded.items()
    }


def cases(kind):
    recorded = [(*key.split()[1:], one) for key, one in RECORDED.items() if key.startswith(kind)]
    params = [pytest.param(*case, id=f"{case[0]}-{case[1]}") for case in recorded]
    return pytest.mark.parametrize(("what", "where", "expected"), params)


@cases("rule")
def test_rules(what, where, expected):
    assert rule_results(what, where) == near(expected, rel=0, abs=1e-9)


@cases("observation")
def test_observations_and_masks(what, where, expected):
    """Observations and rewards are float32."""
    assert observation_results(what, where) == near(expected, rel=3e-7, abs=1e-6)


@cases("reward")
def test_rewards(what, where, expected):
    assert reward_results(what, where) == near(expected, rel=3e-7, abs=1e-6)


@cases("network")
def test_pretrained_networks(what, where, expected):
    """Rounding may change a pick, and that pick some later ones."""
    equal = [one == other for one, other in zip(network_picks(what, where), expected, strict=True)]
    assert np.mean(equal) >= 0.95


@pytest.mark.parametrize("agent", ON_SAMPLE_APP5)
def test_sample_app5(edgecloudsim, agent):
    build = edgecloudsim.build
    if (key := f"application {agent} {release_of(build)}") not in RECORDED:
        pytest.skip(f"nothing is recorded with {release_of(build)}")
    assert application_results(agent, build) == near(RECORDED[key], rel=0, abs=1e-8)


def runs(rule, where):
    with suppress(SettingError):
        return bool(AgentSpec(rule).make(load_scenario(*SCENARIOS[where])))
    return False


def record():
    rules = [*product(RULES, BUNDLED), *product(IN_VARIANTS, VARIANTS)]
    rules += product(AT_TASK_PACE, ["three-tier"])
    rewards = [(reward, where) for reward, places in REWARDS.items() for where in places]
    wanted = [
        ("rule", rule_results, [case for case in rules if runs(*case)]),
        ("observation", observation_results, product(["slot", "task"], BUNDLED)),
        ("observation", observation_results, product(["slot"], ["overload", "small-batteries"])),
        ("observation", observation_results, [("task", "poisson")]),
        ("reward", reward_results, rewards),
        ("network", network_picks, product(["candidate-ppo:pretrained"], BUNDLED | FIRST_WEIGHTS)),
    ]
    found = {key: one for key, one in RECORDED.items() if key.startswith("application")}
    for agent, build in product(ON_SAMPLE_APP5, linked_builds()):
        found[f"application {agent} {release_of(build)}"] = application_results(agent, build)
    for kind, results, pairs in wanted:
        found |= {f"{kind} {what} {where}": results(what, where) for what, where in pairs}
    lines = [f"{json.dumps(key)}: {json.dumps(one)}" for key, one in found.items()]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
