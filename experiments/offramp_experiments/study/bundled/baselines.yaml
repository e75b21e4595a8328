# The algorithms of Stable-Baselines3 and TorchRL beside our learners and rules.
# It needs the extra `baselines`. mappo and ippo update more often here, to suit the short budget.
seeds: [0, 1, 2]
episodes: 20
notes:
  - Every learner trains on 320,000 decisions. That is a short budget, so the figures show what each
    learns quickly, and not the best that it can reach.
experiments:
  - name: Highway
    scenario: highway
    agents:
      - sb3:ppo,episodes=160
      - sb3:dqn,episodes=160
      - sb3:ddpg,episodes=160
      - sb3:td3,episodes=160
      - sb3:sac,episodes=160
      - torchrl:maddpg,episodes=160
      - torchrl:masac,episodes=160
      - torchrl:qmix,episodes=160
      - torchrl:vdn,episodes=160
      - mappo,episodes=160,envs=2,epochs=4
      - ippo,episodes=160,envs=2,epochs=4
      - mappo,episodes=160,envs=2,epochs=4,actions=offload
      - myopic
      - greedy
      - edge
      - random
  - name: Three-tier
    scenario: three-tier
    agents:
      - sb3:ppo,episodes=100
      - sb3:dqn,episodes=100
      - sb3:ddpg,episodes=100
      - sb3:td3,episodes=100
      - sb3:sac,episodes=100
      - torchrl:maddpg,episodes=100
      - torchrl:masac,episodes=100
      - torchrl:qmix,episodes=100
      - torchrl:vdn,episodes=100
      - mappo,episodes=100,envs=2,epochs=4,shared=true
      - ippo,episodes=100,envs=2,epochs=4,shared=true
      - greedy
      - edge
      - randomss
      - random
