# The scenario that joins both papers' features, with its baselines and two learners.
seeds: [0, 1, 2]
episodes: 100
experiments:
  - scenario: combined
    agents: [candidate-ppo, "mappo,actions=tier", local, greedy, equal-finish]
