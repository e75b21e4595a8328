"""candidate-ppo: one network scores each candidate placement of a task."""
