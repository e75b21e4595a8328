"""Learners, baselines and their checkpoints."""
