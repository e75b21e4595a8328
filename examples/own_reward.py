"""The bundled MAPPO, trained on a reward of your own.

offramp compare three-tier examples/own_reward.py:ThriftyMappo,selector=ss-live mappo
"""

from dataclasses import replace

from offramp_agents.mappo import Mappo


def thrifty(outcomes):
    return outcomes.qoe - 0.1 * outcomes.energy_j


class ThriftyMappo(Mappo):
    def __init__(self, scenario, config):
        super().__init__(scenario, config)
        self.interface = replace(self.interface, reward=thrifty)
