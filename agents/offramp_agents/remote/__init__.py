"""Agents behind gRPC: the service, its client, and containers."""
