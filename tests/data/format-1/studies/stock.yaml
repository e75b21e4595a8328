# Stock EdgeCloudSim orchestrators on our scenario, and our agents on sample_app5.
episodes: 20
experiments:
  - name: Stock orchestrators on three-tier
    scenario: three-tier
    agents: [candidate-ppo:pretrained, mappo, greedy, stock:RANDOM_FIT, stock:WORST_FIT,
      stock:BEST_FIT, stock:FIRST_FIT, stock:NEXT_FIT, stock:NETWORK_BASED,
      stock:UTILIZATION_BASED, stock:HYBRID]
  - name: The same, with staggered arrivals
    scenario: three-tier
    set: {arrivals: staggered}
    agents: [candidate-ppo:pretrained, greedy, stock:RANDOM_FIT, stock:WORST_FIT, stock:BEST_FIT,
      stock:FIRST_FIT, stock:NEXT_FIT, stock:NETWORK_BASED, stock:UTILIZATION_BASED, stock:HYBRID]
  - name: Our agents on sample_app5
    scenario: app:sample_app5
    set: {minutes: 10, warm_up_minutes: 0.5}  # The stock ratio, at a sixth of the length.
    sweep: {vehicles: [200, 600, 1000, 1400, 1800]}
    episodes: 3
    agents: [stock:RANDOM, stock:PREDICTIVE, stock:GAME_THEORY, stock:MAB, stock:AI_BASED,
      link-budget, ppo, candidate-ppo:pretrained]
