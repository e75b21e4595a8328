"""Replays one task of an evaluation, and says what happened to it and why."""
