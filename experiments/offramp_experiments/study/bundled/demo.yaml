# Both papers in a few minutes, with one training seed, and a few rows of highway and of stock.
episodes: 100
experiments:
  - scenario: three-tier
    sweep: {vehicles: [5, 20]}
    agents: [candidate-ppo:pretrained, mappo, "mappo,selector=earliest", madrlss, deadline-greedy,
      greedy, randomss, edge, cloud]
  - scenario: partial
    agents: [candidate-ppo:pretrained, ddqn, local, local-mec, full, grid, equal-finish,
      deadline-first, deadline-greedy]
  - scenario: highway
    episodes: 20
    agents: [myopic, "myopic,controls=[]", edge, random]
  - name: Stock orchestrators
    scenario: three-tier
    episodes: 12
    agents: [candidate-ppo:pretrained, deadline-greedy, greedy, stock:NEXT_FIT, stock:WORST_FIT]
  - scenario: app:sample_app5
    set: {minutes: 2, warm_up_minutes: 0.1}
    episodes: 3
    agents: [candidate-ppo:pretrained, stock:AI_BASED, stock:MAB, link-budget]
