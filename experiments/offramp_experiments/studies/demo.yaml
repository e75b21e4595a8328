# Both papers in a few minutes, with one training seed.
episodes: 100
experiments:
  - scenario: three-tier
    sweep: {vehicles: [5, 20]}
    agents: [mappo, madrlss, greedy, randomss, edge, cloud]
  - scenario: partial
    agents: [ddqn, local, local-mec, full, grid, equal-finish, deadline-first]
