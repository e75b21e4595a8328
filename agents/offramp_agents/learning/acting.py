"""A network's outputs and choices for a batch of observations, as compiled loops.

`obs` is [envs, rows, features] and `mask` is [envs, rows, choices]. The network has a copy for each
row, or one for all.
"""

import numpy as np

from offramp.compiled import compiled
from offramp.state import Array
from offramp_agents.learning.forward import Frozen, forward, workspace

MASKED = -1e9
"""In place of the output for a choice that is not allowed."""


def outputs_for(network: Frozen, obs: Array) -> Array:
    """[envs, rows, outputs]"""
    return _outputs(*network, np.ascontiguousarray(obs, np.float32))


def best(network: Frozen, obs: Array, mask: Array) -> Array:
    """The allowed choices [envs, rows] with the highest outputs, which are the network's last."""
    return best_of(outputs_for(network, obs), mask)


def draw(network: Frozen, obs: Array, mask: Array, uniform: Array) -> tuple[Array, Array]:
    """Choices from the softmax and their log-probabilities, both [envs, rows] like `uniform`."""
    return draw_from(outputs_for(network, obs), mask, uniform)


@compiled
def _outputs(parameters: Array, widths: Array, obs: Array) -> Array:
    network, copies = Frozen(parameters, widths), len(parameters)
    envs, rows, features = obs.shape
    if copies != 1 and copies != rows:
        raise ValueError("The observation has not one row for each network.")
    inputs = obs.reshape(-1, copies, features)
    outputs = np.empty((len(inputs), copies, widths[-1]), np.float32)
    work = workspace(network)
    for copy in range(copies):
        forward(network, copy, inputs[:, copy], outputs[:, copy], work)
    return outputs.reshape(envs, rows, widths[-1])


@compiled
def best_of(outputs: Array, mask: Array) -> Array:
    envs, rows, choices = mask.shape
    first = outputs.shape[2] - choices
    if outputs.shape[:2] != (envs, rows) or first < 0:
        raise ValueError("The mask does not fit the network's outputs.")
    action = np.zeros((envs, rows), np.int64)
    for env in range(envs):
        for row in range(rows):
            highest = -np.inf
            for choice in range(choices):
                if mask[env, row, choice] and outputs[env, row, first + choice] > highest:
                    action[env, row], highest = choice, outputs[env, row, first + choice]
    return action


@compiled
def draw_from(outputs: Array, mask: Array, uniform: Array) -> tuple[Array, Array]:
    envs, rows, choices = outputs.shape
    if mask.shape != outputs.shape or uniform.shape != (envs, rows):
        raise ValueError("The mask or the random numbers do not fit the network's outputs.")
    action, log_prob = np.zeros((envs, rows), np.int64), np.empty((envs, rows), np.float32)
    logits, upto = np.empty(choices, np.float32), np.empty(choices)
    for env in range(envs):
        for row in range(rows):
            highest, total, drawn = -np.inf, 0.0, 0
            for choice in range(choices):
                logits[choice] = outputs[env, row, choice] if mask[env, row, choice] else MASKED
                highest = max(highest, logits[choice])
            for choice in range(choices):
                total += np.exp(np.float32(logits[choice] - highest))
                upto[choice] = total
            while drawn < choices - 1 and upto[drawn] <= uniform[env, row] * total:
                drawn += 1
            action[env, row], log_prob[env, row] = drawn, logits[drawn] - highest - np.log(total)
    return action, log_prob
