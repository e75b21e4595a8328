"""Reaches the predictions that only compiled loops can call."""

import numpy as np

from offramp import forecast, prediction
from offramp.compiled import compiled
from offramp.earliest import cost_s


@compiled
def _lone_j(facts, row, server):
    way = prediction.route(facts, 0, row, server)
    return prediction.energy_j(facts, 0, row, server, way, prediction.upload_s(way, 1))


def predicted_j(state, server, controls=None):
    """The energy of each row's whole task on its server, alone on the radio, in one simulation."""
    facts = prediction.controlled_facts(state, controls or {})
    return np.array([_lone_j(facts, row, int(one)) for row, one in enumerate(server[0])])


@compiled
def _forecast_s(facts, traffic, server):
    ahead = forecast.forecast_of(facts, traffic, 0, 0)
    outlook = forecast.outlook_at(facts, traffic, ahead, 0, server)
    return cost_s(ahead, outlook, facts.length_gi[0, 0])


def forecast_s(state, server):
    """When `greedy` expects the first vehicle's task to finish there."""
    return _forecast_s(prediction.facts_of(state), forecast.traffic_of(state), int(server))
