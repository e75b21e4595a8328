"""TorchRL's multi-agent algorithms, each put together from the library's parts."""

from collections.abc import Mapping
from math import ceil
from typing import Any, ClassVar

import torch
from pydantic import Field
from tensordict.nn import NormalParamExtractor, TensorDictModule, TensorDictSequential
from torch import Tensor, nn
from torchrl.data import Bounded, Categorical
from torchrl.modules import (
    MLP,
    AdditiveGaussianModule,
    EGreedyModule,
    ProbabilisticActor,
    QMixer,
    QValueModule,
    TanhNormal,
    VDNMixer,
)
from torchrl.objectives import DDPGLoss, LossModule, QMixerLoss, SACLoss

from offramp_agents.libraries.agent import CONTROLS_IN_LEVELS
from offramp_agents.libraries.torchrl_training import TorchRlAgent, TorchRlConfig


class _CentralCritic(nn.Module):
    """Q_i(all observations, all actions) for each vehicle i, with parameters that all share.

    It is told i by that vehicle's own observation and action. The part of the first layer that
    reads the whole fleet is the same for every i, so it is computed once.
    """

    def __init__(self, inputs: int, vehicles: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, widths[0])
        self.fleet = nn.Linear(vehicles * inputs, widths[0], bias=False)
        self.rest = MLP(widths[0], 1, num_cells=list(widths[1:]), activation_class=nn.ReLU)

    def forward(self, observation: Tensor, action: Tensor) -> Tensor:
        """[batch, vehicles, ...] to [batch, vehicles, 1]"""
        each = torch.cat([observation, action], dim=-1)
        fleet = self.fleet(each.flatten(-2)).unsqueeze(-2) / each.shape[-2]
        return self.rest(torch.relu(self.own(each) + fleet))


class _ActorCritic(TorchRlAgent):
    takes = "numbers"
    reserved = ("actor_network", "value_network", "qvalue_network", "action_spec")

    @property
    def _spec(self) -> Bounded:
        return Bounded(-1, 1, (self.outputs,))

    def _critic(self, features: int) -> TensorDictModule:
        critic = _CentralCritic(
            features + self.outputs, self.scenario.vehicles, self.config.num_cells
        )
        return TensorDictModule(critic, ["observation", "action"], ["state_action_value"])


class MaddpgConfig(TorchRlConfig):
    lr: float = Field(1e-3, gt=0)
    weight_decay: float = Field(1e-5, ge=0)
    updates: int = Field(20, ge=1, le=10_000)
    sigma_init: float = Field(0.6, gt=0)
    sigma_end: float = Field(0.1, ge=0)
    """The exploration noise, on actions from -1 to 1. It falls over half of the training."""


class Maddpg(_ActorCritic):
    algorithm = "torchrl:maddpg"
    usual_controls = ()  # With them, it ends up sending every task whole.
    receiver = DDPGLoss
    defaults: ClassVar[Mapping[str, Any]] = {"delay_actor": True}
    Config = MaddpgConfig
    config: MaddpgConfig

    def _actor(self, features: int) -> nn.Module:
        network = nn.Sequential(self._network(features, self.outputs), nn.Tanh())
        return TensorDictModule(network, ["observation"], ["action"])

    def _exploration(self, rounds: int) -> nn.Module:
        config = self.config
        return AdditiveGaussianModule(
            self._spec, config.sigma_init, config.sigma_end, ceil(rounds / 2)
        )

    def _loss(self, policy: Any, features: int) -> LossModule:
        return DDPGLoss(policy, self._critic(features), **self.config.library)


class Masac(_ActorCritic):
    algorithm = "torchrl:masac"
    receiver = SACLoss
    defaults: ClassVar[Mapping[str, Any]] = {"alpha_init": 0.02, "loss_function": "l2"}
    Config = TorchRlConfig

    def _actor(self, features: int) -> nn.Module:
        network = nn.Sequential(self._network(features, 2 * self.outputs), NormalParamExtractor())
        return ProbabilisticActor(
            TensorDictModule(network, ["observation"], ["loc", "scale"]),
            in_keys=["loc", "scale"],
            distribution_class=TanhNormal,
            distribution_kwargs={"event_dims": 1},
            return_log_prob=True,
        )

    def _loss(self, policy: Any, features: int) -> LossModule:
        critic = self._critic(features)
        return SACLoss(policy, critic, action_spec=self._spec, **self.config.library)


class VdnConfig(TorchRlConfig):
    gamma: float = Field(0.5, ge=0, lt=1)
    batch_size: int = Field(64, ge=1, le=65_536)
    eps_init: float = Field(1.0, ge=0, le=1)
    eps_end: float = Field(0.05, ge=0, le=1)
    """The share of random choices. It falls over half of the training."""


class Vdn(TorchRlAgent):
    algorithm = "torchrl:vdn"
    takes = "choices"
    usual_controls = CONTROLS_IN_LEVELS
    receiver = QMixerLoss
    reserved = ("local_value_network", "mixer_network", "action_space")
    team_reward = True
    Config = VdnConfig
    config: VdnConfig

    def _actor(self, features: int) -> nn.Module:
        network = self._network(features, self.outputs)
        return TensorDictSequential(
            TensorDictModule(network, ["observation"], ["action_value"]),
            QValueModule(
                "categorical", action_mask_key="mask", out_keys=["action", "action_value", "chosen"]
            ),
        )

    def _exploration(self, rounds: int) -> nn.Module:
        config, spec = self.config, Categorical(self.outputs)
        return EGreedyModule(
            spec, config.eps_init, config.eps_end, ceil(rounds / 2), action_mask_key="mask"
        )

    def _mixer(self, features: int) -> TensorDictModule:
        return TensorDictModule(VDNMixer(self.scenario.vehicles, "cpu"), ["chosen"], ["team"])

    def _loss(self, policy: Any, features: int) -> LossModule:
        mixer = self._mixer(features)
        loss = QMixerLoss(policy, mixer, action_space="categorical", **self.config.library)
        loss.set_keys(
            action="action", action_value="action_value", local_value="chosen", global_value="team"
        )
        return loss


class QmixConfig(VdnConfig):
    mixing_embed_dim: int = Field(8, ge=1, le=1024)


class Qmix(Vdn):
    algorithm = "torchrl:qmix"
    Config = QmixConfig
    config: QmixConfig

    def _mixer(self, features: int) -> TensorDictModule:
        """Its state is all vehicles' observations."""
        vehicles = self.scenario.vehicles
        mixer = QMixer((vehicles, features), self.config.mixing_embed_dim, vehicles, "cpu")
        return TensorDictModule(mixer, ["chosen", "observation"], ["team"])
