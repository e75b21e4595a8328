"""MAPPO: actors that each see their own observation, and a critic that sees them all.

IPPO is the same with a critic that sees only one actor's observation.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import ceil
from typing import Any, cast

import numpy as np
import torch
from pydantic import Field

from offramp import Interface, Scenario, SettingError, VectorEnv
from offramp.action_forms import FlatActions
from offramp.actions import SCHEMES
from offramp.envs.vector import Info
from offramp.resource_observation import largest_task
from offramp.state import Array
from offramp_agents.learning.checkpoint import Description
from offramp_agents.learning.heads import Choices
from offramp_agents.learning.mixed_head import Mixed
from offramp_agents.learning.network_agent import NetworkAgent, NetworkConfig, Widths
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.ppo import Critic, Ppo, Trajectories, View
from offramp_agents.learning.training import Training
from offramp_agents.returns import RewardScaler, softened, with_team


class MappoConfig(NetworkConfig):
    controls: str | tuple[str, ...] = ()
    """Those that it learns to set: names, or `all`."""
    episodes: int = Field(1600, ge=1, le=10**8)
    envs: int = Field(32, ge=1, le=4096)
    learning_rate: float = Field(3e-3, gt=0)
    discount: float = Field(0.8, ge=0, lt=1)
    team: float = Field(0.3, ge=0, le=1)
    team_advantage: float = Field(0, ge=0, le=1)
    """A decision's weight on the advantages of the other decisions of its step."""
    soften: float = Field(0, ge=0)
    """Rewards beyond this size grow only like a logarithm in training. 0 turns that off."""
    gae_lambda: float = Field(0.8, ge=0, le=1)
    clip: float = Field(0.2, gt=0)
    entropy: float = Field(0.01, ge=0)
    """The weight of the entropy bonus."""
    epochs: int = Field(2, ge=1, le=100)
    minibatches: int = Field(8, ge=1, le=1000)
    critic: View = "joint"
    critic_hidden: Widths = Field((128, 128), max_length=8)
    sample: bool = False
    """Whether the trained policy draws its actions, or takes the likeliest."""


def _defaults_for(scenario: Scenario) -> dict[str, Any]:
    """Those that differ from the above, which they do on a scenario with an `objective`."""
    if (objective := scenario.objective) is None:
        return {}
    _, _, deadline_s = largest_task(scenario)
    # Under interference a bad upload jams later slots, and the whole team's advantage is too noisy.
    interfering = scenario.radio.v2i.sharing == "channels"
    return {
        "controls": "all",
        "shared": True,
        "episodes": 6400,
        "envs": 16,
        "epochs": 1,
        "discount": 0.8 if interfering else 0.0,
        "team": 0.0,
        "team_advantage": 0.2 if interfering else 1.0,
        "soften": max(objective.delay * deadline_s, objective.late),
        "entropy": 0.0,
        "critic": "pooled",
        "critic_hidden": (64, 64),
    }


@dataclass
class Rollout(Trajectories):
    """An episode of each simulation, with its rewards [steps, envs, rows] in two orders."""

    reward: Array
    """By the step in which it was given."""
    credit: Array
    """By the step of the decision that earned it."""


class Mappo(NetworkAgent):
    algorithm = "mappo"
    in_place_of_offload = "spread"
    Config = MappoConfig
    config: MappoConfig
    threads: int | None = 1
    """For updates; None means the cores."""

    def __init__(self, scenario: Scenario, config: MappoConfig) -> None:
        given = {key: getattr(config, key) for key in config.model_fields_set}
        config = config.model_copy(update=_defaults_for(scenario) | given)
        super().__init__(scenario, config)
        self.config = config.model_copy(update={"controls": self.interface.controls})

    def _plain_interface(self, scenario: Scenario) -> Interface:
        """Flat, unless all that it decides is one choice."""
        interface = replace(super()._plain_interface(scenario), controls=self.config.controls)
        interface = interface.completed(scenario)
        fractions = SCHEMES[str(interface.actions)].shape
        return replace(interface, flat=bool(fractions or interface.controls))

    def restore(self, description: Description, weights: dict[str, Any]) -> None:
        trained = tuple(description.config.get("controls", ()))
        if "controls" not in description.config:  # From before there were any.
            self.interface = replace(self.interface, controls=(), flat=False)
        if self.interface.controls != trained:
            raise SettingError(f"it was trained with controls=[{','.join(trained)}]")
        super().restore(description, weights)

    @cached_property
    def _form(self) -> FlatActions:
        return cast(FlatActions, self.scenario.wiring(self.interface).scheme)

    @cached_property
    def head(self) -> Choices | Mixed:
        return Mixed(self._form.shape[0], self._form.spans) if self.interface.flat else Choices()

    def _mask(self, obs: Array, info: Info) -> Array:
        mask: Array = info["action_mask"]
        return self._form.open_numbers(mask, obs.shape[:2]) if self.interface.flat else mask

    def act(self, obs: Array, info: Info) -> Array:
        mask = self._mask(obs, info)
        if self.config.sample:
            return self.head.for_env(self._draw(obs, mask, info["state"].luck)[0])
        return self.head.for_env(self.head.best(self.network.frozen(), obs, mask))

    def _draw(self, obs: Array, mask: Array, luck: Array) -> tuple[Array, Array]:
        """Draws with the episode's own random numbers, so that no batch or host changes them."""
        return self.head.draw(self.network.frozen(), obs, mask, luck)

    def _train(self, training: Training, generator: torch.Generator) -> None:
        config, self.threads = self.config, training.threads
        rounds = ceil(config.episodes / config.envs)
        with training.open(self.interface, config.envs, autoreset=False) as env:
            obs, info = env.reset(seed=training.env_seed)
            self.prepare(obs, self.head.outputs(self._mask(obs, info)), generator)
            first = 0
            if saved := training.resume():
                first = saved["rounds"]
                self.load_state_dict(saved["learner"])
                obs, info = env.restart(first)
            for number in range(first, rounds):
                self.update(self._roll_out(env, obs, info), number / rounds)
                training.progress((number + 1) / rounds)
                training.snapshot(partial(self._snapshot, number + 1))
                obs, info = env.reset()

    def prepare(self, obs: Array, outputs: int, generator: torch.Generator) -> None:
        """Makes fresh networks for observations shaped like `obs` [envs, rows, features]."""
        config = self.config
        _, rows, features = obs.shape
        self.network = self._policy_network(obs, outputs, 0.01, generator)
        joint = config.critic == "joint"
        self._values = 1 if joint and config.team == 1 else rows
        inputs = features * {"joint": rows, "pooled": 2, "local": 1}[config.critic]
        widths = (inputs, *config.critic_hidden, self._values if joint else 1)
        critic = Stack(1, widths, 0.1, generator, self.device)
        self._critic = Critic(critic, config.discount, config.gae_lambda, config.critic)
        self._ppo = Ppo(
            self.network,
            self.head,
            self._critic,
            generator,
            learning_rate=config.learning_rate,
            clip=config.clip,
            entropy=config.entropy,
            epochs=config.epochs,
            threads=self.threads,
        )
        self._scale = RewardScaler(config.discount)

    def _roll_out(self, env: VectorEnv, obs: Array, info: Info) -> Rollout:
        """Plays each simulation's episode to its end."""
        seen, steps, credits = [obs], [], []
        while (live := ~info["state"].over).any():
            mask, acted = self._mask(obs, info), info["active"] & live[:, None]
            action, log_prob = self._draw(obs, mask, info["state"].luck)
            obs, reward, _, _, info = env.step(self.head.for_env(action))
            seen.append(obs)
            steps.append((mask, action, log_prob, acted, live, reward))
            credits.append(info["credit"])
        mask, action, log_prob, acted, live, reward = map(np.stack, zip(*steps, strict=True))
        envs, step, row, value = map(np.concatenate, zip(*credits, strict=True))
        credit = np.zeros_like(reward)
        credit[step, envs, row] = value
        return Rollout(np.stack(seen), mask, action, log_prob, acted, live, reward, credit)

    def update(self, rollout: Rollout, done: float) -> None:
        """One round of PPO, when the share `done` of the training lies behind."""
        config, credit = self.config, rollout.credit
        if config.soften:  # Or the few uploads that stall for minutes would drown all the others.
            credit = softened(credit, config.soften)
        # A decision also slows tasks that were decided before it, so the team's rewards count
        # when they are given. The vehicle's own go to the decision, which has less noise.
        reward = with_team(credit, rollout.reward, config.team)[..., : self._values]
        if config.scale_rewards:
            last = np.append(~rollout.live[1:], np.ones_like(rollout.live[:1]), axis=0)
            reward = np.stack(list(map(self._scale, reward, last, strict=True)))
        batch = ceil(rollout.live.sum() / config.minibatches)
        self._ppo.update(self._critic.samples(rollout, reward, config.team_advantage), batch, done)

    def _snapshot(self, rounds: int) -> dict[str, Any]:
        return {"rounds": rounds, "learner": self.state_dict()}

    def state_dict(self) -> dict[str, Any]:
        """All that `update` changes."""
        return self._ppo.state_dict() | {"scale": self._scale.state_dict()}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """After `prepare`."""
        self._ppo.load_state_dict(saved)
        self._scale.load_state_dict(saved["scale"])
