"""The vector environment, and its PettingZoo and Gymnasium views."""
