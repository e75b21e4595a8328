"""TorchRL's multi-agent PPO on the PettingZoo environment, with `state()` for its critic.

offramp compare three-tier examples/torchrl_mappo.py:Mappo randomss
"""

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import offramp

OBS, MASK, LOGITS, VALUE = (
    ("vehicle", key) for key in ("observation", "action_mask", "logits", "v")
)


class Mappo:
    interface = offramp.Interface(selector="ss")

    def __init__(self, episodes=10):
        self.episodes = episodes

    def train(self, training):
        torch.set_num_threads(1)  # Networks this small are faster so.
        torch.manual_seed(training.seed)
        vehicles = training.scenario.vehicles
        with offramp.ParallelEnv(training.open(self.interface, 1)) as zoo:
            env = PettingZooWrapper(zoo, return_state=True)
            self.network = MLP(13, 3, num_cells=[64, 64])
            actor = ProbabilisticActor(
                TensorDictModule(self.network, [OBS], [LOGITS]),
                in_keys={"logits": LOGITS, "mask": MASK},
                out_keys=[env.action_key],
                distribution_class=MaskedCategorical,
                return_log_prob=True,
            )
            values = MLP(13 * vehicles, (vehicles, 1), num_cells=[64])
            loss = ClipPPOLoss(actor, TensorDictModule(values, ["state"], [VALUE]))
            ends = {key: ("vehicle", key) for key in ("done", "terminated")}
            loss.set_keys(reward=env.reward_key, action=env.action_key, value=VALUE, **ends)
            loss.make_value_estimator(ValueEstimators.GAE, gamma=0.8, lmbda=0.8)
            optimiser = torch.optim.Adam(loss.parameters(), 3e-3)
            for episode in range(self.episodes):
                env.set_seed(training.env_seed + episode)  # Episodes that evaluation never uses.
                with torch.no_grad():
                    batch = env.rollout(training.scenario.slots, actor)
                    loss.value_estimator(batch)
                for _ in range(10):
                    terms = loss(batch)
                    optimiser.zero_grad()
                    (
                        terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]
                    ).backward()
                    optimiser.step()
                training.progress((episode + 1) / self.episodes)

    @torch.no_grad()
    def act(self, obs, info):
        logits = self.network(torch.tensor(obs))
        return logits.masked_fill(~torch.tensor(info["action_mask"]), -torch.inf).argmax(dim=2)
