"""Stable-Baselines3's PPO on the Gymnasium environment, deciding one task at a time.

offramp compare three-tier examples/sb3_ppo.py:Ppo randomss

It shows how to plug in a library. For a baseline, use the bundled agent sb3:ppo.
"""

import torch
from stable_baselines3 import PPO

import offramp


class Ppo:
    # The shaped reward comes with the decision, so it needs no look ahead: gamma is 0.
    interface = offramp.Interface(pace="task", selector="ss", reward="shaped")

    def __init__(self, steps=20_000):
        self.steps = steps

    def train(self, training):
        torch.set_num_threads(1)  # Networks this small are faster so.
        with offramp.GymnasiumEnv(training.open(self.interface, 1)) as env:
            self.model = PPO(
                "MlpPolicy",
                env,
                learning_rate=3e-3,
                n_steps=1024,
                batch_size=256,
                gamma=0,
                seed=training.seed,
                device="cpu",
            )
            self.model.get_env().seed(training.env_seed)  # Episodes that evaluation never uses.
            self.model.learn(self.steps)

    def act(self, obs, info):
        return self.model.predict(obs[:, 0], deterministic=True)[0][:, None]
