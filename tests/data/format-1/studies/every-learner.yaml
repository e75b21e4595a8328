# Every learner at a toy size, beside a rule and a stock policy.
episodes: 2
notes: [Written by offramp 0.1.0.]
experiments:
  - name: Road
    scenario: three-tier
    set: {slots: 12}
    sweep: {vehicles: [4, 6]}
    agents: ["mappo,episodes=8,envs=2,hidden=[4],critic_hidden=[4],smoothing=0.7", greedy,
      stock:NEXT_FIT]
  - name: Other learners
    scenario: three-tier
    set: {slots: 12, vehicles: 4}
    agents: ["candidate-ppo,rounds=2,imitation=1,tasks=100,slots=4,hidden=[4]",
      "madrlss,episodes=2,envs=1,hidden=[4],critic_hidden=[4],decoupled=true", edge]
  - name: Splits
    scenario: partial
    set: {slots: 6, vehicles: 8}
    agents: ["ddqn,episodes=8,envs=2,hidden=[4],batch=8",
      "candidate-ppo,rounds=2,imitation=1,tasks=100,slots=4,hidden=[4]", grid]
  - name: Application
    scenario: app:sample_app5
    set: {vehicles: 200, minutes: 0.5, warm_up_minutes: 0.1}
    agents: ["ppo,decisions=1024,minutes=2,hidden=[4],smoothing=0.9",
      "candidate-ppo,rounds=2,imitation=1,minutes=0.5,hidden=[4]", link-budget, stock:PREDICTIVE]
