"""Stable-Baselines3's algorithms as one agent that places a task a step."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, ClassVar, Literal

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import torch
from gymnasium.spaces import Box, Space
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import TransformAction, TransformReward
from pydantic import Field
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from offramp.envs.vector import Info
from offramp.errors import look_up
from offramp.state import Array
from offramp_agents.learning.training import Training
from offramp_agents.libraries.agent import (
    CLIP,
    CONTROLS_IN_LEVELS,
    LEAST_VARIANCE,
    LibraryAgent,
    LibraryConfig,
)
from offramp_agents.libraries.sb3_credit import PayingPredictions, RealisedRewards
from offramp_agents.libraries.sb3_env import Sb3VecEnv

_CURVE_POINTS = 50
_ACTIVATIONS = {name: getattr(torch.nn, name) for name in torch.nn.modules.activation.__all__}


class Sb3Config(LibraryConfig):
    envs: int = Field(40, ge=1, le=4096)


class NoisyConfig(Sb3Config):
    noise: float = Field(0.3, ge=0)
    """The deviation of the exploration noise, on actions from -1 to 1."""


class _Spaces(gymnasium.Env[Any, Any]):
    """All that an algorithm needs to build its policy."""

    def __init__(self, features: int, actions: Space[Any]) -> None:
        self.observation_space, self.action_space = Box(-CLIP, CLIP, (features,)), actions


class _Progress(BaseCallback):
    def __init__(self, training: Training, steps: int) -> None:
        super().__init__()
        self._training, self._steps, self._points = training, steps, 0

    def _on_step(self) -> bool:
        if (share := self.num_timesteps / self._steps) * _CURVE_POINTS >= self._points + 1:
            self._points += 1
            self._training.progress(min(share, 1))
        return True


class _Sb3Agent(LibraryAgent):
    Config: ClassVar[type[Sb3Config]] = Sb3Config
    pace = "task"
    reserved = ("policy", "env", "seed", "device", "action_noise", "_init_setup_model")
    policy: BasePolicy

    def model(self, env: VecEnv, **fixed: Any) -> BaseAlgorithm:
        settings = deepcopy(self.config.library) | fixed
        networks = settings.get("policy_kwargs") or {}
        if "activation_fn" in networks:
            name = networks["activation_fn"]
            networks["activation_fn"] = look_up("activation_fn", name, _ACTIVATIONS)
        if self.config.decay:
            settings["learning_rate"] = LinearSchedule(float(settings["learning_rate"]), 0, 1)
        model: BaseAlgorithm = type(self).receiver("MlpPolicy", env, **settings)
        if not (model.verbose or model.tensorboard_log):
            model.set_logger(Logger(None, []))  # Or it would leave an empty folder behind.
        return model

    def _fresh_policy(self, features: int) -> BasePolicy:
        spaces = DummyVecEnv([lambda: _Spaces(features, self.action_space)] * self.config.envs)
        return self.model(spaces, device="cpu").policy

    def _train(self, training: Training) -> None:
        config, scenario = self.config, self.scenario
        envs = min(config.envs, config.episodes)
        steps = max(1, round(config.episodes * scenario.slots * scenario.tasks_per_slot))
        with training.open(self.interface, envs) as batch:
            paying = PayingPredictions(batch)
            scaled = TransformAction(
                TransformReward(paying, self.compressed),
                self.in_space,
                batch_space(self.action_space, envs),
                self.action_space,
            )
            env = VecNormalize(
                Sb3VecEnv(scaled),
                clip_obs=CLIP,
                clip_reward=CLIP,
                gamma=config.library["gamma"],
                epsilon=LEAST_VARIANCE,
            )
            model = self.model(env, seed=training.seed, device=training.device)
            env.seed(training.env_seed)
            model.learn(
                steps, [RealisedRewards(paying, self.compressed), _Progress(training, steps)]
            )
        self.policy = model.policy.to("cpu")
        moments: Any = env.obs_rms
        self.mean, self.variance = moments.mean, moments.var

    def _decide(self, seen: Array, info: Info) -> Array:
        return self.policy.predict(seen[:, 0], deterministic=True)[0][:, None]


class Ppo(_Sb3Agent):
    algorithm = "sb3:ppo"
    takes = "either"
    receiver = sb3.PPO
    defaults: ClassVar[Mapping[str, Any]] = {
        "learning_rate": 2e-3,
        "gamma": 0.9,
        "gae_lambda": 0.8,
        "n_steps": 200,
        "batch_size": 500,
        "n_epochs": 5,
        "policy_kwargs": {"log_std_init": -0.5},
    }


_OFF_POLICY = {
    "learning_rate": 2e-3,
    "gamma": 0.95,
    "batch_size": 256,
    "learning_starts": 5000,
    "train_freq": 4,
    "policy_kwargs": {"net_arch": [64, 64]},
}


class Dqn(_Sb3Agent):
    algorithm = "sb3:dqn"
    takes = "choices"
    usual_controls = CONTROLS_IN_LEVELS
    receiver = sb3.DQN
    defaults: ClassVar[Mapping[str, Any]] = _OFF_POLICY | {
        "gradient_steps": 2,
        "target_update_interval": 5000,
        "exploration_fraction": 0.3,
    }


class Sac(_Sb3Agent):
    algorithm = "sb3:sac"
    takes = "numbers"
    receiver = sb3.SAC
    defaults: ClassVar[Mapping[str, Any]] = _OFF_POLICY | {"tau": 0.02, "ent_coef": "auto_0.005"}


class Td3(_Sb3Agent):
    algorithm = "sb3:td3"
    takes: ClassVar[Literal["choices", "numbers", "either"]] = "numbers"
    usual_controls = ()  # With them, it ends up sending every task whole.
    receiver: ClassVar[Any] = sb3.TD3
    defaults: ClassVar[Mapping[str, Any]] = _OFF_POLICY | {
        "tau": 0.02,
        "gamma": 0.8,
        "policy_kwargs": {"net_arch": [64, 64], "optimizer_kwargs": {"weight_decay": 1e-5}},
    }
    Config = NoisyConfig
    config: NoisyConfig

    def model(self, env: VecEnv, **fixed: Any) -> BaseAlgorithm:
        noise = NormalActionNoise(np.zeros(self.outputs), np.full(self.outputs, self.config.noise))
        return super().model(env, action_noise=noise, **fixed)


class Ddpg(Td3):
    algorithm = "sb3:ddpg"
    receiver = sb3.DDPG
