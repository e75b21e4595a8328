# The three-tier paper's Figures 4 to 7, with mappo and stronger baselines beside its own.
seeds: [0, 1, 2]
episodes: 100
experiments:
  - name: By number of vehicles (Figures 4a and 5 to 7)
    scenario: three-tier
    sweep: {vehicles: [5, 10, 15, 20]}
    agents: [madrlss, mad3qnss, madrl-default, randomss, mappo, greedy, edge, cloud]
  - name: By transmit power (Figure 4b)
    scenario: three-tier
    sweep: {radio.power_w: [1, 1.5, 2]}
    agents: [madrlss]
