"""Double DQN, with or without a dueling head, for each vehicle or shared by all."""

from copy import deepcopy
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from offramp.envs.vector import Info
from offramp.state import Array
from offramp_agents.journal import Journal
from offramp_agents.learning.acting import MASKED, best
from offramp_agents.learning.gradients import linear_decay
from offramp_agents.learning.network_agent import NetworkAgent, NetworkConfig
from offramp_agents.learning.networks import Stack
from offramp_agents.learning.training import Training
from offramp_agents.returns import RewardScaler, with_team


class DqnConfig(NetworkConfig):
    actions: Literal["tier", "grid"] | None = None
    episodes: int = Field(1600, ge=1, le=10**8)
    envs: int = Field(32, ge=1, le=4096)
    learning_rate: float = Field(2e-3, gt=0)
    discount: float = Field(0.9, ge=0, lt=1)
    team: float = Field(0, ge=0, le=1)
    dueling: bool = True
    greedy_share: float = Field(0.9, ge=0, le=1)
    """1 - epsilon: the share of greedy actions in training, once it has risen from 0."""
    exploration_fraction: float = Field(0.3, gt=0, le=1)
    """The share of the training over which it rises."""
    buffer_size: int = Field(100_000, ge=1, le=10**7)
    """Steps of one simulation that are kept."""
    batch: int = Field(128, ge=1, le=65_536)
    update_every: int = Field(1, ge=1)
    """Steps of all simulations from one update to the next."""
    target_every: int = Field(100, ge=1)
    """Updates from one copy into the target network to the next, counted across episodes."""


class ReplayBuffer:
    """The latest transitions, as arrays [size, rows, ...]."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._added = 0
        self._columns: list[Array] = []

    def add(self, *columns: Array) -> None:
        if not self._columns:
            self._columns = [np.empty((self._size, *one.shape[1:]), one.dtype) for one in columns]
        places = (self._added + np.arange(len(columns[0]))) % self._size
        for stored, new in zip(self._columns, columns, strict=True):
            stored[places] = new
        self._added += len(places)

    def sample(self, count: int, random: np.random.Generator) -> list[Array]:
        places = random.integers(min(self._added, self._size), size=count)
        return [stored.take(places, axis=0) for stored in self._columns]

    def state_dict(self) -> dict[str, Any]:
        return {"added": self._added, "columns": [one[: self._added] for one in self._columns]}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """Into an empty one."""
        self.add(*saved["columns"])
        self._added = saved["added"]


class Dqn(NetworkAgent):
    algorithm = "dqn"
    Config = DqnConfig
    config: DqnConfig

    def act(self, obs: Array, info: Info) -> Array:
        """A dueling head adds the same to every choice, so its advantages alone decide."""
        return best(self.network.frozen(), obs, info["action_mask"])

    def _train(self, training: Training, generator: torch.Generator) -> None:
        config = self.config
        random = np.random.default_rng(training.seed)
        replay, scale = ReplayBuffer(config.buffer_size), RewardScaler(config.discount)
        with training.open(self.interface, min(config.envs, config.episodes)) as env:
            obs, info = env.reset(seed=training.env_seed)
            outputs = info["action_mask"].shape[2] + config.dueling
            self.network = self._policy_network(obs, outputs, 0.1, generator)
            target = deepcopy(self.network).requires_grad_(False)
            optimiser = torch.optim.Adam(self.network.parameters(), fused=True)
            steps = episodes = points = 0
            done = 0.0
            journal = Journal(env)

            # What a snapshot holds, and the way back to it.
            parts: dict[str, Any] = {"network": self.network, "target": target}
            parts |= {"optimiser": optimiser, "replay": replay, "scale": scale}

            def state() -> dict[str, Any]:
                return {name: part.state_dict() for name, part in parts.items()} | {
                    "journal": journal.state_dict(),
                    "random": random.bit_generator.state,
                    "counts": (steps, episodes, points, done),
                }

            if saved := training.resume():
                for name, part in parts.items():
                    part.load_state_dict(saved.pop(name))
                random.bit_generator.state = saved["random"]
                steps, episodes, points, done = saved["counts"]
                obs, info = journal.replay(saved["journal"])

            while done < 1:
                # Act, and keep the transition.
                action, acted = self._epsilon_greedy(obs, info, done, random), info["active"]
                next_obs, reward, _, truncated, info = journal.step(action)
                reward = with_team(reward, reward, config.team)
                if config.scale_rewards:
                    reward = scale(reward, truncated[:, 0])
                scalars = np.stack([reward, acted], axis=2, dtype=np.float32)
                final: tuple[Any, Any] = (
                    info.get("final_obs", next_obs),
                    info.get("final_action_mask", info["action_mask"]),
                )
                replay.add(obs, action[..., None], scalars, *final)
                obs, steps, episodes = next_obs, steps + 1, episodes + int(truncated[:, 0].sum())

                # Learn.
                if steps % config.update_every == 0:
                    linear_decay(optimiser, config.learning_rate, done)
                    self._update(replay.sample(config.batch, random), target, optimiser)
                if steps % (config.update_every * config.target_every) == 0:
                    target.load_state_dict(self.network.state_dict())

                # Report.
                begun = float(info["state"].slot.sum()) / env.scenario.slots
                done = min(1.0, (episodes + begun) / config.episodes)
                if done * 100 >= points + 1:
                    points += 1
                    training.progress(done)
                training.snapshot(state)

    def _epsilon_greedy(
        self, obs: Array, info: Info, done: float, random: np.random.Generator
    ) -> Array:
        """Asks torch, since weights that change at every step are not worth freezing."""
        config, split, mask = self.config, self.network.split, info["action_mask"]
        with torch.inference_mode():
            action = Stack.join(self._greedy(split(obs), split(mask)), obs.shape[:2]).numpy().copy()
        greedy_share = config.greedy_share * min(1, done / config.exploration_fraction)
        exploring = random.random(action.shape) >= greedy_share
        allowed = mask[exploring]
        action[exploring] = (random.random(allowed.shape, np.float32) + allowed).argmax(axis=1)
        return action

    def _update(self, sample: list[Array], target: Stack, optimiser: torch.optim.Optimizer) -> None:
        """The double-DQN loss, for partial Eq. 26 to 28. A time limit does not end a return."""
        obs, action, scalars, next_obs, next_mask = map(self.network.split, sample)
        reward, acted = scalars.unbind(dim=1)
        with torch.no_grad():
            next_action = self._greedy(next_obs, next_mask)[:, None]
            next_value = self._q_values(target, next_obs).gather(1, next_action)[:, 0]
        value = self._q_values(self.network, obs).gather(1, action)[:, 0]
        td_error = value - (reward + self.config.discount * next_value)
        optimiser.zero_grad()
        (td_error.square() * acted).mean(dim=1).sum().backward()
        optimiser.step()

    def _greedy(self, obs: Tensor, mask: Tensor) -> Tensor:
        """[copies, batch]"""
        return torch.where(mask, self._q_values(self.network, obs), MASKED).max(dim=1)[1]

    def _q_values(self, network: Stack, obs: Tensor) -> Tensor:
        """[copies, choices, batch]"""
        outputs: Tensor = network(obs)
        if not self.config.dueling:
            return outputs
        value, advantage = outputs[:, :1], outputs[:, 1:]
        return advantage + (value - advantage.mean(dim=1, keepdim=True))
