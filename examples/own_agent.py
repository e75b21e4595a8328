"""offramp compare three-tier examples/own_agent.py:EdgeUnlessBusy randomss"""

import numpy as np

from offramp import Interface, Tier


class EdgeUnlessBusy:
    interface = Interface(actions="tier", selector="ss")

    def act(self, obs, info):
        state = info["state"]  # Arrays of [simulations, vehicles].
        busy = state.at(state.load, state.rsu) > 0.3
        return np.where(busy | (state.length_gi > 15), Tier.CLOUD, Tier.EDGE)
