"""One batch of simulations as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from offramp import GymnasiumVectorEnv, SettingError, VectorEnv, gymnasium_vector_env
from offramp.problem import Named
from offramp.state import Array


class Sb3VecEnv(VecEnv):
    """Wraps one of offramp's Gymnasium vector environments, with or without wrappers around it.

    Stable-Baselines3 adds the last observation's value to the last reward. That value stands for
    the tasks in flight, so they are not paid as well.
    """

    def __init__(self, env: gymnasium.vector.VectorEnv) -> None:
        if env.metadata["autoreset_mode"] != AutoresetMode.SAME_STEP:
            raise SettingError("Stable-Baselines3 needs autoreset_mode='SameStep'.")
        if isinstance(env.single_action_space, gymnasium.spaces.Dict):
            raise SettingError("Stable-Baselines3 takes no Dict of actions: add flat=True.")
        self.env = env
        inner = env.unwrapped
        if isinstance(inner, GymnasiumVectorEnv):
            cast(VectorEnv, inner.view.env).pay_in_flight = False
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Array:
        obs, _ = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return obs

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        obs, reward, _, ended, info = self.env.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in ended.nonzero()[0]:
            last = info["final_obs"][index]
            infos[index] = {"terminal_observation": last, "TimeLimit.truncated": True}
        return obs, reward.astype(np.float32), ended, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[Any]:
        return self.env.render() or [None] * self.num_envs

    # The simulations are not objects of their own, so the batch answers for each.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.env.unwrapped, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise SettingError("An attribute belongs to the whole batch: give no indices.")
        setattr(self.env.unwrapped, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """For a method that answers for each simulation, such as `action_masks`."""
        answers = getattr(self.env.unwrapped, method_name)(*arguments, **keywords)
        return [answers[index] for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def sb3_vec_env(scenario: Named = "three-tier", num_envs: int = 1, **settings: Any) -> Sb3VecEnv:
    """Opens a batch of simulations for Stable-Baselines3. It needs the extra `baselines`.

    Args:
        scenario: A bundled name, a YAML file, a loaded scenario, or `app:NAME` for an EdgeCloudSim
            application.
        num_envs: The number of simulations.
        **settings: Those of `offramp.gymnasium_vector_env`.

    Returns:
        A Stable-Baselines3 `VecEnv`.
    """
    env = gymnasium_vector_env(scenario, num_envs, **settings)
    try:
        return Sb3VecEnv(env)
    except BaseException:
        env.close()
        raise
