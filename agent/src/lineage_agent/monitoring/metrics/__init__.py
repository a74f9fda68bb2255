"""Metrics for Prometheus, from the parts that serve none themselves."""
