# The partial paper's Figures 3 to 8, with optimisers beside its own schemes.
seeds: [0, 1, 2]
episodes: 100
experiments:
  - name: By discount (Figure 3)
    scenario: partial
    agents: ["ddqn,discount=0.4", "ddqn,discount=0.9", "ddqn,discount=0.99", grid]
  - name: By task probability (Figures 4 to 6)
    scenario: partial
    sweep: {task_probability: [0.1, 0.5, 0.9]}
    agents: &schemes [ddqn, local, local-mec, full, grid, equal-finish, deadline-first]
  - name: By deadline (Figures 7 and 8)
    scenario: partial
    sweep: {applications.task.deadline_s: [0.2, 0.5, 1.0]}
    agents: *schemes
