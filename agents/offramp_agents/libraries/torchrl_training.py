"""What TorchRL's agents share: each vehicle is an agent, and they learn from a replay buffer.

TorchRL has the losses, networks, exploration and buffer, and leaves the loop to its user.
"""

import logging
from abc import abstractmethod
from math import ceil
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from tensordict import TensorDict, TensorDictBase
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import ExplorationType, set_exploration_type
from torchrl.modules import MultiAgentMLP
from torchrl.objectives import LossModule, SoftUpdate

from offramp import VectorEnv
from offramp.envs.vector import Info
from offramp.state import Array
from offramp_agents.learning.gradients import linear_decay
from offramp_agents.learning.network_agent import Widths
from offramp_agents.learning.training import Training
from offramp_agents.libraries.agent import CLIP, LibraryAgent, LibraryConfig
from offramp_agents.returns import RunningMoments

logging.getLogger("torchrl").setLevel(logging.WARNING)  # Or each buffer prints a line.


class TorchRlConfig(LibraryConfig):
    """The names are TorchRL's. Any other setting goes to the loss."""

    envs: int = Field(4, ge=1, le=4096)
    lr: float = Field(2e-3, gt=0)
    weight_decay: float = Field(0, ge=0)
    gamma: float = Field(0.8, ge=0, lt=1)
    tau: float = Field(0.02, gt=0, le=1)
    batch_size: int = Field(32, ge=1, le=65_536)
    """In steps, each with every vehicle's decision."""
    buffer_size: int = Field(20_000, ge=1, le=10**7)
    updates: int = Field(10, ge=1, le=10_000)
    """Gradient steps for each episode."""
    max_grad_norm: float = Field(10, gt=0)
    num_cells: Widths = Field((64, 64), min_length=1, max_length=8)
    share_params: bool = True
    """One policy for all vehicles, which then serves any fleet size, or one for each."""


class TorchRlAgent(LibraryAgent):
    """A task's realised reward goes to the decision that placed it, once the episode is over."""

    pace = "slot"
    config: TorchRlConfig
    team_reward: ClassVar[bool] = False
    """Whether the loss takes the sum of the vehicles' rewards, or each one's own."""

    @abstractmethod
    def _loss(self, policy: torch.nn.Module, features: int) -> LossModule: ...

    @abstractmethod
    def _actor(self, features: int) -> torch.nn.Module:
        """From "observation", and any "mask", to "action"."""

    def _exploration(self, rounds: int) -> Any:
        """None if the policy draws its own actions. Its `step` is called after each round."""
        return None

    def _network(self, features: int, outputs: int) -> MultiAgentMLP:
        return MultiAgentMLP(
            features,
            outputs,
            self.scenario.vehicles,
            centralized=False,
            share_params=self.config.share_params,
            num_cells=list(self.config.num_cells),
            activation_class=torch.nn.ReLU,
        )

    def _fresh_policy(self, features: int) -> torch.nn.Module:
        self._loss(self._actor(features), features)  # It checks its settings.
        return self._actor(features)

    def _given(self, seen: Array, info: Info) -> TensorDictBase:
        """What the policy reads: [envs, rows]."""
        given = {"observation": torch.from_numpy(seen)}
        if self.chooses:
            given["mask"] = torch.from_numpy(self.open_choices(info))
        return TensorDict(given, seen.shape[:2])

    def _decide(self, seen: Array, info: Info) -> Array:
        with set_exploration_type(ExplorationType.DETERMINISTIC):
            return self.policy(self._given(seen, info))["action"].numpy()

    def _train(self, training: Training) -> None:
        config = self.config
        envs = min(config.envs, config.episodes)
        rounds = ceil(config.episodes / envs)
        with training.open(self.interface, envs, autoreset=False) as env:
            features = env.reset(seed=training.env_seed)[0].shape[2]
            self.mean, self.variance = np.zeros(features), np.ones(features)
            seen, earned = [RunningMoments() for _ in range(features)], RunningMoments()
            self.policy, explore = self._actor(features), self._exploration(rounds)
            loss = self._loss(self.policy, features)
            loss.make_value_estimator(gamma=config.gamma)
            targets = SoftUpdate(loss, tau=config.tau)
            optimiser = torch.optim.Adam(
                loss.parameters(), weight_decay=config.weight_decay, fused=True
            )
            buffer = ReplayBuffer(storage=LazyTensorStorage(config.buffer_size))

            for number in range(rounds):
                steps = self._play(env, number, explore)
                buffer.extend(steps[-config.buffer_size :])
                earned.add(steps["next", "reward"].numpy())
                for moments, column in zip(seen, steps["observation"].unbind(2), strict=True):
                    moments.add(column.numpy())
                self.mean = np.array([moments.mean for moments in seen])
                self.variance = np.array([moments.deviation**2 for moments in seen])

                linear_decay(optimiser, config.lr, number / rounds if config.decay else 0)
                for _ in range(config.updates * envs):
                    terms = loss(self._prepared(buffer.sample(config.batch_size), earned))
                    optimiser.zero_grad()
                    torch.autograd.backward(
                        [one for key, one in terms.items() if key.startswith("loss")]
                    )
                    torch.nn.utils.clip_grad_norm_(
                        optimiser.param_groups[0]["params"], config.max_grad_norm
                    )
                    optimiser.step()
                    targets.step()
                if explore is not None:
                    explore.step()
                training.progress((number + 1) / rounds)

    @torch.no_grad()
    def _play(
        self, env: VectorEnv, episode: int, explore: torch.nn.Module | None
    ) -> TensorDictBase:
        """That episode of each simulation, as a list of transitions [steps], not standardised."""
        obs, info = env.restart(episode)
        states, actions, live, credits = [self._given(obs, info)], [], [], []
        while not (over := info["state"].over).all():
            with set_exploration_type(ExplorationType.RANDOM):
                decided = self.policy(self._given(self.standardised(obs), info))
                action = (decided if explore is None else explore(decided))["action"]
            live.append(~over)
            obs, _, _, _, info = env.step(self.for_scheme(action.numpy(), info))
            states.append(self._given(obs, info))
            actions.append(action)
            credits.append(info["credit"])
        simulation, step, row, value = map(np.concatenate, zip(*credits, strict=True))
        reward = np.zeros((len(live), env.num_envs, env.rows, 1), np.float32)
        reward[step, simulation, row, 0] = self.compressed(value)
        path = TensorDict.stack(states)
        steps = path[:-1].set("action", torch.stack(actions))
        steps["next"] = path[1:].set("reward", torch.from_numpy(reward))
        return TensorDict(steps[torch.from_numpy(np.stack(live))].to_dict(), [int(np.sum(live))])

    def _prepared(self, steps: TensorDictBase, earned: RunningMoments) -> TensorDictBase:
        """Standardised by the moments so far. A time limit does not end a return."""
        for key in ("observation", ("next", "observation")):
            steps[key] = torch.from_numpy(self.standardised(steps[key].numpy()))
        reward = ((steps["next", "reward"] - earned.mean) / earned.deviation).clamp(-CLIP, CLIP)
        steps["next", "reward"] = reward = reward.sum(dim=1) if self.team_reward else reward
        never = torch.zeros_like(reward, dtype=torch.bool)
        steps["next", "done"] = steps["next", "terminated"] = never
        return steps
