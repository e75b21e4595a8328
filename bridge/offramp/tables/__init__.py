"""Reads the tables that users bring: traces, sites and workloads.

Only `reader` and `table` import Arrow, which is slow to load.
"""
