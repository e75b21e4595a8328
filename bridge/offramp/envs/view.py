"""What the PettingZoo and Gymnasium environments share: seeding, stepping and drawing."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from offramp.envs.spaces import TaskActions
from offramp.envs.vector import Info, VectorEnv
from offramp.errors import SettingError, SimulatorError, look_up
from offramp.problem import Environment, Named, open_problem
from offramp.state import Array, State

if TYPE_CHECKING:
    from offramp.render.picture import Picture

FRAMES_PER_S = 4
METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": FRAMES_PER_S}
T = TypeVar("T")


def viewed(
    view: Callable[[Environment, str | None], T],
    scenario: Named,
    num_envs: int,
    render_mode: str | None,
    settings: Mapping[str, Any],
) -> T:
    """Opens a scenario or an application, and gives this view of it."""
    env = open_problem(scenario, num_envs, **settings)
    try:
        if env.scenario.has_road and not render_mode:  # Only a picture looks back at a state.
            cast(VectorEnv, env).lend_states()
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
        env.autoreset = batched
        self.actions = TaskActions(env.scheme)
        self._draws = render_mode and look_up("render mode", render_mode, {"rgb_array": True})
        if self._draws and not env.scenario.has_road:
            raise SettingError("An application has no road to draw.")
        self._pictures: list[Picture] = []
        self.obs, self.info = env.reset(seed=0)
        self.features: int = self.obs.shape[2]
        self._started = False

    @property
    def state(self) -> State:
        return self.info["state"]

    def reset(self, seed: int | Sequence[int] | None) -> None:
        if seed is None and not self._started:
            seed = secrets.randbits(61)
        self.obs, self.info = self.env.reset(seed=seed)
        self._started = True
        if self._draws:
            from offramp.render.picture import Picture  # Slow to import, and seldom needed.

            env = cast(VectorEnv, self.env)  # A problem that has a road opens as one.
            self._pictures = [Picture(env, index) for index in range(env.num_envs)]

    def expect_step(self) -> None:
        """Only a lone simulation can be over: those of a batch restart by themselves."""
        if not self._started or self.info["state"].over[0]:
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

    def render(self) -> tuple[Array, ...] | None:
        """uint8 [height, width, 3] for each simulation."""
        return tuple(np.array(picture.draw(self.state)) for picture in self._pictures) or None
