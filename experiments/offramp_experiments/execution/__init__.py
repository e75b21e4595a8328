"""Trains and evaluates a study's cells, here or on a cluster."""
