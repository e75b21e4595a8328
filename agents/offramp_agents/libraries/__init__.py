"""Agents whose algorithms are those of Stable-Baselines3 and TorchRL, unmodified."""
