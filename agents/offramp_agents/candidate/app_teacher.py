"""The policy that candidate-ppo first imitates on an application: a stock one, or a rule."""

from typing import NamedTuple

import numpy as np

from offramp.attach import Application, Layers
from offramp.attach.deciders import Decider
from offramp.errors import SettingError, SimulatorError, look_up
from offramp.state import Array
from offramp_agents.candidate.app_credit import CreditConfig, Prices, merit, priced
from offramp_agents.candidate.app_episode import Episode, play_episode
from offramp_agents.rules.link_budget import LinkBudget
from offramp_agents.rules.quickest import Quickest

BEST = "best"
_SHARPNESS = 10
"""Turns a rule's scores into advice, whose softmax the network learns."""
_LEAST_ADVICE = -3
"""Below the best. A target that is vetoed harder would never be tried again."""
_NEVER_DRAWN = 1e6
"""Scores times this leave a draw no choice."""


class Course(NamedTuple):
    """What a training learns from on one application."""

    teacher: Decider
    prices: Prices


def _reading_forecasts(layers: Layers, application: Application) -> Layers:
    (weight, bias), *rest = layers
    unread = len(application.features_and_forecasts) - weight.shape[1]
    return [(np.pad(weight, ((0, 0), (0, unread))), bias), *rest]


def teachers(application: Application) -> dict[str, Decider]:
    """All that can act on the application, by their names as agents."""
    rules = {"quickest": Quickest(application, Quickest.Config()).layers()}
    if LinkBudget.fits(application):
        rules["link-budget"] = LinkBudget(application, LinkBudget.Config()).layers()
    found = {f"stock:{name}": Decider(policy=name) for name in application.stock_policies()}
    for name, layers in rules.items():
        *hidden, (weight, bias) = _reading_forecasts(layers, application)
        sure = [*hidden, (_NEVER_DRAWN * weight, _NEVER_DRAWN * bias)]
        found[name] = Decider(network=sure, drawn=True)
    return found


def _trial(name: str, teacher: Decider, application: Application, seed: int) -> Episode:
    try:
        return play_episode(application, teacher, seed)
    except SimulatorError as error:
        raise SimulatorError(
            f"{error} This was a trial of {name}; set `teacher` to try only another one."
        ) from None


def find_course(name: str, application: Application, config: CreditConfig, seed: int) -> Course:
    """Tries the teacher of that name or, for `BEST`, all of them, on the same episode."""
    known = teachers(application)
    if name != BEST:
        known = {name: look_up("teacher", name, known)}
    trials = {key: _trial(key, one, application, seed) for key, one in known.items()}
    trials = {key: one for key, one in trials.items() if (one.ended.target >= 0).all()}
    if not trials:
        raise SettingError(f"The teacher {name} chose outside of `targets`.")
    stock = [one for key, one in trials.items() if "policy" in known[key]]
    prices = priced(config, stock or list(trials.values()))
    return Course(known[max(trials, key=lambda key: merit(trials[key], prices))], prices)


def advice(teacher: Decider, episode: Episode) -> Array:
    """[tasks, targets]. A stock policy cannot be asked later, so it must have played `episode`."""
    if "policy" in teacher:
        taken = episode.ended.target[:, None] == np.arange(len(episode.application.targets))
        return np.where(taken, 0, _LEAST_ADVICE).astype(np.float32)
    *hidden, (last, last_bias) = teacher["network"]
    values = episode.obs
    for weight, bias in hidden:
        values = np.maximum(values @ weight.T + bias, 0)
    scores = _SHARPNESS / _NEVER_DRAWN * (values @ last.T + last_bias)
    return (scores - scores.max(axis=1, keepdims=True)).clip(_LEAST_ADVICE).astype(np.float32)
