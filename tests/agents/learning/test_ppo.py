"""The PPO update and its heads, on problems that need no simulation."""

import numpy as np
import pytest
import torch
from safetensors.torch import load, save

from offramp_agents.learning.heads import Choices
from offramp_agents.learning.mixed_head import Mixed
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.ppo import Critic, Ppo, Trajectories
from offramp_agents.learning.snapshot import read_snapshot, write_snapshot

FRACTIONS = Mixed(2, [])
WIDTHS = (1, 16, 4)
STEPS, ENVS, ROWS, ROUNDS = 4, 32, 2, 40
GRID = np.linspace(0, 1, 9, dtype=np.float32)[:, None, None].repeat(ROWS, axis=1)


def wanted(obs):
    """The first fraction should follow the observation, and the second be 0.8 or 0.2, by row."""
    return np.stack(np.broadcast_arrays(0.2 + 0.6 * obs[..., 0], [0.8, 0.2]), axis=-1)


def learner(seed):
    generator = torch.Generator().manual_seed(seed)
    actors = Stack(ROWS, WIDTHS, 0.01, generator)
    critic = Critic(Stack(1, (ROWS, 16, ROWS), 0.1, generator), discount=0, gae_lambda=0)
    return Ppo(actors, FRACTIONS, critic, generator, 0.02, clip=0.2, entropy=0, epochs=2)


def train(ppo, rounds):
    for number in rounds:
        random = np.random.default_rng(number)
        obs = random.random((STEPS + 1, ENVS, ROWS, 1), np.float32)
        mask = np.ones((STEPS, ENVS, ROWS, 2), bool)
        drawn = [
            FRACTIONS.draw(ppo.actors.frozen(), seen, allowed, random.random((ENVS, ROWS)))
            for seen, allowed in zip(obs[:-1], mask, strict=True)
        ]
        action, log_prob = map(np.stack, zip(*drawn, strict=True))
        played = Trajectories(obs, mask, action, log_prob, mask[..., 0], mask[..., 0, 0])
        reward = -np.abs(FRACTIONS.for_env(action) - wanted(obs[:-1])).sum(axis=3)
        ppo.update(ppo.critic.samples(played, reward), 64, number / ROUNDS)
    return ppo


def fractions(actors):
    best = FRACTIONS.best(actors.frozen(), GRID, np.ones((len(GRID), ROWS, 2), bool))
    return FRACTIONS.for_env(best)


def test_fractions_are_learned_and_survive_saving():
    actors = train(learner(0), range(ROUNDS)).actors
    assert np.abs(fractions(actors) - wanted(GRID)).mean() < 0.04
    loaded = Stack.holding(ROWS, WIDTHS, load(save(actors.state_dict())))
    np.testing.assert_array_equal(fractions(loaded), fractions(actors))


def test_learning_fractions_repeats_and_resumes(tmp_path):
    write_snapshot(tmp_path / "snapshot", train(learner(1), range(2)).state_dict())
    (resumed := learner(5)).load_state_dict(read_snapshot(tmp_path / "snapshot"))
    whole, other = (fractions(train(learner(seed), range(4)).actors) for seed in (1, 2))
    np.testing.assert_array_equal(fractions(train(resumed, range(2, 4)).actors), whole)
    assert (whole != other).any()


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(
    ("head", "numbers"), [(Choices(), 4), (FRACTIONS, 2), (Mixed(6, [(0, 3), (4, 6)]), 6)]
)
def test_a_draw_has_the_probability_that_the_update_gives_it(head, numbers, copies):
    random = np.random.default_rng(0)
    obs = random.random((50, 3, 5), np.float32)
    mask = random.random((50, 3, numbers)) < 0.7
    mask[..., [1, -1]] = True
    actors = Stack(copies, (5, 8, head.outputs(mask)), 2, torch.Generator())
    uniform = random.random((50, 3))
    uniform[0], uniform[1] = 0, np.nextafter(1, 0)
    action, log_prob = head.draw(actors.frozen(), obs, mask, uniform)
    columns = map(actors.split, (obs, mask, action.reshape(50, 3, -1)))
    expected = Stack.join(head.evaluate(actors, *columns)[0].detach(), (50, 3))
    np.testing.assert_allclose(log_prob, expected, rtol=1e-4, atol=1e-4)
    assert log_prob.min() > -1000


def test_choices_are_drawn_as_often_as_their_probability_and_never_when_masked():
    network = Stack(1, (5, 4), 1, torch.Generator()).frozen()
    obs, mask = np.ones((1000, 1, 5), np.float32), np.ones((1000, 1, 4), bool)
    mask[..., 2] = False
    action, log_prob = Choices.draw(network, obs, mask, np.arange(1000)[:, None] / 1000)
    assert set(action.flat) == {0, 1, 3}
    np.testing.assert_allclose(np.bincount(action.flat)[action] / 1000, np.exp(log_prob), atol=2e-3)
    assert (Choices.best(network, obs, mask) == np.bincount(action.flat).argmax()).all()


@pytest.mark.parametrize(
    ("obs", "mask"), [((1, 4, 5), (1, 4, 3)), ((1, 2, 6), (1, 2, 3)), ((1, 2, 5), (1, 2, 4))]
)
def test_arrays_that_do_not_fit_the_network_are_refused(obs, mask):
    network = Stack(2, (5, 3), 1, torch.Generator()).frozen()
    with pytest.raises(ValueError, match="network"):
        Choices.best(network, np.zeros(obs, np.float32), np.ones(mask, bool))
