"""A baseline that draws any legal action, controls included."""

from typing import Literal, cast

from offramp import Interface, Scenario
from offramp.action_forms import FlatActions
from offramp.envs.vector import Info
from offramp.settings import Settings
from offramp.state import Array
from offramp_agents.draws import uniforms


class RandomActions:
    """Draws a flat action evenly, so each open option of a choice is as likely as the others."""

    class Config(Settings):
        actions: Literal["tier", "grid", "split", "offload", "spread"] | None = None
        controls: str | tuple[str, ...] = "all"
        selector: str | None = None

    def __init__(self, scenario: Scenario, config: Config) -> None:
        self.interface = Interface(observation="none", flat=True, **dict(config))
        self._form = cast(FlatActions, scenario.wiring(self.interface).scheme)

    def act(self, obs: Array, info: Info) -> Array:
        luck = info["state"].luck
        allowed = self._form.open_numbers(info["action_mask"], luck.shape)
        return (1 - uniforms(luck, allowed.shape[2])) * allowed
