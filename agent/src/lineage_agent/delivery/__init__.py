"""Brings events from a producer to a backend."""
