"""A head for flat actions, which mix choices and fractions."""

from collections.abc import Sequence
from math import log, pi

import numpy as np
from torch import Tensor

from offramp.compiled import compiled
from offramp.state import Array
from offramp_agents.draws import uniforms
from offramp_agents.learning import acting
from offramp_agents.learning.forward import Frozen
from offramp_agents.learning.heads import Network, entropy_of, masked_log_softmax

_MEAN_GAIN = 3.0
"""A mean is this times its output, so that small outputs reach both ends of a fraction."""
_FIRST_LOG_DEVIATION, _LEAST_LOG_DEVIATION, _MOST_LOG_DEVIATION = 0.5, -2.0, 2.5
_OVERHANG = 0.05
"""The sigmoid is stretched by this at both ends and cut, so that exactly 0 and 1 can be chosen."""
_HALF_LOG_TAU = log(2 * pi) / 2


class Mixed:
    """A softmax for each choice, and for each fraction a normal draw that a sigmoid squashes.

    Actions and masks are [envs, rows, numbers], laid out like the flat action, whose choices lie at
    `spans`. An action marks each chosen option with 1, and holds the fractions before squashing.
    The outputs are a logit or a mean for each number, and then each fraction's log deviation.
    """

    def __init__(self, numbers: int, spans: Sequence[tuple[int, int]]) -> None:
        self._numbers, self._choices = numbers, [slice(*span) for span in spans]
        chosen = {number for span in spans for number in range(*span)}
        self._fractions = np.array(sorted(set(range(numbers)) - chosen), np.intp)

    def outputs(self, mask: Array) -> int:
        """How many the network needs."""
        return self._numbers + len(self._fractions)

    def for_env(self, action: Array) -> Array:
        """Numbers from 0 to 1. A chosen option stays above the others."""
        return (0.5 + (0.5 + _OVERHANG) * np.tanh(action / 2)).clip(0, 1)

    def best(self, network: Frozen, obs: Array, mask: Array) -> Array:
        """The likeliest options, and the means."""
        outputs = acting.outputs_for(network, obs)
        action = _MEAN_GAIN * outputs[..., : self._numbers]
        for options in self._choices:
            _mark(action[..., options], acting.best_of(outputs[..., options], mask[..., options]))
        return action

    def draw(self, network: Frozen, obs: Array, mask: Array, luck: Array) -> tuple[Array, Array]:
        """Actions and their log-probabilities [envs, rows], from one uniform number for each."""
        outputs = acting.outputs_for(network, obs)
        uniform = uniforms(luck, 2 * len(self._fractions) + len(self._choices))
        action, log_prob = _draw_fractions(outputs, self._fractions, uniform)
        for index, options in enumerate(self._choices, 1):
            drawn, its_log_prob = acting.draw_from(
                outputs[..., options], mask[..., options], uniform[..., -index]
            )
            _mark(action[..., options], drawn)
            log_prob += its_log_prob
        return action, log_prob

    def evaluate(
        self, network: Network, obs: Tensor, mask: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        outputs, numbers = network(obs), self._numbers
        log_deviation = outputs[:, numbers:] + _FIRST_LOG_DEVIATION
        log_deviation = log_deviation.clamp(_LEAST_LOG_DEVIATION, _MOST_LOG_DEVIATION)
        gap = (action - _MEAN_GAIN * outputs[:, :numbers])[:, self._fractions.tolist()]
        width = log_deviation + _HALF_LOG_TAU
        log_prob = -((gap / log_deviation.exp()).square() / 2 + width).sum(dim=1)
        entropy = (width + 0.5).sum(dim=1)
        for options in self._choices:
            log_probs = masked_log_softmax(outputs[:, options].clone(), mask[:, options])
            log_prob = log_prob + (log_probs * action[:, options]).sum(dim=1)
            entropy = entropy + entropy_of(log_probs)
        return log_prob, entropy


def _mark(options: Array, chosen: Array) -> None:
    options[...] = chosen[..., None] == np.arange(options.shape[2])


@compiled
def _draw_fractions(outputs: Array, fractions: Array, uniform: Array) -> tuple[Array, Array]:
    """Each normal number comes from two uniform ones, by the Box-Muller transform."""
    envs, rows, numbers = outputs.shape[0], outputs.shape[1], outputs.shape[2] - len(fractions)
    if uniform.shape[:2] != (envs, rows) or (len(fractions) and fractions[-1] >= numbers):
        raise ValueError("The fractions or the random numbers do not fit the network's outputs.")
    action = np.zeros((envs, rows, numbers), np.float32)
    log_prob = np.zeros((envs, rows), np.float32)
    for env in range(envs):
        for row in range(rows):
            for index, number in enumerate(fractions):
                radius = np.sqrt(-2 * np.log(1 - uniform[env, row, 2 * index]))
                normal = radius * np.cos(2 * pi * uniform[env, row, 2 * index + 1])
                log_deviation = outputs[env, row, numbers + index] + _FIRST_LOG_DEVIATION
                log_deviation = min(max(log_deviation, _LEAST_LOG_DEVIATION), _MOST_LOG_DEVIATION)
                mean = _MEAN_GAIN * outputs[env, row, number]
                action[env, row, number] = mean + np.exp(log_deviation) * normal
                log_prob[env, row] -= normal**2 / 2 + log_deviation + _HALF_LOG_TAU
    return action, log_prob
