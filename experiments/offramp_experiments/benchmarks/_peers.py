"""Times other people's learners, where the user has them installed."""

import time
from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete

from offramp import Scenario, gymnasium_env
from offramp.runtime.cores import usable_cores
from offramp_agents.dqn import DqnConfig
from offramp_agents.mappo import MappoConfig
from offramp_experiments.benchmarks import Timing
from offramp_experiments.benchmarks._clock import rate

_FEATURES, _CHOICES = 13, 3


def _at_its_best(name: str, measure: Callable[[], float]) -> Timing:
    """With one torch thread or with all, whichever is faster."""
    usual, rates = torch.get_num_threads(), {}
    try:
        for threads in {1, usable_cores()}:
            torch.set_num_threads(threads)
            rates[threads] = measure()
    except ModuleNotFoundError as error:
        return Timing(name, note=f"{error.name} is not installed")
    finally:
        torch.set_num_threads(usual)
    threads = max(rates, key=lambda count: rates[count])
    return Timing(name, rates[threads], note=f"{threads} torch thread(s)")


def _official_rate(scenario: Scenario, config: MappoConfig) -> float:
    def theirs(module: str, name: str) -> Any:
        return getattr(import_module(f"onpolicy.{module}"), name)

    args = theirs("config", "get_config")().parse_args([])
    vars(args).update(
        algorithm_name="mappo",
        use_recurrent_policy=False,
        use_feature_normalization=False,
        hidden_size=config.hidden[0],
        layer_N=len(config.hidden) - 1,
        n_rollout_threads=config.envs,
        episode_length=scenario.slots,
        ppo_epoch=config.epochs,
        num_mini_batch=config.minibatches,
    )
    shape = (config.envs, scenario.vehicles, -1)
    boxes = (Box(0, float("inf"), (_FEATURES * rows,)) for rows in (1, scenario.vehicles))
    spaces = *boxes, Discrete(_CHOICES)
    policy = theirs("algorithms.r_mappo.algorithm.rMAPPOPolicy", "R_MAPPOPolicy")(args, *spaces)
    for layers in (*policy.actor.modules(), *policy.critic.modules()):
        if isinstance(layers, torch.nn.Sequential) and isinstance(layers[-1], torch.nn.LayerNorm):
            del layers[-1]  # Ours have none, and the networks are to be the same.
    learner = theirs("algorithms.r_mappo.r_mappo", "R_MAPPO")(args, policy)
    store = theirs("utils.shared_buffer", "SharedReplayBuffer")(args, scenario.vehicles, *spaces)
    random = np.random.default_rng(0)
    seen = [random.random(one.shape[1:], np.float32) for one in (store.share_obs, store.obs)]
    reward, going = random.random(store.rewards.shape[1:], np.float32), store.masks[0].copy()
    asked = store.share_obs, store.obs, store.rnn_states, store.rnn_states_critic, store.masks

    def one_round() -> int:
        learner.prep_rollout()
        with torch.no_grad():
            for slot in range(scenario.slots):
                inputs = (one[slot].reshape(-1, *one.shape[3:]) for one in asked)
                value, action, log_prob = (
                    one.numpy().reshape(shape) for one in policy.get_actions(*inputs)[:3]
                )
                store.insert(
                    *seen, asked[2][0], asked[3][0], action, log_prob, value, reward, going
                )
        store.compute_returns(value, learner.value_normalizer)
        learner.prep_training()
        learner.train(store)
        store.after_update()
        return config.envs * scenario.vehicles * scenario.slots

    one_round()
    return rate(one_round, 5)


def official_mappo(scenario: Scenario, config: MappoConfig) -> Timing:
    """marlbenchmark/on-policy with a shared actor, on made-up observations, with no simulation."""
    return _at_its_best("official MAPPO, learner alone", lambda: _official_rate(scenario, config))


def _sb3_rate(scenario: Scenario, config: DqnConfig) -> float:
    from stable_baselines3 import DQN

    with closing(gymnasium_env(scenario, reward=config.reward)) as env:
        model = DQN(
            "MlpPolicy",
            env,
            buffer_size=config.buffer_size,
            learning_starts=0,
            batch_size=config.batch,
            train_freq=config.envs * config.update_every,
            policy_kwargs={"net_arch": list(config.hidden)},
            exploration_final_eps=1 - config.greedy_share,
            exploration_fraction=config.exploration_fraction,
            device="cpu",
            seed=0,
        )
        model.learn(512)
        started = time.perf_counter()
        model.learn(2048)
        return model.num_timesteps / (time.perf_counter() - started)


def sb3_dqn(scenario: Scenario, config: DqnConfig) -> Timing:
    name = f"Stable-Baselines3 DQN, an update in {config.envs * config.update_every} steps"
    return _at_its_best(name, lambda: _sb3_rate(scenario, config))
