"""What the PettingZoo and Gymnasium environments share: seeding, stepping and drawing."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from gymnasium.spaces import Box

from offramp.envs.spaces import TaskActions, observation_space
from offramp.envs.vector import Info, VectorEnv, random_training_seed
from offramp.errors import SettingError, SimulatorError, look_up
from offramp.problem import Environment, Named, open_problem
from offramp.state import Array, State

if TYPE_CHECKING:
    from offramp.render.picture import Picture

FRAMES_PER_S = 4
METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": FRAMES_PER_S}


def viewed[T](
    view: Callable[[Environment, str | None], T],
    scenario: Named,
    num_envs: int,
    render_mode: str | None,
    settings: Mapping[str, Any],
) -> T:
    """Opens a scenario or an application, and gives this view of it."""
    return _view_of(view, open_problem(scenario, num_envs, **settings), render_mode)


def _view_of[T](
    view: Callable[[Environment, str | None], T], env: Environment, render_mode: str | None
) -> T:
    """For an environment that nobody else holds."""
    try:
        # Only a picture looks back at a state, and a subclass might.
        if type(env) is VectorEnv and not render_mode:
            env.lend_states()
        return view(env, render_mode)
    except BaseException:
        env.close()
        raise


class View:
    """Holds the vector environment's latest `obs` and `info`."""

    def __init__(self, env: Environment, render_mode: str | None, *, batched: bool = False) -> None:
        if not batched and env.num_envs != 1:
            raise SettingError(f"This environment shows one simulation, not {env.num_envs}.")
        self.env = env
        self._batched = env.autoreset = batched
        self.actions = TaskActions(env.scheme)
        self._draws = render_mode and look_up("render mode", render_mode, {"rgb_array": True})
        if self._draws and not env.scenario.has_road:
            raise SettingError("An application has no road to draw.")
        self._pictures: list[Picture] = []
        self.obs, self.info = env.reset(seed=0)
        self.features: int = self.obs.shape[2]
        self._render_mode = render_mode
        self._started = False

    def observation_space(self) -> Box:
        """One task's."""
        return observation_space(self.env, self.features)

    def pickled(self, view: Callable[[Environment, str | None], object]) -> tuple[Any, ...]:
        """For the `__reduce__` of that view: a copy is a new one, with the same arguments."""
        return _view_of, (view, self.env, self._render_mode)

    @property
    def state(self) -> State:
        return self.info["state"]

    def reset(self, seed: int | Sequence[int] | None) -> None:
        if seed is None and not self._started:
            seed = random_training_seed()
        self.obs, self.info = self.env.reset(seed=seed)
        self._started = True
        if self._draws:
            from offramp.render.picture import Picture  # Slow to import, and seldom needed.

            env = cast(VectorEnv, self.env)  # A problem that has a road opens as one.
            self._pictures = [Picture(env, index) for index in range(env.num_envs)]

    def reset_some(self, which: Array, seed: int | Sequence[int] | None = None) -> None:
        """The other simulations of the batch go on."""
        if which.all():
            self.reset(seed)
        elif not self._started:
            raise SimulatorError("The first reset() must start every simulation.")
        else:
            self.obs, self.info = cast(VectorEnv, self.env).reset(seed=seed, which=which)

    def expect_step(self) -> None:
        """A batch goes on while some of its simulations are over."""
        if not self._started or (self.info["state"].over[0] and not self._batched):
            raise SimulatorError("Call reset() to start an episode.")

    def step(self, actions: Any) -> tuple[Array, Array]:
        """The rewards, and whether the episode has ended: both [envs, rows]."""
        self.expect_step()
        before = self.info["state"]
        self.obs, reward, _, ended, self.info = self.env.step(self.actions.decode(before, actions))
        for picture in self._pictures:
            picture.record(before, self.info["outcomes"])
        return reward, ended

    def masks(self, part: Any) -> Info:
        """Who has a task and, for a list of actions, which can succeed.

        Each is that `part` of a new array [envs, rows, ...].
        """
        masks = {"active": self.info["active"].copy()[part]}
        if (mask := self.actions.mask(self.info)) is not None:
            masks["action_mask"] = mask[part]
        return masks

    def open_choices(self) -> Array:
        """bool [envs, rows, choices]"""
        if self.actions.keyed or (mask := self.actions.mask(self.info)) is None:
            raise SettingError(
                "action_masks() needs a list of choices with no controls, such as actions='tier'."
            )
        return mask.astype(bool)

    def render(self) -> tuple[Array, ...] | None:
        """uint8 [height, width, 3] for each simulation."""
        return tuple(np.array(picture.draw(self.state)) for picture in self._pictures) or None
