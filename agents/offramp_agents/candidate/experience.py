"""Plays training episodes of one scenario, and works out the advantage of each decision."""

from math import exp
from typing import Protocol

import numpy as np

from offramp import Outcomes, Placement, Scenario, SettingError, State, VectorEnv
from offramp.rewards import utility
from offramp.state import Array
from offramp_agents.candidate.credit import above_peers, around, crowding
from offramp_agents.candidate.crowd import capacity_gips
from offramp_agents.candidate.menu import SHORTLIST, Draws, Menu, Picker
from offramp_agents.candidate.scorer import Decisions, Round
from offramp_agents.learning.forward import freeze
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training

_TWINS = 4
"""Simulations that meet the same tasks. A task's mean reward over them is its baseline."""
_MOST_EPISODES = 128
_BUSY = 0.65
"""Below this utilisation of all servers, lost QoE is less and less the fault of their load."""


class Credit(Protocol):
    """The settings that say what a decision earns."""

    @property
    def energy(self) -> float: ...
    @property
    def waste(self) -> float: ...
    @property
    def delay(self) -> float: ...
    @property
    def harm(self) -> float: ...
    @property
    def harm_s(self) -> float: ...
    @property
    def rent(self) -> float: ...


def picker_for(menu: Menu, network: Stack) -> Picker:
    """The network gets zero weights for each of the menu's features that it does not read."""
    if (columns := menu.readings.get(network.widths[0])) is None:
        raise SettingError("its weights are not those of the network that it describes")
    values = [one.numpy() for one in network.state_dict().values()]
    (weight, bias), *rest = zip(values[::2], values[1::2], strict=True)
    wide = np.zeros((*weight.shape[:2], menu.features), np.float32)
    wide[..., columns] = weight
    return Picker.scoring(freeze([(wide, bias), *rest]))


class _Explorer:
    """Draws candidates by their scores, and remembers each decision."""

    def __init__(self, menu: Menu, network: Stack, random: np.random.Generator) -> None:
        self._menu, self._random = menu, random
        self._picker = picker_for(menu, network)
        self._read = np.asarray(menu.readings[network.widths[0]])
        self.decisions: list[Decisions] = []
        self.tasks: list[tuple[Array, Array, Array]] = []
        """The simulation, id and length of each decision's task."""

    def place(self, state: State) -> Placement:
        envs, rows = state.active.shape
        draws = Draws.blank(self._random.gumbel(size=(rows, envs, SHORTLIST)), self._menu.features)
        placement = self._menu.place(state, self._picker._replace(draws=draws))
        made = np.nonzero((draws.row >= 0) & ~state.over)
        rest = (one[made] for one in (draws.allowed, draws.advice, draws.chosen, draws.log_prob))
        self.decisions.append(Decisions(draws.features[made].take(self._read, axis=2), *rest))
        task = made[1], draws.row[made]
        self.tasks.append((task[0], state.task[task], state.length_gi[task]))
        return placement


def _places(ended: Outcomes, env: Array, task: Array) -> Array:
    """Where these tasks stand among the outcomes."""
    place = np.zeros((ended.env.max(initial=0) + 1, ended.task.max(initial=0) + 1), np.intp)
    place[ended.env, ended.task] = np.arange(len(ended.task))
    return place[env, task]


def _dear(cost: Array) -> float:
    """A cost that few tasks reach."""
    return float(np.quantile(cost, 0.999)) or 1.0


def _reward(scenario: Scenario, credit: Credit, ended: Outcomes) -> Array:
    if scenario.objective:
        return -ended.cost
    if weights := scenario.utility:
        wasted = (1 - ended.qoe) * (ended.server >= 0)
        return utility(ended.qoe - credit.waste * wasted, credit.energy * ended.energy_j, weights)
    lateness = np.minimum(ended.service_s / ended.deadline_s, 1)
    return ended.completed * (1 - credit.delay * lateness)


def _advantage(
    scenario: Scenario, credit: Credit, ended: Outcomes, reward: Array, length_gi: Array
) -> Array:
    slot_s = scenario.slot_s
    twins = ended.env // _TWINS * (int(ended.task.max()) + 1) + ended.task
    served = ended.qoe if scenario.utility else ended.completed
    if scenario.objective:  # In a unit of its own, and without its long tail.
        reward = served = 1 - np.minimum(ended.cost / _dear(ended.cost), 1)
    surprise = above_peers(reward, twins)
    slot = (ended.created_s / slot_s + 1e-6).astype(np.intp)
    others = around(surprise, ended.env, slot, exp(-slot_s / credit.harm_s))
    done_gi = ended.completed * length_gi
    able_gi = capacity_gips(scenario) * scenario.slots * slot_s * (ended.env.max() + 1)
    busy = min(done_gi.sum() / able_gi / _BUSY, 1) ** 2
    rent = busy * crowding(done_gi / length_gi.mean(), 1 - served, ended.env)
    return surprise + credit.harm * others - credit.rent * above_peers(rent, twins)


def experience(
    scenario: Scenario,
    menu: Menu,
    credit: Credit,
    network: Stack,
    training: Training,
    tasks: float,
    seed: int,
) -> Round:
    """About that many tasks, in episodes with the seeds from `seed` on."""
    each = round(scenario.tasks_per_slot * scenario.slots, 6)
    episodes = min(max(1, int(tasks / _TWINS / each)), _MOST_EPISODES)
    explorer, steps = _Explorer(menu, network, np.random.default_rng(seed)), []
    envs, host, threads = episodes * _TWINS, training.host, training.threads
    with VectorEnv(scenario, menu.interface, envs, host, autoreset=False, threads=threads) as env:
        info = env.reset(seed=seed + np.arange(envs) // _TWINS)[1]
        while not info["state"].over.all():
            info = env.step(explorer.place(info["state"]))[4]
            steps.append(info["outcomes"])
    ended = Outcomes.joined(steps)
    reward = _reward(scenario, credit, ended)
    *decided, decided_gi = map(np.concatenate, zip(*explorer.tasks, strict=True))
    place = _places(ended, *decided)
    length_gi = np.zeros(len(reward))
    length_gi[place] = decided_gi
    advantage = reward[:0]
    if len(place):
        advantage = _advantage(scenario, credit, ended, reward, length_gi)[place]
    return Round(Decisions.joined(explorer.decisions), advantage, episodes, reward, ended)
