"""A heuristic for attached applications that takes the least predicted service time."""

import numpy as np
from pydantic import Field

from offramp.attach import Application, Layers
from offramp.settings import Settings


class Quickest:
    """Takes any set of targets, and shuns those that are blocked or have lately refused tasks."""

    class Config(Settings):
        caution: float = Field(4, ge=0, le=1000)
        """The weight of a target's recent refusals, against 1 on its quickness."""

    def __init__(self, application: Application, config: Config) -> None:
        self.application, self.config = application, config

    def layers(self) -> Layers:
        """The rule is linear in the forecasts, so it runs in the JVM as a network."""
        names, caution = self.application.features_and_forecasts, self.config.caution
        weight = np.zeros((len(self.application.targets), len(names)))
        terms = {"quickness": 1, "refusals": -caution, "blocked": -1 - caution}
        for row, target in zip(weight, self.application.targets, strict=True):
            row[[names.index(f"{target}_{name}") for name in terms]] = list(terms.values())
        return [(weight, np.zeros(len(weight)))]
