"""Baselines that pick a tier by a fixed rule and leave the server to a selector."""

from typing import Literal

import numpy as np

from offramp import Interface, Scenario, SettingError, Tier
from offramp.envs.vector import Info
from offramp.settings import Settings
from offramp.state import Array
from offramp_agents.rules.pacing import quickest_pace


class TierRule:
    class Config(Settings):
        tier: Literal["cloud", "edge", "local", "random"]
        """`random` is even over the tiers off the vehicle, and ignores whether one is in range."""
        selector: str = "ss"

    def __init__(self, scenario: Scenario, config: Config) -> None:
        if config.tier in ("cloud", "local") and getattr(scenario, config.tier) is None:
            raise SettingError(
                f"it needs a scenario with a `{config.tier}` section, such as {config.tier}.gips=10"
            )
        self.config = config
        interface = Interface(actions="tier", observation="none", selector=config.selector)
        self.interface = quickest_pace(interface, scenario)
        self._tiers = np.array([Tier.CLOUD, Tier.EDGE, Tier.VEHICLE][scenario.cloud is None :])

    def act(self, obs: Array, info: Info) -> Array:
        luck = info["state"].luck
        if self.config.tier == "random":
            return self._tiers[(luck * len(self._tiers)).astype(np.intp)]
        return np.full(luck.shape, Tier[self.config.tier.upper()])
