"""A heuristic for attached applications that keeps its own traffic within each link's rate."""

import numpy as np
from pydantic import Field

from offramp import SettingError
from offramp.attach import Application, Layers
from offramp.settings import Settings

_VETO = 1e9


class LinkBudget:
    """Light tasks stay at the edge. Others take the emptiest cloud link, while it has room."""

    class Config(Settings):
        light: float = Field(0.25, ge=0, le=1000)
        """The longest light task, as a share of the mean length of the longest kind."""
        budget: float = Field(0.9, gt=0, le=1000)
        """The share of a link that its recent traffic may fill, in either direction."""

    def __init__(self, application: Application, config: Config) -> None:
        if not self.fits(application):
            raise SettingError("it needs an application with an edge and a cloud target")
        self.application, self.config = application, config

    @staticmethod
    def fits(application: Application) -> bool:
        return {"edge", "cloud"} <= {target.tier for target in application.targets.values()}

    def layers(self) -> Layers:
        """The rule is piecewise linear, so it runs in the JVM as a network.

        The edge scores 0, and a cloud target the room on its link: budget - max(up, down), where
        max(up, down) = relu(up - down) + relu(down). A last unit vetoes the cloud for light tasks.
        """
        targets, features = self.application.targets, self.application.features
        feature = dict(zip(features, np.eye(len(features)), strict=True))
        units = []
        scores, offsets = np.zeros((len(targets), 2 * len(targets) + 1)), np.zeros(len(targets))
        for index, (name, target) in enumerate(targets.items()):
            up, down = feature[f"{name}_upload"], feature[f"{name}_download"]
            units += [up - down, down]
            if target.tier == "cloud":
                scores[index, [2 * index, 2 * index + 1, -1]] = -1, -1, -_VETO
            offsets[index] = {"edge": 0, "cloud": self.config.budget, "local": -1}[target.tier]
        hidden = np.array([*units, -feature["length"]])
        return [(hidden, np.append(np.zeros(len(units)), self.config.light)), (scores, offsets)]
